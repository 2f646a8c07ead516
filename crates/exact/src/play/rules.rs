//! Boils a policy down to a few rules: it drops the variables that do not matter, and splits the rest into ranges.

use oddsmith_dice::Meter;
use oddsmith_program::Decision;
use oddsmith_results::{Axis, Condition, PolicyMap, Rule, Value};
use rustc_hash::FxHashMap;

use super::mixes::Mixes;
use super::tactics::{Situation, Variable};
use crate::answer::Tactic;
use crate::states::Table;
use crate::stop::Result;

/// Nobody reads more rules than this, and a map with more cells is too fine to draw.
const MOST_RULES: usize = 1000;
const MOST_CELLS: usize = 100_000;

pub fn tactic(
    decision: &Decision,
    variables: Vec<Variable>,
    best: &Variable,
    situations: &[Situation],
    meter: &mut Meter,
) -> Result<Tactic> {
    let variables = needed(variables, &best.ranks, meter)?;
    let rules = split(&variables, best, situations, meter)?;
    let map = if let [across, up] = &variables[..] { map(across, up, best) } else { None };
    Ok(Tactic { map, ..listed(decision, variables, rules) })
}

/// For one side of a decision that both make at once. Hardly any two situations share a mix, so each is a rule.
pub fn mixed_tactic(
    decision: &Decision,
    variables: Vec<Variable>,
    Mixes { each, uses }: Mixes,
    situations: &[Situation],
    meter: &mut Meter,
) -> Result<Tactic> {
    let mut known = FxHashMap::default();
    let mut rank = |mix: &Vec<(Value, f64)>| {
        let place = |option: &Value| uses.iter().position(|used| used.option == *option);
        let next = known.len() as i64;
        *known.entry(Vec::from_iter(mix.iter().map(|(it, chance)| (place(it), chance.to_bits())))).or_insert(next)
    };
    let variables = needed(variables, &each.iter().map(&mut rank).collect::<Vec<_>>(), meter)?;
    let ranks = |row: usize| variables.iter().map(move |variable| variable.ranks[row]);
    let mut rows = Vec::from_iter(0..situations.len());
    rows.sort_by(|&a, &b| ranks(a).cmp(ranks(b)));
    let rule = |alike: &[usize]| {
        let (row, mix) = (alike[0], each[alike[0]].clone());
        let value = |it: &Variable| Condition::OneOf(vec![it.values[it.ranks[row] as usize].clone()]);
        let likeliest = mix.iter().reduce(|best, next| if next.1 > best.1 { next } else { best })?.0.clone();
        let frequency = alike.iter().map(|&row| situations[row].frequency).sum();
        Some(Rule { conditions: variables.iter().map(value).collect(), best: likeliest, mix, margin: None, frequency })
    };
    let rules = rows.chunk_by(|&a, &b| ranks(a).eq(ranks(b))).filter_map(rule).collect();
    Ok(Tactic { uses, ..listed(decision, variables, rules) })
}

fn listed(decision: &Decision, variables: Vec<Variable>, mut rules: Vec<Rule>) -> Tactic {
    rules.sort_by(|a, b| b.frequency.total_cmp(&a.frequency));
    let omitted = rules.len().saturating_sub(MOST_RULES);
    rules.truncate(MOST_RULES);
    Tactic {
        site: decision.site.clone(),
        side: decision.side,
        countdowns: variables.iter().filter_map(|it| Some((it.name.clone(), it.countdown.clone()?))).collect(),
        variables: variables.into_iter().map(|variable| variable.name).collect(),
        rules,
        omitted,
        map: None,
        uses: Vec::new(),
        sees_the_other: false,
    }
}

/// Those that it takes to tell the `best` in each situation. Where either of two would do, the earlier is kept.
fn needed(mut variables: Vec<Variable>, best: &[i64], meter: &mut Meter) -> Result<Vec<Variable>> {
    variables.retain(|variable| variable.values.len() > 1);
    let (mut too_few, mut enough) = (0, variables.len());
    while too_few < enough {
        let middle = too_few.midpoint(enough);
        if settle(&variables[..middle], best, meter)? { enough = middle } else { too_few = middle + 1 }
    }
    variables.truncate(enough);
    for place in (0..enough.saturating_sub(1)).rev() {
        let dropped = variables.remove(place);
        if !settle(&variables, best, meter)? {
            variables.insert(place, dropped);
        }
    }
    Ok(variables)
}

/// Whether situations that agree on these variables always have the same best option.
fn settle(variables: &[Variable], best: &[i64], meter: &mut Meter) -> Result<bool> {
    // Most sets of variables fail in their first few situations.
    const CHUNK: usize = 1024;
    let (mut table, mut ids, mut options) = (Table::default(), Vec::new(), Vec::new());
    for (start, chunk) in (0..).step_by(CHUNK).zip(best.chunks(CHUNK)) {
        let columns: Vec<&[i64]> = variables.iter().map(|variable| &variable.ranks[start..]).collect();
        table.intern(&columns, chunk.len(), &mut ids);
        meter.spend(table.work(chunk.len()))?;
        for (&id, &option) in ids.iter().zip(chunk) {
            options.resize(options.len().max(id as usize + 1), option);
            if options[id as usize] != option {
                return Ok(false);
            }
        }
    }
    Ok(true)
}

/// The situations inside some bounds.
struct Region {
    /// For each variable, the least and most rank, where it has been split.
    bounds: Vec<(Option<i64>, Option<i64>)>,
    /// The situations, once in the order of each variable.
    sorted: Vec<Vec<u32>>,
}

