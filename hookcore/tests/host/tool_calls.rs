//! The front door that takes a tool's name and input.

use hookcore::config::Scope;
use hookcore::{Decision, EventKind, Host, HostBuilder, Policy, ToolCall, ToolFields, Verdict};
use serde_json::json;

fn builder() -> HostBuilder {
    let cache = concat!(env!("CARGO_TARGET_TMPDIR"), "/tool-calls");
    Host::builder().cache_dir(cache).tool("shell", ToolFields::default().command("line"))
}

fn shell(line: &str) -> ToolCall {
    ToolCall::new("shell", json!({"line": line})).cwd("/srv/app").session("s1")
}

#[test]
fn a_question_is_settled_by_an_approval_or_by_there_being_nobody() {
    let rules =
        "[policy.rules.settings]\nrules = [{ command = 'deploy', ask = 'Sure?' }, { command = 'drop', deny = 'No.' }]";
    let holds = "[policy.approval.settings]\npresets = ['database-writes']";
    let host = builder().config_text(Scope::User, "/c.toml", format!("{rules}\n{holds}")).build().unwrap();
    for line in ["deploy", "psql -c 'delete from users where id = 1'"] {
        let calls = [shell(line), shell(line).approved(true), shell(line).can_ask(false)];
        assert_eq!(calls.map(|call| host.before(&call).verdict()), [Verdict::Ask, Verdict::Allow, Verdict::Deny]);
    }
    assert_eq!(host.before(&shell("drop").approved(true)).verdict(), Verdict::Deny);
    assert_eq!(host.before(&shell("ls").approved(true)).verdict(), Verdict::Abstain);
}

#[test]
fn a_policy_for_bash_is_asked_about_any_described_shell() {
    let refuse = |call: &hookcore::Call<'_>| Ok(Decision::deny(call.effects().commands[0].program.text.clone()));
    let policy = Policy::native("desk", &[EventKind::PreToolUse], refuse).matcher("Bash");
    let host = builder().policy(policy).build().unwrap();
    let reason = |call: ToolCall| host.before(&call).decision().reason.clone();
    let usual = || ToolFields::default().command("text");
    assert_eq!(reason(shell("ls").usually(usual())).unwrap(), "ls [desk]");
    assert_eq!(reason(ToolCall::new("other", json!({"text": "pwd"})).usually(usual())).unwrap(), "pwd [desk]");
    assert_eq!(reason(ToolCall::new("other", json!({"text": "pwd"}))), None);
}

#[test]
fn what_cannot_be_read_is_denied_and_output_is_masked() {
    let host = builder().default_policies().build().unwrap();
    for call in [ToolCall::new("", json!({})), ToolCall::new("Bash", json!("ls"))] {
        let outcome = host.before(&call);
        assert_eq!((outcome.verdict(), outcome.failures().count()), (Verdict::Deny, 1));
    }
    let project = tempfile::tempdir().unwrap();
    std::fs::write(project.path().join(".env"), "DB_PASSWORD=c0rrect-w0mbat-staple\n").unwrap();
    let call = shell("cat log").cwd(project.path());
    let outcome = host.after(&call, json!({"lines": ["as c0rrect-w0mbat-staple"], "code": 0}));
    assert_eq!(outcome.output(), Some(&json!({"lines": ["as [hidden: DB_PASSWORD]"], "code": 0})));
    assert_eq!(host.after(&call, json!("nothing")).output(), None);
}
