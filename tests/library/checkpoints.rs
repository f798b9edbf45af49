use crate::forgery::{add_one_to_first_piece, forge, set_field};
use queencount::record::Audit;
use queencount::{Auditor, Board, Campaign, Counter, Engine, Error, Isa, Shard};
use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};
use tempfile::{TempDir, tempdir};

const WHOLE: &str = "shard-1-of-1.checkpoint";

/// A writable copy of some checkpoints that version 1 of the format really wrote.
fn sample(name: &str) -> TempDir {
    copy_of(&format!("checkpoints-v1/{name}"))
}

pub fn copy_of(name: &str) -> TempDir {
    let copy = tempdir().unwrap();
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/data");
    for entry in fs::read_dir(source.join(name)).unwrap().map(Result::unwrap) {
        fs::write(
            copy.path().join(entry.file_name()),
            fs::read(entry.path()).unwrap(),
        )
        .unwrap();
    }
    copy
}

pub fn audit(campaign: &Campaign) -> Result<Audit, Error> {
    Auditor::new(campaign).seed(1).run()
}

fn counted(n: usize, shard: &str) -> (TempDir, PathBuf) {
    let folder = tempdir().unwrap();
    let shard = shard.parse::<Shard>().unwrap();
    Counter::new(n)
        .shard(shard)
        .checkpoint(folder.path())
        .run()
        .unwrap();
    let file = folder.path().join(format!(
        "shard-{}-of-{}.checkpoint",
        shard.index(),
        shard.count()
    ));
    (folder, file)
}

#[test]
fn version_1_samples_resume_merge_and_pass_an_audit() {
    let constrained = board(14, &["1:3"], &["5:5"]);
    let expected = Counter::for_board(constrained.clone())
        .run()
        .unwrap()
        .solutions;
    let cases = [
        ("backtrack", Counter::new(14), Engine::Backtrack, 365_596),
        ("halves", Counter::new(15), Engine::Halves, 2_279_184),
        (
            "sparse",
            Counter::for_board(constrained),
            Engine::Sparse,
            expected,
        ),
    ];
    for (name, counter, engine, solutions) in cases {
        let folder = sample(name);
        let before = Campaign::open([&folder]).unwrap();
        assert!(
            before.total().is_none() && before.fraction_done() > 0.0,
            "{name}"
        );
        let count = counter
            .checkpoint(folder.path())
            .threads(3)
            .isa(Isa::Portable)
            .run()
            .unwrap();
        assert_eq!((count.solutions, count.engine), (solutions, engine));
        let audit = audit(&Campaign::open([&folder]).unwrap()).unwrap();
        assert!(audit.checked == audit.saved && audit.saved > 0);
    }
    // Single units of large boards pin the order of units and the belt.
    for name in ["halves-22", "halves-26"] {
        assert!(
            audit(&Campaign::open([sample(name).path()]).unwrap())
                .unwrap()
                .checked
                > 0
        );
    }
}

#[test]
fn a_count_stopped_again_and_again_counts_everything_once() {
    for engine in [Engine::Backtrack, Engine::Halves, Engine::Parity] {
        let folder = tempdir().unwrap();
        let counter = Counter::new(15)
            .engine(engine)
            .checkpoint(folder.path())
            .checkpoint_every(Duration::from_millis(1));
        let attempt = |round: usize| match counter
            .clone()
            .threads(1 + round % 4)
            .time_limit(Duration::from_millis(round as u64))
            .run()
        {
            Err(Error::TimeLimit) => None,
            outcome => Some(outcome.unwrap()),
        };
        assert_eq!((0..).find_map(attempt).unwrap().solutions, 2_279_184);
        let again = counter.run().unwrap();
        assert_eq!((again.solutions, again.placements), (2_279_184, 0));
    }
}

#[test]
fn a_stopped_count_of_billions_of_units_saves_a_small_file() {
    let folder = tempdir().unwrap();
    let counter = Counter::new(28)
        .threads(2)
        .checkpoint(folder.path())
        .time_limit(Duration::from_millis(50));
    assert!(matches!(counter.run(), Err(Error::TimeLimit)));
    assert!(
        fs::metadata(&Campaign::open([&folder]).unwrap().shards()[0].path)
            .unwrap()
            .len()
            < 50_000
    );
}

