//! Ends the programs that this process is running, before it exits.
//!
//! Each has a process group of its own, so neither our death nor a signal to our group would reach it.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::time::{Duration, Instant};

use super::ServiceError;

/// Between SIGTERM and SIGKILL. Whoever is stopping us won't wait long.
pub(super) const GRACE: Duration = Duration::from_millis(100);
const LONGEST_WAIT: Duration = Duration::from_secs(1);

static ENDING: AtomicBool = AtomicBool::new(false);
static RUNNING: AtomicUsize = AtomicUsize::new(0);

/// Has every running job kill its process group and fail, and waits for that. No job starts afterwards.
/// A detached program is left alone.
pub fn end_jobs() {
    ENDING.store(true, SeqCst);
    let started = Instant::now();
    while RUNNING.load(SeqCst) > 0 && started.elapsed() < LONGEST_WAIT {
        std::thread::sleep(Duration::from_millis(2));
    }
}

/// Whether [`end_jobs`] has been called.
pub fn is_ending() -> bool {
    ENDING.load(SeqCst)
}

pub(super) fn check() -> Result<(), ServiceError> {
    if is_ending() { Err(ServiceError::Failed("hookcli is stopping".into())) } else { Ok(()) }
}

/// Held from before a job's program starts until it has ended or been killed.
pub(super) struct Running(());

impl Running {
    pub(super) fn begin() -> Result<Self, ServiceError> {
        // Counted first, so that `end_jobs` either waits for this job or is seen by it.
        RUNNING.fetch_add(1, SeqCst);
        let running = Self(());
        check().map(|()| running)
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        RUNNING.fetch_sub(1, SeqCst);
    }
}
