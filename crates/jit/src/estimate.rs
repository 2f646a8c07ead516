//! What a run would take on each sampling engine, counted from a profile.
//!
//! Costs are rough nanoseconds of one core with AVX2. They are constants, so every machine picks the same engine.

use oddsmith_program::{Operand, Program, Stmt, cost, visit};
use oddsmith_simulate::shared::trials_in_block;
use oddsmith_wasm::Profile;

/// To start Cranelift, and for it to compile one statement.
const START: f64 = 3e6;
const COMPILE: f64 = 8e3;
/// One unit of [`cost::compiled`].
const STEP: f64 = 0.06;
/// One unit of [`cost::lock_step`], for each trial. It allows for the idle lanes that packing leaves.
const LANE: f64 = 0.014;
/// A branch going its less usual way. This and [`STEP`] are fitted to the real-size benchmarks, to within 40%.
const SURPRISE: f64 = 7.5;
/// One kernel, however few trials it runs for.
const KERNEL: f64 = 10.0;
/// A guess at the rounds of a loop in the trial of a block that has most, over those in the usual trial.
const LONGEST: f64 = 2.5;
/// No statement costs a trial more than this in lock-step, besides its share of the kernel, unless it moves a long array.
const SLOW_LANE: f64 = 4.0;

pub struct Estimate<'p> {
    program: &'p Program,
    profile: Profile,
    size: f64,
}

impl<'p> Estimate<'p> {
    /// `None` if so many trials are too short in lock-step for compiling to pay. That much is found in a glance.
    pub fn new(program: &'p Program, trials: f64) -> Option<Self> {
        let glance = Profile::new(program, 2, 2_000);
        let most = glance.steps as f64 / glance.trials as f64 * (trials * SLOW_LANE / 8.0 + 32.0 * KERNEL);
        if program.routines.is_empty() && most < 5.0 * START {
            return None;
        }
        let mut size = 0.0;
        program.blocks().for_each(|block| visit(block, &mut |_| size += 1.0));
        Some(Self { program, profile: Profile::new(program, 16, 50_000), size })
    }

    /// How many statements the Program has.
    pub fn size(&self) -> f64 {
        self.size
    }

    /// To make machine code of it.
    pub fn compiling(&self) -> f64 {
        START + COMPILE * self.size
    }

    /// The same, once each call of a routine is written out.
    pub fn compiling_inlined(&self) -> f64 {
        let mut sizes = Vec::new();
        for block in self.program.blocks() {
            let mut size = 0.0;
            visit(block, &mut |stmt| size += if let Stmt::Call(routine) = stmt { sizes[*routine] } else { 1.0 });
            sizes.push(size);
        }
        START + COMPILE * sizes[sizes.len() - 1]
    }

    /// With the compiling.
    pub fn compiled(&self, trials: u64) -> f64 {
        let mut cost = 0.0;
        for block in self.program.blocks() {
            visit(block, &mut |stmt| {
                let runs = self.profile.runs(stmt);
                cost += runs * STEP * cost::compiled(self.program, stmt);
                if let Stmt::If { then, otherwise, .. } = stmt {
                    let taken = then.first().or(otherwise.first()).map_or(0.0, |first| self.profile.runs(first));
                    cost += SURPRISE * taken.min(runs - taken);
                }
            });
        }
        self.compiling() + cost / self.profile.trials as f64 * trials as f64
    }

    /// Infinite if it has routines. It may be out by a factor of several, since it only guesses how trials part ways.
    pub fn lock_step(&self, trials: u64) -> f64 {
        if !self.program.routines.is_empty() {
            return f64::INFINITY;
        }
        let lanes = (trials_in_block(self.program) as f64).min(trials as f64 / 32.0).max(1.0);
        let sampled = self.profile.trials as f64;
        self.in_lock_step(&self.program.body, lanes, sampled) / sampled * trials as f64
    }

    /// Of `block` in all the profile's trials. With so many `lanes` side by side, its kernels are called as often as
    /// if `any` trials had run it.
    fn in_lock_step(&self, block: &[Stmt], lanes: f64, any: f64) -> f64 {
        let cost = |stmt: &Stmt| {
            let runs = self.profile.runs(stmt).max(0.5);
            let inner = |inner: &Vec<Stmt>| {
                let taken = inner.first().map_or(0.0, |first| self.profile.runs(first));
                let any = match stmt {
                    Stmt::If { .. } => any.min(taken * lanes),
                    Stmt::Loop { times: Some(Operand::Const(_)), .. } => any * taken / runs,
                    Stmt::Loop { .. } => LONGEST * any * taken / runs,
                    _ => any,
                };
                self.in_lock_step(inner, lanes, any.min(taken * lanes))
            };
            let own = runs * LANE * cost::lock_step(self.program, stmt) + any * KERNEL / lanes;
            own + stmt.blocks().map(inner).sum::<f64>()
        };
        block.iter().map(cost).sum()
    }
}
