//! Lists that are kept as bags, against the walk of every way that the dice can fall.
//!
//! A scenario is a start, some changes and a read. Those marked `+` are blind to the order of the list, and the rest
//! only look so.

use rand_xoshiro::Xoshiro256PlusPlus;
use rand_xoshiro::rand_core::{Rng, SeedableRng};

use crate::compare::compare_bags;

const NUMBERS: &str = "
+ var a = [d3 for i in 1..3]
+ var a = [2, d2, 1, 3]
--
+ a[argmin(a)] = d3
+ let t = argmax(x for x in a if x < 9); a[t] -= d2
+ let t = argmin(a); a[t] += 1; a[t] *= 2
+ a[d(len(a))] += 1
+ let t = d(len(a)); a[t] = max(0, a[t] - 1)
+ let t = pick(i for i in 1..len(a) if a[i] >= min(a)); a[t] = 3
+ for i in 1..len(a) { if a[i] == 1 { a[i] = d2 } }
+ for x in a { if x > 2 { continue }; x += 1; n += x }
+ for x in a { if x == 3 { put(a, 1) } }
+ put(a, d3)
+ put(a, [x + 1 for x in a if x == 3])
+ if len(a) > 2 { take(a, max(a)) }
+ if len(a) > 2 { let x = pick(a); take(a, x); n += x }
+ if len(a) > 2 { n += remove(a, argmin(a)) }
+ a = [if x == 2 { d2 } else { x } for x in a]
+ a = join(a, [2])
+ repeat 2 { a[argmin(a)] += 1 }
+ while sum(a) < 5 { a[argmin(a)] += 2 }
+ lower(a)
+ var b = []; for x in a { put(b, 4 - x) }; a = b
+ shuffle(a)
a[1] += 1
a[d2] = 0
for i in 1..2 { a[i] += 1 }
for i in 1..len(a) { a[i] += i }
for i in 2..len(a) { a[i] = 0 }
a[pick(i for i in 1..2)] = 0
a[pick(1..2)] += 2
a[argmin(x mod 2 for x in a)] += 1
a[argmax(x > 1 for x in a)] = 0
n += argmax(a)
let t = argmin(a); a[t] += 1; let u = argmin(a); a[u] += 1; a[t] *= 3
let t = argmin(a); repeat 2 { a[argmin(a)] += 1; a[t] *= 2 }
let t = argmax(a); if len(a) > 2 { take(a, min(a)) }; if t <= len(a) { n += a[t] }
let t = argmin(a); a = [x + 1 for x in a if x < 9]; a[t] = 0
for x in a { n += x; x = n mod 3 }
for x in a { x += 1; if x > 2 { break } }
for x in a { x += min(a) }
for x in a { n = 2 * n + x }
for i in 1..len(a) { if a[i] == max(a) { a[i] = 0 } }
for x in a { if x not in seen { put(seen, x + 1) } }; n += len(seen)
var b = []; for x in a { put(b, x) }; n += b[1]
var b = a; b[1] = 0; a = b
n += first(a)
n += sum(step(x) for x in a)
n += sum(a[i] for i in 1..2)
n += remove(a, 1); put(a, 2)
a = a[2..]; put(a, 1)
var pile = deck([1, 2]); put_top(pile, a); n += draw(pile)
n += pick(a, weights: [i for i in 1..len(a)])
--
+ sum(x * x for x in a)
+ count(a == max(a)) + 10 * len(a)
+ sorted(a)[2]
+ count(f in a for f in 0..4)
+ max(x for x in a if count(a == x) >= count(a == min(a)))
a[1]
a == sorted(a)
best(x for x in a, by: x mod 2)
argsort(a)[1]
";

