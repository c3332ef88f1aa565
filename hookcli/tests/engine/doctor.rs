//! `hookcli doctor`

use serde_json::{Value, json};

use crate::support::Home;
use crate::{hooked, script, shell};

const PRE: &str = "PreToolUse";
const USER_SETTINGS: &str = "../.claude/settings.json";

fn rules(report: &Value) -> Vec<&str> {
    report["findings"].as_array().unwrap().iter().map(|finding| finding["rule"].as_str().unwrap()).collect()
}

fn examine(home: &Home, flags: &[&str]) -> Value {
    let ran = home.hookcli(&[&["doctor", "--json", "--agent", "claude"], flags].concat());
    assert_eq!(ran.code, i32::from(ran.json()["ok"] == false), "{ran:?}");
    ran.json()
}

fn with_scripts() -> Home {
    let home = Home::new();
    script(&home, "guard.sh", "touch \"$0.ran\"; echo Blocked >&2; exit 2");
    script(&home, "weak.sh", "if grep -q 'rm -rf'; then\n  echo 'Blocked: dangerous' >&2\n  exit 1\nfi");
    home.write("plain.sh", "#!/bin/sh\nexit 2\n");
    home
}

fn wired() -> Home {
    let home = Home::new();
    assert_eq!(home.hookcli(&["init", "--agent", "claude"]).code, 0);
    home
}

fn edit_settings(home: &Home, change: impl FnOnce(&mut Value)) {
    let mut settings = serde_json::from_slice(&std::fs::read(home.project.join(USER_SETTINGS)).unwrap()).unwrap();
    change(&mut settings);
    home.write(USER_SETTINGS, settings.to_string());
}

#[test]
fn each_silent_mistake_is_found_with_its_file_place_and_fix() {
    let guard = "\"$CLAUDE_PROJECT_DIR\"/guard.sh";
    let at = |name: &str| shell(&format!("\"$CLAUDE_PROJECT_DIR\"/{name}"));
    let cases = [
        ("missing-script", hooked(PRE, "Bash", at("absent.sh"))),
        ("not-executable", hooked(PRE, "Bash", at("plain.sh"))),
        ("unexpanded", hooked(PRE, "Bash", json!({"type": "command", "command": "~/project/guard.sh", "args": []}))),
        ("relative-path", hooked(PRE, "Bash", shell("./guard.sh"))),
        ("exit-one", hooked(PRE, "Bash", at("weak.sh"))),
        ("unknown-event", hooked("PreToolUsee", "Bash", shell(guard))),
        ("dead-matcher", hooked(PRE, "bash", shell(guard))),
        ("dead-matcher", hooked(PRE, "Bash(git *)", shell(guard))),
        ("dead-matcher", hooked(PRE, "mcp__github", shell(guard))),
        ("no-matcher", hooked("PostToolUse", "", shell("sh -c 'npm test'"))),
        ("invalid-settings", hooked(PRE, "Bash", json!({"type": "command", "command": guard, "timeout": "5"}))),
        ("hooks-disabled", json!({"disableAllHooks": true})),
        ("async-guard", hooked(PRE, "Bash", json!({"type": "command", "command": guard, "async": true}))),
        ("model-guard", hooked(PRE, "Bash", json!({"type": "prompt", "prompt": "Block dangerous commands."}))),
        ("model-guard", hooked(PRE, "Bash", json!({"type": "agent", "prompt": "Block dangerous commands."}))),
        (
            "header-variable",
            hooked(PRE, "Bash", json!({"type": "http", "url": "http://127.0.0.1:9/", "headers": {"X-Key": "$KEY"}})),
        ),
        ("unset-variable", hooked("PostToolUse", "Edit", shell("echo \"$CLAUDE_TOOL_INPUT_FILE_PATH\" >> edits"))),
        ("needs-bash", hooked(PRE, "Bash", shell("if [[ $(cat) == *rm* ]]; then exit 2; fi"))),
        ("long-timeout", hooked(PRE, "Bash", json!({"type": "command", "command": guard, "timeout": 300_000}))),
        ("notify-on-stop", hooked("Stop", "", shell("sh -c 'notify-send Done'"))),
        ("never-runs", hooked("Stop", "", json!({"type": "command", "command": guard, "if": "Bash(git *)"}))),
        ("unknown-key", hooked(PRE, "Bash", json!({"type": "command", "command": guard, "timeuot": 5}))),
    ];
    let home = with_scripts();
    for (rule, settings) in cases {
        let file = home.write(".claude/settings.json", format!("{settings:#}"));
        let report = examine(&home, &["--settings-only"]);
        assert_eq!(rules(&report), [rule], "{settings}: {report:#}");
        let finding = &report["findings"][0];
        assert_eq!(finding["file"], file.to_str().unwrap());
        assert!(finding["line"].as_u64() > Some(1) && finding["place"] != "" && finding["fix"] != "", "{finding}");
        assert_eq!(examine(&home, &["--settings-only", "--ignore", rule])["ok"], true);
    }
    assert!(!home.project.join("guard.sh.ran").exists(), "nobody else's hook is run");
}

