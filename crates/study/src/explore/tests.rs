//! Grids of a million places or more, whose best is known by design or by dynamic programming.

use std::convert::Infallible;

use rayon::prelude::*;

use super::*;

/// Under 2% of a million.
const RUNS: usize = 15_000;

type Landscape = dyn Fn(&[f64]) -> Fitness + Sync;

struct Problem {
    name: &'static str,
    axes: Vec<Axis>,
    fitness: Box<Landscape>,
    best: f64,
}

fn problem(
    name: &'static str,
    counts: &[usize],
    best: f64,
    fitness: impl Fn(&[f64]) -> Fitness + Sync + 'static,
) -> Problem {
    assert!(counts.iter().product::<usize>() >= 1_000_000, "{name} is too small");
    let axes = counts.iter().map(|&count| Axis { count, is_ordered: true }).collect();
    Problem { name, axes, fitness: Box::new(fitness), best }
}

fn sum(count: usize, term: impl Fn(usize) -> f64) -> f64 {
    (0..count).map(term).sum()
}

/// Points buy levels, whose worth comes in uneven steps and multiplies. With `is_exact`, all must be spent.
fn point_buy(name: &'static str, params: usize, levels: usize, budget: usize, is_exact: bool) -> Problem {
    const COSTS: [usize; 8] = [2, 3, 5, 4, 1, 7, 3, 2];
    let worth = |at: usize, level: usize| {
        (1.0 + (level + level / (2 + at % 3) * (1 + at % 2)) as f64 * COSTS[7 - at] as f64 / 9.0).ln()
    };
    let mut best = vec![if is_exact { f64::NEG_INFINITY } else { 0.0 }; budget + 1];
    best[0] = 0.0;
    for at in 0..params {
        let with = |points: usize, level: usize| Some(best[points.checked_sub(level * COSTS[at])?] + worth(at, level));
        best = (0..=budget)
            .map(|points| (0..levels).filter_map(|level| with(points, level)).fold(f64::MIN, f64::max))
            .collect();
    }
    problem(name, &vec![levels; params], best[budget], move |x| {
        match sum(params, |at| x[at] * COSTS[at] as f64) - budget as f64 {
            over if over > 0.0 || (is_exact && over < 0.0) => Fitness::Infeasible(-over.abs()),
            _ => Fitness::Feasible(sum(params, |at| worth(at, x[at] as usize))),
        }
    })
}

fn problems() -> Vec<Problem> {
    use Fitness::Feasible;
    const TOP: [f64; 8] = [7.0, 2.0, 9.0, 4.0, 0.0, 6.0, 3.0, 8.0];
    let off = |x: &[f64], scale: f64| sum(x.len(), |at| (x[at] - TOP[at] * scale).powi(2));
    let goals =
        |x: &[f64]| [x[0] * x[1] / (x[2] + 9.0), x[0] + 2.0 * x[1] + x[2], (x[0] + 1.0) / (x[1] + 1.0) + x[2].sqrt()];
    let mut kits = problem("a kit for each build", &[12, 20, 20, 20, 20], 11.0, |x| {
        Feasible(x[0] * 5.0 % 12.0 - sum(4, |at| (x[at + 1] - (x[0] * TOP[at] + 3.0) % 20.0).powi(2)) / 20.0)
    });
    kits.axes[0].is_ordered = false;
    vec![
        problem("a bowl", &[100; 8], 0.0, move |x| Feasible(-off(x, 9.0))),
        problem("a slanting ridge", &[30; 6], 0.0, |x| {
            Feasible(-sum(6, |at| sum(at + 1, |before| x[before] - 3.0 * TOP[before]).powi(2) * (1 + at * at) as f64))
        }),
        problem("Rosenbrock's valley", &[41; 4], 0.0, |x| {
            let y = |at: usize| x[at] / 10.0 - 2.0;
            Feasible(-sum(3, |at| 100.0 * (y(at + 1) - y(at) * y(at)).powi(2) + (1.0 - y(at)).powi(2)))
        }),
        problem("Rastrigin's hills", &[51; 5], 0.0, |x| {
            let hill = |y: f64| y * y + 10.0 - 10.0 * (std::f64::consts::TAU * y).cos();
            Feasible(-sum(5, |at| hill((x[at] - 5.0 * TOP[at]) / 5.0)))
        }),
        problem("a broad hill and a higher narrow one", &[100; 3], 12.0, move |x| {
            Feasible((10.0 - sum(3, |at| (x[at] - 30.0).powi(2)) / 500.0).max(12.0 - off(x, 9.0) / 40.0))
        }),
        problem("terraces", &[10; 6], 0.0, move |x| Feasible(-(off(x, 1.0) / 3.0).ceil())),
        problem("three goals", &[100; 3], 0.0, move |x| {
            Feasible(-sum(3, |at| (goals(x)[at] / goals(&[37.0, 61.0, 23.0])[at] - 1.0).powi(2)))
        }),
        kits,
        point_buy("a tight budget", 8, 12, 60, false),
        point_buy("a loose budget", 6, 10, 110, false),
        point_buy("a budget to spend exactly", 7, 20, 150, true),
    ]
}

