//! An empty home with a git project in it.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, ensure};
use serde::Deserialize;
use serde_json::{Value, json};

/// It only reads. `saving` measures one that may not.
pub const ORDINARY_COMMAND: &str = "git status --short && git log --oneline 2>&1 | tail -n 20";
/// Two guards have to judge it.
pub const DELETING_COMMAND: &str = "cd src && git status --short | grep -v x; rm -rf ./node_modules";

pub struct Scratch {
    pub home: tempfile::TempDir,
    pub project: PathBuf,
}

impl Scratch {
    pub fn new() -> anyhow::Result<Self> {
        let home = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR"))?;
        let scratch = Self { project: home.path().join("project"), home };
        scratch.write("project/.git/HEAD", "ref: refs/heads/main\n")?;
        scratch.write("project/src/main.rs", "fn main() {}\n")?;
        Ok(scratch)
    }

    pub fn write(&self, path: &str, content: &str) -> anyhow::Result<()> {
        let path = self.home.path().join(path);
        std::fs::create_dir_all(path.parent().unwrap_or(&path))?;
        Ok(std::fs::write(path, content)?)
    }

    pub fn command(&self, program: impl AsRef<Path>) -> Command {
        let mut command = Command::new(program.as_ref());
        command.env_clear().env("HOME", self.home.path()).current_dir(&self.project);
        command
    }

    /// With the folders pinned, as `init` registers it.
    pub fn hookcli(&self, args: &[&str]) -> Command {
        let mut command = self.command(env!("CARGO_BIN_EXE_hookcli"));
        command.args(args).arg("--home-dir").arg(self.home.path());
        for folder in ["config", "cache", "data"] {
            command.arg(format!("--{folder}-dir")).arg(self.home.path().join(folder));
        }
        command
    }

    /// What `init` registers for Claude Code.
    pub fn registered(&self, event: &str) -> anyhow::Result<Command> {
        let settings = self.home.path().join(".claude/settings.json");
        if !settings.exists() {
            let output = self.hookcli(&["init", "--agent", "claude"]).output()?;
            ensure!(output.status.success(), "{output:?}");
        }
        let settings: Value = serde_json::from_slice(&std::fs::read(settings)?)?;
        let hook = |key| settings.pointer(&format!("/hooks/{event}/0/hooks/0/{key}")).context("it is not registered");
        let mut command = self.command(String::deserialize(hook("command")?)?);
        command.args(Vec::<String>::deserialize(hook("args")?)?);
        Ok(command)
    }

    pub fn event(&self, name: &str, tool: &str, input: Value) -> Value {
        json!({
            "session_id": "3b952ce1-e247-4c47-b7d3-6f890d0d0aee",
            "transcript_path": self.home.path().join("transcript.jsonl"),
            "cwd": self.project,
            "permission_mode": "default",
            "hook_event_name": name,
            "tool_name": tool,
            "tool_input": input,
            "tool_use_id": "toolu_01",
        })
    }

    pub fn bash(&self, command: &str) -> Value {
        self.event("PreToolUse", "Bash", json!({"command": command, "description": "Look at the history"}))
    }
}
