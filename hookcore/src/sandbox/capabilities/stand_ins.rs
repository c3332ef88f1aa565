//! Canned answers in place of the capabilities, for testing a policy.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use schemars::JsonSchema;
use serde::Deserialize;

use super::Use;
use super::error::{Attempt, Failure, Kind};
use super::folders::absolute;
use super::wit::files::Entry;
use super::wit::http::Response;
use super::wit::process::Output;
use super::wit::state::Scope;

/// The most calls that are remembered.
const MAX_CALLS: usize = 1000;

/// Stand-ins for every capability. With them a policy touches nothing real, though its grants are still checked.
///
/// The first entry that matches a call answers it, and a call that none matches gets an error naming it. Clones share
/// what the policy has written and done, so a second event sees the files and state that the first one left.
///
/// ```
/// let stand_ins: hookcore::StandIns = serde_json::from_value(serde_json::json!({
///     "process": [{"argv": ["git", "status"], "stdout": " M src/main.rs\n"}],
///     "http": [{"url": "https://api.example.com/", "error": "timed-out"}],
///     "files": {"docs/freeze.txt": "until Monday"},
/// }))?;
/// assert!(stand_ins.calls().is_empty());
/// # Ok::<(), serde_json::Error>(())
/// ```
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "kebab-case", deny_unknown_fields)]
pub struct StandIns {
    /// Programs.
    process: Vec<ProcessStandIn>,
    /// Servers.
    http: Vec<HttpStandIn>,
    /// The model's replies.
    model: Vec<ModelStandIn>,
    /// The text of each file that exists, by path. A relative path starts at the project.
    files: BTreeMap<String, String>,
    /// The environment variables that are set.
    env: BTreeMap<String, String>,
    /// The policy's lasting state.
    state: BTreeMap<String, String>,
    /// Its state for the session.
    session_state: BTreeMap<String, String>,
    #[serde(skip)]
    done: Arc<Mutex<Done>>,
}

#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
struct ProcessStandIn {
    /// How the command starts.
    argv: Vec<String>,
    status: i32,
    stdout: String,
    stderr: String,
    /// Fail in this way instead.
    error: Option<Kind>,
}

#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
struct HttpStandIn {
    method: Option<String>,
    /// How the URL starts, as the policy wrote it: secrets are not filled in.
    url: String,
    /// Default: 200.
    status: Option<u16>,
    headers: BTreeMap<String, String>,
    body: String,
    /// Fail in this way instead.
    error: Option<Kind>,
}

#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
struct ModelStandIn {
    /// Text that the prompt must hold.
    contains: String,
    reply: String,
    /// Fail in this way instead.
    error: Option<Kind>,
}

/// What the policy did. `None` marks a removal.
#[derive(Debug, Default)]
struct Done {
    calls: Vec<String>,
    files: BTreeMap<PathBuf, Option<Vec<u8>>>,
    /// By whether it is for the session, and key.
    state: BTreeMap<(bool, String), Option<String>>,
}

impl StandIns {
    /// The policy's side effects in order, such as `process git status`, `http POST https://example.com/a`, `model`,
    /// `write docs/a.md`, `remove docs/a.md` and `state count`.
    pub fn calls(&self) -> Vec<String> {
        self.done().calls.clone()
    }

    /// Adds files that exist, by path.
    #[must_use]
    pub fn with_files(mut self, files: impl IntoIterator<Item = (String, String)>) -> Self {
        self.files.extend(files);
        self
    }

    pub(super) fn variable(&self, name: &str) -> Option<String> {
        self.env.get(name).cloned()
    }

    fn done(&self) -> MutexGuard<'_, Done> {
        self.done.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn record(&self, call: &str) {
        let calls = &mut self.done().calls;
        if calls.len() < MAX_CALLS {
            calls.push(call.chars().take(2000).collect());
        }
    }

