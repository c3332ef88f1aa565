//! Knows one project's secrets, and hides them in text.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::io::ErrorKind;
use std::path::PathBuf;

use super::listed::{configured, listed};
use super::parse::{self, Pair};
use super::sensitive::{Hint, hint, secrets_in};
use super::{Prints, files};
use crate::effects::Workspace;
use crate::secrets::{MARKER_START, Redactor, Span};
use crate::store::files::read_limited;

const MAX_FILE_BYTES: u64 = 1 << 20;
/// Of all values together, which bounds the time that a search takes to set up.
const MAX_VALUE_BYTES: usize = 256 << 10;
const MAX_VALUES: usize = 2000;
/// A shorter value would match by chance, so it is hidden only after its name.
const SHORTEST_ALONE: usize = 6;
pub(super) const LONGEST_NAME: usize = 80;
pub(super) const STORE_OUTPUT: &str = "output of ";
pub(super) const WITHHELD: &str = "output that could not be checked for secrets";

/// The names of the secrets that were hidden.
pub(crate) type Hidden = BTreeSet<String>;

/// What the config adds and takes away.
#[derive(Debug, Default)]
pub(crate) struct Settings {
    /// A relative path starts at the project.
    pub(crate) files: Vec<PathBuf>,
    /// Names of variables, and ids of formats.
    pub(crate) allow: Vec<String>,
}

pub(crate) struct Masker {
    redactor: Redactor,
    /// Names and values.
    secrets: Vec<Pair>,
    allowed: Vec<String>,
    /// Whether any of them came from the environment.
    pub(crate) in_environment: bool,
    /// What could not be read, in words for the user.
    pub(crate) gaps: Vec<String>,
}

impl Masker {
    /// Knows the project's secrets files and this process's environment.
    pub(crate) fn of_process(workspace: &Workspace, settings: &Settings) -> Self {
        let texts = |(name, value): (OsString, OsString)| Some((name.into_string().ok()?, value.into_string().ok()?));
        Self::load(workspace, settings, std::env::vars_os().filter_map(texts).collect())
    }

    pub(super) fn load(workspace: &Workspace, settings: &Settings, mut environment: Vec<Pair>) -> Self {
        let allowed = &settings.allow;
        let mut gaps = Vec::new();
        let mut in_files = Vec::new();
        for path in settings.files.iter().map(|file| workspace.project().join(file)).chain(files::find(workspace)) {
            match read_limited(&path, MAX_FILE_BYTES) {
                Ok(bytes) => {
                    let name = path.file_name().unwrap_or_default().to_string_lossy();
                    in_files.extend(parse::pairs(&name, &parse::decode(&bytes)));
                }
                // A sandbox stands a device in for a file that it hides.
                Err(error) if error.kind() == ErrorKind::NotFound || !path.is_file() => {}
                Err(error) => gaps.push(format!("The values in {} are not masked: {error}.", path.display())),
            }
        }
        for pairs in [&mut in_files, &mut environment] {
            let nested: Vec<_> = pairs.iter().filter_map(|(_, value)| parse::from_json(value)).flatten().collect();
            pairs.extend(nested);
        }

        // `DB_PASSWORD=shop` beside `DB_NAME=shop` would hide that word all over the project.
        let described = in_files.iter().filter(|(name, _)| matches!(hint(name), Hint::Public | Hint::Nothing));
        let project = workspace.project().file_name().and_then(|name| name.to_str());
        let words: BTreeSet<_> =
            described.map(|(_, value)| value.as_str()).chain(project).filter(|value| is_a_name(value)).collect();
        let secrets_of = |pairs: &[Pair], in_secrets_file| -> Vec<Pair> {
            let wanted = pairs.iter().filter(|(name, _)| !allowed.contains(name));
            let all = wanted.flat_map(|(name, value)| {
                secrets_in(name, value, in_secrets_file).into_iter().map(move |secret| (label(name), secret))
            });
            all.filter(|(_, secret)| !words.contains(secret.as_str())).collect()
        };
        let from_environment = secrets_of(&environment, false);
        let in_environment = !from_environment.is_empty();
        let mut secrets = [secrets_of(&in_files, true), from_environment].concat();

        // A value that is also part of a URL goes by the name that says what it is.
        secrets.sort_by_cached_key(|(name, _)| hint(name) != Hint::Secret);
        let mut seen = BTreeSet::new();
        secrets.retain(|(_, value)| seen.insert(value.clone()));
        let mut bytes = 0;
        let fitting = secrets.iter().take(MAX_VALUES).take_while(|(_, value)| {
            bytes += value.len();
            bytes <= MAX_VALUE_BYTES
        });
        let fitting = fitting.count();
        if fitting < secrets.len() {
            gaps.push(format!(
                "Only {fitting} of this project's {} secret values are masked, which is the limit.",
                secrets.len()
            ));
            secrets.truncate(fitting);
        }
        Self { in_environment, gaps, ..Self::of(secrets, allowed) }
    }

