//! `completions` and `man`: the interface, described to other programs.

use crate::cli::{AFTER_HELP, Cli, Exit, console};
use anyhow::Result;
use clap::CommandFactory;
use clap_mangen::Man;

pub fn completions(shell: clap_complete::Shell) -> Result<Exit> {
    // Through a buffer, because the generators panic on a closed pipe.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "queencount", &mut script);
    console::print(String::from_utf8(script)?)?;
    Ok(Exit::Done)
}

/// One page, with a section for each command.
pub fn man_page() -> Result<Exit> {
    let root = Cli::command();
    let mut page = Vec::new();
    let overview = Man::new(root.clone());
    overview.render_title(&mut page)?;
    overview.render_name_section(&mut page)?;
    page.extend(sections(root.clone())?.bytes());
    for command in root.get_subcommands() {
        let name = format!("queencount {}", command.get_name());
        let text = sections(command.clone().bin_name(&name).disable_help_flag(true))?;
        page.extend(
            format!(
                ".SH \"{}\"\n{}",
                name.to_uppercase(),
                text.replace(".SH ", ".SS ")
            )
            .bytes(),
        );
    }
    console::print(format_args!(
        "{}.SH NOTES\n{AFTER_HELP}\n",
        String::from_utf8(page)?
    ))?;
    Ok(Exit::Done)
}

/// The synopsis is the one of `--help`, as `clap_mangen`'s own omits values and the `--`.
fn sections(mut command: clap::Command) -> Result<String> {
    let usage = command.render_usage().to_string().replace("Usage:", "");
    let lines: Vec<_> = usage.lines().map(str::trim).collect();
    let mut text = format!(".SH SYNOPSIS\n.nf\n{}\n.fi\n", lines.join("\n")).into_bytes();
    let man = Man::new(command);
    man.render_description_section(&mut text)?;
    man.render_options_section(&mut text)?;
    Ok(String::from_utf8(text)?)
}
