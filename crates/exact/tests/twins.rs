//! Every way of drawing a pool or a hand, against running the interpreter on each way that it can fall.
//!
//! How a pool is drawn depends on how it is read, so each read is tried alone and along with others.

#[allow(dead_code)]
mod common;

use std::collections::BTreeMap;

use common::{compile, solved};
use oddsmith_compile::Capacities;
use oddsmith_program::Interpreter;

/// Lists of faces or cards, with their probabilities.
type Falls = BTreeMap<Vec<i64>, f64>;

/// The sorted pools of `dice` dice. A die that shows `explodes` adds a die from `again`, beside it or into it.
fn pools(dice: usize, first: &[i64], again: &[i64], explodes: i64, compounds: bool) -> Falls {
    let (mut done, mut going) = (Falls::new(), BTreeMap::from([((Vec::new(), dice, 0), 1.0)]));
    while !going.is_empty() {
        for ((pool, left, chain), chance) in std::mem::take(&mut going) {
            if left == 0 {
                *done.entry(pool).or_default() += chance;
                continue;
            }
            let faces = if chain == 0 { first } else { again };
            for &face in faces.iter().filter(|_| chance > 1e-13) {
                let mut pool: Vec<i64> = pool.clone();
                if !(compounds && face == explodes) {
                    pool.push(if compounds { chain + face } else { face });
                }
                pool.sort_unstable();
                let next = if face == explodes { (pool, left, chain + face) } else { (pool, left - 1, 0) };
                *going.entry(next).or_default() += chance / faces.len() as f64;
            }
        }
    }
    done
}

fn plain(dice: usize, faces: &[i64]) -> Falls {
    pools(dice, faces, &[], i64::MAX, false)
}

/// Any of `sizes` as likely as the next.
fn some(sizes: std::ops::RangeInclusive<usize>, faces: &[i64]) -> Falls {
    let share = 1.0 / sizes.clone().count() as f64;
    sizes.flat_map(|dice| plain(dice, faces)).map(|(pool, chance)| (pool, chance * share)).collect()
}

/// `bindings` give each name its random form, its fixed form with `_` for the list, and how it can fall.
fn check(setup: &str, bindings: &[(&str, &str, &str, Falls)], reads: &[&str]) {
    let mut fixed = vec![(setup.to_string(), 1.0)];
    for (name, _, form, falls) in bindings {
        let bind = |(text, so_far): &(String, f64)| -> Vec<(String, f64)> {
            let line = |list| format!("{text}\nlet {name} = {}", form.replace('_', &format!("{list:?}")));
            falls.iter().map(|(list, chance)| (line(list), so_far * chance)).collect()
        };
        fixed = fixed.iter().flat_map(bind).collect();
    }
    let records: String = reads.iter().enumerate().map(|(at, read)| format!("\nrecord m{at} = 0 + ({read})")).collect();
    let run = |(text, chance): (String, f64)| {
        let program = compile(&(text + &records), Capacities::default());
        let mut interpreter = Interpreter::new(&program);
        interpreter.trial(0).unwrap();
        (interpreter.recorded.iter().map(|record| record.value).collect::<Vec<i64>>(), chance)
    };
    let table: Vec<(Vec<i64>, f64)> = fixed.into_iter().map(run).collect();

    let random: String = bindings.iter().map(|(name, form, ..)| format!("\nlet {name} = {form}")).collect();
    for (a, b) in (0..reads.len()).flat_map(|a| [0, 1, 3, 7].map(|step| (a, (a + step) % reads.len()))) {
        let text = format!("{setup}{random}\nrecord both = 1000 * ({}) + ({})", reads[a], reads[b]);
        let mut gaps: BTreeMap<i64, f64> = BTreeMap::new();
        table.iter().for_each(|(values, chance)| *gaps.entry(1000 * values[a] + values[b]).or_default() += chance);
        for outcome in &solved(&text).unwrap_or_else(|error| panic!("{text}\n{error:?}")).1.distributions[0].outcomes {
            *gaps.entry(outcome.value as i64).or_default() -= outcome.probability;
        }
        assert!(gaps.values().all(|gap| gap.abs() < 1e-10), "{text}\n{gaps:?}");
    }
}

