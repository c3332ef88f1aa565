//! What a failure does, by the kind of event.

use hookcore::config::{Mode, OnFailure, Scope};
use hookcore::protocol::Role;
use hookcore::{Call, Decision, EventKind, FailureKind, Host, Policy, Reply, Verdict};
use serde_json::json;

use crate::guest::running;
use crate::{answering, assert_mentions, bash, event, failing, host_of, on_bash};

#[test]
fn every_gate_is_blocked() {
    let host = host_of([failing("broken"), answering("lax", Decision::allow())]);
    for kind in EventKind::ALL.iter().filter(|kind| kind.role() == Role::Gate) {
        let outcome = host.evaluate(&on_bash(kind.name(), "ls"));
        assert_eq!(outcome.verdict(), Verdict::Deny, "{kind:?}");
        assert_mentions(outcome.decision().reason.as_ref().unwrap(), &["`broken`", "it is broken"]);
    }
}

#[test]
fn after_the_fact_it_is_reported_and_blocks_nothing() {
    let host = host_of([failing("broken")]);
    for kind in EventKind::ALL.iter().filter(|kind| kind.role() == Role::Observer) {
        let decision = host.evaluate(&on_bash(kind.name(), "ls")).decision().clone();
        assert_eq!(decision.verdict, Verdict::Abstain, "{kind:?}");
        assert_mentions(decision.extra.user_message.unwrap(), &["it is broken"]);
    }
    assert_mentions(
        host.evaluate(&on_bash("PostToolUse", "ls")).decision().context.as_ref().unwrap(),
        &["it is broken"],
    );
}

#[test]
fn a_stop_is_blocked_once_and_then_let_go() {
    let host = host_of([Policy::bytes("crashing", running("unreachable"))]);
    let stop = |active: bool| host.evaluate(&event("Stop", json!({"stop_hook_active": active}))).decision().clone();
    assert_eq!(stop(false).verdict, Verdict::Deny);
    let second = stop(true);
    assert_eq!(Reply::encode(EventKind::Stop, &second).decode(EventKind::Stop).unwrap().verdict, Verdict::Abstain);
    assert_eq!(second.context, None, "context would send the agent back to work too");
    assert_mentions(second.extra.user_message.unwrap(), &["unchecked", "`crashing`"]);
    assert_eq!(stop(false).verdict, Verdict::Deny, "the next turn's stop is a new one");
}

#[test]
fn events_that_do_not_say_whether_they_repeat_are_blocked_once_across_hosts() {
    let data = tempfile::tempdir().unwrap();
    let verdict = |name: &str, task: &str| {
        let host = Host::builder().data_dir(data.path()).policy(failing("broken")).build().unwrap();
        host.evaluate(&event(name, json!({"task_id": task}))).verdict()
    };
    for name in ["TaskCompleted", "TeammateIdle", "PreCompact"] {
        assert_eq!([verdict(name, "1"), verdict(name, "1")], [Verdict::Deny, Verdict::Abstain], "{name}");
    }
    assert_eq!(verdict("TaskCompleted", "2"), Verdict::Deny);
}

#[test]
fn where_nothing_can_be_remembered_nothing_loops() {
    let not_a_folder = tempfile::NamedTempFile::new().unwrap();
    let host = Host::builder().data_dir(not_a_folder.path()).policy(failing("broken")).build().unwrap();
    assert_eq!(host.evaluate(&event("TaskCompleted", json!({}))).verdict(), Verdict::Abstain);
}

#[test]
fn warning_is_an_opt_out_and_monitoring_changes_nothing() {
    let outcome = host_of([failing("broken").on_failure(OnFailure::Warn)]).evaluate(&bash("ls"));
    assert_eq!(outcome.verdict(), Verdict::Abstain);
    assert_mentions(outcome.decision().extra.user_message.as_ref().unwrap(), &["it is broken"]);

    let watched =
        [failing("broken"), answering("strict", Decision::deny("No."))].map(|policy| policy.mode(Mode::Monitor));
    let outcome = host_of(watched).evaluate(&bash("ls"));
    assert_eq!(*outcome.decision(), Decision::abstain());
    assert_eq!(outcome.failures().count(), 1);
    assert_eq!(outcome.reports()[1].decision, Some(Decision::deny("No.")));
}

#[test]
fn a_panic_is_a_failure() {
    let panicking = Policy::native("rash", &[EventKind::PreToolUse], |_: &Call<'_>| panic!("out of cheese"));
    let outcome = host_of([panicking]).evaluate(&bash("ls"));
    assert_eq!(outcome.verdict(), Verdict::Deny);
    assert_mentions(outcome.failures().next().unwrap(), &["`rash`", "out of cheese"]);
}

#[test]
fn a_broken_config_blocks_tool_calls_but_not_prompts() {
    let prompt = event("UserPromptSubmit", json!({"prompt": "hello"}));
    for (config, kind) in
        [("[policy.x", FailureKind::Config), ("[policy.x]\ncomponent = 'gone.wasm'", FailureKind::Load)]
    {
        let host = Host::builder().config_text(Scope::User, "/etc/none/config.toml", config).build_lazy();
        let call = host.evaluate(&bash("ls"));
        assert_eq!((call.verdict(), call.failures().next().unwrap().kind()), (Verdict::Deny, kind));
        assert_mentions(
            call.decision().reason.as_ref().unwrap(),
            &[&["etc", "none", "config.toml"].join(std::path::MAIN_SEPARATOR_STR)],
        );
        let prompt = host.evaluate(&prompt);
        assert_eq!(prompt.verdict(), Verdict::Abstain);
        assert_mentions(
            prompt.decision().extra.user_message.as_ref().unwrap(),
            &[&["etc", "none", "config.toml"].join(std::path::MAIN_SEPARATOR_STR)],
        );
    }
}
