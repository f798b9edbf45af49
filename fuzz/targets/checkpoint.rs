//! No file makes a campaign panic, even one whose checksum is right.
#![no_main]

use queencount::{Campaign, record::Verdict};
use std::sync::LazyLock;

static FOLDER: LazyLock<tempfile::TempDir> = LazyLock::new(|| tempfile::tempdir().unwrap());

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let text = String::from_utf8_lossy(bytes);
    let lines = text
        .lines()
        .map(str::trim)
        .filter(|line| !line.is_empty() && !line.starts_with("crc32"));
    let body: String = lines.flat_map(|line| [line, "\n"]).collect();
    let file = FOLDER.path().join("shard.checkpoint");
    std::fs::write(
        &file,
        format!("{body}crc32 {:08x}\n", crc32fast::hash(body.as_bytes())),
    )
    .unwrap();
    if let Ok(campaign) = Campaign::read([&file]) {
        assert!((0.0..=1.0).contains(&campaign.fraction_done()));
        assert!(!matches!(campaign.verdict(), Verdict::Total(_)) || campaign.missing().is_empty());
        let _ = (
            campaign.core_time_left(),
            campaign.time_left(),
            campaign.contributions(),
            campaign.coverage(),
        );
    }
});
