//! Audits, and what they leave behind.

use crate::checkpoints::{audit, board, copy_of};
use crate::forgery::{add_one_to_first_piece, forge, set_field};
use queencount::record::Verdict;
use queencount::{Auditor, Campaign, Counter, Engine, Error, Isa, Shard};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::time::Duration;
use tempfile::{TempDir, tempdir};

fn counted(counter: Counter) -> (TempDir, PathBuf, Campaign) {
    let folder = tempdir().unwrap();
    counter.checkpoint(folder.path()).run().unwrap();
    let campaign = Campaign::open([&folder]).unwrap();
    (folder, campaign.shards()[0].path.clone(), campaign)
}

fn on_parity(n: usize) -> Counter {
    Counter::new(n).engine(Engine::Parity)
}

fn records(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().path());
    paths
        .filter(|path| {
            path.extension()
                .is_some_and(|extension| extension == "audit")
        })
        .collect()
}

#[test]
fn parity_is_recounted_by_a_second_algorithm_which_names_a_wrong_piece() {
    let constrained = board(13, &["1:3"], &["5:5"]);
    for counter in [
        on_parity(13),
        Counter::for_board(constrained).engine(Engine::Parity),
    ] {
        let (folder, file, campaign) = counted(counter);
        let found = audit(&campaign).unwrap();
        assert!(found.independent && found.checked == found.saved && found.on_same_isa == 0);
        assert!(records(folder.path()).is_empty());
        forge(&file, add_one_to_first_piece);
        let text = audit(&campaign).unwrap_err().to_string();
        assert!(
            text.contains("piece 1 of shard 1/1") && text.contains("by a second algorithm"),
            "{text}"
        );
    }
}

#[test]
fn other_engines_avoid_the_instruction_set_of_each_piece_unless_told() {
    let (_folder, file, campaign) = counted(
        Counter::new(10)
            .engine(Engine::Backtrack)
            .isa(Isa::Portable),
    );
    let told = Auditor::new(&campaign).isa(Isa::Portable).run().unwrap();
    assert_eq!(
        (told.isas, told.on_same_isa, told.independent),
        (vec![Isa::Portable], told.saved, false)
    );

    let best = Isa::best();
    set_field(&file, "work", &format!("portable 1.0 1\nwork {best} 1.0 2"));
    let isa_for = |piece| Auditor::new(&campaign).piece(piece).run().unwrap().isas[0];
    assert_eq!(
        [isa_for(1), isa_for(2)],
        [best, *Isa::available().get(1).unwrap_or(&best)]
    );
}

#[test]
fn recorded_audits_add_up_and_leave_the_shard_alone() {
    let (folder, file, campaign) = counted(on_parity(13));
    let before = fs::read(&file).unwrap();
    let auditor = Auditor::new(&campaign).record(true);
    for piece in [2, 5, 2] {
        auditor.clone().piece(piece).run().unwrap();
    }
    let coverage = Campaign::open([&file]).unwrap().coverage().unwrap();
    assert_eq!(
        (
            coverage.audited,
            coverage.independent,
            coverage.saved,
            coverage.origins.len()
        ),
        (2, 2, 11, 1)
    );

    let earlier = records(folder.path());
    auditor.run().unwrap();
    let latest = records(folder.path())
        .into_iter()
        .find(|path| !earlier.contains(path))
        .unwrap();
    let text = fs::read_to_string(latest).unwrap();
    let order: Vec<_> = text
        .lines()
        .filter_map(|line| line.strip_prefix("recount ")?.split(' ').next())
        .collect();
    assert!(
        order[9..] == ["2", "5"] || order[9..] == ["5", "2"],
        "{order:?}"
    );
    let coverage = campaign.coverage().unwrap();
    assert_eq!((coverage.audited, coverage.solutions), (11, 73_712));
    assert_eq!(fs::read(&file).unwrap(), before);
}

#[test]
fn a_recount_that_differs_is_kept_until_the_shard_is_mended() {
    let (_folder, file, campaign) = counted(on_parity(12));
    let good = fs::read(&file).unwrap();
    forge(&file, add_one_to_first_piece);
    assert!(matches!(
        Auditor::new(&campaign).piece(1).record(true).run(),
        Err(Error::Mismatch(_))
    ));
    assert!(matches!(campaign.coverage(), Err(Error::Mismatch(text)) if text.contains(".audit")));
    fs::write(&file, good).unwrap();
    assert_eq!(campaign.coverage().unwrap().audited, 1);
}

