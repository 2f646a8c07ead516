//! Rolling a dice term.

use oddsmith_check::Constant;
use oddsmith_program::{Binary, Blame, Die, Explosion, Expr, Kind, Odds, Operand, Range, Slot};
use oddsmith_syntax::ast::Comparison;
use oddsmith_walk::{complaint, values};

use super::fold::Best;
use super::items::Items;
use super::outcomes::outcomes;
use super::{compare, pool};
use crate::lower::code::number::{self, Number, Unit};
use crate::lower::code::{Lowered, ONE, ZERO};
use crate::lower::data::choices::exact_words;
use crate::lower::data::parts;
use crate::lower::data::pool::{add_die, no_dice};
use crate::lower::data::value::{Pool, Value};
use crate::lower::state::{Builder, flow, loops};

/// Where the make of a die rests on rolls with up to this many outcomes in all, each gets a die of its own.
const CASES: usize = 32;
/// A die with up to this many faces has the odds of each worked out ahead.
const LISTED_FACES: i64 = 100_000;

/// Which faces a reroll or an explosion is for.
pub type Test = (Comparison, Value);

#[derive(Clone)]
pub struct Term {
    pub count: Operand,
    /// The number of sides, or a list of numbers.
    pub faces: Value,
    /// With whether it is rerolled only once.
    pub reroll: Option<(Test, bool)>,
    /// With whether it compounds. With no test, the top face explodes.
    pub explode: Option<(Option<Test>, bool)>,
}

impl Term {
    /// All that the make of the die rests on.
    fn parts(&mut self) -> impl Iterator<Item = &mut Value> {
        let reroll = self.reroll.iter_mut().map(|(test, _)| test);
        let tests = reroll.chain(self.explode.iter_mut().flat_map(|(test, _)| test));
        [&mut self.faces].into_iter().chain(tests.map(|(_, against)| against))
    }

    fn listed_faces(&self) -> Value {
        match &self.faces {
            &Value::Number(sides) => Value::range([Number::ONE, sides, Number::ZERO]),
            &Value::Const(Constant::Number(sides)) => Value::range([Number::ONE, sides.into(), Number::ZERO]),
            list => list.clone(),
        }
    }
}

pub fn roll(b: &mut Builder, term: Term) -> Lowered<Pool> {
    roll_by_cases(b, term, CASES)
}

fn roll_by_cases(b: &mut Builder, mut term: Term, cases: usize) -> Lowered<Pool> {
    let (faces, is_plain) = (term.listed_faces(), term.count == ONE && term.reroll.is_none() && term.explode.is_none());
    let rolled = term.parts().map(|part| part.clone()).enumerate().find(|(_, part)| part.constant().is_none());
    let (at, part) = match (rolled, faces.constant()) {
        (None, Some(faces)) if b.emit.sound(values::len(faces))? <= LISTED_FACES => {
            return roll_listed(b, &term, faces);
        }
        (Some(rolled), _) if !is_plain => rolled,
        _ => return OneByOne::roll(b, &term),
    };
    let Some((options, which)) = outcomes(&mut b.emit, &part, cases).filter(|(all, _)| all.items.len() <= cases) else {
        return OneByOne::roll(b, &term);
    };
    let options = &options.items;
    let rolled = flow::switch(b, which, 0..options.len(), &mut |b, case| {
        let mut term = term.clone();
        term.parts().skip(at).take(1).for_each(|part| *part = options[case].clone().into());
        roll_by_cases(b, term, cases / options.len()).map(Value::Pool)
    })?;
    pool::of(b, &rolled)
}

/// For a die whose odds are known ahead.
fn roll_listed(b: &mut Builder, term: &Term, faces: &Constant) -> Lowered<Pool> {
    let (die, denominator) = b.emit.sound(make_die(term, faces))?;
    if term.count == ONE && die.explosion.is_none() {
        return Ok(Pool::single(Number::over(b.emit.whole(Expr::Draw(die.first.into())), denominator)));
    }
    let (range, each, count) = (die.range(), die.most() as i64, b.emit.range(term.count));
    let most = count.high.saturating_mul(each);
    let dice = b.emit.slot(Kind::Pool { most: most as u64 }, range, Expr::Roll { dice: term.count, die: die.into() });
    let len = if each == 1 { term.count } else { b.emit.whole_in(Range::new(count.low, most), Expr::Len(dice)) };
    Pool::of(&mut b.emit, dice, len, denominator)
}

