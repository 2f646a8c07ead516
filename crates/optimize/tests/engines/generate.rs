//! Writes a random scenario: nested loops, early exits, rolled positions, growing lists, decks and overflow.

use rand_xoshiro::Xoshiro256PlusPlus;
use rand_xoshiro::rand_core::{Rng, SeedableRng};

/// In a template, `N` is a number, `W` a small whole number, `T` a test, `P` a position from 1 to 3,
/// `V` a variable, `K` a constant, `L` a list, `R` a roll and `B` a block.
const NUMBERS: &[&str] = &[
    "V",
    "V",
    "V",
    "W",
    "W",
    "K",
    "(N + N)",
    "(N - N)",
    "(N * W)",
    "(N / 2)",
    "(N * 30%)",
    "floor(N / (abs(W) + 1))",
    "ceil(N / 3)",
    "round(N / 4)",
    "trunc(N / 2)",
    "(N mod 3)",
    "(W mod -2)",
    "min(N, N)",
    "max(N, W)",
    "abs(N)",
    "clamp(N, -3, 9)",
    "(if T { N } else { N })",
    "xs[P]",
    "foes[P].hp",
    "sum(L)",
    "max(join(L, [N]))",
    "twice(N)",
    "sum(i * W for i in L if i > K)",
    "costs[P]",
    "grid[P][P]",
    "long[P * 15]",
    "first_over(L, N)",
    "(match W { ..0 => N, [1, 3] => K, 2..5 => W, else => N })",
    "sum(card for card in hand)",
    "(W ^ 2)",
    "(2 ^ P)",
];
const WHOLES: &[&str] = &[
    "a",
    "b",
    "K",
    "P",
    "len(bag)",
    "count(L > W)",
    "((T) + 0)",
    "len(hand)",
    "argmax(xs)",
    "count(hand == P)",
    "argmin(foe.hp for foe in foes if foe.hp > -1000)",
    "argsort(xs)[P]",
    "floor(clamp(sorted(xs)[P], -5, 5))",
];
const TESTS: &[&str] = &[
    "N < N",
    "N <= K",
    "W == W",
    "W != K",
    "N >= W",
    "(T and T)",
    "(T or T)",
    "(not T)",
    "flag",
    "W in 1..3",
    "W not in [0, 2, 5]",
    "any(L > N)",
    "all(foe.hp > K for foe in foes)",
    "mood == \"calm\"",
    "foes[P].name == \"imp\"",
    "W in L",
];
const LISTS: &[&str] =
    &["xs", "bag", "costs", "[W, N]", "sorted(bag)", "[i + K for i in 1..P]", "[i for i in xs if T]"];
const CONSTANTS: &[&str] = &["0", "1", "2", "3", "-1", "7"];
const STATEMENTS: &[&str] = &[
    "V = N",
    "V += W",
    "V -= N",
    "V += 1",
    "V += 0.5",
    "flag = T",
    "xs[P] = N",
    "xs[P] += W",
    "foes[P].hp -= W",
    "wound(foes[P], W)",
    "if T B",
    "if T B",
    "if T B else B",
    "if T B else if T B else B",
    "repeat P B",
    "for i in 1..P B",
    "for x in xs { x += W }",
    "for foe in foes { if T { foe.hp -= 1 } }",
    "if len(bag) < 6 { bag = join(bag, [W]) }",
    "bag = [i for i in bag if i != W]",
    "xs = [xs[2], xs[3], xs[1]]",
    "if T { let old = u; u = v; v = old }",
    "long[P * 15] += W",
    "mood = if T { \"calm\" } else { foes[P].name }",
    "if len(hand) < 4 { put(hand, P) }",
    "if 2 in hand { take(hand, 2) }",
    "foes[P] = Foe(hp: W)",
    "match W { 1 => V += 1, 2..3 => B, else => {} }",
    "WHILE",
    "WHILE",
];
const IN_LOOPS: &[&str] = &["if T { break }", "if T { continue }", "if T { V += 1; break }"];

const ROLLED_WHOLES: &[&str] = &[
    "d3",
    "d4",
    "R",
    "R",
    "count(R >= W + 0)",
    "count(R in 2..3)",
    "len(R)",
    "max(pool(R, 1))",
    "pick([1, 5, 5])",
    "pick([0, 1, 2], weights: [P, 1, P])",
    "d(P + 1)",
    "sum(die mod 2 for die in R)",
    "sorted(3d4)[P]",
    "roll(foes[P].damage)",
];
const ROLLS: &[&str] = &[
    "2d3",
    "3d4kh2",
    "(P)d3",
    "(P - 1)d4",
    "3d3dl(P)",
    "2d4ro1",
    "2dF",
    "2d[0, 1, 1]",
    "2d(P + 1)",
    "lowest(3d3, P)",
    "(if T { 2d2 } else { 1 })",
    "pool(d3, d2)",
];
const ROLLED_TESTS: &[&str] =
    &["chance(30%)", "chance(P / 4)", "R >= 4", "d6! > 6", "2d4!!kh1 > 5", "count(2d6! >= 5) > 1"];
const ROLLED_STATEMENTS: &[&str] = &[
    "if len(pile) > 0 { V += draw(pile) }",
    "if len(pile) > 0 { put(hand, draw(pile)) }",
    "if len(hand) > 0 { put(pile, hand) }",
    "if len(pile) >= 2 { bag = draw(pile, 2) }",
    "if T { let r = R; V += count(r == 2); V -= r }",
    "for die in sorted(R) { if die > 1 { V += die } }",
    "if chance(10%) { V *= 100000 }",
];

