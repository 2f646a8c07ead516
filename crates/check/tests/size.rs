//! Scenarios that a checker would never finish if it followed each call, or looked back from each line.

use oddsmith_check::{NoFiles, Scenario};

/// How many ways of calling its functions the scenario has.
fn instances(text: String) -> usize {
    let check = move || match Scenario::from_text("test.odds", &text, &NoFiles) {
        Ok(scenario) => scenario.tree().functions.len(),
        Err(rejected) => panic!("{}", rejected.errors[0].render(&rejected.sources, false)),
    };
    std::thread::Builder::new().stack_size(64 << 20).spawn(check).unwrap().join().unwrap()
}

#[test]
fn calls_that_double_at_each_level_do_not_double_the_work() {
    const LEVELS: usize = 40;
    for body in [
        "below(x) + below(x)",
        "below(x) + below(Foe())",
        "var own = copy(x); below(own) + below(x)",
        "var duel = Duel(a: copy(x)); below(duel.a) + below(foes[1])",
        "var duel = Duel(a: spare); spare.mana = 1; repeat 2 { below(x) }; while d2 == 1 { below(x) }; 1",
        "var own = Foe(); below(if d2 == 1 { own } else { x }) + below(x)",
        "var t = pick(foes); if d2 == 1 { t = x }; below(t) + below(pick(foes))",
    ] {
        let level = |at: usize| format!("fn f{at}(x) {{ {} }}\n", body.replace("below", &format!("f{}", at - 1)));
        let text = format!(
            "type Foe {{ hp = 9, mana = 0 }}; type Duel {{ a = Foe() }}; var foes = [Foe()]; var spare = Foe()\n\
             fn f0(x) {{ x.hp -= 1; x.hp }}\n{}record y = f{LEVELS}(foes[1])",
            (1..=LEVELS).map(level).collect::<String>()
        );
        assert!(instances(text) <= 200 * LEVELS, "{body}");
    }
}

#[test]
fn a_long_file_is_checked() {
    let line = |at| {
        format!(
            "var v{at} = []\nfn f{at}(x) {{ x = join(x, [d6]) }}\nif d2 == 1 {{ f{at}(v{at}) }}\nrecord r{at} = len(v{at})\n"
        )
    };
    assert_eq!(instances((0..10_000).map(line).collect()), 10_000);
}

#[test]
fn a_kind_is_learnt_from_far_below() {
    let lists: String = (0..=300).map(|at| format!("var l{at} = []\n")).collect();
    let moves: String = (0..300).map(|at| format!("l{at} = l{}\n", at + 1)).collect();
    assert_eq!(instances(format!("{lists}repeat 400 {{\n{moves}l300 = [d6]\n}}\nrecord x = sum(l0)")), 0);
}