#[test]
fn a_difference_is_kept_unasked_and_no_reader_then_gives_the_total() {
    let counter = Counter::for_board(board(9, &[], &["1:1"]));
    let (folder, file, campaign) = counted(counter.clone());
    forge(&file, add_one_to_first_piece);
    assert!(matches!(audit(&campaign), Err(Error::Mismatch(_))));
    let refuted = Campaign::read([&folder]).unwrap();
    assert!(matches!(refuted.verdict(), Verdict::Refuted(_)) && refuted.total().is_none());
    assert!(matches!(Campaign::open([&folder]), Err(Error::Mismatch(_))));
    assert!(matches!(
        counter.checkpoint(folder.path()).run(),
        Err(Error::Mismatch(_))
    ));
}

#[test]
fn an_audit_that_recounted_nothing_is_no_success() {
    let (_folder, _, campaign) = counted(on_parity(13));
    assert!(matches!(
        Auditor::new(&campaign).budget(Duration::ZERO).run(),
        Err(Error::TimeLimit)
    ));
    let begun = tempdir().unwrap();
    on_parity(13)
        .checkpoint(begun.path())
        .time_limit(Duration::ZERO)
        .run()
        .unwrap_err();
    assert!(matches!(
        audit(&Campaign::open([&begun]).unwrap()),
        Err(Error::Unfinished(_))
    ));
}

#[test]
fn a_damaged_or_foreign_record_is_named_and_not_counted() {
    let (folder, _, campaign) = counted(on_parity(12));
    Auditor::new(&campaign).piece(1).record(true).run().unwrap();
    let record = &records(folder.path())[0];
    let good = fs::read_to_string(record).unwrap();
    for (field, value, cause) in [
        ("n", "13", "another count"),
        ("recount", "0 1 second-algorithm portable", "`recount`"),
        ("dates", "yesterday", "`dates`"),
        ("queencount-audit", "3", "newer"),
    ] {
        fs::write(record, &good).unwrap();
        set_field(record, field, value);
        let coverage = campaign.coverage().unwrap();
        assert!(
            coverage.audited == 0 && coverage.skipped[0].contains(cause),
            "{coverage:?}"
        );
    }
    fs::write(record, format!("\u{feff}{}", good.replace('\n', "\r\n"))).unwrap();
    assert_eq!(campaign.coverage().unwrap().audited, 1);
}

#[test]
fn progress_moves_inside_a_piece_and_a_cancelled_audit_stops() {
    let folder = copy_of("checkpoints-v2/parity-28");
    let campaign = Campaign::open([&folder]).unwrap();
    assert!(
        Auditor::new(&campaign).first_piece_time().unwrap().unwrap() > Duration::from_millis(1)
    );
    let cancel = Arc::new(AtomicBool::new(false));
    let seen = Arc::new(Mutex::new(None));
    let flag = cancel.clone();
    let noted = seen.clone();
    let auditor = Auditor::new(&campaign)
        .cancel_flag(cancel)
        .progress(move |_, piece| {
            if let Some(piece) = piece.filter(|piece| 0.0 < piece.fraction && piece.fraction < 1.0)
            {
                *noted.lock().unwrap() = Some(piece);
                flag.store(true, Relaxed);
            }
        });
    assert!(matches!(auditor.run(), Err(Error::Cancelled)));
    assert!(seen.lock().unwrap().unwrap().remaining.is_some());
}

#[test]
fn the_version_1_record_still_counts() {
    let folder = copy_of("checkpoints-v2/parity-28");
    let coverage = Campaign::open([&folder]).unwrap().coverage();
    assert!(
        matches!(coverage, Ok(coverage) if coverage.independent > 0 && coverage.skipped.is_empty())
    );
}

#[test]
fn a_named_piece_must_be_finished_and_of_one_shard() {
    let (folder, _, campaign) = counted(on_parity(12).shard(Shard::new(1, 2).unwrap()));
    let refusal = |campaign: &Campaign, piece| {
        Auditor::new(campaign)
            .piece(piece)
            .run()
            .unwrap_err()
            .to_string()
    };
    assert!(
        refusal(&campaign, 0).contains("no finished piece 0")
            && refusal(&campaign, 4).contains("piece 4")
    );
    on_parity(12)
        .shard(Shard::new(2, 2).unwrap())
        .checkpoint(folder.path())
        .run()
        .unwrap();
    assert!(refusal(&Campaign::open([&folder]).unwrap(), 1).contains("name one shard's file"));
}
