//! The models, aspects and descriptions that a rename in one document may concern, open or not.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use indexmap::IndexSet;

use super::{CachedAnalysis, Workspace};
use crate::editor::Language;
use crate::environment::is_description;
use crate::lsp::documents::{BufferLoader, identity, language_of};
use crate::lsp::{includers, suites};
use crate::source::{Loader, Severity, limits};

pub struct User {
    pub path: PathBuf,
    pub language: Language,
    pub cached: Rc<CachedAnalysis>,
    /// It is an aspect that names no model, and was taken for one of this model's.
    assumed_model: Option<PathBuf>,
}

impl User {
    pub fn weaves(&self, aspect: &Path, model: &Path) -> bool {
        self.path == aspect && self.cached.model.as_deref() == Some(model)
    }
}

impl Workspace {
    /// The first is the one that the document belongs to.
    pub fn users_of(&mut self, document: &Path) -> Vec<User> {
        let (Some(main), Some(language)) =
            (self.main_files.get(document).cloned(), self.documents.language(document))
        else {
            return Vec::new();
        };
        let mut users = vec![self.user(&main, language)];
        let model = users[0].cached.model.clone().unwrap_or(main.clone());
        let sources = &users[0].cached.analysis.store.sources;
        let read = users[0].cached.analysis.files.iter().map(|text| &sources.file(*text).path);
        let shared = Vec::from_iter(
            read.filter(|path| path.is_absolute()).map(|path| self.documents.name_of(path)),
        );

        let mut candidates = IndexSet::new();
        for path in &shared {
            candidates.extend(includers::candidates(path, Language::Promela, &self.roots));
        }
        for language in [Language::Description, Language::Aspect] {
            let open = self.documents.in_language(language).map(|(path, _)| path.clone());
            let on_disk = includers::files_near(&model, language, &self.roots)
                .into_iter()
                .map(|path| identity(&path));
            candidates.extend(open.chain(on_disk));
        }
        let mut without_model = Vec::new();
        for path in candidates.into_iter().filter(|path| *path != main) {
            let language =
                self.documents.language(&path).unwrap_or(language_of(&path, &Default::default()));
            if language == Language::Aspect && self.model_of(&path).is_none() {
                without_model.push(path);
                continue;
            }
            let user = self.user(&path, language);
            if shared.iter().any(|own| user.cached.reads(own)) {
                users.push(user);
            }
        }
        // An imported aspect is a part of its importer.
        without_model.retain(|path| !users.iter().any(|user| user.cached.reads(path)));
        users.extend(without_model.iter().filter_map(|path| self.as_aspect_of(&model, path)));
        self.add_cells(&mut users);
        users
    }

    /// A suite can weave one goal into several models, and so tie their names together.
    fn add_cells(&mut self, users: &mut Vec<User>) {
        let Some(suite) = suites::nearest(&users[0].path) else { return };
        let pairings = suites::pairings(&suite, &self.documents);
        let pairs =
            pairings.iter().flat_map(|own| own.aspects.iter().map(|aspect| (aspect, &own.model)));
        let mut pairs = Vec::from_iter(pairs.filter(|(_, model)| !is_description(model)));
        let is_tied = |users: &[User], (aspect, model): &(&PathBuf, &PathBuf)| {
            users.iter().any(|user| user.cached.reads(aspect) || user.cached.reads(model))
        };
        while let Some(next) = pairs.iter().position(|pair| is_tied(users, pair)) {
            let (aspect, model) = pairs.swap_remove(next);
            if !users.iter().any(|user| user.weaves(aspect, model)) {
                users.push(self.pair(aspect, model));
            }
        }
    }

    fn pair(&mut self, aspect: &Path, model: &Path) -> User {
        User {
            path: aspect.to_owned(),
            language: Language::Aspect,
            cached: self.with_model(aspect, model),
            assumed_model: Some(model.to_owned()),
        }
    }

    fn user(&mut self, path: &Path, language: Language) -> User {
        User {
            path: path.to_owned(),
            language,
            cached: self.fresh_analysis(path, language),
            assumed_model: None,
        }
    }

    fn model_of(&mut self, aspect: &Path) -> Option<PathBuf> {
        let settings = self.suites.settings(aspect, &self.settings, &self.documents);
        let loader = BufferLoader::new(&self.documents);
        settings.model_of(&loader, aspect, &loader.read(aspect, limits::SOURCE_BYTES).ok()?)
    }

    /// An aspect that names no model belongs to one in its own folder or above it, if it can be woven into that.
    fn as_aspect_of(&mut self, model: &Path, aspect: &Path) -> Option<User> {
        aspect.strip_prefix(model.parent()?).ok()?;
        let user = self.pair(aspect, model);
        let is_sound =
            user.cached.analysis.diagnostics.iter().all(|one| one.severity != Severity::Error);
        is_sound.then_some(user)
    }

    fn with_model(&mut self, aspect: &Path, model: &Path) -> Rc<CachedAnalysis> {
        let mut settings = self.suites.settings(model, &self.settings, &self.documents);
        settings.model = Some(model.to_owned());
        Rc::new(self.analyse_aspect(aspect, &settings))
    }

    /// The same documents and settings, to try edits on.
    pub fn without_analyses(&self) -> Self {
        Self {
            documents: self.documents.clone(),
            settings: self.settings.clone(),
            roots: self.roots.clone(),
            ..Self::default()
        }
    }

    /// Analyses a user from another workspace in this one.
    pub fn analyse_like(&mut self, user: &User) -> Rc<CachedAnalysis> {
        match &user.assumed_model {
            Some(model) => self.with_model(&user.path, model),
            None => self.fresh_analysis(&user.path, user.language),
        }
    }
}
