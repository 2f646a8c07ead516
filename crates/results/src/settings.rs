//! Shows a param's values in the same way wherever they come up.

use std::sync::Arc;

use crate::{Metagame, Name, Piece, Results, Run, Setting, Value};

impl Results {
    /// Turns every setting of the params whose own value is a [`Value::Percent`] into one.
    pub fn with_percent_settings(mut self) -> Self {
        let percents = self.params.iter().filter(|param| matches!(param.value, Value::Percent(_)));
        let names: Vec<Name> = percents.map(|param| param.name.clone()).collect();
        self.edit_settings(|name, value| {
            if let Some(share) = value.as_number().filter(|_| names.contains(name)) {
                *value = Value::Percent(share);
            }
        });
        self
    }

    /// Calls `mark` on each value that a run or a study gives a param, with the param's name.
    pub fn edit_settings(&mut self, mark: impl Fn(&Name, &mut Value)) {
        let mark_run = |run: &mut Run| {
            let searches = run.stats.iter_mut().filter_map(|stat| stat.search.as_mut());
            let found = searches.flat_map(|search| {
                search.winner.iter_mut().chain(search.rivals.iter_mut().flat_map(|rival| &mut rival.settings))
            });
            run.settings.iter_mut().chain(found).for_each(|setting| mark(&setting.name, &mut setting.value));
        };
        self.base.iter_mut().for_each(mark_run);
        for sweep in &mut self.sweeps {
            for axis in &mut sweep.axes {
                axis.values.iter_mut().for_each(|value| mark(&axis.param, value));
            }
            sweep.points.iter_mut().filter_map(|point| point.run.as_mut().ok()).map(Arc::make_mut).for_each(mark_run);
        }
        for effect in self.sensitivities.iter_mut().flat_map(|found| &mut found.effects) {
            let steps = effect.down.iter_mut().chain(&mut effect.up).map(|step| &mut step.to);
            steps.chain([&mut effect.value]).for_each(|value| mark(&effect.param, value));
        }
        for balance in &mut self.balances {
            balance.points.iter_mut().for_each(|point| mark(&balance.param, &mut point.setting));
        }
        for found in self.robustness.iter_mut().flat_map(|found| &mut found.assumptions) {
            let shifts = found.reversed.iter_mut().chain(&mut found.in_doubt).map(|shift| &mut shift.to);
            shifts.chain([&mut found.value]).for_each(|value| mark(&found.param, value));
        }
        for Metagame { seats, builds, .. } in &mut self.metagames {
            builds.iter_mut().for_each(|build| mark(&seats[0], &mut build.name));
        }
        let held = self.footings.iter_mut().flat_map(|(_, footing)| &mut footing.settings);
        let overruling = self.overruled.iter_mut().flat_map(|(_, settings)| settings);
        let quoted = self.conclusions.iter_mut().flat_map(|conclusion| quoted(&mut conclusion.pieces));
        let tuned = self.tunings.iter_mut().flat_map(|found| &mut found.nearest).flat_map(|fit| &mut fit.settings);
        held.chain(overruling).chain(quoted).chain(tuned).for_each(|setting| mark(&setting.name, &mut setting.value));
    }
}

fn quoted(pieces: &mut [Piece]) -> Vec<&mut Setting> {
    let within = pieces.iter_mut().flat_map(|piece| match piece {
        Piece::Text(_) | Piece::Value(_) => Vec::new(),
        Piece::Figure(quote) => quote.settings.iter_mut().collect(),
        Piece::List(items) => items.iter_mut().flat_map(|item| quoted(item)).collect(),
        Piece::Choice(choice) => {
            choice.otherwise.iter_mut().chain([&mut choice.taken]).flat_map(|it| quoted(it)).collect()
        }
    });
    within.collect()
}
