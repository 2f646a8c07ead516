//! What every form of pool can do.

use oddsmith_program::{Die, Operand};

use super::builder::Builder;

/// The numbers and arrays that stand for a pool. The first is how many dice it has.
pub type Pool = Vec<Operand>;

/// The most dice that a pool has, and how many of its highest are ever read.
#[derive(Clone, Copy, Default)]
pub struct Size {
    pub dice: i64,
    pub read: i64,
}

impl Size {
    pub fn read(self) -> i64 {
        self.dice.min(self.read.max(1))
    }
}

/// `size` is that of the resulting pool.
pub trait Form {
    /// Adds to a shared pool where it lies, if that is quicker than to join.
    fn append(&self, _builder: &mut Builder, _pool: &Pool, _more: &Pool) -> bool {
        false
    }

    /// Makes a shared pool fit to read after `append`.
    fn settle(&self, _builder: &mut Builder, _pool: &Pool) {}

    /// New variables that can take any pool of the family. Parts that a pool lacks are 0.
    fn slots(&self, builder: &mut Builder, size: Size) -> Pool;
    fn roll(&self, builder: &mut Builder, dice: Operand, die: &Die, size: Size) -> Pool;
    fn single(&self, builder: &mut Builder, face: Operand) -> Pool;
    fn join(&self, builder: &mut Builder, a: &Pool, b: &Pool, size: Size) -> Pool;
    fn keep(&self, builder: &mut Builder, pool: &Pool, highest: bool, dice: Operand, size: Size) -> Pool;
    fn sum(&self, builder: &mut Builder, pool: &Pool) -> Operand;
    fn nth(&self, builder: &mut Builder, pool: &Pool, at: Operand) -> Operand;
    fn count(&self, builder: &mut Builder, pool: &Pool, low: Operand, high: Operand) -> Operand;
}
