//! What splits the states at the start of a stage. It works out its outcomes once for each value of what it reads.

use super::looping::Looping;
use super::pairs::Paired;
use super::{Plan, Stage, draws};
use crate::graph::Draw;
use crate::states::{Arg, Engine, Outcomes, Rows, Table, slices};
use crate::stop::Result;

pub enum Chance {
    Draw(Draw, Memo),
    Pairs(Box<Paired>, Memo),
    Kernel(Plan, Memo),
    /// With outcomes that hold for the latest states only.
    Loop(Box<(Looping, Memo, Outcomes)>),
}

/// A list of outcomes for each guard and arguments seen so far.
#[derive(Default)]
pub struct Memo {
    seen: Table,
    outcomes: Outcomes,
}

impl Chance {
    pub fn of_draw(draw: Draw) -> Self {
        Chance::Draw(draw, Memo::default())
    }

    pub fn of_pairs(paired: Paired) -> Self {
        Chance::Pairs(Box::new(paired), Memo::default())
    }

    pub fn of_loop(looping: Looping) -> Self {
        Chance::Loop(Box::new((looping, Memo::default(), Outcomes::default())))
    }

    pub fn of_kernel(plan: Plan) -> Self {
        Chance::Kernel(plan, Memo::default())
    }

    /// Which list of outcomes each state has. It may first merge states that the rest of `stage` cannot tell apart.
    pub fn draw(
        &mut self,
        rows: &mut Rows,
        args: &[Arg],
        stage: &Stage,
        engine: &mut Engine,
    ) -> Result<(Vec<u32>, &Outcomes)> {
        let width = stage.drawn.len();
        match self {
            Chance::Draw(draw, memo) => {
                memo.each(rows, args, width, engine, |args, outcomes, engine| draws::push(draw, args, outcomes, engine))
            }
            Chance::Pairs(pairs, memo) => {
                memo.each(rows, args, width, engine, |args, outcomes, engine| pairs.push(args, outcomes, engine))
            }
            Chance::Kernel(plan, memo) => {
                let lists = look_up(&mut memo.seen, rows, args, engine)?;
                while memo.outcomes.lists() < memo.seen.len() {
                    let batch =
                        memo.outcomes.lists() as u32..memo.seen.len().min(memo.outcomes.lists() + plan.batch()) as u32;
                    let outcomes = plan.run(batch.len(), memo.seen.columns(batch).split_off(1), engine)?;
                    engine.hold(outcomes.bytes())?;
                    memo.outcomes.append(outcomes);
                }
                Ok((lists, &memo.outcomes))
            }
            Chance::Loop(parts) => {
                let (looping, memo, latest) = &mut **parts;
                run_loop(looping, memo, latest, rows, args, stage, engine)
            }
        }
    }
}

/// The number in `seen` of each state's guard and arguments. Where the guard is false the arguments are taken as 0.
fn look_up(seen: &mut Table, rows: &Rows, args: &[Arg], engine: &mut Engine) -> Result<Vec<u32>> {
    let (mut columns, mut ids) = (vec![Vec::new(); args.len()], Vec::new());
    if args.iter().all(|arg| matches!(arg, Arg::Const(_))) && seen.len() > 0 {
        return Ok(vec![0; rows.len()]);
    }
    let (mut lists, before) = (Vec::with_capacity(rows.len()), seen.bytes());
    for span in rows.chunks() {
        args.iter().zip(&mut columns).for_each(|(&arg, column)| rows.gather(arg, span.clone(), column));
        if let ([Arg::Column(_), ..], [guards, rest @ ..]) = (args, &mut columns[..]) {
            rest.iter_mut()
                .for_each(|column| column.iter_mut().zip(&*guards).for_each(|(arg, guard)| *arg &= -(guard & 1)));
        }
        seen.intern(&slices(&columns), span.len(), &mut ids);
        engine.meter.spend(seen.work(span.len()))?;
        lists.extend(&ids);
    }
    engine.hold(seen.bytes().saturating_sub(before))?;
    Ok(lists)
}

impl Memo {
    /// Looks up the states, and calls `push` to add a list for each new value of the arguments.
    fn each(
        &mut self,
        rows: &Rows,
        args: &[Arg],
        width: usize,
        engine: &mut Engine,
        mut push: impl FnMut(&[i64], &mut Outcomes, &mut Engine) -> Result<()>,
    ) -> Result<(Vec<u32>, &Outcomes)> {
        let lists = look_up(&mut self.seen, rows, args, engine)?;
        let mut key = Vec::new();
        for list in self.outcomes.lists()..self.seen.len() {
            let before = self.outcomes.bytes();
            self.seen.row(list as u32, &mut key);
            if key[0] == 0 {
                self.outcomes.push_nothing(width)
            } else {
                push(&key[1..], &mut self.outcomes, engine)?
            }
            engine.hold(self.outcomes.bytes() - before)?;
        }
        Ok((lists, &self.outcomes))
    }
}

/// A loop is solved once for each first state, or else once for each value of what merely waits for it to end,
/// whichever there are fewer of.
fn run_loop<'a>(
    looping: &mut Looping,
    memo: &'a mut Memo,
    latest: &'a mut Outcomes,
    rows: &mut Rows,
    args: &[Arg],
    stage: &Stage,
    engine: &mut Engine,
) -> Result<(Vec<u32>, &'a Outcomes)> {
    let mut firsts = Table::default();
    let first_of = look_up(&mut firsts, rows, args, engine)?;
    engine.free(firsts.bytes());
    let starts = looping.enter(firsts.columns(0..firsts.len() as u32), engine)?;
    let start_of = |row: usize| starts[first_of[row] as usize];
    looping.record((0..rows.len()).filter_map(|row| Some((start_of(row)?, rows.weights[row]))), engine)?;

    let (waiting, group_of) =
        if starts.len() > 2 { waiting(rows, args[0], stage)? } else { (Rows::merged(), Vec::new()) };
    if group_of.is_empty() || 2 * waiting.len() > starts.len() {
        return memo.each(rows, args, stage.drawn.len(), engine, |first, outcomes, engine| {
            let start = looping.start(&first.iter().map(|&value| vec![value]).collect::<Vec<_>>(), 1, engine)?;
            looping.push(&[(start[0], 1.0)], outcomes, engine)
        });
    }
    let mut order: Vec<usize> = (0..rows.len()).collect();
    order.sort_by_key(|&row| group_of[row]);
    *latest = Outcomes::default();
    for (group, &total) in order.chunk_by(|&a, &b| group_of[a] == group_of[b]).zip(&waiting.weights) {
        let shares: Vec<(u32, f64)> =
            group.iter().filter_map(|&row| Some((start_of(row)?, rows.weights[row] / total))).collect();
        if shares.is_empty() {
            latest.push_nothing(stage.drawn.len())
        } else {
            looping.push(&shares, latest, engine)?
        }
        engine.fits(latest.bytes())?;
    }
    *rows = waiting;
    Ok(((0..rows.len() as u32).collect(), latest))
}

/// The states with only their guard and the columns that `stage` goes on to load, and where each one went.
fn waiting(rows: &Rows, guard: Arg, stage: &Stage) -> Result<(Rows, Vec<u32>)> {
    let mut kept = vec![Arg::Const(0); stage.names.len()];
    for arg in stage.loads.iter().map(|&(_, arg)| arg).chain([guard]) {
        if let Arg::Column(column) = arg {
            kept[column] = arg;
        }
    }
    rows.projected(&kept)
}
