//! What a setting means, however it is spelt.

use super::*;

fn set(sets: &[&str]) -> Options {
    Options { sets: texts(sets), ..exact() }
}

#[test]
fn a_variant_that_follows_a_param_keeps_its_balance_however_it_reads_it() {
    let declarations = "param cost = [1, 5]; const first = cost[1]; fn price(at) { cost[at] }\nrecord x = cost[1]";
    let balances = |value: &str| {
        let studies = format!("variant \"V\" {{ cost[1] = {value} }}\nbalance cost[1] in 1..9 until mean(x) == 6");
        run(&format!("{declarations}\n{studies}"), &exact()).balances
    };
    for value in ["cost[1] + 2", "cost[ 1 ] + 2", "cost[2 - 1] + 2", "first + 2", "price(1) + 2", "sum(cost) - 3"] {
        let found = balances(value);
        assert_eq!(found[0].points[found[0].crossings[0].closest].setting.as_number(), Some(4.0), "{value}");
    }
    assert!(balances("cost[2] + 2").is_empty());
}

#[test]
fn a_part_of_a_param_is_named_by_the_value_of_its_position() {
    let text = "enum Suit { Cups, Wands }; type Foe { name = \"orc\", hp = 3 }; const last = 2
        param cost = [1, 2]; param worth = [Cups: 1, Wands: 2]; param foes = [Foe()]
        record x = cost[2] + worth[Wands] + foes[1].hp";
    let results = run(text, &set(&["cost[ last ]=10", "worth[Suit.Wands]=20", "foes[\"orc\"] .hp=30"]));
    assert_eq!(listed(&results.base[0].settings), "cost[2] = 10, worth[Wands] = 20, foes[\"orc\"].hp = 30");
    assert_finds(mean(&results.base[0], "x"), 60.0);
}

#[test]
fn a_word_is_a_label_or_an_enums_value_as_its_param_needs() {
    let text = "enum Move { Kick, Jab }; param banned = \"none\"; param opener = Kick
        record label = banned == \"Jab\"; record value = opener == Jab";
    for word in ["Jab", "\"Jab\""] {
        let results = run(text, &set(&[&format!("banned={word}"), &format!("opener={word}")]));
        assert_finds(mean(&results.base[0], "label"), 1.0);
        assert_finds(mean(&results.base[0], "value"), 1.0);
    }
}

#[test]
fn a_const_follows_its_params_at_every_point_whichever_it_reads_there() {
    let text = "param flag = false; param a = 1; param b = 1
        const picked = if flag { a } else { 10 * b }; const twice = 2 * picked
        record x = twice\nsweep flag in [false, true], a in 1..2, b in 1..2";
    let results = run(text, &exact());
    let found = results.sweeps[0].points.iter().map(|point| mean(point.run.as_ref().unwrap(), "x").unwrap().value);
    assert_eq!(found.collect::<Vec<_>>(), [20.0, 40.0, 20.0, 40.0, 2.0, 2.0, 4.0, 4.0]);
}

#[test]
fn a_list_and_a_range_can_stand_for_each_other() {
    let text = "param listed = [1, 2]; param span = 1..2\nrecord x = pick(listed) + 100 * pick(span)";
    assert_finds(mean(&run(text, &set(&["listed=1..5", "span=[2, 6]"])).base[0], "x"), 403.0);
    assert_finds(mean(&run(text, &set(&["span[2]=7"])).base[0], "x"), 401.5);
}

#[test]
fn a_target_and_a_decisions_name_do_not_rest_on_spacing() {
    let text = "param n = 1\nlet  keep=\n  choose(1, 2)\nrecord x = keep + n\nplay to maximize x
        balance n in 1..3 until mean(x) == -(-4)\nbalance n in 1..3 until mean(x) == 2 * n";
    let results = run(text, &exact());
    assert_eq!(results.policies[0].decisions[0].name.as_deref(), Some("keep"));
    assert_eq!([0, 1].map(|at| results.balances[at].has_target), [true, false]);
}