const RECORDS: &str = "
+ var a = [Orc(hp: d3) for i in 1..3]
var a = [Orc(hp: d2, ac: i) for i in 1..3]
var a = [Orc(hp: 2), Orc(hp: d2, ac: 2), Orc(hp: 1)]
var a = [Orc(hp: d2), boss, Orc(hp: d2)]
--
+ var o = pick(o for o in a if o.hp > -9); o.hp -= 1
+ hurt(best(o for o in a, by: -o.hp))
+ hurt(weakest())
+ a[argmax(o.hp for o in a)].hp -= d2
+ for o in a { if o.hp > 1 { hurt(o); n += 1 } }
+ repeat 2 { hurt(pick(a)) }
+ put(a, Orc(hp: d2))
+ if len(a) > 2 { let o = pick(a); take(a, o) }
var o = weakest(); o.ac += 1
var o = weakest(); o.hp += 1; hurt(weakest()); o.hp *= 2
var o = best(o for o in a, by: o.ac); o.hp = 0
var o = pick(a); for other in a { o.hp += other.hp }
for o in a { if n < 1 { o.hp = 0; n += 1 } }
for o in a { hurt(weakest()); o.hp += 2 }
hurt(a[1])
--
+ sum(o.hp * o.hp * o.ac for o in a)
+ weakest().hp
weakest().ac
a[1].hp
";

const FUNCTIONS: &str = "
type Orc { hp = 2, ac = 1 }
var n = 0
var seen = [0]
fn lower(list) { list[argmax(list)] -= 1 }
fn first(list) { for x in list { if x > 1 { return x } }; 0 }
fn step(x) { n += 1; n * x }
fn hurt(o) { o.hp -= 1 }
fn weakest() { a[argmin(o.hp for o in a)] }
";

/// The starts, the changes and the reads.
fn parts(all: &str) -> Vec<Vec<(bool, &str)>> {
    let marked = |line| str::strip_prefix(line, "+ ").map_or((false, line), |line| (true, line));
    all.split("--\n").map(|part| part.lines().filter(|line| !line.is_empty()).map(marked).collect()).collect()
}

/// Whether the form with bags gave figures, which are the walk's.
fn agrees(start: &str, changes: &[&str], read: &str) -> Option<bool> {
    let changes: String = changes.iter().map(|change| format!("if true {{ {change} }}\n")).collect();
    let is_used = |line: &&str| !line.starts_with("fn weakest") || start.contains("Orc");
    let functions = Vec::from_iter(FUNCTIONS.lines().filter(is_used)).join("\n");
    let boss = if start.contains("boss") { "const boss = Orc(ac: 3)" } else { "" };
    let text = format!("{start}\n{boss}{functions}\n{changes}record x = 100 * n + ({read})");
    Some(compare_bags(&text)?.unwrap_or_else(|it| panic!("{}: {}\n{text}", it.sort, it.detail)))
}

#[test]
fn a_list_whose_order_is_never_read_is_a_bag() {
    for all in [NUMBERS, RECORDS].map(parts) {
        let reads = Vec::from_iter(all[2].iter().filter(|(is_blind, _)| *is_blind));
        for (at, &(_, change)) in all[1].iter().enumerate().filter(|(_, (is_blind, _))| *is_blind) {
            let read = reads[at % reads.len()].1;
            assert_eq!(agrees(all[0][0].1, &[change, change], read), Some(true), "{change}\n{read}");
        }
    }
}

#[test]
fn a_list_whose_order_shows_keeps_it() {
    for all in [NUMBERS, RECORDS].map(parts) {
        let (blind, sum) = (all[1][0].1, all[2][0].1);
        for &(_, start) in &all[0] {
            for &(_, change) in all[1].iter().filter(|(is_blind, _)| !is_blind) {
                assert!(agrees(start, &[change, blind], sum).is_some(), "{change}");
            }
            all[2].iter().for_each(|&(_, read)| assert!(agrees(start, &[blind], read).is_some(), "{read}"));
        }
    }
}

#[test]
fn changes_in_any_order_mean_the_same() {
    for seed in crate::seeds() {
        let (mut dice, all) =
            (Xoshiro256PlusPlus::seed_from_u64(seed), parts(if seed % 3 == 0 { RECORDS } else { NUMBERS }));
        // Three in four are blind to the order, so that many scenarios have a bag.
        let [start, first, second, third, read] = [0, 1, 1, 1, 2].map(|part| {
            let is_any = dice.next_u64() % 4 == 0;
            let lines = Vec::from_iter(all[part].iter().filter(|(is_blind, _)| *is_blind || is_any));
            lines[(dice.next_u64() % lines.len() as u64) as usize].1
        });
        agrees(start, &[first, second, third], read);
    }
}
