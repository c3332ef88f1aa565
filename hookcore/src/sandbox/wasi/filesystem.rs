//! `wasi:filesystem`, for reading, on top of the `files` capability.
//!
//! A language's own file calls turn any error into "no such file", so what isn't granted ends the guest instead.

use std::path::Path;

use wasmtime::component::{LinkerInstance, Resource, ResourceAny, Val};
use wasmtime::{AsContextMut, Result, bail};

use super::{Guest, Inert};
use crate::sandbox::Fault;
use crate::sandbox::bindings::hook::policy::capability;
use crate::sandbox::bindings::hook::policy::files::{Entry, Host as _};
use crate::sandbox::state::State;

const READ_BYTES: u64 = 1 << 20;
/// What a handle counts against the guest's memory, beside its text.
const HANDLE_BYTES: usize = 128;

pub(in crate::sandbox) enum Opened {
    Path(String),
    Stream { path: String, offset: u64 },
    Listing(std::vec::IntoIter<Entry>),
}

/// The inner error is one of WASI's codes.
type Coded<T> = Result<Result<T, &'static str>>;

pub(super) fn root(state: &mut State) -> Result<Resource<Inert>> {
    keep(state, Opened::Path(String::new()))
}

/// None at the end, which standard input always is at.
pub(super) fn read(state: &mut State, stream: &Resource<Inert>, length: u64) -> Result<Option<Vec<u8>>> {
    let Some(Opened::Stream { path, offset }) = opened(state, stream.rep()) else { return Ok(None) };
    let (path, start) = (path.clone(), *offset);
    let bytes = state.read_part(path, start, length.min(READ_BYTES))?.map_err(|error| Fault::Error(error.message))?;
    if let Some(Opened::Stream { offset, .. }) = opened(state, stream.rep()) {
        *offset = start.saturating_add(bytes.len() as u64);
    }
    Ok((length == 0 || !bytes.is_empty()).then_some(bytes))
}

pub(super) fn define(instance: &mut LinkerInstance<'_, State>, name: &str, method: String) -> Result<()> {
    instance.func_new(name, move |mut guest, _, arguments, results| {
        let Some((Val::Resource(this), arguments)) = arguments.split_first() else { bail!("`{method}` has no handle") };
        let this = this.try_into_resource::<Inert>(&mut guest)?.rep();
        let answer = match method.as_str() {
            "filesystem-error-code" => Val::Option(None),
            _ => Val::Result(match call(&mut guest, this, &method, arguments)? {
                Ok(value) => Ok(Some(Box::new(value))),
                Err(code) => Err(Some(Box::new(Val::Enum(code.into())))),
            }),
        };
        results.fill(answer);
        Ok(())
    })
}

