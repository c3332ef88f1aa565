use std::process::Stdio;
use std::time::{Duration, Instant};

use serde_json::json;

use crate::support::{Home, finish};
use crate::{FORCE_PUSH, GUARD, assert_mentions, padded};

#[test]
fn a_force_push_is_blocked_in_all_three_ways_with_no_config() {
    let home = Home::new();
    let ran = home.run(&home.bash(FORCE_PUSH));
    let answer = &ran.json()["hookSpecificOutput"];
    assert_eq!((ran.code, &answer["permissionDecision"]), (2, &json!("deny")));
    assert_mentions(answer["permissionDecisionReason"].as_str().unwrap(), &["main", "shell-guard"]);
    assert_mentions(&ran.stderr, &["main", "shell-guard"]);
}

#[test]
fn no_objection_is_silence() {
    let home = Home::new();
    let ran = home.run(&home.bash("git status"));
    assert_eq!((ran.code, ran.stdout.as_str(), ran.stderr.as_str()), (0, "", ""));
}

#[test]
fn a_policy_out_of_fuel_blocks() {
    let home = Home::new();
    let config = home.config("[policy.shell-guard]\nfuel = 1\n");
    let ran = home.run(&home.bash("git status"));
    assert_eq!(ran.code, 2);
    assert_mentions(&ran.stderr, &["`shell-guard`", "fuel", config.to_str().unwrap()]);
}

