//! Tests a policy with plain `cargo test`, without WebAssembly.
//!
//! There is no shell parser here: say what a call would run and touch. To test against the real parser, grants and
//! limits, use `hookcli policy test`. Stand-ins, files, state and the log belong to the test's own thread; files and
//! state start empty, and the policy's own [`files`](crate::files) and [`state`](crate::state) calls fill and read them.
//!
//! ```
//! use hookpolicy::testing::FakeEvent;
//!
//! let event = FakeEvent::shell(["kubectl", "-n", "prod", "apply"]).build();
//! assert_eq!(event.commands()[0].option(&["--namespace", "-n"]), "prod");
//! ```

mod fakes;
pub(crate) mod host;

use std::rc::Rc;
use std::time::Duration;

pub use self::fakes::{FakeCommand, FakeEvent, FakeFile, FakeStatement};
use self::host::WORLD;
use crate::capabilities::Outcome;
use crate::{Certainty, Policy, Result, Value, Word, http, model, process};

/// Loads a policy as the host does: reads the settings, then has the policy check them.
pub fn load<P: Policy>(settings: Value) -> Result<P> {
    let policy: P = crate::policy::load(&settings.to_string())?;
    policy.manifest()?.to_value()?;
    Ok(policy)
}

/// A word that is only known at run time, such as `$DIR`.
pub fn unknown(text: &str) -> Word {
    Word { text: text.into(), certainty: Certainty::Unknown }
}

/// A word that is a glob.
pub fn pattern(text: &str) -> Word {
    Word { text: text.into(), certainty: Certainty::Pattern }
}

/// Answers every job. Without a stand-in, running one is "not granted".
pub fn on_process(stand_in: impl Fn(&process::Job) -> Outcome<process::Output> + 'static) {
    WORLD.with_borrow_mut(|world| world.process = Some(Rc::new(stand_in)));
}

/// Answers every request. Without a stand-in, sending one is "not granted".
pub fn on_http(stand_in: impl Fn(&http::Request) -> Outcome<http::Response> + 'static) {
    WORLD.with_borrow_mut(|world| world.http = Some(Rc::new(stand_in)));
}

/// Answers every prompt. Without a stand-in, asking is "not granted".
pub fn on_model(stand_in: impl Fn(&model::Prompt) -> Outcome<String> + 'static) {
    WORLD.with_borrow_mut(|world| world.model = Some(Rc::new(stand_in)));
}

/// Sets the clock, which stands still. It starts at the beginning of 2026.
pub fn set_now_ms(now_ms: u64) {
    WORLD.with_borrow_mut(|world| world.now_ms = Some(now_ms));
}

/// Sets the time until the deadline. It starts at ten minutes.
pub fn set_remaining(remaining: Duration) {
    WORLD.with_borrow_mut(|world| world.remaining = Some(remaining));
}

/// The lines that the policy has logged.
pub fn logged() -> Vec<String> {
    WORLD.with_borrow(|world| world.log.clone())
}

/// Forgets the stand-ins, files, state, clock and log.
pub fn reset() {
    WORLD.take();
}
