//! What an editor is told. In a `doc`, code stands between backticks, and a new line starts a paragraph.

use serde::Serialize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Category {
    Keyword,
    Dice,
    Number,
    Label,
    Comment,
    /// A `##` line.
    Description,
    Param,
    Const,
    Table,
    Variable,
    Function,
    Builtin,
    /// The name of an argument, in a call.
    Argument,
    /// An enum, or a type of record.
    Type,
    /// Of an enum.
    Value,
    Field,
    Metric,
    Stat,
    RuleSet,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Colour {
    pub from: usize,
    pub to: usize,
    pub kind: Category,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Completions {
    /// Where the word starts that they would replace.
    pub from: usize,
    /// The likeliest first. The editor picks out those that match the word.
    pub options: Vec<Choice>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Choice {
    pub label: String,
    pub kind: Category,
    /// A function's arguments in their brackets, or else a few words on what it is.
    pub detail: String,
    pub doc: String,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Hover {
    pub from: usize,
    pub to: usize,
    /// Code.
    pub title: String,
    pub doc: String,
}
