//! The path of the program that hooks start, which must outlast upgrades and cleared caches.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use anyhow::Context as _;

use crate::dirs::Dirs;

pub const NAME: &str = "hookcli";

pub struct Program {
    pub path: PathBuf,
    /// The running program, if `path` is to be a copy of it.
    original: Option<PathBuf>,
}

impl Program {
    /// This program under a name that lasts, or else a copy of it in the user's home.
    pub fn find(dirs: &Dirs) -> anyhow::Result<Self> {
        let real = running()?;
        let typed = std::env::args_os().next().and_then(|typed| which::which(typed).ok());
        let on_path = which::which_all(NAME).into_iter().flatten();
        let spellings = on_path.chain(typed).filter_map(|path| std::path::absolute(path).ok());
        let mut same: Vec<_> = spellings.filter(|path| path.canonicalize().is_ok_and(|it| it == real)).collect();
        // Package managers upgrade by pointing a link at a new folder, so a link outlasts the real path.
        same.sort_by_key(|path| *path == real);
        Ok(match same.into_iter().chain([real.clone()]).find(|path| !is_in_a_package(path)) {
            Some(path) => Self { path, original: None },
            None => Self { path: copy_in(&dirs.home), original: Some(real) },
        })
    }

    pub fn is_a_copy(&self) -> bool {
        self.original.is_some()
    }

    /// Makes the copy, in one step, since hooks may be running the one before.
    pub fn place(&self) -> anyhow::Result<()> {
        let Some(original) = self.original.as_ref().filter(|original| differ(original, &self.path)) else {
            return Ok(());
        };
        let copy = || {
            let folder = self.path.parent().context("it has no folder")?;
            fs::create_dir_all(folder)?;
            let staged = tempfile::Builder::new().prefix(".new-").tempfile_in(folder)?.into_temp_path();
            fs::copy(original, &staged)?;
            File::options().write(true).open(&staged)?.sync_all()?;
            if cfg!(windows) {
                // There a running program can be renamed, but not replaced.
                fs::rename(&self.path, self.path.with_extension("old")).ok();
            }
            anyhow::Ok(staged.persist(&self.path)?)
        };
        copy().with_context(|| format!("cannot copy this program to {}", self.path.display()))
    }
}

/// Whether `program` is our copy of another build than the one that is running.
pub fn is_outdated_copy(program: &Path, dirs: &Dirs) -> bool {
    program == copy_in(&dirs.home) && running().is_ok_and(|running| differ(&running, program))
}

/// The Claude Code plugin that a program came in.
pub fn plugin_of(program: &Path) -> Option<&Path> {
    let root = program.parent().filter(|folder| folder.ends_with("libexec"))?.parent()?;
    root.join(".claude-plugin").is_dir().then_some(root)
}

fn running() -> anyhow::Result<PathBuf> {
    std::env::current_exe().and_then(|path| path.canonicalize()).context("cannot find this program's path")
}

/// Not in the data folder, which an agent's sandbox hides from the shell prefix.
fn copy_in(home: &Path) -> PathBuf {
    home.join(".local/lib/hookcli").join(NAME).with_extension(std::env::consts::EXE_EXTENSION)
}

/// Those folders go with a cache, a version of Node.js, or a project's virtual environment.
fn is_in_a_package(program: &Path) -> bool {
    let is_in_venv = program.ancestors().nth(2).is_some_and(|root| root.join("pyvenv.cfg").exists());
    is_in_venv || program.iter().any(|name| name == "node_modules") || plugin_of(program).is_some()
}

fn differ(first: &Path, second: &Path) -> bool {
    fs::read(first).ok() != fs::read(second).ok()
}
