//! What the dice of a run depend on. `docs/architecture.md` has the encoding, and a change to it changes every sampled
//! figure.
//!
//! Every number is written with a fixed width and byte order, and everything else goes by its name. So the dice are
//! the same on every machine, and wherever in the file a thing is declared.

use oddsmith_check::tree::Tree;
use oddsmith_check::{Constant, GlobalId, Number};
use oddsmith_compile::Setup;
use siphasher::sip128::SipHasher13;

use crate::Result;

/// Stands for the values of all params. It is too wide for two different settings to share.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Key(u128);

/// Runs at different efforts share no trial.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Effort {
    pub trials: u64,
    /// How many times over the trials are fresh ones.
    pub generation: u32,
}

impl Key {
    /// That of the settings of the params that `count`.
    pub fn of(tree: &Tree, setup: &Setup, counts: impl Fn(GlobalId) -> bool) -> Result<Self> {
        Ok(Self(digest(&encode(tree, setup, counts)?)))
    }

    /// The simulator's seed, where the user's is `seed`.
    pub fn seed(self, seed: u64) -> u64 {
        digest(&[&seed.to_le_bytes()[..], &self.0.to_le_bytes()].concat()) as u64
    }

    /// Tells the trials of one run from those of any other.
    pub fn run(self, effort: Effort) -> u128 {
        digest(&[&self.0.to_le_bytes()[..], &effort.bytes()].concat())
    }
}

impl Effort {
    /// The simulator's stream.
    pub fn stream(self) -> u64 {
        digest(&self.bytes()) as u64
    }

    fn bytes(self) -> Vec<u8> {
        [self.trials, self.generation.into()].map(u64::to_le_bytes).concat()
    }
}

/// The first of the seeds of narrated trials.
pub fn for_stories(seed: u64) -> u64 {
    digest(&seed.to_le_bytes()) as u64
}

fn digest(bytes: &[u8]) -> u128 {
    SipHasher13::new().hash(bytes).as_u128()
}

fn encode(tree: &Tree, setup: &Setup, counts: impl Fn(GlobalId) -> bool) -> Result<Vec<u8>> {
    let mut encoder = Encoder { tree, bytes: Vec::with_capacity(128) };
    for (param, value) in setup.changes(counts)? {
        encoder.name(param.global());
        encoder.value(&value);
    }
    Ok(encoder.bytes)
}

struct Encoder<'t> {
    tree: &'t Tree,
    bytes: Vec<u8>,
}

impl Encoder<'_> {
    fn tag(&mut self, tag: u8) -> &mut Self {
        self.bytes.push(tag);
        self
    }

    fn word(&mut self, word: i64) -> &mut Self {
        self.bytes.extend(word.to_le_bytes());
        self
    }

    fn text(&mut self, text: &str) -> &mut Self {
        self.word(text.len() as i64).bytes.extend(text.as_bytes());
        self
    }

    fn name(&mut self, id: GlobalId) -> &mut Self {
        self.text(&self.tree.global(id).name)
    }

    fn values(&mut self, values: &[Constant]) -> &mut Self {
        values.iter().fold(self.word(values.len() as i64), Self::value)
    }

    fn numbers(&mut self, numbers: impl IntoIterator<Item = Number>) -> &mut Self {
        self.values(&numbers.into_iter().map(Constant::Number).collect::<Vec<_>>())
    }

    fn value(&mut self, value: &Constant) -> &mut Self {
        match value {
            Constant::Nothing | Constant::Blank(_) => self.tag(b'B'),
            Constant::Number(Number::Exact(ratio)) => self.tag(b'N').word(*ratio.numer()).word(*ratio.denom()),
            Constant::Number(Number::Real(real)) => self.tag(b'I').word(real.to_bits().cast_signed()),
            Constant::Truth(truth) => self.tag(if *truth { b'T' } else { b'F' }),
            Constant::Label(label) => self.tag(b'L').text(label),
            Constant::Enum(of, at) => self.tag(b'E').name(of.id).text(&of.members[*at]),
            Constant::Unreached => self.tag(b'U'),
            Constant::Record(_, order) if value.is_deck() => self.tag(b'O').values(order),
            Constant::Record(of, values) => {
                let mut fields: Vec<_> = of.members.iter().zip(values.iter()).collect();
                fields.sort_by_key(|(name, _)| *name);
                self.tag(b'R').name(of.id).word(fields.len() as i64);
                fields.into_iter().fold(self, |encoder, (name, value)| encoder.text(name).value(value))
            }
            Constant::List(list) => self.tag(b'S').values(&list.items),
            Constant::Deck(cards) => self.tag(b'D').values(cards),
            Constant::Range(range) => self.tag(b'G').numbers([range.low, range.high].into_iter().chain(range.step)),
            Constant::Pool(dice) => self.tag(b'P').numbers(dice.iter().copied()),
        }
    }
}

