//! If-conversion (Allen, Kennedy, Porterfield and Warren), guided by a profile.
//!
//! A branch that dice decide is often mispredicted, and that costs as much as dozens of statements. So an arm can be
//! *flattened*: it runs in every case, and a predicate selects whether its changes take. A branch within it that is
//! better kept is *guarded*: it tests the predicate along with its own condition.

use oddsmith_program::{Binary, Block, Expr, Kind, Operand, Program, Range, Stmt, Unary, any, cost};
use rustc_hash::FxHashMap;

use super::liveness::Liveness;
use super::profile::Profile;

/// Costs are those of [`cost::compiled`]. A misprediction takes some 15 cycles, in each of which several could run.
const MISPREDICTION: f64 = 50.0;
/// A test and a jump.
const BRANCH: f64 = 2.0;
/// A branch that has run fewer times than this in the profile is left as it is.
const FEWEST_RUNS: f64 = 6.0;

/// A Program with the same odds and the same errors. One with routines stays as it is.
pub fn flatten(program: &Program, profile: &Profile) -> Program {
    if !program.routines.is_empty() {
        return program.clone();
    }
    let liveness = Liveness::new(program);
    let planner = Planner { program, profile, liveness: &liveness, plain_costs: FxHashMap::default() };
    let new = Program { slots: program.slots.clone(), metrics: program.metrics.clone(), ..Program::default() };
    let mut writer = Writer { planner, new };
    let body = writer.plain(&program.body);
    Program { body, ..writer.new }
}

struct Planner<'a> {
    program: &'a Program,
    profile: &'a Profile,
    liveness: &'a Liveness,
    plain_costs: FxHashMap<*const Stmt, f64>,
}

/// The cost of coming to a branch so many times, and taking it in some of them.
fn branching(runs: f64, taken: f64) -> f64 {
    BRANCH * runs + MISPREDICTION * taken.min(runs - taken).max(0.0)
}

/// What a statement costs, if it can be run for nothing, with operands that may be out of place.
fn speculated(program: &Program, stmt: &Stmt) -> Option<f64> {
    use Binary::*;
    let Stmt::Let(slot, expr) = stmt else { return None };
    let is_safe = match *expr {
        Expr::Store { array, .. } | Expr::Adjust { array, .. } => array == *slot,
        _ if !matches!(program.slot(*slot).kind, Kind::Whole | Kind::Real) => false,
        Expr::Unary(op, _) => !matches!(op, Unary::Tidy | Unary::Sqrt | Unary::Exp | Unary::Ln),
        Expr::Binary(Div | Mod, _, divisor) => matches!(divisor, Operand::Const(1..)),
        Expr::Binary(op, ..) => !matches!(op, Pow | Gcd | RealPow),
        Expr::Draw(_) | Expr::Die(_) | Expr::Chance { .. } | Expr::RealChance(_) | Expr::Uniform => true,
        _ => matches!(expr, Expr::Copy(_) | Expr::Select(..) | Expr::Table(..) | Expr::Load { .. }),
    };
    is_safe.then(|| cost::compiled(program, stmt))
}

