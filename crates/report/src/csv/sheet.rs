//! A CSV table in which text stays text and numbers stay numbers.

use std::fmt::Write;

use oddsmith_results::{Basis, Engine, Estimate, Name, Value};

use crate::data::Sample;
use crate::number::NEVER;

/// The columns that [`Sheet::events_and_never`] fills.
pub const EVENTS_AND_NEVER: [&str; 3] = ["events", "never", "mean_of_rest"];

pub struct Sheet {
    writer: csv::Writer<Vec<u8>>,
    rows: usize,
    /// Reused for each number.
    digits: String,
}

impl Sheet {
    pub fn new(header: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let mut sheet = Self { writer: csv::Writer::from_writer(Vec::new()), rows: 0, digits: String::new() };
        for name in header {
            sheet.text(name.as_ref());
        }
        sheet.end();
        sheet
    }

    fn field(&mut self, field: &str) -> &mut Self {
        self.writer.write_field(field).expect("a buffer takes any field");
        self
    }

    /// An apostrophe goes before text that a spreadsheet would run as a formula, or retype.
    pub fn text(&mut self, text: &str) -> &mut Self {
        let text = crate::text::plain(text);
        if text.trim_start().starts_with(['=', '+', '-', '@']) || would_be_retyped(&text) {
            self.field(&format!("'{text}"))
        } else {
            self.field(&text)
        }
    }

    /// As [`Sheet::text`], but `-1.50` and `+3%` stay as they are, to be read as the numbers that they are.
    pub fn figure(&mut self, text: &str) -> &mut Self {
        let is_number = text.trim_end_matches('%').parse().is_ok_and(f64::is_finite);
        if is_number { self.field(text) } else { self.text(text) }
    }

    pub fn name(&mut self, name: &Option<Name>) -> &mut Self {
        self.text(name.as_deref().unwrap_or_default())
    }

    /// Blank for `None`.
    pub fn number(&mut self, number: impl Into<Option<f64>>) -> &mut Self {
        self.digits.clear();
        _ = match number.into() {
            None => Ok(()),
            Some(NEVER) => write!(self.digits, "never"),
            Some(number) if number != 0.0 && number.abs() < 1e-7 => write!(self.digits, "{number:.11e}"),
            Some(number) => write!(self.digits, "{}", Value::Number(number)),
        };
        self.writer.write_field(&self.digits).expect("a buffer takes any field");
        self
    }

    pub fn value<'a>(&mut self, value: impl Into<Option<&'a Value>>) -> &mut Self {
        match value.into() {
            None => self.field(""),
            Some(Value::Number(number) | Value::Percent(number)) => self.number(*number),
            Some(other) => self.text(&other.to_string()),
        }
    }

    /// Three fields: the value, and its interval's ends.
    pub fn estimate(&mut self, estimate: Option<&Estimate>) -> &mut Self {
        self.number(estimate.map(|e| e.value)).number(estimate.map(|e| e.low)).number(estimate.map(|e| e.high))
    }

    pub fn basis(&mut self, estimate: Option<&Estimate>) -> &mut Self {
        self.field(estimate.map_or("", |estimate| crate::json::basis_name(estimate.basis)))
    }

    /// Three fields, which are blank for a stat and for a metric that has neither.
    pub fn events_and_never(&mut self, sample: Option<Sample>) -> &mut Self {
        let never = sample.and_then(|sample| sample.metric.never.as_deref());
        self.number(sample.and_then(|sample| Some(sample.metric.events?.value)));
        self.number(never.map(|never| never.share.value))
            .number(never.and_then(|never| Some(never.mean_of_rest?.value)))
    }

    /// Two fields: the engine and its trials.
    pub fn engine(&mut self, engine: Engine) -> &mut Self {
        match engine {
            Engine::Simulate { trials } => self.field("simulate").field(&trials.to_string()),
            exact => self.field(if exact.basis() == Basis::Exact { "exact" } else { "unsettled" }).field(""),
        }
    }

    pub fn end(&mut self) {
        self.writer.write_record(None::<&[u8]>).expect("every row has the header's length");
        self.rows += 1;
    }

    /// Whether it has only its header.
    pub fn is_empty(&self) -> bool {
        self.rows == 1
    }

    pub fn into_text(self) -> String {
        String::from_utf8(self.writer.into_inner().expect("a buffer takes any field")).expect("the fields were text")
    }

    /// Excel reads accents rightly only after a byte order mark.
    pub fn into_file(self) -> String {
        let text = self.into_text();
        if text.is_ascii() { text } else { format!("\u{feff}{text}") }
    }
}

/// Whether a spreadsheet would take a label such as `007`, `1/2` or `6+` for a number or date that reads otherwise.
fn would_be_retyped(text: &str) -> bool {
    let is_figures = text.starts_with(|c: char| c.is_ascii_digit() || c == '.')
        && text.chars().all(|c| c.is_ascii_digit() || "+-/.,:eE ".contains(c));
    is_figures && !text.parse().is_ok_and(|number| Value::Number(number).to_string() == text)
}
