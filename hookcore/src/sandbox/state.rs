//! Everything that the host holds for one guest during one call, and the `runtime` interface.

use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime};

use wasmtime::Result;
use wasmtime::component::ResourceTable;

use super::bindings::hook::policy::runtime;
use super::capabilities::Access;
use super::limiter::Limiter;
use super::log::Log;
use super::wasi::Opened;
use super::{Fault, Subject};

pub(super) struct State {
    /// None during `describe`.
    pub(super) subject: Option<Arc<Subject>>,
    pub(super) access: Access,
    pub(super) deadline: Instant,
    pub(super) limiter: Limiter,
    pub(super) log: Log,
    pub(super) table: ResourceTable,
    pub(super) opened: Vec<Opened>,
}

impl State {
    pub(super) fn subject(&self) -> Result<&Subject> {
        self.subject.as_deref().ok_or_else(|| Fault::Trap("there is no event during `describe`".into()).into())
    }

    /// The time that is left, or the error that ends the guest.
    pub(super) fn remaining(&self) -> Result<Duration> {
        self.deadline.checked_duration_since(Instant::now()).ok_or_else(|| Fault::Deadline.into())
    }
}

pub(super) fn since_1970() -> Duration {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default()
}

fn millis(duration: Duration) -> u64 {
    u64::try_from(duration.as_millis()).unwrap_or(u64::MAX)
}

impl runtime::Host for State {
    fn log(&mut self, text: String) -> Result<()> {
        self.log.write(text.as_bytes());
        if !text.ends_with('\n') {
            self.log.write(b"\n");
        }
        Ok(())
    }

    fn now_ms(&mut self) -> Result<u64> {
        Ok(millis(since_1970()))
    }

    fn remaining_ms(&mut self) -> Result<u64> {
        self.remaining().map(millis)
    }
}
