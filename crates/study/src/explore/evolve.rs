//! Differential evolution (Storn and Price): a new place is an old one moved by the difference between two others.
//! The steps so take the size and the slant of the ridge that the population stands on.

use super::objective::{Fitness, Objective, Place};

/// It ends after so many generations in which its best did not improve.
const STALE_GENERATIONS: usize = 50;

/// Gives the best place that it reached.
pub fn evolve<E>(objective: &mut Objective<E>, places: Vec<Place>) -> Result<Place, E> {
    objective.judge(&places)?;
    let mut population: Vec<_> = places.into_iter().map(|place| (objective.fitness(&place), place)).collect();
    let (mut record, mut stale) = (None, 0);
    loop {
        population.sort_by(|a, b| a.0.before(b.0));
        let best = Some(population[0].0);
        (record, stale) = if best > record { (best, 0) } else { (record, stale + 1) };
        if stale > STALE_GENERATIONS || objective.is_spent() {
            return Ok(population.swap_remove(0).1);
        }
        let children: Vec<_> = (0..population.len()).map(|parent| child(objective, &population, parent)).collect();
        objective.judge(&children)?;
        for (parent, child) in children.into_iter().enumerate() {
            let child = (objective.fitness(&child), child);
            // Twins would leave no differences to step by. A tie moves on, so that a plateau can be crossed.
            if child.0 >= population[parent].0 && !population.contains(&child) {
                population[parent] = child;
            }
        }
    }
}

/// `population` is in order, best first.
fn child<E>(objective: &mut Objective<E>, population: &[(Fitness, Place)], parent: usize) -> Place {
    let own = &population[parent].1;
    let [leader, a, b] = [population.len().div_ceil(4), population.len(), population.len()]
        .map(|among| &population[objective.random.below(among)].1);
    // A whole step on every axis keeps a budget exactly spent. A few axes at a time suit params that act apart.
    let (pull, stride, share) = match objective.random.below(8) {
        0 => (objective.random.below(2) as f64, 1.0, 1.0),
        1 => (objective.random.fraction(), 0.4 + 0.6 * objective.random.fraction(), 0.25),
        _ => (objective.random.fraction(), 0.5 + 0.5 * objective.random.fraction(), 1.0),
    };
    let surely = objective.random.below(own.len());
    let position = |at: usize| {
        let axis = objective.axes[at];
        if at != surely && objective.random.fraction() >= share {
            own[at]
        } else if axis.is_ordered {
            let [own, leader, a, b] = [own, leader, a, b].map(|place| place[at] as f64);
            let moved = own + pull * (leader - own) + stride * (a - b);
            ((moved + objective.random.fraction()) as usize).min(axis.count - 1)
        } else {
            [own[at], own[at], leader[at], a[at], objective.random.below(axis.count)][objective.random.below(5)]
        }
    };
    (0..own.len()).map(position).collect()
}
