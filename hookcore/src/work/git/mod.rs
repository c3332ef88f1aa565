//! What a git command would do to work that exists nowhere else, given the state now and the commands before it.

mod earlier;
mod files;
mod form;
mod history;
mod line;
mod staging;

use std::path::PathBuf;

use self::earlier::Earlier;
use self::form::Form;
use self::line::Line;
use super::disk::{self, Disk};
use super::{Known, Unknown, Work};
use crate::effects::Effects;
pub(crate) use staging::Addition;

/// What a command would discard.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Loss {
    pub files: Vec<PathBuf>,
    /// Ignored files that go along, as they would without force.
    pub ignored: Vec<PathBuf>,
    /// Each as its short id and its subject.
    pub commits: Vec<String>,
    /// Why there may be more.
    pub unknown: Option<String>,
}

impl Work {
    /// None for a command that is not of a kind that discards work, which costs no look at the disk.
    pub fn discarded_by(&self, effects: &Effects, command: usize) -> Option<Loss> {
        let line = Line::of(effects.commands.get(command)?)?;
        let form = Form::of(&line)?;
        let loss = line.folder().and_then(|folder| {
            let earlier = Earlier::of(effects, command, &folder);
            self.worker.ask(move |disk| loss(disk, &folder, &form, &earlier))
        });
        Some(loss.unwrap_or_else(|why| Loss { unknown: Some(why.to_string()), ..Loss::default() }))
    }
}

fn loss(disk: &Disk, folder: &std::path::Path, form: &Form, earlier: &Earlier) -> Known<Loss> {
    let root = disk::root_of(folder).filter(|_| folder.is_dir());
    let repository = disk.open(root.ok_or_else(|| Unknown::because("its folder is in no repository yet"))?)?;
    let mut loss = Loss::default();
    match form {
        Form::Overwrite { paths, from, moves_branch } => {
            loss.files = files::overwritten(disk, &repository, folder, paths, from.as_ref(), earlier)?;
            if let Some(target) = from.as_ref().filter(|_| *moves_branch) {
                loss.commits = history::left_behind(&repository, target, earlier)?;
            }
        }
        Form::Clean(clean) => loss.files = files::cleaned(disk, &repository, folder, clean, earlier)?,
        Form::Remove(paths) => {
            for path in paths {
                files::removed(disk, &repository, folder, path, earlier, &mut loss)?;
            }
        }
        Form::Branches(names) => loss.commits = history::only_on_branches(&repository, names, earlier)?,
        Form::RemoteBranches { remote, names } => {
            loss.commits = history::unmerged(&repository, remote, names, earlier)?
        }
        Form::Stash => loss.commits = history::stashed(&repository, earlier)?,
        Form::Unknown(why) => return Err(Unknown::because(why)),
    }
    let is_about_files = matches!(form, Form::Overwrite { .. } | Form::Clean(_) | Form::Remove(_));
    loss.unknown = earlier.may_change_files.clone().filter(|_| is_about_files).map(|why| why.to_string());
    Ok(loss)
}