#[cfg(test)]
mod tests {
    use oddsmith_compile::{NoFiles, Scenario};

    use super::*;
    use crate::Options;
    use crate::plan::{Plan, Wanted};

    fn encoded(text: &str, sets: &[&str]) -> Vec<u8> {
        let mut scenario = Scenario::from_text("test.odds", text, &NoFiles).unwrap();
        let options = Options { sets: sets.iter().map(|set| set.to_string()).collect(), ..Options::default() };
        let wanted = Wanted::ask(&mut scenario, &options, None).unwrap();
        let plan = Plan::new(&scenario, wanted, &options).unwrap();
        encode(plan.tree, &plan.unvaried().unwrap(), |_| true).unwrap()
    }

    #[test]
    fn settings_are_encoded_as_the_docs_say() {
        let text = "enum Suit { Cups, Wands }; type Foe { hp = 6, flies = false }
            param suit = Cups; param odds = 1; param foe = Foe(); param tags = [\"a\"]; param span = 1..2
            param root = 1; param same = 7";
        let sets = ["suit=Wands", "odds=-75%", "foe.flies=true", "tags=[\"é\"]", "span=1..3", "root=sqrt(2)", "same=7"];
        let expected: &[&[u8]] = &[
            b"\x03\0\0\0\0\0\0\0foe",
            b"R\x03\0\0\0\0\0\0\0Foe\x02\0\0\0\0\0\0\0",
            b"\x05\0\0\0\0\0\0\0fliesT",
            b"\x02\0\0\0\0\0\0\0hpN\x06\0\0\0\0\0\0\0\x01\0\0\0\0\0\0\0",
            b"\x04\0\0\0\0\0\0\0odds",
            b"N\xfd\xff\xff\xff\xff\xff\xff\xff\x04\0\0\0\0\0\0\0",
            b"\x04\0\0\0\0\0\0\0root",
            b"I\xcd\x3b\x7f\x66\x9e\xa0\xf6\x3f",
            b"\x04\0\0\0\0\0\0\0span",
            b"G\x02\0\0\0\0\0\0\0N\x01\0\0\0\0\0\0\0\x01\0\0\0\0\0\0\0N\x03\0\0\0\0\0\0\0\x01\0\0\0\0\0\0\0",
            b"\x04\0\0\0\0\0\0\0suit",
            b"E\x04\0\0\0\0\0\0\0Suit\x05\0\0\0\0\0\0\0Wands",
            b"\x04\0\0\0\0\0\0\0tags",
            b"S\x01\0\0\0\0\0\0\0L\x02\0\0\0\0\0\0\0\xc3\xa9",
        ];
        assert_eq!(encoded(text, &sets), expected.concat());
    }

    #[test]
    fn a_param_counts_only_if_setting_it_changes_it() {
        let text = "param a = 1; param b = 2 * a; param costs = [1, 2]";
        assert_eq!(encoded(text, &["a=1", "b=4/2", "costs[2]=2"]), []);
        assert_eq!(encoded(text, &["b=6", "a=3"]), encoded(text, &["a=3"]));
        assert_ne!(encoded(text, &["b=2", "a=3"]), encoded(text, &["a=3"]));
        assert_eq!(encoded(text, &["costs[2]=5"]), encoded(text, &["costs=[1, 5]"]));
    }

    #[test]
    fn defaults_that_read_each_other_are_not_both_left_out() {
        let text = "param tied = false; param a = if tied { b } else { 1 }; param b = if tied { a } else { 1 }";
        assert_ne!(encoded(text, &["a=5", "b=5", "tied=true"]), encoded(text, &["a=6", "b=6", "tied=true"]));
    }
}
