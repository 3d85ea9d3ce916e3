//! The commands that print what is built in: the library, shell completions and the manual page.

use std::io;

use clap_mangen::Man;

use super::args::{Library, definition};
use super::disk::Disk;
use super::messages::report;
use super::output::Outputs;
use crate::aspect::library::{self, Entry};
use crate::source::{Diagnostic, Sources};

/// Tells whether all went well.
pub fn print(text: Result<Vec<u8>, Diagnostic>) -> bool {
    let mut outputs = Outputs::default();
    let Err(error) = text
        .and_then(|text| outputs.add(&Disk::default(), None, text))
        .and_then(|()| outputs.commit())
    else {
        return true;
    };
    let _ = report(&Sources::default(), &[error], Default::default(), Default::default());
    false
}

pub fn library(arguments: &Library) -> Result<Vec<u8>, Diagnostic> {
    let line = |entry: &Entry| {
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
    let (page, mut text) = (Man::new(whole.clone()), Vec::new());
    page.render_title(&mut text)?;
    page.render_name_section(&mut text)?;
    page.render_synopsis_section(&mut text)?;
    page.render_options_section(&mut text)?;
    for command in whole.get_subcommands() {
        let (part, mut section) = (Man::new(command.clone()), Vec::new());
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
