//! `info`.

use crate::cli::options::{GlobalOptions, TextOrJson};
use crate::cli::render::machine::details;
use crate::cli::{Exit, console};
use crate::measure::machine::Machine;
use anyhow::Result;
use queencount::{BUILD, Isa};

#[derive(clap::Args)]
pub struct Args {
    /// How to write the result
    #[arg(long, value_enum, default_value = "text")]
    format: TextOrJson,
}

pub fn run(args: &Args, global: &GlobalOptions) -> Result<Exit> {
    let machine = Machine::describe();
    let isa = global.isa()?.name();
    let compiler = env!("QUEENCOUNT_COMPILER");
    let isas: Vec<_> = Isa::available().into_iter().map(Isa::name).collect();
    let (threads, reason) = match global.chosen_threads()? {
        Some((threads, source)) => (threads, format!("set by {source}")),
        None => (machine.usable_threads, machine.thread_limit().to_owned()),
    };
    console::print_line(match args.format {
        TextOrJson::Json => serde_json::json!({
            "version": env!("CARGO_PKG_VERSION"),
            "build": BUILD,
            "compiler": compiler,
            "threads": threads,
            "threads_reason": reason,
            "isa": isa, "isas": isas, "machine": machine,
        })
        .to_string(),
        TextOrJson::Text => format!(
            "version  queencount {BUILD}, {compiler}\ncpu      {machine}\nthreads  {threads} \
             ({reason})\nisa      {isa} (usable: {}){}",
            isas.join(", "),
            details(&machine)
                .iter()
                .map(|(what, text)| format!("\n{what:<9}{text}"))
                .collect::<String>()
        ),
    })?;
    Ok(Exit::Done)
}
