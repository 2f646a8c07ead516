//! Operations on reals, to the same bits as [`Unary::apply`] and [`Binary::apply`]. Each pushes a word.

use oddsmith_program::{Binary, NOISE, Operand, Unary};

use crate::code::{Code, local};
use crate::host::Service;

use local::{X, Y};

/// Adding this and cutting off the fraction rounds halves away from 0, and nothing below a half.
const ALMOST_HALF: f64 = 0.5f64.next_down();

pub fn unary(code: &mut Code, op: Unary, a: Operand) {
    match op {
        Unary::ToReal => _ = code.word(a).op().f64_convert_i64_s().i64_reinterpret_f64(),
        Unary::RealAbs => _ = code.real(a).op().f64_abs().i64_reinterpret_f64(),
        Unary::Sqrt => {
            code.real(a).op().f64_sqrt();
            as_word(code);
        }
        Unary::IsFinite => {
            code.real(a);
            is_finite(code);
            code.op().i64_extend_i32_u();
        }
        Unary::Floor => {
            code.real(a)
                .op()
                .local_tee(X)
                .f64_const(ALMOST_HALF.into())
                .local_get(X)
                .f64_copysign()
                .f64_add()
                .f64_trunc();
            code.op().local_tee(Y).local_get(X).f64_floor();
            same(code);
            code.op().select().i64_trunc_sat_f64_s();
        }
        _ => code.serve(Service::Unary(op), |code| _ = code.word(a).op().i64_const(0)),
    }
}

pub fn binary(code: &mut Code, op: Binary, a: Operand, b: Operand) {
    code.real(a).op().local_set(X);
    code.real(b);
    if op == Binary::RealAdd {
        code.op().f64_neg();
    }
    code.op().local_set(Y);
    match op {
        Binary::RealAdd | Binary::RealSub => {
            code.op().i64_const(0).local_get(X).local_get(Y).f64_sub();
            as_word(code);
            same(code);
            // Two reals that agree are both finite if their difference is.
            code.op().local_get(X).local_get(Y).f64_sub();
            is_finite(code);
            code.op().i32_and().select();
        }
        Binary::RealMul => {
            code.op().local_get(X).local_get(Y).f64_mul();
            as_word(code);
        }
        Binary::RealDiv => {
            code.op().local_get(X).local_get(Y).f64_div();
            as_word(code);
        }
        Binary::RealMin | Binary::RealMax => {
            let [lower, higher] = if op == Binary::RealMin { [X, Y] } else { [Y, X] };
            code.word(a).word(b).op().local_get(lower).local_get(higher).f64_lt();
            code.op().local_get(Y).local_get(Y).f64_ne().i32_or().select();
        }
        Binary::RealEq => {
            same(code);
            code.op().i64_extend_i32_u();
        }
        Binary::RealLt => {
            same(code);
            code.op().i32_eqz().local_get(X).local_get(Y).f64_lt().i32_and().i64_extend_i32_u();
        }
        Binary::RealLe => {
            same(code);
            code.op().local_get(X).local_get(Y).f64_lt().i32_or().i64_extend_i32_u();
        }
        _ => unreachable!("{op:?} is not written out"),
    }
}

/// Adding 0 turns -0 into 0.
fn as_word(code: &mut Code) {
    code.op().f64_const(0.0.into()).f64_add().i64_reinterpret_f64();
}

fn is_finite(code: &mut Code) {
    code.op().f64_abs().f64_const(f64::INFINITY.into()).f64_lt();
}

/// Pushes whether `X` and `Y` agree to 12 digits. Two comparisons are quicker than WebAssembly's `max`.
fn same(code: &mut Code) {
    for either in [X, Y] {
        code.op().local_get(X).local_get(Y).f64_sub().f64_abs();
        code.op().local_get(either).f64_abs().f64_const(NOISE.into()).f64_mul().f64_le();
    }
    code.op().i32_or();
}
