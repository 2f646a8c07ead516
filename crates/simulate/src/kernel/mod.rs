//! A loop over columns for each operation, compiled for each SIMD level and each width.

mod arrays;
mod base;
mod dice;
mod draws;
mod lane;
mod logic;
mod lookup;
mod memory;
mod packer;
mod packing;
mod paging;
mod reals;
mod record;
mod wholes;

use fearless_simd::Simd;

use self::base::Places;
pub use self::base::{Flow, Halt, Kernel, State};
use self::lane::by_width;
pub use self::memory::{Extent, Frame, Link, Place, Space};
pub use self::packer::Packer;
pub use self::paging::Pages;
use crate::code::{Action, Op, Reg, Width};

pub fn link<S: Simd>(simd: S, op: &Op, places: &[Place]) -> Kernel {
    let [a, b, c] = op.args.map(|reg| places[reg.0]);
    let at = Places { out: places[op.out.unwrap_or(Reg::ALL).0], a, b, c, mask: places[op.mask.0] };
    let more: Vec<Place> = op.more.iter().map(|reg| places[reg.0]).collect();
    let width = at.out.width;
    match op.action.clone() {
        Action::Scalar(expr, overflow) => wholes::scalar(simd, at, expr, overflow),
        Action::And(flips) => logic::and(simd, at, flips),
        Action::Blend(flips) => logic::blend(simd, at, flips),
        Action::Compare { equal: true, flips } => {
            by_width!(a.width, T => logic::compare::<S, T, true>(simd, at, flips))
        }
        Action::Compare { equal: false, flips } => {
            by_width!(a.width, T => logic::compare::<S, T, false>(simd, at, flips))
        }
        Action::Check(range, fault, slots) => {
            logic::check(simd, at, range, fault, slots.into_iter().zip(more).collect())
        }
        Action::Arith(arith, overflow) => by_width!(width, T => wholes::arith::<S, T>(simd, at, arith, overflow)),
        Action::Convert(overflow) => wholes::convert(simd, at, overflow),
        Action::Divide { remainder } => wholes::divide(simd, at, remainder),
        Action::Unary(unary) => reals::unary(simd, at, unary),
        Action::Binary(binary) => reals::binary(simd, at, binary),
        Action::Uniform => reals::uniform(simd, at),
        Action::Normal => reals::normal(simd, at),
        Action::Lookup(items) if a.width == Width::I8 => by_width!(width, T => lookup::short::<S, T>(simd, at, &items)),
        Action::Lookup(items) => by_width!(width, T => lookup::long::<S, T>(simd, at, &items)),
        Action::Follow(policy) => lookup::follow(at, policy, more),
        Action::Coin(chance) => draws::coin(simd, at, chance),
        Action::Draw(table) => draws::bytes(simd, at, table),
        Action::DrawWide(table, overflow) => by_width!(width, T => draws::wide::<S, T>(simd, at, table, overflow)),
        Action::Die(first) => by_width!(width, T => dice::roll::<S, T, false>(simd, at, first)),
        Action::Chance => by_width!(a.width, T => dice::roll::<S, T, true>(simd, at, 0)),
        Action::Fill(items, times) => by_width!(width, T => arrays::fill::<S, T>(simd, at, items, times)),
        Action::CopyRows => by_width!(width, T => arrays::copy::<S, T>(simd, at)),
        Action::Load(rest) => by_width!(width, T => arrays::load::<S, T>(simd, at, rest)),
        Action::Store { adds, overflow, past_end } => {
            by_width!(width, T => arrays::store::<S, T>(simd, at, adds, [overflow, past_end]))
        }
        Action::Pick => by_width!(width, T => arrays::pick::<S, T>(simd, at)),
        Action::Order { real, clears } => arrays::order(simd, at, real, clears),
        Action::Record(metric) => record::record(simd, at, metric, more),
        Action::Open(_) | Action::Close => unreachable!("the machine runs regions"),
    }
}
