//! Recording metrics.
//!
//! Each metric has a cell with a list of what the trial has recorded so far. That catches a second
//! recording, and it is what a probe reads.

use oddsmith_program::{Binary, Blame, Format, Goal, Message, Metric, Operand, Range, Stmt, Unary};
use oddsmith_syntax::ast::{Expr, Ident, Play};
use rustc_hash::FxHashMap;

use super::choice::Choices;
use super::emit::ZERO;
use super::{Built, Compiler};
use crate::constant::text;
use crate::value::{List, Number, Type, Unit, Value};

const GRID_LIMIT: i64 = 1_000;
const MANY_KEYS: &str = "a series has keys up to 100,000 and a grid up to 1,000, so group them: floor(gold / 100)";

/// What the words of a metric, or of one of its keys, stand for.
#[derive(Clone, Default)]
enum Scale {
    #[default]
    Unused,
    Number(Unit),
    Truth,
    Enum(Type),
    Labels(Choices),
}

#[derive(Default)]
pub struct Metrics {
    /// For each metric and then each probe: the value's scale, and those of its keys.
    scales: Vec<Vec<Scale>>,
    /// Whether a unit had to change after words were recorded in it, so that the compiler must start again.
    rescaled: bool,
    pub ids: FxHashMap<String, usize>,
    /// The members of series that probes read, each with the cell that keeps its value.
    pub watched: Vec<(usize, Vec<Value>, usize)>,
    /// The scope of the probe that is being compiled.
    pub probe: Option<usize>,
    /// Whether its value is being compiled, and not its condition.
    pub in_value: bool,
}

impl Metrics {
    pub fn is_settled(&self) -> bool {
        !self.rescaled
    }

    pub fn probing(&self) -> bool {
        self.probe.is_some()
    }
}

impl Scale {
    fn format(&self) -> Format {
        match self {
            Scale::Unused => Format::WHOLE,
            Scale::Number(unit) => unit.format(),
            Scale::Truth => Format::Truth,
            Scale::Enum(of) => Format::Names(of.members.clone()),
            Scale::Labels(labels) => Format::Names(labels.list.iter().map(|label| text(label).into()).collect()),
        }
    }
}

pub fn nothing_yet() -> Value {
    List::of(Vec::new()).into()
}

