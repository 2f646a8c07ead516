//! The typed form of a scenario's studies, and of what the command line asks.

use oddsmith_syntax::ast::{Comparison, Name, Operator};
use oddsmith_syntax::{Diagnostic, Span};

use crate::Math;
use crate::tree::Expr;

#[derive(Debug, Default)]
pub struct Studies {
    /// What `--set` fixes.
    pub sets: Vec<Setting>,
    pub variants: Vec<Variant>,
    pub stats: Vec<Stat>,
    pub studies: Vec<Study>,
    pub questions: Vec<Question>,
    /// Each becomes a hidden metric.
    pub probes: Vec<Probe>,
    /// What `trace --where` looks for.
    pub condition: Option<Probe>,
}

/// A param or a part of one, as a [`Node::Global`](crate::tree::Node::Global) under any fields and items.
#[derive(Clone, Debug)]
pub struct Setting {
    pub param: Expr,
    /// A constant. A label may stand for an enum's value or a table's row. In a study, it is a list or range of them.
    pub value: Expr,
}

#[derive(Debug)]
pub struct Variant {
    pub name: Name,
    pub span: Span,
    pub settings: Vec<Setting>,
}

#[derive(Debug)]
pub struct Stat {
    pub name: Name,
    pub title: Option<String>,
    pub description: String,
    pub formula: Formula,
    pub needs: Needs,
}

#[derive(Debug)]
pub struct Study {
    pub kind: StudyKind,
    pub description: String,
    pub span: Span,
    /// Whether the command line asked for it, and not the file.
    pub is_asked: bool,
}

#[derive(Debug)]
pub enum StudyKind {
    Sweep(Sweep),
    Expect(Formula),
    Robustness(Formula),
    Conclude(Phrase),
    Sensitivity(Formula),
    Balance(Balance),
    Metagame(Box<Metagame>),
}

#[derive(Debug)]
pub struct Sweep {
    pub axes: Vec<Setting>,
    pub show: Vec<Shown>,
}

#[derive(Debug)]
pub enum Shown {
    Metric(usize),
    Figure(Formula),
}

/// The words of a conclusion, or what one pair of its braces holds.
#[derive(Debug)]
pub enum Phrase {
    Text(String),
    /// One after another.
    Words(Vec<Phrase>),
    Figure(Formula),
    /// A constant of any kind.
    Value(Expr),
    List(Vec<Phrase>),
    Each(Box<Phrase>, Vec<Step>),
    /// Each test with its words, and those of the `else`.
    If(Vec<(Formula, Phrase)>, Box<Phrase>),
}

#[derive(Debug)]
pub struct Balance {
    /// At least one, and at least one goal.
    pub over: Vec<Setting>,
    pub goals: Vec<Goal>,
}

#[derive(Debug)]
pub struct Goal {
    /// Never `NotEqual`, `In` or `NotIn`.
    pub until: Comparison,
    pub sides: [Formula; 2],
}

#[derive(Debug)]
pub struct Metagame {
    pub figure: Formula,
    /// The param of each, with the builds.
    pub seats: [Setting; 2],
}

/// A value in each trial that passes the tests and recorded every metric that is read.
#[derive(Clone, Debug)]
pub struct Probe {
    pub tests: Vec<Expr>,
    pub value: Expr,
    /// The `record each` metric that it reads. It then has a value for each event, and reads no other.
    pub events: Option<usize>,
    pub span: Span,
}

#[derive(Debug)]
pub struct Formula {
    pub form: Form,
    pub span: Span,
}

