//! Which guards get an instance at all. One that isn't run uses no fuel.

use hookcore::{Event, Verdict};
use serde_json::{Value, json};

use crate::Guards;

fn run_for(guards: &Guards, event: Value) -> Vec<String> {
    let outcome = guards.host.evaluate(&Event::from_value(event).unwrap());
    outcome.reports().iter().filter(|report| report.fuel > 0).map(|report| report.policy.clone()).collect()
}

#[test]
fn a_call_that_only_shows_something_starts_no_guard() {
    let guards = Guards::with("");
    let both = ["protect-files", "shell-guard"];
    let cases: [(&str, &[&str]); 9] = [
        ("git status --short && git log --oneline | tail -n 20", &[]),
        ("cat src/main.rs README.md", &[]),
        ("cat settings.json", &["protect-files"]),
        ("cat src/*.rs", &["protect-files"]),
        ("git log > notes.md", &both),
        ("git reset --hard", &both),
        ("find . -name '*.o' -exec rm {} +", &both),
        ("$TOOL status", &["protect-files", "secret-scan", "shell-guard"]),
        ("ssh prod ls", &both),
    ];
    for (command, run) in cases {
        assert_eq!(run_for(&guards, guards.home.bash(command)), run, "{command}");
    }
}

#[test]
fn a_harmless_name_hides_nothing() {
    let guards = Guards::with("");
    let secret = guards.home.write(".env", "KEY=1");
    std::os::unix::fs::symlink(secret, guards.home.project.join("notes.md")).unwrap();
    let read = |guards: &Guards| guards.decide(guards.home.tool("Read", json!({"file_path": "notes.md"}))).verdict;
    assert_eq!(read(&guards), Verdict::Deny);
    assert_eq!(read(&Guards::with("[policy.protect-files.settings]\ndeny-read = ['notes.md']")), Verdict::Deny);
}
