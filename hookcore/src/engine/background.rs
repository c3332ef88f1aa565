//! Hooks that nobody waits for.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use super::Run;

/// How long the end of a session waits for its hooks to be killed.
const KILLING_TIME: Duration = Duration::from_secs(2);

#[derive(Default)]
pub(super) struct Background {
    /// Set to kill every command that is still running.
    pub stop: Arc<AtomicBool>,
    state: Mutex<State>,
    changed: Condvar,
}

#[derive(Default)]
struct State {
    running: usize,
    finished: Vec<Run>,
}

impl Background {
    pub fn begin(&self) {
        self.state().running += 1;
    }

    pub fn end(&self, run: Run) {
        let mut state = self.state();
        state.running = state.running.saturating_sub(1);
        state.finished.push(run);
        self.changed.notify_all();
    }

    /// Waits at most this long for all to end, and hands over those that have.
    pub fn collect(&self, patience: Duration) -> Vec<Run> {
        let waited = self.changed.wait_timeout_while(self.state(), patience, |state| state.running > 0);
        std::mem::take(&mut waited.unwrap_or_else(PoisonError::into_inner).0.finished)
    }

    pub fn kill_all(&self) {
        self.stop.store(true, Ordering::Relaxed);
        self.collect(KILLING_TIME);
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// A first line of `{"async": true}` sends a command to the background.
pub(super) fn asks_for_background(line: &str) -> bool {
    crate::protocol::json::from_str::<serde_json::Value>(line).is_ok_and(|json| json.get("async") == Some(&true.into()))
}
