//! Makes Claude Code run its Bash commands through `hookcli shell`, and takes that back.
//!
//! Its shell prefix is one program's path, and wraps hooks and MCP servers too. So the prefix is a script of ours,
//! which picks out the Bash tool's lines and remembers the prefix that the user had.

use std::path::{Path, PathBuf};

use anyhow::{Context as _, bail};
use hookcore::agents::{Agent, Launcher, SettingsScope};
use sha2::{Digest, Sha256};

use super::document::Document;
use super::{Target, file};
use crate::context::Context;

const VARIABLE: &str = "CLAUDE_CODE_SHELL_PREFIX";
const FILE_NAME: &str = "shell-prefix-";
const HEADER: &str = "#!/bin/sh\n# hookcli shell prefix, version 1. `hookcli init` writes this file.\n";
/// Begins the line that holds, as JSON, what the settings file had before.
const REPLACED: &str = "# replaced: ";

#[derive(Debug, Clone, Copy, clap::Args)]
#[group(skip)]
pub struct Args {
    /// Mask the output of Claude Code's failed commands too, by setting its shell prefix [default in user scope]
    #[arg(long, overrides_with = "no_wrap_shell")]
    wrap_shell: bool,
    /// Leave Claude Code's shell prefix alone, or put it back
    #[arg(long)]
    no_wrap_shell: bool,
}

/// The script that the settings now name. It must be written before they are.
pub struct Script {
    path: PathBuf,
    text: String,
}

impl Args {
    /// Edits `document` as the flags ask.
    pub fn apply(
        self,
        document: &Document,
        target: &Target,
        launcher: &Launcher,
        context: &Context,
    ) -> anyhow::Result<Option<Script>> {
        if target.agent != Agent::CLAUDE {
            return Ok(None);
        }
        if self.no_wrap_shell {
            return unwrap(document).map(|()| None);
        }
        let digest = Sha256::digest(target.file.as_os_str().as_encoded_bytes());
        let path = context.dirs.config.join(format!("{FILE_NAME}{}", hex::encode(digest.get(..4).unwrap_or_default())));
        let places = super::places(context)?;
        let is_usual = Agent::CLAUDE.settings_file(SettingsScope::User, &places).as_ref() == Some(&target.file);
        let current = document.variable(VARIABLE)?;
        let wanted = self.wrap_shell || is_usual || current.as_deref().is_some_and(is_ours);
        let name = match usable(&path, target.scope) {
            Ok(name) if wanted => name,
            Err(error) if self.wrap_shell => return Err(error),
            _ => return Ok(None),
        };

        let replaced = match current {
            Some(ours) if is_ours(&ours) => replaced_by(&ours),
            theirs => theirs,
        };
        // Ours would also override one from the environment, or from settings that rank lower.
        let lower =
            [SettingsScope::Project, SettingsScope::User].into_iter().filter(|_| target.scope == SettingsScope::Local);
        let mut inherited = lower
            .filter_map(|scope| variable_in(&Agent::CLAUDE.settings_file(scope, &places)?))
            .chain(std::env::var(VARIABLE));
        let theirs = replaced.clone().or_else(|| {
            inherited.find_map(|prefix| if is_ours(&prefix) { replaced_by(&prefix) } else { Some(prefix) })
        });
        let text = script(launcher, replaced.as_deref(), theirs.as_deref().filter(|prefix| !prefix.is_empty()))?;
        document.set_variable(VARIABLE, Some(name))?;
        Ok(Some(Script { path, text }))
    }
}

fn usable(script: &Path, scope: SettingsScope) -> anyhow::Result<&str> {
    if !cfg!(unix) {
        bail!("--wrap-shell needs Linux or macOS");
    }
    if !matches!(scope, SettingsScope::User | SettingsScope::Local) {
        bail!("--wrap-shell names a file of your own, so it needs --scope user or local");
    }
    let name = script.to_str().filter(|name| !name.contains(" -"));
    name.with_context(|| format!("Claude Code would cut {} at its ` -`; choose another --config-dir", script.display()))
}

/// Puts back the prefix that the user had.
pub fn unwrap(document: &Document) -> anyhow::Result<()> {
    let Some(ours) = document.variable(VARIABLE)?.filter(|prefix| is_ours(prefix)) else { return Ok(()) };
    document.set_variable(VARIABLE, replaced_by(&ours).as_deref())
}

/// The script that these settings name, if it is one of ours.
pub fn named_in(settings: &Path) -> Option<PathBuf> {
    variable_in(settings).filter(|prefix| is_ours(prefix)).map(PathBuf::from)
}

fn variable_in(settings: &Path) -> Option<String> {
    Document::parse(&file::read_settings(settings).ok()??).ok()?.variable(VARIABLE).ok()?
}

fn is_ours(prefix: &str) -> bool {
    let digest = prefix.rsplit_once('/').and_then(|(_, name)| name.strip_prefix(FILE_NAME));
    digest.is_some_and(|digest| digest.len() == 8 && digest.bytes().all(|digit| digit.is_ascii_hexdigit()))
}

fn replaced_by(script: &str) -> Option<String> {
    let text = file::read(script.as_ref()).ok()??;
    serde_json::from_str(text.lines().find_map(|line| line.strip_prefix(REPLACED))?).ok()?
}

fn script(launcher: &Launcher, replaced: Option<&str>, theirs: Option<&str>) -> anyhow::Result<String> {
    let (program, replaced) = (shlex::try_quote(launcher.program())?, serde_json::json!(replaced));
    let options = shlex::try_join(launcher.options().iter().map(String::as_str))?;
    let (through, direct, fallback) = match theirs.map(as_claude_runs).transpose()? {
        Some(prefix) => (format!(" --through {}", shlex::try_quote(&prefix)?), prefix.clone(), prefix),
        None => (String::new(), "/bin/sh -c".into(), "\"${SHELL:-bash}\" -c".into()),
    };
    Ok(format!(
        r#"{HEADER}{REPLACED}{replaced}
case $1 in
*'eval '*'&& pwd -P >'*)
    # While the hooks are installed, they block tool calls if the program is missing.
    test -x {program} || exec {fallback} "$1"
    exec {program} {options} shell{through} -- "$1"
    ;;
esac
# A hook, a status line or an MCP server, whose output is not for the model.
exec {direct} "$1"
"#
    ))
}

/// Claude Code takes all before the last ` -` as the program's path.
fn as_claude_runs(prefix: &str) -> anyhow::Result<String> {
    let (program, options) = prefix.rfind(" -").and_then(|at| prefix.split_at_checked(at)).unwrap_or((prefix, ""));
    Ok(format!("{}{options}", shlex::try_quote(program)?))
}

impl Script {
    pub const NOTE: &str =
        "Its shell prefix now masks secrets in the output of failed commands too; --no-wrap-shell undoes that.";

    pub fn write(&self) -> anyhow::Result<()> {
        let write = || {
            file::write(&self.path, &self.text)?;
            #[cfg(unix)]
            std::fs::set_permissions(&self.path, std::os::unix::fs::PermissionsExt::from_mode(0o755))?;
            anyhow::Ok(())
        };
        write().with_context(|| format!("cannot write {}", self.path.display()))
    }
}
