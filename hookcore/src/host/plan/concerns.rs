//! Tells from a manifest's `programs`, `paths` and `involving` whether a call is certainly none of a policy's business.

use std::path::Path;

use globset::{GlobBuilder, GlobSet};

use crate::config::{Involving, Manifest};
use crate::effects::{Access, Command, File};
use crate::engine::text::fits;
use crate::protocol::EventKind;
use crate::sandbox::Subject;
use crate::secrets::formats::scan;
use serde_json::Value;

#[derive(Default)]
pub(in crate::host) struct Concerns {
    involving: Vec<Involving>,
    except_reading: Vec<String>,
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
        Ok(Self {
            involving: manifest.involving.clone(),
            except_reading: manifest.except_reading.clone(),
            programs,
            paths: if manifest.paths.is_empty() { GlobSet::empty() } else { paths.build()? },
        })
    }

    pub(in crate::host) fn rule_out(&self, subject: &Subject) -> bool {
        let is_call = subject.event.tool_name().is_some() || subject.event.kind() == EventKind::PreSkillShellCommand;
        if !is_call || (self.programs.is_empty() && self.paths.is_empty() && self.involving.is_empty()) {
            return false;
        }
        let effects = subject.effects();
        effects.incomplete.is_none()
            && !self.involving.iter().any(|kind| self.involves(subject, *kind))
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

    fn involves(&self, subject: &Subject, kind: Involving) -> bool {
        let effects = subject.effects();
        match kind {
            Involving::Commands => !effects.commands.is_empty(),
            Involving::Actions => !effects.commands.iter().all(Command::only_shows),
            Involving::Reads => {
                effects.files.iter().any(|file| file.access == Access::Read && !self.is_excepted(subject, file))
            }
            Involving::Changes => effects.files.iter().any(|file| file.access != Access::Read),
            Involving::Sql => !effects.sql.is_empty(),
            // In a patch, the signs at the start of each line break a key up.
            Involving::Credentials => {
                let input = subject.event.tool_input();
                input.is_none_or(|input| input.get("patch").is_some() || holds_credential("", input))
            }
        }
    }

    fn is_excepted(&self, subject: &Subject, file: &File) -> bool {
        let is_plain = |path: &String| {
            let extension = Path::new(path).extension().unwrap_or_default();
            self.except_reading.iter().any(|excepted| extension == excepted.as_str())
        };
        let is_private = || {
            let data_dir = subject.fact("data-dir").and_then(|folder| Some(folder.as_str()?.to_lowercase()));
            data_dir.is_some_and(|folder| file.path.text.to_lowercase().starts_with(&folder))
        };
        let mut spellings = [&file.path.text].into_iter().chain(&file.link);
        file.path.is_literal() && !file.recursive && spellings.all(is_plain) && !is_private()
    }
}

/// An AWS secret is known only by the name before it.
fn holds_credential(key: &str, value: &Value) -> bool {
    match value {
        Value::String(text) => {
            let start = format!("{key}: {}", crate::secrets::clip(text, 100));
            // The lines of a private key may each be a string of their own.
            text.contains("PRIVATE KEY") || [text, &start].iter().any(|text| scan(text.as_bytes()).next().is_some())
        }
        Value::Array(items) => items.iter().any(|item| holds_credential(key, item)),
        Value::Object(fields) => {
            fields.iter().any(|(key, item)| holds_credential(key, item) || holds_credential("", &key.as_str().into()))
        }
        _ => false,
    }
}
