//! The designer's values as the compiler knows them: trees whose leaves are constants or slots.

use std::sync::Arc;

use oddsmith_check::{Constant, GlobalId, List, Type, VariableId};
use oddsmith_program::{Operand, Slot};

use crate::lower::code::number::Number;
use crate::lower::code::{ONE, ZERO};

/// The slots of a value never change, but for those behind a `Stored` or a `Ref`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Value {
    /// What no trial reads.
    #[default]
    Unset,
    Const(Constant),
    /// The constant at a rolled position: a label, or a card or a table's row that is still whole.
    OneOf(Arc<List>, Operand),
    /// The value at a rolled position.
    Either(Arc<[Value]>, Operand),
    Number(Number),
    Truth(Operand),
    Enum(Type, Operand),
    Record(Type, Arc<[Value]>),
    /// Its low end, its high end, and its step or else 0.
    Range(Arc<[Number; 3]>),
    Pool(Pool),
    /// A short list that is written out.
    Items(Arc<[Value]>),
    /// The dice of a pool, as a list.
    Dice(Pool),
    /// A list or a deck in arrays.
    Stored(View),
    /// A variable or a part of one, which is read and changed where it is.
    Ref(Place),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pool {
    /// Their faces are over the total's denominator. `None` for a single die, which shows the total.
    pub dice: Option<Slot>,
    pub total: Number,
    pub len: Operand,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Step {
    /// With the record's type.
    Field(GlobalId, usize),
    /// Counted from 0.
    Item(Operand),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Place {
    pub variable: VariableId,
    pub steps: Vec<Step>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct StoreId(pub usize);

/// A part of a store.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct View {
    pub store: StoreId,
    pub steps: Vec<Step>,
    /// Whether it is a deck, and not a list.
    pub is_deck: bool,
}

impl Pool {
    pub fn single(total: Number) -> Self {
        Self { dice: None, total, len: ONE }
    }
}

impl Place {
    pub fn is_in_list(&self) -> bool {
        self.steps.iter().any(|step| matches!(step, Step::Item(_)))
    }

    pub fn then(&self, step: Step) -> Self {
        Self { variable: self.variable, steps: [&self.steps[..], &[step]].concat() }
    }
}

impl View {
    pub fn whole(store: StoreId, is_deck: bool) -> Self {
        Self { store, steps: Vec::new(), is_deck }
    }

    pub fn then(&self, steps: &[Step]) -> Self {
        Self { store: self.store, steps: [&self.steps, steps].concat(), is_deck: false }
    }
}

impl From<Constant> for Value {
    fn from(constant: Constant) -> Self {
        match constant {
            Constant::Pool(dice) if dice.len() == 1 => Self::Pool(Pool::single(dice[0].into())),
            constant => Self::Const(constant),
        }
    }
}

impl From<Number> for Value {
    fn from(number: Number) -> Self {
        number.constant().map_or(Self::Number(number), |known| Self::Const(known.into()))
    }
}

impl Value {
    pub const NOTHING: Value = Value::Const(Constant::Nothing);
    pub const FALSE: Value = Value::Const(Constant::Truth(false));

    pub fn whole(word: Operand) -> Self {
        Number::whole(word).into()
    }

    pub fn truth(word: Operand) -> Self {
        word.constant().map_or(Self::Truth(word), |known| Self::Const(Constant::Truth(known != 0)))
    }

    pub fn of_enum(of: &Type, word: Operand) -> Self {
        word.constant().map_or(Self::Enum(of.clone(), word), |at| Self::Const(Constant::Enum(of.clone(), at as usize)))
    }

    pub fn record(of: &Type, fields: Vec<Value>) -> Self {
        match constants(&fields) {
            Some(fields) => Self::Const(Constant::Record(of.clone(), fields.into())),
            None => Self::Record(of.clone(), fields.into()),
        }
    }

    pub fn items(items: Vec<Value>, keys: Option<Type>) -> Self {
        match constants(&items) {
            Some(items) => Self::Const(Constant::List(List { items, keys }.into())),
            None => Self::Items(items.into()),
        }
    }

    pub fn range(ends: [Number; 3]) -> Self {
        let [Some(low), Some(high), Some(step)] = ends.map(Number::constant) else { return Self::Range(ends.into()) };
        Self::Const(Constant::Range(
            oddsmith_check::Range { low, high, step: (ends[2].word != ZERO).then_some(step) }.into(),
        ))
    }

    pub fn constant(&self) -> Option<&Constant> {
        if let Self::Const(constant) = self { Some(constant) } else { None }
    }

    /// Its type, if it is a record of the same one in every trial.
    pub fn record_type(&self) -> Option<Type> {
        let of = |constant: &Constant| if let Constant::Record(of, _) = constant { Some(of.clone()) } else { None };
        match self {
            Self::Record(of, _) => Some(of.clone()),
            Self::Const(constant) => of(constant),
            Self::OneOf(options, _) => shared(options.items.iter().map(of)),
            Self::Either(options, _) => shared(options.iter().filter(|it| **it != Self::Unset).map(Self::record_type)),
            _ => None,
        }
    }

    /// The values directly inside it.
    pub fn parts(&self) -> &[Value] {
        match self {
            Self::Either(parts, _) | Self::Record(_, parts) | Self::Items(parts) => parts,
            _ => &[],
        }
    }

    pub fn any(&self, test: &impl Fn(&Value) -> bool) -> bool {
        test(self) || self.parts().iter().any(|part| part.any(test))
    }

    /// With each value directly inside it replaced by what `change` makes of that.
    pub fn map_parts<E>(&self, mut change: impl FnMut(usize, &Value) -> Result<Value, E>) -> Result<Value, E> {
        let parts =
            self.parts().iter().enumerate().map(|(at, part)| change(at, part)).collect::<Result<Vec<_>, E>>()?;
        Ok(match self {
            Self::Either(_, which) => Self::Either(parts.into(), *which),
            Self::Record(of, _) => Self::record(of, parts),
            Self::Items(_) => Self::items(parts, None),
            _ => self.clone(),
        })
    }
}

fn shared(mut types: impl Iterator<Item = Option<Type>>) -> Option<Type> {
    types.next()?.filter(|first| types.all(|other| other.as_ref() == Some(first)))
}

fn constants(values: &[Value]) -> Option<Vec<Constant>> {
    values
        .iter()
        .all(|value| value.constant().is_some())
        .then(|| values.iter().filter_map(Value::constant).cloned().collect())
}