#[test]
fn unreadable_input_blocks() {
    let home = Home::new();
    let no_command = br#"{"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {"command": 7}}"#;
    let deep = format!(r#"{{"hook_event_name": "PreToolUse", "x": {}"#, "[".repeat(100_000));
    for input in
        [&b""[..], b"\n", b"git status", b"[]", b"{}", br#"{"hook_event_name": "Pre"#, no_command, deep.as_bytes()]
    {
        let ran = finish(home.command(&["run"]), input);
        assert_eq!(ran.code, 2, "{ran:?}");
        assert_mentions(&ran.stderr, &["input"]);
    }
}

#[test]
fn an_unknown_event_is_silent_unless_it_comes_through_a_gate() {
    let home = Home::new();
    let garbled = br#"{"hook_event_name": "PreToolUse ", "tool_name": "Bash", "tool_input": {"command": "ls"}}"#;
    for (agent, gate) in [("claude", "PreToolUse"), ("codex", "PreToolUse"), ("gemini", "BeforeTool")] {
        let ran = finish(home.command(&["run", "--agent", agent, "--event", gate]), garbled);
        assert_eq!(ran.code, 2, "{agent}: {ran:?}");
        assert_mentions(&ran.stderr, &["hook_event_name", "registered for"]);
    }
    let ran = finish(home.command(&["run", "--event", "Novel"]), br#"{"hook_event_name": "Novel"}"#);
    assert_eq!((ran.code, ran.stdout.as_str()), (0, ""));
}

#[test]
fn unreadable_input_never_sends_a_stop_back_to_work() {
    let ran = finish(Home::new().command(&["run", "--event", "Stop"]), b"oops");
    assert_eq!(ran.code, 0);
    assert_mentions(ran.json()["systemMessage"].as_str().unwrap(), &["input"]);
}

#[test]
fn input_over_the_limit_blocks() {
    let ran = finish(Home::new().command(&["run"]), &vec![b' '; (64 << 20) + 1]);
    assert_eq!(ran.code, 2);
    assert_mentions(&ran.stderr, &["64 MiB"]);
}

#[test]
fn input_that_never_ends_blocks_before_the_agent_gives_up() {
    let home = Home::new();
    let mut command = home.command(&["run", "--event", "PreToolUse", "--timeout", "0.5"]);
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let _kept_open = child.stdin.take();
    let output = child.wait_with_output().unwrap();
    assert_eq!(output.status.code(), Some(2));
    assert_mentions(&String::from_utf8_lossy(&output.stderr), &["timeout of 500ms"]);
}

#[test]
fn an_event_that_nothing_takes_is_silent_and_touches_nothing() {
    let home = Home::with_cold_cache();
    for name in ["PostToolBatch", "SessionEnd", "SomethingNew"] {
        let ran = home.run(&home.event(name, json!({})));
        assert_eq!((ran.code, ran.stdout.as_str(), ran.stderr.as_str()), (0, "", ""), "{name}");
    }
    assert!(!home.cache.exists());
}

#[test]
fn a_broken_config_blocks_tool_calls_but_not_prompts() {
    let home = Home::new();
    home.config("[policy.shell-guard]\nfule = 5\n");
    let ran = home.run(&home.bash("ls"));
    assert_eq!(ran.code, 2);
    assert_mentions(&ran.stderr, &["config.toml:2:", "Did you mean `fuel`?", "hookcli list"]);
    let prompt = home.run(&home.event("UserPromptSubmit", json!({"prompt": "hello"})));
    assert_eq!(prompt.code, 0);
    assert_mentions(prompt.json()["systemMessage"].as_str().unwrap(), &["config.toml:2:"]);
}

#[test]
fn the_user_cannot_turn_off_what_is_managed() {
    let home = Home::new();
    home.config("[policy.shell-guard]\nmode = 'off'\n");
    assert_eq!(home.run(&home.bash(FORCE_PUSH)).verdict(), "none");
    home.write(home.managed.join("config.toml"), "[policy.shell-guard]\n");
    assert_eq!(home.run(&home.bash(FORCE_PUSH)).verdict(), "deny");
}

#[test]
fn pinned_folders_win_over_the_environment() {
    let home = Home::new();
    let verdict = |folder: &str, args: &[&str]| {
        home.write(format!("{folder}/hookcli/config.toml"), "[policy.shell-guard]\nmode = 'off'\n");
        let mut command = home.command(args);
        command.env("XDG_CONFIG_HOME", home.project.join(folder));
        finish(command, home.bash(FORCE_PUSH).to_string().as_bytes()).verdict()
    };
    assert_eq!([verdict("../moved", &["run"]), verdict("planted", &["run"])], ["none", "deny"]);
    assert_eq!(verdict("../moved", &["run", "--home-dir", home.home.to_str().unwrap()]), "deny");
}

#[test]
#[cfg_attr(windows, ignore = "under Wine, a process takes longer to start than this deadline")]
fn compiling_a_large_policy_outlives_the_deadline() {
    let home = Home::with_cold_cache();
    let others_off =
        ["shell-guard", "protect-files", "secret-scan"].map(|name| format!("[policy.{name}]\nmode = 'off'\n"));
    let config = home.config(&format!("{}[policy.large]\ncomponent = 'large.wasm'\n", others_off.concat()));
    home.write(config.with_file_name("large.wasm"), padded(GUARD, 3 << 20));
    let compiled = || {
        let mut files = std::fs::read_dir(home.cache.join("compiled")).into_iter().flatten();
        files.any(|file| file.unwrap().path().extension().is_some_and(|extension| extension == "cwasm"))
    };

    // No one of these lives long enough to compile it.
    let give_up = Instant::now() + Duration::from_secs(300);
    while !compiled() {
        let ran = finish(home.command(&["run", "--timeout", "0.4"]), home.bash(FORCE_PUSH).to_string().as_bytes());
        assert_eq!(ran.verdict(), "deny");
        assert!(Instant::now() < give_up, "{ran:?}");
        std::thread::sleep(Duration::from_millis(500));
    }
    assert_eq!(home.run(&home.bash("git status")).verdict(), "none");
    assert_mentions(&home.run(&home.bash(FORCE_PUSH)).stderr, &["[large:"]);
}

#[test]
fn an_emoji_that_was_cut_in_half_changes_no_verdict() {
    let home = Home::new();
    let cut = |event: serde_json::Value| {
        finish(home.command(&["run"]), event.to_string().replace("CUT", r"\ud83d").as_bytes())
    };
    let prompt = cut(home.event("UserPromptSubmit", json!({"prompt": "hello CUT"})));
    assert_eq!((prompt.code, prompt.stdout.as_str()), (0, ""));
    assert_eq!(cut(home.bash("echo CUT")).verdict(), "none");
    assert_mentions(&cut(home.bash(&format!("{FORCE_PUSH} # CUT"))).stderr, &["[shell-guard:"]);

    home.config("[policy.stop-gate.settings]\nchecks = [{ run = ['false'] }]");
    let stop = cut(home.event("Stop", json!({"stop_hook_active": false, "last_assistant_message": "Done CUT"})));
    assert_mentions(&stop.stderr, &["`false`"]);
}

#[test]
fn quoted_arguments_that_cannot_be_parsed_are_not_taken_for_free_text() {
    let home = Home::new();
    let call = |rows: String| {
        let arguments = format!(r#"{{"sql": "DROP \ud83d", "rows": {rows}}}"#);
        let event = json!({"timestamp": 1, "cwd": home.project, "toolName": "db-query", "toolArgs": arguments});
        finish(home.command(&["run", "--agent", "copilot", "--event", "preToolUse"]), event.to_string().as_bytes())
    };
    let said = |rows| format!("{:?}", call(rows));
    assert!(!said("[]".into()).contains("could not judge"));
    assert_mentions(&said("[".repeat(200) + &"]".repeat(200)), &["could not judge", "recursion limit"]);
    assert_mentions(&said(format!("[{}0]", "[0],".repeat(100_000))), &["could not judge", "JSON values"]);
}
