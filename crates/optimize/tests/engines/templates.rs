//! A filled template against the plain compilation of the same point.

use std::sync::Arc;

use oddsmith_compile::{Constant, NoFiles, Options, Scenario, Setup, Spans, Template, Templates};
use oddsmith_optimize::{fill_in, simplify};
use oddsmith_program::Blame;

use super::generate::Generator;
use super::{SIMULATED, difference, interpret, seeds, simulate_as_it_is, solve};

fn scenario(text: &str) -> Scenario {
    Scenario::from_text("random.odds", text, &NoFiles).unwrap_or_else(|rejected| panic!("{:?}", rejected.errors))
}

/// Each point gives the scenario's first params their values.
fn setups<'s>(scenario: &'s Scenario, points: impl Iterator<Item = Vec<f64>>) -> Vec<Setup<'s>> {
    let params = scenario.bind(&[]).unwrap().params().unwrap();
    let bind = |point: Vec<f64>| {
        let settings = params.iter().zip(point).map(|(info, value)| (info.param.clone(), Constant::from_f64(value)));
        scenario.bind(&settings.collect::<Vec<_>>()).unwrap()
    };
    points.map(bind).collect()
}

fn templates_over(setups: &[Setup]) -> Templates {
    let mut spans = Spans::default();
    setups.iter().for_each(|setup| spans.widen(Spans::at(setup)));
    Templates::new(spans)
}

fn get(templates: &Templates, setup: &Setup) -> Option<Template> {
    templates.get(setup, &Options::default(), simplify)
}

/// How many points were compared, and how many of those had a template from another.
fn compare(seed: u64, rolls: bool) -> Result<[usize; 2], String> {
    let text = Generator::new(seed, rolls).scenario_with_params();
    let scenario = scenario(&text);
    let point = |at: u32| vec![f64::from(1 + at % 2 * 3), f64::from(1 + at / 6 % 2), f64::from(at % 6 * at) - 3.0];
    let setups = setups(&scenario, (0..12).map(point));
    // The last point may fall outside the spans.
    let (templates, mut met, mut counts) = (templates_over(&setups[..11]), Vec::new(), [0, 0]);
    for (at, setup) in setups.iter().enumerate() {
        let fault = |why: String| format!("seed {seed} at {:?}: {why}\n{text}", point(at as u32));
        let (shared, own) = (get(&templates, setup), get(&templates_over(&setups[..11]), setup));
        let spelt = |it: &Option<Template>| it.as_ref().map(|it| (it.program.to_string(), it.inputs.clone()));
        if spelt(&shared) != spelt(&own) {
            return Err(fault("the template depends on the points before".into()));
        }
        let Some(Template { program: template, inputs }) = shared else { continue };
        let filled = || if at % 3 == 0 { simplify(fill_in(&template, &inputs)) } else { fill_in(&template, &inputs) };
        let run = |program| if rolls { solve(program) } else { interpret(program, 1).map(Some) };
        let plain = setup.compile(&Options::default()).map_err(Into::into).and_then(run);
        match (plain, run(filled())) {
            (Err(failure), _) | (_, Err(failure)) if failure.blame == Blame::Outgrown => continue,
            (Ok(Some(plain)), Ok(Some(found))) => {
                let simulated = simulate_as_it_is(filled()).map_err(|failure| fault(format!("{failure:?}")))?;
                let why = difference(&plain, &found, 0.0).or(difference(&plain, &simulated, 1.0 / SIMULATED as f64));
                why.map_or(Ok(()), |why| Err(fault(why)))?;
            }
            (Ok(Some(_)), Err(failure)) | (Err(failure), Ok(Some(_))) => {
                return Err(fault(format!("only one of them fails: {:?}", failure.diagnostic)));
            }
            _ => continue,
        }
        counts[0] += 1;
        counts[1] += usize::from(met.iter().any(|other| Arc::ptr_eq(other, &template)));
        met.push(template);
    }
    Ok(counts)
}

#[test]
fn a_filled_template_has_the_odds_and_errors_of_a_plain_compilation() {
    let (mut compared, mut shared) = (0, 0);
    for seed in seeds(60) {
        let [points, reused] = compare(seed, seed % 2 == 0).unwrap_or_else(|why| panic!("{why}"));
        (compared, shared) = (compared + points, shared + reused);
    }
    assert!(compared > 6 * seeds(60).count() && 5 * shared > compared, "{shared} of {compared} shared a template");
}

#[test]
fn points_share_a_template_unless_a_param_shapes_the_trial() {
    let count = |trial: &str| {
        let scenario = scenario(&format!("param n = 1\n{trial}"));
        let setups = setups(&scenario, (1..=20).map(|n| vec![f64::from(n)]));
        let templates = templates_over(&setups);
        let mut found: Vec<_> = setups.iter().map(|setup| get(&templates, setup).unwrap().program).collect();
        found.dedup_by(|a, b| Arc::ptr_eq(a, b));
        found.len()
    };
    assert_eq!(count("record hit = d20 + 2 * n >= min(n + 5, 15)"), 1);
    assert_eq!(count("const hp = 10 + n / 1\nvar left = hp\nwhile left > 0 { left -= d6 }\nrecord left"), 1);
    assert_eq!(
        count("type Foe { hp = 1 }\nvar foes = [Foe(hp: n), Foe()]\nfoes[d2].hp -= 1\nrecord hp = foes[1].hp"),
        1
    );
    assert_eq!(count("record hits = count(5d20 >= n)"), 1);
    assert_eq!(count("const share = n / 20\nrecord hit = chance(share)"), 2);
    assert_eq!(count("record damage = if n > 7 { d8 } else { d6 }"), 2);
    assert_eq!(count("record damage = (n)d6"), 20);
    assert_eq!(count("record share = d6 / n"), 20);
}
