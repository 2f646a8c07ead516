//! Everything that is asked of a scenario, with the params that `--set` and the variants fix.

mod point;
mod request;
mod sweep;
mod ticks;
mod value;
mod variant;

use oddsmith_check::GlobalId;
use oddsmith_check::study::{self, Form, Formula, Needs, Probe, Stat, Study, Subject};
use oddsmith_check::tree::{Expr, Tree};
use oddsmith_compile::{Constant, Param, Scenario, Setup};
use oddsmith_results::Name;
use oddsmith_syntax::Span;

use crate::{Options, Result};
pub use point::{Point, in_force};
pub use request::Wanted;
pub use sweep::SweepGrid;
pub use ticks::{Ticks, some_values, step_size};
pub use value::{Setting, decimal, number, shown, value_of};
use variant::Variant;
pub use variant::{names, params_once_each};

pub struct Plan<'s> {
    pub scenario: &'s Scenario,
    pub tree: &'s Tree,
    /// What `--set` fixed.
    pub sets: Vec<Setting>,
    studies_vary_sets: bool,
    pub variants: Vec<Variant<'s>>,
    /// Those that are reported, each with its position in the tree.
    pub stats: Vec<(usize, &'s Stat)>,
    pub studies: Vec<&'s Study>,
    /// For each of the tree's questions, whether these stats and studies ask it.
    pub asks: Vec<bool>,
    /// The scenario's own params, with the values that they have before any variant or study.
    own_params: Vec<(Param, Option<Constant>)>,
}

impl<'s> Plan<'s> {
    pub fn new(scenario: &'s Scenario, wanted: Wanted, options: &Options) -> Result<Self> {
        let (tree, written) = (scenario.tree(), &scenario.tree().studies);
        let sets = sets(scenario, &written.sets)?;
        let setup = scenario.bind(&sets)?;
        let own = tree.global_ids().filter(|&id| tree.global(id).own && tree.param(id).is_some());
        let own_params = own.map(|id| Param::whole(tree, id)).map(|param| (param.clone(), setup.value(&param).ok()));
        let stats: Vec<_> = written.stats.iter().enumerate().filter(|(_, stat)| wanted.has_stat(stat)).collect();
        let studies: Vec<_> = written.studies.iter().filter(|study| wanted.has_study(study)).collect();
        let mut asks = vec![false; written.questions.len()];
        let formulas =
            stats.iter().map(|(_, stat)| &stat.formula).chain(studies.iter().flat_map(|it| it.kind.formulas()));
        formulas.for_each(|formula| note_questions(formula, &mut asks));
        Ok(Self {
            own_params: own_params.collect(),
            variants: written.variants.iter().map(|variant| Variant::new(&setup, variant)).collect::<Result<_>>()?,
            scenario,
            tree,
            sets,
            studies_vary_sets: options.studies_vary_sets,
            stats,
            studies,
            asks,
        })
    }

    /// With only `--set` in force.
    pub fn unvaried(&self) -> Result<Setup<'s>> {
        Ok(self.scenario.bind(&self.sets)?)
    }

    /// The param that a study moves.
    pub fn param(&self, name: &Expr) -> Result<Param> {
        Ok(self.unvaried()?.param(name)?)
    }

    pub fn needs(&self, formula: &Formula) -> Needs {
        Needs::of(formula, &self.tree.studies.stats)
    }

    pub fn probes(&self, positions: &[usize]) -> Vec<&'s Probe> {
        positions.iter().map(|&at| &self.tree.studies.probes[at]).collect()
    }

    /// The positions of the probes that its questions are about.
    pub fn asked_probes(&self) -> Vec<usize> {
        let questions = || self.tree.studies.questions.iter().zip(&self.asks);
        let is_asked = |&probe: &usize| questions().any(|(it, &asked)| asked && it.subject == Subject::Probe(probe));
        (0..self.tree.studies.probes.len()).filter(is_asked).collect()
    }

    /// One point for each variant, or one if there are none.
    pub fn base_points(&self) -> Vec<Point> {
        let variants = (0..self.variants.len().max(1)).map(|at| (at < self.variants.len()).then_some(at));
        variants.map(|variant| Point { variant, ..Point::default() }).collect()
    }

    pub fn variant_name(&self, point: &Point) -> Option<Name> {
        point.variant.map(|variant| self.variants[variant].name.clone())
    }

    pub fn variant_sets(&self, variant: Option<usize>, param: &Param) -> bool {
        variant.is_some_and(|at| self.variants[at].sets(param))
    }

    /// Whether the variant gives `param` one value whatever a study says, as `skill = skill + 2` does not.
    pub fn variant_pins(&self, variant: Option<usize>, param: &Param) -> bool {
        variant.is_some_and(|at| self.variants[at].pins(param))
    }

    /// For a report to quote.
    pub fn text(&self, span: Span) -> String {
        self.scenario.sources().snippet(span).split_whitespace().collect::<Vec<_>>().join(" ")
    }

    pub fn own_params(&self) -> impl Iterator<Item = &Param> {
        self.own_params.iter().map(|(param, _)| param)
    }

    /// Whether it is a param whose description starts with "Assumed", or a word like it.
    pub fn is_assumed(&self, id: GlobalId) -> bool {
        let opening = self.tree.global(id).description.get(.."assum".len());
        opening.is_some_and(|opening| opening.eq_ignore_ascii_case("assum")) && self.tree.param(id).is_some()
    }

    pub fn has_assumptions(&self) -> bool {
        self.tree.global_ids().any(|id| self.is_assumed(id))
    }

    pub fn is_fixed(&self, param: &Param) -> bool {
        self.sets.iter().any(|(fixed, _)| fixed == param)
    }

    /// Whether `--set` takes `param` out of a sweep or a balance. A variant that it overrules is named for that one
    /// value, so there it always does.
    pub fn is_settled(&self, param: &Param) -> bool {
        self.is_fixed(param) && (!self.studies_vary_sets || self.variants.iter().any(|variant| variant.sets(param)))
    }
}

fn sets(scenario: &Scenario, sets: &[study::Setting]) -> Result<Vec<Setting>> {
    let mut fixed = Vec::new();
    for set in sets {
        // A range may hold only once a later setting is made.
        let setup = scenario.bind(&fixed).or_else(|_| scenario.bind(&[]))?;
        let param = setup.param(&set.param)?;
        let value = setup.setting(&param, &set.value)?;
        fixed.push((param, value));
    }
    Ok(in_force(fixed))
}

fn note_questions(formula: &Formula, asks: &mut [bool]) {
    if let Form::Question(question) = formula.form {
        asks[question] = true;
    }
    formula.parts().into_iter().for_each(|part| note_questions(part, asks));
}
