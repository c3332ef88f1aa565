//! Guards the guard. Which agents there are, and where they keep their settings, comes from the host as facts.

mod commands;
mod own_files;
mod settings;

use hookpolicy::{Access, Command, Event, Result};

pub(crate) use self::settings::config_change;
use crate::touch::Touch;
use crate::{Finding, is_prompt};

const PROGRAM: &str = "hookcli";

/// `excepted` applies only to files that are not in force, such as a test's fixtures.
pub(crate) fn findings(
    event: &Event,
    touches: &[Touch],
    commands: &[&Command],
    excepted: impl Fn(&Touch) -> bool,
) -> Result<Vec<Finding>> {
    if is_prompt(event) {
        return Ok(Vec::new());
    }
    let (reads, changes): (Vec<_>, Vec<_>) = touches.iter().partition(|touch| touch.access == Access::Read);
    let mut findings = commands::judge(event, commands)?;
    findings.extend(own_files::judge_reads(event, &reads)?);
    let changes: Vec<_> = changes.into_iter().filter(|touch| !(touch.quiet && touch.is_by("mkdir"))).collect();
    if !changes.is_empty() {
        findings.extend(own_files::judge_changes(event, &changes, &excepted)?);
        findings.extend(settings::judge(event, &changes, &excepted)?);
    }
    Ok(findings)
}

/// Whether a word of a call that can't be analysed may concern the hook.
pub(crate) fn is_mentioned(word: &str) -> bool {
    word.contains(PROGRAM) || (word.ends_with(".json") && (word.contains("settings") || word.contains("hooks")))
}
