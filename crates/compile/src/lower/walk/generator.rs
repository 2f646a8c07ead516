//! Generators, and the folds over them.

use oddsmith_check::Kind;
use oddsmith_check::tree::{Clause, Expr, Fold, Generator, Node};
use oddsmith_program::{Binary, Operand};

use super::expr::{value, word};
use super::stmt::looking_at;
use crate::lower::code::number::Number;
use crate::lower::code::{Lowered, ONE, ZERO};
use crate::lower::data::parts;
use crate::lower::data::value::Value;
use crate::lower::ops::fold::{Best, Total};
use crate::lower::ops::items::{Items, Visit};
use crate::lower::ops::sieve::Sieve;
use crate::lower::ops::{pool, sort};
use crate::lower::state::{Builder, flow, new_list, places};

/// What a visit is told beside each item.
#[derive(Clone, Copy, PartialEq)]
enum Beside {
    /// Its position from 0 in the last list.
    Position,
    /// How many items it stands for, which is at least 1. Their order does not matter.
    Copies,
    /// Likewise, but it may be 0.
    AnyCopies,
    /// 1, since each item must be worked out for itself.
    One,
}

pub fn fold(b: &mut Builder, fold: Fold, generator: &Generator) -> Lowered<Value> {
    let Generator { clauses, item, by } = generator;
    let score = |b: &mut Builder| by.as_ref().map_or(Ok(Value::Unset), |by| value(b, by));
    let inner = clauses[1..].iter().map(|(Clause::For(_, part) | Clause::If(part))| part);
    // Equal items can be taken together only if working one out rolls nothing and changes nothing.
    let copies =
        if inner.chain([item]).chain(by).all(|part| part.effects.is_pure()) { Beside::Copies } else { Beside::One };
    match fold {
        Fold::List => collect(b, generator, &mut |_, item, _| Ok([item])).map(|[list]| list),
        Fold::Sum | Fold::Count => {
            let cannot_fail = clauses.len() == 1 && matches!(item.node, Node::Variable(_) | Node::Constant(_));
            let beside = if cannot_fail { Beside::AnyCopies } else { copies };
            let total = Total::of(b, |b, total| {
                each(b, clauses, item, (beside, ONE), &mut |b, item, copies| {
                    parts::number(&mut b.emit, &item).and_then(|more| total.add(b, more, copies)).map(drop)
                })
            });
            total.map(Value::from)
        }
        Fold::Any | Fold::All => {
            let (op, first) = if fold == Fold::Any { (Binary::Or, ZERO) } else { (Binary::And, ONE) };
            let (checks, long) = (b.emit.checks, b.input.options.long_past().filter(|_| copies == Beside::Copies));
            let [holds] = b.gather([Value::truth(first)], |b, [so_far]| {
                let loops = b.flow.loops.len();
                flow::leavable(b, &mut |b, end| {
                    each(b, clauses, item, (copies, ONE), &mut |b, item, _| {
                        let (before, holds) =
                            (parts::word(&mut b.emit, &b.cells[so_far]), parts::word(&mut b.emit, &item));
                        // The items that are left can be skipped only if none of them could be a mistake.
                        let is_long =
                            long.is_some_and(|long| b.flow.loops[loops..].iter().any(|&rounds| rounds > long.into()));
                        if is_long && b.emit.checks == checks {
                            let decides = b.emit.op(Binary::Ne, holds, first);
                            return flow::when(b, decides, &mut |b| {
                                b.cells[so_far] = Value::truth(b.emit.not(first));
                                flow::exit(b, end, Value::NOTHING)
                            });
                        }
                        b.cells[so_far] = Value::truth(b.emit.op(op, before, holds));
                        Ok(())
                    })
                })
            })?;
            Ok(holds)
        }
        Fold::Min | Fold::Max if item.kind.can_be_never() => {
            let best = Best::of(b, fold == Fold::Max, None, |b, best| {
                each(b, clauses, item, (copies, ONE), &mut |b, item, _| best.challenge(b, &item, item.clone()))
            });
            best.map(|(_, item)| item)
        }
        Fold::Min | Fold::Max if b.input.bags.pooled.contains(&std::ptr::from_ref(generator)) => {
            let dice = self::copies(b, generator).and_then(|passed| pool::joined(b, &[passed]))?;
            pool::extreme(b, dice, fold == Fold::Max).map(Value::from)
        }
        Fold::Min | Fold::Max => {
            let of = if let Kind::Enum(of) = &item.kind { Some(of) } else { None };
            let best = Best::of(b, fold == Fold::Max, of, |b, best| {
                each(b, clauses, item, (copies, ONE), &mut |b, item, _| best.challenge(b, &item, Value::Unset))
            });
            best.map(|(best, _)| best)
        }
        Fold::Argmin | Fold::Argmax => {
            let best = Best::of(b, fold == Fold::Argmax, None, |b, best| {
                each(b, clauses, item, (Beside::Position, ZERO), &mut |b, item, at| {
                    best.challenge(b, &item, Value::whole(at))
                })
            });
            best.and_then(|(_, at)| parts::number(&mut b.emit, &at)).map(|at| Value::whole(b.emit.next(at.word)))
        }
        Fold::Best => {
            let best = Best::of(b, true, None, |b, best| {
                each(b, clauses, item, (copies, ONE), &mut |b, item, _| {
                    score(b).and_then(|it| best.challenge(b, &it, item))
                })
            });
            best.map(|(_, item)| item)
        }
        Fold::Sorted => {
            let [scores, items] = collect(b, generator, &mut |b, item, _| Ok([score(b)?, item]))?;
            let len = Number::whole(parts::len(&mut b.emit, &b.stores, &items)?);
            let order = sort::argsort(b, &scores, &Value::range([Number::ONE, len, Number::ZERO]))?;
            Items::of(b, &order)?.mapped(b, "ranked", &mut |b, position| {
                let at = parts::number(&mut b.emit, &position).map(|at| b.emit.op(Binary::Sub, at.word, ONE))?;
                parts::item(&mut b.emit, &b.stores, &items, at)
            })
        }
        Fold::Argsort => {
            let [keys, positions] = collect(b, generator, &mut |b, key, at| Ok([key, Value::whole(b.emit.next(at))]))?;
            sort::argsort(b, &keys, &positions)
        }
    }
}

