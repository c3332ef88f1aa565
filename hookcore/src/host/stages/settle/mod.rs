//! What becomes of a merged decision that needs a person: it is held, or settled by what they have said.

mod spend;

use serde_json::{Value, json};

use self::spend::Obstacle;
use super::draft::{Draft, block, tell_user};
use super::judge::{Waivers, query};
use super::save::Saved;
use super::{Case, deliver, record};
use crate::config::{ApprovalsTable, Scope};
use crate::host::{Failure, FailureKind, Report};
use crate::protocol::{Event, Verdict};
use crate::secrets::redact;
use crate::store::approvals::{Answer, Kind, Request, State};

/// Short enough for any channel to carry whole.
const ANNOUNCED_TEXT: usize = 400;

/// A decision on which a person has had their say, or has been asked for it.
pub(super) struct Settled(Draft);

impl Settled {
    pub(super) fn into_draft(self) -> Draft {
        self.0
    }
}

struct Settlement<'a> {
    case: Case<'a>,
    config: &'a ApprovalsTable,
    event: &'a Event,
    draft: &'a mut Draft,
}

impl Saved {
    pub(super) fn settle(self, case: Case<'_>) -> Settled {
        let mut draft = self.into_draft();
        if case.options.approved && matches!(draft.verdict(), Verdict::Ask | Verdict::Defer) {
            let decision = &mut draft.decision;
            (decision.verdict, decision.rule, decision.reason) =
                (Verdict::Allow, None, Some("A person approved this call.".into()));
        }
        let Some(config) = case.oversight().config().filter(|_| case.is_live_gate()) else { return Settled(draft) };
        let waivers = std::mem::take(&mut draft.waivers);
        match (Settlement { case, config, event: case.event(), draft: &mut draft }).run(waivers) {
            Ok(Some(notice)) => announce(case, &notice, &mut draft),
            Ok(None) => {}
            Err(Obstacle::Log(error)) => record::block_unlogged(&mut draft, &error),
            Err(Obstacle::TooLate) => {
                block(&mut draft.decision, "Blocked, because the hook ran out of time. The approval is kept.".into());
            }
            Err(Obstacle::Store(error)) => {
                let message = format!("Approvals are unavailable: {error}.");
                block(&mut draft.decision, format!("Blocked, because this needs a person's approval. {message}"));
                draft.problems.push(Failure::new(FailureKind::Host, None, message));
            }
        }
        Settled(draft)
    }
}

/// Tells the `notify` channels, by way of an event made up for them.
fn announce(case: Case<'_>, notice: &str, draft: &mut Draft) {
    let (call, mut notice) = (case.event(), notice.to_owned());
    case.subject.mask(&mut notice);
    let Ok(mut event) = Event::from_value(json!({
        "hook_event_name": "Notification",
        "notification_type": "approval_requested",
        "session_id": call.session_id(),
        "transcript_path": call.text("transcript_path").unwrap_or_default(),
        "cwd": call.cwd(),
        "title": "Approval needed",
        "message": notice,
    })) else {
        return;
    };
    event.origin_mut().agent.clone_from(&call.origin().agent);
    event.origin_mut().session_dir.clone_from(&call.origin().session_dir);
    let announcement = Case { subject: &case.subject.with_event(event), ..case };
    for report in announcement.judge_by(|entry| entry.name == "notify").reports {
        let said = report.decision.and_then(|decision| decision.extra.user_message);
        if let Some(trouble) = said.or(report.failure.map(|failure| format!("hookcli: {failure}"))) {
            tell_user(&mut draft.decision, trouble);
        }
    }
}