/// With the denominator of its faces.
fn make_die(term: &Term, faces: &Constant) -> Result<(Die, i64), complaint::Complaint> {
    let (denominator, plain) = match faces {
        Constant::Range(_) => (1, Odds::even(1..=values::len(faces)?)),
        _ if faces.parts().is_empty() => return Err(complaint::no_faces()),
        _ => {
            let numbers = faces.parts().iter().map(values::number).collect::<Result<Vec<_>, _>>()?;
            exact_words(numbers.into_iter())
                .map(|(over, words)| (over, Odds::even(words)))
                .ok_or_else(complaint::inexact_die)?
        }
    };
    let passes =
        |face: i64, test: Option<&Test>| match (test, Number::over(Operand::Const(face), denominator).constant()) {
            (Some((how, Value::Const(against))), Some(face)) => {
                values::holds(*how, &face.into(), against).unwrap_or(false)
            }
            _ => face == plain.range().high,
        };
    let mut die = Die { first: plain.clone(), explosion: None };
    if let Some((test, once)) = &term.reroll {
        let faces: Vec<_> =
            plain.outcomes.iter().map(|&(face, chance)| (face, chance, passes(face, Some(test)))).collect();
        if !once && faces.iter().all(|&(.., is_rerolled)| is_rerolled) {
            return Err(complaint::endless_die("is rerolled"));
        }
        let again: f64 =
            faces.iter().filter(|&&(.., is_rerolled)| *once && is_rerolled).map(|(_, chance, _)| chance).sum();
        let weight = |&(face, chance, is_rerolled): &(i64, f64, bool)| {
            (face, chance * (f64::from(u8::from(!is_rerolled)) + again))
        };
        die.first = Odds::from_weights(faces.iter().map(weight));
    }
    if let Some((test, compounds)) = &term.explode {
        let faces: Vec<i64> =
            plain.outcomes.iter().map(|&(face, _)| face).filter(|&face| passes(face, test.as_ref())).collect();
        if faces.len() == plain.outcomes.len() {
            return Err(complaint::endless_die("explodes"));
        }
        die.explosion = (!faces.is_empty()).then(|| Explosion { faces, again: plain.clone(), compounds: *compounds });
    }
    Ok((die, denominator))
}

/// A die whose faces are themselves rolled, or too many to list. It is rolled by loops.
struct OneByOne<'t> {
    term: &'t Term,
    faces: Items,
    unit: Unit,
    range: Range,
}

