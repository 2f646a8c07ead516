//! The values of params, keys and options.

use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

/// A name or label. Shared, because a sweep repeats each one at up to 100,000 points.
pub type Name = Arc<str>;

/// A value as a designer would write it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Value {
    Number(f64),
    /// A number that is written as a percentage: 0.25 for `25%`.
    Percent(f64),
    Truth(bool),
    /// A text, an enum's value, or a record (by its first field).
    Label(Name),
    List(Arc<[Value]>),
}

impl Value {
    pub fn label(text: &str) -> Self {
        Self::Label(text.into())
    }

    pub fn as_number(&self) -> Option<f64> {
        match self {
            Self::Number(number) | Self::Percent(number) => Some(*number),
            _ => None,
        }
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            // An integer is quicker to write, and has no -0.
            Self::Number(number) if *number == f64::from(*number as i32) => write!(f, "{}", *number as i32),
            Self::Number(number) if number.fract() == 0.0 => write!(f, "{number}"),
            // The language keeps 12 significant digits, so binary noise never shows.
            Self::Number(number) => write!(f, "{}", format!("{number:.11e}").parse().unwrap_or(*number)),
            Self::Percent(share) => write!(f, "{}%", Self::Number(share * 100.0)),
            Self::Truth(truth) => write!(f, "{truth}"),
            Self::Label(label) => f.write_str(label),
            Self::List(items) => write!(f, "[{}]", items.iter().map(Self::to_string).collect::<Vec<_>>().join(", ")),
        }
    }
}

/// A name with its value: `skill = 14`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Setting {
    pub name: Name,
    pub value: Value,
}

impl fmt::Display for Setting {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} = {}", self.name, self.value)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_show_no_binary_noise() {
        let shown = [0.1 + 0.2, -0.0, 9007199254740991.0].map(|number| Value::Number(number).to_string());
        assert_eq!(shown, ["0.3", "0", "9007199254740991"]);
    }
}
