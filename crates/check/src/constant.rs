//! Values that are known: literals, tables, params and consts.

use std::cmp::Ordering;
use std::fmt::{self, Display};
use std::hash::{Hash, Hasher};
use std::sync::{Arc, LazyLock};

use num_rational::Ratio;
use oddsmith_program::{Format, Operand, Shown, from_real, tidy};
use oddsmith_syntax::ast::Name;

/// One declaration of one file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct GlobalId(pub u32);

/// It shows as the designer writes it, but a label has no quotes and a record goes by its first field.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub enum Constant {
    /// What a statement gives.
    #[default]
    Nothing,
    /// A cell of a table that is empty, or cannot be trusted.
    Blank(Arc<Gap>),
    Number(Number),
    /// `never`
    Unreached,
    Truth(bool),
    Enum(Type, usize),
    Label(Name),
    Record(Type, Arc<Vec<Constant>>),
    List(Arc<List>),
    Range(Arc<Range>),
    /// Highest first.
    Pool(Arc<Vec<Number>>),
    /// Lowest first.
    Deck(Arc<Vec<Constant>>),
}

/// Why a cell cannot be read.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Refusal {
    pub message: Name,
    pub fix: Name,
}

/// A cell with no value of its own.
#[derive(Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Gap {
    pub refusal: Refusal,
    pub holds: Held,
}

#[derive(Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Held {
    Nothing,
    /// Text that is out of place in its column, such as `1-2` among numbers. A [`Reading`](crate::Reading) may still make sense of it.
    Text(Name),
    /// Such as the error of a formula.
    Unknown,
}

impl Gap {
    pub fn is_empty(&self) -> bool {
        self.holds == Held::Nothing
    }
}

/// The fields of the record that stands for a deck, in a scenario that looks at the top or the bottom of any.
#[derive(Clone, Copy)]
pub enum Order {
    /// All of them, as a plain deck.
    Cards,
    /// Those that are known to lie at that end, uppermost first.
    Top,
    Bottom,
}

impl Order {
    pub const ALL: [Order; 3] = [Order::Cards, Order::Top, Order::Bottom];

    pub fn record_type() -> &'static Type {
        static TYPE: LazyLock<Type> = LazyLock::new(|| {
            Type::new(GlobalId(u32::MAX - 1), &"deck".into(), ["cards", "top", "bottom"].map(Name::from).into())
        });
        &TYPE
    }
}

/// An enum with its values, or a kind of record with its fields.
#[derive(Clone, Debug)]
pub struct Type(Arc<TypeInfo>);

#[derive(Debug)]
pub struct TypeInfo {
    pub id: GlobalId,
    pub name: Name,
    pub members: Arc<[Name]>,
}

#[derive(Clone, Copy, Debug)]
pub enum Number {
    Exact(Ratio<i64>),
    /// Good to 12 significant digits.
    Real(f64),
}

#[derive(Clone, Debug, Default)]
pub struct List {
    pub items: Vec<Constant>,
    /// The enum that it was written with. It is only for show.
    pub keys: Option<Type>,
}

/// With no `step`, it takes in every number between its ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Range {
    pub low: Number,
    pub high: Number,
    pub step: Option<Number>,
}

impl Type {
    pub(crate) fn new(id: GlobalId, name: &Name, members: Arc<[Name]>) -> Self {
        Self(Arc::new(TypeInfo { id, name: name.clone(), members }))
    }

    pub fn position(&self, member: &str) -> Option<usize> {
        self.members.iter().position(|name| &**name == member)
    }

    /// Of an enum.
    pub fn values(&self) -> impl Iterator<Item = Constant> {
        (0..self.members.len()).map(|position| Constant::Enum(self.clone(), position))
    }
}

impl std::ops::Deref for Type {
    type Target = TypeInfo;
    fn deref(&self) -> &TypeInfo {
        &self.0
    }
}

impl Number {
    pub const fn whole(whole: i64) -> Self {
        Self::Exact(Ratio::new_raw(whole, 1))
    }

    /// Exact where its parts fit in words, with room to add two of them.
    pub fn from_ratio(ratio: Ratio<i128>) -> Self {
        let (numerator, denominator) = ratio.into_raw();
        match numerator.unsigned_abs().max(denominator.unsigned_abs()) < 1 << 62 {
            true => Self::Exact(Ratio::new_raw(numerator as i64, denominator as i64)),
            false => Self::Real(numerator as f64 / denominator as f64),
        }
    }

    /// The number at 12 significant digits, exactly.
    pub fn from_decimal(number: f64) -> Self {
        let places = (0..=18).find(|&places| tidy(number * 10f64.powi(places)).fract() == 0.0);
        places.filter(|_| number.abs() < 1e18).map_or(Self::Real(number), |places| {
            let digits = if number.fract() == 0.0 { number } else { tidy(number * 10f64.powi(places)) };
            Self::from_ratio(Ratio::new(digits as i128, 10i128.pow(places as u32)))
        })
    }

    pub fn ratio(self) -> Option<Ratio<i128>> {
        let Self::Exact(ratio) = self else { return None };
        Some(Ratio::new_raw((*ratio.numer()).into(), (*ratio.denom()).into()))
    }

    pub fn integer(self) -> Option<i64> {
        let Self::Exact(ratio) = self else { return None };
        ratio.is_integer().then(|| *ratio.numer())
    }

    pub fn approximate(self) -> f64 {
        match self {
            Self::Exact(ratio) => *ratio.numer() as f64 / *ratio.denom() as f64,
            Self::Real(real) => real,
        }
    }

