//! The program and options that `init` registers.

use std::path::{Path, PathBuf};

use anyhow::Context as _;
use hookcore::agents::{Launcher, SettingsScope};

use super::program::{NAME, Program};
use crate::dirs::{ACCOUNT_HOME, Dirs, MANAGED_DIR};

/// The launcher for a scope, and what the user should know about it.
pub fn for_scope(scope: SettingsScope, program: &Program, dirs: &Dirs) -> anyhow::Result<(Launcher, Option<String>)> {
    if scope == SettingsScope::Project {
        // The file is committed, so it holds nothing of this machine's.
        let note = match which::which(NAME) {
            Ok(_) => {
                "Everybody who works on this project needs hookcli on their PATH, or their tool calls are blocked."
            }
            Err(_) => "hookcli is not on your PATH. Tool calls in this project are blocked until it is.",
        };
        return Ok((Launcher::new(NAME, []), Some(note.into())));
    }
    let mut pinned = Vec::new();
    if scope != SettingsScope::Managed {
        pinned.extend([("home", &dirs.home), ("config", &dirs.config), ("cache", &dirs.cache), ("data", &dirs.data)]);
    }
    if dirs.managed != Path::new(MANAGED_DIR) {
        pinned.push(("managed", &dirs.managed));
    }
    // It serves every user, so it can't name their folders.
    let mut options = Vec::from_iter((scope == SettingsScope::Managed).then(|| ACCOUNT_HOME.to_owned()));
    for (name, folder) in pinned {
        options.extend([format!("--{name}-dir"), spelt(folder)?]);
    }
    Ok((Launcher::new(spelt(&program.path)?, options), caution(scope, program, dirs)))
}

fn caution(scope: SettingsScope, program: &Program, dirs: &Dirs) -> Option<String> {
    let (is_a_copy, program) = (program.is_a_copy(), &program.path);
    let shown = program.display();
    if scope == SettingsScope::Managed && program.starts_with(&dirs.home) {
        return Some(format!(
            "Every user must be able to run {shown}. Install it outside your home and run init again."
        ));
    }
    if is_a_copy {
        return Some(format!(
            "The hooks run a copy of this program, {shown}. After an upgrade, run init again to renew it."
        ));
    }
    let is_built = program.ancestors().any(|folder| folder.join("CACHEDIR.TAG").exists());
    is_built.then(|| {
        format!("{shown} is in a build folder. If it is cleaned away, tool calls are blocked until you run init again.")
    })
}

fn spelt(path: &Path) -> anyhow::Result<String> {
    // Cursor takes a doubled slash for the start of a comment.
    let tidy: PathBuf = path.components().collect();
    let text = tidy.to_str().with_context(|| format!("{} is not UTF-8, which JSON can't hold", path.display()))?;
    // Git Bash eats backslashes, and every shell there takes slashes.
    Ok(if cfg!(windows) { text.trim_start_matches(r"\\?\").replace('\\', "/") } else { text.to_owned() })
}
