use serde_json::json;

use crate::support::Home;
use crate::{FORCE_PUSH, assert_mentions};

#[test]
fn check_shows_the_verdict_the_effects_and_each_policy() {
    let home = Home::new();
    let ran = home.hookcli(&["check", "sudo bash -c 'rm -fr ~'"]);
    assert_eq!(ran.code, 2);
    let deleted = format!("delete  {}  (recursively)", home.home.display()).replace('\\', "/");
    assert_mentions(
        &ran.stdout,
        &["deny: ", "(via sudo, bash)", &deleted, "shell-guard    deny (", "secret-scan    no objection"],
    );

    let ran = home.hookcli(&["check", "git commit -m 'rm -rf \u{1b}[2J'"]);
    assert_eq!(ran.code, 0);
    assert!(ran.stdout.starts_with("no objection") && !ran.stdout.contains('\u{1b}'), "{ran:?}");
}

#[test]
fn check_takes_an_event_and_answers_in_json() {
    let home = Home::new();
    let file = home.write("event.json", format!("\u{feff}{:#}\r\n", home.bash(FORCE_PUSH)));
    let ran = home.hookcli(&["check", "--event", file.to_str().unwrap(), "--json"]);
    assert_eq!((ran.code, &ran.json()["verdict"]), (2, &json!("deny")));
    assert_eq!(ran.json()["effects"]["commands"][0]["program"]["text"], "git");

    let ran = home.hookcli(&["check", "--event", "missing.json"]);
    assert_eq!(ran.code, 1);
    assert_mentions(&ran.stderr, &["missing.json"]);
}

#[test]
fn check_shows_what_a_monitored_policy_would_have_done() {
    let home = Home::new();
    home.config("[policy.shell-guard]\nmode = 'monitor'\n");
    let ran = home.hookcli(&["check", FORCE_PUSH]);
    assert_eq!(ran.code, 0);
    assert_mentions(&ran.stdout, &["no objection", "deny (", "monitor mode"]);
}

#[test]
fn list_shows_what_is_active_and_from_where() {
    let home = Home::new();
    let config = home.config("[policy.shell-guard]\nmode = 'monitor'\n");
    let ran = home.hookcli(&["list"]);
    assert_eq!(ran.code, 0);
    assert_mentions(
        &ran.stdout,
        &["protect-files  (enforce, default)", "shell-guard  (monitor, user)", config.to_str().unwrap()],
    );
    assert_eq!(home.hookcli(&["list", "--json"]).json()["policies"][2]["mode"], "monitor");

    home.config("[policy.shell-guard]\nmood = 'off'\n");
    let ran = home.hookcli(&["list"]);
    assert_eq!(ran.code, 1);
    assert_mentions(&ran.stdout, &["config.toml:2:", "Did you mean `mode`?"]);
}

#[test]
fn each_schema_describes_its_subject() {
    let home = Home::new();
    let subjects = [
        ("event", "PreSkillShellCommand"),
        ("output", "hookSpecificOutput"),
        ("decision", "verdict"),
        ("extra", "updated-input"),
        ("config", "on-failure"),
        ("manifest", "settings-schema"),
    ];
    for (name, mention) in subjects {
        let ran = home.hookcli(&["schema", name]);
        assert!(ran.json()["$schema"].is_string(), "{name}");
        assert_mentions(&ran.stdout, &[mention]);
    }
}

#[test]
fn completions_name_the_commands() {
    assert_mentions(&Home::new().hookcli(&["completions", "bash"]).stdout, &["trust", "--event"]);
}

#[test]
fn a_slip_that_would_leave_a_policy_idle_is_an_error_with_its_fix() {
    let slips = [
        ("[policy.shell-guard]\nmatcher = 'bash'", "write \"Bash\""),
        ("[policy.shell-guard]\nmatcher = 'Bash(git:*)'", "write \"Bash\""),
        ("[policy.shell-guard]\nmatcher = 'mcp__github'", "mcp__github__.*"),
        ("[policy.approval.settings]\ntools = ['mcp__stripe']", "mcp__stripe__*"),
        ("[policy.stop-gate]\nchecks = []", "[policy.NAME.settings]"),
        ("[policy.stop-gate.settings]\nchecks = [{ run = ['true', '&&', 'false'] }]", "no shell"),
    ];
    for (config, fix) in slips {
        let home = Home::new();
        home.config(config);
        let ran = home.hookcli(&["list"]);
        assert!(ran.code == 1 && ran.stdout.contains(fix), "{config}: {ran:?}");
    }
    let home = Home::new();
    home.config("[policy.shell-guard]\nmatcher = 'Read(Many)?|^bash$'");
    assert_eq!(home.hookcli(&["list"]).code, 0);
}

#[test]
fn an_unquoted_command_is_an_error_and_no_verdict() {
    let ran = Home::new().hookcli(&["check", "git", "push", "--force"]);
    assert!(ran.code == 1 && ran.stderr.contains("in quotes"), "{ran:?}");
}

#[test]
fn every_built_in_can_be_inspected_before_it_is_configured() {
    let home = Home::new();
    for name in ["after-edit", "approval", "memory", "notify", "retry-hint", "rules", "stop-gate"] {
        let ran = home.hookcli(&["policy", "inspect", name]);
        assert!(ran.code == 0 && ran.stdout.contains("Settings"), "{name}: {ran:?}");
    }
}
