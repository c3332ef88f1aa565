//! Under the real Claude Code, wired by `hookcli init`.

use serde_json::{Value, json};

use crate::support::real_client::{self, allowing, bash, hookcli};

fn play(config: &str, turns: Value) -> Value {
    real_client::run(&json!({
        "files": {"{{HOME}}/.config/hookcli/config.toml": config},
        "before": format!("git init -qb main && {} init --agent claude", hookcli()),
        "args": allowing("Bash"),
        "turns": turns,
    }))
}

fn created(report: &Value) -> Vec<&str> {
    report["files_changed"].as_object().unwrap().keys().map(String::as_str).collect()
}

#[test]
#[ignore = "needs Claude Code"]
fn a_denied_command_does_not_run_the_model_is_told_why_and_an_ordinary_one_runs() {
    let report = play("", json!([bash("touch denied; git push --force nowhere main"), bash("touch ordinary")]));
    assert_eq!(created(&report), ["ordinary"], "{report:#}");
    assert!(report["calls"][0]["model_was_told"].as_str().unwrap().contains("open a pull request"), "{report:#}");
}

#[test]
#[ignore = "needs Claude Code"]
fn a_policy_that_runs_out_of_fuel_blocks() {
    let report = play("[policy.shell-guard]\nfuel = 1", json!([bash("touch ordinary")]));
    assert!(
        created(&report).is_empty() && report["calls"][0]["model_was_told"].as_str().unwrap().contains("fuel"),
        "{report:#}"
    );
}

#[test]
#[ignore = "needs Claude Code"]
fn a_rewritten_command_runs_in_place_of_the_original() {
    let rule = "[[policy.rules.settings.rules]]\ncommand = 'touch'\nrewrite.command = { find = 'original', replace = 'rewritten' }";
    let report = play(rule, json!([bash("touch original")]));
    assert_eq!(created(&report), ["rewritten"], "{report:#}");
}

#[test]
#[ignore = "needs Claude Code"]
fn what_setup_and_allow_write_is_in_force() {
    let hookcli = hookcli();
    let report = real_client::run(&json!({
        "files": {"package.json": "{}", "pnpm-lock.yaml": "lockfileVersion: '9.0'\n"},
        "before": format!(
            "git init -qb main && {hookcli} init --agent claude && {hookcli} setup --yes && \
             {hookcli} allow 'git push --force nowhere main' --yes"
        ),
        "args": allowing("Bash"),
        "turns": [
            bash("touch by-npm; npm install --offline"),
            bash("touch by-hand; echo x >> pnpm-lock.yaml"),
            bash("touch other; git push --force elsewhere main"),
            bash("touch allowed; git push --force nowhere main"),
        ],
    }));
    assert_eq!(created(&report), [".hookcli/config.toml", "allowed"], "{report:#}");
    assert!(report["calls"][0]["model_was_told"].as_str().unwrap().contains("pnpm add"), "{report:#}");
}
