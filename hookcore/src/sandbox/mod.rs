//! Runs policy components under fuel, deadline and memory limits, with nothing to reach but what was granted.

mod bindings;
mod cache;
mod capabilities;
mod compile;
mod engine;
mod fault;
mod guest;
mod input;
mod limiter;
mod log;
mod slots;
mod source;
mod state;
mod subject;
mod ticker;
mod wasi;

use std::collections::HashMap;
use std::ffi::OsString;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Instant;

use wasmtime::component::{HasSelf, Linker};

use self::bindings::PolicyPre;
pub(crate) use self::cache::Cache;
pub use self::capabilities::StandIns;
pub(crate) use self::capabilities::{Access, Permissions};
use self::compile::Compiler;
pub(crate) use self::fault::Fault;
pub(crate) use self::guest::{Budget, Guest, Run};
use self::slots::Slots;
pub(crate) use self::source::Source;
use self::state::State;
pub(crate) use self::subject::{Subject, Surroundings};
use self::ticker::Ticker;

#[derive(Debug, Clone, Default)]
pub(crate) struct SandboxOptions {
    pub(crate) pooled: Option<bool>,
    pub(crate) no_signals: bool,
    pub(crate) background_compiler: Option<Vec<OsString>>,
}

pub(crate) struct Sandbox {
    compiler: Compiler,
    linker: Linker<State>,
    ticker: Ticker,
    slots: Slots,
    /// By digest, so that projects and scopes which name the same component share it.
    guests: Mutex<HashMap<String, Guest>>,
}

impl Sandbox {
    pub(crate) fn start(cache: Arc<Cache>, options: &SandboxOptions) -> Result<Self, Fault> {
        let start = || -> wasmtime::Result<Self> {
            let engine = engine::start(options)?;
            let mut linker = Linker::new(&engine);
            bindings::hook::policy::input::add_to_linker::<_, HasSelf<_>>(&mut linker, |state| state)?;
            bindings::hook::policy::runtime::add_to_linker::<_, HasSelf<_>>(&mut linker, |state| state)?;
            capabilities::link(&mut linker)?;
            let ticker = Ticker::new(engine.clone());
            let compiler = Compiler::new(engine, cache, options.background_compiler.clone());
            let slots = Slots::new(if options.pooled == Some(true) { engine::POOL_SLOTS } else { u32::MAX });
            Ok(Self { compiler, linker, ticker, slots, guests: Mutex::default() })
        };
        start().map_err(|error| Fault::Unavailable(format!("{error:#}")))
    }

    pub(crate) fn load(&self, source: &Source, digest: &str, deadline: Option<Instant>) -> Result<Guest, Fault> {
        let guests = || self.guests.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(guest) = guests().get(digest) {
            return Ok(guest.clone());
        }
        let component = self.compiler.load(source, digest, deadline)?;
        let link = || {
            if !wasi::is_imported_by(&component) {
                return PolicyPre::new(self.linker.instantiate_pre(&component)?);
            }
            let mut linker = self.linker.clone();
            wasi::link(&mut linker, &component)?;
            PolicyPre::new(linker.instantiate_pre(&component)?)
        };
        let wrong_world = |error| Fault::Invalid(format!("it doesn't fit the world hook:policy/policy@1 ({error:#})"));
        let guest = Guest(link().map_err(wrong_world)?);
        guests().insert(digest.to_owned(), guest.clone());
        Ok(guest)
    }
}
