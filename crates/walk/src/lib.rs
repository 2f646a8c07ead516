//! A plain walk of the typed tree, on plain values.
//!
//! It works out consts and params. Given a [`World`] that rolls, it plays a whole trial, and so is the twin that the
//! compiler is tested against. It shares only the checker and the words of its [`complaint`]s with the compiler.

pub mod arithmetic;
mod builtin;
mod cards;
pub mod complaint;
mod dice;
mod expr;
mod place;
mod stmt;
pub mod values;
mod walker;

use oddsmith_check::Constant;
use oddsmith_check::tree::{Block, Claim, Expr};

pub use walker::{Halt, Walker, World};
use walker::{Stop, Walked};

impl Walker<'_> {
    pub fn value(&mut self, expr: &Expr) -> Result<Constant, Halt> {
        halted(expr::constant(self, expr))
    }

    pub fn run(&mut self, block: &Block) -> Result<(), Halt> {
        halted(stmt::block(self, block).map(drop))
    }

    /// Its message, if it is false.
    pub fn unmet(&mut self, claim: &Claim) -> Result<Option<String>, Halt> {
        halted(stmt::unmet(self, claim))
    }
}

fn halted<T>(walked: Walked<T>) -> Result<T, Halt> {
    walked.map_err(|stop| match stop {
        Stop::Halt(halt) => *halt,
        _ => Halt::OutOfFuel(None),
    })
}
