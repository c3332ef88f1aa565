//! Drives the real binary in a scratch home.
#![allow(dead_code, reason = "each test binary uses its own share")]

pub mod real_client;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::{Value, json};

pub const HOOKCLI: &str = env!("CARGO_BIN_EXE_hookcli");

/// Compiled policies that tests share, since compiling is the slow part.
pub fn shared_cache() -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join("hookcli-cache")
}

/// An empty home with a git project on `feature/x`, whose default branch is `main`.
pub struct Home {
    _root: tempfile::TempDir,
    pub home: PathBuf,
    pub project: PathBuf,
    pub managed: PathBuf,
    pub cache: PathBuf,
}

#[derive(Debug)]
pub struct Ran {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Ran {
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("stdout is not JSON ({error}): {self:?}"))
    }

    /// A PreToolUse reply as Claude Code reads it: `deny`, `defer`, `ask`, `allow` or `none`.
    pub fn verdict(&self) -> String {
        match self.code {
            2 => "deny".into(),
            0 if self.stdout.is_empty() => "none".into(),
            0 => self.json()["hookSpecificOutput"]["permissionDecision"].as_str().unwrap_or("none").into(),
            _ => panic!("a hook must exit 0 or 2: {self:?}"),
        }
    }
}

impl Home {
    pub fn new() -> Self {
        let root = tempfile::Builder::new().prefix("home").tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
        // On Windows that would give a spelling that no agent sends.
        let base = if cfg!(windows) { std::path::absolute(root.path()) } else { root.path().canonicalize() }.unwrap();
        let home = base.join("dev");
        let project = home.join("project");
        let scratch = Self { _root: root, home, project, managed: base.join("managed"), cache: shared_cache() };
        scratch.write(".git/HEAD", "ref: refs/heads/feature/x\n");
        scratch.write(".git/refs/heads/main", "1111111111111111111111111111111111111111\n");
        scratch
    }

    /// The same with a cache of its own, for tests that damage it or need it cold.
    pub fn with_cold_cache() -> Self {
        let mut scratch = Self::new();
        scratch.cache = scratch.home.join(".cache/hookcli");
        scratch
    }

    /// Writes a file; a relative path starts at the project.
    pub fn write(&self, path: impl AsRef<Path>, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.project.join(path);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, content).unwrap();
        path
    }

    /// Runs a shell line in the project, which must succeed.
    #[track_caller]
    pub fn sh(&self, line: &str) -> String {
        let mut command = Command::new("bash");
        command.args(["-c", line]).current_dir(&self.project).env_clear();
        command.env("HOME", &self.home).env("PATH", std::env::var_os("PATH").unwrap());
        let ran = finish(command, b"");
        assert_eq!(ran.code, 0, "{line}: {ran:?}");
        ran.stdout
    }

    /// Makes the project a real repository, with all its files committed on both branches.
    pub fn commit_all(&self) {
        self.write("../.gitconfig", "[user]\nname = dev\nemail = dev@example.com\n");
        self.sh("rm -rf .git && git init -qb main && git add -A && git commit -qm start --allow-empty && git checkout -qb feature/x");
    }

    /// Writes the user's config.
    pub fn config(&self, toml: &str) -> PathBuf {
        self.write(self.home.join(".config").join("hookcli").join("config.toml"), toml)
    }

    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = Command::new(HOOKCLI);
        command.arg("--cache-dir").arg(&self.cache).arg("--managed-dir").arg(&self.managed).args(args);
        command.env_clear().env("HOME", &self.home).env("PATH", std::env::var_os("PATH").unwrap_or_default());
        command.envs(cfg!(windows).then_some(("USERPROFILE", &self.home))).current_dir(&self.project);
        command
    }

    pub fn hookcli(&self, args: &[&str]) -> Ran {
        finish(self.command(args), b"")
    }

    /// Pipes an event to `hookcli run`.
    pub fn run(&self, event: &Value) -> Ran {
        finish(self.command(&["run"]), event.to_string().as_bytes())
    }

    pub fn event(&self, name: &str, fields: Value) -> Value {
        let mut event = json!({
            "hook_event_name": name,
            "session_id": "3b952ce1-e247-4c47-b7d3-6f890d0d0aee",
            "transcript_path": self.home.join(".claude/transcript.jsonl"),
            "cwd": self.project,
        });
        event.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
        event
    }

    pub fn tool(&self, tool: &str, input: Value) -> Value {
        self.event("PreToolUse", json!({"tool_name": tool, "tool_input": input, "tool_use_id": "toolu_01"}))
    }

    pub fn bash(&self, command: &str) -> Value {
        self.tool("Bash", json!({"command": command}))
    }
}

/// Runs a command to its end with `input` on stdin.
pub fn finish(mut command: Command, input: &[u8]) -> Ran {
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let mut stdin = child.stdin.take().unwrap();
    let output = std::thread::scope(|scope| {
        // A refusal may come before all the input is read.
        scope.spawn(move || stdin.write_all(input).ok());
        child.wait_with_output().unwrap()
    });
    Ran {
        code: output.status.code().unwrap_or(-1),
        stdout: String::from_utf8_lossy(&output.stdout).into_owned(),
        stderr: String::from_utf8_lossy(&output.stderr).into_owned(),
    }
}

/// A registered hook as an agent starts it: by itself if it has `args`, and else through a shell.
pub fn hook_command(handler: &Value, folder: &Path) -> Command {
    let line = handler["command"].as_str().unwrap();
    let mut command = Command::new(if handler["args"].is_array() { line } else { "/bin/sh" });
    match handler["args"].as_array() {
        Some(args) => command.args(args.iter().map(|arg| arg.as_str().unwrap())),
        None => command.args(["-c", line]),
    };
    command.env_clear().current_dir(folder);
    command
}
