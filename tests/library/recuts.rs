//! Counts whose shards are of several cuts.

use crate::forgery::{add_one_to_first_piece, add_to_piece, forge};
use proptest::prelude::*;
use queencount::{Campaign, Counter, Engine, Error, Shard};
use std::path::{Path, PathBuf};
use std::time::Duration;
use tempfile::{TempDir, tempdir};

/// It has 2,680 solutions, in several thousand units.
fn counter(shard: Shard, folder: &Path) -> Counter {
    Counter::new(11)
        .engine(Engine::Backtrack)
        .shard(shard)
        .checkpoint(folder)
}

/// Each shard in a folder of its own. One that ends in `?` is only begun.
fn counted(shards: &str) -> TempDir {
    let root = tempdir().unwrap();
    for word in shards.split(' ') {
        let shard = word.trim_end_matches('?').parse().unwrap();
        let counter = counter(shard, file(&root, shard).parent().unwrap());
        if word.ends_with('?') {
            counter.time_limit(Duration::ZERO).run().unwrap_err();
        } else {
            counter.run().unwrap();
        }
    }
    root
}

fn file(root: &TempDir, shard: Shard) -> PathBuf {
    let name = format!("shard-{}-of-{}", shard.index(), shard.count());
    root.path().join(&name).join(name + ".checkpoint")
}

fn missing(campaign: &Campaign) -> String {
    campaign
        .missing()
        .iter()
        .map(Shard::to_string)
        .collect::<Vec<_>>()
        .join(" ")
}

#[test]
fn shards_that_cover_the_count_add_up_and_none_counts_twice() {
    for shards in [
        "1/2 3/4 4/4",
        "1/2 2/2? 3/4 4/4",
        "1/2 2/2 3/4 4/4",
        "1/2 2/2 3/4?",
        "1/1 2/3",
        "1/2 4/6 3/3",
    ] {
        let campaign = Campaign::open([&counted(shards)]).unwrap();
        assert_eq!(
            (campaign.total(), campaign.fraction_done()),
            (Some(2680), 1.0),
            "{shards}"
        );
        assert_eq!(
            (campaign.unfinished(), campaign.core_time_left()),
            (vec![], Some(Duration::ZERO))
        );
    }
}

#[test]
fn what_is_missing_is_named_in_the_cut_that_fits() {
    for (shards, wanted, of_coarsest) in [
        ("1/2 3/4", "4/4", &[2][..]),
        ("1/2? 2/4", "1/4 2/2", &[1, 2]),
        ("1/4 2/4? 6/12 5/8?", "4/12 5/12 5/8 6/8 4/4", &[2, 3, 4]),
        ("1/2 3/3", "4/6", &[2]),
        ("1/2 1/4?", "2/2", &[2]),
    ] {
        let campaign = Campaign::open([&counted(shards)]).unwrap();
        assert_eq!(
            (campaign.total(), missing(&campaign).as_str()),
            (None, wanted),
            "{shards}"
        );
        assert_eq!(campaign.unfinished(), of_coarsest, "{shards}");
    }
    let done = Campaign::open([&counted("1/2 1/4 2/2? 3/4")])
        .unwrap()
        .fraction_done();
    assert!((done - 0.75).abs() < 0.001, "{done}");
}

#[test]
fn shards_that_overlap_partly_or_leave_an_unfillable_gap_are_refused() {
    for (shards, cause) in [
        ("1/2 2/3 3/3", "partly overlaps"),
        ("1/2 2/2 2/3?", "partly overlaps"),
        ("1/1 1/2 2/3", "partly overlaps"),
        ("1/999983 3/999979", "no cut fills"),
    ] {
        let refusal = Campaign::open([&counted(shards)]);
        assert!(
            matches!(refusal, Err(Error::Checkpoint { message, .. }) if message.contains(cause)),
            "{shards}"
        );
    }
}

#[test]
fn a_shard_and_its_recut_must_agree() {
    let mismatch = |shards: &str, spoiled: &str, edit: &dyn Fn(&str) -> String| {
        let root = counted(shards);
        Campaign::open([&root]).unwrap();
        forge(&file(&root, spoiled.parse().unwrap()), edit);
        match Campaign::open([&root]) {
            Err(Error::Mismatch(text)) => text,
            other => panic!("{shards}: {other:?}"),
        }
    };
    for (shards, spoiled) in [
        ("1/2 1/4 2/4", "1/2"),
        ("1/2 1/4 2/4", "2/4"),
        ("1/2 1/4", "1/4"),
        ("1/2 1/4? 1/8", "1/8"),
    ] {
        assert!(mismatch(shards, spoiled, &add_one_to_first_piece).contains("the same units"));
    }
    // Parts that hold no whole piece of the shard around them are judged by their sum.
    let too_large = mismatch("1/1 1/2000", "1/2000", &|line| add_to_piece(line, 1, 5000));
    assert!(
        too_large.contains("the finished shards inside it sum to"),
        "{too_large}"
    );
    // This piece of 1/1 straddles the end of the first third.
    let too_small = mismatch("1/1 1/3 2/3 3/3", "1/1", &|line| add_to_piece(line, 342, 1));
    assert!(
        too_small.contains("the finished shards inside it sum to 2680"),
        "{too_small}"
    );
}

#[test]
fn a_folder_takes_a_recut_but_not_a_mistyped_one() {
    let folder = tempdir().unwrap();
    let count = |shard: &str| counter(shard.parse().unwrap(), folder.path()).run();
    count("3/4").unwrap();
    for shard in ["1/3", "1/6"] {
        assert!(
            count(shard)
                .unwrap_err()
                .to_string()
                .contains("its number of shards is 4"),
            "{shard}"
        );
    }
    count("1/2").unwrap();
    // A multiple of 2, but it straddles the end of 3/4.
    assert!(count("5/6").unwrap_err().to_string().contains("no recut"));
    count("7/8").unwrap();
    count("8/8").unwrap();
    assert_eq!(Campaign::open([&folder]).unwrap().total(), Some(2680));
}

proptest! {
    #![proptest_config(crate::seeded(40))]

    #[test]
    fn any_shards_are_refused_or_completed_by_those_named_as_missing(
        picks in prop::collection::vec((0..12u32, prop::sample::select(vec![1, 2, 3, 4, 6, 8, 12]), any::<bool>()), 1..5),
    ) {
        let shards: std::collections::HashMap<_, _> = picks.iter().map(|&(index, of, is_finished)| ((index % of + 1, of), is_finished)).collect();
        let words: Vec<_> = shards.iter().map(|((index, of), &is_finished)| format!("{index}/{of}{}", if is_finished { "" } else { "?" })).collect();
        // In twenty-fourths.
        let spans: Vec<_> = shards.keys().map(|(index, of)| ((index - 1) * 24 / of, index * 24 / of)).collect();
        let overlaps_partly = spans.iter().any(|a| spans.iter().any(|b| a.0 < b.0 && b.0 < a.1 && a.1 < b.1));

        let root = counted(&words.join(" "));
        let opened = Campaign::open([&root]);
        prop_assert_eq!(opened.is_err(), overlaps_partly);
        if let Ok(campaign) = opened {
            for &shard in campaign.missing() {
                counter(shard, file(&root, shard).parent().unwrap()).run().unwrap();
            }
            prop_assert_eq!(Campaign::open([&root]).unwrap().total(), Some(2680));
        }
    }
}
