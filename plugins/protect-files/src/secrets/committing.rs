//! Secrets on their way into git.

use hookpolicy::{Command, Event, Glob, Result};

use super::names::{Secret, classify, is_template};
use crate::path::Path;
use crate::touch::shown;
use crate::{Finding, listed, rules};

/// A word in a path that says that its secrets are made up.
const MADE_UP: &str = "test tests spec specs fixture fixtures testdata example examples mock mocks docs md snap";

/// An item of the fact `git-adds`.
#[derive(serde::Deserialize)]
struct Addition {
    path: String,
    new: bool,
    secret: Option<String>,
}

pub(crate) fn judge(event: &Event, commands: &[&Command], allowed: &[Glob]) -> Result<Option<Finding>> {
    let stages = |command: &&Command| {
        command.program() == "git"
            && command.parsed().subcommand.first().is_some_and(|it| listed("add stage commit", it))
    };
    if !commands.iter().any(stages) {
        return Ok(None);
    }
    let additions: Vec<Addition> = event.fact("git-adds")?.unwrap_or_default();
    let judge = |Addition { path, new, secret }: Addition| {
        let (name, place) = (shown(&path, event), Path::literal(&path, event));
        let is_made_up = name.split(|c: char| !c.is_ascii_alphanumeric()).any(|word| listed(MADE_UP, word));
        if is_made_up || is_template(place.name()) || allowed.iter().any(|glob| glob.matches(&path, event)) {
            return None;
        }
        let reason = match (new.then(|| classify(&place, event)).flatten(), secret) {
            (Some(kind), _) if kind != Secret::Likely => {
                format!("This would add {name} to git, and it {}. List it in `.gitignore` first.", kind.holds())
            }
            (_, secret) => {
                format!("This would add {name} to git with {} in it. Read that from the environment instead.", secret?)
            }
        };
        Some((&rules::SECRETS_COMMIT, reason))
    };
    Ok(additions.into_iter().find_map(judge))
}
