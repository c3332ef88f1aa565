//! A record of what `init` and `uninstall` did to each settings file.
//!
//! It lets a guard tell a person's own change from an agent's, and `uninstall` put a file back as it was. It is
//! only as trustworthy as the data folder, which the agent must not be able to write to.

use std::io;
use std::path::{Path, PathBuf};

use jsonc_parser::ParseOptions;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use sha2::{Digest, Sha256};

use super::layout::Layout;
use super::{Agent, RegisteredHook};
use crate::store::files::write_atomic;

/// What was there before our hooks.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Original {
    /// A file with this text.
    Text(String),
    /// No file, nor these folders above it, innermost first.
    Absent(Vec<PathBuf>),
}

#[derive(Serialize, Deserialize)]
struct Record {
    file: PathBuf,
    /// The digest of what we wrote. `None`: we removed the file.
    written: Option<String>,
    original: Option<Original>,
}

/// Notes that `file` is about to hold `contents`, or to be removed. Call it first: agents notice changes at once.
pub fn record(data_dir: &Path, file: &Path, contents: Option<&[u8]>, original: Option<Original>) -> io::Result<()> {
    let record = Record { file: resolved(file), written: contents.map(digest), original };
    write_atomic(&record_path(data_dir, file), &serde_json::to_vec(&record)?)?;
    // Only the default agent reports changes to its settings.
    Held::in_text(Agent::default(), file, &String::from_utf8_lossy(contents.unwrap_or_default())).save(data_dir, file)
}

/// What a settings file held when a person last stood behind it: after `init`, or as a session started.
#[derive(Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Held {
    /// The event and command of each hook of ours.
    pub(crate) hooks: Vec<(String, String)>,
    pub(crate) weakened: Vec<String>,
    pub(crate) disabled: bool,
    /// Our entries under `hooks` as they were written, by which they can be put back.
    #[serde(default)]
    entries: Map<String, Value>,
}

impl Held {
    pub(crate) fn in_text(agent: Agent, file: &Path, text: &str) -> Self {
        let text = text.trim_start_matches('\u{feff}');
        let settings = match agent.layout(file) {
            Layout::Script(script) => script.settings(text),
            layout if file.extension().is_some_and(|ending| ending == "toml") => {
                toml::from_str(text).ok().map(|parsed| layout.as_claude_codes(parsed))
            }
            layout if agent.reads_comments() => with_comments(text).map(|parsed| layout.as_claude_codes(parsed)),
            layout => crate::protocol::json::from_str(text).ok().map(|parsed| layout.as_claude_codes(parsed)),
        };
        let settings = settings.unwrap_or_default();
        let found = agent.registration(&settings);
        let hooks = found.hooks.into_iter().map(|hook| (hook.event, hook.command)).collect();
        Self { hooks, weakened: found.weakened, disabled: found.disabled, entries: own_entries(&settings) }
    }

    pub(crate) fn load(data_dir: &Path, file: &Path) -> Option<Self> {
        serde_json::from_slice(&std::fs::read(Self::path(data_dir, file)).ok()?).ok()
    }

    /// Writes nothing if nothing has changed.
    pub(crate) fn save(&self, data_dir: &Path, file: &Path) -> io::Result<()> {
        if Self::load(data_dir, file).unwrap_or_default() == *self {
            return Ok(());
        }
        write_atomic(&Self::path(data_dir, file), &serde_json::to_vec(self)?)
    }

    fn path(data_dir: &Path, file: &Path) -> PathBuf {
        record_path(data_dir, file).with_extension("held-v1.json")
    }
}

/// JSON that may have comments, which is the loosest that any agent reads.
pub const SYNTAX: ParseOptions = ParseOptions {
    allow_comments: true,
    allow_loose_object_property_names: false,
    allow_trailing_commas: false,
    allow_missing_commas: false,
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

/// None unless the text is a JSON object, perhaps with comments.
pub(crate) fn with_comments(text: &str) -> Option<Value> {
    jsonc_parser::parse_to_serde_value(text, &SYNTAX).ok().filter(Value::is_object)
}

/// For each event, the entry that holds our handler, without anybody else's.
fn own_entries(settings: &Value) -> Map<String, Value> {
    let own = |entry: &Value| {
        let mut entry = entry.clone();
        let handlers = entry.get_mut("hooks")?.as_array_mut()?;
        handlers.retain(|handler| RegisteredHook::of("", handler).is_some());
        (!handlers.is_empty()).then_some(entry)
    };
    let events = settings.get("hooks").and_then(Value::as_object).into_iter().flatten();
    events.filter_map(|(event, list)| Some((event.clone(), json!([list.as_array()?.iter().find_map(own)?])))).collect()
}

/// Our part of a settings file when a person last stood behind it.
#[derive(Debug)]
pub struct Accepted {
    /// Settings that hold our hooks and nothing else. None if the file had none.
    pub settings: Option<Value>,
    /// Whether the file turned hooks off.
    pub disabled: bool,
}

/// None if the file had hooks of ours and how they were written isn't known.
pub fn accepted(data_dir: &Path, file: &Path) -> Option<Accepted> {
    let Held { hooks, disabled, entries, .. } = Held::load(data_dir, file).unwrap_or_default();
    let is_known = hooks.is_empty() || !entries.is_empty();
    is_known.then(|| Accepted { settings: (!entries.is_empty()).then(|| json!({"hooks": entries})), disabled })
}

/// Whether `file` is exactly as `init` or `uninstall` last left it.
pub fn is_own(data_dir: &Path, file: &Path) -> bool {
    current_record(data_dir, file).is_some()
}

/// What was there before our hooks, provided that nobody else has changed `file` since.
pub fn original(data_dir: &Path, file: &Path) -> Option<Original> {
    current_record(data_dir, file)?.original
}

fn current_record(data_dir: &Path, file: &Path) -> Option<Record> {
    let record: Record = serde_json::from_slice(&std::fs::read(record_path(data_dir, file)).ok()?).ok()?;
    let now = match std::fs::metadata(file) {
        // Reading a pipe put in its place would hang.
        Ok(metadata) if metadata.is_file() => Some(digest(std::fs::read(file).ok()?)),
        Err(error) if error.kind() == io::ErrorKind::NotFound => None,
        _ => return None,
    };
    (record.written == now).then_some(record)
}

fn record_path(data_dir: &Path, file: &Path) -> PathBuf {
    data_dir.join("settings-edits").join(digest(resolved(file).as_os_str().as_encoded_bytes()) + ".json")
}

/// The same for every way of spelling the file's folder, whether the file exists or not.
fn resolved(file: &Path) -> PathBuf {
    let real = file
        .ancestors()
        .skip(1)
        .find_map(|folder| Some(folder.canonicalize().ok()?.join(file.strip_prefix(folder).ok()?)));
    real.unwrap_or_else(|| file.into())
}

fn digest(bytes: impl AsRef<[u8]>) -> String {
    hex::encode(Sha256::digest(bytes))
}
