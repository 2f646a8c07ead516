//! The built-in functions.

use std::cmp::Ordering;

use oddsmith_check::{Builtin, Constant, Number};
use oddsmith_program::tidy;

use crate::arithmetic::{self, Checked, ONE, ZERO};
use crate::complaint::{self, Count};
use crate::place::{Value, item_at};
use crate::walker::{Halt, Walked, Walker};
use crate::{cards, dice, values};

pub fn call(walker: &mut Walker, builtin: Builtin, args: &[Value]) -> Walked<Value> {
    match (builtin, args) {
        (Builtin::Join, _) => {
            let items = walker.sound(args.iter().map(items).collect::<Checked<Vec<_>>>())?.concat();
            walker.spend(items.len())?;
            walker.sound(values::within_limit(items.len() as i64)).map(|_| Value::list(items))
        }
        (Builtin::Pick, [list, weights @ ..]) => pick(walker, list, weights.first()),
        (Builtin::Shuffled, [list]) => shuffled(walker, list),
        (_, [Value::Place(pile), other @ ..]) if builtin.changes() => {
            cards::change(walker, builtin, pile, other.first()).map(Value::Plain)
        }
        _ => {
            let args = walker.sound(args.iter().map(Value::read).collect::<Checked<Vec<_>>>())?;
            if builtin == Builtin::Chance {
                return chance(walker, &args[0]).map(Value::Plain);
            }
            if builtin.rolls() || builtin.changes() {
                return Err(Halt::Roll(walker.site()).into());
            }
            walker.spend(if builtin == Builtin::Len { 0 } else { args.iter().map(|arg| arg.parts().len()).sum() })?;
            walker.sound(pure(builtin, &args)).map(Value::Plain)
        }
    }
}

fn items(list: &Value) -> Checked<Vec<Value>> {
    let whole = list.read()?;
    (0..values::len(&whole)? as usize).map(|at| item(list, &whole, at)).collect()
}

/// Only what has parts stays the original.
fn item(list: &Value, whole: &Constant, at: usize) -> Checked<Value> {
    match values::item(whole, at as i64)? {
        Constant::Record(..) | Constant::List(_) | Constant::Deck(_) if !matches!(whole, Constant::Deck(_)) => {
            item_at(list, at)
        }
        plain => Ok(plain.into()),
    }
}

fn numbers(values: &[Constant]) -> Checked<Vec<Number>> {
    values.iter().map(values::number).collect()
}

/// Highest first. Reals that differ only by noise are a tie.
pub fn sorting_order(a: &Constant, b: &Constant) -> Ordering {
    let tidied = |key: &Constant| match key {
        Constant::Number(Number::Real(real)) => Number::Real(tidy(*real)).into(),
        exact => Constant::clone(exact),
    };
    tidied(b).order(&tidied(a))
}

fn pure(builtin: Builtin, args: &[Constant]) -> Checked<Constant> {
    Ok(match (builtin, args) {
        (Builtin::Len, [list]) => Constant::whole(values::len(list)?),
        (Builtin::Deck, [cards]) => values::deck(cards.parts().to_vec()),
        (Builtin::Copies, [item, count]) => {
            Constant::list(vec![item.clone(); arithmetic::whole(values::number(count)?, Count::COPIES)? as usize])
        }
        (Builtin::Sorted, [list]) => {
            let mut items = list.parts().to_vec();
            items.sort_by(sorting_order);
            Constant::list(items)
        }
        (Builtin::Pool, _) => {
            let dice = numbers(&args.iter().map(values::items).collect::<Checked<Vec<_>>>()?.concat())?;
            if dice.iter().any(|die| die.ratio().is_none()) {
                return Err(complaint::inexact_die());
            }
            values::pool(dice)
        }
        (Builtin::Highest | Builtin::Lowest, [Constant::Pool(dice), count]) => {
            dice::kept(dice, builtin == Builtin::Highest, arithmetic::whole(values::number(count)?, Count::KEPT)?)
        }
        (Builtin::Max, [Constant::Pool(dice)]) => (*dice.first().ok_or_else(complaint::no_items)?).into(),
        (Builtin::Min, [Constant::Pool(dice)]) => (*dice.last().ok_or_else(complaint::no_items)?).into(),
        (Builtin::Max, [first @ Constant::Enum(..), ..]) => {
            args.iter().max_by(|a, b| a.order(b)).unwrap_or(first).clone()
        }
        (Builtin::Min, [first @ Constant::Enum(..), ..]) => {
            args.iter().min_by(|a, b| a.order(b)).unwrap_or(first).clone()
        }
        (Builtin::Max, _) => arithmetic::extreme(Ordering::Greater, &numbers(args)?).into(),
        (Builtin::Min, _) => arithmetic::extreme(Ordering::Less, &numbers(args)?).into(),
        (Builtin::Math(function), _) => arithmetic::math(function, &numbers(args)?)?.into(),
        _ => unreachable!("{builtin:?} of {args:?} needs its meaning here"),
    })
}

fn chance(walker: &mut Walker, chance: &Constant) -> Walked<Constant> {
    let chance = walker.sound(values::number(chance))?;
    if arithmetic::order(chance, ZERO).is_lt() || arithmetic::order(chance, ONE).is_gt() {
        return walker.sound(Err(complaint::not_a_chance(chance.shown())));
    }
    let weights = [1.0 - chance.approximate(), chance.approximate()];
    Ok(Constant::Truth(walker.roll(2, &|at| weights[at].max(0.0))? == 1))
}

fn pick(walker: &mut Walker, list: &Value, weights: Option<&Value>) -> Walked<Value> {
    let len = walker.sound(list.read().and_then(|list| values::len(&list)))?;
    let weights = walker.sound(weights.map(|weights| numbers(weights.read()?.parts())).transpose())?;
    walker.sound(match &weights {
        _ if len == 0 => Err(complaint::nothing_to_pick()),
        Some(all) if all.len() as i64 != len => {
            Err(complaint::unmatched_weights(Number::whole(all.len() as i64).shown(), Number::whole(len).shown()))
        }
        Some(all) if let Some(weight) = all.iter().find(|it| it.approximate() < 0.0) => {
            Err(complaint::negative_weight(weight.shown()))
        }
        Some(all) if all.iter().all(|weight| weight.approximate() == 0.0) => Err(complaint::no_weight()),
        _ => Ok(()),
    })?;
    let at = walker.roll(len as usize, &|at| weights.as_ref().map_or(1.0, |weights| weights[at].approximate()))?;
    walker.sound(list.read().and_then(|whole| item(list, &whole, at)))
}

fn shuffled(walker: &mut Walker, list: &Value) -> Walked<Value> {
    let (mut left, mut mixed) = (walker.sound(items(list))?, Vec::new());
    while !left.is_empty() {
        mixed.push(left.remove(walker.roll(left.len(), &|_| 1.0)?));
    }
    Ok(Value::list(mixed))
}
