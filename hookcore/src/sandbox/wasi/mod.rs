//! A nearly empty WASI 0.2: clocks, randomness, output that goes to the guest's log, and what `files` grants to read.
//!
//! There is no code here that could open a file or a socket or read the environment. Whatever a component
//! imports beyond the functions below ends it when called. Imports are answered by name, so every 0.2.x
//! version works and a guest without WASI pays nothing.

mod filesystem;

use std::sync::LazyLock;
use std::time::{Duration, Instant};

use wasmtime::component::types::ComponentItem;
use wasmtime::component::{Component, ComponentType, Linker, LinkerInstance, Lower, Resource, ResourceType};
use wasmtime::{Result, StoreContextMut};

pub(super) use self::filesystem::Opened;
use super::Fault;
use super::state::{State, since_1970};

const WRITE_PERMIT: u64 = 64 << 10;
const MAX_RANDOM_BYTES: u64 = 1 << 20;

type Guest<'a> = StoreContextMut<'a, State>;

/// Every resource but a pollable. Number 0 is a standard stream, and any other is an [`Opened`].
struct Inert;

/// Ready at this reading of the monotonic clock.
struct Pollable(u64);

#[derive(ComponentType, Lower)]
#[component(record)]
struct Datetime {
    seconds: u64,
    nanoseconds: u32,
}

#[derive(ComponentType, Lower)]
#[component(variant)]
enum StreamError {
    #[component(name = "last-operation-failed")]
    #[expect(dead_code, reason = "part of the type, though nothing here fails")]
    LastOperationFailed(Resource<Inert>),
    #[component(name = "closed")]
    Closed,
}

type Streamed<T> = Result<(Result<T, StreamError>,)>;

pub(super) fn is_imported_by(component: &Component) -> bool {
    component.component_type().imports(component.engine()).any(|(name, _)| interface_name(name).is_some())
}

pub(super) fn link(linker: &mut Linker<State>, component: &Component) -> Result<()> {
    let engine = component.engine();
    for (import, item) in component.component_type().imports(engine) {
        let (Some(interface), ComponentItem::ComponentInstance(members)) = (interface_name(import), item.ty) else {
            continue;
        };
        let mut instance = linker.instance(import)?;
        for (name, member) in members.exports(engine) {
            match member.ty {
                ComponentItem::Resource(_) => define_resource(&mut instance, name)?,
                ComponentItem::ComponentFunc(_) => define_function(&mut instance, interface, name)?,
                _ => {}
            }
        }
    }
    Ok(())
}

/// `io/poll` for `wasi:io/poll@0.2.6`.
fn interface_name(import: &str) -> Option<&str> {
    let (interface, version) = import.strip_prefix("wasi:")?.split_once('@')?;
    version.starts_with("0.2.").then_some(interface)
}

fn define_resource(instance: &mut LinkerInstance<'_, State>, name: &str) -> Result<()> {
    if name != "pollable" {
        return instance.resource(name, ResourceType::host::<Inert>(), |_, _| Ok(()));
    }
    instance.resource(name, ResourceType::host::<Pollable>(), |mut guest, handle| {
        guest.data_mut().table.delete(Resource::<Pollable>::new_own(handle))?;
        Ok(())
    })
}