    pub(super) fn of(secrets: Vec<Pair>, allowed: &[String]) -> Self {
        let mut redactor = Redactor::for_output(allowed);
        for (name, value) in secrets.iter().filter(|(_, value)| value.len() >= SHORTEST_ALONE) {
            redactor.add_named(name, value);
        }
        Self { redactor, secrets, allowed: allowed.to_vec(), in_environment: false, gaps: Vec::new() }
    }

    /// None if there is nothing to hide.
    pub(crate) fn text(&self, text: &str, prints: &Prints, hidden: &mut Hidden) -> Option<String> {
        let safe = self.bytes(text.as_bytes(), prints, hidden)?;
        Some(String::from_utf8(safe).unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned()))
    }

    pub(crate) fn mask(&self, text: &mut String) {
        if let Some(safe) = self.text(text, &Prints::Anything, &mut Hidden::new()) {
            *text = safe;
        }
    }

    pub(super) fn bytes(&self, text: &[u8], prints: &Prints, hidden: &mut Hidden) -> Option<Vec<u8>> {
        let spans = self.find(text, prints);
        let names: BTreeSet<_> = spans.iter().map(|span| span.name).collect();
        hidden.extend(names.into_iter().map(str::to_owned));
        (!spans.is_empty()).then(|| self.redactor.replace(text, spans))
    }

    pub(super) fn find<'a>(&'a self, text: &'a [u8], prints: &Prints) -> Vec<Span<'a>> {
        let mut spans = self.redactor.find(text);
        for (name, value) in self.secrets.iter().filter(|(_, value)| value.len() < SHORTEST_ALONE) {
            for start in memchr::memmem::find_iter(text, name).map(|at| at + name.len()) {
                let rest = text.get(start..).unwrap_or_default();
                let gap = rest.iter().take(6).take_while(|byte| b"=: \"'".contains(byte)).count();
                if gap > 0 && rest.get(gap..).is_some_and(|rest| rest.starts_with(value.as_bytes())) {
                    spans.push(Span { range: start + gap..start + gap + value.len(), name });
                }
            }
        }
        let is_wanted = |span: &Span| !self.allowed.iter().any(|name| name == span.name);
        match prints {
            Prints::Variables { .. } => spans.extend(listed(text).filter(is_wanted)),
            Prints::Settings => spans.extend(configured(text).filter(is_wanted)),
            Prints::Anything | Prints::Store(_) => {}
        }
        spans
    }

    pub(super) fn unfinished(&self, text: &[u8]) -> usize {
        self.redactor.unfinished(text)
    }

    /// The markers in `text` that could be ours. Code has things like `[hidden: true]` too.
    pub(crate) fn markers<'a>(&self, text: &'a str) -> impl Iterator<Item = &'a str> {
        memchr::memmem::find_iter(text.as_bytes(), MARKER_START).filter_map(|start| {
            let rest = text.get(start + MARKER_START.len()..)?;
            let name = rest.get(..rest.bytes().take(LONGEST_NAME + 1).position(|byte| byte == b']')?)?;
            let is_variable =
                name.bytes().all(|byte| byte.is_ascii_uppercase() || byte.is_ascii_digit() || byte == b'_');
            let is_ours = self.redactor.knows(name)
                || self.secrets.iter().any(|(known, _)| known == name)
                || name.starts_with(STORE_OUTPUT)
                || name == WITHHELD
                || (is_variable && (matches!(hint(name), Hint::Secret | Hint::Key) || name.ends_with("_URL")));
            text.get(start..=start + MARKER_START.len() + name.len()).filter(|_| is_ours)
        })
    }
}

fn is_a_name(value: &str) -> bool {
    value.len() < 20 && value.bytes().all(|byte| byte.is_ascii_lowercase() || b"_-".contains(&byte))
}

/// A name as a marker can hold it, since a file chooses it.
fn label(name: &str) -> String {
    let plain = name.chars().filter(|c| c.is_ascii_alphanumeric() || "_-. ".contains(*c));
    plain.take(LONGEST_NAME).collect()
}