impl Planner<'_> {
    /// How often the arms of an `If` are taken.
    fn taken(&self, branch: &Stmt, [then, otherwise]: [&Block; 2]) -> [f64; 2] {
        let runs = self.profile.runs(branch);
        let first = match (then.first(), otherwise.first()) {
            (Some(first), _) => self.profile.runs(first),
            (None, other) => runs - other.map_or(0.0, |first| self.profile.runs(first)),
        };
        [first, runs - first]
    }

    /// The cost of a block that runs only when it should.
    fn plain(&mut self, block: &[Stmt]) -> f64 {
        if let Some(&known) = self.plain_costs.get(&block.as_ptr()) {
            return known;
        }
        let cost = |stmt: &Stmt| match stmt {
            Stmt::Let(..) => self.profile.runs(stmt) * speculated(self.program, stmt).unwrap_or(0.0),
            Stmt::If { then, otherwise, .. } => self.plan(stmt, [then, otherwise], None).0,
            _ => 0.0,
        };
        let cost = block.iter().map(cost).sum();
        self.plain_costs.insert(block.as_ptr(), cost);
        cost
    }

    /// The cost of a block that is flattened into one that runs so many times. Infinite if it cannot be.
    fn flat(&mut self, block: &[Stmt], runs: f64) -> f64 {
        let mut total = 0.0;
        for stmt in block {
            total += match stmt {
                Stmt::Let(slot, _) => {
                    let select = if self.liveness.is_variable(*slot) { 2.0 } else { 0.0 };
                    speculated(self.program, stmt).map_or(f64::INFINITY, |cost| runs * (cost + select))
                }
                Stmt::If { then, otherwise, .. } => self.plan(stmt, [then, otherwise], Some(runs)).0,
                Stmt::Check { .. } => 3.0 * runs,
                _ => f64::INFINITY,
            };
            if total.is_infinite() {
                break;
            }
        }
        total
    }

    /// The least cost of an `If`, and which arms to flatten for it. `within` is the runs of the block that it has been
    /// flattened into, if it has.
    fn plan(&mut self, branch: &Stmt, arms: [&Block; 2], within: Option<f64>) -> (f64, [bool; 2]) {
        let (taken, runs) = (self.taken(branch, arms), within.unwrap_or(self.profile.runs(branch)));
        let plain = arms.map(|arm| self.plain(arm));
        let guarded =
            [0, 1].map(|arm| if arms[arm].is_empty() { 0.0 } else { branching(runs, taken[arm]) + plain[arm] });
        let kept = if within.is_none() { branching(runs, taken[0]) + plain[0] + plain[1] } else { f64::INFINITY };
        // An array that is made under a guard could be read before it holds anything.
        let makes_array = |stmt: &Stmt| match *stmt {
            Stmt::Let(slot, Expr::Store { array, .. } | Expr::Adjust { array, .. }) => slot != array,
            Stmt::Let(slot, _) => matches!(self.program.slot(slot).kind, Kind::Array { .. }),
            _ => false,
        };
        let is_open = arms.map(|arm| runs >= FEWEST_RUNS && !arm.is_empty() && !any(arm, makes_array));
        let flat = [0, 1].map(|arm| if is_open[arm] { runs + self.flat(arms[arm], runs) } else { f64::INFINITY });
        let apart = guarded[0].min(flat[0]) + guarded[1].min(flat[1]) + within.map_or(0.0, |runs| runs);
        if kept <= apart { (kept, [false; 2]) } else { (apart, [0, 1].map(|arm| flat[arm] < guarded[arm])) }
    }
}

struct Writer<'a> {
    planner: Planner<'a>,
    /// Its body stays empty.
    new: Program,
}

/// The truth that says whether flattened statements take, and how often they run.
#[derive(Clone, Copy)]
struct Predicate {
    holds: Operand,
    runs: f64,
}

