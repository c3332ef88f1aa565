//! Installs a missing toolchain into the cache, if the author agrees.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context as _, ensure};

use super::{Build, tool};
use crate::commands::policy::loading::with_progress;
use crate::terminal::confirm;

/// The folder that holds `package`, which `steps` fill the first time.
pub fn in_cache(
    build: &Build,
    package: &str,
    steps: impl FnOnce(&Path) -> anyhow::Result<Vec<Command>>,
) -> anyhow::Result<PathBuf> {
    let folder = build.cache.join("toolchains").join(package.replace(['/', '@', '='], "-"));
    std::fs::create_dir_all(&folder)?;
    let lock = std::fs::File::create(folder.join("lock"))?;
    lock.lock()?;
    let marker = folder.join("installed");
    if !marker.exists() {
        let steps = steps(&folder)?;
        ensure!(confirm(&format!("Install {package} into hookcli's cache?"), build.yes)?, "nothing was installed");
        for mut step in steps {
            let output = with_progress(&format!("Installing {package}"), || tool::capture(step.current_dir(&folder)))?;
            let said = [output.stdout, output.stderr].concat();
            ensure!(output.status.success(), "installing it failed:\n{}", String::from_utf8_lossy(&said).trim());
        }
        std::fs::write(&marker, "").with_context(|| format!("cannot write {}", marker.display()))?;
    }
    Ok(folder)
}