#[test]
fn the_best_is_found_in_nine_seeds_of_ten() {
    for Problem { name, axes, fitness, best } in problems() {
        let fitness = |place: &Place| fitness(&place.iter().map(|&at| at as f64).collect::<Vec<_>>());
        let finds = |&seed: &u64| {
            let verdict = |fitness| Verdict { fitness, took_a_run: matches!(fitness, Fitness::Feasible(_)) };
            let mut judge = |places: &[Place]| Ok::<_, Infallible>(places.iter().map(fitness).map(verdict).collect());
            let mut objective = Objective::new(&axes, RUNS, seed, &mut judge);
            let Ok(()) = search(&mut objective, &[]);
            assert!(objective.tried() <= RUNS);
            fitness(&objective.ranking()[0]) >= Fitness::Feasible(best - 1e-9)
        };
        let found = (1..=10u64).into_par_iter().filter(finds).count();
        assert!(found >= 9, "{name}: found in {found} seeds of 10");
    }
}

#[test]
fn noisy_verdicts_lead_to_within_noise_of_the_best_in_nine_seeds_of_ten() {
    // The standard error in the last of five rounds. Each earlier round has twice that of the next.
    let errors = [("a bowl", 20.0), ("a slanting ridge", 10.0), ("a tight budget", 0.005), ("terraces", 0.2)];
    for Problem { name, axes, fitness, best } in problems() {
        let Some(&(_, error)) = errors.iter().find(|(noisy, _)| *noisy == name) else { continue };
        let fitness = |place: &Place| fitness(&place.iter().map(|&at| at as f64).collect::<Vec<_>>());
        let comes_near = |&seed: &u64| {
            let (mut leaders, mut random) = (Vec::new(), Random::new(!seed));
            for round in 0..5 {
                let mut verdict = |fitness| match fitness {
                    Fitness::Feasible(score) => {
                        let noise = random.normal() * error * f64::from(16 >> round);
                        Verdict { fitness: Fitness::Feasible(score + noise), took_a_run: true }
                    }
                    infeasible => Verdict { fitness: infeasible, took_a_run: false },
                };
                let mut judge =
                    |places: &[Place]| Ok::<_, Infallible>(places.iter().map(fitness).map(&mut verdict).collect());
                let mut objective = Objective::new(&axes, runs_in(round, RUNS), seed, &mut judge);
                let Ok(()) = if round == 0 { search(&mut objective, &[]) } else { refine(&mut objective, &leaders) };
                leaders = objective.ranking();
            }
            // Two figures this near are too close to call.
            fitness(&leaders[0]) >= Fitness::Feasible(best - 1.96 * 2f64.sqrt() * error)
        };
        let near = (1..=10u64).into_par_iter().filter(comes_near).count();
        assert!(near >= 9, "{name}: within noise in {near} seeds of 10");
    }
}