impl OneByOne<'_> {
    fn roll(b: &mut Builder, term: &Term) -> Lowered<Pool> {
        let mut faces = Items::of(b, &term.listed_faces())?;
        faces.len = b.emit.check(faces.len, Range::new(1, i64::MAX), complaint::no_faces)?;
        let Some((unit @ Unit::Over(denominator), range)) = pool::numbers_in(b, &faces)? else {
            return b.emit.fail(complaint::inexact_die());
        };
        let die = OneByOne { term, faces, unit, range };
        if term.count == ONE && term.explode.is_none() {
            return die.first_face(b).map(Pool::single);
        }
        let explode = match &term.explode {
            Some((None, compounds)) => Some(((Comparison::Equal, die.top(b)?), *compounds)),
            Some((Some(test), compounds)) => Some((test.clone(), *compounds)),
            None => None,
        };
        let depth = if explode.is_some() { b.emit.guess() } else { 1 };
        let chains = Binary::Mul.range(range, Range::new(1, depth));
        let (each, range) = if let Some((_, true)) = explode { (1, chains) } else { (depth, range) };
        let most = b.emit.range(term.count).high * each;
        let dice = no_dice(&mut b.emit, range, most);
        loops::counted(b, term.count, &mut |b, _| {
            let first = die.first_face(b)?;
            let Some((test, compounds)) = &explode else { return add_die(&mut b.emit, dice, first, unit) };
            let total = die.chain(b, first, test, depth, (!compounds).then_some(dice))?;
            add_die(&mut b.emit, dice, if *compounds { total } else { first }, unit)
        })?;
        let len = if each == 1 { term.count } else { b.emit.whole_in(Range::new(0, most), Expr::Len(dice)) };
        Pool::of(&mut b.emit, dice, len, denominator)
    }

    fn top(&self, b: &mut Builder) -> Lowered<Value> {
        if let Value::Number(_) | Value::Const(Constant::Number(_)) = self.term.faces {
            return Ok(self.term.faces.clone());
        }
        let best = Best::of(b, true, None, |b, best| {
            self.faces.each(b, &mut |b, face, _| best.challenge(b, &face, Value::Unset))
        });
        best.map(|(top, _)| top)
    }

    fn any_face(&self, b: &mut Builder) -> Lowered<Number> {
        if let Value::Number(sides) = self.term.faces {
            return Ok(Number::whole(b.emit.whole(Expr::Die(sides.word))));
        }
        let at = super::chance::any_position(b, self.faces.len);
        let face = self.faces.read(b, at).and_then(|face| parts::number(&mut b.emit, &face))?;
        number::in_unit(&mut b.emit, face, self.unit)
    }

    fn first_face(&self, b: &mut Builder) -> Lowered<Number> {
        let passes =
            |b: &mut Builder, face: Number, (how, against): &Test| compare::holds(b, *how, &face.into(), against);
        match &self.term.reroll {
            None => self.any_face(b),
            Some((test, true)) => {
                let (face, again) = (self.any_face(b)?, self.any_face(b)?);
                passes(b, face, test).and_then(|is_rerolled| number::either(&mut b.emit, is_rerolled, again, face))
            }
            Some((test, false)) => {
                let kept = flow::scope(b, &mut |b, end| {
                    loops::endless(b, &mut |b| {
                        let face = self.any_face(b)?;
                        let stands = passes(b, face, test).map(|is_rerolled| b.emit.not(is_rerolled))?;
                        flow::when(b, stands, &mut |b| flow::exit(b, end, face.into()))
                    })
                })?;
                parts::number(&mut b.emit, &kept)
            }
        }
    }

    /// Rolls again while the last face passes the test, and gives the total. `depth` is a guess at the most dice in
    /// the chain. The added ones go into `dice`.
    fn chain(
        &self,
        b: &mut Builder,
        first: Number,
        (how, against): &Test,
        depth: i64,
        dice: Option<Slot>,
    ) -> Lowered<Number> {
        let [_, total] = b.gather([first.into(), first.into()], |b, [last, total]| {
            b.infos[total].is_total = true;
            flow::leavable(b, &mut |b, end| {
                let goes_on = |b: &mut Builder| {
                    compare::holds(b, *how, &b.cells[last].clone(), against)
                        .and_then(|explodes| flow::exit_unless(b, explodes, end))
                };
                loops::counted(b, Operand::Const(depth - 1), &mut |b, _| {
                    let (face, so_far) =
                        (goes_on(b).and_then(|()| self.any_face(b))?, parts::number(&mut b.emit, &b.cells[total])?);
                    (b.cells[last], b.cells[total]) = (face.into(), number::add(&mut b.emit, so_far, face)?.into());
                    dice.map_or(Ok(()), |dice| add_die(&mut b.emit, dice, face, self.unit))
                })?;
                goes_on(b)?;
                b.emit
                    .check_as(Blame::Misspeculation, ZERO, Range::TRUE, || complaint::endless_die("explodes"))
                    .map(drop)
            })
        })?;
        let total =
            parts::number(&mut b.emit, &total).and_then(|total| number::in_unit(&mut b.emit, total, self.unit))?;
        Ok(Number { word: b.emit.narrowed(total.word, Binary::Mul.range(self.range, Range::new(1, depth))), ..total })
    }
}
