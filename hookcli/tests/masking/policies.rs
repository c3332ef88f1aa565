//! Policies never see a value, can't send one, and replace output one after another.

use serde_json::json;

use crate::support::Home;
use crate::{MARKER, PASSWORD, after, after_bash, project, replaced};

fn handler(name: &str, on: &str, command: &str) -> String {
    format!("[policy.{name}]\non = '{on}'\nhandler = {{ type = 'command', command = {} }}\n", json!(command))
}

/// A handler that answers with the output that it was given, after a `sed` script.
fn replacer(home: &Home, name: &str, script: &str) -> String {
    let answer = r#"s/.*"tool_response":\({[^}]*}\).*/{"hookSpecificOutput":{"hookEventName":"PostToolUse","updatedToolOutput":\1}}/"#;
    let file = home.write(format!("{name}.sed"), format!("{answer}\n{script}\n"));
    handler(name, "PostToolUse", &format!("sed -f '{}'", file.display()))
}

#[test]
fn a_policy_reads_the_masked_output() {
    let home = project();
    home.config(&(handler("tool", "PostToolUse", "cat >> seen") + &handler("turn", "Stop", "cat >> seen")));
    home.run(&after_bash(&home, "cat app.log", PASSWORD));
    home.run(&home.event("Stop", json!({"stop_hook_active": false, "last_assistant_message": PASSWORD})));
    let seen = std::fs::read_to_string(home.project.join("seen")).unwrap();
    assert!(seen.matches(MARKER).count() == 2 && !seen.contains(PASSWORD), "{seen}");
}

#[test]
fn a_reason_is_masked_for_the_model_the_log_and_approvals() {
    let home = project();
    home.config(&handler("tests", "PreToolUse", ". ./.env; echo \"login with $DB_PASSWORD failed\" >&2; exit 2"));
    let ran = home.run(&home.bash("make"));
    assert!(ran.stderr.contains(&format!("login with {MARKER} failed")), "{ran:?}");
    let stored = [home.hookcli(&["log", "--json"]), home.hookcli(&["approvals", "list", "--all", "--json"])];
    for text in stored.iter().chain([&ran]).map(|ran| &ran.stdout) {
        assert!(text.contains("login with") && !text.contains(PASSWORD), "{text}");
    }
}

#[test]
fn a_failing_check_quotes_no_value() {
    let home = project();
    let file = home.write("app.py", "");
    home.config("[[policy.after-edit.settings.checks]]\nfiles = ['*.py']\nrun = ['sh', '-c', 'cat .env; exit 1']");
    let ran = home.run(&after(&home, "Write", json!({"file_path": file, "content": ""}), json!({})));
    assert!(ran.stdout.contains(MARKER) && replaced(&ran).is_null(), "{ran:?}");
}

#[test]
fn replacers_are_chained() {
    let home = project();
    home.config(&(replacer(&home, "first", "s/apple/pear/") + &replacer(&home, "second", "s/pear plum/fruit/")));
    let ran = home.run(&after_bash(&home, "cat app.log", &format!("apple plum {PASSWORD}")));
    assert_eq!(replaced(&ran)["stdout"], format!("fruit {MARKER}"));
}

#[test]
fn a_replacer_that_fails_lets_nothing_through_unless_it_is_set_to_warn() {
    let home = project();
    let wrong_shape = r#"echo '{"hookSpecificOutput":{"hookEventName":"PostToolUse","updatedToolOutput":"text"}}'"#;
    let event = after_bash(&home, "cat customers", &format!("Jo's address {PASSWORD}"));
    for command in ["exit 1", wrong_shape] {
        home.config(&handler("masker", "PostToolUse", command));
        assert_eq!(replaced(&home.run(&event))["stdout"], "[hidden: output that could not be checked for secrets]");
        home.config(&(handler("masker", "PostToolUse", command) + "on-failure = 'warn'"));
        assert_eq!(replaced(&home.run(&event))["stdout"], format!("Jo's address {MARKER}"));
    }
}

#[test]
fn control_characters_leave_the_host_escaped_once() {
    let home = project();
    home.config("[[policy.rules.settings.rules]]\ncommand = 'deploy'\nask = 'Run {command}?'");
    let reply = home.run(&home.bash("deploy 'prod\u{1b}[2K\rsafe\u{202e}'")).json();
    let reason = reply["hookSpecificOutput"]["permissionDecisionReason"].as_str().unwrap();
    assert!(reason.contains(r"prod\u{1b}[2K\rsafe\u{202e}"), "{reason:?}");
}