const OF_ONE: [&str; 14] = [
    "a",
    "highest(a, 2)",
    "if len(a) > 0 { a[1] } else { 0 }",
    "if len(a) > 1 { a[2] } else { 0 }",
    "lowest(a, 1)",
    "count(a >= 2)",
    "count(a == 1)",
    "len(a)",
    "lowest(highest(a, 3), 2)",
    "count(highest(a, 2) == 2)",
    "count(lowest(a, 2) in 2..3)",
    "count(a == highest(a, 1) + 0)",
    "sum(i * a[i] for i in 1..len(a))",
    "highest(pool(a, 2), 2)",
];

#[test]
fn one_pool() {
    let wide: Vec<i64> = (1..=12).collect();
    for (form, falls) in [
        ("4d3", plain(4, &[1, 2, 3])),
        ("2d12", plain(2, &wide)),
        ("3d[-1, 2, 2, 900]", plain(3, &[-1, 2, 2, 900])),
        ("(d4 - 1)d3", some(0..=3, &[1, 2, 3])),
        ("if d2 == 1 { 2d3 } else { 3d3 }", some(2..=3, &[1, 2, 3])),
    ] {
        check("", &[("a", form, "pool(_)", falls)], &OF_ONE);
    }
}

#[test]
fn one_exploding_pool() {
    let die = [1, 1, 1, 1, 1, 2, 2, 2, 2, 3];
    for (form, falls) in [
        (format!("2d{die:?}!"), pools(2, &die, &die, 3, false)),
        (format!("2d{die:?}!!"), pools(2, &die, &die, 3, true)),
        (format!("2d{die:?}rr1!"), pools(2, &die[5..], &die, 3, false)),
    ] {
        check("", &[("a", &form, "pool(_)", falls)], &OF_ONE);
    }
}

#[test]
fn two_pools() {
    let reads = [
        "count(a[i] > b[i] for i in 1..min(len(a), len(b)))",
        "count(a[i] == b[i] for i in 1..min(len(a), len(b)))",
        "sum(i * max(0, a[i] - b[i]) for i in 1..min(len(a), len(b)))",
        "sum(a[i] - (if i <= len(b) { b[i] } else { 1 }) for i in 1..len(a))",
        "sum(max(0, count(a == face) - count(b == face)) for face in 1..3)",
        "highest(pool(a, b), 3)",
        "lowest(pool(a, b), 2)",
        "count(pool(highest(a, 2), b) >= 2)",
        "max(pool(a, b, 2))",
    ];
    let other = ("b", "3d[0, 2, 2, 3]", "pool(_)", plain(3, &[0, 2, 2, 3]));
    check("", &[("a", "4d3", "pool(_)", plain(4, &[1, 2, 3])), other.clone()], &reads);
    check("", &[("a", "(d5 - 1)d2", "pool(_)", some(0..=4, &[1, 2])), other], &reads);
}

/// Every list of `len` independent items.
fn ordered(len: usize, faces: &[i64]) -> Falls {
    (0..len).fold(Falls::from([(Vec::new(), 1.0)]), |shorter, _| {
        let mut longer = Falls::new();
        for ((list, chance), face) in shorter.iter().flat_map(|fall| faces.iter().map(move |face| (fall, face))) {
            *longer.entry([&list[..], &[*face]].concat()).or_default() += chance / faces.len() as f64;
        }
        longer
    })
}

