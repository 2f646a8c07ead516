//! The designer's values as the compiler knows them: trees whose leaves are constants or slots.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use oddsmith_program::{Format, Operand, Slot, from_real};
use oddsmith_syntax::ast::{Name, Ratio};

use crate::lower::Shape;
use crate::module::Global;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub enum Value {
    /// What a statement gives.
    #[default]
    Nothing,
    Number(Number),
    Truth(Operand),
    Enum(Type, Operand),
    Label(Name),
    Record(Type, Arc<Vec<Value>>),
    List(Arc<List>),
    Pool(Pool),
    Deck(Arc<Deck>),
    /// The constant at a rolled position: a rolled label, or a card or table row that is still whole.
    OneOf(Arc<[Value]>, Operand),
    /// An empty cell of a table, with its place.
    Blank(Name),
}

/// An enum with its values, or a kind of record with its fields.
#[derive(Clone, Debug)]
pub struct Type(pub Arc<TypeInfo>);

#[derive(Debug)]
pub struct TypeInfo {
    pub id: Global,
    pub name: Name,
    pub members: Arc<[Name]>,
}

impl std::ops::Deref for Type {
    type Target = TypeInfo;
    fn deref(&self) -> &TypeInfo {
        &self.0
    }
}

impl PartialEq for Type {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

impl Eq for Type {}

impl Hash for Type {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.id.hash(state);
    }
}

impl Type {
    pub fn position(&self, member: &str) -> Option<usize> {
        self.members.iter().position(|name| &**name == member)
    }

    pub fn value(&self, position: usize) -> Value {
        Value::Enum(self.clone(), Operand::Const(position as i64))
    }
}

/// An exact constant is always in its lowest terms.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Number {
    pub word: Operand,
    pub unit: Unit,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Unit {
    /// The word is a numerator over this denominator.
    Over(i64),
    Real,
}

impl Unit {
    pub const WHOLE: Unit = Unit::Over(1);

    /// A finer denominator would leave too few digits for the numerator.
    const FINEST: i128 = 1_000_000_000;

    pub fn over(denominator: i128) -> Unit {
        if denominator <= Self::FINEST { Unit::Over(denominator as i64) } else { Unit::Real }
    }

    /// The coarsest unit that can stand for both.
    pub fn common(self, other: Unit) -> Unit {
        match (self, other) {
            (Unit::Over(a), Unit::Over(b)) if a == b => Unit::over(a.into()),
            (Unit::Over(a), Unit::Over(b)) => Unit::over(num_integer::lcm(i128::from(a), i128::from(b))),
            _ => Unit::Real,
        }
    }

    pub fn format(self) -> Format {
        match self {
            Unit::Over(denominator) => Format::Exact(denominator),
            Unit::Real => Format::Real,
        }
    }
}

impl Number {
    pub const ZERO: Number = Number::of(0);
    pub const ONE: Number = Number::of(1);

    pub fn new(word: Operand, unit: Unit) -> Self {
        match (word, unit) {
            (Operand::Const(numerator), Unit::Over(denominator @ 2..)) => {
                let shared = num_integer::gcd(numerator, denominator);
                Self { word: Operand::Const(numerator / shared), unit: Unit::Over(denominator / shared) }
            }
            _ => Self { word, unit },
        }
    }

    pub const fn of(whole: i64) -> Self {
        Self::whole(Operand::Const(whole))
    }

    pub const fn whole(word: Operand) -> Self {
        Self { word, unit: Unit::WHOLE }
    }

    pub fn real(real: f64) -> Self {
        Self { word: Operand::Const(from_real(real)), unit: Unit::Real }
    }

    /// Exact where its parts fit in words.
    pub fn from_ratio(ratio: Ratio) -> Self {
        let (numerator, denominator) = ratio.into_raw();
        match numerator.unsigned_abs().max(denominator.unsigned_abs()) < 1 << 62 {
            true => Self { word: Operand::Const(numerator as i64), unit: Unit::Over(denominator as i64) },
            false => Self::real(numerator as f64 / denominator as f64),
        }
    }

    /// Its value, if it is a whole constant.
    pub fn integer(self) -> Option<i64> {
        self.word.constant().filter(|_| self.unit == Unit::WHOLE)
    }

    /// Its value, if it is an exact constant.
    pub fn ratio(self) -> Option<Ratio> {
        let (Operand::Const(numerator), Unit::Over(denominator)) = (self.word, self.unit) else { return None };
        Some(Ratio::new_raw(numerator.into(), denominator.into()))
    }