#[test]
fn a_bad_or_foreign_file_is_refused_and_left_alone() {
    let folder = sample("backtrack");
    let path = folder.path().join(WHOLE);
    let good = fs::read_to_string(folder.path().join(WHOLE)).unwrap();
    let refusal = |contents: &str, counter: Counter| {
        fs::write(&path, contents).unwrap();
        let error = counter.checkpoint(folder.path()).run().unwrap_err();
        assert!(
            matches!(error, Error::Checkpoint { .. })
                && fs::read_to_string(&path).unwrap() == contents
        );
        error.to_string()
    };
    let damaged = [
        ("", "empty"),
        ("hello", "not a queencount checkpoint"),
        (&good[..good.len() / 2], "truncated"),
        (&"x".repeat((1 << 20) + 1), "over 1 MB"),
        (&good[..good.len() - 3], "truncated"),
        (&good.replace("piece 7 ", "piece 7 1"), "checksum"),
        (&good.replace("checkpoint 1", "checkpoint 4"), "newer"),
    ];
    for (contents, cause) in damaged {
        assert!(
            refusal(contents, Counter::new(14)).contains(cause),
            "{cause}"
        );
    }
    assert!(refusal(&good, Counter::new(13)).contains("its n is 14, not 13"));
    assert!(refusal(&good, Counter::new(14).engine(Engine::Halves)).contains("its engine"));
    assert!(refusal(&good, Counter::new(14).plan(2)).contains("its plan version is 1, not 2"));
    for (field, value, cause) in [
        ("plan", "9", "plan version"),
        ("plan", "0", "plan version"),
        ("units", "99999", "number of units"),
        ("engine", "auto", "`engine`"),
        ("state", "finished", "`state`"),
        ("count", "1", "`count`"),
        ("piece 2 ", &format!("{}", 1u128 << 96), "`piece`"),
        ("piece 1024", "0\npiece 1025 0", "`piece`"),
        ("next", "99999999", "damaged"),
        ("pending", "5..2", "damaged"),
    ] {
        fs::write(&path, &good).unwrap();
        forge(&path, |line| {
            if line.starts_with(field) {
                format!("{} {value}", field.trim_end())
            } else {
                line.to_owned()
            }
        });
        assert!(
            refusal(&fs::read_to_string(&path).unwrap(), Counter::new(14)).contains(cause),
            "{field}"
        );
    }
    fs::write(&path, format!("\u{feff}{}", good.replace('\n', "\r\n"))).unwrap();
    assert_eq!(
        Counter::new(14)
            .checkpoint(folder.path())
            .run()
            .unwrap()
            .solutions,
        365_596
    );
}

#[test]
fn a_verified_count_saves_both_engines_apart() {
    let folder = tempdir().unwrap();
    Counter::new(16)
        .verify(true)
        .checkpoint(folder.path())
        .run()
        .unwrap();
    let engine = |folder: &Path| Campaign::open([folder]).unwrap().engine();
    assert_eq!(
        [
            engine(folder.path()),
            engine(&folder.path().join(".verify"))
        ],
        [Engine::Parity, Engine::Halves]
    );
}

#[test]
fn shards_that_ran_twice_must_agree_and_others_must_belong() {
    let [(first, _), (again, file), (second, _)] =
        ["1/2", "1/2", "2/2"].map(|shard| counted(10, shard));
    assert_eq!(Campaign::open([&first, &again]).unwrap().unfinished(), [2]);
    assert_eq!(
        Campaign::open([&first, &again, &second]).unwrap().total(),
        Some(724)
    );
    for (foreign, _) in [counted(9, "2/2"), counted(10, "2/3")] {
        assert!(matches!(
            Campaign::open([&first, &foreign]),
            Err(Error::Checkpoint { .. })
        ));
    }
    forge(&file, add_one_to_first_piece);
    assert!(matches!(
        Campaign::open([&first, &again, &second]),
        Err(Error::Mismatch(_))
    ));
}

#[test]
fn an_audit_uses_another_instruction_set_and_names_a_wrong_piece() {
    // `parity` would be recounted by its second algorithm.
    let folder = tempdir().unwrap();
    Counter::new(10)
        .engine(Engine::Backtrack)
        .checkpoint(folder.path())
        .run()
        .unwrap();
    let file = folder.path().join("shard-1-of-1.checkpoint");
    let audit = || audit(&Campaign::read([&folder]).unwrap());
    assert_eq!(
        audit().unwrap().isas,
        [*Isa::available().get(1).unwrap_or(&Isa::Portable)]
    );
    forge(&file, add_one_to_first_piece);
    assert!(matches!(audit(), Err(Error::Mismatch(text)) if text.contains("piece 1 of shard 1/1")));
}