    fn play<'a, T>(&self, call: &str, found: Option<&'a T>, error: fn(&T) -> Option<Kind>) -> Attempt<&'a T> {
        self.record(call);
        let found = found.ok_or_else(|| Kind::Other.because(format!("the test has no stand-in for `{call}`")))?;
        error(found).map_or(Ok(found), |kind| Err(kind.because(format!("the stand-in for `{call}` failed"))))
    }

    pub(super) fn run(&self, argv: &[String]) -> Attempt<Output> {
        let found = self.process.iter().find(|stand_in| argv.starts_with(&stand_in.argv));
        let found = self.play(&format!("process {}", argv.join(" ")), found, |stand_in| stand_in.error)?.clone();
        Ok(Output { status: found.status, stdout: found.stdout, stderr: found.stderr, truncated: false })
    }

    pub(super) fn send(&self, method: &str, url: &str) -> Attempt<Response> {
        let found = self.http.iter().find(|stand_in| {
            url.starts_with(&stand_in.url)
                && stand_in.method.as_ref().is_none_or(|own| own.eq_ignore_ascii_case(method))
        });
        let found = self.play(&format!("http {method} {url}"), found, |stand_in| stand_in.error)?.clone();
        let headers = found.headers.into_iter().map(|(name, value)| (name.to_ascii_lowercase(), value)).collect();
        Ok(Response { status: found.status.unwrap_or(200), headers, body: found.body.into() })
    }

    pub(super) fn ask(&self, prompt: &str) -> Attempt<String> {
        let found = self.model.iter().find(|stand_in| prompt.contains(&stand_in.contains));
        Ok(self.play("model", found, |stand_in| stand_in.error)?.reply.clone())
    }

    pub(super) fn get(&self, scope: Scope, key: &str) -> Option<String> {
        let initial = if scope == Scope::Session { &self.session_state } else { &self.state };
        let changed = self.done().state.get(&(scope == Scope::Session, key.to_owned())).cloned();
        changed.unwrap_or_else(|| initial.get(key).cloned())
    }

    pub(super) fn update(
        &self,
        scope: Scope,
        key: String,
        value: Option<String>,
        condition: impl FnOnce(Option<&str>) -> bool,
    ) -> bool {
        let holds = condition(self.get(scope, &key).as_deref());
        if holds {
            self.record(&format!("state {key}"));
            self.done().state.insert((scope == Scope::Session, key), value);
        }
        holds
    }

    fn all_files(&self, call: &Use) -> BTreeMap<PathBuf, Vec<u8>> {
        let initial = self.files.iter().map(|(path, text)| (absolute(call, path), Some(text.clone().into())));
        let files: BTreeMap<_, _> = initial.chain(self.done().files.clone()).collect();
        files.into_iter().filter_map(|(path, bytes)| Some((path, bytes?))).collect()
    }

    pub(super) fn read(&self, call: &Use, path: &Path) -> Attempt<Vec<u8>> {
        self.all_files(call).remove(path).ok_or_else(|| missing(path))
    }

    pub(super) fn change(&self, call: &Use, path: &Path, bytes: Option<Vec<u8>>) -> Attempt<()> {
        if bytes.is_none() {
            self.read(call, path)?;
        }
        let shown = path.strip_prefix(call.subject.workspace().project()).unwrap_or(path).display();
        self.record(&format!("{} {shown}", if bytes.is_some() { "write" } else { "remove" }));
        self.done().files.insert(path.to_owned(), bytes);
        Ok(())
    }

    pub(super) fn stat(&self, call: &Use, path: &Path) -> Option<Entry> {
        let name = path.file_name()?.to_string_lossy();
        self.list(call, path.parent()?).ok()?.into_iter().find(|entry| entry.name == name)
    }

    pub(super) fn list(&self, call: &Use, folder: &Path) -> Attempt<Vec<Entry>> {
        let entry = |(path, bytes): (PathBuf, Vec<u8>)| {
            let mut below = path.strip_prefix(folder).ok()?.iter();
            let name = below.next()?.to_string_lossy().into_owned();
            let is_dir = below.next().is_some();
            Some(Entry { name, is_dir, size: if is_dir { 0 } else { bytes.len() as u64 }, modified_ms: 0 })
        };
        let mut entries: Vec<_> = self.all_files(call).into_iter().filter_map(entry).collect();
        entries.dedup_by(|a, b| a.name == b.name);
        if entries.is_empty() { Err(missing(folder)) } else { Ok(entries) }
    }
}

fn missing(path: &Path) -> Failure {
    Kind::NotFound.because(format!("{}: the test has no such file", path.display()))
}
