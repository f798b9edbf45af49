//! `selftest`.

use crate::cli::{Exit, console};
use anyhow::Result;
use queencount::Isa;

pub fn run() -> Result<Exit> {
    let checks = queencount::self_test()?;
    let mut text = String::new();
    for check in &checks {
        let outcome = check.failure.map_or_else(
            || format!("ok, n=0..{}", check.largest_n),
            |(n, count)| format!("FAILED: counted {count} at n={n}"),
        );
        text += &format!("{:<10} {:<17} {outcome}\n", check.engine, check.backend);
    }
    let lacking: Vec<_> = Isa::ALL.iter().filter(|isa| !isa.is_available()).collect();
    for isa in &lacking {
        text += &format!("{:<10} {isa:<17} skipped: this CPU lacks it\n", "all");
    }
    let failed = checks.iter().filter(|check| check.failure.is_some()).count();
    let shown = console::print_line(format_args!(
        "{text}{} passed, {failed} failed, {} skipped",
        checks.len() - failed,
        lacking.len()
    ));
    let verdict = if failed > 0 { Exit::CheckFailed } else { Exit::Done };
    Ok(verdict.after(shown))
}
