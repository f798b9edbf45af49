//! Every operation of every back end gives what the portable one gives, four lanes at a time.

use super::blocks::{Blocks, Source};
use super::portable::Portable;
use super::sideways::{Counts, Planes, Sideways};
use super::transpose::{transpose_bits, transpose_sixteen_bytes};
use super::{Backend, Simd, Vector, WordLine, with_simd};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;

/// Runs a generic function on every back end, with many pairs of vectors.
macro_rules! on_every_back_end {
    ($check:ident) => {
        for backend in Backend::available() {
            let mut random = Pcg64::seed_from_u64(8);
            for _ in 0..200 {
                let random = &mut random;
                with_simd!(backend, |simd| $check(
                    simd,
                    operand(simd, random),
                    operand(simd, random)
                ));
            }
        }
    };
}

/// Rich in the values at which signed, saturating and zero tests go wrong.
fn operand<S: Simd>(_: S, random: &mut Pcg64) -> Vec<u32> {
    let lane = |_| {
        let [a, b]: [u32; 2] = random.random();
        [0, 0, u32::MAX, 1 << (a % 32), a, a & b, a | b][random.random_range(0..7)]
    };
    (0..S::LANES).map(lane).collect()
}

fn lanes_of<S: Simd>(_: S, vector: S::Vector) -> Vec<u32> {
    let mut lanes = vec![0; S::LANES + 1];
    vector.store(&mut lanes, 1);
    lanes.split_off(1)
}

fn within_four_lanes<S: Simd>(simd: S, a: S::Vector, b: S::Vector, shift: u32) -> Vec<Vec<u32>> {
    let by = simd.splat(shift);
    let lanewise = [
        a.and(b),
        a.or(b),
        a.xor(b),
        a.without(b),
        a.add(b),
        a.min(b),
        a.shl(by),
        a.shr(by),
    ];
    let bytewise = [a.ones_per_byte(), a.add_bytes(b)]
        .into_iter()
        .chain(a.ones_per_nibble())
        .chain(a.zip_bytes(b));
    let turned = transpose_sixteen_bytes(std::array::from_fn(|row| {
        a.add(b.shl(simd.splat(row as u32)))
    }));
    let all = lanewise.into_iter().chain(bytewise).chain(turned);
    all.map(|vector| lanes_of(simd, vector)).collect()
}

#[test]
fn operations_within_four_lanes_match_the_portable_ones() {
    fn check<S: Simd>(simd: S, a: Vec<u32>, b: Vec<u32>) {
        let ours = within_four_lanes(simd, simd.load(&a, 0), simd.load(&b, 0), b[0] % 32);
        for at in (0..S::LANES).step_by(4) {
            let expected = within_four_lanes(
                Portable,
                Portable.load(&a, at),
                Portable.load(&b, at),
                b[0] % 32,
            );
            assert_eq!(
                ours.iter()
                    .map(|lanes| &lanes[at..at + 4])
                    .collect::<Vec<_>>(),
                expected
            );
        }
    }
    on_every_back_end!(check);
}

#[test]
fn operations_across_lanes_do_what_they_say() {
    fn check<S: Simd>(simd: S, a: Vec<u32>, b: Vec<u32>) {
        let first = simd.load(&a, 0);
        let second = simd.load(&b, 0);
        let mask: u32 = (0..S::LANES)
            .map(|lane| u32::from(a[lane] != 0) << lane)
            .sum();
        assert_eq!(
            (first.nonzero_lanes(), first.zero_lanes()),
            (mask, mask ^ ((1 << S::LANES) - 1))
        );
        assert_eq!(
            (first.is_zero(), simd.splat(0).is_zero()),
            (mask == 0, true)
        );

        let kept: Vec<_> = (0..S::LANES)
            .filter(|&lane| a[lane] != 0)
            .map(|lane| b[lane])
            .collect();
        assert_eq!(lanes_of(simd, second.pack(mask))[..kept.len()], kept);
        for (parity, half) in first.unzip(second).into_iter().enumerate() {
            assert!(
                lanes_of(simd, half)
                    .iter()
                    .eq(a.iter().chain(&b).skip(parity).step_by(2))
            );
        }

        let table: Vec<_> = a[..4].iter().copied().cycle().take(S::LANES).collect();
        let indexes = second.and(simd.splat(0x0f0f_0f0f));
        let bytes = |lanes: &[u32]| {
            lanes
                .iter()
                .flat_map(|lane| lane.to_le_bytes())
                .collect::<Vec<_>>()
        };
        let found = bytes(&lanes_of(simd, indexes))
            .into_iter()
            .map(|index| bytes(&table)[usize::from(index)]);
        assert!(found.eq(bytes(&lanes_of(
            simd,
            simd.load(&table, 0).look_up(indexes)
        ))));

        let mut rows = std::array::from_fn(|row| if row == 5 { first } else { simd.splat(0) });
        transpose_bits(simd, &mut rows);
        for (bit, row) in rows.into_iter().enumerate() {
            assert!(
                lanes_of(simd, row)
                    .into_iter()
                    .eq(a.iter().map(|lane| (lane >> bit & 1) << 5))
            );
        }
    }
    on_every_back_end!(check);
}

