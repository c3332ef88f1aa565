//! The program and options that `init` registers.

use std::path::{Path, PathBuf};

use anyhow::Context as _;
use hookcore::agents::{Launcher, SettingsScope};

use crate::dirs::{ACCOUNT_HOME, Dirs, MANAGED_DIR};

const NAME: &str = "hookcli";

/// The launcher for a scope, and what the user should know about it.
pub fn for_scope(scope: SettingsScope, dirs: &Dirs) -> anyhow::Result<(Launcher, Option<String>)> {
    if scope == SettingsScope::Project {
        // The file is committed, so it holds nothing of this machine's.
        let note = match which::which(NAME) {
            Ok(_) => {
                "Everybody who works on this project needs hookcli on their PATH, or their tool calls are blocked."
            }
            Err(_) => "hookcli is not on your PATH. Tool calls in this project are blocked until it is.",
        };
        return Ok((Launcher::new(NAME, ""), Some(note.into())));
    }
    let mut pinned = Vec::new();
    if scope != SettingsScope::Managed {
        pinned.extend([("home", &dirs.home), ("config", &dirs.config), ("cache", &dirs.cache), ("data", &dirs.data)]);
    }
    if dirs.managed != Path::new(MANAGED_DIR) {
        pinned.push(("managed", &dirs.managed));
    }
    let options = pinned.into_iter().map(|(name, folder)| Ok(format!("--{name}-dir {}", quoted(folder)?)));
    // It serves every user, so it can't name their folders.
    let options = (scope == SettingsScope::Managed).then(|| Ok(ACCOUNT_HOME.to_owned())).into_iter().chain(options);
    let options = options.collect::<anyhow::Result<Vec<_>>>()?.join(" ");
    let program = lasting_path()?;
    Ok((Launcher::new(quoted(&program)?, options), caution(scope, &program, dirs)))
}

/// Package managers upgrade by pointing a link at a new folder, so a link to this binary outlasts its real path.
fn lasting_path() -> anyhow::Result<PathBuf> {
    let real =
        std::env::current_exe().and_then(|path| path.canonicalize()).context("cannot find this program's path")?;
    let typed = std::env::args_os().next().and_then(|typed| which::which(typed).ok());
    let on_path = which::which_all(NAME).into_iter().flatten();
    let spellings = on_path.chain(typed).filter_map(|path| std::path::absolute(path).ok());
    let same: Vec<_> = spellings.filter(|path| path.canonicalize().is_ok_and(|resolved| resolved == real)).collect();
    Ok(same.iter().find(|path| **path != real).or(same.first()).cloned().unwrap_or(real))
}

fn caution(scope: SettingsScope, program: &Path, dirs: &Dirs) -> Option<String> {
    let shown = program.display();
    if scope == SettingsScope::Managed && program.starts_with(&dirs.home) {
        return Some(format!(
            "Every user must be able to run {shown}. Install it outside your home and run init again."
        ));
    }
    let is_built = program.ancestors().any(|folder| folder.join("CACHEDIR.TAG").exists());
    is_built.then(|| {
        format!("{shown} is in a build folder. If it is cleaned away, tool calls are blocked until you run init again.")
    })
}

fn quoted(path: &Path) -> anyhow::Result<String> {
    // Cursor takes a doubled slash for the start of a comment.
    let tidy: PathBuf = path.components().collect();
    let text = tidy.to_str().with_context(|| format!("{} is not UTF-8, which JSON can't hold", path.display()))?;
    let text = if cfg!(windows) { text.trim_start_matches(r"\\?\").replace('\\', "/") } else { text.to_owned() };
    Ok(shlex::try_quote(&text)?.into_owned())
}
