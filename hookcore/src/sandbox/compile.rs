//! Turns a component into native code, once for all the processes that share a cache.

use std::ffi::OsString;
use std::fs::{File, TryLockError};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::Arc;
use std::time::{Duration, Instant};

use wasmtime::Engine;
use wasmtime::component::Component;

use super::engine::address_space_is_capped;
use super::{Cache, Fault, Source};

/// Anything smaller compiles in about a second.
const SLOW_TO_COMPILE_BYTES: usize = 2 << 20;
const POLL: Duration = Duration::from_millis(20);
/// How long a caller with no deadline waits for another process before compiling for itself.
const LONGEST_WAIT: Duration = Duration::from_secs(300);

pub(super) struct Compiler {
    engine: Engine,
    cache: Arc<Cache>,
    /// Differs between wasmtime versions, settings and processors.
    engine_key: u64,
    /// A command that compiles the file named after it into the same cache.
    background: Option<Vec<OsString>>,
}

impl Compiler {
    pub(super) fn new(engine: Engine, cache: Arc<Cache>, background: Option<Vec<OsString>>) -> Self {
        let mut hasher = DefaultHasher::new();
        engine.precompile_compatibility_hash().hash(&mut hasher);
        Self { engine, cache, engine_key: hasher.finish(), background }
    }

    pub(super) fn load(&self, source: &Source, digest: &str, deadline: Option<Instant>) -> Result<Component, Fault> {
        let entry = format!("{digest}-{:016x}.cwasm", self.engine_key);
        if let Some(component) = self.cached(&entry) {
            return Ok(component);
        }
        let bytes = source.read(digest)?;
        let lock = self.cache.lock_file(&entry);
        if let Some(lock) = &lock {
            if let (Source::File { path, .. }, Some(deadline)) = (source, deadline)
                && bytes.len() > SLOW_TO_COMPILE_BYTES
            {
                self.compile_in_background(path, lock, deadline)?;
            }
            wait_for(lock, deadline)?;
            if let Some(component) = self.cached(&entry) {
                return Ok(component);
            }
        }
        let compile = || Component::from_binary(&self.engine, &bytes);
        // Threads of its own, since a forked process would wait for ever on those of rayon's global pool.
        let threads = (!address_space_is_capped()).then(|| rayon::ThreadPoolBuilder::new().build().ok()).flatten();
        let component = threads
            .map_or_else(compile, |threads| threads.install(compile))
            .map_err(|error| invalid(&bytes, &error))?;
        if let (Some(_), Ok(code)) = (&lock, component.serialize()) {
            self.cache.write(&entry, code);
        }
        Ok(component)
    }

    #[allow(unsafe_code, reason = "wasmtime can't check native code")]
    fn cached(&self, entry: &str) -> Option<Component> {
        if cfg!(windows) {
            // There a file that is mapped can't be replaced, and each use reads it for its checksum anyway.
            let code = self.cache.read(entry)?;
            // SAFETY: these must be wasmtime's own output. Only this user can write there, and the checksum holds.
            return unsafe { Component::deserialize(&self.engine, code) }.ok();
        }
        let path = self.cache.verified_path(entry)?;
        // SAFETY: the file must be wasmtime's own output and must not change while it is mapped. Only this user can
        // write to its folder, its checksum was verified after its last change, and entries are only ever replaced by renaming.
        unsafe { Component::deserialize_file(&self.engine, path) }.ok()
    }

    /// Has a process that outlives this one do the work, so that missing the deadline doesn't lose it.
    fn compile_in_background(&self, component: &Path, lock: &File, deadline: Instant) -> Result<(), Fault> {
        let nobody_is_compiling = lock.try_lock().is_ok() && lock.unlock().is_ok();
        let started =
            self.background.as_deref().filter(|_| nobody_is_compiling).and_then(|argv| detach(argv, component));
        let Some(mut child) = started else { return Ok(()) };
        while let Ok(None) = child.try_wait() {
            pause(deadline)?;
        }
        Ok(())
    }
}

fn detach(argv: &[OsString], component: &Path) -> Option<Child> {
    let (program, args) = argv.split_first()?;
    let mut command = Command::new(program);
    // An agent waits for whatever holds a hook's pipes, and kills the hook's process group at its timeout.
    command.args(args).arg(component).stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);
    command.spawn().ok()
}

/// Takes the lock where that is possible. Going without costs only repeated work.
fn wait_for(lock: &File, deadline: Option<Instant>) -> Result<(), Fault> {
    let until = deadline.unwrap_or_else(|| Instant::now() + LONGEST_WAIT);
    while let Err(TryLockError::WouldBlock) = lock.try_lock() {
        if let Err(too_late) = pause(until) {
            return deadline.map_or(Ok(()), |_| Err(too_late));
        }
    }
    Ok(())
}

fn pause(deadline: Instant) -> Result<(), Fault> {
    if Instant::now() + POLL >= deadline {
        return Err(Fault::Compiling);
    }
    std::thread::sleep(POLL);
    Ok(())
}

fn invalid(bytes: &[u8], error: &wasmtime::Error) -> Fault {
    Fault::Invalid(match bytes {
        [0, b'a', b's', b'm', 1, 0, 0, 0, ..] => "it is a core WebAssembly module".into(),
        [0, b'a', b's', b'm', ..] => error.root_cause().to_string(),
        _ => "it is not WebAssembly".into(),
    })
}