/// With its padding.
fn list_of<B: Blocks>(entries: &[u64]) -> Vec<WordLine> {
    let mut list = vec![WordLine::default(); entries.len().div_ceil(B::ENTRIES) * B::LINES];
    B::write(entries, &mut list);
    list
}

#[test]
fn a_list_is_extended_by_exactly_the_entries_that_fit() {
    fn check<B: Blocks>(blocks: B, random: &mut Pcg64) {
        let queens =
            [0; 16].map(|_| 1 << random.random_range(0..32) | 1 << random.random_range(32..64));
        // From lists in which every entry fits, to those in which hardly any does.
        let density = random.random_range(0..3);
        let mut from = Vec::new();
        let mut sources = Vec::new();
        let mut fitting = Vec::new();
        for column in (0..16).take(random.random_range(0..=16)) {
            let len = [0, 64, random.random_range(0..200)][random.random_range(0..3)];
            let entry = |_| (0..density).fold(0, |entry, _| entry | random.random::<u64>());
            let entries: Vec<_> = (0..len).map(entry).collect();
            let start = from.len() / B::LINES;
            from.extend(list_of::<B>(&entries));
            sources.push(Source {
                blocks: start..from.len() / B::LINES,
                column,
            });
            let fits = entries.iter().filter(|&entry| entry & queens[column] == 0);
            fitting.extend(fits.map(|entry| entry | queens[column]));
        }

        let mut to = vec![WordLine::default(); from.len() + B::LINES];
        let len = blocks.extend(&from, sources.into_iter(), &B::queens(queens), &mut to);
        assert_eq!(len, fitting.len());
        for (line, expected) in to.iter().zip(list_of::<B>(&fitting)) {
            assert_eq!(line.0, expected.0);
        }
    }
    for backend in Backend::available() {
        let mut random = Pcg64::seed_from_u64(8);
        (0..200).for_each(|_| with_simd!(backend, |simd| check(simd.blocks(), &mut random)));
    }
}

#[test]
fn entries_on_their_side_are_counted_by_the_planes_that_they_lack() {
    fn check<B: Blocks, W: Sideways>(_: B, sideways: W, random: &mut Pcg64) {
        let entries = [0; 128].map(|_| random.random::<u64>() & random.random::<u64>());
        let group = random.random_range(0..entries.len() / W::GROUP);
        let [a, b, c, d] = [0; 4].map(|_| random.random_range(0..=48));
        let mut source = |_| Some(random.random_range(0..18u8)).filter(|&lane| lane < 16);
        let sources = [[0; 16]; 2].map(|lanes| lanes.map(&mut source));
        let before: Counts = std::array::from_fn(|lane| [7, u16::MAX - 3][lane % 2]);
        let kept: Counts = std::array::from_fn(|lane| if lane % 5 == 0 { 0 } else { u16::MAX });

        let mut planes = Planes::default();
        let mut counts = before;
        let times = W::ROOM.min(70);
        sideways.turn(&list_of::<B>(&entries), group, &mut planes);
        let pick = |first, second, sources| {
            sideways.pick(
                sideways.in_neither(&planes, first, second),
                sideways.picker(sources),
            )
        };
        let picked = [pick(a, b, sources[0]), pick(c, d, sources[1])];
        let sums = (0..times).fold(sideways.no_sums(), |sums, _| {
            sideways.add_common(sums, picked[0], picked[1])
        });
        sideways.add_to(&mut counts, sums, &kept);
        let factors = std::array::from_fn(|lane| lane as u32);
        let totals = std::array::from_fn(|lane| 9 + u32::from(counts[lane]) * factors[lane]);
        assert_eq!(sideways.add_products([9; 16], counts, factors), totals);
        for lane in 0..16 {
            let common = sources[0][lane].zip(sources[1][lane]).map_or(0, |(i, j)| {
                let planes = [(a, i), (b, i), (c, j), (d, j)];
                let taken = planes.iter().fold(0, |all, &(plane, lane)| {
                    all | 1 << W::bit_of(plane + lane as usize)
                });
                entries[group * W::GROUP..][..W::GROUP]
                    .iter()
                    .filter(|&entry| entry & taken == 0)
                    .count()
            });
            assert_eq!(
                counts[lane],
                before[lane].saturating_add((times * common) as u16 & kept[lane])
            );
        }
    }
    for backend in Backend::available() {
        let mut random = Pcg64::seed_from_u64(8);
        (0..200).for_each(|_| {
            with_simd!(backend, |simd| check(
                simd.blocks(),
                simd.sideways(),
                &mut random
            ))
        });
    }
}

#[test]
fn a_load_or_store_past_the_end_panics() {
    fn check<S: Simd + std::panic::RefUnwindSafe>(simd: S) {
        assert!(std::panic::catch_unwind(|| simd.load(&vec![0; S::LANES], 1).is_zero()).is_err());
        assert!(
            std::panic::catch_unwind(|| simd.splat(0).store(&mut vec![0; S::LANES - 1], 0))
                .is_err()
        );
    }
    Backend::available()
        .into_iter()
        .for_each(|backend| with_simd!(backend, |simd| check(simd)));
}
