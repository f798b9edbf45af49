use queencount::{Board, Campaign, Counter, Engine, Error, Isa, Shard};
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;
use tempfile::{TempDir, tempdir};

const WHOLE: &str = "shard-1-of-1.checkpoint";

/// A writable copy of some checkpoints that version 1 of the format really wrote.
fn sample(name: &str) -> TempDir {
    let (copy, source) =
        (tempdir().unwrap(), Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/data/checkpoints-v1"));
    for entry in fs::read_dir(source.join(name)).unwrap().map(Result::unwrap) {
        fs::write(copy.path().join(entry.file_name()), fs::read(entry.path()).unwrap()).unwrap();
    }
    copy
}

/// Edits a checkpoint and mends its checksum, as a faulty machine would have written it.
fn forge(path: &Path, edit: impl Fn(&str) -> String) {
    let text = fs::read_to_string(path).unwrap();
    let body: String =
        text.lines().filter(|line| !line.starts_with("crc32")).map(|line| edit(line) + "\n").collect();
    fs::write(path, format!("{body}crc32 {:08x}\n", crc32fast::hash(body.as_bytes()))).unwrap();
}

fn add_one_to_first_piece(line: &str) -> String {
    match line.rsplit_once(' ') {
        Some((name @ ("count" | "piece 1"), sum)) => format!("{name} {}", sum.parse::<u128>().unwrap() + 1),
        _ => line.to_owned(),
    }
}

fn counted(n: usize, shard: &str) -> (TempDir, PathBuf) {
    let (folder, shard) = (tempdir().unwrap(), shard.parse::<Shard>().unwrap());
    Counter::new(n).shard(shard).checkpoint(folder.path()).run().unwrap();
    let file = folder.path().join(format!("shard-{}-of-{}.checkpoint", shard.index(), shard.count()));
    (folder, file)
}

#[test]
fn version_1_samples_resume_merge_and_pass_an_audit() {
    let constrained = Board::parse("n = 14 init = [[0, 2]] blocks = [[5, 5]]").unwrap();
    let expected = Counter::for_board(constrained.clone()).run().unwrap().solutions;
    let cases = [
        ("backtrack", Counter::new(14), Engine::Backtrack, 365_596),
        ("halves", Counter::new(15), Engine::Halves, 2_279_184),
        ("sparse", Counter::for_board(constrained), Engine::Sparse, expected),
    ];
    for (name, counter, engine, solutions) in cases {
        let folder = sample(name);
        let before = Campaign::open([&folder]).unwrap();
        assert!(before.total().is_none() && before.fraction_done() > 0.0, "{name}");
        let count = counter.checkpoint(folder.path()).threads(3).isa(Isa::Portable).run().unwrap();
        assert_eq!((count.solutions, count.engine), (solutions, engine));
        let audit = Campaign::open([&folder]).unwrap().audit(Duration::MAX, 1).unwrap();
        assert!(audit.checked == audit.saved && audit.saved > 0);
    }
    // Single units of large boards pin the order of units and the belt.
    for name in ["halves-22", "halves-26"] {
        assert!(Campaign::open([sample(name).path()]).unwrap().audit(Duration::MAX, 1).unwrap().checked > 0);
    }
}

#[test]
fn a_count_stopped_again_and_again_counts_everything_once() {
    for engine in [Engine::Backtrack, Engine::Halves] {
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
    let counter = Counter::new(28).threads(2).checkpoint(folder.path()).time_limit(Duration::from_millis(50));
    assert!(matches!(counter.run(), Err(Error::TimeLimit)));
    assert!(fs::metadata(folder.path().join(WHOLE)).unwrap().len() < 50_000);
}

#[test]
fn a_bad_or_foreign_file_is_refused_and_left_alone() {
    let folder = sample("backtrack");
    let (path, good) = (folder.path().join(WHOLE), fs::read_to_string(folder.path().join(WHOLE)).unwrap());
    let refusal = |contents: &str, counter: Counter| {
        fs::write(&path, contents).unwrap();
        let error = counter.checkpoint(folder.path()).run().unwrap_err();
        assert!(matches!(error, Error::Checkpoint { .. }) && fs::read_to_string(&path).unwrap() == contents);
        error.to_string()
    };
    let damaged = [
        ("", "empty"),
        ("hello", "not a queencount checkpoint"),
        (&good[..good.len() / 2], "truncated"),
        (&good[..good.len() - 3], "truncated"),
        (&good.replace("piece 7 ", "piece 7 1"), "checksum"),
        (&good.replace("checkpoint 1", "checkpoint 2"), "newer"),
    ];
    for (contents, cause) in damaged {
        assert!(refusal(contents, Counter::new(14)).contains(cause), "{cause}");
    }
    assert!(refusal(&good, Counter::new(13)).contains("its n is 14, not 13"));
    assert!(refusal(&good, Counter::new(14).engine(Engine::Halves)).contains("its engine"));
    assert!(refusal(&good, Counter::new(14).shard(Shard::new(1, 2).unwrap())).contains("number of shards"));
    for (field, value, cause) in
        [("plan", "9", "plan version"), ("next", "99999999", "damaged"), ("pending", "5..2", "damaged")]
    {
        fs::write(&path, &good).unwrap();
        forge(
            &path,
            |line| if line.starts_with(field) { format!("{field} {value}") } else { line.to_owned() },
        );
        assert!(refusal(&fs::read_to_string(&path).unwrap(), Counter::new(14)).contains(cause), "{field}");
    }
    fs::write(&path, format!("\u{feff}{}", good.replace('\n', "\r\n"))).unwrap();
    assert_eq!(Counter::new(14).checkpoint(folder.path()).run().unwrap().solutions, 365_596);
}

#[test]
fn a_verified_count_saves_both_engines_apart() {
    let folder = tempdir().unwrap();
    Counter::new(12).verify(true).checkpoint(folder.path()).run().unwrap();
    let engine = |folder: &Path| Campaign::open([folder]).unwrap().engine();
    assert_eq!(
        [engine(folder.path()), engine(&folder.path().join(".verify"))],
        [Engine::Halves, Engine::Backtrack]
    );
}

#[test]
fn shards_that_ran_twice_must_agree_and_others_must_belong() {
    let [(first, _), (again, file), (second, _)] = ["1/2", "1/2", "2/2"].map(|shard| counted(10, shard));
    assert_eq!(Campaign::open([&first, &again]).unwrap().unfinished(), [2]);
    assert_eq!(Campaign::open([&first, &again, &second]).unwrap().total(), Some(724));
    for (foreign, _) in [counted(9, "2/2"), counted(10, "2/3")] {
        assert!(matches!(Campaign::open([&first, &foreign]), Err(Error::Checkpoint { .. })));
    }
    forge(&file, add_one_to_first_piece);
    assert!(matches!(Campaign::open([&first, &again, &second]), Err(Error::Mismatch(_))));
}

#[test]
fn an_audit_uses_another_instruction_set_and_names_a_wrong_piece() {
    let (folder, file) = counted(10, "1/1");
    let audit = || Campaign::open([&folder]).unwrap().audit(Duration::MAX, 3);
    assert_eq!(audit().unwrap().isas, [*Isa::available().get(1).unwrap_or(&Isa::Portable)]);
    forge(&file, add_one_to_first_piece);
    assert!(matches!(audit(), Err(Error::Mismatch(text)) if text.contains("piece 1 of shard 1/1")));
}