    /// The numerator and the denominator, or the bits of a real and 0.
    pub fn words(self) -> (i64, i64) {
        match self {
            Self::Exact(ratio) => ratio.into_raw(),
            Self::Real(real) => (from_real(real), 0),
        }
    }

    pub fn shown(self) -> Shown {
        let (word, denominator) = self.words();
        let format = if denominator == 0 { Format::Real } else { Format::Exact(denominator) };
        Shown { value: Operand::Const(word), format }
    }

    /// By size, with no allowance for noise.
    pub fn order(self, other: Self) -> Ordering {
        match (self, other) {
            (Self::Exact(a), Self::Exact(b)) => a.cmp(&b),
            _ => self.approximate().total_cmp(&other.approximate()),
        }
    }
}

/// Equality and hashing by one part of a value.
macro_rules! identified_by {
    ($type:ty, $it:ident => $key:expr) => {
        impl PartialEq for $type {
            fn eq(&self, other: &Self) -> bool {
                let [a, b] = [self, other].map(|$it| $key);
                a == b
            }
        }

        impl Eq for $type {}

        impl Hash for $type {
            fn hash<H: Hasher>(&self, state: &mut H) {
                let $it = self;
                $key.hash(state);
            }
        }
    };
}

identified_by!(Type, it => it.id);
identified_by!(Number, it => it.words());
identified_by!(List, it => &it.items);

impl From<Number> for Constant {
    fn from(number: Number) -> Self {
        Self::Number(number)
    }
}

impl Constant {
    pub fn whole(whole: i64) -> Self {
        Number::whole(whole).into()
    }

    pub fn list(items: Vec<Constant>) -> Self {
        Self::List(Arc::new(List { items, keys: None }))
    }

    pub fn number(&self) -> Option<Number> {
        if let Self::Number(number) = self { Some(*number) } else { None }
    }

    pub fn truth(&self) -> Option<bool> {
        if let Self::Truth(truth) = self { Some(*truth) } else { None }
    }

    pub fn is_deck(&self) -> bool {
        matches!(self, Self::Deck(_)) || matches!(self, Self::Record(of, _) if of == Order::record_type())
    }

    /// The fields of a record, the items of a list, or the cards of a deck.
    pub fn parts(&self) -> &[Constant] {
        match self {
            Self::Record(_, parts) | Self::Deck(parts) => parts,
            Self::List(list) => &list.items,
            _ => &[],
        }
    }

    /// Lowest first: numbers by size, enums as declared, labels by letter, and records and lists part by part.
    pub fn order(&self, other: &Self) -> Ordering {
        match (self, other) {
            (Self::Number(a), Self::Number(b)) => a.order(*b),
            (Self::Truth(a), Self::Truth(b)) => a.cmp(b),
            (Self::Enum(of, a), Self::Enum(other, b)) => (of.id, a).cmp(&(other.id, b)),
            (Self::Label(a), Self::Label(b)) => a.cmp(b),
            (Self::Blank(a), Self::Blank(b)) => a.cmp(b),
            _ if self.rank() != other.rank() => self.rank().cmp(&other.rank()),
            _ => {
                let (a, b) = (self.parts(), other.parts());
                a.iter().zip(b).map(|(a, b)| a.order(b)).find(|order| order.is_ne()).unwrap_or(a.len().cmp(&b.len()))
            }
        }
    }

    /// Orders values of different kinds.
    fn rank(&self) -> u8 {
        match self {
            Self::Label(_) => 0,
            Self::Number(_) => 1,
            Self::Unreached => 2,
            Self::Enum(..) => 3,
            Self::Blank(_) => 4,
            Self::Truth(_) => 5,
            Self::Record(..) => 6,
            _ => 7,
        }
    }

    pub fn shown(&self) -> Shown {
        match self {
            Self::Number(number) => number.shown(),
            Self::Truth(truth) => Shown { value: Operand::Const((*truth).into()), format: Format::Truth },
            _ => Shown { value: Operand::Const(0), format: Format::Names([self.to_string().into()].into()) },
        }
    }
}

impl Display for Number {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.shown().format.text(self.words().0))
    }
}

impl Display for Constant {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Nothing => Ok(()),
            Self::Blank(_) => self.typed().map_or(Ok(()), |text| text.fmt(out)),
            Self::Number(number) => number.fmt(out),
            Self::Unreached => out.write_str("never"),
            Self::Truth(truth) => truth.fmt(out),
            Self::Enum(of, position) => of.members[*position].fmt(out),
            Self::Label(label) => label.fmt(out),
            Self::Record(_, fields) => fields.first().map_or(Ok(()), |first| first.fmt(out)),
            Self::List(list) => {
                let key = |at: usize| list.keys.iter().flat_map(move |keys| keys.members.get(at));
                let item = |(at, item)| key(at).map(|key| format!("{key}: ")).collect::<String>() + &format!("{item}");
                write!(out, "[{}]", list.items.iter().enumerate().map(item).collect::<Vec<_>>().join(", "))
            }
            Self::Range(range) => {
                write!(out, "{}..{}", range.low, range.high)?;
                range.step.map_or(Ok(()), |step| write!(out, " step {step}"))
            }
            Self::Pool(dice) => Number::Real(dice.iter().map(|die| die.approximate()).sum()).fmt(out),
            Self::Deck(cards) => write!(out, "a deck of {}", cards.len()),
        }
    }
}