/// Most of these are blind to the order of a list, and the rest only look so.
const OF_A_LIST: [&str; 22] = [
    "count(all(y < x for y in a if y != 2) for x in a)",
    "count(any(y > x for y in a if y < 3) for x in a)",
    "sum(i * sorted(a)[i] for i in 1..len(a))",
    "max(count(x == y for y in a) for x in a)",
    "count(a[i] == a[j] for i in 1..len(a) for j in 1..len(a) if i < j)",
    "count(a[i] < a[j] for i in 1..len(a) for j in 1..len(a) if i < j)",
    "sum(max(x - y, 0) for x in a for y in a)",
    "highest(pool(x for x in a if x != 2), 2)",
    "count(x == max(a) for x in a)",
    "all(x mod 2 == a[1] mod 2 for x in a)",
    "any(a[i] != a[i + 1] for i in 1..len(a) - 1)",
    "count(all(x >= y for y in a) for x in a)",
    "count(all(a[j] != a[i] for j in 1..i - 1) for i in 1..len(a))",
    "min(10 * count(a == x) + x for x in a)",
    "sum(y * y for y in [x + 1 for x in a if x > 1])",
    "sum(count(a == face) * count(a == face + 1) for face in 1..3)",
    "lowest(pool(a, 2), 2)",
    "count(a[i] == a[j] for i in 1..len(a) for j in 2..len(a))",
    "max(sum(a) - 2 * x for x in a)",
    "sorted(x mod 2 for x in a)[2] + sorted(a)[2]",
    "sum(count(y > x for y in a) * x for x in a)",
    "count(count(y == x for y in a) >= 2 for x in a) + a[2]",
];

#[test]
fn a_list_of_alike_rolls() {
    let either = |a: Falls, b: Falls| a.into_iter().chain(b).map(|(list, chance)| (list, chance / 2.0)).collect();
    let own = "fn own() { var n = 1; while n < 3 and d2 == 1 { n += 1 }; n }";
    for (form, falls) in [
        ("[d3 for i in 1..4]", ordered(4, &[1, 2, 3])),
        ("[own() for i in 1..4]", ordered(4, &[1, 1, 2, 3])),
        ("[sum(2d2) - 1 for i in 1..3 + d2]", either(ordered(4, &[1, 2, 2, 3]), ordered(5, &[1, 2, 2, 3]))),
        (
            "if d2 == 1 { [max(d2, d2) for i in 1..4] } else { [3, 1] }",
            either(ordered(4, &[1, 2, 2, 2]), [(vec![3, 1], 1.0)].into()),
        ),
    ] {
        check(own, &[("a", form, "_", falls)], &OF_A_LIST);
    }
}

#[test]
fn dice_that_are_listed_and_read_in_no_order() {
    check("", &[("a", "[die for die in 4d[1, 2, 3, 40]]", "sorted(_)", plain(4, &[1, 2, 3, 40]))], &OF_A_LIST);
}

#[test]
fn a_list_that_is_rolled_again_until_it_passes() {
    let mut falls = ordered(4, &[1, 2, 3]);
    falls.retain(|list, _| list.iter().filter(|&&item| item == 3).count() >= 2);
    let passes: f64 = falls.values().sum();
    falls.values_mut().for_each(|chance| *chance /= passes);
    for body in [
        "var a = roll_all(); while count(a == 3) < 2 { a = roll_all() }; a",
        "var a = [1, 1, 1, 1]; var done = false; while not done { a = roll_all(); done = count(a == 3) >= 2 }; a",
        "var a = roll_all(); if count(a == 3) < 2 { while true { a = roll_all(); if count(a == 3) > 1 { break } } }; a",
    ] {
        let setup = format!("fn roll_all() {{ [d3 for i in 1..4] }}\nfn passing() {{ {body} }}");
        let reads = ["sum(a)", "sorted(a)[3]", "count(a == 1)", "a[1] - a[4]", "max(x mod 3 for x in a)"];
        check(&setup, &[("a", "passing()", "_", falls.clone())], &reads);
    }
}

#[test]
fn pools_of_several_sorts_of_dice() {
    let reads = [
        "sum(i * pool(a, b)[i] for i in 1..5)",
        "pool(a, b)[2] - pool(a, b)[4]",
        "highest(pool(lowest(a, 2), b), 3)",
        "count(a[i] > b[i] for i in 1..3) + count(a == 3)",
        "count(a[i] == b[i] for i in 1..3) + highest(b, 2)",
        "count(pool(a, b) == 2) + pool(a, b)[1] * pool(a, b)[3]",
    ];
    let a = ("a", "3d3", "pool(_)", plain(3, &[1, 2, 3]));
    check("", &[a.clone(), ("b", "3d[0, 2, 2, 4]", "pool(_)", plain(3, &[0, 2, 2, 4]))], &reads);
    check("", &[a, ("b", "pool(d3 for i in 1..3)", "pool(_)", plain(3, &[1, 2, 3]))], &reads);
}