    /// Its value, if it is a constant.
    pub fn approximate(self) -> Option<f64> {
        self.word.constant().map(|word| self.unit.format().number(word))
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct List {
    pub len: Operand,
    pub items: Items,
    /// The enum that it was written with.
    pub keys: Option<Type>,
}

/// Past the list's length there may be further items, which mean nothing.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Items {
    /// Each by itself, with a count of those that are not constants.
    Apart { items: Vec<Value>, rolled: usize },
    /// An array for each leaf of the items' shape.
    Stored { item: Shape, capacity: usize, columns: Vec<Slot> },
    /// With no `step`, it is an interval in a test. It is a list only if it is `countable`.
    Range { low: Number, high: Number, step: Option<Number>, countable: bool },
    /// The dice of a pool.
    Dice(Pool),
}

impl List {
    pub fn of(items: Vec<Value>) -> Self {
        Self::apart(Operand::Const(items.len() as i64), items, None)
    }

    pub fn apart(len: Operand, mut items: Vec<Value>, keys: Option<Type>) -> Self {
        items.truncate(len.constant().map_or(usize::MAX, |len| len as usize));
        let rolled = items.iter().filter(|item| !item.is_const()).count();
        Self { len, items: Items::Apart { items, rolled }, keys }
    }

    /// The items, if the list is a constant that is written out.
    pub fn constants(&self) -> Option<&[Value]> {
        match (&self.items, self.len) {
            (Items::Apart { items, rolled: 0 }, Operand::Const(_)) => Some(items),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Pool {
    /// `None` for a single die, which shows the sum.
    pub dice: Option<Slot>,
    /// Over `denominator`, as the dice are.
    pub sum: Operand,
    pub len: Operand,
    pub denominator: i64,
}

impl Pool {
    pub fn total(self) -> Number {
        Number::new(self.sum, Unit::Over(self.denominator))
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Deck {
    /// Every card that it could hold, lowest first.
    pub cards: Arc<[Value]>,
    pub counts: Counts,
    pub len: Operand,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Counts {
    Known(Arc<[i64]>),
    Array(Slot),
}

impl From<Number> for Value {
    fn from(number: Number) -> Self {
        Value::Number(number)
    }
}

impl From<List> for Value {
    fn from(list: List) -> Self {
        Value::List(Arc::new(list))
    }
}

impl Value {
    pub fn whole(word: Operand) -> Self {
        Number::whole(word).into()
    }

    pub fn truth(truth: bool) -> Self {
        Value::Truth(Operand::Const(truth.into()))
    }

    /// Whether it is known before any roll.
    pub fn is_const(&self) -> bool {
        let known = |word: &Operand| word.constant().is_some();
        match self {
            Value::Nothing | Value::Label(_) | Value::Blank(_) => true,
            Value::Number(Number { word, .. }) | Value::Truth(word) | Value::Enum(_, word) => known(word),
            Value::Record(_, fields) => fields.iter().all(Value::is_const),
            Value::List(list) => match &list.items {
                Items::Range { low, high, step, .. } => [low, high].into_iter().chain(step).all(|end| known(&end.word)),
                _ => list.constants().is_some(),
            },
            Value::Deck(deck) => matches!(deck.counts, Counts::Known(_)),
            Value::Pool(pool) => pool.dice.is_none() && known(&pool.sum),
            Value::OneOf(..) => false,
        }
    }

    /// A value of the same kind that is not a `OneOf`.
    pub fn example(&self) -> &Value {
        match self {
            Value::OneOf(options, _) => options.iter().find(|it| !matches!(it, Value::Blank(_))).unwrap_or(&options[0]),
            _ => self,
        }
    }

    /// Whether a function that is given it works on the original.
    pub fn has_parts(&self) -> bool {
        matches!(self.example(), Value::Record(..) | Value::List(_) | Value::Deck(_))
    }

    pub fn same_kind(&self, other: &Value) -> bool {
        match (self.example(), other.example()) {
            (Value::Enum(a, _), Value::Enum(b, _)) | (Value::Record(a, _), Value::Record(b, _)) => a == b,
            (a, b) => std::mem::discriminant(a) == std::mem::discriminant(b),
        }
    }

    /// Its kind, for a message.
    pub fn kind(&self) -> String {
        match self.example() {
            Value::Nothing => "nothing".into(),
            Value::Number(_) => "a number".into(),
            Value::Truth(_) => "true or false".into(),
            Value::Enum(of, _) => format!("a value of {}", of.name),
            Value::Record(of, _) => format!("a record of {}", of.name),
            Value::Label(_) | Value::OneOf(..) => "a label".into(),
            Value::List(_) => "a list".into(),
            Value::Pool(_) => "a roll of dice".into(),
            Value::Deck(_) => "a deck".into(),
            Value::Blank(_) => "an empty cell".into(),
        }
    }
}
