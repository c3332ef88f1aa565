//! Each package, installed in an empty home. The agent's hook must outlast the package, and need no interpreter.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;

use hookcore::agents::{Agent, Launcher, SettingsScope};
use serde_json::json;

use crate::support::{HOOKCLI, Home, finish, real_client, shared_cache};
use crate::{CLAUDE, FORCE_PUSH, assert_mentions, fire, handler, read_json};

const PACKAGING: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/packaging");

fn packages() -> &'static Path {
    static OUT: OnceLock<PathBuf> = OnceLock::new();
    OUT.get_or_init(|| {
        let out = Path::new(env!("CARGO_TARGET_TMPDIR")).join("packages");
        std::fs::remove_dir_all(&out).ok();
        let mut build = Command::new("sh");
        build.args(["-c", r#"mkdir "$1" && strip -o "$1/small" "$2" && "$3/build.sh" --binary "$1/small" "$1""#, "-"]);
        build.arg(&out).args([HOOKCLI, PACKAGING]);
        let ran = finish(build, b"");
        assert_eq!(ran.code, 0, "{ran:?}");
        out
    })
}

/// `install` ends in the command that starts hookcli, and `afterwards` upgrades or removes the package.
fn guards_after(install: &str, afterwards: &str) -> String {
    let home = Home::new();
    let setting = format!("P='{}'; export npm_config_offline=true UV_OFFLINE=1; set -e", packages().display());
    home.sh(&format!(
        "{setting}; {install} init --agent claude --cache-dir '{}'; {afterwards}",
        shared_cache().display()
    ));
    for (command, verdict) in [(FORCE_PUSH, "deny"), ("git status", "none")] {
        assert_eq!(fire(&home, &CLAUDE.file(&home), "PreToolUse", &home.bash(command).to_string()).verdict(), verdict);
    }
    let program = PathBuf::from(handler(&CLAUDE.file(&home), "PreToolUse")["command"].as_str().unwrap());
    assert!(std::fs::read(&program).unwrap().starts_with(b"\x7fELF"));
    program.strip_prefix(&home.home).unwrap().display().to_string()
}

#[test]
#[ignore = "needs uv and pip"]
fn the_wheel_guards_however_it_is_installed() {
    let tool =
        guards_after("uv tool install -q $P/*.whl; ~/.local/bin/hookcli", "uv tool install -q --reinstall $P/*.whl");
    assert_eq!(tool, ".local/bin/hookcli");
    let copy = ".local/lib/hookcli/hookcli";
    assert_eq!(guards_after("uvx -q --from $P/*.whl hookcli", "uv cache clean -q"), copy);
    assert_eq!(
        guards_after("python3 -m venv ~/v; ~/v/bin/pip install -q --no-index $P/*.whl; ~/v/bin/hookcli", "rm -r ~/v"),
        copy
    );
}

#[test]
#[ignore = "needs npm"]
fn the_tarballs_guard_however_they_are_installed() {
    guards_after("npm install -g --silent --ignore-scripts --prefix ~/n $P/*.tgz; ~/n/bin/hookcli", "rm -r ~/n");
    guards_after("npx --yes $(printf -- '--package=%s ' $P/*.tgz) hookcli", "rm -r ~/.npm");
}

#[test]
fn the_plugin_hooks_what_init_does() {
    let settings = Agent::CLAUDE.settings(SettingsScope::Project, &Launcher::new("hookcli", []));
    let limits = |(event, entries): (&String, &serde_json::Value)| {
        let mut handler = entries[0]["hooks"][0].as_object().unwrap().clone();
        handler.retain(|key, _| key == "timeout" || key == "onFailure");
        (event.clone(), json!(handler))
    };
    let wanted: serde_json::Value = settings["hooks"].as_object().unwrap().iter().map(limits).collect();
    assert_eq!(read_json(&Path::new(PACKAGING).join("claude-events.json")), wanted, "{wanted}");
}

#[test]
#[ignore = "needs Claude Code and npm"]
fn the_plugin_guards_alone_and_judges_once_beside_init() {
    let plugin = packages().join("claude-plugin").display().to_string();
    let install = format!("claude plugin marketplace add '{plugin}' && claude plugin install hookcli@hookcli");
    let hookcli = format!("'{HOOKCLI}' --cache-dir '{}'", shared_cache().display());
    let turns = [real_client::bash(&format!("touch denied; {FORCE_PUSH}")), real_client::bash("touch ordinary")];
    for before in [install.clone(), format!("{install} && {hookcli} init --agent claude")] {
        let report = real_client::run(&json!({
            "before": before,
            "args": real_client::allowing("Bash"),
            "turns": turns,
            "resumes": [{"before": format!("{hookcli} log --event PreToolUse --json > log"), "prompt": "Stop."}],
        }));
        assert_eq!(
            Vec::from_iter(report["files_changed"].as_object().unwrap().keys()),
            ["log", "ordinary"],
            "{report:#}"
        );
        assert_mentions(report["calls"][0]["model_was_told"].as_str().unwrap(), &["force"]);
        assert_eq!(report["files_changed"]["log"].as_str().unwrap().lines().count(), 2, "{report:#}");
    }
}
