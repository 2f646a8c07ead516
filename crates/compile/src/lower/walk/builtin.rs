//! The built-in functions.

use oddsmith_check::tree::Expr;
use oddsmith_check::{Builtin, Kind};
use oddsmith_program::{Side, Unary};
use oddsmith_syntax::ast::Comparison;
use oddsmith_walk::complaint::{self, Count};

use super::expr::value;
use super::hands;
use crate::lower::code::number::{self, Number};
use crate::lower::code::{Lowered, rounding};
use crate::lower::data::parts;
use crate::lower::data::value::Value;
use crate::lower::ops::items::Items;
use crate::lower::ops::{chance, compare, decision, deck, fold, list, pool, sort, story};
use crate::lower::state::{Builder, places};

/// `kind` is that of the result.
pub fn call(b: &mut Builder, builtin: Builtin, args: &[Expr], kind: &Kind) -> Lowered<Value> {
    let values = args.iter().map(|arg| value(b, arg)).collect::<Lowered<Vec<_>>>()?;
    if let (Builtin::Put, Some(scalar)) = (builtin, b.input.options.scalar)
        && hands::is_hand(b, &args[0])
    {
        places::at_place(b, &values[0], &mut |b, pile| {
            deck::keep_as_list(b, pile, scalar.long_past).map(|()| Value::NOTHING)
        })?;
    }
    let result = apply(b, builtin, &values, args.last().map_or(&Kind::Nothing, |last| &last.kind), kind)?;
    if builtin.rolls() {
        story::tell_roll(b, &result)?;
    }
    Ok(result)
}

/// `last` is the kind of the last argument.
#[inline(never)]
fn apply(b: &mut Builder, builtin: Builtin, args: &[Value], last: &Kind, kind: &Kind) -> Lowered<Value> {
    let whole = |b: &mut Builder, given: &Value, count| {
        parts::number(&mut b.emit, given).and_then(|it| rounding::whole(&mut b.emit, it, count))
    };
    let (item, is_many) = (kind.item().unwrap_or_default(), matches!(last, Kind::List(..)));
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
        (Builtin::Draw, [pile, count @ ..]) => {
            let count = count.first().map(|count| whole(b, count, Count::CARDS)).transpose()?;
            places::at_place(b, pile, &mut |b, pile| deck::draw(b, pile, count))
        }
        (Builtin::Put | Builtin::Take, [pile, cards]) => places::at_place(b, pile, &mut |b, pile| {
            match (builtin, last) {
                (Builtin::Take, _) => deck::take(b, pile, cards, is_many)?,
                (_, Kind::Deck(_)) => {
                    _ = places::at_place(b, cards, &mut |b, from| deck::pour(b, pile, from).map(|()| Value::NOTHING))?
                }
                _ => deck::put(b, pile, cards, is_many)?,
            }
            Ok(Value::NOTHING)
        }),
        _ => {
            let numbers = args.iter().map(|arg| compare::rank(b, arg)).collect::<Lowered<Vec<_>>>()?;
            match (builtin, kind) {
                (Builtin::Chance, _) => chance::chance(&mut b.emit, numbers[0]).map(Value::truth),
                (_, Kind::Enum(of)) => numeric(b, builtin, &numbers).map(|rank| fold::of_enum(b, of, rank)),
                _ => numeric(b, builtin, &numbers).map(Value::from),
            }
        }
    }
}

/// Only an item that has parts stays the original.
fn plain(b: &mut Builder, item: Value, kind: &Kind) -> Lowered<Value> {
    if kind.has_parts() { Ok(item) } else { places::copied(b, &item, &[], 0) }
}

fn numeric(b: &mut Builder, builtin: Builtin, args: &[Number]) -> Lowered<Number> {
    let (emit, x) = (&mut b.emit, args[0]);
    match builtin {
        Builtin::Floor => rounding::floor(emit, x),
        Builtin::Ceil => rounding::ceil(emit, x),
        Builtin::Trunc => rounding::trunc(emit, x),
        Builtin::Round => rounding::round(emit, x),
        Builtin::Sqrt => number::function(emit, Unary::Sqrt, builtin, x),
        Builtin::Exp => number::function(emit, Unary::Exp, builtin, x),
        Builtin::Ln => number::function(emit, Unary::Ln, builtin, x),
        Builtin::Min | Builtin::Max => {
            args[1..].iter().try_fold(x, |best, &next| number::extreme(emit, builtin == Builtin::Max, best, next))
        }
        Builtin::Clamp => {
            let (is_ordered, [low, high]) = (
                number::compare(emit, Comparison::AtMost, args[1], args[2])?,
                [1, 2].map(|end| number::shown(emit, args[end])),
            );
            emit.assert(is_ordered, || complaint::backward_clamp(low, high))?;
            number::extreme(emit, true, x, args[1]).and_then(|raised| number::extreme(emit, false, raised, args[2]))
        }
        Builtin::Uniform => chance::uniform(b, x, args[1]),
        Builtin::Normal => chance::normal(b, x, args[1]),
        _ => Ok(number::absolute(emit, x)),
    }
}
