//! What can be done with known values: converting, comparing and picking them apart.

use std::cmp::Ordering;
use std::sync::Arc;

use oddsmith_check::{Constant, ITEM_LIMIT, Kind, Number, Range};
use oddsmith_syntax::ast::{Comparison, Operator};

use crate::arithmetic::{self, Checked, ONE, ZERO, apply};
use crate::complaint::{self, Count};

pub fn number(value: &Constant) -> Checked<Number> {
    match value {
        Constant::Number(number) => Ok(*number),
        Constant::Truth(truth) => Ok(Number::whole((*truth).into())),
        Constant::Pool(dice) => dice.iter().try_fold(ZERO, |sum, &die| apply(Operator::Add, sum, die)),
        _ => Err(complaint::wrong_kind("a number", value.shown(), std::slice::from_ref(value))),
    }
}

/// Whether `value` is of `kind`, going by its outside alone.
pub fn is_of(value: &Constant, kind: &Kind) -> bool {
    match (value, kind) {
        (Constant::Enum(a, _), Kind::Enum(b)) | (Constant::Record(a, _), Kind::Record(b)) => a == b,
        (Constant::Unreached, Kind::Unreached) => true,
        (Constant::Number(_), Kind::Number) | (Constant::Truth(_), Kind::Truth) => true,
        (Constant::Label(_), Kind::Label { .. }) | (Constant::List(_), Kind::List(..)) => true,
        (Constant::Range(_), Kind::Range { .. }) | (Constant::Pool(_), Kind::Pool { .. }) => true,
        (_, Kind::Deck(..)) => value.is_deck(),
        (_, Kind::Mixed(options)) => options.iter().any(|option| is_of(value, option)),
        _ => false,
    }
}

pub fn convert(value: Constant, kind: &Kind) -> Checked<Constant> {
    Ok(match (&value, kind) {
        (_, Kind::Bottom | Kind::Nothing) => value,
        _ if is_of(&value, kind) => value,
        (_, Kind::Number) | (Constant::Pool(_), Kind::Mixed(_)) => number(&value)?.into(),
        (_, Kind::Pool { .. }) => Constant::Pool(vec![number(&value)?].into()),
        (Constant::Range(_) | Constant::Pool(_) | Constant::Deck(_), Kind::List(..)) => Constant::list(items(&value)?),
        _ => return Err(complaint::wrong_kind(&kind.to_string(), value.shown(), &[])),
    })
}

/// `value`, where it is an error for it to be a cell that has none.
pub fn filled(value: Constant) -> Checked<Constant> {
    match value {
        Constant::Blank(gap) => Err(complaint::refused_cell(&gap.refusal)),
        value => Ok(value),
    }
}

pub fn range(low: Number, high: Number, step: Option<Number>) -> Checked<Constant> {
    match step {
        Some(step) if step.approximate() == 0.0 => Err(complaint::step_of_zero()),
        _ => Ok(Constant::Range(Arc::new(Range { low, high, step }))),
    }
}

/// Of a list, a range, a pool or a deck.
pub fn len(value: &Constant) -> Checked<i64> {
    Ok(match value {
        Constant::Range(range) => {
            if range.step.is_none() && arithmetic::whole(range.low, Count::POSITION).is_err() {
                return Err(complaint::needs_a_step());
            }
            let steps =
                apply(Operator::Divide, apply(Operator::Subtract, range.high, range.low)?, range.step.unwrap_or(ONE))?;
            (arithmetic::floor(steps)?.integer().unwrap_or(0) + 1).max(0)
        }
        Constant::Pool(dice) => dice.len() as i64,
        _ => value.parts().len() as i64,
    })
}

/// `at` is counted from 0, and is under the [`len`].
pub fn item(value: &Constant, at: i64) -> Checked<Constant> {
    Ok(match value {
        Constant::Range(range) => {
            let offset =
                range.step.map_or(Ok(Number::whole(at)), |step| apply(Operator::Multiply, Number::whole(at), step))?;
            apply(Operator::Add, range.low, offset)?.into()
        }
        Constant::Pool(dice) => dice[at as usize].into(),
        _ => value.parts()[at as usize].clone(),
    })
}

pub fn items(value: &Constant) -> Checked<Vec<Constant>> {
    (0..within_limit(len(value)?)?).map(|at| item(value, at)).collect()
}

