//! Statements and blocks.

use oddsmith_check::tree::{Action, Block, Claim, Expr, Holds, Part, Stmt};
use oddsmith_check::{Kind, VariableId};
use oddsmith_program::{Blame, Message, Range};
use oddsmith_syntax::ast::{Operator, Recording};
use oddsmith_walk::complaint::{self, Count};

use super::expr::{self, value, word};
use super::{ahead, bags, probe, series};
use crate::Story;
use crate::bags::Point;
use crate::lower::code::{Lowered, ZERO, number, rounding};
use crate::lower::data::parts;
use crate::lower::data::value::{Place, Value};
use crate::lower::ops::items::Items;
use crate::lower::ops::{deck, list, metric, story, totals};
use crate::lower::state::{Builder, flow, loops, names, places};

pub fn block(b: &mut Builder, block: &Block) -> Lowered<Value> {
    b.scoped(|b| {
        statements(b, &block.stmts)?;
        block.value.as_ref().map_or(Ok(Value::NOTHING), |last| value(b, last))
    })
}

pub fn statements(b: &mut Builder, stmts: &[Stmt]) -> Lowered<()> {
    stmts.iter().try_for_each(|stmt| {
        b.at(stmt.span, |b| match &stmt.action {
            Action::Expr(done) => value(b, done).map(drop),
            _ if ahead::looped(b, stmt) => Ok(()),
            action => perform(b, action),
        })?;
        b.at(stmt.span, |b| bags::sort_at(b, Point::After(stmt)))
    })
}

fn perform(b: &mut Builder, action: &Action) -> Lowered<()> {
    let name = |b: &Builder, variable: &VariableId| b.input.tree.variable(*variable).name.clone();
    let runs_once = b.flow.loops.is_empty() && b.emit.calls.is_empty();
    let is_loop = matches!(action, Action::While(..) | Action::Repeat(..) | Action::For(..));
    let finished = if is_loop && runs_once { series::finished_by_rounds(b.input.tree, action) } else { Vec::new() };
    match action {
        Action::Bind(binding) => {
            let (given, replaced) = expr::given(b, binding)?;
            if matches!(binding.holds, Holds::Own | Holds::Either) {
                story::tell_change(b, &name(b, &binding.variable), &given)?;
            }
            names::bind(b, binding.variable, binding.holds, (given, &binding.value.kind), replaced)
        }
        Action::Rebind(variable, given) => {
            let given = value(b, given)?;
            story::tell_change(b, &name(b, variable), &given).and_then(|()| names::rebind(b, *variable, &given))
        }
        Action::Assign { target, op, value } => {
            change(b, target, value, &mut |b, place, new| assign(b, target, place, *op, new))
        }
        Action::Append { target, items } => {
            change(b, target, items, &mut |b, place, items| match bags::is_counted(b, place) {
                true => deck::put(b, place, items, true),
                false => list::append(b, place, items),
            })
        }
        Action::While(test, body) => flow::leavable(b, &mut |b, end| {
            loops::endless(b, &mut |b| {
                word(b, test)
                    .and_then(|holds| flow::exit_unless(b, holds, end))
                    .and_then(|()| round(b, body, end, &finished))
            })
        }),
        Action::Repeat(times, body) => {
            let times = expr::number(b, times).and_then(|times| rounding::whole(&mut b.emit, times, Count::REPEATS))?;
            flow::leavable(b, &mut |b, end| loops::counted(b, times, &mut |b, _| round(b, body, end, &finished)))
        }
        Action::For(variable, list, body) => flow::leavable(b, &mut |b, end| {
            let (items, bind) = looking_at(b, *variable, list)?;
            items.each(b, &mut |b, item, _| bind(b, item).and_then(|()| round(b, body, end, &finished)))
        }),
        Action::Break => flow::exit(b, b.flow.jumps.breaks, Value::NOTHING),
        Action::Continue => flow::exit(b, b.flow.jumps.continues, Value::NOTHING),
        Action::Return(given) => {
            let ((end, function), tree) = (b.flow.jumps.returns, b.input.tree);
            let result = given.as_ref().map_or(Ok(Value::NOTHING), |given| value(b, given))?;
            expr::converted(b, result, given.as_ref(), &tree.functions[function].kind)
                .and_then(|result| flow::exit(b, end, result))
        }
        Action::Record { metric, keys, value: given } => {
            let (keys, given) = (keys.iter().map(|key| value(b, key)).collect::<Lowered<_>>()?, value(b, given)?);
            metric::record(b, *metric, keys, &given)?;
            if b.input.tree.metrics[*metric].recording == Recording::Each {
                probe::record_all(b, Some(*metric)).map(|()| metric::forget(b, *metric))?;
            }
            Ok(())
        }
        Action::Assert(claim) => assert(b, claim),
        Action::Say(parts) => say(b, parts),
        Action::Expr(done) => value(b, done).map(drop),
    }
}