impl Writer<'_> {
    fn plain(&mut self, block: &[Stmt]) -> Block {
        let mut out = Block::with_capacity(block.len());
        for stmt in block {
            match stmt {
                Stmt::If { test, then, otherwise } => self.branch(stmt, *test, [then, otherwise], None, &mut out),
                Stmt::Loop { times, body, site } => {
                    out.push(Stmt::Loop { times: *times, body: self.plain(body), site: site.clone() })
                }
                Stmt::Scope(label, body) => out.push(Stmt::Scope(*label, self.plain(body))),
                _ => out.push(stmt.clone()),
            }
        }
        out
    }

    fn branch(&mut self, stmt: &Stmt, test: Operand, arms: [&Block; 2], within: Option<Predicate>, out: &mut Block) {
        let (_, is_flat) = self.planner.plan(stmt, arms, within.map(|within| within.runs));
        if within.is_none() {
            if is_flat == [false; 2] {
                return out.push(Stmt::If { test, then: self.plain(arms[0]), otherwise: self.plain(arms[1]) });
            }
            self.start_dead_variables(stmt, out);
        }
        let runs = within.map_or(self.planner.profile.runs(stmt), |within| within.runs);
        let tests = [Binary::Ne, Binary::Eq].map(|op| {
            let own = self.value(Kind::Whole, Expr::Binary(op, test, Operand::Const(0)), out);
            within.map_or(own, |within| self.value(Kind::Whole, Expr::Binary(Binary::And, within.holds, own), out))
        });
        for arm in [0, 1] {
            if is_flat[arm] {
                arms[arm].iter().for_each(|stmt| self.flat(stmt, Predicate { holds: tests[arm], runs }, out));
            } else if !arms[arm].is_empty() {
                out.push(Stmt::If { test: tests[arm], then: self.plain(arms[arm]), otherwise: Block::new() });
            }
        }
    }

    /// A flattened statement reads the variable that it sets, which must hold something in its range.
    fn start_dead_variables(&mut self, branch: &Stmt, out: &mut Block) {
        let mut dead = Vec::new();
        branch.visit(&mut |stmt| match *stmt {
            Stmt::Let(slot, _) if self.planner.liveness.is_dead_before(branch, slot) => dead.push(slot),
            _ => {}
        });
        dead.sort_unstable();
        dead.dedup();
        dead.retain(|&slot| matches!(self.new.slot(slot).kind, Kind::Whole | Kind::Real));
        out.extend(dead.into_iter().map(|slot| Stmt::Let(slot, Expr::Copy(inside(self.new.slot(slot).range)))));
    }

    /// The range of `expr` where no test has narrowed its operands.
    fn range(&self, kind: Kind, expr: &Expr) -> Range {
        match *expr {
            _ if kind.is_real() => Range::ANY,
            Expr::Die(sides) if self.new.range(sides).low < 1 => Range::ANY,
            _ => expr.range(&self.new, |operand| self.new.range(operand)),
        }
    }

    fn value(&mut self, kind: Kind, expr: Expr, out: &mut Block) -> Operand {
        let slot = self.new.add_slot(kind, self.range(kind, &expr));
        out.push(Stmt::Let(slot, expr));
        slot.into()
    }

    fn flat(&mut self, stmt: &Stmt, predicate: Predicate, out: &mut Block) {
        let holds = predicate.holds;
        let stmt = match *stmt {
            Stmt::If { test, ref then, ref otherwise } => {
                return self.branch(stmt, test, [then, otherwise], Some(predicate), out);
            }
            Stmt::Check { value, range, ref fault } => {
                let value = self.value(Kind::Whole, Expr::Select(holds, value, inside(range)), out);
                Stmt::Check { value, range, fault: fault.clone() }
            }
            Stmt::Let(slot, Expr::Store { array, at, value }) => {
                let kind = if self.new.slot(array).kind.is_real() { Kind::Real } else { Kind::Whole };
                let old = self.value(kind, Expr::Load { array, at }, out);
                Stmt::Let(
                    slot,
                    Expr::Store { array, at, value: self.value(kind, Expr::Select(holds, value, old), out) },
                )
            }
            Stmt::Let(slot, Expr::Adjust { array, at, by }) => Stmt::Let(
                slot,
                Expr::Adjust {
                    array,
                    at,
                    by: self.value(Kind::Whole, Expr::Select(holds, by, Operand::Const(0)), out),
                },
            ),
            Stmt::Let(slot, ref expr) if self.planner.liveness.is_variable(slot) => Stmt::Let(
                slot,
                Expr::Select(holds, self.value(self.new.slot(slot).kind, expr.clone(), out), slot.into()),
            ),
            Stmt::Let(slot, ref expr) => {
                let info = self.new.slot(slot);
                self.new.slots[slot.index()].range = info.range.union(self.range(info.kind, expr));
                stmt.clone()
            }
            _ => unreachable!("{stmt:?} cannot be flattened"),
        };
        out.push(stmt);
    }
}

fn inside(range: Range) -> Operand {
    Operand::Const(0.clamp(range.low.min(range.high), range.high))
}