pub fn within_limit(len: i64) -> Checked<i64> {
    if len <= ITEM_LIMIT { Ok(len) } else { Err(complaint::too_many_items()) }
}

/// The place, from 0, that `position` names in `list`.
pub fn place_in(list: &Constant, position: &Constant) -> Checked<usize> {
    let len = len(list)?;
    match position {
        Constant::Enum(of, at) if of.members.len() as i64 == len => Ok(*at),
        Constant::Enum(of, _) => Err(complaint::not_one_for_each(of)),
        Constant::Label(_) => {
            let found = list.parts().iter().position(|row| row.parts().first() == Some(position));
            found.ok_or_else(|| complaint::no_row(position.shown(), list.parts()))
        }
        _ => match arithmetic::whole(number(position)?, Count::POSITION)? {
            at if (1..=len).contains(&at) => Ok(at as usize - 1),
            _ => Err(complaint::no_item(position.shown(), Number::whole(len).shown())),
        },
    }
}

/// As [`place_in`], for a list that never changes, where a name that two rows have is a slip.
pub fn only_place_in(list: &Constant, position: &Constant) -> Checked<usize> {
    let at = place_in(list, position)?;
    let is_namesake = |row: &Constant| row.parts().first() == Some(position);
    match matches!(position, Constant::Label(_)) && list.parts()[at + 1..].iter().any(is_namesake) {
        true => Err(complaint::rows_share_a_name(position.shown())),
        false => Ok(at),
    }
}

pub fn equal(a: &Constant, b: &Constant) -> bool {
    match (a, b) {
        (Constant::Number(a), Constant::Number(b)) => arithmetic::order(*a, *b).is_eq(),
        (Constant::Record(of, _), Constant::Record(other, _)) if of != other => false,
        (Constant::Record(..), Constant::Record(..)) | (Constant::List(_), Constant::List(_)) => {
            a.parts().len() == b.parts().len() && a.parts().iter().zip(b.parts()).all(|(a, b)| equal(a, b))
        }
        _ => a == b,
    }
}

/// Of two numbers, truths, or values of one enum.
pub fn order(a: &Constant, b: &Constant) -> Ordering {
    a.number().zip(b.number()).map_or_else(|| a.order(b), |(a, b)| arithmetic::order(a, b))
}

pub fn holds(how: Comparison, a: &Constant, b: &Constant) -> Checked<bool> {
    Ok(match how {
        Comparison::Equal => equal(a, b),
        Comparison::Less => order(a, b).is_lt(),
        Comparison::Greater => order(a, b).is_gt(),
        Comparison::In => is_among(a, b)?,
        _ => !holds(how.negated(), a, b)?,
    })
}

fn is_among(value: &Constant, among: &Constant) -> Checked<bool> {
    let (range, number) = match (among, value.number()) {
        (Constant::Range(range), Some(number)) => (range, number),
        (Constant::Range(_), None) => return Ok(false),
        (Constant::Pool(dice), _) => return Ok(dice.iter().any(|&die| equal(value, &die.into()))),
        _ => return Ok(among.parts().iter().any(|item| equal(value, item))),
    };
    let is_backwards = range.step.is_some_and(|step| step.approximate() < 0.0);
    let (least, most) = if is_backwards { (range.high, range.low) } else { (range.low, range.high) };
    let is_inside = arithmetic::order(least, number).is_le() && arithmetic::order(number, most).is_le();
    let Some(step) = range.step else { return Ok(is_inside) };
    let rest = apply(Operator::Mod, apply(Operator::Subtract, number, range.low)?, step)?;
    Ok(is_inside && rest.approximate() == 0.0)
}

pub fn deck(mut cards: Vec<Constant>) -> Constant {
    cards.sort_by(Constant::order);
    Constant::Deck(cards.into())
}

pub fn pool(mut dice: Vec<Number>) -> Constant {
    dice.sort_by(|a, b| b.order(*a));
    Constant::Pool(dice.into())
}

/// The field or item at `position`, to change.
pub fn part_mut(whole: &mut Constant, position: usize) -> Option<&mut Constant> {
    match whole {
        Constant::Record(_, fields) => Arc::make_mut(fields).get_mut(position),
        Constant::List(list) => Arc::make_mut(list).items.get_mut(position),
        _ => None,
    }
}
