//! A program written against the library of release 51c7c08, using every public item that it had.
//!
//! `.ci/release-test` builds this file against that release too. So never change it to suit a new
//! API: if it fails to build or pass, users' programs will too.

use queencount::*;
use std::collections::{BTreeSet, HashSet};
use std::path::PathBuf;
use std::sync::{Arc, atomic::AtomicBool};
use std::time::Duration;

fn is_shareable<T: Send + Sync + 'static>() {}
fn is_plain<T: Clone + std::fmt::Debug + Send + Sync + Unpin + std::panic::UnwindSafe>() {}
fn is_key<T: Copy + Eq + std::hash::Hash + std::fmt::Display>() {}
fn is_error<T: std::error::Error + Send + Sync + 'static>() {}

#[test]
fn types_keep_their_traits() {
    is_shareable::<(Counter, Solutions, Trace)>();
    is_plain::<(Audit, Board, Campaign, Conflict, Count, Estimate, Event, Interval, PieceTimes, Progress)>();
    is_plain::<(RandomPath, Sampling, SelfCheck, Solution, Subtree, TreeEstimate, TreeSize, UnitTimes)>();
    is_key::<Engine>();
    is_key::<Isa>();
    is_key::<Shard>();
    is_key::<Square>();
    is_error::<Error>();
    is_error::<Conflict>();
    assert!(format!("{:?}", Counter::new(8).clone()).starts_with("Counter"));
    let engines = [Engine::Auto, Engine::Backtrack, Engine::Halves, Engine::Sparse, Engine::Reference];
    assert_eq!((engines.map(|engine| engine as u8), &Engine::ALL[..5]), ([0, 1, 2, 3, 4], &engines[..]));
    assert_eq!(Isa::ALL[..4], [Isa::Avx512, Isa::Avx2, Isa::Neon, Isa::Portable]);
}

