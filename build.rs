//! Records the compiler's version and the source's commit, which results and records carry.

use std::ffi::OsStr;
use std::path::Path;
use std::process::Command;
use std::{env, fs};

const COMMIT_DIGITS: usize = 10;

fn main() {
    let compiler = env::var_os("RUSTC").and_then(|rustc| output_of(rustc, &["--version"]));
    println!(
        "cargo::rustc-env=QUEENCOUNT_COMPILER={}",
        compiler.as_deref().unwrap_or("unknown")
    );

    let mut build = env!("CARGO_PKG_VERSION").to_owned();
    if let Some(source) = packaged_source().or_else(checked_out_source) {
        build += "+";
        build.extend(source.commit.chars().take(COMMIT_DIGITS));
        if source.is_modified {
            build += ".modified";
        }
    }
    println!("cargo::rustc-env=QUEENCOUNT_BUILD={build}");
    println!("cargo::rerun-if-changed=build.rs");
}

struct Source {
    commit: String,
    is_modified: bool,
}

/// As `cargo package` noted it. That note is a few lines of JSON, with a field on each.
fn packaged_source() -> Option<Source> {
    let note = fs::read_to_string(".cargo_vcs_info.json").ok()?;
    let (_, rest) = note.split_once(r#""sha1": ""#)?;
    let (commit, _) = rest.split_once('"')?;
    Some(Source {
        commit: commit.to_owned(),
        is_modified: note.contains(r#""dirty": true"#),
    })
}

fn checked_out_source() -> Option<Source> {
    // Without this, a copy of the source inside some other repository would get that one's commit.
    if !Path::new(".git").exists() {
        return None;
    }
    let commit = output_of("git", &["rev-parse", "HEAD"])?;
    let sources = ["src", "build.rs", "Cargo.toml", "Cargo.lock"];
    let status = [
        &["--no-optional-locks", "status", "--porcelain", "--"],
        &sources[..],
    ]
    .concat();
    let changes = output_of("git", &status)?;
    // The log of HEAD grows with every commit and checkout.
    let head_log = output_of("git", &["rev-parse", "--git-path", "logs/HEAD"])?;
    for path in sources
        .into_iter()
        .chain([head_log.as_str()])
        .filter(|path| Path::new(path).exists())
    {
        println!("cargo::rerun-if-changed={path}");
    }
    Some(Source {
        commit,
        is_modified: !changes.is_empty(),
    })
}

fn output_of(program: impl AsRef<OsStr>, arguments: &[&str]) -> Option<String> {
    let output = Command::new(program).args(arguments).output().ok()?;
    output
        .status
        .success()
        .then(|| String::from_utf8_lossy(&output.stdout).trim().to_owned())
}
