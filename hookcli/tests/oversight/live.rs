//! Under the real Claude Code.

use serde_json::{Value, json};

use crate::support::real_client::{self, allowing, bash, hookcli};

const HOLD: &str = "[policy.approval.settings]\ncommands = ['touch deployed']";

fn held_and_then(decision: &str) -> Value {
    let hookcli = hookcli();
    let id = format!("$({hookcli} approvals list --json | jq -r '.[0].id')");
    real_client::run(&json!({
        "files": {"{{HOME}}/.config/hookcli/config.toml": HOLD},
        "before": format!("git init -q && {hookcli} init --agent claude"),
        "args": allowing("Bash"),
        "turns": [bash("touch deployed")],
        "resumes": [
            {"before": "test ! -e deployed"},
            {"before": format!("test ! -e deployed && {hookcli} approvals {decision} {id} --reason 'Ask again on Monday.'")},
            {"prompt": "anything else?", "before": format!("{hookcli} replay --json > replayed.json && {hookcli} log verify")},
        ],
    }))
}

fn stop_reasons(report: &Value) -> Vec<&str> {
    report["runs"]
        .as_array()
        .unwrap()
        .iter()
        .take(3)
        .map(|run| run["result"]["stop_reason"].as_str().unwrap())
        .collect()
}

#[test]
#[ignore = "needs Claude Code"]
fn a_held_call_runs_after_approve_and_resume() {
    let report = held_and_then("approve");
    assert_eq!(stop_reasons(&report), ["tool_deferred", "tool_deferred", "end_turn"], "{report:#}");
    assert!(report["files_changed"].get("deployed").is_some(), "{report:#}");
    let replayed: Value = serde_json::from_str(report["files_changed"]["replayed.json"].as_str().unwrap()).unwrap();
    assert_eq!(
        (&replayed["changes"][0]["summary"], &replayed["changes"][0]["then"]),
        (&json!("touch deployed"), &json!("ran"))
    );
}

#[test]
#[ignore = "needs Claude Code"]
fn after_deny_and_resume_the_model_hears_why() {
    let report = held_and_then("deny");
    assert_eq!(stop_reasons(&report), ["tool_deferred", "tool_deferred", "end_turn"], "{report:#}");
    assert!(report["files_changed"].get("deployed").is_none());
    assert!(report["calls"][0]["model_was_told"].as_str().unwrap().contains("Ask again on Monday."), "{report:#}");
}

#[test]
#[ignore = "needs Claude Code"]
fn an_http_hook_on_serve_blocks_and_a_wrong_token_fails_closed() {
    let hookcli = hookcli();
    let hook = |token: &str| json!([{"type": "http", "url": "http://127.0.0.1:7411/hook", "headers": {"Authorization": format!("Bearer {token}")}}]);
    let groups = json!([{"matcher": "Bash", "hooks": hook("a-token-for-this-test")}, {"matcher": "Write", "hooks": hook("wrong")}]);
    let report = real_client::run(&json!({
        "files": {"{{HOME}}/tokens.toml": "[[token]]\nname = 'hook'\nscope = 'hook'\nsecret = 'a-token-for-this-test'"},
        "before": format!(
            "git init -q; {hookcli} serve --tokens ~/tokens.toml >~/serve.log 2>&1 & \
             until grep -q -e Listening -e hookcli: ~/serve.log; do sleep 0.1; done"
        ),
        "settings": {"hooks": {"PreToolUse": groups}},
        "args": allowing("Bash,Write"),
        "turns": [
            bash("touch denied; git push --force nowhere main"),
            bash("touch ordinary"),
            {"tool": "Write", "input": {"file_path": "{{PROJECT}}/unjudged", "content": "x"}},
        ],
    }));
    assert_eq!(report["files_changed"].as_object().unwrap().keys().collect::<Vec<_>>(), ["ordinary"], "{report:#}");
    assert!(report["calls"][0]["model_was_told"].as_str().unwrap().contains("pull request"));
}

#[test]
#[ignore = "needs Claude Code and Chromium"]
fn a_call_that_is_approved_on_the_page_runs_on_resume() {
    let hookcli = hookcli();
    let report = real_client::run(&json!({
        "files": {
            "{{HOME}}/.config/hookcli/config.toml": HOLD,
            "{{HOME}}/approve.sh": include_str!("approve-in-browser.sh"),
        },
        "before": format!("git init -q && {hookcli} init --agent claude"),
        "args": allowing("Bash"),
        "turns": [bash("touch deployed")],
        "resumes": [{"before": format!("test ! -e deployed && sh ~/approve.sh {hookcli}")}],
    }));
    assert_eq!(stop_reasons(&report), ["tool_deferred", "end_turn"], "{report:#}");
    assert!(report["files_changed"].get("deployed").is_some(), "{report:#}");
}