/// Works out `target` and then `given`, and does `work` with them.
fn change<'a>(
    b: &mut Builder<'a>,
    target: &Expr,
    given: &Expr,
    work: &mut dyn FnMut(&mut Builder<'a>, &Place, &Value) -> Lowered<()>,
) -> Lowered<()> {
    let (found, given) = (expr::locate(b, target)?, value(b, given)?);
    places::at_place(b, &found, &mut |b, place| work(b, place, &given).map(|()| Value::NOTHING))?;
    story::tell_change(b, b.input.sources.snippet(target.span), &found)
}

fn assign(b: &mut Builder, target: &Expr, place: &Place, op: Option<Operator>, given: &Value) -> Lowered<()> {
    let Some(op) = op else {
        if target.kind.options().iter().any(Kind::has_parts) {
            names::replace(b, place)?;
        }
        let given = bags::conformed(b, place.variable, given.clone(), &target.kind)?;
        return places::write(b, place, &given, false);
    };
    let old = places::read(b, &Value::Ref(place.clone()))?;
    let old = b.at(target.span, |b| {
        parts::filled(&mut b.emit, &b.stores, old).and_then(|old| parts::number(&mut b.emit, &old))
    })?;
    let new = parts::number(&mut b.emit, given).and_then(|by| number::apply(&mut b.emit, op, old, by))?;
    places::write(b, place, &new.into(), true)
}

/// The items of `list`, and a way to let `variable` stand for one of them.
pub fn looking_at(
    b: &mut Builder,
    variable: VariableId,
    list: &Expr,
) -> Lowered<(Items, impl Fn(&mut Builder, Value) -> Lowered<()> + use<>)> {
    let given = value(b, list)?;
    let items = b.at(list.span, |b| Items::of(b, &given))?;
    let replaced = matches!(list.kind, Kind::List(..)).then(|| names::watch(b, &given, true)).flatten();
    let kind = list.kind.item().unwrap_or_default();
    Ok((items, move |b: &mut Builder, item| names::bind(b, variable, Holds::Place, (item, &kind), replaced)))
}

/// One round of the loop that `end` is the scope of, after which some totals are `finished`.
fn round(b: &mut Builder, body: &Block, end: usize, finished: &[usize]) -> Lowered<()> {
    let outer = b.flow.jumps;
    let lowered = flow::leavable(b, &mut |b, next| {
        (b.flow.jumps.breaks, b.flow.jumps.continues) = (end, next);
        block(b, body).map(drop)
    });
    b.flow.jumps = outer;
    lowered.and_then(|()| finished.iter().try_for_each(|&metric| totals::flush(b, metric)))?;
    bags::sort_at(b, Point::EndOfRound(body))
}

fn assert(b: &mut Builder, claim: &Claim) -> Lowered<()> {
    let fails = word(b, &claim.test).map(|holds| b.emit.not(holds))?;
    flow::when(b, fails, &mut |b| {
        let message = claim.message.iter().try_fold(Message::default(), |message, part| match part {
            Part::Text(text) => Ok(message.text(text.clone())),
            Part::Hole(hole) => {
                let shown = value(b, hole).and_then(|shown| places::read(b, &shown))?;
                Lowered::Ok(message.value(story::brief(&mut b.emit, &shown)))
            }
        })?;
        b.emit.check_as(Blame::Assert, ZERO, Range::TRUE, || complaint::with(message, "")).map(drop)
    })
}

fn say(b: &mut Builder, parts: &[Part]) -> Lowered<()> {
    if b.input.options.story == Story::Silent {
        return Ok(());
    }
    for part in parts {
        match part {
            Part::Text(text) => story::tell(b, text.clone()),
            Part::Hole(hole) => value(b, hole).and_then(|shown| story::tell_value(b, &shown))?,
        }
    }
    story::tell(b, "\n");
    Ok(())
}
