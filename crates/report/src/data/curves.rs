//! A sweep, one metric or stat at a time.

use std::collections::BTreeSet;
use std::sync::Arc;

use oddsmith_results::{Axis, Kind, Metric, Name, Point, Results, Run, Sweep, Value};

use super::Sample;
use super::aspect::Aspect;
use super::cube::{Cube, Entry};
use super::grid::{self, Cell, VARIANT};
use crate::number::{self, Unit};
use crate::text::Stems;

/// A metric or stat that a sweep follows.
pub struct Curve<'a> {
    pub sweep: &'a Sweep,
    /// That sweep's position among the sweeps.
    position: usize,
    pub name: Name,
    /// `None` for a stat.
    pub kind: Option<&'a Kind>,
    pub aspect: Aspect,
    /// Of its files.
    pub stem: String,
    found_axes: Vec<&'a str>,
    unit: Unit,
}

/// The runs of a sweep, without the points that are ruled out.
pub fn runs(sweep: &Sweep) -> impl Iterator<Item = (&Point, &Run)> + Clone {
    sweep.points.iter().filter_map(|point| Some((point, &**point.run.as_ref().ok()?)))
}

/// The curves of each sweep: its stats first, since they are the questions that the designer took care to name.
pub fn all(results: &Results) -> Vec<Vec<Curve<'_>>> {
    let mut stems = Stems::default();
    (0..results.sweeps.len()).map(|position| curves(results, position, &mut stems)).collect()
}

fn curves<'a>(results: &'a Results, position: usize, stems: &mut Stems) -> Vec<Curve<'a>> {
    let sweep = &results.sweeps[position];
    let params: Vec<&str> = sweep.axes.iter().map(|axis| &*axis.param).collect();
    let (mut curves, mut seen) = (Vec::new(), BTreeSet::new());
    let mut add = |name: &Name, kind, aspect: Aspect, unit, found_axes: Vec<&'a str>| {
        let stem = stems.claim(&format!("{} by {}", aspect.of(name), params.join(" and ")));
        curves.push(Curve { sweep, position, name: name.clone(), kind, aspect, stem, found_axes, unit });
    };
    for stat in runs(sweep).flat_map(|(_, run)| &run.stats) {
        if seen.insert((&stat.figure.name, true)) {
            add(&stat.figure.name, None, Aspect::Mean, Unit::of(stat.figure.is_share), Vec::new());
        }
    }
    let samples = || runs(sweep).flat_map(|(_, run)| Sample::all(run));
    for sample in samples() {
        let Metric { name, kind, recorded, never, events, .. } = sample.metric;
        if *recorded > 0.0 && seen.insert((name, false)) {
            let is_plain = never.is_none() && events.is_none();
            for aspect in Aspect::all_of(samples().take_while(|_| !is_plain).filter(|it| it.metric.name == *name)) {
                let keys = super::key_names(results, sample.metric).into_iter();
                add(name, Some(kind), aspect, aspect.unit(sample), keys.chain(aspect.outcome_axis(kind)).collect());
            }
        }
    }
    curves
}

impl Curve<'_> {
    /// Laid out by the swept params, then the variants, then its own keys and labels.
    pub fn cube(&self) -> Cube {
        let variants = variants(self.sweep);
        let mut entries = Vec::new();
        for (point, run) in runs(self.sweep) {
            let is_this = |value: &Value| matches!(value, Value::Label(name) if Some(name) == point.variant.as_ref());
            let variant = variants.as_ref().and_then(|axis| axis.values.iter().position(is_this));
            let place: Vec<usize> = point.place.iter().copied().chain(variant).collect();
            if self.kind.is_none() {
                entries.extend(self.stat_cell(run).map(|cell| Entry { place, values: Vec::new(), cell }));
            } else {
                let samples = Sample::all(run).filter(|sample| sample.metric.name == self.name);
                for mut entry in samples.flat_map(|sample| self.aspect.entries(sample, &place, &sample.metric.key)) {
                    if let Some(counted) = &mut entry.cell.counted {
                        Arc::make_mut(counted).sweep = Some((self.position, point.place.clone()));
                    }
                    entries.push(entry);
                }
            }
        }
        let known = self.sweep.axes.iter().cloned().chain(variants).collect();
        Cube::new(&self.aspect.of(&self.name), self.unit, known, &self.found_axes, entries)
    }

    fn stat_cell(&self, run: &Run) -> Option<Cell> {
        let stat = run.stats.iter().find(|stat| stat.figure.name == self.name)?;
        let winner =
            stat.search.iter().filter(|search| search.part.is_none()).flat_map(|it| it.winner.clone()).collect();
        Some(Cell { winner, ..Cell::new(number::estimate_of(&stat.figure)?, stat.figure.recorded) })
    }
}

fn variants(sweep: &Sweep) -> Option<Axis> {
    let mut seen = BTreeSet::new();
    let names = sweep.points.iter().filter_map(|point| point.variant.as_ref()).filter(|&name| seen.insert(name));
    Some(grid::labels(VARIANT, names.cloned())).filter(|axis| !axis.values.is_empty())
}
