//! Searches among a million settings or more. The search itself has its own tests, on more and harder grids.

use super::*;

/// Mean damage is the product of the four levels, over 100.
const LEVELS: &str = "
param a = 1; param b = 1; param c = 1; param e = 1
record damage = if d100 <= a { b * c * e } else { 0 }
";

fn found(studies: &str, options: &Options) -> (String, Stat) {
    let found = run(&format!("{LEVELS}{studies}"), options).base.remove(0).stats.remove(0);
    let search = found.search.as_ref().unwrap();
    assert!(search.out_of.is_some_and(|size| size >= 1e6 && search.tried as f64 <= 0.02 * size), "{search:?}");
    (listed(&search.winner), found)
}

#[test]
fn the_best_build_for_the_points() {
    // A product is greatest where each part costs the same.
    let studies = "require a + 2 * b + 3 * c + 6 * e <= 48, \"too dear\"
        stat best = max(mean(damage) for a in 1..40 for b in 1..40 for c in 1..40 for e in 1..40)";
    let (winner, best) = found(studies, &exact());
    assert_eq!(winner, "a = 12, b = 6, c = 4, e = 2");
    assert_finds(best.figure.estimate, 5.76);
}

#[test]
fn the_cheapest_build_that_is_good_enough_where_one_range_follows_another() {
    let studies = "stat cheapest = min(a + b + c + e for a in 1..70 for b in 1..a for c in 1..70 for e in 1..70
        if a + b + c + e < 30 if mean(damage) >= 6.25)";
    assert_eq!(found(studies, &exact()).0, "a = 5, b = 5, c = 5, e = 5");
}

#[test]
fn a_sampled_search_comes_within_noise_and_is_the_same_on_any_number_of_threads() {
    let studies = "stat best = max(mean(damage) for a in 1..40 for b in 1..40 for c in 1..40 for e in 1..40
        if a + 2 * b + 3 * c + 6 * e == 48)";
    let on = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).stack_size(64 << 20).build().unwrap();
        pool.install(|| found(studies, &sampled(100_000)))
    };
    let ((winner, best), (again, same)) = (on(1), on(3));
    assert_eq!((winner, best.figure.estimate), (again, same.figure.estimate));
    assert_finds(best.figure.estimate, 5.76);
}

#[test]
fn a_range_with_no_values_leaves_it_blank() {
    let studies = "stat best = max(mean(damage) for a in 1..1100 for b in 1..1000 for c in 5..1)";
    assert_eq!(figure(&run(&format!("{LEVELS}{studies}"), &exact()).base[0], "best"), None);
}
