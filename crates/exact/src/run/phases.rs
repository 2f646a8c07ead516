//! A round in phases. Where several fighters act in turn, the moves of a whole round are the product of theirs, while
//! the states between their turns are hardly more than those between rounds. Making those states of the chain too
//! turns the product into a sum.
//!
//! Where to cut is measured, on some states that lie close together: it is where their outcomes merge most.

use super::Plan;
use crate::states::{Engine, Outcomes};
use crate::stop::Result;

/// A cut must leave so many times fewer states than there are ways to reach them, since a state of a chain costs
/// several times what one inside a plan does.
const WORTH_A_CUT: usize = 4;

pub struct Phase {
    pub plan: Plan,
    /// `None` for the last, which gives what a round does.
    cut: Option<Cut>,
}

struct Cut {
    /// The kind of the states that it leads to.
    kind: i64,
    /// The column with what the counter has gained so far.
    gain: Option<usize>,
}

impl Phase {
    pub fn whole(plan: Plan) -> Self {
        Self { plan, cut: None }
    }

    /// The outcomes of `count` states: the kind of the next state, the gain, and that state.
    pub fn run(&mut self, count: usize, states: Vec<Vec<i64>>, engine: &mut Engine) -> Result<Outcomes> {
        let mut outcomes = self.plan.run(count, states, engine)?;
        if let Some(Cut { kind, gain }) = self.cut.as_ref().filter(|_| !outcomes.columns.is_empty()) {
            let zeros = vec![0; outcomes.chances.len()];
            let kinds = vec![*kind; zeros.len()];
            let gains =
                if let Some(gain) = gain { std::mem::replace(&mut outcomes.columns[*gain], zeros) } else { zeros };
            outcomes.columns.splice(..0, [kinds, gains]);
        }
        Ok(outcomes)
    }

    /// Ends the phase at the first place that pays for these `states`, if there is one. Gives the phase that follows,
    /// whose states are of this `kind`, and how many columns those have.
    pub fn cut(&mut self, states: Vec<Vec<i64>>, kind: usize, engine: &mut Engine) -> Result<Option<(Phase, usize)>> {
        let sizes = self.plan.sizes(states, engine)?;
        let pays = |pair: &[(usize, usize)]| {
            let [(ways, states), (_, next)] = *pair else { unreachable!("a window has two") };
            ways >= WORTH_A_CUT * states && next > states
        };
        let Some(last) = sizes.windows(2).position(pays) else { return Ok(None) };
        let (plan, width, gain) = self.plan.split_after(last);
        let cut = self.cut.replace(Cut { kind: kind as i64, gain });
        Ok(Some((Phase { plan, cut }, width)))
    }
}
