//! Calls a loaded policy.
//!
//! Every call gets a new store, so no event can observe an earlier one. The limits are in place before
//! instantiation, so they cover start functions too. They stop guest code only: every import that we
//! link must return by the deadline on its own.

use std::sync::Arc;
use std::time::Instant;

use wasmtime::component::{Resource, ResourceTable};
use wasmtime::{Store, UpdateDeadline};

use super::bindings::{self, Policy, PolicyPre};
use super::engine::GUEST_STACK_BYTES;
use super::limiter::Limiter;
use super::log::Log;
use super::state::State;
use super::{Access, Fault, Sandbox, Subject};
use crate::protocol::{Decision, Verdict};

/// The most that a guest may hand over at once, as an answer or to a host function.
const MAX_TRANSFER_BYTES: usize = 16 << 20;
/// The most text in a manifest, an error, or a decision's rule, reason and context. A rewrite may be larger.
const MAX_TEXT_BYTES: usize = 1 << 20;
/// Room for the host functions that a guest calls at its deepest.
const HOST_STACK_BYTES: usize = 512 << 10;

#[derive(Clone)]
pub(crate) struct Guest(pub(super) PolicyPre<State>);

#[derive(Debug, Clone, Copy)]
pub(crate) struct Budget {
    pub(crate) fuel: u64,
    pub(crate) memory: u64,
    pub(crate) deadline: Instant,
}

/// An answer, and what it took.
pub(crate) struct Run<T> {
    pub(crate) answer: Result<T, Fault>,
    pub(crate) fuel: u64,
    pub(crate) memory: u64,
    pub(crate) log: String,
}

impl Sandbox {
    /// Returns the manifest as JSON.
    pub(crate) fn describe(&self, guest: &Guest, settings: &str, budget: Budget) -> Run<String> {
        self.call(guest, None, Access::default(), budget, |policy, store| {
            let manifest = policy.call_describe(store, &settings.to_owned())?.map_err(guest_error)?;
            check_size(manifest.len())?;
            Ok(manifest)
        })
    }

    pub(crate) fn evaluate(
        &self,
        guest: &Guest,
        subject: &Arc<Subject>,
        settings: &str,
        access: Access,
        budget: Budget,
    ) -> Run<Decision> {
        self.call(guest, Some(Arc::clone(subject)), access, budget, |policy, store| {
            // The store holds the one event, so the handle needs no meaning.
            let answer =
                policy.call_evaluate(store, Resource::new_own(0), &settings.to_owned())?.map_err(guest_error)?;
            Ok(decision(answer)?)
        })
    }

    fn call<T>(
        &self,
        guest: &Guest,
        subject: Option<Arc<Subject>>,
        access: Access,
        budget: Budget,
        export: impl FnOnce(&Policy, &mut Store<State>) -> wasmtime::Result<T>,
    ) -> Run<T> {
        let state = State {
            subject,
            access,
            deadline: budget.deadline,
            limiter: Limiter::new(budget.memory),
            log: Log::default(),
            table: ResourceTable::new(),
            opened: Vec::new(),
        };
        // It outlives the store, which holds the instance.
        let slot = self.slots.take(budget.deadline);
        let mut store = Store::new(guest.0.engine(), state);
        store.limiter(|state| &mut state.limiter);
        store.set_hostcall_fuel(MAX_TRANSFER_BYTES);
        store.set_epoch_deadline(1);
        store.epoch_deadline_callback(|store| store.data().remaining().map(|_| UpdateDeadline::Continue(1)));

        // The embedder's thread may have too little stack for a guest to overflow its share safely.
        let stack = GUEST_STACK_BYTES + HOST_STACK_BYTES;
        let answer = stacker::maybe_grow(stack, 2 * stack, || {
            store.set_fuel(budget.fuel)?;
            slot.as_ref().map_err(Fault::clone)?;
            let _ticking = self.ticker.keep_ticking().map_err(|error| Fault::Unavailable(error.to_string()))?;
            store.data().remaining()?;
            let policy = guest.0.instantiate(&mut store)?;
            export(&policy, &mut store)
        });
        let fuel = budget.fuel.saturating_sub(store.get_fuel().unwrap_or(0));
        let state = store.into_data();
        Run {
            answer: answer.map_err(|error| fault(&error)),
            fuel,
            memory: state.limiter.used(),
            log: state.log.into_text(),
        }
    }
}

fn fault(error: &wasmtime::Error) -> Fault {
    match Fault::of(error) {
        // wasmtime has no public type for this error.
        Fault::Trap(message) if message.contains("hostcalls") => {
            Fault::Malformed(format!("it handed over more than {} MiB at once", MAX_TRANSFER_BYTES >> 20))
        }
        fault => fault,
    }
}

fn check_size(bytes: usize) -> Result<(), Fault> {
    if bytes > MAX_TEXT_BYTES {
        return Err(Fault::Malformed(format!("it has {bytes} bytes of text, and the limit is {MAX_TEXT_BYTES}")));
    }
    Ok(())
}

fn guest_error(message: String) -> Fault {
    check_size(message.len()).err().unwrap_or(Fault::Error(message))
}

fn decision(answer: bindings::Decision) -> Result<Decision, Fault> {
    check_size([&answer.rule, &answer.reason, &answer.context].into_iter().flatten().map(String::len).sum())?;
    let mut decision = Decision::abstain();
    decision.verdict = match answer.verdict {
        bindings::Verdict::Abstain => Verdict::Abstain,
        bindings::Verdict::Allow => Verdict::Allow,
        bindings::Verdict::Ask => Verdict::Ask,
        bindings::Verdict::Defer => Verdict::Defer,
        bindings::Verdict::Deny => Verdict::Deny,
    };
    if let Some(extra) = answer.extra {
        decision.extra =
            crate::protocol::json::from_str(&extra).map_err(|error| Fault::Malformed(format!("`extra`: {error}")))?;
    }
    (decision.rule, decision.reason, decision.context) = (answer.rule, answer.reason, answer.context);
    Ok(decision)
}
