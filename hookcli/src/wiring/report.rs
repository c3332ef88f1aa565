//! What `init` and `uninstall` did, or would do.

use std::io::Write;
use std::process::ExitCode;

use serde::Serialize;

use super::Target;
use super::sandbox::OtherChange;
use crate::context::Context;
use crate::terminal::{self, say};

#[derive(Debug, Serialize)]
pub struct Report {
    pub dry_run: bool,
    pub files: Vec<FileReport>,
    pub notes: Vec<String>,
}

#[derive(Debug, Serialize)]
pub struct FileReport {
    #[serde(flatten)]
    target: Target,
    pub change: Change,
    /// Only for a dry run.
    #[serde(skip_serializing_if = "Option::is_none")]
    diff: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<String>,
    pub notes: Vec<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Change {
    Added,
    Updated,
    Unchanged,
    Removed,
    /// There were no hooks of ours to remove.
    Absent,
    Failed,
}

impl FileReport {
    pub fn new(target: &Target, change: Change) -> Self {
        Self { target: target.clone(), change, diff: None, error: None, notes: Vec::new() }
    }

    pub fn failed(target: &Target, error: &anyhow::Error) -> Self {
        Self { error: Some(format!("{error:#}")), ..Self::new(target, Change::Failed) }
    }

    pub fn with_diff(self, old: &str, new: &str, other: Option<&OtherChange>) -> Self {
        let mut diff = similar::TextDiff::from_lines(old, new).unified_diff().to_string();
        if let Some(OtherChange { file, old, new }) = other {
            let (name, new) = (file.display().to_string(), new.as_deref().unwrap_or_default());
            diff += &similar::TextDiff::from_lines(old.as_str(), new).unified_diff().header(&name, &name).to_string();
        }
        Self { diff: Some(diff), ..self }
    }

    fn print(&self, dry_run: bool) -> std::io::Result<()> {
        let (agent, file) = (self.target.agent.title(), terminal::line(&self.target.file.display().to_string()));
        let what = match (self.change, dry_run) {
            (Change::Added, false) => "added hooks to",
            (Change::Added, true) => "would add hooks to",
            (Change::Updated, false) => "updated the hooks in",
            (Change::Updated, true) => "would update the hooks in",
            (Change::Removed, false) => "removed the hooks from",
            (Change::Removed, true) => "would remove the hooks from",
            (Change::Unchanged, _) => "the hooks are already in",
            (Change::Absent, _) => "no hooks of hookcli's in",
            (Change::Failed, _) => {
                let cause = terminal::text(self.error.as_deref().unwrap_or_default());
                return writeln!(std::io::stderr(), "hookcli: {agent}: left {file} as it was: {cause}");
            }
        };
        say!("{agent}: {what} {file}")?;
        for line in self.diff.iter().flat_map(|diff| diff.lines()) {
            say!("{}", terminal::text(line))?;
        }
        self.notes.iter().try_for_each(|note| say!("  {}", terminal::line(note)))
    }
}

impl Report {
    pub fn finish(&self, context: &Context) -> anyhow::Result<ExitCode> {
        if context.json {
            terminal::print_json(self)?;
        } else {
            self.files.iter().try_for_each(|file| file.print(self.dry_run))?;
            self.notes.iter().try_for_each(|note| say!("{}", terminal::line(note)))?;
        }
        let failed = self.files.iter().any(|file| file.change == Change::Failed);
        Ok(if failed { ExitCode::FAILURE } else { ExitCode::SUCCESS })
    }
}
