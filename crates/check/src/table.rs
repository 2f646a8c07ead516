//! A spreadsheet as a constant list of records.

use std::sync::Arc;

use oddsmith_syntax::ast::{Name, Ratio};
use oddsmith_syntax::{Diagnostic, Span};
use oddsmith_tables::{Cell, Flaw, TableError};

use crate::cell;
use crate::constant::{Gap, Held, Refusal};
use crate::{Constant, GlobalId, ITEM_LIMIT, Number, Type};

#[derive(Debug)]
pub struct Table {
    pub of: Type,
    pub rows: Constant,
    /// The first row that may be no record, from 0, and why.
    pub doubt: Option<(usize, TableError)>,
    /// Which sheet it is, where the scenario leaves that open.
    pub note: Option<String>,
}

pub fn diagnostic(span: Option<Span>, error: &TableError) -> Diagnostic {
    Diagnostic { span, ..Diagnostic::unplaced(&error.message).help(&error.fix) }
}

impl Table {
    /// The scenario's `enums` say which words mean the same whatever their capitals.
    pub fn read(
        (id, name): (GlobalId, &Name),
        (path, sheet): (&str, Option<&str>),
        bytes: &[u8],
        enums: &[&Type],
    ) -> Result<Self, Diagnostic> {
        let table = oddsmith_tables::read(path, sheet, bytes).map_err(|error| diagnostic(None, &error))?;
        if table.rows.len() > ITEM_LIMIT as usize {
            let message = format!("{path} has {} rows, and a list holds at most 100,000", table.rows.len());
            return Err(Diagnostic::unplaced(message).help("keep only the rows that this scenario needs"));
        }
        let of = Type::new(id, name, table.columns.iter().map(|column| column.as_str().into()).collect());
        let if_empty: Name =
            "fill it in, or test for that first with blank(...), as in `if not blank(foe.ward)`".into();
        let value = |cell| match cell {
            Cell::Empty(place) => {
                gap(Refusal { message: format!("{place} is empty").into(), fix: if_empty.clone() }, Held::Nothing)
            }
            Cell::Truth(truth) => Constant::Truth(truth),
            Cell::Label(label) => Constant::Label(label.into()),
            Cell::Number { numerator, denominator } => Number::from_ratio(Ratio::new(numerator, denominator)).into(),
            Cell::Flawed(flaw) => flawed(*flaw, enums),
        };
        let record = |row: Vec<Cell>| Constant::Record(of.clone(), Arc::new(row.into_iter().map(value).collect()));
        let rows = Constant::list(table.rows.into_iter().map(record).collect());
        let others: Vec<_> = table.other_sheets.iter().map(|other| format!("sheet \"{other}\"")).collect();
        let note = (sheet.is_none() && !others.is_empty())
            .then(|| format!("this is {}; for another, add {} after its path", table.source, others.join(" or ")));
        Ok(Self { of, rows, doubt: table.doubt, note })
    }

    pub fn column(&self, field: usize) -> impl Iterator<Item = &Constant> + Clone {
        self.rows.parts().iter().map(move |row| &row.parts()[field])
    }
}

fn gap(refusal: Refusal, holds: Held) -> Constant {
    Constant::Blank(Gap { refusal, holds }.into())
}

fn flawed(Flaw { error, typed, usual }: Flaw, enums: &[&Type]) -> Constant {
    let names_values =
        |text: &String| enums.iter().any(|of| cell::items(text).all(|item| cell::value_named(of, item).is_some()));
    if let Some(usual) = usual.filter(names_values) {
        return Constant::Label(usual.into());
    }
    let refusal = Refusal { message: error.message.into(), fix: error.fix.into() };
    gap(refusal, typed.map_or(Held::Unknown, |text| Held::Text(text.into())))
}
