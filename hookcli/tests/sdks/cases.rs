//! `hookcli policy test` and `inspect`.

use serde_json::json;

use crate::support::Home;
use crate::{PROBE, assert_says};

#[test]
fn a_built_in_is_tested_by_name_with_its_settings() {
    let home = Home::new();
    let cases = r#"
        settings.rules = { "git.reset-hard" = "deny" }
        [[case]]
        command = "git reset --hard"
        expect = "deny"
        rule = "git.reset-hard"
        reason = "git stash"
        [[case]]
        name = "by default"
        command = "git reset --hard"
        settings = {}
        expect = "ask"
        [[case]]
        tool = "Write"
        input = { file_path = "/dev/sda", content = "" }
        expect = "deny"
        [[case]]
        prompt = "rm -rf ~"
        expect = "abstain"
    "#;
    home.write("cases.toml", format!("\u{feff}{cases}").replace('\n', "\r\n"));
    let measures =
        ["ok    by default: ask", " of 10,000,000,000, memory ", " of 256.00 MiB, time ", "4 passed, 0 failed"];
    assert_says(&home.hookcli(&["policy", "test", "shell-guard"]), 0, &measures);
    assert_says(&home.hookcli(&["policy", "test", "shell-guard", "--filter", "default"]), 0, &["1 passed"]);
    assert!(!home.home.join(".local").exists(), "a test leaves nothing in the log");
}

