//! Sets of slots that are joined one pair at a time.

/// Each slot goes by its index.
pub struct Families(Vec<usize>);

impl Families {
    /// Each of so many slots in a family of its own.
    pub fn new(count: usize) -> Self {
        Self((0..count).collect())
    }

    pub fn leader(&mut self, mut member: usize) -> usize {
        while self.0[member] != member {
            self.0[member] = self.0[self.0[member]];
            member = self.0[member];
        }
        member
    }

    /// The leader of `a` leads both.
    pub fn join(&mut self, a: usize, b: usize) {
        let (a, b) = (self.leader(a), self.leader(b));
        self.0[b] = a;
    }
}