/// Every way to draw so many of `cards`, in order.
fn dealt(len: usize, cards: &[i64]) -> Falls {
    let mut falls = Falls::new();
    let places = ordered(len, &Vec::from_iter(0..cards.len() as i64)).into_keys();
    let hands = Vec::from_iter(places.filter(|places| (1..len).all(|at| !places[..at].contains(&places[at]))));
    for places in &hands {
        *falls.entry(places.iter().map(|&at| cards[at as usize]).collect()).or_default() += 1.0 / hands.len() as f64;
    }
    falls
}

#[test]
fn cards_are_read_as_a_list_is() {
    let cards = [1, 1, 2, 2, 3, 5];
    check(&format!("var pile = deck({cards:?})"), &[("a", "draw(pile, 4)", "_", dealt(4, &cards))], &OF_A_LIST);
}

#[test]
fn two_hands_from_one_deck() {
    let cards = [1, 1, 1, 2, 2, 3, 3];
    let reads = [
        "max(a[1], a[2]) - max(a[3], a[4], a[5])",
        "(a[1] + a[3]) * (a[2] + a[4]) + a[5]",
        "count(a[i] == a[j] for i in 1..2 for j in 3..5)",
        "min(a[1], a[2], a[3]) * a[4] - a[5]",
        "(a[1] + a[2]) * (a[3] + a[4])",
    ];
    check(&format!("var pile = deck({cards:?})"), &[("a", "draw(pile, 5)", "_", dealt(5, &cards))], &reads);
}

#[test]
fn tallies_that_rolls_add_to() {
    // Each of 50 faces is missed by 30 rolls with the same chance.
    let missed = 50.0 * (49.0f64 / 50.0).powi(30);
    for (first, change, test) in [("0", "+= 1", "== 0"), ("false", "= true", "== false"), ("7", "= 3", "== 7")] {
        let text = format!("var seen = [{first} for i in 1..50]\nrepeat 30 {{ seen[d50] {change} }}");
        common::assert_means(&format!("{text}\nrecord missed = count(seen {test})"), &[missed]);
    }
}

/// A fight whose rounds are cut into phases, against following it a round at a time.
#[test]
fn a_fight_in_turns() {
    let text = "var foe = 40\nvar hero = 24\nvar dealt = 0\nvar rounds = 0
        while foe > 0 and hero > 0 {
          rounds += 1
          if d2 == 1 { let blow = min(foe, d4); foe -= blow; dealt += blow }
          if d2 == 1 { foe = max(0, foe - d6) }
          if foe > 0 and d3 > 1 { hero = max(0, hero - d6) }
          if hero > 0 and d3 == 1 { foe = max(0, foe - d4) }
        }
        record won = foe == 0\nrecord dealt\nrecord rounds\nrecord squared = dealt * dealt";
    let sum = format!("{}\nrecord mixed = 2 * dealt - 3 * rounds + 1", &text[..text.find("record").unwrap()]);
    // For each state, its chance, and the sums of that times `dealt` and times its square.
    type States = BTreeMap<[i64; 2], [f64; 3]>;
    let turn = |states: States, (side, hits, sides): (usize, f64, i64), needs: Option<usize>, counts: bool| {
        let mut next = States::new();
        for (state, [chance, sum, squares]) in states {
            let hits = if needs.is_some_and(|side| state[side] == 0) { 0.0 } else { hits };
            for roll in 0..=sides {
                let (share, mut after) = (if roll == 0 { 1.0 - hits } else { hits / sides as f64 }, state);
                after[side] = (state[side] - roll).max(0);
                let gain = if counts { (state[side] - after[side]) as f64 } else { 0.0 };
                let moments = [chance, sum + gain * chance, squares + 2.0 * gain * sum + gain * gain * chance];
                next.entry(after).or_default().iter_mut().zip(moments).for_each(|(own, more)| *own += share * more);
            }
        }
        next
    };
    let (mut going, mut means) = (States::from([([40, 24], [1.0, 0.0, 0.0])]), [0.0; 4]);
    for round in 1..=80 {
        going = turn(turn(going, (0, 0.5, 4), None, true), (0, 0.5, 6), None, false);
        going = turn(turn(going, (1, 2.0 / 3.0, 6), Some(0), false), (0, 1.0 / 3.0, 4), Some(1), false);
        for ([foe, _], [chance, sum, squares]) in going.extract_if(.., |state, _| state.contains(&0)) {
            let more = [if foe == 0 { chance } else { 0.0 }, sum, f64::from(round) * chance, squares];
            means.iter_mut().zip(more).for_each(|(mean, more)| *mean += more);
        }
    }
    common::assert_means(text, &means);
    common::assert_means(&sum, &[2.0 * means[1] - 3.0 * means[2] + 1.0]);
}

