//! Options that several commands share, and the parsers of their values.

use super::console;
use anyhow::{Context, Result, anyhow, bail};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use queencount::run::MAX_THREADS;
use queencount::{Counter, Engine, Error, Isa};
use std::hash::{BuildHasher, RandomState};
use std::ops::RangeInclusive;
use std::time::Duration;

const ONE_ISA: &str = "--isa takes one instruction set here; only `bench` takes a list, or all";

#[derive(clap::Args)]
#[command(next_help_heading = "Global options")]
pub struct GlobalOptions {
    /// Worker threads; `bench` takes a list, as in 1,2,4 or 1..8 [default: RAYON_NUM_THREADS, or
    /// the usable CPUs up to SLURM_CPUS_PER_TASK]
    #[arg(
        short = 'j',
        long,
        global = true,
        value_name = "T",
        value_delimiter = ','
    )]
    #[arg(value_parser = thread_range, allow_negative_numbers = true)]
    threads: Vec<RangeInclusive<usize>>,

    /// Instruction set of the vector code; `bench` takes a list, or all [default: auto]
    #[arg(long, global = true, ignore_case = true, value_delimiter = ',')]
    #[arg(value_parser = isa_names())]
    isa: Vec<String>,

    /// Show no progress or timing
    #[arg(short, long, global = true)]
    pub quiet: bool,
}

impl GlobalOptions {
    /// All that `--isa` names, fastest first, if the CPU has them.
    pub fn isa_list(&self) -> Result<Vec<Isa>, Error> {
        let mut isas = std::collections::BTreeSet::new();
        for name in &self.isa {
            match name.to_lowercase().as_str() {
                "auto" => isas.extend([Isa::best()]),
                "all" => isas.extend(Isa::available()),
                name => isas.extend([name.parse::<Isa>()?]),
            }
        }
        match isas.iter().find(|isa| !isa.is_available()) {
            Some(&isa) => {
                let usable: Vec<_> = Isa::available().into_iter().map(Isa::name).collect();
                Err(Error::Invalid(format!(
                    "this CPU lacks {isa}; it can run {}",
                    usable.join(", ")
                )))
            }
            None => Ok(isas.into_iter().collect()),
        }
    }

    /// The instruction set asked for, if one was and the CPU has it.
    pub fn chosen_isa(&self) -> Result<Option<Isa>, Error> {
        match &self.isa[..] {
            [name] if name.eq_ignore_ascii_case("auto") => Ok(None),
            [name] if !name.eq_ignore_ascii_case("all") => Ok(self.isa_list()?.pop()),
            [] => Ok(None),
            _ => Err(Error::Invalid(ONE_ISA.into())),
        }
    }

    pub fn isa(&self) -> Result<Isa, Error> {
        Ok(self.chosen_isa()?.unwrap_or_else(Isa::best))
    }

    /// All that `--threads` names.
    pub fn thread_list(&self) -> Vec<usize> {
        self.threads.iter().cloned().flatten().collect()
    }

    /// The number of threads that the user chose, and how.
    pub fn chosen_threads(&self) -> Result<Option<(usize, &'static str)>> {
        const VARIABLE: &str = "RAYON_NUM_THREADS";
        match self.thread_list()[..] {
            [.., _, _] => {
                bail!("--threads takes one number here; only `bench` takes a list or a range")
            }
            [threads] => Ok(Some((threads, "--threads"))),
            // As in rayon itself, 0 asks for the default.
            [] => match std::env::var(VARIABLE)
                .ok()
                .filter(|text| !matches!(text.trim(), "" | "0"))
            {
                Some(text) => whole_number(1..=MAX_THREADS)(text.trim())
                    .map(|threads| Some((threads, VARIABLE)))
                    .map_err(|wanted| anyhow!("invalid value {text:?} for {VARIABLE}: {wanted}")),
                None => Ok(threads_granted_by_slurm()),
            },
        }
    }

    pub fn thread_count(&self) -> Result<usize> {
        Ok(match self.chosen_threads()? {
            Some((threads, _)) => threads,
            None => queencount::run::available_threads(),
        })
    }

    /// Starts the pool that the library will run on.
    pub fn start_pool(&self) -> Result<()> {
        let wanted = self.thread_count()?;
        let threads = queencount::run::threads_worth_starting(wanted);
        if threads < wanted {
            let why = "as more would only wait for a CPU";
            console::status(format!(
                "note: starting {threads} of {wanted} threads, {why}"
            ));
        }
        let mut pool = rayon::ThreadPoolBuilder::new().num_threads(threads);
        // A lone worker on a thread of its own would spin for a varying time while it waits for
        // this one, which shows when instructions are counted.
        if threads == 1 {
            pool = pool.use_current_thread();
        }
        pool.build_global()
            .with_context(|| format!("cannot start {threads} threads"))
    }
}

/// The CPUs of a Slurm task, if it could use more: without a task plugin, nothing binds it to its
/// share.
fn threads_granted_by_slurm() -> Option<(usize, &'static str)> {
    const VARIABLE: &str = "SLURM_CPUS_PER_TASK";
    let granted: usize = std::env::var(VARIABLE).ok()?.trim().parse().ok()?;
    (1..queencount::run::available_threads())
        .contains(&granted)
        .then_some((granted, VARIABLE))
}

#[derive(clap::Args)]
pub struct EngineOptions {
    /// How to count; `auto` is the fastest that applies
    #[arg(long, default_value = "auto", ignore_case = true)]
    #[arg(value_parser = engine_names().try_map(|name| name.parse::<Engine>()))]
    pub engine: Engine,

