//! Operations on whole numbers. Each pushes its result, and leaves out the care that the ranges show to be needless.

use oddsmith_program::{Binary, Operand, Range, Unary};

use crate::code::{Code, local};
use crate::host::Service;
use crate::reals;

pub const UNSATURATED: Range = Range::new(i64::MIN + 1, i64::MAX - 1);
const I32: Range = Range::new(i32::MIN as i64, i32::MAX as i64);
const U32: Range = Range::new(0, u32::MAX as i64);
/// A slow operation on a constant and so few other values is looked up.
const MOST_TABULATED: u64 = 256;

pub fn unary(code: &mut Code, op: Unary, a: Operand) {
    match op {
        Unary::Not => _ = code.word(a).op().i64_eqz().i64_extend_i32_u(),
        Unary::Abs => {
            code.op().i64_const(0);
            code.word(a).op().i64_sub();
            if code.range(a).low == i64::MIN {
                code.word(a).op().i64_const(i64::MIN).i64_eq().i64_extend_i32_u().i64_sub();
            }
            code.word(a).word(a).op().i64_const(0).i64_lt_s().select();
        }
        _ => reals::unary(code, op, a),
    }
}

/// The result is known to be in `result`.
pub fn binary(code: &mut Code, op: Binary, a: Operand, b: Operand, result: Range) {
    use Binary::*;
    let saturates = |code: &Code| !UNSATURATED.covers(op.range(code.range(a), code.range(b)).intersect(result));
    match op {
        Add | Sub if saturates(code) => {
            code.word(a);
            saturating_sum(code, op, b);
        }
        Mul if saturates(code) => {
            code.outside(a, I32).outside(b, I32).op().i32_or();
            unless_unusual(code, op, a, b, |code| _ = code.word(a).word(b).op().i64_mul());
        }
        Add => _ = code.word(a).word(b).op().i64_add(),
        Sub => _ = code.word(a).word(b).op().i64_sub(),
        Mul => _ = code.word(a).word(b).op().i64_mul(),
        Div | Mod if code.range(b).low > 0 => divide(code, op, a, b),
        Div | Mod if code.range(b).high > 0 => {
            code.word(b).op().i64_const(0).i64_le_s();
            unless_unusual(code, op, a, b, |code| divide(code, op, a, b));
        }
        Min => _ = code.word(a).word(b).word(a).word(b).op().i64_lt_s().select(),
        Max => _ = code.word(a).word(b).word(a).word(b).op().i64_gt_s().select(),
        Eq => _ = code.word(a).word(b).op().i64_eq().i64_extend_i32_u(),
        Ne => _ = code.word(a).word(b).op().i64_ne().i64_extend_i32_u(),
        Lt => _ = code.word(a).word(b).op().i64_lt_s().i64_extend_i32_u(),
        Le => _ = code.word(a).word(b).op().i64_le_s().i64_extend_i32_u(),
        And => _ = code.word(a).word(b).op().i64_and(),
        Or => _ = code.word(a).word(b).op().i64_or(),
        RealAdd | RealSub | RealMul | RealDiv | RealMin | RealMax | RealEq | RealLt | RealLe => {
            reals::binary(code, op, a, b)
        }
        _ => slow(code, op, a, b),
    }
}

fn slow(code: &mut Code, op: Binary, a: Operand, b: Operand) {
    let (varied, of): (_, &dyn Fn(i64) -> i64) = match (a, b) {
        (Operand::Const(a), _) => (b, &move |b| op.apply(a, b)),
        (_, Operand::Const(b)) => (a, &move |a| op.apply(a, b)),
        _ => return by_host(code, op, a, b),
    };
    let range = code.range(varied);
    if !(1..=MOST_TABULATED).contains(&range.count()) {
        return by_host(code, op, a, b);
    }
    let table = code.constants.table(&(range.low..=range.high).map(of).collect::<Vec<_>>());
    code.word(varied).op().i64_const(range.low).i64_sub();
    table.load(&mut code.op());
}

fn by_host(code: &mut Code, op: Binary, a: Operand, b: Operand) {
    code.serve(Service::Binary(op), |code| _ = code.word(a).word(b));
}

/// Leaves it to the host if the truth on the stack holds.
fn unless_unusual(code: &mut Code, op: Binary, a: Operand, b: Operand, usual: impl FnOnce(&mut Code)) {
    code.expect(false).open_choice();
    by_host(code, op, a, b);
    code.op().else_();
    usual(code);
    code.close();
}

/// Adds `b` to the word on the stack, or takes it away. A sum has wrapped if its sign is that of neither term (Hacker's Delight, 2-13).
pub fn saturating_sum(code: &mut Code, op: Binary, b: Operand) {
    code.op().local_tee(local::A).i64_const(63).i64_shr_s().i64_const(i64::MAX).i64_xor().local_get(local::A);
    match op {
        Binary::Add => _ = code.word(b).op().i64_add().local_tee(local::B).local_get(local::B),
        _ => _ = code.word(b).op().i64_sub().local_tee(local::B).local_get(local::A),
    }
    code.word(b).op().i64_xor().local_get(local::A).local_get(local::B).i64_xor().i64_and();
    code.op().i64_const(0).i64_lt_s().select();
}

/// Division that rounds down, or its remainder, where `b` is above 0.
fn divide(code: &mut Code, op: Binary, a: Operand, b: Operand) {
    if let Some(divisor) = b.constant().filter(|divisor| divisor.count_ones() == 1) {
        match op {
            Binary::Div => _ = code.word(a).op().i64_const(divisor.ilog2().into()).i64_shr_s(),
            _ => _ = code.word(a).op().i64_const(divisor - 1).i64_and(),
        }
        return;
    }
    if op == Binary::Mod {
        code.word(a);
    }
    // A negative number rounds down as its complement does.
    let (range, sign) = (code.range(a), |code: &mut Code| _ = code.word(a).op().i64_const(63).i64_shr_s().i64_xor());
    code.word(a);
    if range.low < 0 {
        sign(code);
    }
    match b.constant() {
        // Granlund and Montgomery's multiplier, which needs only one word for a dividend of 31 bits.
        Some(divisor) if I32.covers(range) && I32.contains(divisor) => {
            let shift = (range.magnitude().max(1).ilog2() + 1).min(31) + divisor.ilog2() + 1;
            code.op()
                .i64_const((1u64 << shift).div_ceil(divisor as u64) as i64)
                .i64_mul()
                .i64_const(shift.into())
                .i64_shr_u();
        }
        _ if I32.covers(range) && U32.covers(code.range(b)) => {
            code.op().i32_wrap_i64();
            code.word(b).op().i32_wrap_i64().i32_div_u().i64_extend_i32_u();
        }
        _ => _ = code.word(b).op().i64_div_u(),
    }
    if range.low < 0 {
        sign(code);
    }
    if op == Binary::Mod {
        code.word(b).op().i64_mul().i64_sub();
    }
}
