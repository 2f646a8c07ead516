//! Asks the exact engine for the joint odds of a group's results.

use std::sync::{Arc, Mutex};

use oddsmith_exact::{Budget, odds_of};
use oddsmith_program::{
    Binary, Block, Expr, Kind, Operand, Program, Range, Slot, SlotInfo, Stmt, WHOLE_LIMIT, visit, visit_mut,
};
use rustc_hash::{FxBuildHasher, FxHashMap};

/// The work that a group may take, for each unit of what it costs unfolded: about what it would save in
/// half a million trials. And the most work, whatever it costs.
const WORK_FOR_COST: f64 = 2_000.0;
const MOST_WORK: u64 = 3_000_000;
/// About what the exact engine spends on a statement before it runs anything.
const WORK_FOR_STATEMENT: u64 = 1_500;
/// The cache starts afresh when it holds so many answers.
const MOST_ANSWERS: usize = 1024;

/// The odds of groups, shared between the runs of a study.
#[derive(Default)]
pub struct FoldCache(Mutex<FxHashMap<Vec<Key>, Option<Arc<Cases>>>>);

/// A statement, without what only names it.
#[derive(PartialEq, Eq, Hash)]
enum Key {
    Let(Slot, Kind, Range, Expr),
    If(Operand, usize, usize),
    Check(Operand, Range),
    /// A slot whose odds are wanted, and the work allowed.
    Ask(Slot, u64),
}

/// A column for each result, with a row for each case.
pub struct Cases {
    pub columns: Vec<Arc<[i64]>>,
    pub chances: Vec<f64>,
}

impl FoldCache {
    /// `None` if the statements can fail, or take too much work.
    pub(super) fn cases(&self, program: &Program, stmts: &[&Stmt], results: &[Slot], cost: f64) -> Option<Arc<Cases>> {
        let (work, mut least_work) = (((cost * WORK_FOR_COST) as u64).min(MOST_WORK), 0);
        stmts.iter().for_each(|stmt| stmt.visit(&mut |_| least_work += WORK_FOR_STATEMENT));
        if least_work > work {
            return None;
        }
        let (alone, results) = on_their_own(program, stmts.iter().copied().cloned().collect(), results);
        let mut keys = keys(&alone);
        keys.extend(results.iter().map(|&slot| Key::Ask(slot, work)));
        let answers = || self.0.lock().expect("no thread has panicked");
        if let Some(known) = answers().get(&keys) {
            return known.clone();
        }
        let (cases, mut answers) = (solve(alone, &results, work).map(Arc::new), answers());
        if answers.len() >= MOST_ANSWERS {
            answers.clear();
        }
        answers.insert(keys, cases.clone());
        cases
    }
}

fn keys(program: &Program) -> Vec<Key> {
    let mut keys = Vec::with_capacity(2 * program.body.len());
    visit(&program.body, &mut |stmt| {
        keys.push(match stmt {
            Stmt::Let(slot, expr) => Key::Let(*slot, program.slot(*slot).kind, program.slot(*slot).range, expr.clone()),
            Stmt::If { test, then, otherwise } => Key::If(*test, then.len(), otherwise.len()),
            Stmt::Check { value, range, .. } => Key::Check(*value, *range),
            _ => unreachable!("a group only has assignments, branches and checks"),
        });
    });
    keys
}

fn solve(mut program: Program, results: &[Slot], work: u64) -> Option<Cases> {
    let ranges: Vec<Range> = results.iter().map(|&slot| program.slot(slot).range).collect();
    // Where a result is only written again later, some branch may leave it without a value.
    let start =
        |(&slot, range): (&Slot, &Range)| Stmt::Let(slot, Expr::Copy(Operand::Const(0.max(range.low).min(range.high))));
    program.body.splice(0..0, results.iter().zip(&ranges).map(start));
    let word = pack(&mut program, results)?;
    let (mut words, chances): (Vec<i64>, Vec<f64>) =
        odds_of(&program, word, &Budget::of(work))?.outcomes.into_iter().unzip();
    let mut columns = Vec::new();
    for range in ranges[1..].iter().rev() {
        let count = range.count() as i64;
        columns.push(words.iter().map(|word| range.low + word.rem_euclid(count)).collect());
        words.iter_mut().for_each(|word| *word = word.div_euclid(count));
    }
    columns.push(words.into());
    columns.reverse();
    Some(Cases { columns, chances })
}

/// The statements as a Program, and what `results` are called there.
fn on_their_own(program: &Program, mut body: Block, results: &[Slot]) -> (Program, Vec<Slot>) {
    let (mut slots, mut names) =
        (Vec::with_capacity(body.len()), FxHashMap::with_capacity_and_hasher(body.len(), FxBuildHasher));
    visit_mut(&mut body, &mut |stmt| {
        stmt.rename(&mut |slot| {
            *slot = *names.entry(*slot).or_insert_with(|| {
                slots.push(SlotInfo { name: None, ..*program.slot(*slot) });
                Slot(slots.len() as u32 - 1)
            });
        });
    });
    (Program { slots, body, ..Program::default() }, results.iter().map(|slot| names[slot]).collect())
}

/// Adds a slot that has each of `results` as one of its digits.
fn pack(program: &mut Program, results: &[Slot]) -> Option<Slot> {
    results[1..].iter().try_fold(results[0], |packed, &next| {
        let digits = program.slot(next).range;
        let mut add = |op: Binary, a: Slot, b: Operand| {
            let range = op.range(program.slot(a).range, program.range(b));
            let slot = program.add_slot(Kind::Whole, range);
            program.body.push(Stmt::Let(slot, Expr::Binary(op, a.into(), b)));
            (range.magnitude() < WHOLE_LIMIT).then_some(slot)
        };
        let digit = add(Binary::Sub, next, Operand::Const(digits.low))?;
        let shifted = add(Binary::Mul, packed, Operand::Const(digits.count().try_into().ok()?))?;
        add(Binary::Add, shifted, digit.into())
    })
}