#[test]
fn counting() -> Result<(), Error> {
    assert_eq!((count(8)?, published_count(8)), (92u128, Some(92u128)));
    assert!((1..=MAX_THREADS).contains(&available_threads()));
    assert!(Isa::best().is_available() && Isa::available().contains(&"portable".parse()?));
    assert_eq!((Engine::default().name(), Isa::Neon.name()), ("auto", "neon"));
    let counter = Counter::new(12)
        .engine("halves".parse()?)
        .isa(Isa::Portable)
        .threads(2usize)
        .memory(1u64 << 30)
        .time_limit(Duration::MAX)
        .cancel_flag(Arc::new(AtomicBool::new(false)))
        .progress(|Progress { fraction, elapsed, remaining, .. }| {
            let _: (f64, Duration, Option<Duration>) = (fraction, elapsed, remaining);
        })
        .unique(true)
        .verify(true);
    let Count { n, solutions, unique, engine, verified_by, isa, threads, units, .. } = counter.run()?;
    assert_eq!((n, solutions, unique, threads, units), (12usize, 14_200u128, Some(1787u128), 2usize, 10u64));
    assert_eq!((engine, verified_by, isa), (Engine::Halves, Some(Engine::Backtrack), Isa::Portable));
    let Count { elapsed, placements, lookups, .. } = counter.run()?;
    assert!(elapsed > Duration::ZERO && placements > 0u64 && lookups > 0u64);

    let Subtree { columns, solutions, .. } = Counter::new(4).subtrees()?[2];
    assert_eq!((columns, solutions), ([1usize, 3], 1u128));
    let PieceTimes { solutions, setup, units, .. } = Counter::new(8).piece_times()?;
    let _: (Duration, Duration, &Vec<Vec<Duration>>) = (setup, units[0].total, &units[0].stages);
    assert_eq!(solutions, 92);
    for SelfCheck { engine, isa, backend, largest_n, failure, .. } in self_test()? {
        let _: (Engine, Option<Isa>, &'static str, usize) = (engine, isa, backend, largest_n);
        assert_eq!(failure, None::<(usize, u128)>);
    }
    Ok(())
}

#[test]
fn long_runs() -> Result<(), Error> {
    let folder = std::env::temp_dir().join(format!("queencount-released-api-{}", std::process::id()));
    let part =
        |shard| Counter::new(15).shard(shard).checkpoint(&folder).checkpoint_every(Duration::MAX).run();
    let shard: Shard = "0/2".parse()?;
    assert_eq!((shard.index(), shard.count(), Shard::MAX_COUNT), (2u32, 2u32, 1_000_000u32));
    assert_eq!(Shard::new(1, 1)?, Shard::WHOLE);
    assert_eq!(Counter::new(15).shard(shard).run()?.solutions, 1197740);
    part(shard)?;
    assert_eq!(Campaign::open([&folder])?.unfinished(), [1u32]);
    part(Shard::new(1, 2)?)?;

    let campaign = Campaign::open([&folder])?;
    assert_eq!((campaign.total(), campaign.shard_count(), campaign.board().n()), (Some(2_279_184), 2, 15));
    assert_eq!((campaign.fraction_done(), campaign.core_time_left()), (1.0, Some(Duration::ZERO)));
    assert!(campaign.engine() != Engine::Auto && campaign.core_time() < Duration::MAX);
    let Audit { checked, saved, isas, on_same_isa, .. } = campaign.audit(Duration::MAX, 1u64)?;
    assert!(checked == saved && on_same_isa <= saved && isas.iter().all(|isa| isa.is_available()));
    assert_eq!(campaign.audit_with_progress(Duration::MAX, 1, |_: Progress| {})?.checked, saved);
    std::fs::remove_dir_all(&folder).unwrap();

    let Estimate { count, core_seconds, exact, reliable, sampled, units, engine, .. } =
        Counter::new(13).engine(Engine::Backtrack).estimate(Sampling::Units(100), 7u64)?;
    let Interval { value, low, high, .. } = count;
    assert!(low < value && value < high && core_seconds.value > 0.0);
    assert_eq!((value.round(), exact, reliable), (61880.0, None::<u128>, false));
    assert_eq!((sampled, units, engine), (100u64, 11050u64, Engine::Backtrack));
    assert_eq!(Counter::new(8).estimate(Sampling::For(Duration::MAX), 1)?.exact, Some(92));
    Ok(())
}

#[test]
fn boards_and_solutions() -> Result<(), Box<dyn std::error::Error>> {
    assert_eq!((Board::MAX_N, Board::MAX_EMPTY_N, Board::MAX_FILE_BYTES), (64usize, 32usize, 1usize << 20));
    let mut board = Board::new(8)?;
    assert!(board.is_empty());
    board.place(Square::parse("b4", 8)?)?;
    board.block(Square { row: 0, column: 0 })?;
    assert_eq!(board, Board::parse("n = 8 init = [[4, 1]] blocks = [[1, 1]]")?);
    assert_eq!(HashSet::from([Board::parse_sized(b"n = 8", 8)?, Board::new(8)?]).len(), 1);
    let (queen, blocked) = (board.queens().next().unwrap(), board.blocked().next().unwrap());
    assert!(board.is_blocked(blocked) && !queen.attacks(blocked) && blocked < queen);
    assert_eq!((queen.chess_name(8), board.conflict()), (Some("b4".to_owned()), None));

    let all: BTreeSet<Solution> = Solutions::new(&board)?.descending().collect();
    assert_eq!(all.len() as u128, Counter::for_board(board.clone()).run()?.solutions);
    assert!(all.contains(&solve(&board).unwrap()));
    let solution = Solution::new(4, construct(4).unwrap().queens())?;
    assert_eq!((solution.n(), solution.columns(), solution.class_size()), (4, &[1usize, 3, 0, 2][..], 2));
    assert!(solution.is_first_of_class() && Solutions::unique(4)?.eq([solution]));
    let corner = Square::new(0, 0);
    let faults = [Conflict::Attack(corner, corner), Conflict::Blocked(corner), Conflict::OffBoard(corner)];
    assert!(!faults.contains(&Conflict::EmptyRow(0)));
    Ok(())
}

#[test]
fn the_textbook_search() -> Result<(), Error> {
    let (mut trace, mut solutions) = (Trace::new(4)?, 0);
    for event in trace.by_ref() {
        match event {
            Event::Try(square) | Event::Place(square) | Event::StepBack(square) => assert!(square.row < 4),
            Event::Clash { square, attacker } => assert!(attacker.attacks(square)),
            Event::Solution(_) => solutions += 1,
            _ => {}
        }
    }
    assert_eq!((solutions, trace.queens()), (2, &[][..]));
    assert_eq!(TreeSize::backtracking(4)?.levels, [1u128, 4, 6, 4, 2]);
    assert_eq!(TreeSize::backtracking_with_progress(4, |_: f64| {})?.nodes(), 17u128);
    assert_eq!(TreeSize::exhaustive(4)?.nodes(), 65);
    let TreeEstimate { paths, levels, nodes, standard_error, .. } = TreeEstimate::sample(8, 5usize, 1u64)?;
    let path: &RandomPath = &paths[0];
    assert!(path.branching[0] == 8u32 && path.nodes() > 8u128 && paths.len() < TreeEstimate::MAX_SAMPLES);
    assert!(levels[0] == 1.0f64 && nodes > 8.0f64 && standard_error >= Some(0.0f64));
    Ok(())
}

#[test]
fn errors() {
    let kind = |error: Error| match error {
        Error::Invalid(_) => "invalid",
        Error::Parse { line: 1, column: 1usize.., message, .. } if !message.is_empty() => "parse",
        Error::IsaUnavailable(_) => "isa",
        Error::Unsupported { engine: Engine::Halves, reason, .. } if !reason.is_empty() => "unsupported",
        Error::NotEnoughMemory { needed, limit: 1u64, threads: 1usize, .. } if needed > 1 => "memory",
        Error::Cancelled => "cancelled",
        Error::TimeLimit => "time",
        Error::Checkpoint { path, message, .. } if path == PathBuf::new() && !message.is_empty() => {
            "checkpoint"
        }
        Error::Io { path, cause, .. } if !path.exists() && cause.kind() == std::io::ErrorKind::NotFound => {
            "io"
        }
        Error::Mismatch(text) | Error::Threads(text) => text.leak(),
        _ => "other",
    };
    let lacking = *Isa::ALL.iter().find(|isa| !isa.is_available()).unwrap();
    let errors = [
        (count(33).unwrap_err(), "invalid"),
        (Board::parse("n = x").unwrap_err(), "parse"),
        (Counter::new(8).isa(lacking).run().unwrap_err(), "isa"),
        (Counter::new(8).engine(Engine::Halves).subtrees().unwrap_err(), "unsupported"),
        (Counter::new(20).threads(1).memory(1).run().unwrap_err(), "memory"),
        (Counter::new(20).cancel_flag(Arc::new(true.into())).run().unwrap_err(), "cancelled"),
        (Counter::new(20).time_limit(Duration::ZERO).run().unwrap_err(), "time"),
        (Campaign::open(Vec::<PathBuf>::new()).unwrap_err(), "checkpoint"),
        (Campaign::open(["no such folder"]).unwrap_err(), "io"),
    ];
    for (error, expected) in errors {
        assert_eq!(kind(error), expected);
    }
}
