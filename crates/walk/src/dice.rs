//! Dice terms, rolled one die at a time.

use oddsmith_check::tree::{Dice, Expr, Faces, Showing};
use oddsmith_check::{Constant, Number};
use oddsmith_syntax::ast::{Comparison, Operator};

use crate::arithmetic::{self, Checked, ONE};
use crate::complaint::{self, Count};
use crate::values;
use crate::walker::{Walked, Walker};

type Test = (Comparison, Constant);

/// `value` works out the parts of the term.
pub fn term(walker: &mut Walker, dice: &Dice, value: fn(&mut Walker, &Expr) -> Walked<Constant>) -> Walked<Constant> {
    let whole = |walker: &mut Walker, expr: &Expr, count: Count| {
        value(walker, expr).and_then(|it| walker.sound(values::number(&it).and_then(|it| arithmetic::whole(it, count))))
    };
    let test = |walker: &mut Walker, (how, against): &Showing| Walked::Ok((*how, value(walker, against)?));
    let count = whole(walker, &dice.count, Count::DICE)?;
    let faces = match &dice.faces {
        Faces::Sides(sides) => whole(walker, sides, Count::SIDES)
            .and_then(|it| walker.sound(values::range(ONE, Number::whole(it), None)))?,
        Faces::Listed(faces) => value(walker, faces)?,
    };
    let sides =
        walker.sound(values::len(&faces).and_then(|len| if len > 0 { Ok(len) } else { Err(complaint::no_faces()) }))?;
    let reroll = dice.reroll.as_ref().map(|(faces, once)| Walked::Ok((test(walker, faces)?, *once))).transpose()?;
    let explode = match &dice.explode {
        Some((Some(faces), compounds)) => Some((test(walker, faces)?, *compounds)),
        Some((None, compounds)) => {
            let top = faces.parts().iter().max_by(|a, b| a.order(b)).cloned().unwrap_or(Constant::whole(sides));
            Some(((Comparison::Equal, top), *compounds))
        }
        None => None,
    };
    let face = |at: usize| values::item(&faces, at as i64).and_then(|face| values::number(&face));
    let passes = |face: Number, (how, against): &Test| values::holds(*how, &face.into(), against).unwrap_or(false);
    let all_pass = |test: &Test| (0..sides as usize).all(|at| face(at).is_ok_and(|face| passes(face, test)));
    walker.sound(match (&reroll, &explode) {
        (Some((test, false)), _) if all_pass(test) => Err(complaint::endless_die("is rerolled")),
        (_, Some((test, _))) if all_pass(test) => Err(complaint::endless_die("explodes")),
        _ => Ok(()),
    })?;
    let roll = |walker: &mut Walker, but: Option<&Test>| {
        let is_open = |at: usize| but.is_none_or(|test| !face(at).is_ok_and(|face| passes(face, test)));
        walker.roll(sides as usize, &|at| is_open(at).into()).and_then(|at| walker.sound(face(at)))
    };
    let mut pool = Vec::new();
    for _ in 0..count {
        let mut last = roll(walker, reroll.as_ref().filter(|(_, once)| !once).map(|(test, _)| test))?;
        if reroll.as_ref().is_some_and(|(test, _)| passes(last, test)) {
            last = roll(walker, None)?;
        }
        let mut chain = vec![last];
        while explode.as_ref().is_some_and(|(test, _)| passes(last, test)) {
            last = roll(walker, None)?;
            chain.push(last);
        }
        let total: Checked<_> =
            chain.iter().try_fold(arithmetic::ZERO, |sum, &die| arithmetic::apply(Operator::Add, sum, die));
        pool.extend(if let Some((_, true)) = explode { vec![walker.sound(total)?] } else { chain });
    }
    pool.sort_by(|a, b| b.order(*a));
    let Some(keep) = &dice.keep else { return Ok(values::pool(pool)) };
    let count = whole(walker, &keep.count, Count::KEPT)?;
    Ok(kept(&pool, keep.highest != keep.drops, if keep.drops { (pool.len() as i64 - count).max(0) } else { count }))
}

/// `dice` are highest first.
pub fn kept(dice: &[Number], highest: bool, count: i64) -> Constant {
    let count = dice.len().min(usize::try_from(count).unwrap_or(usize::MAX));
    values::pool(if highest { &dice[..count] } else { &dice[dice.len() - count..] }.to_vec())
}
