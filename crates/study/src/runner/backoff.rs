//! Whether `auto` still tries the exact engine, so that a search does not pay for a fallback at every setting.

/// After a wave in which most tries fell back, it waits this many times longer than it last did.
const BACKOFF: usize = 4;

#[derive(Default)]
pub struct Backoff {
    /// Since the last wave began.
    solved: usize,
    fell_back: usize,
    /// Items since the tries last went badly.
    streak: usize,
    pause: usize,
    /// Items to go before the next try.
    waiting: usize,
    paused: bool,
}

impl Backoff {
    pub fn is_trying(&self) -> bool {
        !self.paused
    }

    pub fn note(&mut self, solved: bool) {
        *if solved { &mut self.solved } else { &mut self.fell_back } += 1;
    }

    /// How many of the `left` items to run next, side by side.
    pub fn next_wave(&mut self, left: usize) -> usize {
        if self.fell_back > self.solved {
            self.pause = self.pause.max(1).saturating_mul(BACKOFF);
            (self.waiting, self.streak) = (self.pause, 0);
        } else if self.solved > 0 {
            self.pause /= BACKOFF;
        }
        (self.solved, self.fell_back, self.paused) = (0, 0, self.waiting > 0);
        let size = left.min(if self.paused { self.waiting } else { 1 + self.streak / 2 });
        if self.paused {
            self.waiting -= size;
        } else {
            self.streak += size;
        }
        size
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Whether each of 10,000 points was tried.
    fn tried(solvable: impl Fn(usize) -> bool) -> Vec<bool> {
        let (mut backoff, mut tried) = (Backoff::default(), Vec::new());
        while tried.len() < 10_000 {
            for _ in 0..backoff.next_wave(10_000 - tried.len()) {
                if backoff.is_trying() {
                    backoff.note(solvable(tried.len()));
                }
                tried.push(backoff.is_trying());
            }
        }
        tried
    }

    #[test]
    fn fallbacks_are_few_and_the_exact_engine_is_not_given_up_for_good() {
        let count = |tried: Vec<bool>| tried.into_iter().filter(|&tried| tried).count();
        assert_eq!(count(tried(|_| true)), 10_000);
        assert!(count(tried(|_| false)) <= 8);
        assert!(count(tried(|point| point < 100)) <= 200);
        assert!(tried(|point| point >= 100)[400..].iter().all(|&tried| tried));
    }
}
