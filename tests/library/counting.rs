use crate::oeis;
use queencount::{Board, Counter, Engine, Error, Isa, Sampling, Shard, Square, published_count};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::time::Duration;

const EVERY_ENGINE: [Engine; 5] = [
    Engine::Backtrack,
    Engine::Halves,
    Engine::Sparse,
    Engine::Reference,
    Engine::Parity,
];

#[test]
fn any_number_of_threads_gives_the_same_count() {
    for threads in [1, 2, 3, 7, 64, 1024] {
        for engine in [Engine::Backtrack, Engine::Halves, Engine::Parity] {
            let count = Counter::new(13)
                .engine(engine)
                .threads(threads)
                .run()
                .unwrap();
            assert_eq!((count.solutions, count.threads), (73_712, threads));
        }
    }
}

#[test]
fn a_count_runs_in_the_callers_pool() {
    let pool = rayon::ThreadPoolBuilder::new()
        .num_threads(5)
        .build()
        .unwrap();
    let (a, b) = pool.install(|| rayon::join(|| Counter::new(13).run(), || Counter::new(12).run()));
    assert_eq!(
        [a, b].map(|count| count.map(|c| (c.solutions, c.threads)).unwrap()),
        [(73_712, 5), (14_200, 5)]
    );
}

#[test]
fn unique_counts_match_the_published_ones() {
    for (n, classes) in oeis("A002562").into_iter().take(15) {
        assert_eq!(
            Counter::new(n).unique(true).run().unwrap().unique,
            Some(classes[0]),
            "n = {n}"
        );
    }
}

#[test]
fn subtrees_sum_to_the_published_columns_and_match_the_reference() {
    for (n, by_column) in oeis("A059963").into_iter().skip(1) {
        let subtrees = Counter::new(n).subtrees().unwrap();
        assert_eq!(
            Counter::new(n).engine(Engine::Parity).subtrees().unwrap(),
            subtrees
        );
        let mut sums = vec![0; n];
        subtrees
            .iter()
            .for_each(|subtree| sums[subtree.columns[0]] += subtree.solutions);
        assert_eq!((sums, subtrees.len()), (by_column, (n - 1) * (n - 2)));
        for subtree in subtrees.iter().filter(|_| n <= 10) {
            let mut board = Board::new(n).unwrap();
            (0..2).for_each(|row| board.place(Square::new(row, subtree.columns[row])).unwrap());
            assert_eq!(
                Counter::for_board(board)
                    .engine(Engine::Reference)
                    .run()
                    .unwrap()
                    .solutions,
                subtree.solutions
            );
        }
    }
}

#[test]
fn shards_add_up_on_every_engine() {
    for engine in EVERY_ENGINE {
        for count in [2, 37] {
            let part = |index| {
                Counter::new(9)
                    .engine(engine)
                    .shard(Shard::new(index, count).unwrap())
                    .run()
                    .unwrap()
            };
            assert_eq!(
                (0..count).map(|index| part(index).solutions).sum::<u128>(),
                352,
                "{engine}"
            );
        }
    }
}

#[test]
fn verifying_uses_another_engine() {
    for engine in Engine::ALL {
        let count = Counter::new(9).engine(*engine).verify(true).run().unwrap();
        assert!(count.verified_by.is_some_and(|other| other != count.engine));
    }
}

