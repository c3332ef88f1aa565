//! Fits a decision to what its agent honours, and sends it.

use serde_json::Value;

use super::answer::Answer;
use super::dialect::{Dialect, NativeEvent, Power, Translation};
use super::{Agent, EMBEDDED};
use crate::protocol::{Decision, Event, EventKind, Extra, Reply, Role, Verdict, joined};

/// Replaces what the event's agent would ignore with the next safe answer. Doing it twice changes nothing.
///
/// `defer` becomes `ask` unless somebody can resume the run, and `ask` becomes `deny` where it isn't honoured.
/// A rewrite that wouldn't be applied becomes `deny`, as does a halt before an action. Feedback on what can't be
/// blocked becomes context for the model, or else a message for the user.
pub fn lower(event: &Event, decision: Decision) -> Decision {
    let dialect = Agent::of(event).0;
    let mut decision = decision.lowered(event.kind());
    match &dialect.translation {
        Some(translation) => {
            let native = native_event(translation, event);
            fit_rewrite(dialect, native, event, &mut decision);
            fit_output(dialect, event, &mut decision);
            deny_unasked(event, &mut decision);
            fit(dialect, native, event.kind(), decision)
        }
        None if event.origin().agent == EMBEDDED => {
            decision.verdict = decision.verdict.lowered(|verdict| verdict != Verdict::Defer);
            deny_unasked(event, &mut decision);
            decision
        }
        None => {
            // A subagent's call can't be resumed, and an interactive session ignores `defer`.
            let resumable = event.origin().headless == Some(true) && event.text("agent_id").is_none();
            decision.verdict = decision.verdict.lowered(|verdict| verdict != Verdict::Defer || resumable);
            decision
        }
    }
}

fn deny_unasked(event: &Event, decision: &mut Decision) {
    if event.origin().headless == Some(true) && matches!(decision.verdict, Verdict::Ask | Verdict::Defer) {
        decision.deny_because("This needs a person's approval, and nobody is there to ask.");
        decision.extra.updated_input = None;
    }
}

/// The reply that makes the event's agent carry out `decision`, once it is [`lower`]ed.
pub fn encode(event: &Event, decision: &Decision) -> Reply {
    let dialect = Agent::of(event).0;
    let decision = lower(event, decision.clone());
    let Some(translation) = &dialect.translation else { return Reply::encode(event.kind(), &decision) };
    let input = decision.extra.updated_input.as_ref().and_then(|updated| dialect.native_input(event, updated));
    (translation.reply)(&Answer::new(native_event(translation, event), decision, input))
}

pub(super) fn refuse(dialect: &Dialect, event_hint: Option<&str>, message: &str, output: Option<Value>) -> Reply {
    let decision = |kind: EventKind, can_replace: bool| match kind.role() {
        Role::Gate => Decision::deny(message),
        _ => {
            let updated_output = output.clone().filter(|_| can_replace);
            let extra = Extra { user_message: Some(message.into()), updated_output, ..Extra::default() };
            Decision { extra, ..Decision::default() }
        }
    };
    let reply = event_hint.and_then(|name| {
        let kind = Some(EventKind::from_name(name)).filter(|kind| *kind != EventKind::Unknown);
        let Some(translation) = &dialect.translation else {
            return kind.map(|kind| Reply::encode(kind, &decision(kind, kind == EventKind::PostToolUse)));
        };
        let unlisted = kind.filter(|kind| kind.role() != Role::Gate).map(|kind| NativeEvent::new("", kind, &[]));
        let native = translation.event(name).or(unlisted)?;
        let decision = fit(dialect, native, native.kind, decision(native.kind, native.can(Power::ReplaceOutput)));
        Some((translation.reply)(&Answer::new(native, decision, None)))
    });
    // The one block that every agent obeys before a tool call.
    reply.unwrap_or_else(|| Reply {
        stdout: String::new(),
        ..Reply::encode(EventKind::Unknown, &Decision::deny(message))
    })
}

