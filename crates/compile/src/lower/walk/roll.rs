//! Dice terms, and labels that spell them.

use oddsmith_check::tree::{Dice, Expr, Faces, Showing};
use oddsmith_check::{Constant, Kind};
use oddsmith_program::{Binary, Operand};
use oddsmith_syntax::ast::Name;
use oddsmith_walk::complaint::{self, Count};

use super::expr::{number, value};
use crate::lower::code::{Lowered, ZERO, rounding};
use crate::lower::data::parts;
use crate::lower::data::shape::Class;
use crate::lower::data::value::Value;
use crate::lower::ops::dice::{self, Term};
use crate::lower::ops::outcomes::outcomes;
use crate::lower::ops::{list, story};
use crate::lower::state::{Builder, flow};

pub fn whole(b: &mut Builder, expr: &Expr, count: Count) -> Lowered<Operand> {
    number(b, expr).and_then(|number| rounding::whole(&mut b.emit, number, count))
}

pub fn term(b: &mut Builder, dice: &Dice) -> Lowered<Value> {
    let test = |b: &mut Builder, (how, against): &Showing| value(b, against).map(|against| (*how, against));
    let count = whole(b, &dice.count, Count::DICE)?;
    let faces = match &dice.faces {
        Faces::Sides(sides) => Value::whole(whole(b, sides, Count::SIDES)?),
        Faces::Listed(faces) => value(b, faces)?,
    };
    let reroll = dice.reroll.as_ref().map(|(faces, once)| test(b, faces).map(|test| (test, *once))).transpose()?;
    let explode = match &dice.explode {
        Some((faces, compounds)) => Some((faces.as_ref().map(|faces| test(b, faces)).transpose()?, *compounds)),
        None => None,
    };
    let mut pool = dice::roll(b, Term { count, faces, reroll, explode })?;
    if let Some(keep) = &dice.keep {
        let mut count = whole(b, &keep.count, Count::KEPT)?;
        if keep.drops {
            let left = b.emit.op(Binary::Sub, pool.len, count);
            count = b.emit.op(Binary::Max, left, ZERO);
        }
        pool = pool.kept(&mut b.emit, keep.highest != keep.drops, count)?;
    }
    story::tell_roll(b, &Value::Pool(pool)).map(|()| Value::Pool(pool))
}

/// `roll(label)`, as a value of this `kind`. The `named` labels spell something of their own here.
pub fn label(b: &mut Builder, label: &Expr, named: &[(Name, Expr)], kind: &Kind) -> Lowered<Value> {
    let roll = |b: &mut Builder, label: &Constant| {
        let (label, spellings) = (label.to_string(), &b.input.tree.spellings);
        match named.iter().find(|(name, _)| **name == label).map(|(_, spelt)| spelt).or(spellings.get(&*label)) {
            Some(spelt) => value(b, spelt).and_then(|rolled| list::convert(b, rolled, &spelt.kind, kind)),
            None => b.emit.fail(complaint::not_dice(&label)),
        }
    };
    let given = value(b, label)?;
    flow::by_class(b, &given, &mut |b, given| {
        let Some((labels, which)) =
            (parts::class(given) == Class::Atom).then(|| outcomes(&mut b.emit, given, 0)).flatten()
        else {
            return list::convert(b, given.clone(), &Kind::Number, kind);
        };
        flow::switch(b, which, 0..labels.items.len(), &mut |b, case| roll(b, &labels.items[case]))
    })
}