fn split(variables: &[Variable], best: &Variable, situations: &[Situation], meter: &mut Meter) -> Result<Vec<Rule>> {
    let all = Vec::from_iter(0..situations.len() as u32);
    if variables.is_empty() {
        return Ok(vec![rule(Vec::new(), &all, best, situations)]);
    }
    let in_order = |variable: &Variable| {
        let mut rows = all.clone();
        rows.sort_by_key(|&row| variable.ranks[row as usize]);
        rows
    };
    let mut open =
        vec![Region { bounds: vec![(None, None); variables.len()], sorted: variables.iter().map(in_order).collect() }];
    let mut rules = Vec::new();
    while let Some(Region { bounds, sorted }) = open.pop() {
        meter.spend(variables.len() as u64 * (15 * sorted[0].len() as u64 + 2 * best.values.len() as u64 + 100))?;
        let cuts = sorted
            .iter()
            .zip(variables)
            .enumerate()
            .filter_map(|(place, (rows, variable))| Some((best_cut(rows, variable, best)?, place)));
        let Some(((_, below, above), place)) = cuts.reduce(|a, b| if b.0.0 > a.0.0 { b } else { a }) else {
            let conditions =
                variables.iter().zip(bounds).map(|(variable, bounds)| condition(variable, bounds)).collect();
            rules.push(rule(conditions, &sorted[0], best, situations));
            continue;
        };
        let is_low = |row: &u32| variables[place].ranks[*row as usize] <= below;
        let lows = sorted[place].partition_point(is_low);
        let halves = |rows: Vec<u32>| {
            // Without a branch, which would go either way by chance.
            let (mut low, mut high, mut placed) = (vec![0; lows + 1], vec![0; rows.len() - lows + 1], 0);
            for (passed, row) in rows.into_iter().enumerate() {
                (low[placed], high[passed - placed]) = (row, row);
                placed += usize::from(is_low(&row));
            }
            _ = (low.pop(), high.pop());
            (low, high)
        };
        let (low, high) = sorted.into_iter().map(halves).unzip();
        let (mut low, mut high) = (Region { bounds: bounds.clone(), sorted: low }, Region { bounds, sorted: high });
        (low.bounds[place].1, high.bounds[place].0) = (Some(below), Some(above));
        open.extend([high, low]);
    }
    Ok(rules)
}

/// The cut in one variable that leaves its sides least mixed, by Gini's measure: its score and the ranks on each
/// side of it. `None` if the rows all have one option or one rank.
fn best_cut(rows: &[u32], variable: &Variable, best: &Variable) -> Option<(f64, i64, i64)> {
    let (option, rank) = (|row: u32| best.ranks[row as usize] as usize, |row: u32| variable.ranks[row as usize]);
    if rank(rows[0]) == rank(rows[rows.len() - 1]) || rows.iter().all(|&row| option(row) == option(rows[0])) {
        return None;
    }
    let (mut below, mut above) = (vec![0.0; best.values.len()], vec![0.0; best.values.len()]);
    rows.iter().for_each(|&row| above[option(row)] += 1.0);
    let (mut squares_below, mut squares_above) = (0.0, above.iter().map(|count| count * count).sum::<f64>());
    let mut found: Option<(f64, i64, i64)> = None;
    for (passed, pair) in (1..).zip(rows.windows(2)) {
        let moved = option(pair[0]);
        squares_below += 2.0 * below[moved] + 1.0;
        squares_above -= 2.0 * above[moved] - 1.0;
        (below[moved], above[moved]) = (below[moved] + 1.0, above[moved] - 1.0);
        let (low, high) = (rank(pair[0]), rank(pair[1]));
        if low != high {
            let score = squares_below / passed as f64 + squares_above / (rows.len() - passed) as f64;
            found = found.filter(|&(most, ..)| most >= score).or(Some((score, low, high)));
        }
    }
    found
}

fn condition(variable: &Variable, (low, high): (Option<i64>, Option<i64>)) -> Condition {
    let values =
        &variable.values[low.unwrap_or(0) as usize..=high.map_or(variable.values.len() - 1, |high| high as usize)];
    match (low, high, values[0].as_number().zip(values[values.len() - 1].as_number())) {
        (None, None, _) => Condition::Any,
        (None, _, Some((_, most))) if values.len() > 1 => Condition::AtMost(most),
        (_, None, Some((least, _))) if values.len() > 1 => Condition::AtLeast(least),
        (_, _, Some((least, most))) if values.len() > 1 => Condition::Between(least, most),
        _ => Condition::OneOf(values.to_vec()),
    }
}

fn rule(conditions: Vec<Condition>, rows: &[u32], best: &Variable, situations: &[Situation]) -> Rule {
    let situations = rows.iter().map(|&row| situations[row as usize]);
    let contested = situations.clone().filter_map(|situation| Some((situation.margin?, situation.frequency)));
    let (given_up, often) =
        contested.fold((0.0, 0.0), |(sum, often), (margin, frequency)| (sum + margin * frequency, often + frequency));
    Rule {
        conditions,
        best: best.values[best.ranks[rows[0] as usize] as usize].clone(),
        mix: Vec::new(),
        margin: (often > 0.0).then(|| given_up / often),
        frequency: situations.map(|situation| situation.frequency).sum(),
    }
}

fn map(across: &Variable, up: &Variable, best: &Variable) -> Option<PolicyMap> {
    let mut cells = vec![None; across.values.len().checked_mul(up.values.len()).filter(|&cells| cells <= MOST_CELLS)?];
    for ((&x, &y), &option) in across.ranks.iter().zip(&up.ranks).zip(&best.ranks) {
        cells[y as usize * across.values.len() + x as usize] = Some(option as usize);
    }
    let axis = |variable: &Variable| Axis { param: variable.name.clone(), values: variable.values.clone() };
    Some(PolicyMap { across: axis(across), up: axis(up), options: best.values.clone(), cells })
}