/// The list of what the items hold, where the generator itself gives their places.
pub fn copies(b: &mut Builder, generator: &Generator) -> Lowered<Value> {
    collect(b, generator, &mut |b, item, _| Ok([places::read(b, &item)?])).map(|[list]| list)
}

/// Lists that each get one of the values that `split` makes of each item and its position.
fn collect<const N: usize>(
    b: &mut Builder,
    Generator { clauses, item, .. }: &Generator,
    split: &mut impl FnMut(&mut Builder, Value, Operand) -> Lowered<[Value; N]>,
) -> Lowered<[Value; N]> {
    let new_lists = |b: &mut Builder, len| {
        (0..N).map(|which| new_list::sized(b, ("collected", which), len)).collect::<Lowered<Vec<_>>>()
    };
    let lists = b.scoped(|b| match &clauses[..] {
        [Clause::For(variable, list)] => {
            let (mut items, bind) = looking_at(b, *variable, list)?;
            let lists = new_lists(b, items.len)?;
            items.len = new_list::length(b, &lists[0])?;
            items.each(b, &mut |b, each, at| {
                let made = bind(b, each).and_then(|()| value(b, item)).and_then(|item| split(b, item, at))?;
                lists.iter().zip(made).try_for_each(|(list, item)| new_list::set(b, list, at, &item))
            })?;
            Lowered::Ok(lists)
        }
        [Clause::For(variable, list), rest @ ..] => {
            let (lists, since) = (new_lists(b, ZERO)?, b.flow.loops.len());
            let (items, bind) = looking_at(b, *variable, list)?;
            let only_filters = N == 1 && rest.iter().all(|clause| matches!(clause, Clause::If(_)));
            let sieve = if only_filters { Sieve::new(b, items.len)? } else { None };
            let mut add = |b: &mut Builder, item: Value, at: Operand| {
                lists.iter().zip(split(b, item, at)?).try_for_each(|(list, item)| {
                    sieve.iter().try_for_each(|sieve| sieve.pass(b, at, &item))?;
                    new_list::reserve(b, list, ONE, since).and_then(|()| new_list::push(b, list, &item))
                })
            };
            items.each(b, &mut |b, one, at| {
                b.scoped(|b| bind(b, one).and_then(|()| each(b, rest, item, (Beside::Position, at), &mut add)))
            })?;
            sieve.into_iter().for_each(|sieve| sieve.stand_for(b, &lists[0]));
            Ok(lists)
        }
        _ => unreachable!("a generator starts with a `for`"),
    })?;
    Ok(std::array::from_fn(|which| Value::Stored(lists[which].clone())))
}

/// Visits each item that `clauses` lead to. `told` is what stands beside it so far.
fn each<'a>(
    b: &mut Builder<'a>,
    clauses: &[Clause],
    item: &Expr,
    (beside, told): (Beside, Operand),
    visit: Visit<'_, 'a>,
) -> Lowered<()> {
    b.scoped(|b| match clauses.split_first() {
        None => value(b, item).and_then(|item| visit(b, item, told)),
        Some((Clause::If(test), rest)) => {
            word(b, test).and_then(|holds| flow::when(b, holds, &mut |b| each(b, rest, item, (beside, told), visit)))
        }
        Some((Clause::For(variable, list), rest)) => {
            let (items, bind) = looking_at(b, *variable, list)?;
            let mut go_on = |b: &mut Builder<'a>, one: Value, next: Operand| {
                let told = match beside {
                    Beside::Position => next,
                    Beside::One => ONE,
                    _ => b.emit.op(Binary::Mul, told, next),
                };
                b.scoped(|b| bind(b, one).and_then(|()| each(b, rest, item, (beside, told), visit)))
            };
            match beside {
                Beside::Position | Beside::One => items.each(b, &mut go_on),
                _ => items.each_kind(b, beside == Beside::Copies, &mut go_on),
            }
        }
    })
}
