//! The typed tree of a scenario.
//!
//! An expression of a kind that [has parts](Kind::has_parts) gives the original where it can: `foes[i]` is that foe,
//! and `[a, b]` is a list of those two. Only a [`Node::Copy`] parts a value from its variable.

mod parts;

use oddsmith_syntax::ast::{Comparison, Name, Operator, Recording};
use oddsmith_syntax::{Diagnostic, Span};
use rustc_hash::FxHashMap;

use crate::study::{Setting, Studies};
use crate::{Builtin, Constant, GlobalId, Kind, Number, Origins, Reading, Type, VariableId};
pub(crate) use parts::changed;

#[derive(Debug, Default)]
pub struct Tree {
    /// By [`GlobalId`].
    pub globals: Vec<Global>,
    /// By [`VariableId`].
    pub variables: Vec<Variable>,
    /// One for each way that a function is called.
    pub functions: Vec<Function>,
    pub trial: Block,
    pub metrics: Vec<Metric>,
    pub goal: Option<Goal>,
    pub requirements: Vec<Claim>,
    pub tests: Vec<Test>,
    /// What each label that spells dice, and names nothing, rolls.
    pub spellings: FxHashMap<Name, Expr>,
    pub studies: Studies,
    /// What is likely a slip, though it stops nothing.
    pub warnings: Vec<Diagnostic>,
}

#[derive(Debug)]
pub struct Global {
    /// With its rule set's name before it.
    pub name: Name,
    pub span: Span,
    pub title: Option<String>,
    pub description: String,
    /// Whether the scenario declares it, and not a rule set.
    pub own: bool,
    pub definition: Definition,
    /// Of a type or a table: the kind of each field.
    pub fields: Vec<Kind>,
}

#[derive(Debug, Default)]
pub enum Definition {
    /// A function or a `use`, which is no value. A function that a house rule replaces is a param.
    #[default]
    None,
    /// A const, a table, the list of an enum, or the default record of a type.
    Const(Expr),
    Param(Box<Param>),
}

#[derive(Debug)]
pub struct Param {
    pub default: Expr,
    pub range: Option<Expr>,
    /// What `use` lines set of it, the last word last.
    pub overrides: Vec<Setting>,
}

#[derive(Clone, Debug)]
pub struct Variable {
    /// Empty for one that the designer did not write.
    pub name: Name,
    pub span: Span,
}

#[derive(Debug)]
pub struct Function {
    pub name: Name,
    pub body: Block,
    pub kind: Kind,
    /// On what lies outside it.
    pub effects: Effects,
    /// Its expressions, with those of each function that it calls counted for each call.
    pub size: u64,
}

#[derive(Clone, Debug)]
pub struct Metric {
    pub name: Name,
    pub title: Option<String>,
    pub description: String,
    pub recording: Recording,
    /// Of its values.
    pub kind: Kind,
    /// One for a series and two for a grid, where it is first recorded.
    pub keys: Vec<Span>,
    pub span: Span,
}

#[derive(Debug)]
pub struct Goal {
    pub metric: usize,
    pub maximize: bool,
    pub span: Span,
}

#[derive(Debug)]
pub struct Test {
    pub name: String,
    pub span: Span,
    pub body: Block,
}

/// What working something out can do, besides give a value.
#[derive(Clone, Debug, Default)]
pub struct Effects {
    /// Dice, cards and decisions.
    pub rolls: bool,
    pub decides: bool,
    pub records: bool,
    pub says: bool,
    /// By `break`, `continue` or `return`.
    pub leaves: bool,
    /// The variables that it can change, of those that are declared outside it.
    pub writes: Vec<VariableId>,
}

