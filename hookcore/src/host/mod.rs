//! The front door. An event is given its [`plan`], and then passes through the [`stages`].

mod builder;
mod debug;
mod facts;
mod failure;
mod load;
mod once;
mod outcome;
mod oversight;
mod overview;
mod plan;
mod policy;
mod review;
mod stages;
mod tool_call;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, OnceLock, RwLock};
use std::time::Instant;

pub use self::builder::{BuildError, HostBuilder};
use self::facts::Environment;
pub use self::failure::{Failure, FailureKind};
use self::once::Once;
pub use self::outcome::{Outcome, Report};
use self::oversight::Asked;
pub use self::oversight::{Act, Oversight, Trouble};
pub use self::overview::PolicyInfo;
use self::plan::{Base, Plan, ProjectPlans};
pub use self::policy::{Call, Handler, Policy};
use self::stages::Case;
pub use self::tool_call::ToolCall;
use crate::config::tools::descriptions_for;
use crate::effects::ToolFields;
use crate::engine::Pending;
use crate::protocol::Event;
use crate::sandbox::{Cache, Sandbox, SandboxOptions, Subject};

/// Runs policies on events. Build it once and share it: it is `Send + Sync` and serves any number of projects.
///
/// Evaluating blocks the calling thread. It needs no async runtime and is safe inside one.
pub struct Host {
    base: Base,
    base_plan: Arc<Plan>,
    /// None if projects' config isn't read.
    project_plans: Option<RwLock<ProjectPlans>>,
    cache: Arc<Cache>,
    sandbox: OnceLock<Sandbox>,
    sandbox_options: SandboxOptions,
    once: Once,
    asked: Asked,
    environment: Arc<Environment>,
}

/// How to evaluate one event.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Options {
    /// Change nothing: a policy is ended at its first side effect, and reported as not evaluated.
    pub dry_run: bool,
    /// When the answer is due, whatever the policies' own timeouts. A policy that is cut short has failed.
    pub deadline: Option<Instant>,
    /// Canned answers in place of the real capabilities, for testing a policy.
    pub stand_ins: Option<crate::StandIns>,
    /// Names the hook that the event came through, such as by its command line. A call that sets off several hooks is
    /// then judged once: the others get that decision, with no reports. It needs a data folder.
    pub hook: Option<String>,
    /// See [`ToolCall`] for these.
    approved: bool,
    usual: Option<ToolFields>,
}

impl Options {
    /// Options under which nothing is changed.
    pub fn dry_run() -> Self {
        Self { dry_run: true, ..Self::default() }
    }
}

impl Host {
    /// Starts with no policies.
    pub fn builder() -> HostBuilder {
        HostBuilder::default()
    }

    /// Decides on an event. Whatever goes wrong, a panic included, is in the outcome and fails closed.
    pub fn evaluate(&self, event: &Event) -> Outcome {
        self.evaluate_with(event, &Options::default())
    }

    /// [`Self::evaluate`] for async code, on any runtime.
    pub fn evaluate_async(self: &Arc<Self>, event: &Event) -> Pending<Outcome> {
        let (host, event) = (Arc::clone(self), event.clone());
        Pending::spawn(move || host.evaluate(&event))
    }

    /// Decides on an event, as a dry run or by a deadline.
    pub fn evaluate_with(&self, event: &Event, options: &Options) -> Outcome {
        let tool = descriptions_for(&self.base.layers, event, options.usual.as_ref());
        let subject = Subject::new(event.clone(), Arc::<Environment>::clone(&self.environment), tool);
        let decide = || {
            let plan = self.plan_for(&subject);
            // What a project says of the tool may show that the call reaches into further projects.
            let described = subject.described(descriptions_for(&plan.layers, event, options.usual.as_ref()));
            let plan = described.as_ref().map_or(plan, |subject| self.plan_for(subject));
            Case { host: self, plan: &plan, subject: described.as_ref().unwrap_or(&subject), options }.decide()
        };
        catch_unwind(AssertUnwindSafe(decide)).unwrap_or_else(|panic| {
            let message = format!("The host crashed: {}. Please report this.", failure::panic_text(&*panic));
            let case = Case { host: self, plan: &self.base_plan, subject: &subject, options };
            case.give_up(Failure::new(FailureKind::Host, None, message))
        })
    }
}