    /// The version of the engine's cut into units [default: the folder's, or else the fastest]
    #[arg(
        long,
        value_name = "V",
        allow_negative_numbers = true,
        value_parser = whole_number(1..=1000)
    )]
    plan: Option<usize>,

    /// Cap the memory of the whole run, as in 512MB or 4GiB [default: what is free]
    #[arg(long, value_name = "SIZE", value_parser = size)]
    pub memory: Option<u64>,
}

impl EngineOptions {
    pub fn apply(&self, counter: Counter, global: &GlobalOptions) -> Result<Counter> {
        let mut counter = counter.engine(self.engine).isa(global.isa()?);
        if let Some(plan) = self.plan {
            counter = counter.plan(plan as u32);
        }
        if let Some(bytes) = self.memory {
            counter = counter.memory(bytes);
        }
        Ok(counter)
    }
}

#[derive(clap::Args)]
pub struct SeedOption {
    /// Makes the random choices repeatable [default: a fresh one, which is reported]
    #[arg(long, value_name = "X")]
    seed: Option<u64>,
}

impl SeedOption {
    pub fn value(&self) -> u64 {
        // Short enough to retype.
        self.seed
            .unwrap_or_else(|| RandomState::new().hash_one(()) % 1_000_000_000)
    }
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum TextOrJson {
    Text,
    Json,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum TextOrSvg {
    Text,
    Svg,
}

pub fn whole_number(
    range: RangeInclusive<usize>,
) -> impl Fn(&str) -> Result<usize, String> + Clone {
    move |text| {
        let number = text.parse().ok().filter(|number| range.contains(number));
        number.ok_or_else(|| {
            format!(
                "expected a whole number from {} to {}",
                range.start(),
                range.end()
            )
        })
    }
}

/// `A..B` or `A..=B`, both with B included; `None` if `text` is no range.
pub fn range(
    text: &str,
    bounds: RangeInclusive<usize>,
) -> Result<Option<RangeInclusive<usize>>, String> {
    let Some((first, last)) = text.split_once("..") else {
        return Ok(None);
    };
    let number = whole_number(bounds);
    let first = number(first)?;
    let last = number(last.strip_prefix('=').unwrap_or(last))?;
    if first > last {
        return Err(format!("the range runs backwards; write {last}..{first}"));
    }
    Ok(Some(first..=last))
}

fn thread_range(text: &str) -> Result<RangeInclusive<usize>, String> {
    let hint = |wanted| format!("{wanted}, or for `bench` a range such as 1..8");
    let one = || {
        whole_number(1..=MAX_THREADS)(text)
            .map(|threads| threads..=threads)
            .map_err(hint)
    };
    match range(text, 1..=MAX_THREADS)? {
        Some(range) => Ok(range),
        None => one(),
    }
}

/// A length of time; a bare number is seconds.
pub fn duration(text: &str) -> Result<Duration, String> {
    let seconds = text
        .parse()
        .ok()
        .and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    let duration = seconds
        .or_else(|| sum_of_terms(text))
        .filter(|duration| !duration.is_zero());
    duration.ok_or_else(|| "expected a time above zero, as in 90s, 15m or 2h".to_owned())
}

/// Adds up the terms of `1h 30m`. Given them all at once, `humantime` panics on some that overflow.
fn sum_of_terms(text: &str) -> Option<Duration> {
    let mut total = Duration::ZERO;
    let mut rest = text;
    while !rest.is_empty() {
        let unit = rest.find(char::is_alphabetic)?;
        let end = rest[unit..]
            .find(|next: char| next.is_ascii_digit())
            .map_or(rest.len(), |length| unit + length);
        total = total.checked_add(humantime::parse_duration(&rest[..end]).ok()?)?;
        rest = &rest[end..];
    }
    Some(total)
}

/// A percentage; the sign is optional.
pub fn percentage(text: &str) -> Result<f64, String> {
    let percent = text
        .trim_end_matches('%')
        .parse()
        .ok()
        .filter(|percent| (0.0..=10_000.0).contains(percent));
    percent.ok_or_else(|| "expected a percentage from 0 to 10000, as in 5".to_owned())
}

pub fn size(text: &str) -> Result<u64, String> {
    let size = text
        .parse::<bytesize::ByteSize>()
        .or(Err("expected a size, as in 512MB or 4GiB"))?;
    Ok(size.as_u64())
}

fn isa_names() -> PossibleValuesParser {
    let real = Isa::ALL.iter().map(|isa| isa.name());
    PossibleValuesParser::new(["auto", "all"].into_iter().chain(real))
}

fn engine_names() -> PossibleValuesParser {
    PossibleValuesParser::new(Engine::ALL.iter().map(|engine| engine.name()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn times_add_up_and_those_past_all_limits_are_refused() {
        for (text, seconds) in [
            ("90", 90.0),
            ("1h 30m", 5400.0),
            ("2min3s 500 ms ", 123.5),
            ("1.5s", 1.5),
        ] {
            assert_eq!(duration(text), Ok(Duration::from_secs_f64(seconds)));
        }
        let too_long = [
            format!("{}s 1000000000ns", u64::MAX),
            format!("500ms {}s500ms", u64::MAX),
        ];
        for text in [&too_long[0], &too_long[1], "1h 30", "h", "", "0s", "1e400"] {
            assert!(duration(text).is_err(), "{text}");
        }
    }
}
