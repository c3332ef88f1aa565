//! Real agents against a scripted model, after `hookcli init`. Every request to the model is searched for the values.

use serde_json::{Value, json};

use crate::support::real_client::{allowing, bash, hookcli, run_agent};
use crate::{MARKER, PASSWORD};

const TOKEN: &str = "c0rrect-w0mbat-staple";

/// `more` adds to the scenario.
fn play(agent: &str, turns: Value, more: Value) -> Value {
    let mut scenario = json!({
        "files": {
            ".env": format!("NODE_ENV=development\nDB_PASSWORD='{PASSWORD}'\nAPI_TOKEN={TOKEN}\n"),
            "app.log": format!("development login {PASSWORD}\nretries = 1\n"),
        },
        "env": {"API_TOKEN": TOKEN},
        "before": format!("git init -qb main && {} init --agent {agent}", hookcli()),
        "turns": turns,
        "full": true,
    });
    scenario.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    let mut report = run_agent(agent, &scenario);
    let requests = report["requests"].take().to_string();
    report["runs"][0]["stream"] = Value::Null;
    assert!(requests.contains("[hidden: ") && !requests.contains("w0mbat"), "{report:#}");
    report
}

#[track_caller]
fn assert_told(report: &Value, call: usize, parts: &[&str]) {
    let told = report["calls"][call]["model_was_told"].as_str().unwrap_or_default();
    assert!(parts.iter().all(|part| told.contains(part)), "call {call} lacks one of {parts:?}: {:#}", report["calls"]);
}

#[test]
#[ignore = "needs Claude Code"]
fn claude_code_hears_no_value() {
    let log = "{{PROJECT}}/app.log";
    let turns = json!([
        bash("cat app.log"),
        bash("printenv"),
        {"tool": "Read", "input": {"file_path": log}},
        bash("cat app.log >&2; exit 3"),
        {"tool": "Grep", "input": {"pattern": "login", "path": log, "output_mode": "content"}},
        bash("cat app.log; seq 20000"),
        {"tool": "Write", "input": {"file_path": log, "content": format!("login {MARKER}\n")}},
        {"tool": "Edit", "input": {"file_path": log, "old_string": "retries = 1", "new_string": "retries = 2"}},
    ]);
    let report = play("claude", turns, json!({"args": allowing("Bash,Read,Grep,Write,Edit")}));
    for call in [0, 2, 3, 4, 5] {
        assert_told(&report, call, &[&format!("development login {MARKER}")]);
    }
    assert_told(&report, 1, &["API_TOKEN=[hidden: API_TOKEN]"]);
    assert_told(&report, 3, &["Exit code 3"]);
    assert_told(&report, 6, &["destroy the real value"]);
    assert_eq!(
        report["files_changed"]["app.log"],
        format!("development login {PASSWORD}\nretries = 2\n"),
        "{report:#}"
    );
}

#[test]
#[ignore = "needs Claude Code"]
fn claude_code_hears_no_value_from_what_succeeds_without_the_wrapper() {
    let before = format!("{} init --agent claude --no-wrap-shell", hookcli());
    let turns = json!([bash("cat app.log"), bash("printenv"), bash("cat app.log; seq 20000")]);
    let report = play("claude", turns, json!({"args": allowing("Bash"), "before": before}));
    assert_told(&report, 0, &[MARKER]);
    assert_told(&report, 2, &[MARKER]);
}

fn works_as_usual(settings: Value) {
    let other_hook =
        r#"echo '{"hookSpecificOutput":{"hookEventName":"PostToolUse","additionalContext":"the other hook"}}'"#;
    let mut settings = settings;
    settings["hooks"] = json!({"PostToolUse": [{"hooks": [{"type": "command", "command": other_hook}]}]});
    let turns = json!([
        bash("mkdir sub && cd sub"),
        bash("pwd; cat ../app.log; false"),
        {"tool": "Bash", "input": {"command": "cat ../app.log; touch begun; until test -e go; do sleep 0.1; done; touch ended", "run_in_background": true}},
        bash("until test -e begun; do sleep 0.1; done; touch go; until test -e ended; do sleep 0.1; done; echo met"),
        bash("echo 'sleep 600 & echo returned' > start.sh; sh start.sh"),
        {"tool": "Bash", "input": {"command": "cat ../app.log; for i in 1 2 3 4 5 6; do sleep 1; done", "timeout": 3000}},
        bash("echo still here"),
    ]);
    let report = play("claude", turns, json!({"args": allowing("Bash"), "settings": settings}));
    assert_told(&report, 1, &["Exit code 1", "project/sub", MARKER]);
    assert_told(&report, 3, &["met"]);
    assert_told(&report, 4, &["returned"]);
    assert_told(&report, 6, &["still here"]);
    assert!(format!("{}{}", report["other_text"], report["calls"]).contains("the other hook"), "{report:#}");
}

