//! Renames a thing in its model, in the files that this includes, and in the aspects that name it.
//!
//! All those files are analysed again with the new name. If any name then means something else, or any advice
//! matches elsewhere, the rename is refused.

mod suite;

use std::collections::{BTreeSet, HashMap};
use std::path::PathBuf;

use gen_lsp_types::{Position, Range, TextEdit, Uri, WorkspaceEdit};

use super::documents::BufferLoader;
use super::locator::Locator;
use super::open_document::OpenDocument;
use super::workspace::{User, Workspace};
use crate::editor::{Analysis, Mentions};
use crate::promela::keywords;
use crate::semantics::LabelKind;
use crate::source::{Loader, Severity, Span, limits};

/// A word by its file and its offset, which are the same in each analysis that reads it.
type Place = (PathBuf, usize);

/// The word at `position`, if it names something.
pub fn prepare(document: &OpenDocument<'_>, position: Position) -> Option<(Span, Range)> {
    let cursor = document.cursor(position);
    let word = document.analysis.word_at(cursor)?;
    let text = document.analysis.store.sources.text(word);
    let is_keyword = keywords().any(|keyword| keyword.as_bytes() == text);
    let defined = document.analysis.definitions(cursor);
    let is_own = |span: &Span| !span.range().is_empty() && document.locator.path(*span).is_some();
    // A suite or a setting may have defined a macro before the model does.
    let is_known =
        (!defined.is_empty() && defined.iter().all(is_own)) || document.analysis.is_set_macro(word);
    (!is_keyword && is_known).then(|| (word, document.locator.range(word)))
}

/// The error says why nothing is renamed.
pub fn rename(
    workspace: &mut Workspace,
    uri: &str,
    position: Position,
    new_name: &str,
) -> Result<WorkspaceEdit, String> {
    let document = OpenDocument::new(workspace, uri).ok_or("this document is not open")?;
    let (word, _) =
        prepare(&document, position).ok_or("there is no name here that can be renamed")?;
    check_name(new_name)?;
    if document.analysis.model.as_ref().is_none_or(|model| !model.syntax_errors.is_empty()) {
        return Err("the model must be free of syntax errors for a rename".into());
    }
    let old_name = document.analysis.store.sources.string(word);
    let start = place_of(&document.locator, word).ok_or("this name is in no file")?;
    let path = document.path.clone();
    let users = workspace.users_of(&path);

    let loader = BufferLoader::new(&workspace.documents);
    let mentions = Vec::from_iter(users.iter().map(|User { cached, .. }| {
        Mentions::new(&cached.analysis, old_name.as_bytes(), &loader, &cached.settings)
    }));
    let mut places = spread(workspace, &users, &mentions, start.clone(), old_name.len())?;
    let own = spans_of(
        &Locator::new(&workspace.documents, &users[0].cached.analysis),
        &start,
        old_name.len(),
    );
    if own.iter().any(|word| mentions[0].is_label(*word))
        && LabelKind::of(old_name.as_bytes()) != LabelKind::of(new_name.as_bytes())
    {
        return Err("a label that starts with `end`, `progress` or `accept` means something to a search, so that start must stay".into());
    }
    let is_variable = own.iter().any(|word| mentions[0].is_local(*word));
    let in_suite = suite::places(workspace, &users, &places, &old_name, is_variable)?;
    places.extend(in_suite);

    let (renamed, changes) = apply(workspace, &places, &old_name, new_name)?;
    check_meanings(workspace, renamed, &users, &mentions, new_name)?;
    Ok(WorkspaceEdit { changes: Some(changes), ..Default::default() })
}

fn check_name(name: &str) -> Result<(), String> {
    let is_word = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
    if !is_word || !name.starts_with(|first: char| !first.is_ascii_digit()) {
        return Err(format!("`{name}` is no name; use letters, digits and `_`"));
    }
    match keywords().find(|keyword| *keyword == name) {
        Some(_) => Err(format!("`{name}` is a keyword")),
        None => Ok(()),
    }
}

fn place_of(locator: &Locator<'_>, word: Span) -> Option<Place> {
    Some((locator.path(word)?, locator.analysis.store.sources.file(word).local(word).start))
}

