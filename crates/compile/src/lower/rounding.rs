//! From any number to a whole one.

use oddsmith_program::{Binary, Message, Operand, Range, Unary};
use oddsmith_syntax::ast::{Comparison, Ratio};

use super::emit::ZERO;
use super::number::shown;
use super::{Built, Compiler};
use crate::value::{Number, Unit};

impl Compiler<'_> {
    /// The dividend and divisor of `a`, if it is exact or came from dividing exact numbers.
    fn fraction(&self, a: Number) -> Option<[Operand; 2]> {
        match a.unit {
            Unit::Over(denominator) => Some([a.word, Operand::Const(denominator)]),
            Unit::Real => self.quotients.get(&a.word.slot()?).copied(),
        }
    }

    pub(super) fn floor(&mut self, a: Number) -> Built<Number> {
        let word = match self.fraction(a) {
            Some([dividend, divisor]) => self.op(Binary::Div, dividend, divisor),
            None => self.unary(Unary::Floor, a.word),
        };
        self.fitted(word, 1)
    }

    pub(super) fn ceil(&mut self, a: Number) -> Built<Number> {
        let negated = match self.fraction(a) {
            Some([dividend, divisor @ Operand::Const(over @ 1..)]) => {
                let raised = self.op(Binary::Add, dividend, Operand::Const(over - 1));
                return Ok(Number::whole(self.op(Binary::Div, raised, divisor)));
            }
            Some([dividend, divisor]) => {
                let negated = self.op(Binary::Sub, ZERO, dividend);
                Number::whole(self.op(Binary::Div, negated, divisor))
            }
            None => self.negate(a)?,
        };
        self.floor(negated).and_then(|floor| self.negate(floor))
    }

    pub(super) fn trunc(&mut self, a: Number) -> Built<Number> {
        let negative = self.compare(Comparison::Less, a, Number::ZERO)?;
        let (up, down) = (self.ceil(a)?, self.floor(a)?);
        self.either_number(negative, up, down)
    }

    /// Halves go away from zero.
    pub(super) fn round(&mut self, a: Number) -> Built<Number> {
        if a.unit == Unit::WHOLE {
            return Ok(a);
        }
        let negative = self.compare(Comparison::Less, a, Number::ZERO)?;
        let size = self.absolute(a);
        let size = self.add(size, Number::from_ratio(Ratio::new(1, 2))).and_then(|raised| self.floor(raised))?;
        let negated = self.negate(size)?;
        self.either_number(negative, negated, size)
    }

    /// `a`, where it is an error for it not to be a whole number in `range`. `what` it is goes in the message.
    pub(super) fn whole_number(
        &mut self,
        a: Number,
        range: Range,
        what: &'static str,
        rule: &'static str,
    ) -> Built<Operand> {
        let a = self.fixed_number(a);
        let message = || Message::new(what).text(" is ").value(shown(a));
        let floor = self.floor(a)?;
        let is_whole = self.compare(Comparison::Equal, floor, a)?;
        self.demand(is_whole, || {
            (message().text(", which is not whole"), "round it with floor(...), ceil(...) or round(...)".into())
        })?;
        self.check(floor.word, range, || (message(), rule.into()))
    }
}
