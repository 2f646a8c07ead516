//! From the syntax of a scenario to its typed tree.
//!
//! This is type inference by iteration to a fixed point. A [`Kind`] is a type, and the kinds form a lattice above
//! `Kind::Bottom`. A kind that is learnt late is joined into the [`facts`], and if the pass had read that
//! fact already, the whole scenario is checked again. Only the last pass's tree and mistakes count.
//!
//! In `var xs = []; let first = xs[1]; put(xs, Foe())`, the first pass finds nothing known of `first`, and then that
//! `xs` holds Foes. The second finds that `first` is a Foe, and changes nothing that it had read.
//!
//! `rules` says what each construct makes of parts that have been checked. `body` walks the text and applies them.

mod body;
mod context;
mod facts;
mod house;
mod rules;
mod scope;
mod setting;
mod study;

use oddsmith_syntax::ast::{self, Declared};
use oddsmith_syntax::{Diagnostic, Sources};

use crate::module::{MAIN, Modules, declared_twice};
use crate::survey::Survey;
use crate::tree::{Definition, Goal, Test, Tree};
use crate::{GlobalId, Kind, stale};
use context::Context;
pub use facts::Seen;
use facts::{Facts, Subject};
use scope::Stage;

/// Each pass takes a kind one step further back through the text, and real scenarios need two or three.
const MOST_PASSES: usize = 1_000;

/// What the command line adds.
#[derive(Default)]
pub struct Asked {
    pub sets: Vec<ast::Setting>,
    pub studies: Vec<ast::Study>,
    pub condition: Option<ast::Expr>,
}

pub fn check(sources: &Sources, modules: &Modules, survey: &Survey, asked: &Asked) -> (Tree, Vec<Diagnostic>) {
    let (tree, mut errors) = fixed_point(sources, modules, survey, asked, &mut Facts::default());
    if errors.is_empty() {
        errors.extend(stale::first_read(&tree));
    }
    (tree, errors)
}

/// The tree of text that is being typed, whatever its mistakes, and the kinds that were seen on the way.
pub fn draft(sources: &Sources, modules: &Modules, survey: &Survey) -> (Tree, Seen) {
    let mut facts = Facts::of_draft();
    let (tree, _) = fixed_point(sources, modules, survey, &Asked::default(), &mut facts);
    facts.see_variables();
    for id in modules.ids() {
        facts.see(tree.global(id).span, &facts.peek(Subject::Global(id)));
    }
    (tree, facts.seen.unwrap_or_default())
}

fn fixed_point(
    sources: &Sources,
    modules: &Modules,
    survey: &Survey,
    asked: &Asked,
    facts: &mut Facts,
) -> (Tree, Vec<Diagnostic>) {
    for pass in 1.. {
        facts.begin_pass();
        let mut cx = Context::new(sources, modules, survey, facts);
        all_but_uncalled(&mut cx, asked);
        let is_endless = refuse_endless_types(&mut cx);
        if let Some(span) = cx.facts.changed_at().filter(|_| !is_endless) {
            if pass < MOST_PASSES {
                continue;
            }
            cx.error(span, "the kind of this never settles", "give it a first value of the kind that it is to hold");
        }
        cx.tree.warnings = house::warnings(&cx);
        body::uncalled_functions(&mut cx);
        return cx.finish();
    }
    unreachable!("the last pass returns")
}

fn all_but_uncalled(cx: &mut Context, asked: &Asked) {
    let (modules, file) = (cx.modules, cx.modules.file(MAIN));
    for id in modules.ids() {
        body::global(cx, id);
    }
    setting::use_lines(cx);
    // Before the trial, which then sees every kind that a param is set to.
    study::foresee(cx, asked);
    cx.tree.trial = cx.in_stage(MAIN, Stage::Trial, |cx| body::statements(cx, &file.trial));
    for (name, span) in cx.scope.top_level() {
        let clash = modules.value_named(MAIN, &name).map(|id| &modules.declaration(id).name);
        clash.into_iter().for_each(|first| cx.report(declared_twice(first, span)));
    }
    cx.tree.goal = file.play.as_ref().and_then(|play| goal(cx, play));
    for (module, it) in modules.iter().enumerate() {
        for claim in &it.file.requirements {
            let claim =
                cx.in_stage(module, Stage::Constant, |cx| body::claim(cx, claim, "this requirement is not met"));
            rules::convert::refuse_rolls(cx, &claim.test);
            cx.tree.requirements.push(claim);
        }
        for test in &it.file.tests {
            let body = cx.in_stage(module, Stage::Test, |cx| body::block(cx, &test.body, false).0);
            cx.tree.tests.extend((module == MAIN).then(|| Test { name: test.name.clone(), span: test.span, body }));
        }
    }
    study::all(cx, asked);
}

fn goal(cx: &mut Context, play: &ast::Play) -> Option<Goal> {
    let (name, metrics) = (&play.metric.name, &cx.survey.metrics);
    let Some(metric) = metrics.iter().position(|metric| metric.name == *name && metric.keys.is_empty()) else {
        let error = Diagnostic::new(play.metric.span, format!("no plain metric is called `{name}`"));
        cx.report_unknown(
            name,
            error.suggest(name, metrics.iter().map(|it| &*it.name), "record the goal in every trial"),
        );
        return None;
    };
    let kind = cx.facts.kind(Subject::Metric(metric, 0));
    if metrics[metric].recording == ast::Recording::Each {
        let fix = format!("play for a total, as record {name} += ...");
        cx.error(play.span, "the goal has one value in each trial, and this has one for each event", fix);
    } else if kind.can_be_never() {
        let fix = "record a test, such as days <= 30, or give `never` a number";
        cx.error(play.span, "the goal needs a mean, and what can be `never` has none", fix);
    } else if !matches!(kind, Kind::Number | Kind::Truth | Kind::Bottom) {
        cx.error(
            play.span,
            "the goal needs a mean, so it is a number or a test",
            "record a test, such as ending == Won",
        );
    }
    Some(Goal { metric, maximize: play.maximize, span: play.span })
}

/// Refuses a type whose records can hold records of that type, and says whether there was one.
fn refuse_endless_types(cx: &mut Context) -> bool {
    fn held(kind: &Kind, found: &mut Vec<GlobalId>) {
        match kind {
            Kind::Record(of) if !found.contains(&of.id) => found.push(of.id),
            Kind::List(item, _) | Kind::Deck(item, _) => held(item, found),
            Kind::Mixed(options) => options.iter().for_each(|option| held(option, found)),
            _ => {}
        }
    }
    let is_type = |id: &GlobalId| matches!(cx.modules.declaration(*id).kind, Declared::Type(_));
    let holds_itself = |id: &GlobalId| {
        let (mut found, mut next) = (Vec::new(), Some(*id));
        for visited in 0.. {
            let Some(of) = next.and_then(|id| cx.modules.type_of(id)) else { break };
            (0..of.members.len()).for_each(|field| held(&cx.facts.peek(Subject::Field(of.id, field)), &mut found));
            next = found.get(visited).copied();
        }
        found.contains(id)
    };
    let Some(id) = cx.modules.ids().filter(is_type).find(holds_itself) else { return false };
    let name = &cx.modules.declaration(id).name;
    cx.tree.globals[id.0 as usize].definition = Definition::None;
    let message = format!("a record of {0} cannot hold another record of {0}", name.name);
    cx.error(name.span, message, "keep them all in one list, and let each hold the positions or names of the others");
    true
}
