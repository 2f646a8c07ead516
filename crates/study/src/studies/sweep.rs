//! `sweep`: a run at each point of a grid, for each variant.

use std::sync::Arc;

use oddsmith_check::study::{self, Shown};
use oddsmith_compile::{Constant, Param};
use oddsmith_results::{Axis, Name, Sweep};
use rustc_hash::FxHashSet;

use super::row::{self, Column};
use crate::explore::everywhere;
use crate::figure::{Evaluator, Reader, VisitLog};
use crate::footing::always_set;
use crate::plan::{Plan, Point, SweepGrid, value_of};
use crate::runner::Search;
use crate::{Error, RUN_LIMIT, Result};

/// `None` if `--set` has fixed every param of it.
pub fn answer(
    evaluator: Evaluator,
    log: &VisitLog,
    written: &study::Sweep,
    description: &str,
) -> Result<Option<Sweep>> {
    let plan = evaluator.runner.plan;
    let Some(grid) = SweepGrid::new(plan, written)? else { return Ok(None) };
    let (axes, variants) = (&grid.axes, plan.base_points());
    let count = axes.iter().fold(variants.len(), |count, (_, values)| count.saturating_mul(values.len()));
    if count > RUN_LIMIT {
        return Err(Error::too_many_runs(&count.to_string()));
    }
    let (columns, count_shown) = columns(plan, written);
    let (shown, others) = columns.split_at(count_shown);
    log.note_overridden(shown.iter().filter_map(|column| always_set(plan, column.formula())).flatten().collect());
    let read =
        |reader: &Reader, columns: &[Column]| -> Result<Vec<_>> { columns.iter().map(|it| it.read(reader)).collect() };
    // Otherwise each point is run just as `--set` would run it.
    let search = Search::default();
    let evaluator = if evaluator.runner.is_shortened() { evaluator.backing_off(&search) } else { evaluator };
    let run = |place: &Vec<usize>, variant: &Point| {
        let point = grid.point(plan, variant, place);
        let run = evaluator.at(&point, |reader| match reader.ruled_out()? {
            Some(why) => Ok(Err(why.message.as_str().into())),
            None => {
                // Before any stat, so that a mistake in the trial is not laid at its door.
                reader.run()?;
                let mut readings = read(reader, shown)?;
                if !others.is_empty() {
                    // The sweep rests only on what it shows.
                    readings.extend(evaluator.logging(None).at(&point, |reader| read(reader, others))?);
                }
                Ok(Ok(Arc::new(row::run(reader, &columns, &readings)?)))
            }
        })?;
        Ok(oddsmith_results::Point { variant: plan.variant_name(&point), place: place.clone(), run })
    };
    let places = everywhere(axes.iter().map(|(_, values)| values.len()));
    let has_generator = columns.iter().any(|column| plan.needs(column.formula()).generator);
    let mut points = Vec::with_capacity(count);
    for variant in &variants {
        points.extend(evaluator.each(&places, has_generator, |place| run(place, variant))?);
    }
    let shown = |(param, values): &(Param, Vec<Constant>)| Axis {
        param: param.to_string().into(),
        values: values.iter().map(value_of).collect(),
    };
    let name = |shown: &Shown| match shown {
        Shown::Metric(metric) => plan.tree.metrics[*metric].name.clone(),
        Shown::Figure(formula) => Column::of(plan, formula).name,
    };
    let show = once_each(written.show.iter().map(name), |name| name);
    Ok(Some(Sweep { description: description.into(), axes: axes.iter().map(shown).collect(), show, points }))
}

/// The figures of each point, and how many of them it shows. The rest are the stats that need no more runs.
fn columns<'s>(plan: &Plan<'s>, written: &'s study::Sweep) -> (Vec<Column<'s>>, usize) {
    if written.show.is_empty() {
        return (Column::stats(plan), plan.stats.len());
    }
    let shown = once_each(written.figures().map(|formula| Column::of(plan, formula)), |column| &column.name);
    let is_free = |stat: &Column| !plan.needs(stat.formula()).other_settings();
    let (count, others) = (shown.len(), Column::stats(plan).into_iter().filter(is_free));
    (once_each(shown.into_iter().chain(others), |column| &column.name), count)
}

fn once_each<T>(items: impl Iterator<Item = T>, name: fn(&T) -> &Name) -> Vec<T> {
    let mut seen = FxHashSet::default();
    items.filter(|item| seen.insert(name(item).clone())).collect()
}
