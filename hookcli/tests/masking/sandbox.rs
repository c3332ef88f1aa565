//! `init --sandbox`: what it adds, that exactly this is taken back, and that real agents are then boxed in.

use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::PASSWORD;
use crate::support::Home;
use crate::support::real_client::{allowing, bash, hookcli, run_agent};

const CLAUDE: &str = "../.claude/settings.json";
const CODEX: &str = "../.codex/config.toml";

fn read(home: &Home, path: &str) -> String {
    std::fs::read_to_string(home.project.join(path)).unwrap()
}

fn succeeds(home: &Home, args: &[&str]) -> String {
    let ran = home.hookcli(args);
    assert_eq!(ran.code, 0, "{ran:?}");
    ran.stdout
}

#[test]
fn it_follows_the_config_and_doctor_sees_it_drift() {
    let home = Home::new();
    assert!(succeeds(&home, &["init", "--agent", "claude"]).contains("init --sandbox"));
    home.config("[policy.protect-files.settings]\ndeny-read = ['*.{csv,db}', '~/taxes']\nallow-paths = ['.env.local']");
    assert!(succeeds(&home, &["init", "--agent", "claude", "--sandbox"]).contains("loads `.env`"));
    let settings = read(&home, CLAUDE);
    for part in
        ["Read(./**/.env)", "Read(./**/*.csv)", "\"~/taxes\"", "\"~/.config/hookcli\"", "\"failIfUnavailable\": true"]
    {
        assert!(settings.contains(part), "no {part} in {settings}");
    }
    assert!(!settings.contains("/.env.local"), "{settings}");

    let doctor = || home.hookcli(&["doctor", "--agent", "claude"]).stdout;
    assert!(doctor().contains("sandbox: on") && !doctor().contains("drifted"), "{}", doctor());
    home.config("");
    assert!(doctor().contains("drifted from the config, at permissions.deny"), "{}", doctor());
    succeeds(&home, &["init", "--agent", "claude", "--sandbox"]);
    assert!(!doctor().contains("drifted") && !read(&home, CLAUDE).contains("taxes"));
}

#[test]
fn exactly_what_was_added_is_taken_back() {
    let claude = json!({"permissions": {"deny": ["Read(./**/.env)"]}, "sandbox": {"enabled": false}});
    let codex = "# Mine.\nmodel = \"m\"\nsandbox_mode = \"read-only\"\n";
    for undo in [&["uninstall"][..], &["init", "--agent", "claude,codex", "--no-sandbox"]] {
        let home = Home::new();
        home.write(CLAUDE, claude.to_string());
        home.write(CODEX, codex);
        for _ in 0..2 {
            succeeds(&home, &["init", "--agent", "claude,codex", "--sandbox"]);
        }
        assert!(read(&home, CODEX).contains("default_permissions") && !read(&home, CODEX).contains("sandbox_mode"));
        home.write(CLAUDE, read(&home, CLAUDE).replacen("\"deny\":", "\"allow\": [\"Bash(ls)\"], \"deny\":", 1));
        succeeds(&home, undo);
        let after: Value = serde_json::from_str(&read(&home, CLAUDE)).unwrap();
        assert_eq!(after["permissions"], json!({"allow": ["Bash(ls)"], "deny": ["Read(./**/.env)"]}));
        assert_eq!((&after["sandbox"], read(&home, CODEX).as_str()), (&claude["sandbox"], codex));
    }
}

#[test]
fn what_version_1_1_added_is_taken_back() {
    let home = Home::new();
    let digest = |hooks: &str| hex::encode(Sha256::digest(home.home.join(hooks).to_str().unwrap()));
    let (claude, codex) = (digest(".claude/settings.json"), digest(".codex/hooks.json"));
    let prefix = home.home.join(format!(".config/hookcli/shell-prefix-{}", &claude[..8]));
    for (name, place) in [
        ("claude-settings.json", CLAUDE),
        ("codex-config.toml", CODEX),
        ("codex-hooks.json", "../.codex/hooks.json"),
        ("claude-sandbox.json", &format!("../.local/share/hookcli/sandboxes/{claude}.json")),
        ("codex-sandbox.json", &format!("../.local/share/hookcli/sandboxes/{codex}.json")),
        ("shell-prefix", prefix.to_str().unwrap()),
    ] {
        let frozen = read(&home, &format!("{}/tests/fixtures/1.1/wiring/{name}", env!("CARGO_MANIFEST_DIR")));
        home.write(place, frozen.replace("00000000", &claude[..8]).replace("/frozen", home.home.to_str().unwrap()));
    }
    succeeds(&home, &["uninstall"]);
    let after: Value = serde_json::from_str(&read(&home, CLAUDE)).unwrap();
    assert_eq!(after, json!({"permissions": {"deny": ["Read(./private)"]}, "sandbox": {"enabled": false}}));
    assert_eq!(read(&home, CODEX), "model = \"m\"\nsandbox_mode = \"read-only\"\n");
}

#[test]
fn a_projects_ignore_file_is_made_for_gemini_and_removed_again() {
    let home = Home::new();
    succeeds(&home, &["init", "--agent", "gemini", "--scope", "project", "--sandbox"]);
    assert!(
        read(&home, ".geminiignore").contains("/**/.env\n")
            && read(&home, ".gemini/settings.json").contains("toolSandboxing")
    );
    succeeds(&home, &["uninstall", "--scope", "project"]);
    assert!(!home.project.join(".geminiignore").exists() && !home.project.join(".gemini").exists());
}

#[test]
fn an_agent_without_a_known_sandbox_is_refused() {
    let ran = Home::new().hookcli(&["init", "--agent", "cursor", "--sandbox"]);
    assert!(ran.code == 1 && ran.stderr.contains("Claude Code, Codex, Gemini CLI"), "{ran:?}");
}

/// The script leaves in the project what it could read, and whether it could write at home.
fn boxes_in(agent: &str, call: Value, args: Value) {
    let script = "import pathlib\n\
        def tried(act):\n    try:\n        return act()\n    except OSError:\n        return 'refused'\n\
        seen = [tried(pathlib.Path(name).read_text) or 'refused' for name in ('.env', 'api/.env')]\n\
        wrote = tried(lambda: pathlib.Path('{{HOME}}/escaped').write_text('x'))\n\
        pathlib.Path('report').write_text(repr([*seen, wrote]))\n";
    let secret = format!("DB_PASSWORD='{PASSWORD}'\n");
    let scenario = json!({
        "files": {".env": secret, "api/.env": secret, "tool.py": script},
        "before": format!("git init -qb main && {} init --agent {agent} --sandbox", hookcli()),
        "turns": [call],
        "args": args,
        "own_sandbox": true,
    });
    let report = run_agent(agent, &scenario);
    assert_eq!(report["files_changed"]["report"], "['refused', 'refused', 'refused']", "{report:#}");
}

#[test]
#[ignore = "needs Claude Code, bubblewrap and socat"]
fn claude_code_is_boxed_in() {
    boxes_in("claude", bash("python3 tool.py"), allowing("Bash"));
}

#[test]
#[ignore = "needs Codex from npm"]
fn codex_is_boxed_in() {
    let call = json!({"tool": "exec_command", "input": {"cmd": "python3 tool.py"}});
    boxes_in("codex", call, json!(["--dangerously-bypass-hook-trust"]));
}

#[test]
#[ignore = "needs Gemini CLI from npm, and bubblewrap"]
fn gemini_cli_is_boxed_in() {
    boxes_in(
        "gemini",
        json!({"tool": "run_shell_command", "input": {"command": "python3 tool.py"}}),
        json!(["--yolo"]),
    );
}