fn refusal<T: std::fmt::Debug>(outcome: Result<T, Error>) -> String {
    match outcome {
        Err(Error::Checkpoint { message, .. }) => message,
        other => panic!("not refused: {other:?}"),
    }
}

#[test]
fn the_version_2_sample_resumes_and_passes_an_audit() {
    let folder = copy_of("checkpoints-v2/backtrack");
    let before = Campaign::open([&folder]).unwrap();
    let done = before.fraction_done();
    let spent = before.core_time();
    let left = before.core_time_left().unwrap();
    assert!(0.0 < done && done < 1.0 && !spent.is_zero());
    assert!((spent.div_duration_f64(spent + left) - done).abs() < 1e-6);
    let partial = audit(&before).unwrap();
    assert!(0 < partial.checked && partial.checked == partial.saved && partial.saved < 1024);

    assert_eq!(
        Counter::new(14)
            .checkpoint(folder.path())
            .run()
            .unwrap()
            .solutions,
        365_596
    );
    let after = Campaign::open([&folder]).unwrap();
    assert_eq!(
        (after.fraction_done(), audit(&after).unwrap().checked),
        (1.0, 1024)
    );
    assert!(after.core_time() > spent);
}

#[test]
fn parts_whose_units_differ_are_never_added_resumed_or_audited() {
    let [(first, _), (second, file)] = ["1/2", "2/2"].map(|shard| counted(10, shard));
    set_field(&file, "fingerprint", "0badc0de");
    assert!(refusal(Campaign::open([&first, &second])).contains("its fingerprint is"));
    assert!(refusal(audit(&Campaign::open([&second]).unwrap())).contains("is 0badc0de, not"));
    for index in [1, 2] {
        let counter = Counter::new(10)
            .shard(Shard::new(index, 2).unwrap())
            .checkpoint(second.path());
        assert!(refusal(counter.run()).contains("its fingerprint is 0badc0de"));
    }
}

#[test]
fn version_1_files_merge_with_version_2_files_of_the_released_plan_only() {
    let folder = sample("halves-22");
    let shard = Shard::new(778, 40_000).unwrap();
    Counter::new(22)
        .shard(shard)
        .checkpoint(folder.path())
        .run()
        .unwrap();
    let campaign = Campaign::open([&folder]).unwrap();
    assert_eq!(
        (
            campaign.unfinished().len(),
            audit(&campaign).unwrap().checked
        ),
        (39_998, 2)
    );
    set_field(
        &folder.path().join("shard-778-of-40000.checkpoint"),
        "fingerprint",
        "0badc0de",
    );
    assert!(refusal(Campaign::open([&folder])).contains("not 0badc0de"));
}

#[test]
fn the_most_advanced_copy_counts_and_any_two_copies_must_agree() {
    let root = tempdir().unwrap();
    let copy = |name: &str, file: &Path| {
        fs::create_dir(root.path().join(name)).unwrap();
        fs::copy(file, root.path().join(name).join(WHOLE)).unwrap();
        root.path().join(name).join(WHOLE)
    };
    let begun = tempdir().unwrap();
    let (_folder, finished) = counted(10, "1/1");
    Counter::new(10)
        .checkpoint(begun.path())
        .time_limit(Duration::ZERO)
        .run()
        .unwrap_err();
    copy("a", &begun.path().join(WHOLE));
    copy("b", &finished);
    let third = copy("c", &finished);
    copy("d", &begun.path().join(WHOLE));
    assert_eq!(Campaign::open([&root]).unwrap().total(), Some(724));
    forge(&third, add_one_to_first_piece);
    assert!(
        matches!(Campaign::open([&root]), Err(Error::Mismatch(text)) if text.contains("from piece 1 of"))
    );
}

#[test]
fn a_file_under_another_shards_name_is_refused() {
    let (folder, file) = counted(10, "1/2");
    fs::rename(file, folder.path().join("shard-2-of-2.checkpoint")).unwrap();
    let counter = Counter::new(10)
        .shard(Shard::new(2, 2).unwrap())
        .checkpoint(folder.path());
    assert_eq!(refusal(counter.run()), "it holds shard 1/2, not 2/2");
}