#[test]
fn a_hand_of_cards() {
    let cards = [10, 10, 11, 20, 21, 21, 32];
    let reads = [
        "sum(hand)",
        "max(hand)",
        "min(card mod 10 for card in hand)",
        "all(card mod 10 == hand[1] mod 10 for card in hand)",
        "max(count(floor(card / 10) == rank for card in hand) for rank in 1..3)",
        "any(hand == 21)",
        "count(hand == max(hand))",
        "sum(abs(card - hand[1]) for card in hand)",
        "hand[2] - hand[3]",
        "max(card - hand[1] for card in hand)",
    ];
    check(&format!("var pile = deck({cards:?})"), &[("hand", "draw(pile, 3)", "_", dealt(3, &cards))], &reads);
}

#[test]
fn two_sorted_hands_that_are_paired() {
    let cards = [-1, 2, 2, 3, 5, 5];
    let paired = |score: &str| {
        let [x, y] = ["sorted(a[1..3])[i]", "sorted(a[4..6])[i]"];
        format!("sum({} for i in 1..3)", score.replace('x', x).replace('y', y).replace("MOST", "max"))
    };
    let reads = ["x > y", "i * MOST(0, x - y)", "x * y", "(x == y) + 2 * (x < y)", "x * (x > y) - y"].map(paired);
    for cards in [cards, cards.map(|card| card + 2)] {
        let setup = format!("var pile = deck({cards:?})");
        check(&setup, &[("a", "draw(pile, 6)", "_", dealt(6, &cards))], &reads.each_ref().map(String::as_str));
    }
}

/// The mean of what `read` makes of every way for dice with these `sides` to fall.
fn mean_over(sides: &[i64], read: impl Fn(&[i64]) -> i64) -> f64 {
    let (ways, mut faces) = (sides.iter().product::<i64>(), vec![0; sides.len()]);
    let of_way = |way: i64| {
        sides.iter().zip(&mut faces).fold(way, |left, (sides, face)| {
            *face = 1 + left % sides;
            left / sides
        });
        read(&faces)
    };
    (0..ways).map(of_way).sum::<i64>() as f64 / ways as f64
}

/// There are enough for the highest, the total or the place of the lowest to be guessed first.
#[test]
fn unlike_dice_that_are_each_compared_with_them_all() {
    let sides = [3, 3, 3, 3, 5, 5, 3, 3, 3, 3, 3];
    let bonus = |faces: &[i64]| Vec::from_iter((0..).zip(faces).map(|(at, face)| 3 * face + at % 7));
    let start = format!("const sides = {sides:?}\nvar a = [3 * d(sides[i]) + (i - 1) mod 7 for i in 1..11]");
    type Read = fn(Vec<i64>) -> i64;
    let reads: [(&str, Read); 3] = [
        ("record n = count(a == max(a))", |a| a.iter().filter(|&x| Some(x) == a.iter().max()).count() as i64),
        ("record n = count(11 * x > sum(a) for x in a)", |a| {
            a.iter().filter(|&x| 11 * x > a.iter().sum()).count() as i64
        }),
        ("a[argmin(a)] = 12\nassert min(a) > 2\nrecord n = sum(i * (a[i] > 8) for i in 1..11)", |mut a| {
            let lowest = (0..11).min_by_key(|&at| a[at]).unwrap();
            a[lowest] = 12;
            (1..).zip(a).map(|(at, x)| at * i64::from(x > 8)).sum()
        }),
    ];
    for (text, read) in reads {
        common::assert_means(&format!("{start}\n{text}"), &[mean_over(&sides, |faces| read(bonus(faces)))]);
    }
}

