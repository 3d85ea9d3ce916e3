//! The commands that print what is built in: the library, shell completions and the manual page.

use std::io;

use clap_mangen::Man;

use super::args::{Library, definition};
use crate::aspect::library::{self, LibraryAspect};
use crate::source::Diagnostic;

pub fn library(arguments: &Library) -> Result<Vec<u8>, Diagnostic> {
    let line = |entry: &LibraryAspect| {
        format!("{:17} {} ({})\n", entry.name, entry.summary(), entry.parameters().join(", "))
    };
    Ok(match &arguments.name {
        Some(name) => library::find(name)?.text.into(),
        None => library::ENTRIES.iter().map(line).collect::<String>().into(),
    })
}

pub fn completions(shell: clap_complete::Shell) -> Vec<u8> {
    let mut text = Vec::new();
    clap_complete::generate(shell, &mut definition(), "weave", &mut text);
    text
}

/// One page, with a section for each command.
pub fn manual_page() -> io::Result<Vec<u8>> {
    let mut whole = definition().disable_help_subcommand(true);
    whole.build();
    let page = Man::new(whole.clone());
    let mut text = Vec::new();
    page.render_title(&mut text)?;
    page.render_name_section(&mut text)?;
    page.render_synopsis_section(&mut text)?;
    page.render_options_section(&mut text)?;
    for command in whole.get_subcommands() {
        let part = Man::new(command.clone());
        let mut section = Vec::new();
        part.render_description_section(&mut section)?;
        part.render_synopsis_section(&mut section)?;
        part.render_options_section(&mut section)?;
        let section = String::from_utf8_lossy(&section)
            .replace(".SH DESCRIPTION\n", "")
            .replace(".SH ", ".SS ");
        text.extend(
            format!(".SH \"WEAVE {}\"\n{section}", command.get_name().to_uppercase()).bytes(),
        );
    }
    page.render_extra_section(&mut text)?;
    Ok(text)
}
