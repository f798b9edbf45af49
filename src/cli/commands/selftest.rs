//! `selftest`.

use crate::cli::{Exit, console};
use anyhow::Result;
use queencount::Isa;
use queencount::run::SelfCheck;

pub fn run() -> Result<Exit> {
    let (text, verdict) = report(&queencount::run::self_test()?);
    Ok(verdict.after(console::print_line(text)))
}

fn report(checks: &[SelfCheck]) -> (String, Exit) {
    let mut text = String::new();
    for check in checks {
        let outcome = match check.failure {
            Some((n, count)) => format!("FAILED: counted {count} at n={n}"),
            None => format!("ok, n=0..{}", check.largest_n),
        };
        text += &format!("{:<10} {:<17} {outcome}\n", check.engine, check.backend);
    }
    let lacking: Vec<_> = Isa::ALL.iter().filter(|isa| !isa.is_available()).collect();
    for isa in &lacking {
        text += &format!("{:<10} {isa:<17} skipped: this CPU lacks it\n", "all");
    }
    let failed = checks
        .iter()
        .filter(|check| check.failure.is_some())
        .count();
    text += &format!(
        "{} passed, {failed} failed, {} skipped",
        checks.len() - failed,
        lacking.len()
    );
    (
        text,
        if failed > 0 {
            Exit::CheckFailed
        } else {
            Exit::Done
        },
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_wrong_count_fails_the_whole_test() {
        let mut checks = queencount::run::self_test().unwrap();
        assert!(report(&checks).1 == Exit::Done);
        checks[0].failure = Some((8, 91));
        let (text, verdict) = report(&checks);
        assert!(
            verdict == Exit::CheckFailed && text.contains("FAILED: counted 91 at n=8"),
            "{text}"
        );
        let is_skipped = |isa: Isa| text.contains(&format!("{isa:<17} skipped"));
        assert!(
            Isa::ALL
                .iter()
                .all(|&isa| is_skipped(isa) != isa.is_available())
        );
    }
}
