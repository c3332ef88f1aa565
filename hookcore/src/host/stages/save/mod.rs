//! Keeps what a call would destroy. It comes before `settle`, so that a question raised here is held like any other.

mod aftermath;
mod gather;
mod keep;
mod targets;
mod wording;

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use self::aftermath::Note;
use self::gather::Gap;
use self::keep::{Keeper, Kept};
use self::targets::{Reach, Risk, Targets, is_temporary};
use super::Case;
use super::draft::{Draft, attributed, lines, tell_user};
use super::judge::allowances::{self, Cover};
use super::merge::Merged;
use crate::host::{Host, Report};
use crate::protocol::{Decision, EventKind, Verdict};
use crate::sandbox::Subject;
use crate::store::Time;
use crate::store::audit::summarize;
use crate::store::snapshots::Snapshots;

/// The question is reported as this policy's, by this rule.
const NAME: (&str, &str) = ("undo", "unsaved");
/// Left for the stages that follow.
const RESERVE: Duration = Duration::from_secs(1);
/// The least time that must be left for a pruning, and the most that is spent on looking at what a call did.
const CHORE_TIME: Duration = Duration::from_secs(5);

/// A decision that can be followed without loss, or that asks.
pub(super) struct Saved(Draft);

impl Saved {
    pub(super) fn into_draft(self) -> Draft {
        self.0
    }
}

impl Host {
    /// The snapshots in the data folder, if there is one.
    #[doc(hidden)] // Shared with hookcli; not part of the API.
    pub fn snapshots(&self) -> Option<Snapshots> {
        Some(Snapshots::in_data_dir(self.environment.data_dir.as_deref()?, self.base_plan.config.undo.limits()))
    }
}

impl Merged {
    pub(super) fn save(self, case: Case<'_>) -> Saved {
        let mut draft = self.into_draft();
        if let Some((store, data_dir)) =
            case.host.environment.snapshots.as_ref().zip(case.host.environment.data_dir.as_deref())
        {
            let stage = Stage { case, store, data_dir };
            match case.event().kind() {
                EventKind::PostToolUse | EventKind::PostToolUseFailure => stage.after_call(&mut draft),
                // Only an `allow` is an answer to it, and that must not answer our own question.
                EventKind::PermissionRequest if draft.verdict() != Verdict::Allow => {}
                kind if kind.is_tool_gate() && draft.verdict() != Verdict::Deny => stage.before_call(&mut draft),
                _ => {}
            }
        }
        Saved(draft)
    }
}

/// What a call would destroy and no snapshot could take. Nothing is saved.
pub(in crate::host) fn unsaved(store: &Snapshots, data_dir: &Path, subject: &Subject) -> Vec<PathBuf> {
    let data_dir = crate::effects::real_path(data_dir);
    let mut keeper = Keeper::new(store, subject.workspace(), &data_dir, Instant::now() + RESERVE, true);
    let targets = Targets::of(subject);
    keeper.save_named(&targets);
    let unsure = targets.targets.into_iter().filter(|it| it.risk == Risk::Precaution && it.reach != Reach::Uncommitted);
    keeper.into_gaps().into_iter().map(|gap| gap.path).chain(unsure.map(|target| target.path)).collect()
}

struct Stage<'a> {
    case: Case<'a>,
    store: &'a Snapshots,
    data_dir: &'a Path,
}

