//! Why the engine stopped, on its way out to the caller.

use oddsmith_dice::Halt;
use oddsmith_program::{Failure, Program, Site, Slot};
use oddsmith_syntax::Diagnostic;

use crate::budget::Unsolved;

pub type Result<T> = std::result::Result<T, Stop>;

const END_IT: &str = "check that something inside it changes what its condition reads, or add a limit on the rounds";

#[derive(Clone, Debug)]
pub enum Stop {
    /// `at_limit` if a number or a list outgrew its bounds, which anything that grows without end does in time.
    Failed {
        failure: Failure,
        at_limit: bool,
    },
    TooLarge(Box<Blowup>),
    NotDiscrete,
    Interrupted,
}

/// The largest set of states that was in hand when the engine gave up.
#[derive(Clone, Debug, Default)]
pub struct Blowup {
    states: usize,
    /// Those with most values first. Some may be countdowns that the caller's Program does not have.
    variables: Vec<Slot>,
    site: Option<Site>,
}

impl From<Halt> for Stop {
    fn from(halt: Halt) -> Self {
        match halt {
            Halt::TooLarge => Stop::too_large(),
            Halt::Cancelled => Stop::Interrupted,
        }
    }
}

impl Stop {
    pub fn too_large() -> Self {
        Stop::TooLarge(Box::default())
    }

    pub fn failed(diagnostic: Diagnostic) -> Self {
        Stop::Failed { failure: diagnostic.into(), at_limit: false }
    }

    pub fn endless(site: &Site, chance: f64) -> Self {
        let message = match format!("{:.2e}", 100.0 * chance).parse().unwrap_or(100.0) {
            100.0.. if chance > 1.0 - 1e-12 => "this loop never ends in any trial".into(),
            percent => format!("this loop never ends in {}% of trials", oddsmith_program::decimal(percent)),
        };
        Stop::failed(site.error(message).help(END_IT))
    }

    /// As [`Stop::endless`], in a game, where the chance depends on the play.
    pub fn endless_gain(site: &Site) -> Self {
        let error = site.error("best play never leaves this loop, because it can go on gaining for ever");
        Self::failed(error.help("add a limit on the rounds, or a cost for each"))
    }

    pub fn standoff(site: &Site) -> Self {
        let error = site.error("best play does not settle in this loop, because a side does best to put off its end");
        Self::failed(error.help("add a limit on the rounds, or a cost for each"))
    }

    pub fn trap(site: &Site) -> Self {
        Stop::failed(
            site.error("this loop can reach a point from which it never ends, whatever is chosen").help(END_IT),
        )
    }

    /// Blames so many `states` of these variables, unless a larger set has the blame.
    pub fn blaming(mut self, states: usize, variables: Vec<Slot>, site: Option<&Site>) -> Self {
        if let Stop::TooLarge(blowup) = &mut self {
            let larger = blowup.variables.is_empty() || (states > blowup.states && !variables.is_empty());
            if larger {
                (blowup.states, blowup.variables) = (states, variables);
            }
            if site.is_some() && (larger || blowup.site.is_none()) {
                blowup.site = site.cloned();
            }
        }
        self
    }

    pub fn explain(self, program: &Program) -> Unsolved {
        let game = program.goal.as_ref().filter(|_| program.has_decisions());
        let error = |site: Option<&Site>, message: String| match site.or(game.map(|goal| &goal.site)) {
            Some(site) => site.error(message),
            None => Diagnostic::unplaced(message),
        };
        let help = match game {
            Some(_) => {
                "cap what keeps growing, as in `while total < 100 and choose(...)`, try the game at a smaller size, \
                 or write the tactic out with `if` in place of `choose`"
            }
            None => "simulate it with `--engine simulate`",
        };
        match self {
            Stop::Failed { failure, .. } => Unsolved::Failed(failure),
            Stop::TooLarge(blowup) => {
                let what =
                    if game.is_some() { "game is too large for best play" } else { "is too large to solve exactly" };
                let error = error(blowup.site.as_ref(), format!("this {what}{}", blowup.reason(program)));
                Unsolved::TooLarge(Box::new(error.help(help)))
            }
            Stop::NotDiscrete => {
                let what = if game.is_some() { "best play" } else { "the exact engine" };
                let message = format!("{what} cannot list the outcomes of `uniform` or `normal`");
                Unsolved::NotDiscrete(Box::new(error(None, message).help(match game {
                    Some(_) => "roll dice in their place",
                    None => help,
                })))
            }
            Stop::Interrupted => Unsolved::Interrupted,
        }
    }
}

/// The compiler also names what it makes for itself, by a phrase or by the text of an expression.
fn is_variable(name: &str) -> bool {
    name.starts_with(|letter: char| letter.is_alphabetic() || letter == '_')
        && name.chars().all(|letter| !letter.is_ascii() || letter.is_alphanumeric() || "_.".contains(letter))
}

impl Blowup {
    fn reason(&self, program: &Program) -> String {
        // More names would not fit a line, and those with most values come first.
        const NAMED: usize = 5;
        let name = |slot: &Slot| match program.slots.get(slot.index()) {
            Some(info) => info.name.as_deref().filter(|name| is_variable(name)).map(|name| format!("`{name}`")),
            None => None,
        };
        let mut names: Vec<String> = Vec::new();
        for name in self.variables.iter().filter_map(name) {
            if names.len() < NAMED && !names.contains(&name) {
                names.push(name);
            }
        }
        match names.as_slice() {
            [] => ": its rolls have too many outcomes".into(),
            [only] => format!(": {only} can take too many values"),
            [most @ .., last] => format!(": {} and {last} have too many combinations", most.join(", ")),
        }
    }
}
