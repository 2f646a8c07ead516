//! Moves that both sides pick at once, against value iteration over matrix games that are solved by brute force.

#[allow(dead_code)]
mod common;

use common::{compile, solved};
use oddsmith_compile::Capacities;
use oddsmith_exact::{Budget, Played, Tactic, Unsolved, best_play};
use oddsmith_results::{Condition, Value};

const SQUARES: usize = 3;
const MOST_OPTIONS: usize = 3;

fn played(text: &str) -> Result<Played, Unsolved> {
    best_play(&compile(text, Capacities::default()), &Budget::FULL)
}

fn mistake(text: &str) -> String {
    let Err(Unsolved::Failed(failure)) = played(text) else { panic!("{text} has no mistake") };
    failure.diagnostic.message
}

/// On each square both sides pick. The pair gives a reward, and two squares that a coin picks between. The two
/// squares past the last end the game, and the second of them is worth 1.
struct Board {
    options: [[usize; 2]; SQUARES],
    cells: Vec<[usize; 3]>,
}

impl Board {
    /// Few different numbers make for ties and for options that others beat. Without rewards, play can go on for ever.
    fn new(mut seed: u64, has_rewards: bool) -> Self {
        let mut below = |bound: usize| {
            seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
            (seed >> 33) as usize % bound
        };
        let options = [(); SQUARES].map(|()| [(); 2].map(|()| (1 + below(MOST_OPTIONS + 1)).min(MOST_OPTIONS)));
        let mut cell = |_| match has_rewards {
            true => [below(3), below(SQUARES + 2), SQUARES + below(2)],
            false => [0, below(SQUARES + 2), below(SQUARES + 1)],
        };
        Self { options, cells: (0..SQUARES * MOST_OPTIONS * MOST_OPTIONS).map(&mut cell).collect() }
    }

    fn text(&self) -> String {
        format!(
            "const options = {:?}\nconst cells = {:?}\nvar square = 0\nvar gold = 0
            while square < {SQUARES} {{
              at once {{ let ours = choose(1..options[square + 1][1]); let theirs = oppose(1..options[square + 1][2]) }}
              let cell = (square * {MOST_OPTIONS} + ours - 1) * {MOST_OPTIONS} + theirs
              gold += cells[cell][1]
              square = cells[cell][1 + d2]
            }}
            record score = gold + (square > {SQUARES})
            play to maximize score",
            self.options, self.cells
        )
    }

    /// The values of the squares, rising from 0, if `worth` says what a square with such payoffs is worth.
    fn values(&self, worth: impl Fn(usize, &[Vec<f64>]) -> f64) -> Vec<f64> {
        let mut values = [vec![0.0; SQUARES + 1], vec![1.0]].concat();
        for _ in 0..2_000 {
            let before = values.clone();
            for (square, [rows, columns]) in self.options.into_iter().enumerate() {
                let payoff = |row: usize, column: usize| {
                    let [reward, heads, tails] = self.cells[(square * MOST_OPTIONS + row) * MOST_OPTIONS + column];
                    reward as f64 + (values[heads] + values[tails]) / 2.0
                };
                let row = |row| (0..columns).map(|column| payoff(row, column)).collect();
                values[square] = worth(square, &(0..rows).map(row).collect::<Vec<_>>());
            }
            if values == before {
                break;
            }
        }
        values
    }
}

/// The most that a mix of up to three rows can be sure of. It lies where two of the lines cross on which a row has no
/// chance or two columns pay alike.
fn value_of(payoffs: &[Vec<f64>]) -> f64 {
    let column = |at: usize| [0, 1, 2].map(|row: usize| payoffs[row.min(payoffs.len() - 1)][at]);
    let columns: Vec<[f64; 3]> = (0..payoffs[0].len()).map(column).collect();
    let ties = columns.iter().flat_map(|a| columns.iter().map(move |b| [0, 1, 2].map(|row| a[row] - b[row])));
    let lines: Vec<[f64; 3]> = [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]].into_iter().chain(ties).collect();
    let sure = |a: &[f64; 3], b: &[f64; 3]| {
        let cross = [(1, 2), (2, 0), (0, 1)].map(|(i, j)| a[i] * b[j] - a[j] * b[i]);
        let mix = cross.map(|weight| weight / cross.iter().sum::<f64>());
        let wins = columns.iter().map(|column| (0..3).map(|row| mix[row] * column[row]).sum());
        mix.iter().all(|chance| (0.0..=1.0).contains(chance)).then(|| wins.fold(f64::INFINITY, f64::min))
    };
    lines.iter().flat_map(|a| lines.iter().filter_map(|b| sure(a, b))).fold(f64::NEG_INFINITY, f64::max)
}

/// The chances that the tactic gives each option on a square. `None` if best play never gets there.
fn mix_on(tactic: &Tactic, square: usize) -> Option<[f64; MOST_OPTIONS]> {
    let here = Condition::OneOf(vec![Value::Number(square as f64)]);
    let rule = tactic.rules.iter().find(|rule| rule.conditions == [here.clone()])?;
    let chance = |option| rule.mix.iter().find(|(it, _)| *it == Value::Number(option)).map_or(0.0, |it| it.1);
    Some([1.0, 2.0, 3.0].map(chance))
}

