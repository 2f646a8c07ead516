//! What a slot of the old Program holds, in terms of the new one.

use std::rc::Rc;
use std::sync::Arc;

use oddsmith_program::{Operand, Slot};

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Value {
    #[default]
    Unset,
    Word(Operand),
    /// An array that is split.
    Items(Rc<[Operand]>),
    /// An array of constants, which has no slot until it needs one.
    Known(Arc<[i64]>),
    /// The same where they are all alike, and may be millions.
    Vacant(i64),
    /// A pool that nothing changes.
    Pool(Slot),
    /// An array or a pool that is changed in place, so that no other value may share its slot.
    Owned(Slot),
}

impl Value {
    /// The scalars that it is made of.
    pub fn words(&self) -> &[Operand] {
        match self {
            Value::Word(word) => std::slice::from_ref(word),
            Value::Items(items) => items,
            _ => &[],
        }
    }

    /// A value of the same form, made of `word(0)`, `word(1)` and so on.
    pub fn with_words(&self, mut word: impl FnMut(usize) -> Operand) -> Value {
        match self {
            Value::Items(items) => Value::Items((0..items.len()).map(word).collect()),
            _ => Value::Word(word(0)),
        }
    }

    pub fn constant(&self) -> Option<i64> {
        if let Value::Word(word) = self { word.constant() } else { None }
    }

    /// How a statement reads it. An array must have a slot.
    pub fn operand(&self) -> Operand {
        match *self {
            Value::Word(word) => word,
            Value::Pool(slot) | Value::Owned(slot) => slot.into(),
            _ => unreachable!("{self:?} is not in one slot"),
        }
    }
}
