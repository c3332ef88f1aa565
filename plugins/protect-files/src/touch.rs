//! The files that a call touches.

use hookpolicy::{Access, Certainty, Command, Event, File};

use crate::listed;
use crate::path::Path;

pub(crate) struct Touch<'a> {
    pub(crate) path: String,
    pub(crate) certainty: Certainty,
    pub(crate) access: Access,
    pub(crate) recursive: bool,
    pub(crate) quiet: bool,
    /// The path before symlinks were followed.
    link: Option<String>,
    file: &'a File,
}

impl Touch<'_> {
    /// The real path and, if it differs, the one that was given.
    pub(crate) fn spellings(&self) -> impl Iterator<Item = &str> {
        [self.path.as_str()].into_iter().chain(self.link.as_deref())
    }

    pub(crate) fn paths<'a>(&'a self, event: &'a Event) -> impl Iterator<Item = Path<'a>> {
        self.spellings().map(move |text| Path::new(text, self.certainty, event))
    }

    pub(crate) fn exists(&self) -> bool {
        self.file.exists()
    }

    pub(crate) fn command(&self) -> Option<Command> {
        self.file.command()
    }

    /// Whether it is in a script, a target or an alias that the call runs.
    pub(crate) fn is_followed(&self) -> bool {
        !self.file.reached_by().is_empty()
    }

    /// Whether it is in a temp folder, and neither in the project nor at home.
    pub(crate) fn is_scratch(&self, event: &Event) -> bool {
        let temp: Vec<String> = event.fact("temp-dirs").ok().flatten().unwrap_or_default();
        let path = Path::new(&self.path, self.certainty, event);
        let is_in = |folder: &str| path.is_within(&Path::literal(folder, event));
        temp.iter().any(|folder| is_in(folder)) && !is_in(event.project_dir()) && !is_in(event.home_dir())
    }

    pub(crate) fn is_by(&self, programs: &str) -> bool {
        self.command().is_some_and(|command| listed(programs, command.program()))
    }

    pub(crate) fn copy_of(&self) -> Option<String> {
        self.file.copy_of()
    }

    pub(crate) fn shown(&self, event: &Event) -> String {
        match self.file.reached_by().as_slice() {
            [] => shown(&self.path, event),
            way => format!("{} (by way of {})", shown(&self.path, event), way.join(" → ")),
        }
    }
}

/// A path for a message: relative to the project, or to home.
pub(crate) fn shown(path: &str, event: &Event) -> String {
    let below = |folder: &str| path.strip_prefix(folder)?.strip_prefix('/');
    let (start, rest) = match (below(event.project_dir()), below(event.home_dir())) {
        (Some(rest), _) => ("", rest),
        (_, Some(rest)) => ("~/", rest),
        _ => ("", path),
    };
    format!("`{start}{}`", rest.chars().take(300).filter(|c| !c.is_control()).collect::<String>())
}

/// In a script, a variable is no reason to ask.
pub(crate) fn all<'a>(event: &'a Event) -> Vec<Touch<'a>> {
    let known = event.files().iter().filter(|file| !file.path().is_unknown() || file.reached_by().is_empty());
    let touch = |file: &'a File| Touch {
        file,
        path: file.path().text.clone(),
        certainty: file.path().certainty,
        access: file.access(),
        recursive: file.recursive(),
        quiet: file.quiet(),
        link: file.link(),
    };
    known.map(touch).collect()
}
