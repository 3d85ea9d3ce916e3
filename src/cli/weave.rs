//! `weave` without a command, and `weave xml`.

use std::path::{Path, PathBuf};

use super::args::{Weave, Xml};
use super::make;
use super::session::{Session, Work};
use crate::campaign::corrections;
use crate::source::Diagnostic;
use crate::tree;
use crate::weaving::Variant;

/// The variant that was asked for. An `each` advice that is silently left out would check nothing.
pub fn choose(variants: &[Variant], asked: Option<Variant>) -> Result<Option<Variant>, Diagnostic> {
    let error = match asked {
        None if variants.is_empty() => return Ok(None),
        Some(asked) if variants.contains(&asked) => return Ok(Some(asked)),
        None => Diagnostic::error(
            "`each` makes variants, so choose one with `--variant`, or write all with `--out-dir`",
        ),
        Some(asked) => Diagnostic::error(format!("there is no variant {asked}")),
    };
    let range = |same: &[Variant]| match same {
        [first, .., last] => format!("{first} to {last}"),
        _ => same[0].to_string(),
    };
    let ranges: Vec<_> =
        variants.chunk_by(|left, right| left.advice == right.advice).map(range).collect();
    Err(error.note(match ranges.is_empty() {
        true => "no `each` advice matches".to_owned(),
        false => {
            format!("the variants are {}; `weave list` shows their join points", ranges.join(", "))
        }
    }))
}

fn all(variants: Vec<Variant>) -> Vec<Option<Variant>> {
    if variants.is_empty() { vec![None] } else { variants.into_iter().map(Some).collect() }
}

pub fn weave(session: &mut Session<'_>, arguments: &Weave) -> Option<()> {
    let work = session.read(!arguments.no_line_markers && !arguments.diff)?;
    let (variants, asked) = (work.selections.variants(&work.aspects), arguments.choice.variant);
    let chosen = match arguments.out_dir.is_some() || (arguments.diff && asked.is_none()) {
        true => all(variants),
        false => vec![session.diagnostics.keep(choose(&variants, asked))?],
    };
    let output = arguments.inputs.output.as_deref();
    let targets = match &arguments.out_dir {
        Some(folder) => write_all(session, &work, &chosen, folder)?,
        None => {
            let text = if arguments.diff {
                diffs(session, &work, &chosen)?
            } else {
                weave_for_spin(session, &work, chosen[0])?
            };
            session.write(output, text)?;
            output.map(Path::to_owned).into_iter().collect()
        }
    };
    if let Some(path) = &arguments.depfile {
        let rule = session.diagnostics.keep(make::rule(&targets, &session.disk.files_read()))?;
        session.write(Some(path), rule)?;
    }
    Some(())
}

/// The woven text, with a warning if Spin's usual flags are not enough for it.
fn weave_for_spin(
    session: &mut Session<'_>,
    work: &Work,
    variant: Option<Variant>,
) -> Option<Vec<u8>> {
    let woven = session.weave(work, variant)?;
    let warning = match session.inputs.aspects.is_empty() {
        true => corrections::warning(&work.model),
        false => woven.parse(&work.model).ok().and_then(|code| corrections::warning(&code.into())),
    };
    session.diagnostics.extend(warning);
    Some(woven.text)
}

fn write_all(
    session: &mut Session<'_>,
    work: &Work,
    variants: &[Option<Variant>],
    folder: &Path,
) -> Option<Vec<PathBuf>> {
    let model = session.inputs.model.as_deref().filter(|model| *model != Path::new("-"));
    let stem = model.and_then(Path::file_stem).unwrap_or("model".as_ref());
    let (mut paths, mut listing) = (Vec::new(), Vec::new());
    for &variant in variants {
        // A refusal does not end the loop, so that one run tells them all.
        let Some(text) = weave_for_spin(session, work, variant) else { continue };
        let made = std::fs::create_dir_all(folder);
        session.diagnostics.keep(made.map_err(|error| {
            Diagnostic::error(format!("cannot write `{}`: {error}", folder.display()))
        }))?;
        let mut name = stem.to_owned();
        name.push(variant.map_or(".pml".to_owned(), |variant| format!(".{variant}.pml")));
        let path = folder.join(name);
        session.write(Some(&path), text)?;
        listing.extend([path.as_os_str().as_encoded_bytes(), b"\n"].concat());
        paths.push(path);
    }
    (paths.len() == variants.len()).then_some(())?;
    session.write(None, listing).map(|()| paths)
}

fn diffs(session: &mut Session<'_>, work: &Work, variants: &[Option<Variant>]) -> Option<Vec<u8>> {
    let mut text = String::new();
    let plain = String::from_utf8_lossy(&session.unwoven(work)?).into_owned();
    for &variant in variants {
        let woven = session.weave(work, variant)?.text;
        let woven = String::from_utf8_lossy(&woven);
        let name = &session.store.sources.file(work.model.code.source).name;
        let woven_name = variant
            .map_or(format!("{name} (woven)"), |variant| format!("{name} (variant {variant})"));
        let diff = similar::TextDiff::configure()
            .algorithm(similar::Algorithm::Patience)
            .diff_lines(plain.as_str(), &*woven);
        text += &diff.unified_diff().header(name, &woven_name).to_string();
    }
    Some(text.into_bytes())
}

pub fn xml(session: &mut Session<'_>, arguments: &Xml) -> Option<()> {
    let work = session.read(true)?;
    let variant = session
        .diagnostics
        .keep(choose(&work.selections.variants(&work.aspects), arguments.choice.variant))?;
    let text = if session.inputs.aspects.is_empty() {
        (!session.diagnostics.has_errors()).then(|| tree::to_xml(&work.model.code))?
    } else {
        let woven = session.weave(&work, variant)?;
        tree::to_xml(
            &woven.parse(&work.model).map_err(|errors| session.diagnostics.extend(errors)).ok()?,
        )
    };
    session.write(arguments.inputs.output.as_deref(), text.into_bytes())
}
