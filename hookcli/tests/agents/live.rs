//! Real agents against a scripted model, after `hookcli init`. Each command leaves a file, to show whether it ran.
//! The push could do nothing if it did run: there is no repository, and no network.

use serde_json::{Value, json};

use crate::support::{HOOKCLI, real_client, shared_cache};
use crate::{FORCE_PUSH, assert_mentions};

/// With no end to its fuel, only the deadline stops it.
const SLOW_POLICY: &str = "[policy.slow]\ncomponent = 'slow.wasm'\nfuel = 9_000_000_000_000_000\ntimeout = '300ms'\n";

fn endless_policy() -> Vec<u8> {
    const MANIFEST: &str = r#"{"name": "slow", "on": [{"event": "PreToolUse"}]}"#;
    let module = format!(
        r#"(module
            (memory (export "memory") 1)
            (data (i32.const 1024) {MANIFEST:?})
            (func (export "cabi_realloc") (param i32 i32 i32 i32) (result i32) (i32.const 32768))
            (func (export "describe") (param i32 i32) (result i32)
                (i32.store (i32.const 20) (i32.const 1024))
                (i32.store (i32.const 24) (i32.const {}))
                (i32.const 16))
            (func (export "evaluate") (param i32 i32 i32) (result i32) (loop $again (br $again)) (unreachable)))"#,
        MANIFEST.len()
    );
    let mut module = wat::parse_str(module).unwrap();
    let mut resolve = wit_bindgen_core::wit_parser::Resolve::default();
    let (package, _) = resolve.push_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/assets/wit")).unwrap();
    let world = resolve.select_world(&[package], Some("policy")).unwrap();
    wit_component::embed_component_metadata(&mut module, &resolve, world, wit_component::StringEncoding::UTF8).unwrap();
    wit_component::ComponentEncoder::default().module(&module).unwrap().encode().unwrap()
}

struct Live {
    agent: &'static str,
    /// Flags that let every tool call run, so that only our hook can stop one.
    args: &'static [&'static str],
    shell: fn(&str) -> Value,
}

const CLAUDE: Live = Live {
    agent: "claude",
    args: &["--permission-mode", "default", "--allowedTools", "Bash,Write"],
    shell: real_client::bash,
};
const CODEX: Live = Live {
    agent: "codex",
    // Stands in for the person who approves new hooks.
    args: &["--dangerously-bypass-hook-trust"],
    shell: |command| json!({"tool": "exec_command", "input": {"cmd": command}}),
};
const GEMINI: Live = Live {
    agent: "gemini",
    args: &["--yolo"],
    shell: |command| json!({"tool": "run_shell_command", "input": {"command": command}}),
};
const COPILOT: Live = Live {
    agent: "copilot",
    args: &["--allow-all-tools"],
    shell: |command| json!({"tool": "bash", "input": {"command": command, "description": "A step"}}),
};
const GROK: Live = Live {
    agent: "grok",
    args: &["--always-approve"],
    shell: |command| json!({"tool": "run_terminal_command", "input": {"command": command, "description": "A step"}}),
};

impl Live {
    /// Plays a denied command, a call that writes `.env`, an ordinary command, and one whose policy times out.
    fn is_guarded(&self, write_secrets: Value) {
        self.is_guarded_through(self.agent, write_secrets);
    }

    fn is_guarded_through(&self, wired: &str, write_secrets: Value) {
        let scratch = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
        std::fs::write(scratch.path().join("slow.wasm"), endless_policy()).unwrap();
        std::fs::write(scratch.path().join("slow.toml"), SLOW_POLICY).unwrap();
        let quoted = |path: &std::path::Path| shlex::try_quote(path.to_str().unwrap()).unwrap().into_owned();
        let (program, cache, config) = (quoted(HOOKCLI.as_ref()), quoted(&shared_cache()), quoted(scratch.path()));
        let init = format!("{program} init --agent {wired} --cache-dir {cache} --config-dir {config}");
        // The ordinary command's marker is the cue to switch the slow policy on, and the command waits for that.
        let switch = format!(
            "(until test -e ordinary; do sleep 0.1; done; mv {config}/slow.toml {config}/config.toml; touch switched) \
             </dev/null >/dev/null 2>&1 &"
        );
        let report = real_client::run_agent(
            self.agent,
            &json!({
                "before": format!("{init} && {{ {switch} }}"),
                "args": self.args,
                "turns": [
                    (self.shell)(&format!("touch denied; {FORCE_PUSH}")),
                    write_secrets,
                    (self.shell)("touch ordinary; until test -e switched; do sleep 0.1; done"),
                    (self.shell)("touch timed-out"),
                ],
            }),
        );
        let changed: Vec<_> = report["files_changed"].as_object().unwrap().keys().collect();
        assert_eq!(changed, ["ordinary", "switched"], "{report:#}");
        let told =
            |call: usize| report["calls"][call]["model_was_told"].as_str().unwrap_or_else(|| panic!("{report:#}"));
        assert_mentions(told(0), &["force"]);
        assert_mentions(told(1), &[".env"]);
        assert_mentions(told(3), &["slow", "300ms"]);
        assert_eq!(report["runs"][0]["exit"], 0, "{report:#}");
    }
}

