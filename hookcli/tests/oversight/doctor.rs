//! What `doctor` says of the log, the approvals and the state.

use std::path::PathBuf;

use crate::serving::{Serving, runner, token};
use crate::support::Home;
use crate::{DEPLOY, HOLD_DEPLOYS, headless, only_pending_id, pending, records};

fn wired(home: Home) -> Home {
    assert_eq!(home.hookcli(&["init", "--agent", "claude"]).code, 0);
    home
}

fn data(home: &Home, name: &str) -> PathBuf {
    home.home.join(".local/share/hookcli").join(name)
}

/// The findings of one rule, as `severity: message`.
fn found(home: &Home, rule: &str) -> String {
    let report = home.hookcli(&["doctor", "--json", "--agent", "claude"]).json();
    let findings = report["findings"].as_array().unwrap().iter().filter(|finding| finding["rule"] == rule);
    findings.map(|it| format!("{}: {}", it["severity"].as_str().unwrap(), it["message"].as_str().unwrap())).collect()
}

#[test]
fn a_damaged_database_is_a_problem() {
    let home = Home::new();
    home.config(HOLD_DEPLOYS);
    let home = wired(home);
    headless(&home, &home.bash(DEPLOY));
    assert_eq!(found(&home, "approvals"), "");
    only_pending_id(&home);
    assert_eq!(records(&home, &[]).len(), 1, "looking changes nothing");

    let intact = std::fs::read(data(&home, "approvals.db")).unwrap();
    let mut last_page_lost = intact.clone();
    last_page_lost[intact.len() - 4096..].fill(0xff);
    for damaged in [&b"not a database"[..], &intact[..intact.len() / 2], &last_page_lost] {
        home.write(data(&home, "approvals.db"), damaged);
        let found = found(&home, "approvals");
        assert!(found.starts_with("problem") && found.contains("approvals.db"), "{found}");
    }
    home.write(data(&home, "state.db"), "not a database");
    assert!(found(&home, "state").contains("state.db"));
}

#[test]
fn a_log_that_cannot_be_written_is_a_problem_if_it_is_required() {
    let home = wired(Home::new());
    assert_eq!(found(&home, "audit-log"), "");
    assert!(!data(&home, "audit").exists() && !data(&home, "approvals.db").exists(), "looking creates nothing");
    home.run(&home.bash("ls"));
    std::fs::remove_file(data(&home, "audit/00000001.jsonl")).unwrap();
    std::fs::create_dir(data(&home, "audit/00000001.jsonl")).unwrap();
    for (config, severity) in [("", "warning"), ("required = true", "problem"), ("enabled = false", "")] {
        home.config(&format!("[audit]\n{config}"));
        assert_eq!(found(&home, "audit-log").split(':').next(), Some(severity), "{config}");
    }
}

#[test]
fn the_approvals_token_is_tried() {
    let home = Home::new();
    let server = Serving::start(&home, &[]);
    let runner = wired(runner(&server.url, &token(&home, "ask")));
    assert_eq!(found(&runner, "approvals"), "");
    assert_eq!(pending(&home).len(), 0);
    for (token, cause) in [("wrong".into(), "401"), (token(&home, "hook"), "scope `ask`"), (String::new(), "token")] {
        runner.write(runner.home.join("token"), token);
        let found = found(&runner, "approvals");
        assert!(found.starts_with("problem") && found.contains(cause), "{cause}: {found}");
    }
}