impl Compiler<'_> {
    /// Metric number n gets cell number n.
    pub(super) fn open_metrics(&mut self) -> Built<()> {
        let (declared, probes) = (self.setup.scenario.metrics(), self.options.probes);
        let mut scales = std::mem::take(&mut self.metrics.scales);
        scales.resize(declared.len() + probes.len(), vec![Scale::Unused; 3]);
        let ids = declared.iter().enumerate().map(|(id, metric)| (metric.name.clone(), id)).collect();
        self.metrics = Metrics { scales, ids, ..Metrics::default() };
        for metric in declared {
            self.cell(&metric.name.as_str().into(), nothing_yet());
        }
        self.watch_series()
    }

    pub(super) fn listed_metrics(&self) -> Vec<Metric> {
        let declared = self.setup.scenario.metrics();
        let metric = |(id, scales): (usize, &Vec<Scale>)| {
            let probe = id.checked_sub(declared.len());
            let name = probe.map_or_else(
                || declared[id].name.clone(),
                |probe| self.setup.scenario.sources().snippet(self.options.probes[probe].span).into(),
            );
            let keys = scales[1..=declared.get(id).map_or(0, |metric| metric.keys)].iter().map(Scale::format).collect();
            Metric { name, format: scales[0].format(), keys, probe }
        };
        self.metrics.scales.iter().enumerate().map(metric).collect()
    }

    /// The word for `value` as part number `part` of `metric`: its value, or a key.
    fn on_scale(&mut self, metric: usize, part: usize, value: &Value) -> Built<Operand> {
        let scale = self.metrics.scales[metric][part].clone();
        let is_label = |value: &Value| matches!(value, Value::Label(_));
        let (scale, word) = match (scale, value) {
            (Scale::Unused | Scale::Truth, Value::Truth(word)) => (Scale::Truth, *word),
            (Scale::Unused, Value::Enum(of, word)) => (Scale::Enum(of.clone()), *word),
            (Scale::Enum(known), Value::Enum(of, word)) if known == *of => (Scale::Enum(known), *word),
            (scale @ (Scale::Unused | Scale::Number(_)), Value::Number(number)) => {
                let known = if let Scale::Number(known) = scale { Some(known) } else { None };
                let unit = known.unwrap_or(Unit::WHOLE).common(number.unit);
                self.metrics.rescaled |= known.is_some_and(|known| known != unit);
                (Scale::Number(unit), self.in_unit(*number, unit)?)
            }
            (scale @ (Scale::Unused | Scale::Labels(_)), Value::Label(_) | Value::OneOf(..)) if !value.has_parts() => {
                let (options, _) = self.possibilities(value)?;
                if !options.iter().any(is_label) {
                    return self.number(value).and_then(|number| self.on_scale(metric, part, &number.into()));
                }
                let known = if let Scale::Labels(known) = scale { known } else { Choices::default() };
                let labels = options.iter().cloned().fold(known, Choices::with);
                let word = self.position_among(value, &labels)?;
                (Scale::Labels(labels), word)
            }
            (Scale::Unused, _) => {
                let fix = "record a number, a test, an enum or a label; for each item of a list, a series: record hp[i] = foes[i].hp";
                return self.mistake(format!("{} cannot be recorded", value.kind()), fix);
            }
            _ => {
                return self.mistake(
                    format!("this is {}, but elsewhere the metric has another kind", value.kind()),
                    "keep to one kind, or use two metrics",
                );
            }
        };
        self.metrics.scales[metric][part] = scale;
        Ok(word)
    }

    pub(super) fn record(&mut self, name: &Ident, keys: &[Expr], value: &Expr) -> Built<()> {
        let mut keys = keys.iter().map(|key| self.item(key)).collect::<Built<Vec<_>>>()?;
        let value = self.item(value)?;
        if self.constant {
            return self.mistake("this is worked out before any trial, so it cannot record", "record it in the trial");
        }
        let Some(&metric) =
            self.metrics.ids.get(&*name.name).filter(|&&id| self.setup.scenario.metrics()[id].keys == keys.len())
        else {
            return Ok(());
        };
        let (mut words, most) = (Vec::new(), if keys.len() == 1 { crate::ITEM_LIMIT } else { GRID_LIMIT });
        for (part, key) in keys.iter_mut().enumerate() {
            if let Value::Number(number) = key {
                // Each key is a metric of its own, so there must be an end to them.
                let few = self.range(number.word).count() <= most as u64
                    || number.word.slot().is_some_and(|slot| self.listed.contains_key(&slot));
                let range = if few { Range::ANY } else { Range::new(-most, most) };
                if self.inputs.trail.is_some() {
                    // Keys that are many over a whole study may be few at one point, which is then compiled plainly.
                    let key = self.floor(*number)?.word;
                    self.check_as(Blame::Outgrown, key, range, || {
                        (Message::new("this key is too far"), MANY_KEYS.into())
                    })?;
                }
                *key = Value::whole(self.whole_number(*number, range, "this key", MANY_KEYS)?);
            }
            words.push(self.on_scale(metric, part + 1, key)?);
        }
        self.only_once(metric, &keys, &words, &value)?;
        self.show_probes(metric, &keys, &value)?;
        self.write_record(metric, words, &value)?;
        self.tell_change(&format!("record {}", name.name), &value)
    }

    pub(super) fn write_record(&mut self, metric: usize, keys: Vec<Operand>, value: &Value) -> Built<()> {
        let word = self.on_scale(metric, 0, value)?;
        if let Scale::Number(Unit::Real) = self.metrics.scales[metric][0] {
            // With room to spare, since the width of a histogram must be a number too.
            let spared = self.op(Binary::RealMul, word, Number::real(1e8).word);
            let fits = self.unary(Unary::IsFinite, spared);
            self.demand(fits, || {
                (Message::new("this is past 1e300, which is too large to record"), "record its ln(...)".into())
            })?;
        }
        self.write(Stmt::Record { metric, keys, value: word });
        Ok(())
    }

    fn only_once(&mut self, metric: usize, keys: &[Value], words: &[Operand], value: &Value) -> Built<()> {
        let info = &self.setup.scenario.metrics()[metric];
        let seen = self.list(self.cells[metric].clone())?;
        let mut message = Message::new(format!("`{}", info.name));
        for key in keys {
            message = self.with_value(message.text("["), key).text("]");
        }
        let complaint = || {
            let fix = format!(
                "add it up in a `var` and record that once, or give each its own key: record {}[round] = ...",
                info.name
            );
            (message.text("` is recorded twice in one trial"), fix.into())
        };
        if keys.is_empty() {
            self.check(seen.len, Range::only(0), complaint)?;
            self.cells[metric] = List::of(vec![value.clone()]).into();
            return Ok(());
        }
        let key: Value = List::of(words.iter().map(|&word| Value::whole(word)).collect()).into();
        if self.options.room.level(info.span) > 0 {
            let again = self.is_among(&key, Value::List(seen))?;
            self.check(again, Range::only(0), complaint)?;
            return self.push(metric, key);
        }
        // Keys nearly always rise, and then only the last one needs keeping.
        if self.most(&seen) > 0 {
            let last = self.item_at(&seen, ZERO)?;
            let (rises, first) = (self.comes_after(&last, words)?, self.unary(Unary::Not, seen.len));
            let fresh = self.op(Binary::Or, first, rises);
            self.at(info.span, |compiler| compiler.check_as(Blame::Outgrown, fresh, Range::TRUE, complaint))?;
        }
        self.cells[metric] = List::of(vec![key]).into();
        Ok(())
    }

    fn comes_after(&mut self, last: &Value, words: &[Operand]) -> Built<Operand> {
        words.iter().enumerate().rev().try_fold(ZERO, |later_rises, (part, &word)| {
            let before = self.item_of(last, Operand::Const(part as i64)).and_then(|key| self.number(&key))?.word;
            let (rises, same) = (self.op(Binary::Lt, before, word), self.op(Binary::Eq, before, word));
            let decided_later = self.op(Binary::And, same, later_rises);
            Ok(self.op(Binary::Or, rises, decided_later))
        })
    }

    pub(super) fn goal(&mut self, play: Option<&Play>) -> Built<()> {
        let Some(play) = play else { return Ok(()) };
        self.at(play.span, |compiler| {
            let metric = compiler.metrics.ids[&*play.metric.name];
            if let Scale::Enum(_) | Scale::Labels(_) = compiler.metrics.scales[metric][0] {
                return compiler.mistake(
                    "the goal needs a mean, so it is a number or a test",
                    "record a test, such as ending == Won",
                );
            }
            compiler.program.goal = Some(Goal { metric, maximize: play.maximize, site: compiler.site() });
            let recorded = compiler.list(compiler.cells[metric].clone())?.len;
            compiler.demand(recorded, || {
                (
                    Message::new("a trial ended without recording the goal"),
                    "record it in every trial, outside any `if`".into(),
                )
            })
        })
    }
}
