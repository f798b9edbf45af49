//! Counts the pairs of keys, one from each of two lists, that have no bit in common.
//!
//! Long lists are split on the bit that rules out the most pairs. Short ones meet in tables: a key is cut into
//! *slices*, and for each value of a slice a table has a bit for each of 512 keys that does not clash with it.
//! So an AND over the slices tests one key against them all. Tables by slice are from Evgeny Kluev's
//! N-Queens-Count-Sol.

use crate::engine::{Stop, Stopped, Tally};
use crate::simd::{CacheLine, Simd, array_of};

const BLOCK: usize = 512;
const SLICE_BITS: usize = 6;
const VALUES: usize = 1 << SLICE_BITS;
/// With fewer pairs than this, a split costs more than it spares.
const PAIRS_TO_SPLIT: usize = 1 << 22;
/// The keys of each list by which a split is chosen.
const SAMPLES: usize = 64;

type Table = [CacheLine<[u64; BLOCK / 64]>; VALUES];

pub(super) struct Join<'a, S> {
    simd: S,
    stop: &'a Stop,
    tables: Vec<Table>,
}

impl<'a, S: Simd> Join<'a, S> {
    /// For keys of so many `bits`.
    pub fn new(simd: S, bits: usize, stop: &'a Stop) -> Self {
        Join { simd, stop, tables: vec![[CacheLine([0; 8]); VALUES]; bits.div_ceil(SLICE_BITS).max(1)] }
    }

    /// Tallies the disjoint pairs as solutions. Both lists are left in another order.
    pub fn count(&mut self, a: &mut [u64], b: &mut [u64]) -> Result<Tally, Stopped> {
        let (long, short) = if a.len() < b.len() { (b, a) } else { (a, b) };
        if short.len() > BLOCK && long.len().saturating_mul(short.len()) > PAIRS_TO_SPLIT {
            let [in_long, in_short] = [&*long, &*short].map(sample_bits);
            let bit = (0..64).max_by_key(|&bit| in_long[bit] * in_short[bit]).expect("there are 64");
            if in_long[bit] * in_short[bit] > 0 {
                let (having, lacking) = split(long, bit);
                let mut tally = self.count(having, split(short, bit).1)?;
                tally += self.count(lacking, short)?;
                return Ok(tally);
            }
        }
        let (mut tally, tables) = (Tally::default(), &mut self.tables[..]);
        for block in short.chunks(BLOCK) {
            self.stop.check()?;
            let solutions = self.simd.enable(
                #[inline(always)]
                || meet(tables, block, long),
            );
            tally += Tally { solutions: solutions.into(), placements: 0, lookups: long.len() as u64 };
        }
        Ok(tally)
    }
}

/// For each bit, in how many of some evenly spaced keys it is set.
fn sample_bits(keys: &[u64]) -> [u64; 64] {
    let sample = keys.iter().step_by(keys.len() / SAMPLES);
    sample.fold([0; 64], |counts, key| array_of(|bit| counts[bit] + (key >> bit & 1)))
}

/// The keys that have `bit`, and those that lack it.
fn split(keys: &mut [u64], bit: usize) -> (&mut [u64], &mut [u64]) {
    let mut having = 0;
    for at in 0..keys.len() {
        let key = keys[at];
        keys.swap(at, having);
        having += (key >> bit & 1) as usize;
    }
    keys.split_at_mut(having)
}

#[inline(always)]
fn meet(tables: &mut [Table], block: &[u64], probes: &[u64]) -> u64 {
    // At first a value has the keys with exactly that slice, and then also those with only some of its bits.
    for (slice, table) in tables.iter_mut().enumerate() {
        *table = [CacheLine([0; 8]); VALUES];
        for (index, key) in block.iter().enumerate() {
            table[(key >> (SLICE_BITS * slice)) as usize % VALUES].0[index / 64 % 8] |= 1 << (index % 64);
        }
        for bit in 0..SLICE_BITS {
            for half in 0..VALUES / 2 {
                let without = (half + (half >> bit << bit)) % VALUES;
                let (fewer, more) = (table[without].0, &mut table[(without | 1 << bit) % VALUES].0);
                *more = array_of(|word| more[word] | fewer[word]);
            }
        }
    }
    let mut sums = [0u64; 8];
    for probe in probes {
        let (mut fitting, mut free) = ([u64::MAX; 8], !probe);
        for table in &*tables {
            fitting = array_of(|word| fitting[word] & table[free as usize % VALUES].0[word]);
            free >>= SLICE_BITS;
        }
        sums = array_of(|word| sums[word] + u64::from(fitting[word].count_ones()));
    }
    sums.iter().sum()
}
