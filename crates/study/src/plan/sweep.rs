//! The points of a sweep.

use oddsmith_check::study;
use oddsmith_check::tree::Expr;
use oddsmith_compile::{Constant, Param};
use oddsmith_syntax::Diagnostic;

use super::variant::{names, params_once_each};
use super::{Plan, Point, some_values};
use crate::Result;

pub struct SweepGrid {
    pub axes: Vec<(Param, Vec<Constant>)>,
}

impl SweepGrid {
    /// `None` if `--set` has settled every param of it.
    pub fn new(plan: &Plan, written: &study::Sweep) -> Result<Option<Self>> {
        let setup = plan.unvaried()?;
        let mut swept = params_once_each(&setup, &written.axes)?;
        swept.retain(|(param, _)| !plan.is_settled(param));
        let axis = |(param, values): &(Param, &Expr)| {
            if let Some((other, _)) = swept.iter().find(|(other, _)| other != param && names(&setup, values, other)) {
                let error =
                    Diagnostic::new(values.span, format!("a sweep is a grid, so these values cannot follow `{other}`"));
                return Err(error.help("sweep over them all, and rule out the unwanted points with `require`").into());
            }
            Ok((param.clone(), some_values(param, setup.settings(param, values)?, values)?))
        };
        let axes = swept.iter().map(axis).collect::<Result<Vec<_>>>()?;
        Ok((!axes.is_empty()).then_some(Self { axes }))
    }

    /// `place` has a position on each axis.
    pub fn point(&self, plan: &Plan, from: &Point, place: &[usize]) -> Point {
        self.axes
            .iter()
            .zip(place)
            .fold(from.clone(), |point, ((param, values), &at)| plan.varied(&point, param, &values[at]))
    }
}
