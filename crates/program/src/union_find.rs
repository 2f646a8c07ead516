//! Disjoint sets of the numbers from 0, with path halving (Tarjan and van Leeuwen, 1984).

#[derive(Default)]
pub struct UnionFind {
    parents: Vec<usize>,
}

impl UnionFind {
    /// So many members, each in a set of its own.
    pub fn new(count: usize) -> Self {
        Self { parents: (0..count).collect() }
    }

    /// Gives a new member, in a set of its own.
    pub fn add(&mut self) -> usize {
        self.parents.push(self.parents.len());
        self.parents.len() - 1
    }

    /// The member that represents its set.
    pub fn find(&mut self, mut member: usize) -> usize {
        while self.parents[member] != member {
            self.parents[member] = self.parents[self.parents[member]];
            member = self.parents[member];
        }
        member
    }

    /// The representative of `a` represents both.
    pub fn union(&mut self, a: usize, b: usize) {
        let (a, b) = (self.find(a), self.find(b));
        self.parents[b] = a;
    }
}
