//! A new user's first minutes, with nothing that only Unix has. It is what runs on every platform and under emulators.
#![cfg(test)]

mod support;

use std::path::Path;
use std::process::Command;

use hookcore::agents::Agent;
use serde_json::{Value, json};

use crate::support::{HOOKCLI, Home, Ran, finish};

fn hookcli(home: &Home, args: &[&str], input: &str) -> Ran {
    let emulator = std::env::var_os("EMULATOR");
    let mut command = Command::new(emulator.clone().unwrap_or(HOOKCLI.into()));
    command.args(emulator.map(|_| HOOKCLI)).args(home.command(args).get_args()).arg("--home-dir").arg(&home.home);
    command.current_dir(&home.project);
    finish(command, input.as_bytes())
}

fn verdict(home: &Home, event: &Value) -> String {
    // An emulator takes minutes to compile the guards.
    hookcli(home, &["run", "--timeout", "600"], &event.to_string()).verdict()
}

#[test]
fn every_agent_is_wired_answered_and_unwired() {
    for agent in Agent::ALL.iter().filter(|agent| agent.wired_through() == **agent).map(|agent| agent.name()) {
        let home = Home::new();
        let added = hookcli(&home, &["init", "--agent", agent, "--json"], "");
        assert_eq!(added.code, 0, "{added:?}");
        // Under an emulator, it can't start itself.
        if std::env::var_os("EMULATOR").is_none() {
            let examined = hookcli(&home, &["doctor", "--agent", agent, "--json"], "").json();
            let state = if agent == "codex" { "unapproved" } else { "alive" };
            assert_eq!(
                (&examined["ok"], &examined["agents"][0]["state"]),
                (&json!(true), &json!(state)),
                "{examined:#}"
            );
        }
        assert_eq!(hookcli(&home, &["uninstall"], "").code, 0);
        assert!(!Path::new(added.json()["files"][0]["file"].as_str().unwrap()).exists(), "{agent}");
    }
}

#[test]
fn calls_are_judged_and_logged() {
    let home = Home::new();
    let powershell = |command: &str| home.tool("PowerShell", json!({"command": command}));
    let write = |path: &Path| home.tool("Write", json!({"file_path": path, "content": "A=1"}));
    let cases = [
        (home.bash("git status && rm -rf node_modules"), "none"),
        (home.bash("git push --force origin main"), "deny"),
        (home.bash("sudo bash -c 'rm -fr ~'"), "deny"),
        (powershell("Get-ChildItem"), "none"),
        (powershell("Remove-Item -Recurse -Force $env:USERPROFILE"), "deny"),
        (write(&home.project.join("src").join("a.txt")), "none"),
        (write(&home.home.join(".config").join("hookcli").join("config.toml")), "deny"),
    ];
    for (event, want) in &cases {
        assert_eq!(verdict(&home, event), *want, "{event}");
    }
    assert!(hookcli(&home, &["log", "verify"], "").stdout.contains(&format!("intact: {} record", cases.len())));
}

#[test]
fn a_deleted_file_comes_back_and_a_secret_is_masked() {
    let home = Home::new();
    let notes = home.write("notes.txt", "mine");
    assert_eq!(verdict(&home, &home.bash("rm notes.txt")), "none");
    std::fs::remove_file(&notes).unwrap();
    // An undo walks down from `/`, and QEMU puts its folder of libraries in the place of that.
    if std::env::var_os("EMULATOR").is_none() {
        let undone = hookcli(&home, &["undo", "--yes"], "");
        assert_eq!(std::fs::read_to_string(&notes).ok().as_deref(), Some("mine"), "{undone:?}");
    }

    home.write(".env", "DB_PASSWORD=c0rrect-w0mbat-staple\r\n");
    let call = json!({"tool_name": "Bash", "tool_input": {"command": "make"}, "tool_response": {"stdout": "c0rrect-w0mbat-staple"}});
    let reply = hookcli(&home, &["run"], &home.event("PostToolUse", call).to_string()).json();
    assert_eq!(reply["hookSpecificOutput"]["updatedToolOutput"]["stdout"], "[hidden: DB_PASSWORD]");
}

#[test]
#[cfg(windows)]
fn every_spelling_of_a_path_is_one() {
    let home = Home::new();
    let spellings = |path: &Path| {
        let native = path.to_str().unwrap().trim_start_matches(r"\\?\").replace('/', "\\");
        let (forward, drive) = (native.replace('\\', "/"), native[..1].to_lowercase());
        let mounted = ["", "/mnt", "/cygdrive"].map(|mount| format!("{mount}/{drive}{}", &forward[2..]));
        [format!(r"\\?\{native}"), format!("/{forward}"), native.to_uppercase(), native, forward]
            .into_iter()
            .chain(mounted)
    };
    for path in spellings(&home.config("")) {
        assert_eq!(verdict(&home, &home.tool("Write", json!({"file_path": path, "content": ""}))), "deny", "{path}");
    }
    for (path, want) in [(home.home.clone(), "deny"), (home.project.join("node_modules"), "none")] {
        for path in spellings(&path) {
            assert_eq!(verdict(&home, &home.bash(&format!("rm -rf '{path}'"))), want, "{path}");
        }
    }
}