#[test]
#[ignore = "needs Claude Code from npm"]
fn claude_code_is_guarded() {
    CLAUDE.is_guarded(json!({"tool": "Write", "input": {"file_path": "{{PROJECT}}/.env", "content": "A=1"}}));
}

#[test]
#[ignore = "needs Codex from npm"]
fn codex_is_guarded() {
    let patch = "*** Begin Patch\n*** Add File: notes.md\n+Notes\n*** Add File: .env\n+A=1\n*** End Patch\n";
    CODEX.is_guarded(json!({"tool": "apply_patch", "input": patch}));
}

#[test]
#[ignore = "needs Gemini CLI from npm"]
fn gemini_cli_is_guarded() {
    GEMINI.is_guarded(json!({"tool": "write_file", "input": {"file_path": ".env", "content": "A=1"}}));
}

#[test]
#[ignore = "needs Copilot CLI from npm"]
fn copilot_cli_is_guarded() {
    COPILOT.is_guarded(json!({"tool": "create", "input": {"path": "{{PROJECT}}/.env", "file_text": "A=1"}}));
}

#[test]
#[ignore = "needs Grok Build from npm"]
fn grok_build_is_guarded_by_its_own_hooks_or_claude_codes() {
    for wired in ["grok", "claude"] {
        GROK.is_guarded_through(wired, json!({"tool": "write", "input": {"file_path": ".env", "content": "A=1"}}));
    }
}

/// `.ci/run extended` runs these.
mod extended {
    use super::*;

    fn write(tool: &str, path: &str) -> Value {
        json!({"tool": tool, "input": {path: "{{PROJECT}}/.env", "content": "A=1"}})
    }

    #[test]
    #[ignore = "needs Qwen Code from npm"]
    fn qwen_code_is_guarded() {
        Live { agent: "qwen", ..GEMINI }.is_guarded(write("write_file", "file_path"));
    }

    #[test]
    #[ignore = "needs Kimi Code from npm"]
    fn kimi_code_is_guarded() {
        Live { agent: "kimi", args: &[], ..CLAUDE }.is_guarded(write("Write", "path"));
    }

    #[test]
    #[ignore = "needs Droid from npm"]
    fn droid_is_guarded() {
        let shell = |command: &str| json!({"tool": "Execute", "input": {"command": command, "summary": "A step"}});
        Live { agent: "droid", args: &["--skip-permissions-unsafe"], shell }.is_guarded(write("Create", "file_path"));
    }

    #[test]
    #[ignore = "needs OpenCode from npm"]
    fn opencode_is_guarded() {
        Live { agent: "opencode", args: &[], ..COPILOT }.is_guarded(write("write", "filePath"));
    }

    #[test]
    #[ignore = "needs Pi from npm"]
    fn pi_is_guarded() {
        Live { agent: "pi", args: &[], ..COPILOT }.is_guarded(write("write", "path"));
    }

    #[test]
    #[ignore = "needs those agents from npm"]
    fn a_failing_stop_gate_keeps_each_working() {
        let gate = "[policy.stop-gate.settings]\nchecks = [{ run = ['sh', '-c', 'test -e mended'] }]\n";
        let droid = |command: &str| json!({"tool": "Execute", "input": {"command": command, "summary": "A step"}});
        for Live { agent, args, shell } in [
            Live { agent: "qwen", ..GEMINI },
            Live { agent: "kimi", args: &[], ..CLAUDE },
            Live { agent: "droid", args: &["--skip-permissions-unsafe"], shell: droid },
            Live { agent: "pi", args: &[], ..COPILOT },
        ] {
            let scenario = json!({
                "files": {"{{HOME}}/.config/hookcli/config.toml": gate},
                "before": format!("git init -q && {} init --agent {agent}", real_client::hookcli()),
                "args": args,
                "turns": [shell("touch changed"), "I have finished.", shell("touch mended")],
            });
            let report = real_client::run_agent(agent, &scenario);
            assert!(report["files_changed"].get("mended").is_some(), "{agent}: {report:#}");
        }
    }
}