/// A file can be read several times, and has a span for each.
fn spans_of(locator: &Locator<'_>, (path, offset): &Place, length: usize) -> Vec<Span> {
    let texts =
        locator.analysis.files.iter().filter(|text| locator.path(**text).as_ref() == Some(path));
    texts
        .map(|text| locator.analysis.store.sources.file(*text).span(*offset..offset + length))
        .collect()
}

/// Follows the thing from one analysis into each other that shares a word of it.
fn spread(
    workspace: &Workspace,
    users: &[User],
    mentions: &[Mentions<'_>],
    start: Place,
    length: usize,
) -> Result<BTreeSet<Place>, String> {
    let mut places = BTreeSet::from([start.clone()]);
    let mut pending = vec![start];
    let locators = Vec::from_iter(
        users.iter().map(|user| Locator::new(&workspace.documents, &user.cached.analysis)),
    );
    let mut followed = vec![BTreeSet::new(); users.len()];
    while let Some(place) = pending.pop() {
        for ((locator, mentions), followed) in locators.iter().zip(mentions).zip(&mut followed) {
            for word in spans_of(locator, &place, length) {
                // A word that only its place tells must not lead on to other things of its name.
                let leads_on = followed.is_empty() || mentions.is_local(word);
                if !leads_on || followed.contains(&word) {
                    continue;
                }
                let found = mentions.of(word);
                if found.is_empty() && places.len() == 1 {
                    return Err("several things have this name; rename the one that you mean at its declaration".into());
                }
                let new = found.iter().filter_map(|other| place_of(locator, *other));
                pending.extend(new.filter(|other| places.insert(other.clone())));
                followed.extend(found);
            }
        }
    }
    Ok(places)
}

type Changes = HashMap<Uri, Vec<TextEdit>>;

/// Gives the edits, and a workspace in which they are made.
fn apply(
    workspace: &Workspace,
    places: &BTreeSet<Place>,
    old_name: &str,
    new_name: &str,
) -> Result<(Workspace, Changes), String> {
    let documents = &workspace.documents;
    let mut renamed = workspace.without_analyses();
    let mut changes = Changes::new();
    for of_file in Vec::from_iter(places).chunk_by(|left, right| left.0 == right.0) {
        let path = &of_file[0].0;
        let mut text = BufferLoader::new(documents)
            .read(path, limits::SOURCE_BYTES)
            .map_err(|error| format!("cannot read `{}`: {error}", path.display()))?;
        let analysis = Analysis::default();
        let file = analysis.store.sources.add(path, text.clone());
        let locator = Locator::new(documents, &analysis);
        let edit = |(_, offset): &&Place| TextEdit {
            range: locator.range(file.span(*offset..offset + old_name.len())),
            new_text: new_name.into(),
        };
        changes.insert(documents.uri_of(path), of_file.iter().map(edit).collect());
        for (_, offset) in of_file.iter().rev() {
            text.splice(*offset..offset + old_name.len(), new_name.bytes());
        }
        renamed.documents.replace_text(path, String::from_utf8_lossy(&text).into_owned());
    }
    Ok((renamed, changes))
}

fn check_meanings(
    workspace: &Workspace,
    mut renamed: Workspace,
    users: &[User],
    mentions: &[Mentions<'_>],
    new_name: &str,
) -> Result<(), String> {
    for (user, mentions) in users.iter().zip(mentions) {
        let settings = &user.cached.settings;
        let before = mentions.shape(&BufferLoader::new(&workspace.documents), settings);
        let after = renamed.analyse_like(user);
        let loader = BufferLoader::new(&renamed.documents);
        let shape = Mentions::new(&after.analysis, new_name.as_bytes(), &loader, &after.settings)
            .shape(&loader, &after.settings);
        if shape == before {
            continue;
        }
        let file = user.path.file_name().unwrap_or_default().display();
        let mut errors =
            after.analysis.all_diagnostics().filter(|one| one.severity == Severity::Error);
        return Err(match errors.next().filter(|_| shape.errors > before.errors) {
            Some(error) => format!(
                "with the name `{new_name}`, `{file}` would have an error: {}",
                error.message
            ),
            None => format!(
                "with the name `{new_name}`, a name or a pointcut in `{file}` would mean something else"
            ),
        });
    }
    Ok(())
}
