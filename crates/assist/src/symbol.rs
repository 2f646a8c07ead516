//! What a name can stand for, and the places where one can stand.

use oddsmith_check::builtin::Signature;
use oddsmith_check::{Draft, GlobalId, Type};
use oddsmith_syntax::ast::{Declared, Ident, Name};

use crate::answer::Category;
use crate::keywords::{Keyword, Stands};

#[derive(Clone, Debug)]
pub enum Symbol {
    Global(GlobalId),
    /// With the word that declares it, which is none for a function's argument.
    Variable(Option<&'static str>, Ident),
    Value(Type, usize),
    Field(Type, usize),
    /// A position among the tree's metrics.
    Metric(usize),
    /// Likewise among its stats.
    Stat(usize),
    Builtin(&'static Signature),
    /// As a call names it, with the function.
    Argument(Name, Box<Symbol>),
    Keyword(&'static Keyword),
}

/// The innermost of the variables in sight, as a position among all of a file's.
pub type Scope = Option<usize>;

/// What kind of thing the text wants somewhere.
#[derive(Clone, Debug)]
pub enum Place {
    /// A name that is being made up.
    New,
    /// After `use`.
    RuleSet,
    Value {
        scope: Scope,
        in_study: bool,
        opens: Opens,
    },
    /// A param of this module. With `true`, a function can be set too.
    Setting(usize, bool),
    /// After the dot of a rule set.
    Inside(usize),
    /// After the dot of an enum.
    ValueOf(Type),
    FieldOf(Vec<Type>),
    /// After the dot of something whose kind nothing shows yet, with its name if it has one.
    AnyField(Option<Name>),
    /// Before the colon, in a call of this.
    ArgumentOf(Symbol),
    /// After `record`, where a variable's name serves too, or after `play to`.
    Metric(Scope),
    /// In quotes: a cell of this column of this table.
    Cell(GlobalId, usize),
    /// In quotes, after `of`.
    Variant,
}

/// What else a value that is only a name may be the start of.
#[derive(Clone, Debug, Default)]
pub enum Opens {
    #[default]
    Nothing,
    Statement(Stands),
    ArgumentOf(Symbol),
}

impl Symbol {
    pub fn name<'a>(&'a self, draft: &'a Draft) -> &'a str {
        match self {
            Self::Global(id) => &draft.modules.declaration(*id).name.name,
            Self::Variable(_, Ident { name, .. }) | Self::Argument(name, _) => name,
            Self::Value(of, at) | Self::Field(of, at) => &of.members[*at],
            Self::Metric(at) => &draft.tree.metrics[*at].name,
            Self::Stat(at) => &draft.tree.studies.stats[*at].name,
            Self::Builtin(signature) => signature.name,
            Self::Keyword(keyword) => keyword.word,
        }
    }

    pub fn category(&self, draft: &Draft) -> Category {
        match self {
            Self::Global(id) => match draft.modules.declaration(*id).kind {
                Declared::Const(_) => Category::Const,
                Declared::Param { .. } => Category::Param,
                Declared::Table { .. } => Category::Table,
                Declared::Enum(_) | Declared::Type(_) => Category::Type,
                Declared::Function(_) => Category::Function,
                Declared::Use { .. } => Category::RuleSet,
            },
            Self::Variable(..) => Category::Variable,
            Self::Value(..) => Category::Value,
            Self::Field(..) => Category::Field,
            Self::Metric(_) => Category::Metric,
            Self::Stat(_) => Category::Stat,
            Self::Builtin(_) => Category::Builtin,
            Self::Argument(..) => Category::Argument,
            Self::Keyword(_) => Category::Keyword,
        }
    }

    /// Those that a call of this can give by name.
    pub fn arguments(&self, draft: &Draft) -> Vec<Symbol> {
        let argument = |name: &str| Self::Argument(name.into(), self.clone().into());
        match self {
            // The others read better without their names.
            Self::Builtin(it) => it.params.iter().skip(1).filter(|it| **it != "...").map(|it| argument(it)).collect(),
            Self::Global(id) => match &draft.modules.declaration(*id).kind {
                Declared::Function(function) => function.params.iter().map(|(it, _)| argument(&it.name)).collect(),
                _ => draft.modules.type_of(*id).into_iter().flat_map(Self::fields).collect(),
            },
            _ => Vec::new(),
        }
    }

    pub fn fields(of: &Type) -> impl Iterator<Item = Symbol> {
        (0..of.members.len()).map(|at| Self::Field(of.clone(), at))
    }

    pub fn values(of: &Type) -> impl Iterator<Item = Symbol> {
        (0..of.members.len()).map(|at| Self::Value(of.clone(), at))
    }
}