impl Settlement<'_> {
    /// Returns what to announce, if this call opened a request that somebody should hear of.
    fn run(&mut self, waivers: Waivers) -> Result<Option<String>, Obstacle> {
        if let Some(pause) = waivers.pause {
            let waived = self.draft.reports.iter().filter(|report| report.waived).map(|report| report.policy.as_str());
            let waived = waived.collect::<Vec<_>>().join(", ");
            self.tell(&format!("the guards are paused until {}, so {waived} did not stop this.", pause.until));
            self.draft.paused_by = Some(pause.by);
        }
        if self.draft.verdict() == Verdict::Deny {
            match waivers.standing {
                Some(Ok(request)) => self.offer(request),
                Some(Err(error)) => self.tell(&format!("this block has no id to approve: {error}.")),
                None => {}
            }
            return Ok(None);
        }

        let is_managed = |report: &Report| report.scope == Scope::Managed;
        let asks_stand = waivers.lifted.is_empty() || self.draft.decided_by().any(is_managed);
        let needs_person =
            self.draft.verdict() == Verdict::Defer || (self.draft.verdict() == Verdict::Ask && asks_stand);
        if needs_person {
            let notice = self.consult()?;
            if self.honoured(self.draft.verdict()) > Verdict::Ask {
                return Ok(notice);
            }
        }
        for lifted in &waivers.lifted {
            match spend::consult(self.case, lifted)?.request.filter(|request| request.state == State::Used) {
                Some(request) if needs_person => drop(self.draft.request.get_or_insert(request)),
                Some(request) => self.allow(request),
                None => {
                    block(&mut self.draft.decision, "The approval of this call was already used, or withdrawn.".into());
                    break;
                }
            }
        }
        Ok(None)
    }

    /// Settles an `ask` or a `defer` by its request, where it should have one.
    fn consult(&mut self) -> Result<Option<String>, Obstacle> {
        if self.event.session_id().is_empty() {
            // Nothing could tie an approval to this call, and nobody could resume it.
            self.draft.decision.verdict = Verdict::Ask;
            return Ok(None);
        }
        let resumable = self.honoured(Verdict::Defer) == Verdict::Defer;
        let held = self.draft.verdict() == Verdict::Defer || (resumable && self.config.headless_asks);
        let refused = self.honoured(self.draft.verdict()) == Verdict::Deny;
        if !(held || (refused && self.config.allow_override)) {
            return Ok(None);
        }
        let rewritten = self.draft.decision.extra.updated_input.clone().map(|input| self.event.with_tool_input(input));
        let event = rewritten.as_ref().unwrap_or(self.event);
        let mut query = query(self.config, event, if held { Kind::Held } else { Kind::Blocked }, &self.draft.reports);
        // At a prompt the person answers there, unless they already have.
        query.open = resumable || refused;
        query.call.resume = resumable.then(|| resume_command(event));

        let Answer { request: Some(request), opened } = spend::consult(self.case, &query)? else { return Ok(None) };
        let notice = (opened && held).then(|| self.notice(&request));
        match request.state {
            State::Used => {
                self.return_to_folder(&request, event);
                self.allow(request);
            }
            State::Denied => {
                let by = request.by.as_deref().unwrap_or("A person");
                let why = request.note.as_ref().map_or_else(|| ".".into(), |note| format!(": {note}"));
                block(
                    &mut self.draft.decision,
                    format!("{by} denied this call{why}\nDo not try it again in another form."),
                );
                self.draft.request = Some(request);
            }
            _ if resumable => {
                self.draft.decision.verdict = Verdict::Defer;
                self.tell(&format!("this call is held for approval.\n{}", self.notice(&request)));
                self.draft.request = Some(request);
            }
            _ if refused => self.offer(request),
            _ => {}
        }
        Ok(notice)
    }

    fn honoured(&self, verdict: Verdict) -> Verdict {
        deliver::honoured(self.event, verdict)
    }

    fn tell(&mut self, message: &str) {
        tell_user(&mut self.draft.decision, format!("hookcli: {message}"));
    }

    /// The id goes to the user alone: it is of no use to the model.
    fn offer(&mut self, request: Request) {
        if request.state == State::Pending {
            let approve = self.command_to("approve", &request);
            self.tell(&format!("to let this through once, run `{approve}` and have it tried again."));
        }
        self.draft.request = Some(request);
    }

    /// The person's shell may lack the variable that chose the hook's data folder.
    fn command_to(&self, act: &str, request: &Request) -> String {
        let folder = self.case.oversight().unusual_data_dir().map(|folder| shell_quote(&folder.to_string_lossy()));
        let option = folder.map(|folder| format!(" --data-dir {folder}")).unwrap_or_default();
        format!("hookcli approvals {act} {}{option}", request.id)
    }

    fn allow(&mut self, request: Request) {
        let decision = &mut self.draft.decision;
        let reason = format!("Approved by {} (request {}).", request.by.as_deref().unwrap_or("a person"), request.id);
        (decision.verdict, decision.rule, decision.reason) = (Verdict::Allow, None, Some(reason));
        self.draft.request = Some(request);
    }

    /// A resumed session starts over in its first folder, whatever `cd` came before. The command must still run
    /// where the person was told it would.
    fn return_to_folder(&mut self, request: &Request, event: &Event) {
        let Some(mut input) = event.tool_input().filter(|_| request.call.cwd != event.cwd()).cloned() else { return };
        if let (Some("Bash" | "Monitor"), Some(Value::String(command))) = (event.tool_name(), input.get_mut("command"))
        {
            *command = format!("cd -- {} && {{\n{command}\n}}", shell_quote(&request.call.cwd));
            self.draft.decision.extra.updated_input = Some(input);
        }
    }

    fn notice(&self, request: &Request) -> String {
        let call = &request.call;
        let one_line = |text: &str| redact(text, ANNOUNCED_TEXT).replace(char::is_control, " ");
        let mut notice = format!("{}: {}\n{}\n", call.tool, one_line(&call.text), one_line(&call.reason));
        let [approve, deny] = ["approve", "deny"].map(|act| self.command_to(act, request));
        notice += &format!("Approve: {approve}\nDeny: {deny} --reason WHY");
        if let Some(page) = self.config.url.as_ref().filter(|url| url.starts_with("http")) {
            notice += &format!("\nOr decide at {}", one_line(page));
        }
        if let Some(resume) = &call.resume {
            notice += &format!("\nThen resume: {resume}");
        }
        notice
    }
}

fn shell_quote(word: &str) -> String {
    // Only a NUL can't be quoted, and no path holds one.
    shlex::try_quote(word).map_or_else(|_| "/dev/null".into(), String::from)
}

/// Only Claude Code can be resumed. It looks for the session, and the project's hooks, from where it is started.
fn resume_command(event: &Event) -> String {
    let folder = event.origin().session_dir.as_ref().map_or(event.cwd().into(), |folder| folder.to_string_lossy());
    let mode = event.text("permission_mode").map(|mode| format!(" --permission-mode {}", shell_quote(mode)));
    format!(
        "cd {} && claude -p --resume {}{}",
        shell_quote(&folder),
        shell_quote(event.session_id()),
        mode.unwrap_or_default()
    )
}