#[test]
fn random_games_agree_with_brute_force_and_neither_side_gains_by_leaving_its_mix() {
    let mut mixed = 0;
    for seed in 0..60 {
        let board = Board::new(seed, true);
        let (text, values) = (board.text(), board.values(|_, payoffs| value_of(payoffs)));
        let (played, followed) = (played(&text).unwrap(), solved(&text).unwrap().1.distributions[0].mean);
        assert!((played.value - values[0]).abs() < 1e-10 && (followed - values[0]).abs() < 1e-10, "{text}");
        for (side, tactic) in played.tactics.iter().enumerate() {
            let against_the_best_reply = board.values(|square, payoffs| {
                let Some(mix) = mix_on(tactic, square) else { return value_of(payoffs) };
                let of_row = |row: &Vec<f64>| row.iter().zip(mix).map(|(payoff, chance)| payoff * chance).sum();
                let of_column = |at: usize| payoffs.iter().zip(mix).map(|(row, chance)| row[at] * chance).sum();
                match side {
                    0 => (0..payoffs[0].len()).map(of_column).fold(f64::INFINITY, f64::min),
                    _ => payoffs.iter().map(of_row).fold(f64::NEG_INFINITY, f64::max),
                }
            });
            assert!((against_the_best_reply[0] - values[0]).abs() < 1e-8, "{text}");
            mixed += usize::from(mix_on(tactic, 0).is_some_and(|mix| mix.iter().all(|&chance| chance < 1.0)));
        }
    }
    assert!(mixed >= 20, "only {mixed} mixes were tried");
}

#[test]
fn random_games_that_could_go_on_for_ever_are_right_or_refused() {
    let mut agreed = 0;
    for seed in 0..80 {
        let board = Board::new(seed, false);
        let (text, want) = (board.text(), board.values(|_, payoffs| value_of(payoffs))[0]);
        // The twin counts a game with no end as lost. Where the opponent could see to that alone, the two may differ.
        let ends = Board {
            cells: board.cells.iter().map(|it| it.map(|to| if to == SQUARES { to + 1 } else { to })).collect(),
            ..board
        };
        if ends.values(|_, payoffs| value_of(payoffs))[..SQUARES].iter().all(|&value| value > 1.0 - 1e-9)
            && let Ok(played) = played(&text)
        {
            assert!((played.value - want).abs() < 1e-9 + played.error, "{text}\n{} and not {want}", played.value);
            agreed += 1;
        }
    }
    assert!(agreed >= 50, "only {agreed} were solved");
}

#[test]
fn in_a_standoff_the_player_has_to_move() {
    // Whoever draws first is the less likely to win: 1 in 4, or 1 in 2 if both draw together.
    let text = "var ours = false\nvar theirs = false
        while not ours and not theirs { at once { ours = choose(false, true); theirs = oppose(false, true) } }
        record wins = d4 <= 2 - ours + theirs\nplay to maximize wins";
    assert!((played(text).unwrap().value - 0.25).abs() < 1e-12);
}

#[test]
fn a_game_whose_best_play_is_only_a_limit_is_refused() {
    // The less often the runner runs, the likelier they are to get home, but never running gets them nowhere.
    let text = "var runs = false\nvar throws = false
        while not runs and not throws { at once { runs = choose(false, true); throws = oppose(false, true) } }
        record home = runs != throws\nplay to maximize home";
    match played(text) {
        // A bound that is wide enough would be honest too.
        Ok(played) => assert!(1.0 - played.value <= played.error + 1e-12, "{}", played.value),
        Err(_) => assert!(mistake(text).contains("does not settle")),
    }
}

#[test]
fn open_decisions_and_secret_ones_share_a_loop() {
    // Matching pennies pays 3 or -1, and so 1 on average, with a second chance half the time. Quitting pays 1.5.
    let text = "var gold = 0
        while true {
          if choose(false, true) { gold += 1.5; break }
          at once { let theirs = oppose(1, 2); let ours = choose(1, 2, 3) }
          gold += if ours == theirs { 3 } else { -1 }
          if d2 == 1 { break }
        }
        record gold\nplay to maximize gold";
    let played = played(text).unwrap();
    assert!((played.value - 2.0).abs() < 1e-12);
    let uses: Vec<_> = played.tactics[1].uses.iter().map(|it| (it.share, it.is_never_worth_it)).collect();
    assert_eq!(uses, [(0.5, false), (0.5, false), (0.0, true)]);
    assert!(played.tactics.iter().all(|tactic| !tactic.sees_the_other));
}

#[test]
fn a_pick_that_is_seen_is_marked() {
    let played = played("let a = choose(1, 2)\nlet b = oppose(1, 2)\nrecord x = a == b\nplay to maximize x").unwrap();
    assert_eq!(played.tactics.iter().map(|tactic| tactic.sees_the_other).collect::<Vec<_>>(), [false, true]);
}
