//! Listing all that a rolled value can be.

use std::sync::Arc;

use oddsmith_check::{Constant, List};
use oddsmith_program::{Binary, Operand};

use crate::lower::code::number::{Number, Unit};
use crate::lower::code::{Emitter, ZERO};
use crate::lower::data::choices::Choices;
use crate::lower::data::value::Value;

/// The different constants that `value` can be, and which it is. `None` if it takes more than `most` to spell them out.
pub fn outcomes(emit: &mut Emitter, value: &Value, most: usize) -> Option<(Arc<List>, Operand)> {
    let listed = |items| Arc::new(List { items, keys: None });
    Some(match value {
        Value::Const(only) => (Choices::one(only).list, ZERO),
        Value::OneOf(options, at) => {
            let distinct = Choices::distinct(&options.items);
            let at = distinct.find(emit, options, *at, 0);
            (distinct.list, at)
        }
        Value::Truth(word) => (listed(vec![Constant::Truth(false), Constant::Truth(true)]), *word),
        Value::Enum(of, word) => (listed(of.values().collect()), *word),
        &Value::Number(number) => {
            let (Unit::Over(over), words) = (number.unit(), emit.outcomes(number.word, most)?) else { return None };
            let constant = |&word: &i64| Number::over(Operand::Const(word), over).constant().map(Constant::Number);
            (listed(words.iter().map(constant).collect::<Option<_>>()?), rank(emit, &words, number.word))
        }
        Value::Record(of, fields) => {
            let (mut rows, mut which) = (vec![Vec::new()], ZERO);
            for field in fields.iter() {
                let (options, at) =
                    outcomes(emit, field, most).filter(|(it, _)| rows.len() * it.items.len() <= most)?;
                let longer = |row: &Vec<Constant>, last: &Constant| [&row[..], std::slice::from_ref(last)].concat();
                rows = rows.iter().flat_map(|row| options.items.iter().map(|last| longer(row, last))).collect();
                let start = emit.op(Binary::Mul, which, Operand::Const(options.items.len() as i64));
                which = emit.op(Binary::Add, start, at);
            }
            (listed(rows.into_iter().map(|fields| Constant::Record(of.clone(), fields.into())).collect()), which)
        }
        _ => return None,
    })
}

/// The position of `word` among `words`, which rise.
fn rank(emit: &mut Emitter, words: &[i64], word: Operand) -> Operand {
    /// A table of up to this span stays in the first-level cache.
    const TABLE_LIMIT: i64 = 4_096;
    let range = emit.range(word);
    if range.high - range.low < TABLE_LIMIT {
        let offset = emit.op(Binary::Sub, word, Operand::Const(range.low));
        let rank = |word: i64| words.partition_point(|&lower| lower < word).min(words.len() - 1) as i64;
        return emit.look_up((range.low..=range.high).map(rank), offset);
    }
    words[1..].iter().fold(ZERO, |rank, &next| {
        let is_past = emit.op(Binary::Le, Operand::Const(next), word);
        emit.op(Binary::Add, rank, is_past)
    })
}