#[test]
fn a_file_replaced_after_the_campaign_was_opened_is_not_audited() {
    let [(folder, file), (_other_folder, other)] = [10, 11].map(|n| counted(n, "1/1"));
    let campaign = Campaign::open([&folder]).unwrap();
    fs::copy(other, file).unwrap();
    assert!(refusal(audit(&campaign)).contains("replaced"));
}

#[test]
fn a_running_count_saves_at_intervals_and_stops_if_it_cannot() {
    let root = tempdir().unwrap();
    let folder = root.path().join("run");
    let moved = root.path().join("moved");
    let counter = Counter::new(24)
        .engine(Engine::Backtrack)
        .checkpoint(&folder);
    let counter = counter
        .checkpoint_every(Duration::from_millis(5))
        .progress(move |_| {
            if Campaign::open([&folder]).is_ok_and(|saved| saved.fraction_done() > 0.0) {
                fs::rename(&folder, &moved).unwrap();
            }
        });
    let error = counter
        .time_limit(Duration::from_secs(60))
        .run()
        .unwrap_err();
    let source = std::error::Error::source(&error)
        .and_then(|source| source.downcast_ref::<std::io::Error>());
    assert_eq!(
        source.map(std::io::Error::kind),
        Some(std::io::ErrorKind::NotFound),
        "{error}"
    );
}

#[test]
fn files_of_one_other_build_agree_with_each_other() {
    let parts = ["1/2", "2/2"].map(|shard| counted(10, shard));
    parts
        .iter()
        .for_each(|(_, file)| set_field(file, "fingerprint", "0badc0de"));
    assert_eq!(
        Campaign::open(parts.iter().map(|(folder, _)| folder))
            .unwrap()
            .total(),
        Some(724)
    );
}

#[test]
fn a_file_says_which_machine_counted_it_and_when() {
    let started = SystemTime::now() - Duration::from_secs(1);
    let (folder, _) = counted(10, "1/1");
    let [contribution] = &Campaign::open([&folder]).unwrap().contributions()[..] else {
        panic!("one machine")
    };
    let origin = contribution.origin.as_ref().unwrap();
    assert_eq!(
        (origin.version.as_str(), contribution.isa.as_str()),
        (queencount::BUILD, Isa::best().name())
    );
    assert_eq!(Some(&origin.host), sysinfo::System::host_name().as_ref());
    assert!(
        started <= origin.began
            && origin.began <= origin.saved
            && origin.saved <= SystemTime::now()
    );
}

#[test]
fn a_file_names_every_instruction_set_that_counted_and_never_changes_once_finished() {
    let folder = sample("backtrack");
    let text = || fs::read_to_string(folder.path().join(WHOLE)).unwrap();
    let counter = Counter::new(14).checkpoint(folder.path());
    counter.clone().isa(Isa::Portable).run().unwrap();
    let finished = text();
    assert!(
        finished.contains("\nisas avx2 portable\n"),
        "{finished:.200}"
    );
    counter.run().unwrap();
    assert_eq!(text(), finished);
}

pub fn board(n: usize, queens: &[&str], blocked: &[&str]) -> Board {
    let mut board = Board::new(n).unwrap();
    let square = |name| queencount::Square::parse(name, n).unwrap();
    queens
        .iter()
        .for_each(|queen| board.place(square(queen)).unwrap());
    blocked
        .iter()
        .for_each(|name| board.block(square(name)).unwrap());
    board
}

#[test]
fn a_shard_that_another_process_holds_is_no_progress() {
    let folder = tempdir().unwrap();
    let counter = Counter::new(24).checkpoint(folder.path());
    counter
        .clone()
        .time_limit(Duration::ZERO)
        .run()
        .unwrap_err();
    let held = fs::File::open(folder.path().join("shard-1-of-8.lock")).unwrap();
    held.lock().unwrap();
    let counter = counter.progress(|progress| assert!(progress.fraction < 0.1, "{progress:?}"));
    assert!(matches!(
        counter.time_limit(Duration::from_millis(300)).run(),
        Err(Error::TimeLimit)
    ));
    assert!(folder.path().join("shard-2-of-8.checkpoint").exists());
}
