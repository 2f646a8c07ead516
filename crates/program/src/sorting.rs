//! Sorting.

use crate::to_real;

/// What [`crate::Expr::Order`] gives.
pub fn order(keys: &[i64], len: i64, real: bool) -> Vec<i64> {
    let mut order: Vec<usize> = (0..len.clamp(0, keys.len() as i64) as usize).collect();
    order.sort_by(|&a, &b| if real { to_real(keys[b]).total_cmp(&to_real(keys[a])) } else { keys[b].cmp(&keys[a]) });
    order.resize(keys.len(), 0);
    order.into_iter().map(|at| at as i64).collect()
}

/// The pairs of positions to put in order, one after another, to sort `count` items: Batcher's odd-even merges.
/// They do not depend on the values, so every trial can take the same steps.
pub fn exchanges(count: usize) -> Vec<(usize, usize)> {
    let mut pairs = Vec::new();
    for run in std::iter::successors(Some(1), |run| Some(run * 2)).take_while(|&run| run < count) {
        for gap in std::iter::successors(Some(run), |gap| Some(gap / 2)).take_while(|&gap| gap > 0) {
            let is_paired =
                |first: &usize| (first - gap % run) % (2 * gap) < gap && first / (2 * run) == (first + gap) / (2 * run);
            pairs.extend((gap % run..count - gap).filter(is_paired).map(|first| (first, first + gap)));
        }
    }
    pairs
}
