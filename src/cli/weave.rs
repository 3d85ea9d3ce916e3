//! `weave` without a command, and `weave xml`.

use std::path::{Path, PathBuf};

use super::args::{DepfileFormat, Weave, Xml};
use super::invocation::Invocation;
use crate::campaign::plain;
use crate::inputs::{Matched, Session};
use crate::source::Diagnostic;
use crate::weaving::Variant;
use crate::{report, tree};

pub fn weave(invocation: &mut Invocation<'_>, arguments: &Weave) -> Option<()> {
    let session = &mut invocation.session;
    session.line_markers = !arguments.no_line_markers && !arguments.diff;
    let matched = session.read()?;
    let asked = arguments.choice.variant;
    let wants_all = arguments.out_dir.is_some() || (arguments.diff && asked.is_none());
    let mut chosen = Vec::from_iter(matched.variants().into_iter().map(Some));
    if chosen.is_empty() || !wants_all {
        chosen = vec![session.diagnostics.keep(matched.choose(asked))?];
    }
    let targets = if let Some(folder) = &arguments.out_dir {
        write_all(invocation, &matched, &chosen, folder, arguments)?
    } else {
        let text = if arguments.diff {
            diffs(session, &matched, &chosen)?.into_bytes()
        } else {
            weave_for_spin(session, &matched, chosen[0], arguments)?
        };
        invocation.write_result(text)?;
        Vec::from_iter(arguments.inputs.output.clone())
    };
    if let Some(path) = &arguments.depfile {
        let session = &mut invocation.session;
        let depfile = match arguments.depfile_format {
            DepfileFormat::Make => report::make_depfile,
            DepfileFormat::Ninja => report::ninja_depfile,
        };
        let rule = session.diagnostics.keep(depfile(&targets, &session.disk.files_read()))?;
        invocation.write(Some(path), rule)?;
    }
    Some(())
}

fn weave_for_spin(
    session: &mut Session,
    matched: &Matched,
    variant: Option<Variant>,
    arguments: &Weave,
) -> Option<Vec<u8>> {
    let weave = if arguments.simplify { plain::simplified } else { plain::woven };
    weave(session, matched, variant)
}

fn write_all(
    invocation: &mut Invocation<'_>,
    matched: &Matched,
    variants: &[Option<Variant>],
    folder: &Path,
    arguments: &Weave,
) -> Option<Vec<PathBuf>> {
    let model = invocation.session.inputs.model.clone();
    let stem = model.file_stem().filter(|_| model != Path::new("-")).unwrap_or("model".as_ref());
    let mut paths = Vec::new();
    let mut printed = Vec::new();
    for &variant in variants {
        // A refusal does not end the loop, so that one run tells them all.
        let Some(text) = weave_for_spin(&mut invocation.session, matched, variant, arguments)
        else {
            continue;
        };
        if let Err(error) = std::fs::create_dir_all(folder) {
            let message = format!("cannot write `{}`: {error}", folder.display());
            return invocation.session.refuse(Diagnostic::error(message));
        }
        let mut name = stem.to_owned();
        name.push(variant.map_or(".pml".to_owned(), |variant| format!(".{variant}.pml")));
        let path = folder.join(name);
        invocation.write(Some(&path), text)?;
        printed.extend_from_slice(path.as_os_str().as_encoded_bytes());
        printed.push(b'\n');
        paths.push(path);
    }
    if paths.len() < variants.len() {
        return None;
    }
    invocation.write(None, printed)?;
    Some(paths)
}

fn diffs(session: &mut Session, matched: &Matched, variants: &[Option<Variant>]) -> Option<String> {
    let plain = session.unwoven(matched)?;
    let mut text = String::new();
    for &variant in variants {
        text += &report::diff(&matched.model, variant, &plain, &session.weave(matched, variant)?);
    }
    Some(text)
}

pub fn xml(invocation: &mut Invocation<'_>, arguments: &Xml) -> Option<()> {
    let session = &mut invocation.session;
    let matched = session.read()?;
    let variant = session.diagnostics.keep(matched.choose(arguments.choice.variant))?;
    let mut model = matched.model.clone();
    if !session.inputs.aspects.is_empty() {
        (_, model) = session.weave_and_parse(&matched, variant)?;
    }
    if session.diagnostics.has_errors() {
        return None;
    }
    invocation.write_result(tree::to_xml(&model))
}
