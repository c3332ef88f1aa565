use serde_json::json;

use crate::{Project, assert_mentions, assert_silent, notice, objection};

/// Its check counts its runs, leaves a report behind, and passes once `state` says so.
fn project(more: &str) -> Project {
    let project = Project::new(&format!("[policy.stop-gate.settings]\nchecks = [{{ run = ['./check'] }}]\n{more}"));
    project.script("check", "echo >> ../runs; cp ../runs report; grep -q good state || { echo state is bad; exit 1; }");
    project.home.write("state", "bad");
    project
}

fn runs(project: &Project) -> usize {
    project.read("../runs").len()
}

#[test]
fn the_agent_is_sent_back_until_the_checks_pass() {
    let project = project("");
    let events = [
        ("Stop", json!({"stop_hook_active": true})),
        ("SubagentStop", json!({"stop_hook_active": false, "agent_id": "a1", "agent_type": "general-purpose"})),
        ("TaskCompleted", json!({"task_id": "1", "task_subject": "Fix it"})),
    ];
    for (name, fields) in &events {
        assert_mentions(
            &objection(&project.send(name, fields.clone())),
            &["attempt 1 of 3", "`./check`", "state is bad"],
        );
    }
    project.home.write("state", "good");
    events.iter().for_each(|(name, fields)| assert_silent(&project.send(name, fields.clone())));
}

#[test]
fn nothing_runs_again_until_something_changes() {
    for has_git in [true, false] {
        let project = project("");
        if !has_git {
            project.script("../bin/git", "exit 128");
        }
        project.home.write("state", "good");
        (0..3).for_each(|_| assert_silent(&project.stop("done")));
        assert_eq!(runs(&project), 1);

        let added = project.home.write("src/new file.txt", "");
        assert_silent(&project.stop("done"));
        std::fs::remove_file(added).unwrap();
        assert_silent(&project.stop("done"));
        assert_eq!(runs(&project), 3);

        project.home.write("state", "evil");
        objection(&project.stop("done"));
    }
}

#[test]
fn a_new_check_runs_though_no_file_changed() {
    let project = project("");
    project.home.write("state", "good");
    assert_silent(&project.stop("done"));
    project.home.config("[policy.stop-gate.settings]\nchecks = [{ run = ['false'] }]");
    objection(&project.stop("done"));
}

#[test]
fn it_gives_up_after_its_attempts_and_tells_the_user() {
    let project = project("max-attempts = 2");
    for attempt in ["attempt 1 of 2", "attempt 2 of 2"] {
        assert_mentions(&objection(&project.stop("done")), &[attempt]);
    }
    assert_mentions(&notice(&project.stop("done")), &["gave up after 2 attempts", "`./check`"]);
    assert_mentions(&notice(&project.stop("an answer to a question")), &["not run again"]);
    assert_eq!(runs(&project), 3);

    project.home.write("state", "still bad");
    assert_mentions(&objection(&project.stop("done")), &["attempt 1 of 2"]);
    let other = project.send("Stop", json!({"session_id": "another", "stop_hook_active": false}));
    assert_mentions(&objection(&other), &["attempt 1 of 2"]);
}

#[test]
fn removing_the_check_does_not_open_the_gate() {
    let project = project("max-attempts = 1");
    std::fs::remove_file(project.home.project.join("check")).unwrap();
    assert_mentions(&objection(&project.stop("done")), &["`./check` was not found"]);
    assert_mentions(&notice(&project.stop("done")), &["gave up after 1 attempt:", "was not found"]);
}

#[test]
fn a_compaction_is_not_gated() {
    let project = project("");
    assert_silent(
        &project.send("SubagentStop", json!({"stop_hook_active": false, "agent_id": "a1", "agent_type": ""})),
    );
    assert_eq!(runs(&project), 0);
}

#[test]
fn a_turn_that_changed_nothing_gets_its_answer() {
    let project = project("");
    let prompt = || assert_silent(&project.send("UserPromptSubmit", json!({"prompt": "Why do the tests fail?"})));
    prompt();
    assert_silent(&project.stop("Because the state is bad."));
    assert_eq!(runs(&project), 0);

    prompt();
    project.home.write("state", "still bad");
    // Typed while the agent works.
    prompt();
    assert_silent(&project.send("Stop", json!({"stop_hook_active": false, "permission_mode": "plan"})));
    let subagent = |event, kind: &str| {
        project.send(event, json!({"stop_hook_active": false, "agent_id": kind, "agent_type": kind}))
    };
    assert_silent(&subagent("SubagentStop", "Explore"));
    assert_silent(&subagent("SubagentStart", "reviewer"));
    assert_silent(&subagent("SubagentStop", "reviewer"));
    objection(&project.stop("done"));
    objection(&project.stop("done, really"));
}

#[test]
fn a_pause_leaves_the_checks_out() {
    let project = project("[policy.after-edit.settings]\nchecks = [{ files = '*.py', run = ['./check'] }]");
    assert_eq!(project.home.hookcli(&["pause", "--for", "5m"]).code, 0);
    assert_silent(&project.edit("a.py", ""));
    assert_silent(&project.stop("done"));
    assert_eq!(runs(&project), 0);
}

#[test]
fn a_fresh_worktree_uses_the_main_checkouts_tools_on_its_own_code() {
    let project = Project::new("[policy.stop-gate.settings]\nchecks = [{ cwd = 'api', run = ['pytest'] }]");
    project.home.write("api/pyproject.toml", "");
    project.home.commit_all();
    project.script("api/.venv/bin/pytest", "echo \"own, on $PYTHONPATH\"; exit 1");
    project.spy("pytest");
    project.home.sh("git worktree add -q ../fresh");
    assert_mentions(&objection(&project.stop("done")), &["own, on"]);
    let fresh = project.send("Stop", json!({"stop_hook_active": false, "cwd": project.home.home.join("fresh")}));
    assert_mentions(&objection(&fresh), &["/fresh/api/src:"]);
}
