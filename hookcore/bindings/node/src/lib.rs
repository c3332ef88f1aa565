//! The addon behind `index.js`. All work is done on libuv's threads.
#![allow(unsafe_code, reason = "napi's macros register the exports with it")]

use std::sync::Arc;

use napi::bindgen_prelude::AsyncTask;
use napi::{Env, Error, Result, Task};
use napi_derive::napi;

/// A host that speaks JSON.
#[napi]
pub struct Host(Arc<hookcore_bindings::Host>);

#[napi]
impl Host {
    /// Never rejects.
    #[napi]
    pub fn judge(&self, call: String, after: bool) -> AsyncTask<Judging> {
        AsyncTask::new(Judging { host: Arc::clone(&self.0), call, after })
    }
}

/// Rejects with what is wrong with the options, the config or a policy.
#[napi]
pub fn create(options: String) -> AsyncTask<Creating> {
    AsyncTask::new(Creating(options))
}

/// The outcome of a call that could not be judged.
#[napi]
pub fn refusal(cause: String, after: bool) -> String {
    hookcore_bindings::refusal(&cause, after)
}

/// The work of [`create`].
pub struct Creating(String);

impl Task for Creating {
    type Output = hookcore_bindings::Host;
    type JsValue = Host;

    fn compute(&mut self) -> Result<Self::Output> {
        hookcore_bindings::Host::new(&self.0).map_err(Error::from_reason)
    }

    fn resolve(&mut self, _: Env, host: Self::Output) -> Result<Host> {
        Ok(Host(Arc::new(host)))
    }
}

/// The work of [`Host::judge`].
pub struct Judging {
    host: Arc<hookcore_bindings::Host>,
    call: String,
    after: bool,
}

impl Task for Judging {
    type Output = String;
    type JsValue = String;

    fn compute(&mut self) -> Result<String> {
        Ok(self.host.judge(&self.call, self.after))
    }

    fn resolve(&mut self, _: Env, outcome: String) -> Result<String> {
        Ok(outcome)
    }
}
