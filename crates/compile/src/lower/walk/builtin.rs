//! The built-in functions.

use oddsmith_check::tree::Expr;
use oddsmith_check::{Builtin, Kind, Math};
use oddsmith_program::{Operand, Side, Unary};
use oddsmith_syntax::ast::Comparison;
use oddsmith_walk::complaint::{self, Count};

use super::expr::value;
use super::{bags, hands};
use crate::lower::code::number::{self, Number};
use crate::lower::code::{Lowered, rounding};
use crate::lower::data::parts;
use crate::lower::data::value::{Place, Value};
use crate::lower::ops::items::Items;
use crate::lower::ops::pile::Pile;
use crate::lower::ops::{chance, compare, decision, deck, edit, fold, list, pool, sort, story};
use crate::lower::state::{Builder, new_list, places};

/// `kind` is that of the result.
pub fn call(b: &mut Builder, builtin: Builtin, args: &[Expr], kind: &Kind) -> Lowered<Value> {
    let values = args.iter().map(|arg| value(b, arg)).collect::<Lowered<Vec<_>>>()?;
    if builtin == Builtin::AtOnce {
        return decision::decide_at_once(b, [0, 1].map(|side| (&values[side], args[side].span)));
    }
    let result = match builtin.changes() {
        true => places::at_place(b, &values[0], &mut |b, place| change(b, builtin, args, place, values.get(1)))?,
        false => apply(b, builtin, &values, kind)?,
    };
    if builtin.rolls() {
        story::tell_roll(b, &result)?;
    }
    Ok(result)
}

fn whole(b: &mut Builder, given: &Value, count: Count) -> Lowered<Operand> {
    parts::number(&mut b.emit, given).and_then(|it| rounding::whole(&mut b.emit, it, count))
}

/// Changes the list or the deck at `place`, which is the first of the `args`. `other` is the value of the second.
#[inline(never)]
fn change(b: &mut Builder, builtin: Builtin, args: &[Expr], place: &Place, other: Option<&Value>) -> Lowered<Value> {
    let at = |place: &Place, arg: &Expr| Pile::at(place, matches!(arg.kind, Kind::Deck(_, true)));
    let (pile, last) = (at(place, &args[0]), &args[args.len() - 1]);
    let is_many = matches!(last.kind, Kind::List(..));
    match (builtin, other) {
        _ if args[0].kind == Kind::Bottom => return Ok(Value::Unset),
        (Builtin::Draw | Builtin::Peek, count) => {
            let count = count.map(|count| whole(b, count, Count::CARDS)).transpose()?;
            return if builtin == Builtin::Draw { pile.draw(b, count) } else { pile.peek(b, count) };
        }
        (Builtin::Remove, Some(position)) => return edit::remove(b, place, position),
        (Builtin::Take, Some(items)) if bags::is_counted(b, place) => deck::take(b, place, items, true)?,
        (Builtin::Take, Some(items)) if matches!(args[0].kind, Kind::List(..)) => edit::take(b, place, items)?,
        (Builtin::Take, Some(cards)) => pile.shuffled(b).and_then(|pile| deck::take(b, pile, cards, is_many))?,
        (Builtin::Put, Some(cards)) => {
            let pile = pile.shuffled(b)?;
            if let Some(kinds) = b.input.options.long_past().filter(|_| hands::is_hand(b, &args[0])) {
                deck::keep_as_list(b, pile, kinds.into())?;
            }
            if let Kind::Deck(..) = last.kind {
                return places::at_place(b, cards, &mut |b, from| {
                    at(from, last).shuffled(b).and_then(|from| deck::pour(b, pile, from)).map(|()| Value::NOTHING)
                });
            }
            deck::put(b, pile, cards, is_many)?
        }
        (_, Some(cards)) => pile.put_at_end(b, cards, builtin == Builtin::PutTop)?,
        (_, None) => _ = pile.shuffled(b)?,
    }
    Ok(Value::NOTHING)
}