fn call(guest: &mut Guest<'_>, this: u32, method: &str, arguments: &[Val]) -> Coded<Val> {
    let mut path = match opened(guest.data_mut(), this) {
        Some(Opened::Path(path)) => path.clone(),
        Some(Opened::Listing(entries)) => {
            let fields = |entry: Entry| record([("type", kind(&entry)), ("name", Val::String(entry.name))]);
            return Ok(Ok(Val::Option(entries.next().map(fields).map(Box::new))));
        }
        _ => bail!("`{method}` was given a handle that isn't a file's"),
    };
    for argument in arguments {
        if let Val::String(below) = argument {
            path = if cfg!(windows) && path.is_empty() { below.clone() } else { format!("{path}/{below}") };
        }
    }
    let changes = |argument: &Val| {
        let is_change = |flag: &String| matches!(flag.as_str(), "create" | "truncate" | "write");
        matches!(argument, Val::Flags(flags) if flags.iter().any(is_change))
    };
    let state = guest.data_mut();
    match (method.trim_start_matches("descriptor."), arguments) {
        ("get-flags", _) => Ok(Ok(Val::Flags(vec!["read".into()]))),
        ("get-type", _) => Ok(stat(state, &path)?.map(|entry| kind(&entry))),
        ("stat" | "stat-at", _) => Ok(stat(state, &path)?.map(|entry| described(&entry))),
        ("metadata-hash" | "metadata-hash-at", _) => {
            let inode = u64::from(crc32fast::hash(path.as_bytes())) + 1;
            Ok(Ok(record([("lower", Val::U64(inode)), ("upper", Val::U64(0))])))
        }
        // The capability follows the links that it may, so none is ever seen.
        ("readlink-at", _) => Ok(stat(state, &path)?.and(Err("invalid"))),
        ("open-at", _) if !arguments.iter().any(changes) => match stat(state, &path)? {
            Ok(_) => handle(guest, Opened::Path(path)).map(Ok),
            Err(code) => Ok(Err(code)),
        },
        ("read-via-stream", &[Val::U64(offset)]) => handle(guest, Opened::Stream { path, offset }).map(Ok),
        ("read-directory", _) => match coded(state.list_dir(if path.is_empty() { "/".into() } else { path })?)? {
            Ok(entries) => {
                state.limiter.charge(entries.iter().map(|entry| entry.name.len() + HANDLE_BYTES).sum())?;
                handle(guest, Opened::Listing(entries.into_iter())).map(Ok)
            }
            Err(code) => Ok(Err(code)),
        },
        (method, _) => Err(Fault::Error(format!(
            "it called `{method}` on {path}, and a language's own file calls only read; to write, use the `files` \
             capability with grants.files.write"
        ))
        .into()),
    }
}

fn stat(state: &mut State, path: &str) -> Coded<Entry> {
    // Resolving a path looks at each folder above it, and the event has told of these already.
    let is_above_project = |state: &State| {
        state.subject.as_ref().is_some_and(|subject| subject.workspace().project().starts_with(Path::new(path)))
    };
    if path.is_empty() || is_above_project(state) {
        return Ok(Ok(Entry { name: String::new(), is_dir: true, size: 0, modified_ms: 0 }));
    }
    Ok(coded(state.stat(path.into())?)?.and_then(|entry| entry.ok_or("no-entry")))
}

fn coded<T>(answer: Result<T, capability::Error>) -> Coded<T> {
    match answer {
        Ok(value) => Ok(Ok(value)),
        Err(error) if error.kind == "not-found" => Ok(Err("no-entry")),
        Err(error) => Err(Fault::Error(error.message).into()),
    }
}

fn opened(state: &mut State, handle: u32) -> Option<&mut Opened> {
    state.opened.get_mut(usize::try_from(handle).ok()?.checked_sub(1)?)
}

fn keep(state: &mut State, opened: Opened) -> Result<Resource<Inert>> {
    let text = match &opened {
        Opened::Path(path) | Opened::Stream { path, .. } => path.len(),
        Opened::Listing(_) => 0,
    };
    state.limiter.charge(text + HANDLE_BYTES)?;
    state.opened.push(opened);
    Ok(Resource::new_own(state.opened.len().try_into()?))
}

fn handle(guest: &mut Guest<'_>, opened: Opened) -> Result<Val> {
    let resource = keep(guest.data_mut(), opened)?;
    Ok(Val::Resource(ResourceAny::try_from_resource(resource, guest.as_context_mut())?))
}

fn kind(entry: &Entry) -> Val {
    Val::Enum(if entry.is_dir { "directory" } else { "regular-file" }.into())
}

fn described(entry: &Entry) -> Val {
    let nanoseconds = u32::try_from(entry.modified_ms % 1000).unwrap_or_default() * 1_000_000;
    let time = record([("seconds", Val::U64(entry.modified_ms / 1000)), ("nanoseconds", Val::U32(nanoseconds))]);
    let time = Val::Option(Some(Box::new(time)));
    record([
        ("type", kind(entry)),
        ("link-count", Val::U64(1)),
        ("size", Val::U64(entry.size)),
        ("data-access-timestamp", time.clone()),
        ("data-modification-timestamp", time.clone()),
        ("status-change-timestamp", time),
    ])
}

fn record<const N: usize>(fields: [(&str, Val); N]) -> Val {
    Val::Record(fields.into_iter().map(|(name, value)| (name.into(), value)).collect())
}