#[test]
fn auto_picks_parity_where_it_is_fastest_and_for_a_shard_goes_by_the_board_alone() {
    let placed = |n, queens: &[(usize, usize)]| {
        let mut board = Board::new(n).unwrap();
        queens
            .iter()
            .for_each(|&(row, column)| board.place(Square::new(row, column)).unwrap());
        Counter::for_board(board)
    };
    let engine = |counter: &Counter| counter.run().unwrap().engine;
    assert_eq!(
        [8, 16].map(|n| engine(&Counter::new(n))),
        [Engine::Backtrack, Engine::Parity]
    );
    assert_eq!(engine(&placed(16, &[(0, 4)])), Engine::Parity);
    assert_eq!(
        engine(&placed(16, &[(7, 4), (8, 9), (3, 3), (12, 6)])),
        Engine::Backtrack
    );
    assert_eq!(
        engine(&placed(16, &[(0, 4)]).threads(2).memory(9 << 20)),
        Engine::Backtrack
    );
    assert_eq!(
        Counter::new(16).verify(true).run().unwrap().verified_by,
        Some(Engine::Halves)
    );

    let shard = |index| Shard::new(index, 50).unwrap();
    let bare = Counter::new(16).shard(shard(1));
    assert_eq!(
        [
            engine(&bare),
            engine(&placed(16, &[(0, 4)]).shard(shard(1)))
        ],
        [Engine::Parity; 2]
    );
    assert!(matches!(
        bare.clone().threads(2).memory(9 << 20).run(),
        Err(Error::NotEnoughMemory { .. })
    ));
    assert!((0..=15).all(|n| engine(&Counter::new(n)) != Engine::Halves));
    #[cfg(feature = "records")]
    {
        let folder = tempfile::tempdir().unwrap();
        engine(
            &Counter::new(16)
                .shard(shard(2))
                .engine(Engine::Halves)
                .checkpoint(folder.path()),
        );
        assert_eq!(engine(&bare.checkpoint(folder.path())), Engine::Halves);
    }
}

#[test]
fn the_largest_board_reports_progress_and_can_be_stopped_on_every_engine() {
    for engine in EVERY_ENGINE {
        let cancel = Arc::new(AtomicBool::new(false));
        let counter = Counter::new(32).engine(engine).threads(2);
        let cancelling = counter
            .clone()
            .cancel_flag(cancel.clone())
            .progress(move |_| cancel.store(true, Relaxed));
        assert!(
            matches!(cancelling.run(), Err(Error::Cancelled)),
            "{engine}"
        );
        assert!(
            matches!(
                counter.time_limit(Duration::from_millis(20)).run(),
                Err(Error::TimeLimit)
            ),
            "{engine}"
        );
    }
}

#[test]
fn progress_never_goes_back() {
    assert_progress_rises(21, |counter| counter.run().map(drop));
    assert_progress_rises(18, |counter| counter.subtrees().map(drop));
    assert_progress_rises(20, |counter| {
        counter.engine(Engine::Parity).subtrees().map(drop)
    });
    assert_progress_rises(21, |counter| {
        counter.estimate(Sampling::Units(100_000), 1).map(drop)
    });
}

fn assert_progress_rises(n: usize, work: impl Fn(Counter) -> Result<(), Error>) {
    let cancel = Arc::new(AtomicBool::new(false));
    let seen = Arc::new(Mutex::new(Vec::new()));
    let flag = cancel.clone();
    let fractions = seen.clone();
    let counter = Counter::new(n)
        .threads(1)
        .engine(Engine::Backtrack)
        .cancel_flag(cancel)
        .progress(move |progress| {
            let mut fractions = fractions.lock().unwrap();
            fractions.extend(progress.remaining.map(|_| progress.fraction));
            flag.store(fractions.len() >= 3, Relaxed);
        });
    assert!(matches!(work(counter), Err(Error::Cancelled)));
    let seen = seen.lock().unwrap();
    assert!(
        seen.is_sorted() && seen[0] > 0.0 && seen[2] < 1.0,
        "{seen:?}"
    );
}