#[test]
fn sound_hooks_draw_no_finding_and_are_listed_with_their_source() {
    let home = with_scripts();
    let settings = json!({"hooks": {
        "PreToolUse": [
            {"matcher": "Bash|Edit", "hooks": [shell("\"$CLAUDE_PROJECT_DIR/guard.sh\"")]},
            {"matcher": "mcp__github__.*", "hooks": [{"type": "command", "command": "${CLAUDE_PROJECT_DIR}/guard.sh", "args": []}]},
        ],
        "PostToolUse": [{"matcher": "Write", "hooks": [shell("sh -c 'npm test || exit 2'")]}],
        "SessionEnd": [{"hooks": [{"type": "command", "command": "sh -c 'notify-send Done'", "timeout": 5}]}],
    }});
    home.write(".claude/settings.local.json", format!("\u{feff}{settings:#}").replace('\n', "\r\n"));
    assert_eq!(examine(&home, &["--settings-only"])["findings"], json!([]));
    let listed = home.hookcli(&["list", "--json"]).json();
    assert_eq!(
        listed["hooks"].as_array().unwrap().iter().filter(|hook| hook["source"] == "local").count(),
        4,
        "{listed:#}"
    );
}

#[test]
fn the_canary_goes_through_what_each_agent_has_registered() {
    for (agent, state) in
        [("claude", "alive"), ("codex", "unapproved"), ("gemini", "alive"), ("cursor", "alive"), ("copilot", "alive")]
    {
        let home = Home::new();
        let doctor = || home.hookcli(&["doctor", "--json", "--agent", agent]);
        assert_eq!((doctor().code, &doctor().json()["agents"][0]["state"]), (1, &json!("unregistered")));
        home.hookcli(&["init", "--agent", agent]);
        let ran = doctor();
        assert_eq!((ran.code, &ran.json()["agents"][0]["state"]), (0, &json!(state)), "{}", ran.stdout);
        assert!(ran.json()["agents"][0]["policies"].to_string().contains("shell-guard"));
    }
}

#[test]
fn it_says_when_the_agent_last_called_and_the_canary_does_not_count() {
    let home = wired();
    examine(&home, &[]);
    assert_eq!(examine(&home, &[])["agents"][0]["last-call"], Value::Null);
    home.run(&home.bash("ls"));
    assert!(home.hookcli(&["doctor", "--agent", "claude"]).stdout.contains(" ago, at "));
}

#[test]
fn a_guard_that_is_registered_but_not_guarding_is_a_problem() {
    type Spoil<'a> = &'a dyn Fn(&Home);
    let cases: [(&str, Spoil); 7] = [
        ("canary", &|home| drop(home.config("[policy.shell-guard]\nfuel = 1"))),
        ("missing-script", &|home| {
            edit_settings(home, |settings| {
                let moved = settings.to_string().replace(crate::support::HOOKCLI, "/moved/hookcli");
                *settings = serde_json::from_str(&moved).unwrap();
            });
        }),
        ("hooks-disabled", &|home| drop(home.write(".claude/settings.json", r#"{"disableAllHooks": true}"#))),
        ("paused", &|home| drop(home.hookcli(&["pause", "--for", "5m"]))),
        ("shadowed", &|home| {
            edit_settings(home, |settings| {
                let copy = {
                    let mut copy = settings["hooks"][PRE][0]["hooks"][0].clone();
                    copy.as_object_mut().unwrap().remove("onFailure");
                    copy
                };
                home.write(".claude/settings.json", hooked(PRE, "", copy).to_string());
            });
        }),
        ("policy-event", &|home| {
            home.config("[policy.stop-gate.settings]\nchecks = [{ run = ['true'] }]");
            edit_settings(home, |settings| drop(settings["hooks"].as_object_mut().unwrap().remove("Stop")));
        }),
        ("policy-timeout", &|home| drop(home.config("[policy.shell-guard]\ntimeout = '20h'"))),
    ];
    for (rule, spoil) in cases {
        let home = wired();
        spoil(&home);
        let report = examine(&home, &[]);
        assert!(report["ok"] == false && rules(&report).contains(&rule), "{rule}: {report:#}");
    }
}

#[test]
fn mistakes_in_our_own_config_are_found_too() {
    let cases = [
        ("missing-script", "[policy.mine]\non = 'PreToolUse'\nhandler = { type = 'command', command = '~/absent.sh' }"),
        ("dead-matcher", "[policy.secret-scan]\nmatcher = 'Bash|Wirte'"),
        ("config", "[policy.memory.settings]\nfolder = '~/notes'"),
    ];
    for (rule, config) in cases {
        let home = wired();
        home.config(config);
        let report = examine(&home, &[]);
        assert!(report["ok"] == false && rules(&report).contains(&rule), "{config}: {report}");
        assert!(!report["guards"].to_string().contains("mine"), "{report}");
    }
}

#[test]
fn a_hook_with_another_data_folder_is_warned_about() {
    let home = Home::new();
    let data = home.home.join("elsewhere");
    assert_eq!(home.hookcli(&["init", "--agent", "claude", "--data-dir", data.to_str().unwrap()]).code, 0);
    assert!(!examine(&home, &[])["findings"].to_string().contains("data folder"));
    assert!(examine(&home, &["--data-dir", "another"])["findings"].to_string().contains("Pass --data-dir"));
}

#[test]
fn what_may_be_deliberate_is_no_problem() {
    let home = with_scripts();
    let hooks = [
        hooked("Stop", "", shell("sh -c 'notify-send Done'")),
        hooked("PostToolUse", "Edit", shell("sh -c 'npm run lint || { echo lint failed; exit 1; }'")),
        hooked(PRE, "Bash", shell("bash -c '[[ $(cat) != *rm* ]] || exit 2'")),
        hooked(PRE, "Bash", shell("TOOL_INPUT=$(cat); echo \"$TOOL_INPUT\" | grep -q rm && exit 2 || true")),
    ];
    for settings in hooks {
        home.write(".claude/settings.json", settings.to_string());
        let report = examine(&home, &["--settings-only"]);
        assert_eq!(report["ok"], true, "{report:#}");
    }
}
