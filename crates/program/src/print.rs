//! A Program as text, for reading in tests and while working on an engine.

use std::fmt::{Display, Formatter, Result};

use crate::{Expr, Kind, Operand, Program, Range, Stmt};

impl Display for Program {
    fn fmt(&self, out: &mut Formatter) -> Result {
        for (at, routine) in self.routines.iter().enumerate() {
            writeln!(out, "routine {at}").and_then(|()| self.write_block(out, routine, 2))?;
        }
        self.write_block(out, &self.body, 0)
    }
}

impl Display for Operand {
    fn fmt(&self, out: &mut Formatter) -> Result {
        match self {
            Operand::Slot(slot) => write!(out, "s{}", slot.0),
            Operand::Const(word) => write!(out, "{word}"),
        }
    }
}

impl Display for Range {
    fn fmt(&self, out: &mut Formatter) -> Result {
        write!(out, "{}..{}", self.low, self.high)
    }
}

impl Program {
    fn write_block(&self, out: &mut Formatter, block: &[Stmt], indent: usize) -> Result {
        for stmt in block {
            let mut reads = String::new();
            stmt.reads(&mut |operand| reads += &format!(" {operand}"));
            write!(out, "{:indent$}", "")?;
            match stmt {
                Stmt::Let(slot, expr) => {
                    let info = self.slot(*slot);
                    let range = if info.kind == Kind::Real { "real".into() } else { info.range.to_string() };
                    writeln!(
                        out,
                        "s{} = {}{reads}  # {range} {}",
                        slot.0,
                        name(expr),
                        info.name.as_deref().unwrap_or("")
                    )
                }
                Stmt::If { .. } => writeln!(out, "if{reads}"),
                Stmt::Loop { .. } => writeln!(out, "loop{reads}"),
                Stmt::Scope(label, _) => writeln!(out, "scope {}", label.0),
                Stmt::Exit(label) => writeln!(out, "exit {}", label.0),
                Stmt::Check { value, range, .. } => writeln!(out, "check {value} in {range}"),
                Stmt::Record { metric, .. } => writeln!(out, "record {}{reads}", self.metrics[*metric].name),
                Stmt::Say(_) => writeln!(out, "say{reads}"),
                Stmt::Call(routine) => writeln!(out, "call {routine}"),
            }?;
            for (position, inner) in stmt.blocks().enumerate() {
                if position == 1 && !inner.is_empty() {
                    writeln!(out, "{:indent$}else", "")?;
                }
                self.write_block(out, inner, indent + 2)?;
            }
        }
        Ok(())
    }
}

fn name(expr: &Expr) -> String {
    match expr {
        Expr::Unary(op, _) => format!("{op:?}"),
        Expr::Binary(op, ..) => format!("{op:?}"),
        Expr::Draw(odds) => format!("Draw({} outcomes)", odds.outcomes.len()),
        Expr::Table(items, _) if items.len() <= 20 => format!("Table{items:?}"),
        _ => format!("{expr:?}").chars().take_while(|letter| letter.is_alphabetic()).collect(),
    }
}
