//! `no-hand-edited-lockfiles`

use hookpolicy::{Access, Event, File};
use workflow::paths;

use super::{Found, listed};

const LOCKFILES: &str = "package-lock.json npm-shrinkwrap.json pnpm-lock.yaml yarn.lock bun.lock bun.lockb deno.lock \
    uv.lock poetry.lock Pipfile.lock pdm.lock pixi.lock pylock.toml Cargo.lock go.sum go.work.sum Gemfile.lock \
    composer.lock mix.lock pubspec.lock Podfile.lock Package.resolved packages.lock.json gradle.lockfile flake.lock \
    .terraform.lock.hcl";

/// The host knows of no package manager that it writes its lockfile, so any write that it does see is by hand.
pub(super) fn edited(event: &Event) -> Option<Found> {
    let name = |path: &str| paths::split(path).1.to_owned();
    let is_edit = |file: &&File| {
        let is_restored = file.copy_of().is_some_and(|source| name(&source).starts_with(&name(file.path())))
            || file.command().is_some_and(|command| command.program() == "git");
        file.access() == Access::Write && !file.quiet() && file.reached_by().is_empty() && !is_restored
    };
    let file = event.files().iter().filter(|file| listed(LOCKFILES, &name(file.path()))).find(is_edit)?;
    Some(Found::Surely(format!("`{}` is a lockfile.", name(file.path()))))
}
