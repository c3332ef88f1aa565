//! The real host, through the generated bindings. `testing::host` has the same items.

use std::mem::ManuallyDrop;
use std::time::Duration;

pub(crate) use self::bindings::hook::policy::input::{self, Command, File, Statement};
pub(crate) use self::bindings::hook::policy::runtime::{log, now_ms, remaining_ms};
use self::bindings::hook::policy::{capability, files, http, model, process, state};
use crate::capabilities::Outcome;
use crate::{CapabilityError, ErrorKind};

#[allow(unsafe_code, missing_docs, clippy::all, clippy::restriction, reason = "generated")]
#[doc(hidden)]
pub mod bindings {
    wit_bindgen::generate!({ world: "policy", path: "wit", pub_export_macro: true, export_macro_name: "export_world" });
}

pub(crate) type Event = ManuallyDrop<input::Event>;

/// Spares [`crate::Event`] a lifetime that every policy would have to spell out.
#[allow(unsafe_code, reason = "the bindings have no safe way to copy a borrowed handle")]
pub(crate) fn borrow_event(event: &input::Event) -> Event {
    // SAFETY: the copy is never dropped, and `evaluate` lends it out for no longer than it holds the original.
    ManuallyDrop::new(unsafe { input::Event::from_handle(event.handle()) })
}

impl From<capability::Error> for CapabilityError {
    fn from(error: capability::Error) -> Self {
        let kind = match error.kind.as_str() {
            "not-granted" => ErrorKind::NotGranted,
            "not-found" => ErrorKind::NotFound,
            "timed-out" => ErrorKind::TimedOut,
            "too-large" => ErrorKind::TooLarge,
            _ => ErrorKind::Other,
        };
        Self::new(kind, error.message)
    }
}

impl From<crate::Decision> for bindings::Decision {
    fn from(decision: crate::Decision) -> Self {
        let verdict = match decision.verdict {
            crate::Verdict::Abstain => bindings::Verdict::Abstain,
            crate::Verdict::Allow => bindings::Verdict::Allow,
            crate::Verdict::Ask => bindings::Verdict::Ask,
            crate::Verdict::Defer => bindings::Verdict::Defer,
            crate::Verdict::Deny => bindings::Verdict::Deny,
        };
        let extra = (!decision.extra.is_empty()).then(|| crate::Value::Object(decision.extra).to_string());
        Self { verdict, rule: decision.rule, reason: decision.reason, context: decision.context, extra }
    }
}

fn millis(duration: Duration) -> u64 {
    u64::try_from(duration.as_millis()).unwrap_or(u64::MAX)
}

pub(crate) fn run(job: &crate::process::Job) -> Outcome<crate::process::Output> {
    let handle = process::Job::new(&job.argv);
    job.cwd.iter().for_each(|path| handle.cwd(path));
    job.stdin.iter().for_each(|text| handle.stdin(text));
    job.lock.iter().for_each(|name| handle.lock(name));
    job.timeout.iter().for_each(|timeout| handle.timeout_ms(millis(*timeout)));
    let process::Output { status, stdout, stderr, truncated } = handle.run()?;
    Ok(crate::process::Output { status, stdout, stderr, truncated })
}

pub(crate) type Pending = http::Request;

fn prepare(request: &crate::http::Request) -> Pending {
    let handle = http::Request::new(&request.method, &request.url);
    request.headers.iter().for_each(|(name, value)| handle.header(name, value));
    request.signatures.iter().for_each(|[parameter, secret, message]| handle.sign_query(parameter, secret, message));
    request.timeout.iter().for_each(|timeout| handle.timeout_ms(millis(*timeout)));
    if !request.body.is_empty() {
        handle.body(&request.body);
    }
    handle
}

pub(crate) fn send(request: &crate::http::Request) -> Outcome<crate::http::Response> {
    wait(prepare(request))
}

pub(crate) fn start(request: &crate::http::Request) -> Pending {
    let handle = prepare(request);
    handle.start();
    handle
}

pub(crate) fn wait(pending: Pending) -> Outcome<crate::http::Response> {
    let http::Response { status, headers, body } = pending.send()?;
    Ok(crate::http::Response { status, headers, body })
}

pub(crate) fn ask(prompt: &crate::model::Prompt) -> Outcome<String> {
    let handle = model::Prompt::new(&prompt.text);
    prompt.system.iter().for_each(|text| handle.system(text));
    prompt.max_tokens.iter().for_each(|count| handle.max_tokens(*count));
    prompt.timeout.iter().for_each(|timeout| handle.timeout_ms(millis(*timeout)));
    Ok(handle.ask()?)
}

fn entry(files::Entry { name, is_dir, size, modified_ms }: files::Entry) -> crate::files::Entry {
    crate::files::Entry { name, is_dir, size, modified_ms }
}

pub(crate) fn read(path: &str) -> Outcome<Vec<u8>> {
    Ok(files::read(path)?)
}

pub(crate) fn read_part(path: &str, offset: u64, length: u64) -> Outcome<Vec<u8>> {
    Ok(files::read_part(path, offset, length)?)
}

pub(crate) fn write(path: &str, bytes: &[u8]) -> Outcome<()> {
    Ok(files::write(path, bytes)?)
}

pub(crate) fn remove(path: &str) -> Outcome<()> {
    Ok(files::remove(path)?)
}

pub(crate) fn stat(path: &str) -> Outcome<Option<crate::files::Entry>> {
    Ok(files::stat(path)?.map(entry))
}

pub(crate) fn list_dir(path: &str) -> Outcome<Vec<crate::files::Entry>> {
    Ok(files::list_dir(path)?.into_iter().map(entry).collect())
}

impl From<crate::state::Scope> for state::Scope {
    fn from(scope: crate::state::Scope) -> Self {
        match scope {
            crate::state::Scope::Session => Self::Session,
            crate::state::Scope::Lasting => Self::Lasting,
        }
    }
}

pub(crate) fn get(scope: crate::state::Scope, key: &str) -> Outcome<Option<String>> {
    Ok(state::get(scope.into(), key)?)
}

pub(crate) fn set(scope: crate::state::Scope, key: &str, value: Option<&str>) -> Outcome<()> {
    Ok(state::set(scope.into(), key, value)?)
}

pub(crate) fn swap(
    scope: crate::state::Scope,
    key: &str,
    expected: Option<&str>,
    value: Option<&str>,
) -> Outcome<bool> {
    Ok(state::swap(scope.into(), key, expected, value)?)
}
