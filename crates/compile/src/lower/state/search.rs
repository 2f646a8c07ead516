//! Loops that look for something.

use oddsmith_program::{Binary, Operand};

use super::builder::Builder;
use super::{flow, loops};
use crate::lower::code::Lowered;
use crate::lower::data::parts;
use crate::lower::data::value::Value;

/// Tests the position that it is given.
pub type Test<'t, 'a> = &'t mut dyn FnMut(&mut Builder<'a>, Operand) -> Lowered<Operand>;

/// Whether `test` holds for any of so `many` positions.
pub fn any<'a>(b: &mut Builder<'a>, many: Operand, test: Test<'_, 'a>) -> Lowered<Operand> {
    let [any] = b.gather([Value::FALSE], |b, [any]| {
        loops::counted(b, many, &mut |b, at| {
            let (holds, before) = (test(b, at)?, parts::word(&mut b.emit, &b.cells[any]));
            b.cells[any] = Value::truth(b.emit.op(Binary::Or, before, holds));
            Ok(())
        })
    })?;
    Ok(parts::word(&mut b.emit, &any))
}

/// The first of so `many` positions for which `test` holds, or else -1.
pub fn first<'a>(b: &mut Builder<'a>, many: Operand, test: Test<'_, 'a>) -> Lowered<Operand> {
    let found = flow::scope(b, &mut |b, end| {
        loops::counted(b, many, &mut |b, at| {
            test(b, at).and_then(|holds| flow::when(b, holds, &mut |b| flow::exit(b, end, Value::whole(at))))
        })?;
        Ok(Value::whole(Operand::Const(-1)))
    })?;
    parts::number(&mut b.emit, &found).map(|found| found.word)
}
