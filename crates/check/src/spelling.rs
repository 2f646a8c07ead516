//! Labels that spell dice, such as "2d6+4" in a spreadsheet.

use oddsmith_syntax::FileId;
use oddsmith_syntax::ast::{Expr, ExprKind};

/// The file of a tree that was read from a label. Its errors are placed at the `roll(...)`.
pub const SPELT: FileId = FileId(u32::MAX);

/// What is wrong, and the fix.
type NotDice = (String, String);

/// What `label` rolls.
pub fn read(label: &str) -> Result<Expr, NotDice> {
    let is_parted = label.trim().trim_start_matches('-').contains(['-', '–', '—', '/', ':']);
    if is_parted && label.contains(|it: char| it.is_ascii_digit()) && !label.contains(char::is_alphabetic) {
        let fix =
            "write the dice that give it, as d6 for 1-6 and 2d6 for 2-12; in a spreadsheet, format the cell as text";
        return Err((
            format!("\"{label}\" looks like a range or a date, and does not say which dice to roll"),
            fix.into(),
        ));
    }
    let expr =
        oddsmith_syntax::parse_expression(SPELT, label).map_err(|error| match label.trim().strip_suffix('+') {
            Some(number) if number.parse::<u32>().is_ok() => target_number(label, number),
            _ => (format!("\"{label}\" does not spell dice: {}", error.message), error.help.unwrap_or_default()),
        })?;
    let is_odd =
        |part: &Expr| matches!(part.kind, ExprKind::Text(_) | ExprKind::Generator(..)) || !part.blocks().is_empty();

    if expr.any(&mut |part| is_odd(part)) {
        return Err(no_dice(label));
    }
    Ok(expr)
}

fn no_dice(label: &str) -> NotDice {
    (format!("\"{label}\" does not spell dice"), "write dice and arithmetic, such as \"2d6+4\"".into())
}

fn target_number(label: &str, number: &str) -> NotDice {
    (format!("\"{label}\" is a number to reach, and not dice"), format!("write it as {number}, and test d6 >= it"))
}

pub fn has_dice(expr: &Expr) -> bool {
    expr.any(&mut |part| matches!(part.kind, ExprKind::Dice(_)))
}

pub fn spells_dice(label: &str) -> bool {
    read(label).is_ok_and(|expr| has_dice(&expr))
}

/// The message and the fix for rolling a label that has no spelling in the tree.
pub fn why_not_dice(label: &str) -> NotDice {
    read(label).err().unwrap_or_else(|| no_dice(label))
}