impl Stage<'_> {
    fn deadline(&self, longest: Duration) -> Instant {
        let own = Instant::now() + longest;
        self.case.options.deadline.map_or(own, |due| own.min(due.checked_sub(RESERVE).unwrap_or(due)))
    }

    fn before_call(&self, draft: &mut Draft) {
        let Case { subject, options, .. } = self.case;
        let rewritten = draft.decision.extra.updated_input.clone();
        let rewritten = rewritten.map(|input| subject.with_event(subject.event.with_tool_input(input)));
        let call = rewritten.as_ref().unwrap_or(subject);
        let (event, effects, workspace) = (&call.event, call.effects(), call.workspace());
        let deadline = self.deadline(self.store.limits.timeout);
        let targets = Targets::of(call);
        if targets.targets.is_empty() {
            return;
        }

        let data_dir = crate::effects::real_path(self.data_dir);
        let mut keeper = Keeper::new(self.store, workspace, &data_dir, deadline, options.dry_run);
        keeper.save_named(&targets);
        if event.kind() == EventKind::PermissionRequest {
            if keeper.into_gaps().iter().any(|gap| gap.risk == Risk::Certain) {
                let decision = &mut draft.decision;
                (decision.verdict, decision.rule, decision.reason) = (Verdict::Abstain, None, None);
            }
            return;
        }
        if !options.dry_run {
            keeper.take_precautions(&targets);
        }
        let Kept { snapshot, has_copies, gaps } = keeper.finish(|| match event.tool_name() {
            Some(tool) if event.tool_input().is_none_or(|input| input.get("command").is_none()) => {
                format!("{tool} {}", summarize(event))
            }
            _ => summarize(event),
        });
        let (certain, mut others): (Vec<_>, Vec<_>) = gaps.into_iter().partition(|gap| gap.risk == Risk::Certain);
        others.retain(|gap| !is_temporary(&gap.path, workspace));
        if !certain.is_empty() {
            self.ask(&certain, draft);
        }
        if !others.is_empty() && !options.dry_run {
            self.warn(&others, draft);
        }

        // Neither chore changes what is saved, so neither may stand in the call's way.
        let Some(snapshot) = snapshot else { return };
        if let Some(note) = has_copies.then(|| Note::of(snapshot, event, effects, &targets.moved)).flatten() {
            self.store.leave_note(&aftermath::key(event), &note).ok();
        }
        if options.deadline.is_none_or(|due| Instant::now() + CHORE_TIME < due) {
            self.store.prune_if_due(Time::now()).ok();
        }
    }

    fn ask(&self, gaps: &[Gap], draft: &mut Draft) {
        let (policy, rule) = NAME;
        let mut question = Decision::ask(wording::question(gaps, self.case.subject.workspace()));
        question.rule = Some(rule.into());
        let reason = attributed(policy, &question);
        let mut report = Report::of_host(policy, question);
        report.waived = matches!(allowances::cover(self.case.plan, &report, self.case.subject), Cover::Whole);
        draft.waivers.apply_pause(self.case.oversight(), &mut report);
        if !report.waived {
            let decision = &mut draft.decision;
            if decision.verdict < Verdict::Ask {
                (decision.verdict, decision.rule, decision.reason) = (Verdict::Ask, Some(rule.into()), None);
            }
            decision.reason = lines(decision.reason.take().into_iter().chain([reason]));
        }
        draft.reports.push(report);
    }

    /// Once in each session, for each cause.
    fn warn(&self, gaps: &[Gap], draft: &mut Draft) {
        let Case { host, subject, .. } = self.case;
        let cause = gaps.first().map(|gap| format!("{:?} {}", gap.risk, gap.why)).unwrap_or_default();
        if host.once.first_time(&format!("unsaved {} {cause}", subject.event.session_id())).unwrap_or(true) {
            tell_user(&mut draft.decision, wording::warning(gaps, subject.workspace()));
        }
    }

    fn after_call(&self, draft: &mut Draft) {
        let Case { subject, options, .. } = self.case;
        let note = (!options.dry_run).then(|| self.store.take_note::<Note>(&aftermath::key(&subject.event))).flatten();
        if let Some(loss) = note.and_then(|it| it.follow_up(self.store, subject.workspace(), self.deadline(CHORE_TIME)))
        {
            let folder = self.case.oversight().unusual_data_dir().map(Path::to_string_lossy);
            let option = folder.and_then(|folder| Some(format!(" --data-dir {}", shlex::try_quote(&folder).ok()?)));
            tell_user(&mut draft.decision, wording::way_back(&loss, subject.workspace(), &option.unwrap_or_default()));
        }
    }
}