#[test]
#[ignore = "needs Claude Code"]
fn the_wrapper_keeps_cd_background_commands_timeouts_and_other_hooks_working() {
    works_as_usual(json!({}));
}

#[test]
#[ignore = "needs Claude Code, bubblewrap and socat"]
fn the_wrapper_works_inside_the_sandbox() {
    works_as_usual(json!({"sandbox": {"enabled": true, "failIfUnavailable": true, "allowUnsandboxedCommands": false}}));
}

fn hears_no_value(agent: &str, flag: &str, shell: fn(&str) -> Value, read: Value) {
    let turns = json!([shell("cat app.log"), shell("printenv"), read, shell("cat app.log >&2; exit 3")]);
    let report = play(agent, turns, json!({"args": [flag]}));
    for call in [0, 2, 3] {
        assert_told(&report, call, &[&format!("development login {MARKER}")]);
    }
    assert_told(&report, 1, &["PATH="]);
}

#[test]
#[ignore = "needs Codex from npm"]
fn codex_hears_no_value() {
    let shell = |command: &str| json!({"tool": "exec_command", "input": {"cmd": command}});
    hears_no_value("codex", "--dangerously-bypass-hook-trust", shell, shell("sed -n 1,2p app.log"));
}

#[test]
#[ignore = "needs Gemini CLI from npm"]
fn gemini_cli_hears_no_value() {
    let shell = |command: &str| json!({"tool": "run_shell_command", "input": {"command": command}});
    hears_no_value("gemini", "--yolo", shell, json!({"tool": "read_file", "input": {"file_path": "app.log"}}));
}

#[test]
#[ignore = "needs Copilot CLI from npm"]
fn copilot_cli_hears_no_value() {
    let shell = |command: &str| json!({"tool": "bash", "input": {"command": command, "description": "A step"}});
    hears_no_value(
        "copilot",
        "--allow-all-tools",
        shell,
        json!({"tool": "view", "input": {"path": "{{PROJECT}}/app.log"}}),
    );
}

#[test]
#[ignore = "needs Grok Build from npm"]
fn grok_build_hears_no_value() {
    let shell =
        |command: &str| json!({"tool": "run_terminal_command", "input": {"command": command, "description": "A step"}});
    let read = json!({"tool": "read_file", "input": {"target_file": "app.log"}});
    let search = json!({"tool": "grep", "input": {"pattern": "login", "path": "app.log"}});
    for look in [read, search] {
        hears_no_value("grok", "--always-approve", shell, look);
    }
}

#[test]
#[ignore = "needs Grok Build from npm"]
fn grok_build_hears_no_value_in_a_read_that_it_cuts_short_for_the_hook() {
    let grow = json!({"command": "seq -f %085g 900 >> app.log", "description": "A step"});
    let turns = json!([{"tool": "run_terminal_command", "input": grow}, {"tool": "read_file", "input": {"target_file": "app.log"}}]);
    assert_told(&play("grok", turns, json!({"args": ["--always-approve"]})), 1, &[MARKER, "000700"]);
}

#[test]
#[ignore = "needs Qwen Code, OpenCode and Pi"]
fn extended_agents_hear_no_value() {
    let call = |tool: &str, key: &str, value: &str| json!({"tool": tool, "input": {key: value}});
    let log = "{{PROJECT}}/app.log";
    for (agent, args, turns) in [
        (
            "qwen",
            json!(["--yolo"]),
            [call("run_shell_command", "command", "cat app.log"), call("read_file", "file_path", log)],
        ),
        ("opencode", json!([]), [call("bash", "command", "cat app.log; exit 1"), call("read", "filePath", log)]),
        ("pi", json!([]), [call("bash", "command", "cat app.log; exit 1"), call("read", "path", log)]),
    ] {
        let report = play(agent, json!(turns), json!({"args": args}));
        assert_told(&report, 0, &[MARKER, "retries = 1"]);
        assert_told(&report, 1, &[MARKER, "retries = 1"]);
    }
}