#[derive(Clone, Debug)]
pub struct Expr {
    pub node: Node,
    pub kind: Kind,
    pub span: Span,
    pub origins: Origins,
    pub effects: Effects,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Node {
    /// It has a mistake, so the tree is only of use to an editor.
    Broken,
    Number {
        value: Number,
        percent: bool,
    },
    Constant(Constant),
    Global(GlobalId),
    Variable(VariableId),
    /// In a probe: what the trial recorded under these keys, which are constants.
    Metric(usize, Vec<Expr>),

    /// Each item with its position, in the order that they are worked out.
    List(Vec<(usize, Expr)>),
    /// Likewise. A field that is left out is taken from the type's default record.
    Record(Type, Vec<(usize, Expr)>),
    Range {
        low: Box<Expr>,
        high: Box<Expr>,
        step: Option<Box<Expr>>,
    },
    /// Of a record, or of a deck that keeps an order.
    Field(Box<Expr>, usize),
    /// The position is a number from 1, an enum's value, or the label of a row.
    Item(Box<Expr>, Box<Expr>),

    /// The value as this expression's kind: the total of dice, a truth as 0 or 1, a number as a die, the items of
    /// a range, pool or deck, or one option of a mixed kind.
    As(Box<Expr>),
    /// A table's cell, which may be empty, as something other than a label.
    Cell(Reading, Box<Expr>),
    /// The value parted from every variable but these.
    Copy(Box<Expr>, Vec<VariableId>),

    Negate(Box<Expr>),
    Not(Box<Expr>),
    /// Arithmetic, or `and` and `or`, from left to right.
    Chain(Box<Expr>, Vec<(Operator, Expr)>),
    Compare(Comparison, Box<Expr>, Box<Expr>),

    /// The block of the first test that holds, or else the last one, as this expression's kind.
    If(Vec<(Expr, Block)>, Box<Block>),
    Block(Box<Block>),
    /// The mistake of value where no arm of a `match` takes this.
    Unmatched(Box<Expr>),
    /// The mistake of value where a function's last loop ends without a `return`.
    NoResult,
    /// A position among the tree's functions. The bindings are made in order.
    Call(usize, Vec<Binding>),

    Dice(Box<Dice>),
    /// How many dice of a pool pass the test against the other side.
    CountDice(Comparison, Box<Expr>, Box<Expr>),
    /// `roll(label)`, with the labels that name variables or params.
    Roll(Box<Expr>, Vec<(Name, Expr)>),
    Fold(Fold, Box<Generator>),
    Builtin(Builtin, Vec<Expr>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fold {
    List,
    Sum,
    /// Of truths.
    Count,
    Any,
    All,
    Min,
    Max,
    /// These three give positions in the generator's one list.
    Argmin,
    Argmax,
    Argsort,
    /// These two go by the generator's scores, highest first, and give its items. Of equals, the first stays first.
    Best,
    Sorted,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Generator {
    pub clauses: Vec<Clause>,
    pub item: Expr,
    /// The item's score, which is worked out after it.
    pub by: Option<Expr>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Clause {
    /// Through a list, a range, a pool or a deck. Its length is read once.
    For(VariableId, Expr),
    If(Expr),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Dice {
    pub count: Expr,
    /// A range or a list of numbers.
    pub faces: Faces,
    /// With whether it is rerolled only once.
    pub reroll: Option<(Showing, bool)>,
    /// With whether it compounds. With no faces given, the top one explodes.
    pub explode: Option<(Option<Showing>, bool)>,
    pub keep: Option<Keep>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Faces {
    Sides(Expr),
    /// A list of numbers.
    Listed(Expr),
}

/// The faces that pass a test against a number, a range or a list.
pub type Showing = (Comparison, Expr);

#[derive(Clone, Debug, PartialEq)]
pub struct Keep {
    pub drops: bool,
    pub highest: bool,
    pub count: Expr,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Block {
    pub stmts: Vec<Stmt>,
    pub value: Option<Expr>,
}

#[derive(Clone, Debug)]
pub struct Stmt {
    pub action: Action,
    /// Of a loop, only its first line.
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Action {
    Bind(Binding),
    /// Points a [`Holds::Either`] variable at another record.
    Rebind(VariableId, Expr),
    /// The target is worked out first, and its old value is read last.
    Assign {
        target: Expr,
        op: Option<Operator>,
        value: Expr,
    },
    /// Adds the items of a list to the end of the target, whose own items stay where they are.
    Append {
        target: Expr,
        items: Expr,
    },
    While(Expr, Block),
    Repeat(Expr, Block),
    For(VariableId, Expr, Block),
    Break,
    Continue,
    Return(Option<Expr>),
    Record {
        metric: usize,
        keys: Vec<Expr>,
        value: Expr,
    },
    Assert(Claim),
    Say(Vec<Part>),
    Expr(Expr),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Binding {
    pub variable: VariableId,
    pub holds: Holds,
    pub value: Expr,
}

/// It is a mistake of value to use a name for an item of a list that has been replaced since.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Holds {
    /// What it is given, as it is.
    Value,
    /// The place that its value names, even if that holds only a number.
    Place,
    /// A value of its own, which can change.
    Own,
    /// A function's argument: the original if it is given one, and else a value of its own.
    Argument,
    /// Likewise, but it can be given another, and overwriting the item that it names counts as replacing it.
    Either,
}

/// An `assert` or a `require`.
#[derive(Clone, Debug, PartialEq)]
pub struct Claim {
    pub test: Expr,
    /// What to say if it is false, with the values of the names in it.
    pub message: Vec<Part>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Part {
    Text(String),
    Hole(Expr),
}

/// Two expressions are equal if they mean the same, wherever they stand and however they are spaced.
impl PartialEq for Expr {
    fn eq(&self, other: &Self) -> bool {
        self.node == other.node && self.kind == other.kind
    }
}

impl PartialEq for Stmt {
    fn eq(&self, other: &Self) -> bool {
        self.action == other.action
    }
}

impl Tree {
    pub fn global(&self, id: GlobalId) -> &Global {
        &self.globals[id.0 as usize]
    }

    pub fn variable(&self, id: VariableId) -> &Variable {
        &self.variables[id.0 as usize]
    }

    pub fn global_ids(&self) -> impl Iterator<Item = GlobalId> + use<> {
        (0..self.globals.len() as u32).map(GlobalId)
    }

    pub fn param(&self, id: GlobalId) -> Option<&Param> {
        if let Definition::Param(param) = &self.global(id).definition { Some(param) } else { None }
    }
}

impl Effects {
    /// Whether it only gives a value, or fails.
    pub fn is_pure(&self) -> bool {
        !(self.rolls || self.records || self.says || self.leaves) && self.writes.is_empty()
    }

    pub(crate) fn add(&mut self, other: &Effects) {
        self.rolls |= other.rolls;
        self.decides |= other.decides;
        self.records |= other.records;
        self.says |= other.says;
        self.leaves |= other.leaves;
        self.write(other.writes.iter().copied());
    }

    pub(crate) fn write(&mut self, variables: impl IntoIterator<Item = VariableId>) {
        for variable in variables {
            if let Err(at) = self.writes.binary_search(&variable) {
                self.writes.insert(at, variable);
            }
        }
    }
}

/// The message and the fix for a roll in a const or param.
pub const CANNOT_ROLL: (&str, &str) = (
    "this must be known before any roll, so it cannot roll",
    "keep the dice as a label, such as \"2d6+4\", and roll that in the trial with roll(label); or use `let` for one result",
);

/// The message and the fix for a number that is too large.
pub const TOO_LARGE: (&str, &str) = (
    "this reaches 2^53 (about 9,000,000,000,000,000), past which whole numbers are not exact",
    "count in larger units, or cap it with min(...)",
);