#[derive(Debug)]
pub enum Form {
    /// A number or a truth that reads no run.
    Constant(Expr),
    /// A position among the questions.
    Question(usize),
    /// A position among the stats.
    Stat(usize),
    /// With a position among the variants.
    Of(Box<Formula>, usize),
    With(Box<Formula>, Vec<Setting>),
    Over(Box<Generator>),
    Chain(Box<Formula>, Vec<(Operator, Formula)>),
    /// Never `In` or `NotIn`.
    Compare(Comparison, Box<[Formula; 2]>),
    Call(Function, Vec<Formula>),
    /// Each test with its result, and the `else`.
    If(Vec<(Formula, Formula)>, Box<Formula>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Function {
    Negate,
    Not,
    /// The first argument lies from the second to the third.
    Between,
    /// The first argument equals one of the others.
    Among,
    Min,
    Max,
    Math(Math),
}

/// `max(figure for param in values if test)` and its like.
#[derive(Debug)]
pub struct Generator {
    pub gather: Gather,
    pub body: Formula,
    pub steps: Vec<Step>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Gather {
    Max,
    Min,
    Mean,
    Sum,
}

#[derive(Debug)]
pub enum Step {
    For(Setting),
    If(Formula),
}

/// One thing that is asked of every run, such as `mean(rounds if wins)`.
#[derive(Debug, PartialEq)]
pub struct Question {
    pub statistic: Statistic,
    pub subject: Subject,
}

#[derive(Debug, PartialEq)]
pub enum Statistic {
    Prob,
    Mean,
    Sd,
    Median,
    Percentile(Box<Expr>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Subject {
    Metric(usize),
    /// A position among the probes.
    Probe(usize),
}

impl StudyKind {
    /// The formulas directly inside it.
    pub fn formulas(&self) -> Vec<&Formula> {
        match self {
            Self::Sweep(sweep) => sweep.figures().collect(),
            Self::Expect(formula) | Self::Robustness(formula) | Self::Sensitivity(formula) => vec![formula],
            Self::Balance(balance) => balance.goals.iter().flat_map(|goal| &goal.sides).collect(),
            Self::Metagame(metagame) => vec![&metagame.figure],
            Self::Conclude(words) => words.all().into_iter().flat_map(Phrase::formulas).collect(),
        }
    }

    /// Those of its formulas that must be true or false.
    pub fn tests(&self) -> Vec<&Formula> {
        match self {
            Self::Expect(test) | Self::Robustness(test) => vec![test],
            Self::Conclude(words) => words.all().into_iter().flat_map(Phrase::tests).collect(),
            _ => Vec::new(),
        }
    }
}

impl Sweep {
    /// What it shows, but for metrics.
    pub fn figures(&self) -> impl Iterator<Item = &Formula> {
        self.show.iter().filter_map(|shown| if let Shown::Figure(formula) = shown { Some(formula) } else { None })
    }
}

impl Phrase {
    /// The phrases directly inside this one.
    pub fn parts(&self) -> Vec<&Phrase> {
        match self {
            Self::Text(_) | Self::Figure(_) | Self::Value(_) => Vec::new(),
            Self::Words(parts) | Self::List(parts) => parts.iter().collect(),
            Self::Each(item, _) => vec![item],
            Self::If(arms, otherwise) => arms.iter().map(|(_, then)| then).chain([&**otherwise]).collect(),
        }
    }

    fn all(&self) -> Vec<&Phrase> {
        [self].into_iter().chain(self.parts().into_iter().flat_map(Self::all)).collect()
    }

    /// Its own, and not those of the phrases inside it.
    pub fn formulas(&self) -> Vec<&Formula> {
        if let Self::Figure(formula) = self { vec![formula] } else { self.tests() }
    }

    fn tests(&self) -> Vec<&Formula> {
        match self {
            Self::Each(_, steps) => steps.iter().filter_map(Step::test).collect(),
            Self::If(arms, _) => arms.iter().map(|(test, _)| test).collect(),
            _ => Vec::new(),
        }
    }
}

impl Step {
    pub fn test(&self) -> Option<&Formula> {
        if let Self::If(test) = self { Some(test) } else { None }
    }

    pub fn setting(&self) -> Option<&Setting> {
        if let Self::For(setting) = self { Some(setting) } else { None }
    }

    pub(crate) fn is_broken(&self) -> bool {
        self.setting().is_some_and(|setting| setting.param.param().is_none())
    }
}

impl Formula {
    /// The formulas directly inside this one.
    pub fn parts(&self) -> Vec<&Formula> {
        match &self.form {
            Form::Constant(_) | Form::Question(_) | Form::Stat(_) => Vec::new(),
            Form::Of(inner, _) | Form::With(inner, _) => vec![inner],
            Form::Over(generator) => generator.steps.iter().filter_map(Step::test).chain([&generator.body]).collect(),
            Form::Chain(first, rest) => [&**first].into_iter().chain(rest.iter().map(|(_, next)| next)).collect(),
            Form::Compare(_, sides) => sides.iter().collect(),
            Form::Call(_, args) => args.iter().collect(),
            Form::If(arms, otherwise) => {
                arms.iter().flat_map(|(test, then)| [test, then]).chain([&**otherwise]).collect()
            }
        }
    }

    /// Whether it is a `max` or a `min` over params, with no more sums done on that.
    pub fn is_search(&self, stats: &[Stat]) -> bool {
        match &self.form {
            Form::Over(generator) => matches!(generator.gather, Gather::Max | Gather::Min),
            Form::Stat(stat) => stats[*stat].formula.is_search(stats),
            Form::Of(inner, _) | Form::With(inner, _) => inner.is_search(stats),
            _ => false,
        }
    }

    /// Whether it is a number that is written out.
    pub fn is_literal(&self) -> bool {
        matches!(&self.form, Form::Constant(expr) if expr.is_literal())
    }
}

/// What a formula draws on, through the stats that it reads too.
#[derive(Clone, Copy, Debug, Default)]
pub struct Needs {
    pub runs: bool,
    pub generator: bool,
    pub with: bool,
    pub other_variant: bool,
    /// Whether it can differ from one variant to the next.
    pub own_variant: bool,
}

impl Needs {
    pub fn of(formula: &Formula, stats: &[Stat]) -> Self {
        let inner = formula.parts().into_iter().map(|part| Self::of(part, stats)).fold(Self::default(), Self::and);
        match &formula.form {
            Form::Constant(_) => Self { own_variant: !formula.is_literal(), ..inner },
            Form::Question(_) => Self { runs: true, own_variant: true, ..inner },
            Form::Stat(stat) => stats[*stat].needs,
            Form::Of(..) => Self { other_variant: true, own_variant: false, ..inner },
            Form::With(_, settings) => {
                let own_variant = inner.own_variant || settings.iter().any(|setting| !setting.value.is_literal());
                Self { with: true, own_variant, ..inner }
            }
            Form::Over(_) => Self { generator: true, own_variant: true, ..inner },
            _ => inner,
        }
    }

    /// Whether it runs the scenario at settings other than those that it is read at.
    pub fn other_settings(self) -> bool {
        self.generator || self.with
    }

    pub fn and(self, other: Self) -> Self {
        Self {
            runs: self.runs || other.runs,
            generator: self.generator || other.generator,
            with: self.with || other.with,
            other_variant: self.other_variant || other.other_variant,
            own_variant: self.own_variant || other.own_variant,
        }
    }
}

/// Two probes are the same if they mean the same.
impl PartialEq for Probe {
    fn eq(&self, other: &Self) -> bool {
        (&self.tests, &self.value) == (&other.tests, &other.value)
    }
}

impl Studies {
    pub fn variant_named(&self, name: &str) -> Result<usize, Diagnostic> {
        self.variants.iter().position(|variant| *variant.name == *name).ok_or_else(|| {
            let names = self.variants.iter().map(|variant| &*variant.name);
            let otherwise = match names.clone().collect::<Vec<_>>().join("\", \"") {
                none if none.is_empty() => format!("declare it: variant \"{name}\" {{ param = value }}"),
                known => format!("the variants are \"{known}\""),
            };
            Diagnostic::unplaced(format!("there is no variant \"{name}\"")).suggest(name, names, &otherwise)
        })
    }
}