const DECLARATIONS: &str = r#"type Foe { name = "orc", hp = 5, damage = "d2+1" }
const costs = [1, 2.5, 4]
const grid = [[1, 2, 3], [4, 5, 6], [7, 8, 9]]
fn twice(x) { x + x }
fn wound(foe, by) { if foe.hp <= 0 { return }; foe.hp -= by }
fn first_over(list, bar) { for item in list { if item > bar { return item } }; 0 }
"#;
const VARIABLES: &str = r#"var u = a; var v = 1; var w = 0; var flag = false; var mood = "calm"
var xs = [1, b, 3]; var bag = []; var long = [i mod 4 for i in 1..50]
var foes = [Foe(), Foe(name: "imp", hp: 2, damage: "2d2"), Foe(hp: a)]
var pile = deck([1, 1, 2, 4]); var hand = deck([])
"#;

pub struct Generator {
    dice: Xoshiro256PlusPlus,
    /// Whether the scenario may roll.
    rolls: bool,
    loops: usize,
    counters: usize,
}

impl Generator {
    pub fn new(seed: u64, rolls: bool) -> Self {
        Self { dice: Xoshiro256PlusPlus::seed_from_u64(seed), rolls, loops: 0, counters: 0 }
    }

    pub fn scenario(&mut self) -> String {
        let (body, metrics) = (
            self.statements(4, 3),
            "record u; record v; record w\nrecord last = N\nif T { record some = W }\nrecord by[P] = T",
        );
        format!("{DECLARATIONS}let a = d2 + 0; let b = d2 + 1\n{VARIABLES}{body}\n{}\n", self.fill(metrics, 2))
    }

    /// `play(a, b)`, which gives all that its variables end up as.
    pub fn function(&mut self) -> String {
        let result = "[[u, v, w, flag + 0, len(hand), sum(hand), sum(long), long[30]], xs, bag, [foe.hp for foe in foes], [(mood == \"calm\") + 0]]";
        format!("{DECLARATIONS}fn play(a, b) {{\n{VARIABLES}{}\n{result}\n}}", self.statements(6, 3))
    }

    fn below(&mut self, count: usize) -> usize {
        (self.dice.next_u64() % count as u64) as usize
    }

    fn statements(&mut self, most: usize, depth: usize) -> String {
        let count = 1 + self.below(most);
        let statement = |generator: &mut Self| {
            let exits = if generator.loops > 0 { IN_LOOPS } else { &[] };
            match generator.template(&[STATEMENTS, exits, exits], ROLLED_STATEMENTS, depth) {
                "WHILE" => {
                    generator.counters += 1;
                    let counter = format!("n{}", generator.counters);
                    let (test, body) = (generator.fill("T", 1), generator.looping(|it| it.statements(3, depth - 1)));
                    format!("var {counter} = 0\nwhile {counter} < 3 and {test} {{\n{counter} += 1\n{body}\n}}")
                }
                template if template.ends_with("P B") => {
                    let head = generator.fill(template.trim_end_matches('B'), 1);
                    head + &generator.looping(|it| it.fill("B", depth))
                }
                template => generator.fill(template, depth),
            }
        };
        (0..count).map(|_| statement(self)).collect::<Vec<_>>().join("\n")
    }

    fn looping(&mut self, body: impl FnOnce(&mut Self) -> String) -> String {
        self.loops += 1;
        let text = body(self);
        self.loops -= 1;
        text
    }

    /// At depth 0, one with nothing more to fill in.
    fn template(&mut self, plain: &[&[&'static str]], rolled: &[&'static str], depth: usize) -> &'static str {
        let mut all = [&plain.concat()[..], if self.rolls { rolled } else { &[] }].concat();
        let holes: &[char] = if plain[0] == STATEMENTS { &['B', 'H'] } else { &['N', 'W', 'T', 'L', 'R'] };
        all.retain(|template| depth > 0 || !template.contains(holes));
        all[self.below(all.len())]
    }

    fn fill(&mut self, template: &str, depth: usize) -> String {
        let (mut text, inner) = (String::new(), depth.saturating_sub(1));
        for (at, letter) in template.char_indices() {
            let stands_alone =
                !template[at + 1..].starts_with(char::is_lowercase) && !template[..at].ends_with(char::is_alphanumeric);
            let next = match letter {
                _ if !stands_alone => None,
                'N' => Some(self.template(&[NUMBERS], &[], inner)),
                'W' => Some(self.template(&[WHOLES], ROLLED_WHOLES, inner)),
                'T' => Some(self.template(&[TESTS, &["u < v", "w >= 1", "a > b", "v != 2"]], ROLLED_TESTS, inner)),
                'L' => Some(self.template(&[LISTS], &[], inner)),
                'R' => Some(self.template(&[ROLLS], &[], inner)),
                'P' => Some(self.template(&[&["1", "3", "b", "min(a, 3)", "(floor(u) mod 3 + 1)"]], &["d3", "d2"], 0)),
                'V' => Some(["u", "v", "w"][self.below(3)]),
                'K' => Some(CONSTANTS[self.below(CONSTANTS.len())]),
                'B' => {
                    text += &format!("{{\n{}\n}}", self.statements(2, inner));
                    continue;
                }
                _ => None,
            };
            text += &next.map_or(letter.into(), |template| self.fill(template, inner));
        }
        text
    }
}