#[cfg(feature = "records")]
#[test]
fn the_last_report_of_finished_work_is_1() {
    use queencount::{Auditor, Campaign, Progress};
    let folder = tempfile::tempdir().unwrap();
    let last = Arc::new(Mutex::new(None));
    let seen = last.clone();
    let report = move |progress: Progress| {
        *seen.lock().unwrap() = Some((progress.fraction, progress.remaining))
    };
    let assert_finished = || {
        assert_eq!(
            last.lock().unwrap().take(),
            Some((1.0, Some(Duration::ZERO)))
        )
    };
    let counter = Counter::new(9)
        .checkpoint(folder.path())
        .progress(report.clone());
    // The second time, it is only read back.
    for _ in 0..2 {
        counter.run().unwrap();
        assert_finished();
    }
    counter.subtrees().unwrap();
    assert_finished();
    counter.estimate(Sampling::Units(5), 1).unwrap();
    assert_finished();
    Auditor::new(&Campaign::open([&folder]).unwrap())
        .progress(move |all, _| report(all))
        .run()
        .unwrap();
    assert_finished();
}

#[test]
fn timing_a_count_covers_every_unit_and_its_parts() {
    let counter = Counter::new(13).engine(Engine::Halves);
    let times = counter.unit_times().unwrap();
    assert_eq!(times.units.len() as u64, counter.run().unwrap().units);
    assert!(times.units.iter().any(|unit| !unit.stages.is_empty()));
    assert!(
        times
            .units
            .iter()
            .all(|unit| unit.stages.iter().flatten().sum::<Duration>() <= unit.total)
    );
}

#[test]
fn the_memory_that_a_refusal_asks_for_is_enough() {
    for engine in [Engine::Halves, Engine::Parity] {
        let counter = Counter::new(16).engine(engine).threads(2);
        let Err(Error::NotEnoughMemory { needed, .. }) = counter.clone().memory(1 << 20).run()
        else {
            panic!("one megabyte was accepted");
        };
        assert_eq!(counter.memory(needed).run().unwrap().solutions, 14_772_512);
    }
}

#[test]
fn impossible_requests_are_refused() {
    let mut board = Board::new(40).unwrap();
    board.place(Square::new(0, 0)).unwrap();
    let constrained = Counter::for_board(board);
    for counter in [
        Counter::new(33),
        Counter::new(usize::MAX),
        Counter::new(8).threads(0),
        constrained.clone().unique(true),
    ] {
        assert!(
            matches!(counter.run(), Err(Error::Invalid(_))),
            "{counter:?}"
        );
    }
    for engine in [Engine::Halves, Engine::Backtrack, Engine::Parity] {
        assert!(matches!(
            constrained.clone().engine(engine).run(),
            Err(Error::Unsupported { .. })
        ));
    }
    let lacking = *Isa::ALL.iter().find(|isa| !isa.is_available()).unwrap();
    assert!(matches!(
        Counter::new(8).isa(lacking).run(),
        Err(Error::IsaUnavailable(_))
    ));
}

/// Q(19) is the first count to pass 32 bits.
#[test]
#[ignore = "takes about a minute; run it in a release build with --ignored"]
fn large_boards_match_the_published_counts() {
    for (n, classes) in oeis("A002562").into_iter().skip(14) {
        let count = Counter::new(n)
            .engine(Engine::Halves)
            .verify(true)
            .unique(true)
            .run()
            .unwrap();
        assert_eq!(
            (Some(count.solutions), count.unique),
            (published_count(n), Some(classes[0]))
        );
    }
    for isa in Isa::available() {
        for (engine, n) in [
            (Engine::Backtrack, 16),
            (Engine::Halves, 17),
            (Engine::Halves, 18),
            (Engine::Parity, 17),
            (Engine::Parity, 18),
        ] {
            assert_eq!(
                Some(
                    Counter::new(n)
                        .engine(engine)
                        .isa(isa)
                        .run()
                        .unwrap()
                        .solutions
                ),
                published_count(n)
            );
        }
    }
}

#[test]
fn a_panicking_progress_callback_ends_the_count() {
    let count = || {
        Counter::new(30)
            .progress(|_| panic!("in the callback"))
            .run()
    };
    assert!(std::panic::catch_unwind(count).is_err());
}