#[test]
fn dice_that_share_a_roll() {
    let text = "let bonus = d2\nlet size = 2 * d2
        let a = sorted(d(size) * bonus + bonus for i in 1..7)\nrecord n = a[2] * a[5] + size";
    let mean = |(bonus, size): (i64, i64)| {
        mean_over(&[size; 7], |faces| {
            let mut a = Vec::from_iter(faces.iter().map(|face| face * bonus + bonus));
            a.sort_unstable();
            a[5] * a[2] + size
        })
    };
    common::assert_means(text, &[[(1, 2), (1, 4), (2, 2), (2, 4)].map(mean).iter().sum::<f64>() / 4.0]);
}

#[test]
fn cards_that_a_loop_tells_apart_less_than_what_came_before() {
    let cards = [10, 11, 12, 20, 21, 31];
    for (test, stops) in [
        ("c mod 10 == first mod 10", (|c, first| c % 10 == first % 10) as fn(i64, i64) -> bool),
        ("first < c", |c, first| first < c),
        ("c >= 20", |c, _| c >= 20),
        ("c mod 10 == 1 and c > first", |c, first| c % 10 == 1 && c > first),
    ] {
        let of_deal = |(deal, chance): (Vec<i64>, f64)| {
            let drawn = deal[1..].iter().position(|&card| stops(card, deal[0])).map_or(5, |at| at + 1);
            chance * (deal[0] * drawn as i64 + deal.get(drawn + 1).map_or(0, |&next| i64::from(next < 12))) as f64
        };
        let text = format!(
            "var pile = deck({cards:?})\nlet first = draw(pile)\nvar n = 0
            while len(pile) > 0 {{ let c = draw(pile); n += 1; if {test} {{ break }} }}
            record x = first * n + (len(pile) > 0 and draw(pile) < 12)"
        );
        common::assert_means(&text, &[dealt(6, &cards).into_iter().map(of_deal).sum()]);
    }
}

/// Each die is a 6 one time in six, so 8 dice make 48/5 rolls in all.
#[test]
fn a_deck_that_a_loop_fills_and_that_is_only_counted() {
    let text = "var dice = deck([])\nrepeat 8 { var r = 6; while r == 6 { r = d6; put(dice, r) } }";
    common::assert_means(
        &format!("{text}\nrecord hits = count(dice >= 5)\nrecord ones = count(dice == 1)"),
        &[3.2, 1.6],
    );
}

#[test]
fn neighbouring_positions_that_are_added_up() {
    let reads = [
        "a[1] + a[2]",
        "a[2] + a[3] + a[4]",
        "2 * a[2] + 2 * a[3]",
        "a[1] + a[3]",
        "a[1] + 2 * a[2]",
        "abs(a[1] - a[4])",
    ];
    check("", &[("a", "4d[-2, 1, 1, 5]", "pool(_)", plain(4, &[-2, 1, 1, 5]))], &reads);
    check("", &[("a", "sorted(d2 * d2 for i in 1..4)", "sorted(_)", plain(4, &[1, 2, 2, 4]))], &reads);
}

#[test]
fn a_pool_that_a_loop_adds_to() {
    let grown = "fn grown() { var a = 2d3; var n = 0; while n < 2 and d2 == 1 { a = pool(a, d3); n += 1 }; a }";
    let sizes = [(2, 0.5), (3, 0.25), (4, 0.25)];
    let falls = sizes
        .into_iter()
        .flat_map(|(dice, share)| plain(dice, &[1, 2, 3]).into_iter().map(move |(a, chance)| (a, chance * share)));
    check(grown, &[("a", "grown()", "pool(_)", falls.collect())], &OF_ONE);
}

#[test]
fn items_that_lie_near_one_another() {
    let reads = [
        "count(abs(a[i] - a[j]) <= 1 for i in 1..4 for j in 1..4 if i < j)",
        "abs(a[1] - a[2]) + abs(a[3] - 2 * a[4])",
    ];
    check("", &[("a", "[d4 for i in 1..4]", "_", ordered(4, &[1, 2, 3, 4]))], &reads);
}
