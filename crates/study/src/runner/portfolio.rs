//! Solves exactly by whichever of a scenario's two forms suits it.
//!
//! Keeping a list as a bag merges states that differ only in its order, but it also ties together items that could
//! have been taken one at a time. Which counts for more cannot be told ahead, so the forms take turns with growing
//! budgets: an algorithm portfolio (Gomes and Selman, 2001).

use oddsmith_exact::{Budget, Solution, Unsolved};
use oddsmith_program::{Blame, Program, visit};

use super::compiled::Outline;

/// Whether each turn is for the form with bags, and its most work. The first is too short to notice, and settles most
/// scenarios. The second takes about a second, and settles most of the rest.
const TURNS: [(bool, u64); 4] = [(false, 30_000_000), (true, 1_500_000_000), (false, u64::MAX), (true, u64::MAX)];

/// About what compiling takes for each statement, in the exact engine's units.
const COMPILING: u64 = 10_000;

/// A longer Program takes a good part of a second to plan, and is a whole game that one list would not bring in reach.
const MOST_STATEMENTS: u64 = 3_000;

pub type Solved = Result<(Outline, Solution), Unsolved>;

/// `with_bags` compiles the other form, if there is one. Its failures say nothing of the scenario.
pub fn solve(plain: &Program, with_bags: Option<impl FnOnce() -> Option<Program>>, budget: &Budget) -> Solved {
    let attempt = |program: &Program, most: u64| {
        let budget = Budget { work: budget.work.min(most), if_bounded: budget.if_bounded.min(most), ..*budget };
        oddsmith_exact::solve(program, &budget).map(|solution| (Outline::of(program), solution))
    };
    let mut length = 0;
    visit(&plain.body, &mut |_| length += 1);
    let Some(with_bags) = with_bags.filter(|_| length <= MOST_STATEMENTS && COMPILING * length <= budget.work) else {
        return attempt(plain, u64::MAX);
    };
    let (bags, mut is_over) = (std::cell::LazyCell::new(with_bags), [false; 2]);
    let (mut refusal, mut unsettled) = (None, None);
    for (has_bags, most) in TURNS {
        if std::mem::replace(&mut is_over[usize::from(has_bags)], most >= budget.if_bounded) {
            continue;
        }
        let Some(program) = (if has_bags { bags.as_ref() } else { Some(plain) }) else { continue };
        match attempt(program, most) {
            Err(Unsolved::TooLarge(why)) => refusal = if has_bags { refusal } else { Some(why) },
            Err(Unsolved::Failed(failure)) if has_bags && failure.blame != Blame::Misspeculation => is_over[1] = true,
            // More work may follow its tails far enough.
            Ok((outline, solution)) if !solution.converged => unsettled = Some((outline, solution)),
            verdict => return verdict,
        }
    }
    unsettled.ok_or_else(|| Unsolved::TooLarge(refusal.expect("the first turn is the plain form's")))
}
