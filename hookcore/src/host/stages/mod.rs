//! The way of an event. Each stage takes the type that the one before it gives, so none can be skipped.
//!
//! | Stage | Gives | Does |
//! |---|---|---|
//! | [`screen`] | `Screened` | Hides secrets in the event, before any policy reads it |
//! | [`judge`] | `Hearing` | Asks the policies |
//! | [`merge`] | `Merged` | Makes one decision of their answers, and fails closed |
//! | [`save`] | `Saved` | Keeps what the call would destroy |
//! | [`settle`] | `Settled` | Holds the call for a person, or follows what they have said |
//! | [`mask`] | `Masked` | Replaces the output, and makes what leaves the host safe to show |
//! | [`record`] | `Recorded` | Writes the audit log |
//! | [`deliver`] | [`Outcome`] | Lowers the decision to what the agent honours |
//!
//! Only an event that another of our hooks has just taken this way is spared it: see [`repeat`].

mod deliver;
mod draft;
mod judge;
mod mask;
mod merge;
mod record;
mod repeat;
mod save;
mod screen;
mod settle;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use self::judge::Hearing;
pub(super) use self::save::unsaved;
use super::facts::hook_settings;
use super::{Failure, Host, Options, Outcome, Oversight, Plan};
use crate::protocol::{Event, Role};
use crate::sandbox::Subject;

/// One event on its way: what every stage may look at, and none can change.
#[derive(Clone, Copy)]
pub(super) struct Case<'a> {
    pub(super) host: &'a Host,
    pub(super) plan: &'a Plan,
    pub(super) subject: &'a Arc<Subject>,
    pub(super) options: &'a Options,
}

impl<'a> Case<'a> {
    pub(super) fn decide(self) -> Outcome {
        if let Some(data_dir) = self.host.environment.data_dir.as_deref().filter(|_| !self.options.dry_run) {
            hook_settings::remember(self.subject, data_dir);
        }
        self.once_for_all_hooks(|| {
            let screened = self.screen();
            let case = Case { subject: &screened.subject, ..self };
            case.judge().merge(case).save(case).settle(case).mask(case, &screened).record(case).deliver(case)
        })
    }

    /// The outcome after a crash. It passes as few stages as it can, since any of them may be what crashed.
    pub(super) fn give_up(self, failure: Failure) -> Outcome {
        let hearing = Hearing { problems: vec![failure], ..Hearing::default() };
        let mut draft = hearing.merge(self).into_draft();
        catch_unwind(AssertUnwindSafe(|| mask::withhold(self.event(), &mut draft.decision))).ok();
        if !self.options.dry_run {
            catch_unwind(AssertUnwindSafe(|| record::log(self.oversight(), self.event(), &mut draft))).ok();
        }
        deliver::outcome(self.event(), draft)
    }

    fn event(self) -> &'a Event {
        &self.subject.event
    }

    fn oversight(self) -> &'a Oversight {
        self.host.oversight_of(self.plan)
    }

    /// Whether an action waits on the answer, and will really happen.
    fn is_live_gate(self) -> bool {
        self.event().kind().role() == Role::Gate && !self.options.dry_run
    }
}
