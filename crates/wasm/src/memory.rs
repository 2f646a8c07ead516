//! Where things lie in a module's memory: a few words, the log, the scratch words, the arrays, and then the constants.

use oddsmith_program::Range;
use rustc_hash::FxHashMap;
use wasm_encoder::{InstructionSink, MemArg};

/// The state of the random generator. What is seldom needed stays in memory, and leaves the registers to the trial.
pub const GENERATOR: u32 = 0;
/// The next random word.
pub const READY: u32 = 8;
/// The address after the last word of the log.
pub const LOG_END: u32 = 16;
/// The rounds of this trial, where they are counted.
pub const ROUNDS: u32 = 24;
pub const FUEL: u32 = 32;
/// The trials that this call may do, and those that it has done.
pub const TRIALS: u32 = 40;
pub const DONE: u32 = 48;
/// A word that is never read.
pub const PINNED: u32 = 56;
/// For each record: its metric, its value and its keys.
pub const LOG: u32 = 64;
/// A call starts no trial with more than this in the log, so that the log stays in the cache.
pub const LOG_USUAL: u32 = LOG + (1 << 14);
/// No record starts after this.
pub const LOG_FULL: u32 = LOG + (1 << 19);
/// Words that the module hands to the host.
pub const SCRATCH: u32 = LOG_FULL + (1 << 10);

/// Arrays start and end on multiples of this, so that they can be moved in whole vectors.
pub const VECTOR: u32 = 16;
/// Addresses are written as signed 32-bit constants.
const MOST_BYTES: u64 = 1 << 31;

pub fn at(address: u32) -> MemArg {
    MemArg { offset: address.into(), align: 0, memory_index: 0 }
}

/// A module's memory, as its host reaches it. A browser can only copy in and out.
pub trait Memory {
    fn words(&mut self, address: u32, count: usize) -> &[i64];
    fn write(&mut self, address: u32, bytes: &[u8]);

    fn word(&mut self, address: u32) -> i64 {
        self.words(address, 1)[0]
    }

    fn set_word(&mut self, address: u32, word: i64) {
        self.write(address, &word.to_le_bytes());
    }
}

impl Memory for [u8] {
    #[inline]
    fn words(&mut self, address: u32, count: usize) -> &[i64] {
        bytemuck::cast_slice(&self[address as usize..][..8 * count])
    }

    #[inline]
    fn write(&mut self, address: u32, bytes: &[u8]) {
        self[address as usize..][..bytes.len()].copy_from_slice(bytes);
    }
}

/// How the items of an array are kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Item {
    pub bytes: u32,
    pub signed: bool,
}

impl Item {
    pub const WORD: Item = Item { bytes: 8, signed: true };

    pub fn holding(range: Range) -> Self {
        let signed = range.low < 0;
        let fits = |bytes: &u32| {
            let most = (1 << (8 * bytes - u32::from(signed))) - 1;
            Range::new(-most - 1, most).covers(range)
        };
        [1, 2, 4].into_iter().find(fits).map_or(Self::WORD, |bytes| Self { bytes, signed })
    }

    pub fn encode(self, items: impl IntoIterator<Item = i64>) -> Vec<u8> {
        items.into_iter().flat_map(|item| item.to_le_bytes().into_iter().take(self.bytes as usize)).collect()
    }

    /// Turns an offset on the stack into the word that lies so far past `address`.
    pub fn load(self, op: &mut InstructionSink, address: u32) {
        match (self.bytes, self.signed) {
            (1, false) => op.i64_load8_u(at(address)),
            (1, true) => op.i64_load8_s(at(address)),
            (2, false) => op.i64_load16_u(at(address)),
            (2, true) => op.i64_load16_s(at(address)),
            (4, false) => op.i64_load32_u(at(address)),
            (4, true) => op.i64_load32_s(at(address)),
            _ => op.i64_load(at(address)),
        };
    }

    /// Takes an offset and a word from the stack.
    pub fn store(self, op: &mut InstructionSink, address: u32) {
        match self.bytes {
            1 => op.i64_store8(at(address)),
            2 => op.i64_store16(at(address)),
            4 => op.i64_store32(at(address)),
            _ => op.i64_store(at(address)),
        };
    }

    /// Turns a position on the stack into an offset.
    pub fn offset(self, op: &mut InstructionSink) {
        op.i32_wrap_i64();
        if self.bytes > 1 {
            op.i32_const(self.bytes.ilog2() as i32).i32_shl();
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Array {
    pub address: u32,
    pub len: u32,
    pub item: Item,
    pub real: bool,
}

impl Array {
    pub fn word(address: u32) -> Self {
        Self { address, len: 1, item: Item::WORD, real: false }
    }

    pub fn positions(self) -> Range {
        Range::new(0, i64::from(self.len) - 1)
    }

    pub fn bytes(self) -> u32 {
        (self.len * self.item.bytes).next_multiple_of(VECTOR)
    }

    pub fn address_of(self, position: u32) -> u32 {
        self.address + position * self.item.bytes
    }

    /// Turns a position on the stack, which is in bounds, into the item there.
    pub fn load(self, op: &mut InstructionSink) {
        self.item.offset(op);
        self.item.load(op, self.address);
    }

    /// Its first `count` items.
    pub fn read(self, memory: &mut (impl Memory + ?Sized), count: usize) -> impl Iterator<Item = i64> {
        let size = self.item.bytes as usize;
        let bytes: &[u8] = bytemuck::cast_slice(memory.words(self.address, (count * size).div_ceil(8)));
        bytes.chunks(size).take(count).map(move |item| {
            let (mut bytes, unused) = ([0; 8], 8 - size);
            bytes[unused..].copy_from_slice(item);
            let high = u64::from_le_bytes(bytes);
            if self.item.signed { high as i64 >> (8 * unused) } else { (high >> (8 * unused)) as i64 }
        })
    }
}

/// The end of the memory, which starts out with these bytes.
pub struct Constants {
    pub start: u32,
    pub bytes: Vec<u8>,
    known: FxHashMap<Vec<u8>, u32>,
}

impl Constants {
    /// `None` if nothing fits after `start`.
    pub fn new(start: u64) -> Option<Self> {
        (start < MOST_BYTES).then(|| Self { start: start as u32, bytes: Vec::new(), known: FxHashMap::default() })
    }

    /// Room that may be written to.
    pub fn reserve(&mut self, bytes: usize) -> u32 {
        let address = self.start + self.bytes.len() as u32;
        self.bytes.resize(self.bytes.len() + bytes.next_multiple_of(VECTOR as usize), 0);
        address
    }

    pub fn add(&mut self, bytes: Vec<u8>) -> u32 {
        if let Some(&address) = self.known.get(&bytes) {
            return address;
        }
        let address = self.reserve(bytes.len());
        self.bytes[(address - self.start) as usize..][..bytes.len()].copy_from_slice(&bytes);
        self.known.insert(bytes, address);
        address
    }

    pub fn table(&mut self, items: &[i64]) -> Array {
        let item = Item::holding(Range::spanning(items.iter().copied()));
        Array { address: self.add(item.encode(items.iter().copied())), len: items.len() as u32, item, real: false }
    }
}
