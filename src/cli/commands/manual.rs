//! `completions` and `man`: the interface, described to other programs.

use crate::cli::{Cli, Exit, console};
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
    let (root, mut page) = (Cli::command(), Vec::new());
    let overview = Man::new(root.clone());
    let sections = [
        Man::render_title,
        Man::render_name_section,
        Man::render_synopsis_section,
        Man::render_description_section,
        Man::render_options_section,
    ];
    sections.iter().try_for_each(|section| section(&overview, &mut page))?;
    for command in root.get_subcommands() {
        let name = format!("queencount {}", command.get_name());
        let (man, mut text) = (Man::new(command.clone().bin_name(&name).disable_help_flag(true)), Vec::new());
        sections[2..].iter().try_for_each(|section| section(&man, &mut text))?;
        page.extend(
            format!(".SH \"{}\"\n{}", name.to_uppercase(), String::from_utf8(text)?.replace(".SH ", ".SS "))
                .bytes(),
        );
    }
    overview.render_extra_section(&mut page)?;
    console::print(String::from_utf8(page)?)?;
    Ok(Exit::Done)
}