fn native_event(translation: &Translation, event: &Event) -> NativeEvent {
    let sent = event.raw().get("hook_event_name").and_then(|name| translation.event(name.as_str()?));
    sent.or_else(|| translation.event(event.name())).unwrap_or(NativeEvent::new("", event.kind(), &[]))
}

/// Whether a hook can replace this call's output. Before the call, that is the output of one that succeeds.
pub(crate) fn can_replace_output(event: &Event) -> bool {
    let (before, tool) = (event.kind().is_tool_gate(), event.tool_name().unwrap_or_default());
    let Some(translation) = &Agent::of(event).0.translation else {
        // What a monitor or a skill's inline command prints reaches the model by no tool's result.
        let unseen = tool == "Monitor" || event.kind() == EventKind::PreSkillShellCommand;
        return if before { !unseen } else { event.kind() == EventKind::PostToolUse };
    };
    let after = if before { translation.event("PostToolUse") } else { Some(native_event(translation, event)) };
    after.is_some_and(|after| {
        after.can(Power::ReplaceOutput) || (after.can(Power::ReplaceMcpOutput) && tool.starts_with("mcp__"))
    })
}

fn fit_rewrite(dialect: &Dialect, native: NativeEvent, event: &Event, decision: &mut Decision) {
    let Some(updated) = decision.extra.updated_input.take() else { return };
    if !event.kind().is_tool_gate() || decision.verdict == Verdict::Deny {
        return;
    }
    if native.can(Power::Rewrite) && dialect.native_input(event, &updated).is_some() {
        decision.extra.updated_input = Some(updated);
    } else {
        let title = dialect.title;
        decision
            .deny_because(&format!("A policy would change this call, which {title} can't do. It wanted: {updated}"));
    }
}

fn fit_output(dialect: &Dialect, event: &Event, decision: &mut Decision) {
    let (title, extra) = (dialect.title, &mut decision.extra);
    let can = !event.kind().is_tool_gate() && can_replace_output(event);
    if !can && extra.updated_output.take().or(extra.updated_mcp_output.take()).is_some() {
        let notice =
            format!("A policy would replace this tool's output, which {title} can't do: the model saw the original.");
        extra.user_message = joined(extra.user_message.take(), Some(notice));
    }
}

fn fit(dialect: &Dialect, native: NativeEvent, kind: EventKind, mut decision: Decision) -> Decision {
    let title = dialect.title;
    if let Some(halt) = decision.extra.halt.take_if(|_| !native.can(Power::Halt)) {
        match kind.role() {
            Role::Gate => decision.deny_because(&halt),
            Role::Continuation => (decision.verdict, decision.context) = (Verdict::Abstain, None),
            Role::Observer => {}
        }
        decision.extra.user_message = joined(decision.extra.user_message.take(), Some(halt));
    }

    match decision.verdict {
        Verdict::Allow if !native.can(Power::Allow) => decision.verdict = Verdict::Abstain,
        Verdict::Ask | Verdict::Defer if native.can(Power::Ask) => decision.verdict = Verdict::Ask,
        Verdict::Ask | Verdict::Defer => {
            decision
                .deny_because(&format!("This needs a person's approval, which a hook can't ask for here in {title}."));
        }
        _ => {}
    }

    if !native.can(Power::Context) {
        // On a stop, context is a reason to keep working.
        if matches!(kind, EventKind::Stop | EventKind::SubagentStop) && decision.context.is_some() {
            decision.verdict = Verdict::Deny;
        }
        if let Some(context) = decision.context.take().filter(|_| decision.verdict == Verdict::Deny) {
            decision.reason = joined(decision.reason.take(), Some(context));
        }
    }

    // On a gate there is nothing safer than a denial, so that is sent even where it may not work.
    if decision.verdict == Verdict::Deny && !native.can(Power::Deny) && kind.role() != Role::Gate {
        if native.can(Power::Context) {
            decision.verdict = Verdict::Abstain;
            decision.context = joined(decision.reason.take(), decision.context.take());
        } else {
            decision.reason_to_user();
        }
    }

    if decision.verdict == Verdict::Deny {
        decision.extra.updated_input = None;
    }
    decision
}
