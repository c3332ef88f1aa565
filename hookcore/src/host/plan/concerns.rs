//! Tells from a manifest's `programs` and `paths` whether a call is certainly none of a policy's business.

use std::path::Path;

use globset::{GlobBuilder, GlobSet};

use crate::config::Manifest;
use crate::effects::{Command, File};
use crate::engine::text::fits;
use crate::protocol::EventKind;
use crate::sandbox::Subject;

#[derive(Default)]
pub(in crate::host) struct Concerns {
    programs: Vec<String>,
    /// Anchored nowhere, which can only select more.
    paths: GlobSet,
}

impl Concerns {
    pub(in crate::host) fn of(manifest: &Manifest) -> Result<Self, globset::Error> {
        let mut paths = GlobSet::builder();
        for written in &manifest.paths {
            let start =
                ["{project}", "~", "."].into_iter().find_map(|anchor| written.strip_prefix(anchor)?.strip_prefix('/'));
            let glob = start.unwrap_or(written).trim_matches('/');
            for pattern in [format!("**/{glob}"), format!("**/{glob}/**")] {
                let pattern = if glob.is_empty() { "**" } else { &pattern };
                paths.add(GlobBuilder::new(pattern).literal_separator(true).case_insensitive(true).build()?);
            }
        }
        let programs = manifest.programs.iter().map(|program| program.to_lowercase()).collect();
        Ok(Self { programs, paths: if manifest.paths.is_empty() { GlobSet::empty() } else { paths.build()? } })
    }

    pub(in crate::host) fn rule_out(&self, subject: &Subject) -> bool {
        let is_call = subject.event.tool_name().is_some() || subject.event.kind() == EventKind::PreSkillShellCommand;
        if !is_call || (self.programs.is_empty() && self.paths.is_empty()) {
            return false;
        }
        let effects = subject.effects();
        effects.incomplete.is_none()
            && !effects.commands.iter().any(|command| self.may_run(command))
            && !effects.files.iter().any(|file| self.may_touch(file))
    }

    fn may_run(&self, command: &Command) -> bool {
        let names = [&command.program.text, &command.parsed.usual_name].into_iter().chain(&command.via);
        let is_named = |name: String| self.programs.iter().any(|program| fits(program, &name));
        !command.program.is_literal() || names.map(|name| name.to_lowercase()).any(is_named)
    }

    fn may_touch(&self, file: &File) -> bool {
        let is_named = |path: &String| self.paths.is_match(Path::new(path));
        !self.paths.is_empty()
            && (!file.path.is_literal()
                || file.recursive
                || [&file.path.text].into_iter().chain(&file.link).any(is_named))
    }
}
