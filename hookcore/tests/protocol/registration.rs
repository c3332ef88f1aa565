use std::path::PathBuf;

use hookcore::agents::{Agent, Launcher, Places, SettingsScope, is_own_command};
use serde_json::{Value, json};

fn settings(agent: Agent, scope: SettingsScope) -> Value {
    let launcher = Launcher::new("/opt/my tools/guard", ["--home-dir", "/home/dev"].map(String::from));
    agent.settings(scope, &launcher.on_windows(false))
}

#[test]
fn what_init_writes_is_found_intact() {
    for agent in Agent::ALL.iter().filter(|agent| agent.wired_through() == **agent) {
        for &scope in SettingsScope::ALL {
            let found = agent.registration(&settings(*agent, scope));
            assert!(found.is_intact(), "{agent} {scope}: {found:?}");
            assert!(found.hooks.iter().all(|hook| hook.program == "/opt/my tools/guard" && hook.timeout.is_some()));
        }
    }
}

#[test]
fn each_way_of_weakening_a_gate_is_noticed() {
    const GATE: &str = "/hooks/PreToolUse/0/hooks/0";
    let cases = [
        (Agent::CLAUDE, GATE, "onFailure", json!("continue")),
        (Agent::CLAUDE, GATE, "async", json!(true)),
        (Agent::CLAUDE, GATE, "if", json!("Bash(never *)")),
        (Agent::CLAUDE, GATE, "timeout", json!(0.001)),
        (Agent::CLAUDE, GATE, "command", json!("true")),
        (Agent::CLAUDE, "/hooks/PreToolUse/0", "matcher", json!("Nothing")),
        (Agent::CLAUDE, "", "disableAllHooks", json!(true)),
        (Agent::GEMINI, "/hooks/BeforeTool/0/hooks/0", "timeout", json!(600)),
        (Agent::GEMINI, "", "hooksConfig", json!({"disabled": ["hookcli"]})),
        (Agent::CURSOR, "/hooks/beforeShellExecution/0", "failClosed", json!(false)),
        (Agent::COPILOT, "/hooks/preToolUse/0", "timeoutSec", json!(1)),
    ];
    for (agent, pointer, key, value) in cases {
        let mut settings = settings(agent, SettingsScope::User);
        settings.pointer_mut(pointer).unwrap()[key] = value;
        assert!(!agent.registration(&settings).is_intact(), "{agent}: {key}");
    }
}

#[test]
fn harmless_edits_leave_it_intact() {
    let mut settings = settings(Agent::CLAUDE, SettingsScope::User);
    let group = &mut settings["hooks"]["PreToolUse"][0];
    group["matcher"] = "*".into();
    group["hooks"][0]["statusMessage"] = "Checking".into();
    group["hooks"][0]["timeout"] = 900.into();
    group["hooks"].as_array_mut().unwrap().push(json!({"type": "command", "command": "lint", "async": true}));
    assert!(Agent::CLAUDE.registration(&settings).is_intact());
}

#[test]
fn our_command_is_told_from_lookalikes() {
    for ours in ["hookcli run", "/usr/bin/hookcli run --agent codex", r#""C:\Program Files\hookcli.exe" run"#] {
        assert!(is_own_command(ours), "{ours}");
    }
    for theirs in ["npm run lint", "hookcli check ls", "my-hookcli run", "hookcli runner", "/opt/hookcli/other run"] {
        assert!(!is_own_command(theirs), "{theirs}");
    }
}

#[test]
#[cfg(unix)]
fn a_moved_folder_is_written_to_and_both_are_listed() {
    let places =
        Places::new("/home/dev", "/srv/app").with_env(|name| (name == "CODEX_HOME").then(|| "/data/codex".into()));
    assert_eq!(Agent::CODEX.settings_file(SettingsScope::User, &places), Some("/data/codex/hooks.json".into()));
    let paths = Agent::CODEX.settings_paths(&places);
    for path in ["/data/codex/hooks.json", "/home/dev/.codex/config.toml", "/srv/app/.codex/hooks.json"] {
        assert!(paths.contains(&PathBuf::from(path)), "{path}");
    }
}

#[test]
fn on_windows_each_agent_gets_the_spelling_that_its_shell_needs() {
    const PROGRAM: &str = "C:/Users/A B/hookcli.exe";
    let launcher = Launcher::new(PROGRAM, ["--home-dir", "C:/Users/O'Neil"].map(String::from)).on_windows(true);
    let (single, double) = ("--home-dir 'C:/Users/O''Neil'", r#"--home-dir "C:/Users/O'Neil""#);
    let cases = [
        (Agent::CODEX, "PreToolUse", format!("& '{PROGRAM}' run"), format!("{single} ; exit $LASTEXITCODE")),
        (Agent::GROK, "PreToolUse", format!("& '{PROGRAM}' run"), format!("{single} ; exit $LASTEXITCODE")),
        (Agent::GEMINI, "BeforeTool", format!("& '{PROGRAM}' run"), single.into()),
        (Agent::CURSOR, "preToolUse", format!("'{PROGRAM}' run"), single.into()),
        (Agent::QWEN, "PreToolUse", format!("\"{PROGRAM}\" run"), format!("{double} || exit 2")),
        (Agent::KIMI, "PreToolUse", format!("\"{PROGRAM}\" run"), format!("{double} || exit 2")),
    ];
    let handler = |agent: Agent, event: &str| {
        let settings = agent.settings(SettingsScope::User, &launcher);
        let found = agent.registration(&settings);
        assert!(found.is_intact() && found.hooks[0].program == PROGRAM, "{agent}: {found:?}");
        let entry = &settings["hooks"][event][0];
        entry["hooks"].get(0).unwrap_or(entry).clone()
    };
    for (agent, event, start, end) in cases {
        let line = handler(agent, event)["command"].as_str().unwrap().to_owned();
        assert!(line.starts_with(&start) && line.ends_with(&end), "{line}");
    }
    for (agent, event, key) in [(Agent::CLAUDE, "PreToolUse", "command"), (Agent::COPILOT, "preToolUse", "exec")] {
        let handler = handler(agent, event);
        assert_eq!((&handler[key], &handler["args"][8]), (&json!(PROGRAM), &json!("C:/Users/O'Neil")));
    }
}
