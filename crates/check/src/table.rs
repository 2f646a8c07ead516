//! A spreadsheet as a constant list of records.

use std::sync::Arc;

use oddsmith_program::WHOLE_LIMIT;
use oddsmith_syntax::Diagnostic;
use oddsmith_syntax::ast::{Name, Ratio};
use oddsmith_tables::Cell;

use crate::{Constant, GlobalId, ITEM_LIMIT, Number, Type};

pub fn rows(id: GlobalId, name: &Name, path: &str, bytes: &[u8]) -> Result<(Type, Constant), Diagnostic> {
    let table =
        oddsmith_tables::read(path, bytes).map_err(|error| Diagnostic::unplaced(error.message).help(error.fix))?;
    if table.rows.len() > ITEM_LIMIT as usize {
        let message = format!("{path} has {} rows, and a list holds at most 100,000", table.rows.len());
        return Err(Diagnostic::unplaced(message).help("keep only the rows that this scenario needs"));
    }
    let members = table.columns.iter().map(|column| column.as_str().into()).collect();
    let of = Type::new(id, name, members);
    let value = |row: usize, column: usize| {
        let place = || format!("{} of {path}", table.place(row, column));
        Ok(match &table.rows[row][column] {
            Cell::Empty => Constant::Blank(place().into()),
            Cell::Truth(truth) => Constant::Truth(*truth),
            Cell::Label(label) => Constant::Label(label.as_str().into()),
            Cell::Number { numerator, denominator } if (numerator / denominator).abs() >= WHOLE_LIMIT.into() => {
                return Err(Diagnostic::unplaced(format!("the number in {} is too large to keep exact", place()))
                    .help("count in larger units, or start the cell with a letter if it is a name"));
            }
            Cell::Number { numerator, denominator } => Number::from_ratio(Ratio::new(*numerator, *denominator)).into(),
        })
    };
    let record = |row| {
        let fields = (0..table.columns.len()).map(|column| value(row, column)).collect::<Result<_, _>>()?;
        Ok(Constant::Record(of.clone(), Arc::new(fields)))
    };
    let rows = (0..table.rows.len()).map(record).collect::<Result<_, _>>()?;
    Ok((of, Constant::list(rows)))
}
