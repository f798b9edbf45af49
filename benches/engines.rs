//! Each engine on each instruction set, and on each number of threads. Every run checks its count.

use criterion::{
    BenchmarkId, Criterion, SamplingMode, Throughput, criterion_group, criterion_main,
};
use queencount::run::available_threads;
use queencount::{Board, Counter, Engine, Isa, Shard, Square, published_count};
use std::cell::LazyCell;
use std::fmt::Display;

const ENGINES: [Engine; 3] = [Engine::Backtrack, Engine::Halves, Engine::Parity];

/// Times each engine at size `n` in each of `settings`: a label, an instruction set and threads.
fn sweep(criterion: &mut Criterion, name: &str, n: usize, settings: &[(impl Display, Isa, usize)]) {
    let expected = published_count(n).expect("benchmarked sizes have a published count");
    let mut group = criterion.benchmark_group(format!("{name}/n={n}"));
    group
        .sample_size(10)
        .sampling_mode(SamplingMode::Flat)
        .throughput(Throughput::Elements(expected as u64));
    for (label, isa, threads) in settings {
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(*threads)
            .build()
            .unwrap();
        for engine in ENGINES {
            let counter = Counter::new(n).engine(engine).isa(*isa);
            group.bench_function(BenchmarkId::new(engine.name(), label), |bencher| {
                bencher.iter(|| {
                    assert_eq!(pool.install(|| counter.run()).unwrap().solutions, expected)
                });
            });
        }
    }
    group.finish();
}

fn instruction_sets(criterion: &mut Criterion) {
    let settings: Vec<_> = Isa::available()
        .into_iter()
        .map(|isa| (isa, isa, 1))
        .collect();
    sweep(criterion, "isa", 15, &settings);
}

fn thread_counts(criterion: &mut Criterion) {
    let most = available_threads();
    let mut counts: Vec<_> = (0..=most.ilog2())
        .map(|power| 1 << power)
        .chain([most])
        .collect();
    counts.dedup();
    let settings: Vec<_> = counts
        .into_iter()
        .map(|threads| (threads, Isa::best(), threads))
        .collect();
    sweep(criterion, "threads", 16, &settings);
}

/// The counts that have no symmetry to use, each checked against `backtrack`'s.
fn without_symmetry(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("without symmetry");
    group.sample_size(10).sampling_mode(SamplingMode::Flat);
    let mut board = Board::new(16).unwrap();
    board.place(Square::new(0, 4)).unwrap();
    let placed = |engine| {
        Counter::for_board(board.clone())
            .engine(engine)
            .run()
            .unwrap()
            .solutions
    };
    let subtrees = |engine| Counter::new(15).engine(engine).subtrees().unwrap();
    // Not worked out when a filter skips this group, as a gate would measure that too.
    let expected = LazyCell::new(|| (placed(Engine::Backtrack), subtrees(Engine::Backtrack)));
    for engine in [Engine::Backtrack, Engine::Parity] {
        group.bench_function(
            BenchmarkId::new(engine.name(), "n=16, a placed queen"),
            |bencher| {
                let (expected, _) = &*expected;
                bencher.iter(|| assert_eq!(&placed(engine), expected));
            },
        );
        group.bench_function(
            BenchmarkId::new(engine.name(), "n=15, subtrees"),
            |bencher| {
                let (_, expected) = &*expected;
                bencher.iter(|| assert_eq!(&subtrees(engine), expected));
            },
        );
    }
    group.finish();
}

/// Plan 2's loops on whole real units, checked against the portable back end. Most lists of the
/// first fill only part of a block, and those of the second have many blocks.
fn families(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("families");
    group.sample_size(10).sampling_mode(SamplingMode::Flat);
    let units = [
        ("n=24, short lists", 24, Shard::new(100, 2900)),
        ("n=28, long lists", 28, Shard::new(4, 82_434)),
    ];
    for (label, n, shard) in units {
        let counter = Counter::new(n).plan(2).shard(shard.unwrap()).threads(1);
        let count = |isa| counter.clone().isa(isa).run().unwrap().solutions;
        let expected = LazyCell::new(|| count(Isa::Portable));
        for isa in Isa::available() {
            group.bench_function(BenchmarkId::new(isa.name(), label), |bencher| {
                let expected = *expected;
                assert!(expected > 0, "the unit is empty");
                bencher.iter(|| assert_eq!(count(isa), expected));
            });
        }
    }
    group.finish();
}

criterion_group!(
    benches,
    instruction_sets,
    thread_counts,
    without_symmetry,
    families
);
criterion_main!(benches);
