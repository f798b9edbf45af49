//! Counts the pairs of keys, one from each of two lists, that have no bit in common.
//!
//! Long lists are split on the bit that rules out the most pairs. Short ones meet in tables: a key
//! is cut into *slices*, and for each value of a slice a table has a bit for each of 512 keys that
//! does not clash with it. So an AND over the slices tests one key against them all. Tables by
//! slice are from Evgeny Kluev's N-Queens-Count-Sol.

use crate::board::ones;
use crate::engine::{Context, Stopped, Tally};
use crate::simd::{Simd, Vector, WordLine, array_of, with_simd};

const BLOCK: usize = 512;
const WORDS: usize = BLOCK / 32;
const SLICE_BITS: usize = 6;
const VALUES: usize = 1 << SLICE_BITS;
/// With fewer pairs than this, a split costs more than it spares.
const PAIRS_TO_SPLIT: usize = 1 << 21;
/// The keys of each list by which a split is chosen.
const SAMPLES: usize = 64;

type Table = [WordLine; VALUES];

/// Room for the tables of keys of so many `bits`.
pub(super) fn tables_for(bits: usize) -> Vec<Table> {
    vec![[WordLine::default(); VALUES]; bits.div_ceil(SLICE_BITS).max(1)]
}

/// Tallies the disjoint pairs as solutions. Both lists are left in another order.
pub(super) fn join(
    [a, b]: [&mut [u64]; 2],
    tables: &mut [Table],
    context: &Context,
) -> Result<Tally, Stopped> {
    let (long, short) = if a.len() < b.len() { (b, a) } else { (a, b) };
    if short.len() > BLOCK && long.len().saturating_mul(short.len()) > PAIRS_TO_SPLIT {
        let [in_long, in_short] = [&*long, &*short].map(sample_bits);
        let bit = (0..64)
            .max_by_key(|&bit| in_long[bit] * in_short[bit])
            .expect("there are 64");
        if in_long[bit] * in_short[bit] > 0 {
            let (having, lacking) = split(long, bit);
            let mut tally = join([having, split(short, bit).1], tables, context)?;
            tally += join([lacking, short], tables, context)?;
            return Ok(tally);
        }
    }
    let meet_block = |block| {
        context.stop.check()?;
        let solutions = with_simd!(context.backend, |simd| simd.enable(
            #[inline(always)]
            || meet(simd, tables, block, long)
        ));
        Ok(Tally {
            solutions: solutions.into(),
            lookups: long.len() as u64,
            ..Tally::default()
        })
    };
    short.chunks(BLOCK).map(meet_block).sum()
}

/// For each bit, in how many of some evenly spaced keys it is set.
fn sample_bits(keys: &[u64]) -> [u32; 64] {
    let mut counts = [0; 64];
    keys.iter()
        .step_by(keys.len() / SAMPLES)
        .flat_map(|&key| ones(key))
        .for_each(|bit| counts[bit] += 1);
    counts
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
fn meet<S: Simd>(simd: S, tables: &mut [Table], block: &[u64], probes: &[u64]) -> u64 {
    // At first a value has the keys with exactly that slice, and then also those with only some of
    // its bits.
    for (slice, table) in tables.iter_mut().enumerate() {
        *table = [WordLine::default(); VALUES];
        // Neighbouring keys are alike, and would wait for one another in the same word.
        for (index, key) in block.iter().enumerate() {
            table[(key >> (SLICE_BITS * slice)) as usize % VALUES].0[index % WORDS] |=
                1 << (index / WORDS);
        }
        for bit in 0..SLICE_BITS {
            for half in 0..VALUES / 2 {
                let without = (half + (half >> bit << bit)) % VALUES;
                let fewer = table[without].0;
                let more = &mut table[(without | 1 << bit) % VALUES].0;
                *more = array_of(|word| more[word] | fewer[word]);
            }
        }
    }
    let parts = WORDS / S::LANES;
    let mut pairs = 0;
    // A byte of the sums gains at most 8 from a probe.
    for probes in probes.chunks(255 / 8) {
        let mut sums = [simd.splat(0); 4];
        let mut words = [0; WORDS];
        for probe in probes {
            for (part, sum) in sums[..parts].iter_mut().enumerate() {
                let mut fitting = simd.splat(u32::MAX);
                let mut free = !probe;
                for table in &*tables {
                    fitting =
                        fitting.and(simd.load(&table[free as usize % VALUES].0, part * S::LANES));
                    free >>= SLICE_BITS;
                }
                *sum = sum.add(fitting.ones_per_byte());
            }
        }
        (0..parts).for_each(|part| sums[part].store(&mut words, part * S::LANES));
        pairs += u64::from(
            bytemuck::bytes_of(&words)
                .iter()
                .map(|&sum| u32::from(sum))
                .sum::<u32>(),
        );
    }
    pairs
}
