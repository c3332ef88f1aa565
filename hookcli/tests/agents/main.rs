//! Wiring agents to the real binary, and the calls that they then make.
#![cfg(test)]
#![cfg(unix)]

mod calls;
mod corpus;
mod init;
mod listing;
mod live;
mod mcp_names;
mod more_agents;
mod native;
mod packages;
mod repeats;
#[path = "../support/mod.rs"]
mod support;
mod uninstall;
mod unknown_tools;
mod windows;

use std::path::{Path, PathBuf};

use hookcore::agents::RegisteredHook;
use serde_json::Value;

use crate::support::{Home, Ran, finish};

const FORCE_PUSH: &str = "git push --force origin main";

/// Where an agent's documentation says that its hooks are.
struct Wiring {
    agent: &'static str,
    user: &'static str,
    project: &'static str,
    /// The event before a shell command.
    gate: &'static str,
    stop: &'static str,
}

const fn wiring([agent, user, project, gate, stop]: [&'static str; 5]) -> Wiring {
    Wiring { agent, user, project, gate, stop }
}

const CLAUDE: Wiring = wiring(["claude", ".claude/settings.json", ".claude/settings.json", "PreToolUse", "Stop"]);
const CODEX: Wiring = wiring(["codex", ".codex/hooks.json", ".codex/hooks.json", "PreToolUse", "Stop"]);
const GEMINI: Wiring = wiring(["gemini", ".gemini/settings.json", ".gemini/settings.json", "BeforeTool", "AfterAgent"]);
const CURSOR: Wiring = wiring(["cursor", ".cursor/hooks.json", ".cursor/hooks.json", "beforeShellExecution", "stop"]);
const COPILOT: Wiring =
    wiring(["copilot", ".copilot/hooks/hookcli.json", ".github/hooks/hookcli.json", "preToolUse", "agentStop"]);
const AGENTS: [Wiring; 5] = [CLAUDE, CODEX, GEMINI, CURSOR, COPILOT];

impl Wiring {
    fn file(&self, home: &Home) -> PathBuf {
        home.home.join(self.user)
    }

    #[track_caller]
    fn init(&self, home: &Home) -> Ran {
        succeed(home, &["init", "--agent", self.agent])
    }

    #[track_caller]
    fn uninstall(&self, home: &Home) -> Ran {
        succeed(home, &["uninstall", "--agent", self.agent])
    }
}

/// With an empty `PATH`, so that the agents of this machine aren't found.
fn hookcli(home: &Home, args: &[&str]) -> Ran {
    let mut command = home.command(args);
    command.env("PATH", home.home.join("bin"));
    finish(command, b"")
}

#[track_caller]
fn succeed(home: &Home, args: &[&str]) -> Ran {
    let ran = hookcli(home, args);
    assert_eq!(ran.code, 0, "{args:?}: {ran:?}");
    ran
}

fn read(path: &Path) -> String {
    std::fs::read_to_string(path).unwrap()
}

fn read_json(path: &Path) -> Value {
    serde_json::from_str(&read(path)).unwrap()
}

/// The event's last handler, from a group or from a flat list.
fn handler(file: &Path, event: &str) -> Value {
    let entry = read_json(file)["hooks"][event].as_array().unwrap().last().unwrap().clone();
    entry["hooks"].get(0).unwrap_or(&entry).clone()
}

/// A handler's program and arguments, as a shell would be given them.
fn command_line(handler: &Value) -> String {
    RegisteredHook::of("", handler).unwrap().command
}

/// Runs a registered hook as an agent does.
fn fire(home: &Home, file: &Path, event: &str, input: &str) -> Ran {
    finish(support::hook_command(&handler(file, event), &home.project), input.as_bytes())
}

#[track_caller]
fn assert_mentions(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "no {part:?} in {text:?}");
    }
}
