//! A project that has been read and checked: a scenario with its sliders, or a few lines of dice.

use oddsmith::results::{Ending, Results, RunPlace};
use oddsmith::{Dice, EngineChoice, Error, Options, Scenario, Trace, Watch};
use oddsmith_assist::Mistake;
use oddsmith_project::{Engine, Method, Project, Setting};
use oddsmith_syntax::{FileId, Piece};

use crate::controls::{self, Control};

pub struct Model<'p> {
    project: &'p Project,
    subject: Subject,
    /// The project's method, and those of its settings that still stand.
    pub options: Options,
    pub controls: Vec<Control>,
}

enum Subject {
    Scenario(Box<Scenario>),
    Dice(Dice),
}

/// Why there are no figures.
#[derive(Debug)]
pub struct Refused {
    pub mistakes: Vec<Mistake>,
    /// Some, if the fault may lie in where they were left.
    pub controls: Option<Vec<Control>>,
}

impl From<Error> for Refused {
    fn from(error: Error) -> Self {
        Self { mistakes: error.diagnostics.iter().map(|it| Mistake::new(it, &error.sources)).collect(), controls: None }
    }
}

impl<'p> Model<'p> {
    pub fn new(project: &'p Project) -> Result<Self, Refused> {
        let (mut options, lines) = (options(&project.method)?, dice_lines(project.text()));
        if !lines.is_empty() {
            let dice = Dice::new(lines.iter().map(|line| line.text)).map_err(|error| in_line(project, error))?;
            return Ok(Self { project, subject: Subject::Dice(dice), options, controls: Vec::new() });
        }
        let mut scenario = Scenario::load_from(project.main(), project)?;
        let unset = scenario.params(&options)?;
        let usual: Vec<_> = unset.iter().flat_map(|param| controls::of(param, param, scenario.sources())).collect();
        let stands = |set: &&Setting| usual.iter().any(|it| it.name == set.name && it.over == set.over);
        options.sets =
            project.settings.iter().filter(stands).map(|set| format!("{}={}", set.name, set.value)).collect();
        let controls = match scenario.params(&options) {
            Err(error) => return Err(Refused { controls: Some(usual), ..error.into() }),
            Ok(params) => {
                let twin = |now: &oddsmith::Declared| unset.iter().find(|it| it.info.param == now.info.param);
                params.iter().flat_map(|now| controls::of(now, twin(now).unwrap_or(now), scenario.sources())).collect()
            }
        };
        Ok(Self { project, subject: Subject::Scenario(scenario.into()), options, controls })
    }

    fn scenario(&self) -> Option<&Scenario> {
        if let Subject::Scenario(scenario) = &self.subject { Some(scenario) } else { None }
    }

    pub fn has_studies(&self) -> bool {
        self.scenario().is_some_and(Scenario::has_studies)
    }

    pub fn warnings(&self) -> Vec<Mistake> {
        let of = |it: &Scenario| it.doubts().iter().map(|doubt| Mistake::warning(doubt, it.sources())).collect();
        self.scenario().map(of).unwrap_or_default()
    }

    pub fn run(&mut self, options: &Options, watch: Watch) -> Result<Results, Refused> {
        match &mut self.subject {
            Subject::Scenario(scenario) if scenario.asks_nothing() => {
                let help = "type some dice, such as `4d6kh3`, or add a line such as `record wins = hp > 0`";
                Err(Error::new("this records nothing, so there are no odds to show", help).into())
            }
            Subject::Scenario(scenario) => Ok(scenario.run_watched(options, watch)?),
            Subject::Dice(dice) => {
                let found = dice.run(|_, scenario| scenario.run_watched(options, watch));
                let results = found.map_err(|error| in_line(self.project, error))?;
                let reading = |(name, words): &(_, String)| format!("`{name}`: {words}\n\n");
                Ok(Results { description: results.descriptions.iter().map(reading).collect(), ..results })
            }
        }
    }

    pub fn story(&mut self, options: &Options, run: &RunPlace, ending: &Ending) -> Result<Trace, Error> {
        match &mut self.subject {
            Subject::Scenario(scenario) => scenario.story_of(options, (run, ending), Watch::default()),
            Subject::Dice(dice) => {
                dice.expressions[run.variant].1.story_of(options, (&RunPlace::default(), ending), Watch::default())
            }
        }
    }
}

struct Line<'t> {
    /// From 1.
    number: usize,
    start: usize,
    text: &'t str,
}

/// The lines without their comments, if each is one expression. Otherwise none.
fn dice_lines(text: &str) -> Vec<Line<'_>> {
    let (mut lines, mut start) = (Vec::new(), 0);
    for (line, number) in text.split_inclusive('\n').zip(1..) {
        let is_comment = |(_, piece): &(_, Piece)| matches!(piece, Piece::Comment | Piece::Description);
        let end = oddsmith_syntax::pieces(line).into_iter().find(is_comment).map_or(line.len(), |(at, _)| at.start);
        let code = line[..end].trim_end();
        if !code.is_empty() {
            if oddsmith_syntax::parse_expression(FileId(0), code).is_err() {
                return Vec::new();
            }
            lines.push(Line { number, start, text: code });
        }
        start += line.len();
    }
    lines
}

/// The mistakes of the `nth` line of dice, at their places in the whole text.
fn in_line(project: &Project, (nth, error): (usize, Error)) -> Refused {
    let (line, mut refused) = (&dice_lines(project.text())[nth], Refused::from(error));
    let shift = project.text()[..line.start].encode_utf16().count();
    for mistake in refused.mistakes.iter_mut().filter(|mistake| mistake.line > 0) {
        (mistake.file, mistake.line) = (project.files[0].path.clone(), line.number);
        (mistake.from, mistake.to) = (mistake.from + shift, mistake.to + shift);
        mistake.fixes.iter_mut().for_each(|fix| (fix.from, fix.to) = (fix.from + shift, fix.to + shift));
    }
    refused
}

fn options(method: &Method) -> Result<Options, Error> {
    let given = |text: &str| Some(text.trim().to_owned()).filter(|text| !text.is_empty());
    let wrong = |what: &str, text: &str, help| Error::new(format!("`{text}` is not {what}"), help);
    let count =
        |text: String| oddsmith_syntax::trial_count(&text).map_err(|help| wrong("a number of trials", &text, help));
    let seed = |text: String| text.parse().map_err(|_| wrong("a seed", &text, "a seed is a whole number, such as 7"));
    let (engine, trials) = match method.engine {
        Engine::Auto => (EngineChoice::Auto, given(&method.trials)),
        Engine::Simulate => (EngineChoice::Simulate, given(&method.trials)),
        Engine::Exact => (EngineChoice::Exact, None),
    };
    let usual = Options::default();
    let seed = given(&method.seed).map_or(Ok(usual.seed), seed)?;
    Ok(Options { engine, trials: trials.map(count).transpose()?, seed, studies_vary_sets: true, ..usual })
}