#[inline(never)]
fn apply(b: &mut Builder, builtin: Builtin, args: &[Value], kind: &Kind) -> Lowered<Value> {
    let item = kind.item().unwrap_or_default();
    match (builtin, args) {
        (Builtin::Len, [list]) => Items::of(b, list).map(|items| Value::whole(items.len)),
        (Builtin::Join, _) => list::join(b, args, item.has_parts()),
        (Builtin::Sorted, [list]) => sort::sorted(b, list, &item),
        (Builtin::Pool, _) => pool::joined(b, args).map(Value::Pool),
        (Builtin::Highest | Builtin::Lowest, [dice, count]) => {
            let (dice, count) = (pool::of(b, dice)?, whole(b, count, Count::KEPT)?);
            dice.kept(&mut b.emit, builtin == Builtin::Highest, count).map(Value::Pool)
        }
        (Builtin::Min | Builtin::Max, [dice]) => {
            pool::of(b, dice).and_then(|dice| pool::extreme(b, dice, builtin == Builtin::Max)).map(Value::from)
        }
        (Builtin::Pick, [list, weights @ ..]) => {
            let picked = chance::pick(b, list, weights.first())?;
            plain(b, picked, kind)
        }
        (Builtin::Choose | Builtin::Oppose, [options]) => {
            let chosen =
                decision::decide(b, if builtin == Builtin::Choose { Side::Player } else { Side::Opponent }, options)?;
            plain(b, chosen, kind)
        }
        (Builtin::Deck, [cards]) => deck::new(b, cards),
        (Builtin::Shuffled, [list])
            if b.input.bags.deals
                && (!item.has_parts() || list.constant().is_some())
                && let cards @ Value::Const(_) = places::read(b, list)? =>
        {
            deck::dealt(b, &cards)
        }
        (Builtin::Shuffled, [list]) => edit::shuffled(b, list, item.has_parts()),
        (Builtin::Copies, [item, count]) => whole(b, count, Count::COPIES)
            .and_then(|count| new_list::tabulated(b, "copies", count, &mut |_, _| Ok(item.clone()))),
        (Builtin::Min | Builtin::Max, _) => {
            let (all, is_max) = (ranks(b, args)?, builtin == Builtin::Max);
            let rank =
                all[1..].iter().try_fold(all[0], |best, &next| number::extreme(&mut b.emit, is_max, best, next))?;
            Ok(if let Kind::Enum(of) = kind { fold::of_enum(b, of, rank) } else { rank.into() })
        }
        (Builtin::Chance, _) => ranks(b, args).and_then(|it| chance::chance(&mut b.emit, it[0])).map(Value::truth),
        (Builtin::Uniform, _) => ranks(b, args).and_then(|it| chance::uniform(b, it[0], it[1])).map(Value::from),
        (Builtin::Normal, _) => ranks(b, args).and_then(|it| chance::normal(b, it[0], it[1])).map(Value::from),
        (Builtin::Math(function), _) => ranks(b, args).and_then(|it| math(b, function, &it)).map(Value::from),
        _ => unreachable!("{builtin:?} needs its lowering here"),
    }
}

fn ranks(b: &mut Builder, args: &[Value]) -> Lowered<Vec<Number>> {
    args.iter().map(|arg| compare::rank(b, arg)).collect()
}

/// Only an item that has parts stays the original.
fn plain(b: &mut Builder, item: Value, kind: &Kind) -> Lowered<Value> {
    if kind.has_parts() { Ok(item) } else { places::copied(b, &item, &[], 0) }
}

fn math(b: &mut Builder, function: Math, args: &[Number]) -> Lowered<Number> {
    let (emit, x, builtin) = (&mut b.emit, args[0], Builtin::Math(function));
    match function {
        Math::Floor => rounding::floor(emit, x),
        Math::Ceil => rounding::ceil(emit, x),
        Math::Trunc => rounding::trunc(emit, x),
        Math::Round => rounding::round(emit, x),
        Math::Sqrt => number::function(emit, Unary::Sqrt, builtin, x),
        Math::Exp => number::function(emit, Unary::Exp, builtin, x),
        Math::Ln => number::function(emit, Unary::Ln, builtin, x),
        Math::Clamp => {
            let (is_ordered, [low, high]) = (
                number::compare(emit, Comparison::AtMost, args[1], args[2])?,
                [1, 2].map(|end| number::shown(emit, args[end])),
            );
            emit.assert(is_ordered, || complaint::backward_clamp(low, high))?;
            number::extreme(emit, true, x, args[1]).and_then(|raised| number::extreme(emit, false, raised, args[2]))
        }
        Math::Abs => Ok(number::absolute(emit, x)),
    }
}