fn define_function(instance: &mut LinkerInstance<'_, State>, interface: &str, name: &str) -> Result<()> {
    type Stream = Resource<Inert>;
    let method = name.strip_prefix("[method]").unwrap_or(name);
    match (interface, method) {
        ("cli/environment", "get-environment") => constant(instance, name, Vec::<(String, String)>::new),
        ("cli/environment", "get-arguments") => constant(instance, name, Vec::<String>::new),
        ("cli/environment", "initial-cwd") => constant(instance, name, || None::<String>),
        ("cli/stdin" | "cli/stdout" | "cli/stderr", _) => constant(instance, name, || Stream::new_own(0)),
        ("cli/terminal-stdin" | "cli/terminal-stdout" | "cli/terminal-stderr", _) => {
            constant(instance, name, || None::<Resource<Inert>>)
        }
        ("cli/exit", _) => trap(instance, name, "it exited instead of answering".into()),
        ("filesystem/preopens", "get-directories") => instance
            .func_wrap(name, |mut guest: Guest<'_>, (): ()| Ok((vec![(filesystem::root(guest.data_mut())?, "/")],))),
        ("filesystem/types", _) => filesystem::define(instance, name, method.to_owned()),

        ("clocks/wall-clock", "now") => constant(instance, name, || datetime(since_1970())),
        ("clocks/wall-clock", "resolution") => constant(instance, name, || datetime(Duration::from_micros(1))),
        ("clocks/monotonic-clock", "now") => constant(instance, name, monotonic_now),
        ("clocks/monotonic-clock", "resolution") => constant(instance, name, || 1_000_u64),
        ("clocks/monotonic-clock", "subscribe-instant") => {
            instance.func_wrap(name, |guest, (when,): (u64,)| subscribe(guest, when))
        }
        ("clocks/monotonic-clock", "subscribe-duration") => {
            instance.func_wrap(name, |guest, (wait,): (u64,)| subscribe(guest, monotonic_now().saturating_add(wait)))
        }

        ("io/poll", "pollable.ready") => {
            instance.func_wrap(name, |guest: Guest<'_>, (pollable,): (Resource<Pollable>,)| {
                Ok((guest.data().table.get(&pollable)?.0 <= monotonic_now(),))
            })
        }
        ("io/poll", "pollable.block") => {
            instance.func_wrap(name, |guest, (pollable,): (Resource<Pollable>,)| poll(guest, &[pollable]).map(drop))
        }
        ("io/poll", "poll") => {
            instance.func_wrap(name, |guest, (pollables,): (Vec<Resource<Pollable>>,)| Ok((poll(guest, &pollables)?,)))
        }

        ("io/streams", "input-stream.subscribe" | "output-stream.subscribe") => {
            instance.func_wrap(name, |guest, _: (Stream,)| subscribe(guest, 0))
        }
        ("io/streams", "input-stream.read" | "input-stream.blocking-read") => {
            instance.func_wrap(name, |mut guest: Guest<'_>, (stream, length): (Stream, u64)| -> Streamed<Vec<u8>> {
                Ok((filesystem::read(guest.data_mut(), &stream, length)?.ok_or(StreamError::Closed),))
            })
        }
        ("io/streams", "output-stream.check-write") => {
            instance.func_wrap(name, |_, _: (Stream,)| -> Streamed<u64> { Ok((Ok(WRITE_PERMIT),)) })
        }
        ("io/streams", "output-stream.flush" | "output-stream.blocking-flush") => {
            instance.func_wrap(name, |_, _: (Stream,)| -> Streamed<()> { Ok((Ok(()),)) })
        }
        ("io/streams", "output-stream.write" | "output-stream.blocking-write-and-flush") => {
            instance.func_wrap(name, |mut guest: Guest<'_>, (_, bytes): (Stream, Vec<u8>)| -> Streamed<()> {
                guest.data_mut().log.write(&bytes);
                Ok((Ok(()),))
            })
        }

        ("random/random", "get-random-bytes") | ("random/insecure", "get-insecure-random-bytes") => {
            instance.func_wrap(name, |_, (count,): (u64,)| Ok((random_bytes(count)?,)))
        }
        ("random/random", "get-random-u64") | ("random/insecure", "get-insecure-random-u64") => {
            instance.func_wrap(name, |_, (): ()| Ok((random_u64()?,)))
        }
        ("random/insecure-seed", "insecure-seed" | "get-insecure-seed") => {
            instance.func_wrap(name, |_, (): ()| Ok(((random_u64()?, random_u64()?),)))
        }

        _ => {
            let message = format!("it called `{method}` of wasi:{interface}, which the sandbox doesn't offer");
            trap(instance, name, message + "; files and the network are reached through capabilities")
        }
    }
}

/// Defines a function that takes nothing and doesn't depend on the guest.
fn constant<T: Lower + 'static>(instance: &mut LinkerInstance<'_, State>, name: &str, value: fn() -> T) -> Result<()> {
    instance.func_wrap(name, move |_, (): ()| Ok((value(),)))
}

fn trap(instance: &mut LinkerInstance<'_, State>, name: &str, message: String) -> Result<()> {
    instance.func_new(name, move |_, _, _, _| Err(Fault::Trap(message.clone()).into()))
}

fn datetime(duration: Duration) -> Datetime {
    Datetime { seconds: duration.as_secs(), nanoseconds: duration.subsec_nanos() }
}

/// Counts from 1970, so that it is ahead of any reading that was frozen into a guest when it was built.
fn monotonic_now() -> u64 {
    static START: LazyLock<(Duration, Instant)> = LazyLock::new(|| (since_1970(), Instant::now()));
    let (wall_clock, instant) = *START;
    u64::try_from(wall_clock.saturating_add(instant.elapsed()).as_nanos()).unwrap_or(u64::MAX)
}

fn subscribe(mut guest: Guest<'_>, when: u64) -> Result<(Resource<Pollable>,)> {
    Ok((guest.data_mut().table.push(Pollable(when))?,))
}

/// Sleeps until one is ready. A sleep that would pass the deadline ends the guest: cut short instead,
/// it would let the guest answer as if it had waited.
fn poll(guest: Guest<'_>, pollables: &[Resource<Pollable>]) -> Result<Vec<u32>> {
    let state = guest.data();
    let times = pollables.iter().map(|pollable| Ok(state.table.get(pollable)?.0)).collect::<Result<Vec<_>>>()?;
    let earliest = times.iter().copied().min().ok_or_else(|| Fault::Trap("it polled an empty list".into()))?;
    let wait = Duration::from_nanos(earliest.saturating_sub(monotonic_now()));
    if wait >= state.remaining()? {
        return Err(Fault::Deadline.into());
    }
    std::thread::sleep(wait);
    let now = monotonic_now().max(earliest);
    Ok((0..).zip(times).filter(|&(_, when)| when <= now).map(|(index, _)| index).collect())
}

fn random_bytes(count: u64) -> Result<Vec<u8>> {
    if count > MAX_RANDOM_BYTES {
        return Err(Fault::Trap(format!("it asked for more than {MAX_RANDOM_BYTES} random bytes at once")).into());
    }
    let mut bytes = vec![0; usize::try_from(count)?];
    getrandom::fill(&mut bytes).map_err(no_randomness)?;
    Ok(bytes)
}

fn random_u64() -> Result<u64> {
    Ok(getrandom::u64().map_err(no_randomness)?)
}

fn no_randomness(error: getrandom::Error) -> Fault {
    Fault::Unavailable(error.to_string())
}