#[test]
fn a_case_that_does_not_hold_says_how() {
    let home = Home::new();
    home.write("cases.toml", "[[case]]\ncommand = 'rm -rf ~'\nexpect = 'ask'\nrule = 'delete.root'\ncontext = 'hint'");
    let parts =
        ["FAIL", "expected ask, got deny", r#"rule "delete.root", got "delete.home""#, "context to hold", "1 failed"];
    assert_says(&home.hookcli(&["policy", "test", "shell-guard"]), 1, &parts);
    home.write("cases.toml", "limits.fuel = 1\n[[case]]\ncommand = 'ls'\nexpect = 'failure'\nreason = 'fuel'");
    assert_says(&home.hookcli(&["policy", "test", "shell-guard"]), 0, &["ls: failure"]);
}

#[test]
fn stand_ins_answer_and_nothing_real_is_touched() {
    let home = Home::new();
    let marker = home.project.join("touched");
    let cases = format!(
        r#"
        settings = {{ process = [["touch"]], http = ["api.example.com"], files.read = ["{{project}}/docs"] }}
        [[case]]
        expect = "abstain"
        context = '"stdout":"canned"'
        calls = ["process touch {marker}", "http GET https://api.example.com/freeze"]
        stand-ins.process = [{{ argv = ["touch"], stdout = "canned" }}]
        stand-ins.http = [{{ url = "https://api.example.com/", body = "frozen" }}]
        stand-ins.files = {{ "docs/a.md" = "a note" }}
        [case.event]
        hook_event_name = "PreToolUse"
        tool_name = "Bash"
        tool_input.command = "ls"
        calls = [
            {{ do = "run", argv = ["touch", "{marker}"] }},
            {{ do = "fetch", on = "https://api.example.com/freeze" }},
            {{ do = "read", on = "docs/a.md" }},
            {{ do = "run", argv = ["id"] }},
        ]"#,
        marker = marker.display()
    );
    home.write("mine.toml", cases);
    let ran = home.hookcli(&["policy", "test", PROBE, "--cases", "mine.toml", "--json"]);
    assert_says(&ran, 0, &["frozen", "a note", "NotGranted"]);
    assert!(!marker.exists());
}

#[test]
fn mistakes_in_the_cases_are_named() {
    let home = Home::new();
    assert_says(&home.hookcli(&["policy", "test", PROBE, "--cases", "none.toml"]), 1, &["none.toml", "no such file"]);
    let mistakes = [
        ("", "no [[case]]"),
        ("[[case]]\ncommand = 'ls'\nexpcet = 'deny'", "line 3"),
        ("[[case]]\ncommand = 'ls'\nexpect = 'block'", "expected one of"),
        ("[[case]]\nname = 'empty'\nexpect = 'deny'", "give it one of"),
        ("settings.colour = 1\n[[case]]\ncommand = 'ls'\nexpect = 'deny'", "colour"),
    ];
    for (cases, cause) in mistakes {
        home.write("cases.toml", cases);
        assert_says(&home.hookcli(&["policy", "test", "shell-guard"]), 1, &[cause]);
    }
    assert_says(&home.hookcli(&["policy", "test", "shell-gaurd"]), 1, &["Did you mean `shell-guard`?"]);
}

#[test]
fn inspect_shows_the_manifest_the_settings_and_the_reach() {
    let home = Home::new();
    let parts = ["PreToolUse", "nothing outside the sandbox", "never-delete (array)", "git.reset-hard"];
    assert_says(&home.hookcli(&["policy", "inspect", "shell-guard"]), 0, &parts);
    let ran = home.hookcli(&["policy", "inspect", PROBE, "--set", r#"process=[["sh", "-c"]]"#, "--set", "state=true"]);
    assert_says(&ran, 0, &["sha256:", "any program, outside the sandbox", "keep state"]);

    home.config(&format!("[policy.mine]\ncomponent = '{PROBE}'\nsettings.model = true"));
    assert_says(&home.hookcli(&["policy", "inspect", "mine"]), 0, &["ask your model", "grants none of that"]);
    assert_eq!(
        home.hookcli(&["policy", "inspect", "mine", "--json"]).json()["manifest"]["grants"],
        json!({"model": true})
    );
}

#[test]
fn a_case_carries_files_and_git_state() {
    let home = Home::new();
    let cases = r#"
        [[case]]
        command = "git reset --hard"
        git.committed = { "a.txt" = "one" }
        expect = "abstain"
        [[case]]
        command = "git reset --hard"
        git.committed = { "a.txt" = "one" }
        files = { "a.txt" = "two" }
        expect = "ask"
        reason = "a.txt"
        [[case]]
        command = "git push --force"
        git = { default-branch = "trunk" }
        expect = "deny"
    "#;
    home.write("cases.toml", cases);
    assert_says(&home.hookcli(&["policy", "test", "shell-guard"]), 0, &["3 passed"]);
    home.write("cases.toml", "[[case]]\ncommand = 'ls'\nexpect = 'abstain'\nfiles = { '../out' = '' }");
    assert_says(&home.hookcli(&["policy", "test", "shell-guard"]), 1, &["inside the project"]);
}

#[test]
fn a_logged_call_becomes_a_case() {
    let home = Home::new();
    let test = |flags: &[&str]| home.hookcli(&[&["policy", "test", "shell-guard", "--from-log"], flags].concat());
    assert_says(&test(&[]), 1, &["no tool call"]);
    home.run(&home.bash("dropdb \"app\"\necho 'done'"));
    let id = home.hookcli(&["log"]).stdout.split_whitespace().nth(2).unwrap().to_owned();
    home.run(&home.tool("Write", json!({"file_path": home.project.join("a.txt"), "content": "private"})));
    assert_says(&test(&[]), 0, &["file_path = \"a.txt\"", "1 passed"]);
    assert_says(&test(&[&id, "--expect", "abstain"]), 1, &["1 passed, 1 failed"]);
}

#[test]
fn watching_runs_the_cases_again_after_a_change() {
    use std::io::BufRead;
    let home = Home::new();
    let case = "[[case]]\ncommand = 'ls'\nexpect = 'abstain'\n";
    home.write("cases.toml", case);
    let mut command = home.command(&["policy", "test", "shell-guard", "--watch"]);
    let mut watcher = command.stdout(std::process::Stdio::piped()).spawn().unwrap();
    let mut lines = std::io::BufReader::new(watcher.stdout.take().unwrap()).lines().map(Result::unwrap);
    assert!(lines.any(|line| line == "1 passed, 0 failed"));
    home.write("cases.toml", case.repeat(2));
    assert!(lines.any(|line| line == "2 passed, 0 failed"));
    watcher.kill().unwrap();
    watcher.wait().unwrap();
}
