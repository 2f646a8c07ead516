//! How far each whole-number param and const moves over the points of a study.

use std::collections::BTreeMap;

use oddsmith_program::Range;

use crate::Setup;
use crate::module::Global;
use crate::value::Value;

/// They need not hold every point: a value outside its span just gets templates of its own.
#[derive(Clone, Default)]
pub struct Spans(BTreeMap<Global, Range>);

impl Spans {
    /// Those of one point.
    pub fn at(setup: &Setup) -> Self {
        // A mistake shows when the point is compiled.
        _ = setup.work_out_own_declarations();
        let values = setup.values();
        Self(values.iter().filter_map(|(&global, value)| Some((global, Range::only(whole(value)?)))).collect())
    }

    pub fn widen(&mut self, other: Spans) {
        for (global, span) in other.0 {
            self.0.entry(global).and_modify(|known| *known = known.union(span)).or_insert(span);
        }
    }

    /// `None` if it does not move.
    pub(crate) fn of(&self, global: Global) -> Option<Range> {
        self.0.get(&global).copied().filter(|span| span.count() > 1)
    }

    /// `value`, if it is a whole number in the span of `global`.
    pub(crate) fn word(&self, global: Global, value: &Value) -> Option<i64> {
        whole(value).filter(|&word| self.of(global).is_some_and(|span| span.contains(word)))
    }
}

fn whole(value: &Value) -> Option<i64> {
    if let Value::Number(number) = value { number.integer() } else { None }
}
