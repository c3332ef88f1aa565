//! The host of a native build, in memory. `guest` has the same items.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;
use std::time::Duration;

pub(crate) use super::fakes::{Command, Event, File, Statement};
use crate::capabilities::Outcome;
use crate::files::Entry;
use crate::state::Scope;
use crate::{CapabilityError, ErrorKind, http, model, process};

const START_OF_2026_MS: u64 = 1_767_225_600_000;

type StandIn<Call, Answer> = Option<Rc<dyn Fn(&Call) -> Outcome<Answer>>>;

#[derive(Default)]
pub(super) struct World {
    pub process: StandIn<process::Job, process::Output>,
    pub http: StandIn<http::Request, http::Response>,
    pub model: StandIn<model::Prompt, String>,
    pub now_ms: Option<u64>,
    pub remaining: Option<Duration>,
    pub log: Vec<String>,
    /// Each file's bytes, and when they were written.
    files: BTreeMap<String, (Vec<u8>, u64)>,
    state: BTreeMap<(Scope, String), String>,
}

thread_local! {
    pub(super) static WORLD: RefCell<World> = RefCell::default();
}

pub(crate) fn log(text: &str) {
    WORLD.with_borrow_mut(|world| world.log.push(text.into()));
}

pub(crate) fn now_ms() -> u64 {
    WORLD.with_borrow(|world| world.now_ms).unwrap_or(START_OF_2026_MS)
}

pub(crate) fn remaining_ms() -> u64 {
    let remaining = WORLD.with_borrow(|world| world.remaining).unwrap_or(Duration::from_secs(600));
    remaining.as_millis().try_into().unwrap_or(u64::MAX)
}

fn answer<Call, Answer>(stand_in: StandIn<Call, Answer>, call: &Call, setter: &str) -> Outcome<Answer> {
    let missing = || CapabilityError::new(ErrorKind::NotGranted, format!("no stand-in; call testing::{setter}"));
    stand_in.ok_or_else(missing)?(call)
}

pub(crate) fn run(job: &process::Job) -> Outcome<process::Output> {
    answer(WORLD.with_borrow(|world| world.process.clone()), job, "on_process")
}

pub(crate) type Pending = Outcome<http::Response>;

pub(crate) fn send(request: &http::Request) -> Outcome<http::Response> {
    answer(WORLD.with_borrow(|world| world.http.clone()), request, "on_http")
}

pub(crate) use send as start;

pub(crate) fn wait(pending: Pending) -> Outcome<http::Response> {
    pending
}

pub(crate) fn ask(prompt: &model::Prompt) -> Outcome<String> {
    answer(WORLD.with_borrow(|world| world.model.clone()), prompt, "on_model")
}

fn absolute(path: &str) -> String {
    let full = match path.strip_prefix("~/") {
        Some(rest) => format!("{}/{rest}", super::fakes::HOME),
        None if path.starts_with('/') => path.into(),
        None => format!("{}/{path}", super::fakes::PROJECT),
    };
    full.split('/').filter(|name| !matches!(*name, "" | ".")).flat_map(|name| ["/", name]).collect()
}

fn not_found(path: &str) -> CapabilityError {
    CapabilityError::new(ErrorKind::NotFound, format!("{path} does not exist"))
}

pub(crate) fn read(path: &str) -> Outcome<Vec<u8>> {
    WORLD
        .with_borrow(|world| world.files.get(&absolute(path)).map(|file| file.0.clone()))
        .ok_or_else(|| not_found(path))
}

pub(crate) fn read_part(path: &str, offset: u64, length: u64) -> Outcome<Vec<u8>> {
    let count = |number: u64| usize::try_from(number).unwrap_or(usize::MAX);
    Ok(read(path)?.into_iter().skip(count(offset)).take(count(length)).collect())
}

pub(crate) fn write(path: &str, bytes: &[u8]) -> Outcome<()> {
    let file = (bytes.to_vec(), now_ms());
    WORLD.with_borrow_mut(|world| world.files.insert(absolute(path), file));
    Ok(())
}

pub(crate) fn remove(path: &str) -> Outcome<()> {
    WORLD.with_borrow_mut(|world| world.files.remove(&absolute(path))).map(drop).ok_or_else(|| not_found(path))
}

pub(crate) fn stat(path: &str) -> Outcome<Option<Entry>> {
    let path = absolute(path);
    Ok(path.rsplit_once('/').and_then(|(folder, name)| entries(folder).remove(name)))
}

pub(crate) fn list_dir(path: &str) -> Outcome<Vec<Entry>> {
    let entries = entries(&absolute(path));
    if entries.is_empty() { Err(not_found(path)) } else { Ok(entries.into_values().collect()) }
}

fn entries(folder: &str) -> BTreeMap<String, Entry> {
    let entry = |(path, (bytes, modified_ms)): (&String, &(Vec<u8>, u64))| {
        let rest = path.strip_prefix(folder)?.strip_prefix('/')?;
        let (name, is_dir) = rest.split_once('/').map_or((rest, false), |(name, _)| (name, true));
        let size = if is_dir { 0 } else { bytes.len() as u64 };
        Some((name.to_owned(), Entry { name: name.into(), is_dir, size, modified_ms: *modified_ms }))
    };
    WORLD.with_borrow(|world| world.files.iter().filter_map(entry).collect())
}

pub(crate) fn get(scope: Scope, key: &str) -> Outcome<Option<String>> {
    Ok(WORLD.with_borrow(|world| world.state.get(&(scope, key.into())).cloned()))
}

pub(crate) fn set(scope: Scope, key: &str, value: Option<&str>) -> Outcome<()> {
    WORLD.with_borrow_mut(|world| match value {
        Some(value) => world.state.insert((scope, key.into()), value.into()),
        None => world.state.remove(&(scope, key.into())),
    });
    Ok(())
}

pub(crate) fn swap(scope: Scope, key: &str, expected: Option<&str>, value: Option<&str>) -> Outcome<bool> {
    let unchanged = get(scope, key)?.as_deref() == expected;
    if unchanged {
        set(scope, key, value)?;
    }
    Ok(unchanged)
}
