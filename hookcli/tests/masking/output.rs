//! What Claude Code is told after a tool call, with no config.

use serde_json::json;

use crate::support::finish;
use crate::{MARKER, PASSWORD, after, after_bash, project, replaced};

#[test]
fn a_value_is_hidden_in_any_tools_output_and_the_shape_is_kept() {
    let home = project();
    let responses = |text: &str| {
        [
            ("Bash", json!({"stdout": text, "stderr": text, "interrupted": false})),
            ("Read", json!({"type": "text", "file": {"filePath": "/a", "content": text, "numLines": 1}})),
            ("mcp__db__logs", json!([{"type": "text", "text": text}])),
        ]
    };
    let cases =
        responses(&format!("development {PASSWORD}")).into_iter().zip(responses(&format!("development {MARKER}")));
    for ((tool, response), (_, want)) in cases {
        assert_eq!(replaced(&home.run(&after(&home, tool, json!({}), response))), want);
    }
}

#[test]
fn ordinary_output_gets_no_reply() {
    let home = project();
    let ran = home.run(&after_bash(&home, "make", "development build: let password = read();"));
    assert_eq!((ran.code, ran.stdout.as_str(), ran.stderr.as_str()), (0, "", ""));
}

#[test]
fn the_hooks_own_environment_is_masked() {
    let home = project();
    let mut command = home.command(&["run"]);
    command.env("DEPLOY_TOKEN", "c0rrect-horse").env("EDITOR", "my-editor");
    let ran = finish(command, after_bash(&home, "./report", "c0rrect-horse my-editor").to_string().as_bytes());
    assert_eq!(replaced(&ran)["stdout"], "[hidden: DEPLOY_TOKEN] my-editor");
}

#[test]
fn a_stores_output_is_hidden_unless_it_is_passed_on() {
    let home = project();
    assert_eq!(
        replaced(&home.run(&after_bash(&home, "pass show db", "plain words")))["stdout"],
        "[hidden: output of pass show]"
    );
    assert_eq!(home.run(&after_bash(&home, "TOKEN=$(pass show db) make deploy", "deployed")).stdout, "");
}

#[test]
fn the_model_is_told_once_and_the_log_names_what_was_hidden() {
    let home = project();
    let event = after_bash(&home, "cat app.log", PASSWORD);
    let context = || home.run(&event).json()["hookSpecificOutput"]["additionalContext"].clone();
    assert!(context().as_str().unwrap().contains("without seeing it"));
    assert!(context().is_null());
    let log = home.hookcli(&["log", "--json"]).stdout;
    assert!(log.contains("Hid DB_PASSWORD") && !log.contains("w0mbat"), "{log}");
}

#[test]
fn the_user_is_told_of_a_leak_that_no_hook_could_stop() {
    let home = project();
    let fields =
        json!({"tool_name": "Bash", "tool_input": {"command": "make"}, "error": format!("Exit code 1\n{PASSWORD}")});
    let reply = home.run(&home.event("PostToolUseFailure", fields)).json();
    let notice = reply["systemMessage"].as_str().unwrap();
    assert!(notice.contains("saw DB_PASSWORD") && !notice.contains(PASSWORD), "{notice}");
}

#[test]
fn config_adds_files_makes_exceptions_and_turns_it_off() {
    let home = project();
    home.write("deploy/vars", "API_TOKEN=c0rrect-horse");
    let event = after_bash(&home, "cat app.log", &format!("{PASSWORD} c0rrect-horse"));
    let stdout = || home.run(&event).json()["hookSpecificOutput"]["updatedToolOutput"]["stdout"].clone();
    home.config("[mask]\nfiles = ['deploy/vars']\nallow = ['DB_PASSWORD']");
    assert_eq!(stdout(), format!("{PASSWORD} [hidden: API_TOKEN]"));
    home.config("[mask]\nenabled = false\nallow = ['DB_PASSWORD']");
    assert_eq!(home.run(&event).stdout, "");
    home.write(home.managed.join("config.toml"), "[mask]\nenabled = true");
    assert_eq!(stdout(), format!("{MARKER} c0rrect-horse"));
}

#[test]
fn a_project_cannot_turn_it_off() {
    let home = project();
    home.write(".hookcli/config.toml", "[mask]\nenabled = false");
    assert_eq!(home.hookcli(&["trust", "--yes"]).code, 0);
    assert_eq!(replaced(&home.run(&after_bash(&home, "cat app.log", PASSWORD)))["stdout"], MARKER);
}

#[test]
fn output_is_withheld_when_the_hook_cannot_judge() {
    let home = project();
    let event = after_bash(&home, "cat app.log", PASSWORD).to_string();
    let cut_off = finish(home.command(&["run", "--event", "PostToolUse"]), &event.as_bytes()[..event.len() - 1]);
    home.config("not toml");
    let misconfigured = finish(home.command(&["run"]), event.as_bytes());
    for ran in [cut_off, misconfigured] {
        assert_eq!(replaced(&ran)["stdout"], "[hidden: output that could not be checked for secrets]");
    }
}
