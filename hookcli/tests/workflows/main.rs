//! The built-in workflows, through `hookcli run` and, in `real_client`, through Claude Code.
#![cfg(test)]
#![cfg(unix)]

mod after_edit;
mod memory;
mod notify;
mod real_client;
mod recipes;
mod retry_hint;
mod runners;
#[path = "../support/server.rs"]
mod server;
mod services;
mod setup;
mod stop_gate;
#[path = "../support/mod.rs"]
mod support;

use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use serde_json::{Value, json};

use self::support::{Home, Ran, finish};

/// A scratch home with a config, and `~/bin` first on its `PATH`.
struct Project {
    home: Home,
    env: Vec<(String, String)>,
}

impl Project {
    fn new(config: &str) -> Self {
        let home = Home::new();
        home.config(config);
        // With this git takes the folder for a repository, and looks no further up.
        std::fs::create_dir(home.project.join(".git/objects")).unwrap();
        let path = format!("{}/bin:{}", home.home.display(), std::env::var("PATH").unwrap());
        let env = services::CREDENTIALS.iter().map(|(name, value)| (name.to_string(), value.to_string()));
        Self { env: env.chain([("PATH".into(), path)]).collect(), home }
    }

    fn env(mut self, name: &str, value: impl ToString) -> Self {
        self.env.push((name.into(), value.to_string()));
        self
    }

    /// Writes a shell script. A path in `../bin` is on the `PATH`.
    fn script(&self, path: &str, body: &str) {
        let path = self.home.write(path, format!("#!/bin/sh\n{body}\n"));
        std::fs::set_permissions(path, PermissionsExt::from_mode(0o755)).unwrap();
    }

    /// Puts a program on the `PATH` that only notes how it was called, for [`Self::calls`].
    fn spy(&self, name: &str) {
        self.script(&format!("../bin/{name}"), &format!(r#"(printf '%s|' "$PWD" {name} "$@"; echo) >> "$HOME/calls""#));
    }

    /// The calls since the last look, each as `folder|program|argument|…` with the project's path as `.`.
    fn calls(&self) -> Vec<String> {
        let calls = self.read("../calls").replace(self.home.project.to_str().unwrap(), ".");
        self.home.write("../calls", "");
        calls.lines().map(|line| line.trim_end_matches('|').into()).collect()
    }

    fn read(&self, path: impl AsRef<Path>) -> String {
        std::fs::read_to_string(self.home.project.join(path)).unwrap_or_default()
    }

    fn send(&self, name: &str, fields: Value) -> Ran {
        let mut command = self.home.command(&["run"]);
        command.envs(self.env.iter().cloned());
        finish(command, self.home.event(name, fields).to_string().as_bytes())
    }

    /// Writes a file as the agent would, and reports it.
    fn edit(&self, path: &str, content: &str) -> Ran {
        let input = json!({"file_path": self.home.write(path, content), "content": content});
        self.send(
            "PostToolUse",
            json!({"tool_name": "Write", "tool_input": input, "tool_response": {}, "tool_use_id": "t"}),
        )
    }

    fn stop(&self, last_message: &str) -> Ran {
        self.send("Stop", json!({"stop_hook_active": false, "last_assistant_message": last_message}))
    }

    /// What `hookcli list` says about a config that can't be used.
    fn complaint(config: &str) -> String {
        let ran = Self::new(&format!("{config}\n{NO_GUARDS}")).home.hookcli(&["list"]);
        assert_eq!(ran.code, 1, "{config}: {ran:?}");
        ran.stdout
    }
}

/// Spares a test the time to compile them.
const NO_GUARDS: &str =
    "[policy.shell-guard]\nmode = 'off'\n[policy.protect-files]\nmode = 'off'\n[policy.secret-scan]\nmode = 'off'\n";

#[track_caller]
fn assert_silent(ran: &Ran) {
    assert_eq!((ran.code, &*ran.stdout, &*ran.stderr), (0, "", ""));
}

#[track_caller]
fn assert_mentions(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "no {part:?} in {text}");
    }
}

/// The reason for a block, which the model is given.
#[track_caller]
fn objection(ran: &Ran) -> String {
    assert_eq!(ran.code, 2, "{ran:?}");
    ran.json()["reason"].as_str().unwrap().into()
}

/// A message for the user that blocks nothing.
#[track_caller]
fn notice(ran: &Ran) -> String {
    assert_eq!(ran.code, 0, "{ran:?}");
    ran.json()["systemMessage"].as_str().unwrap_or_else(|| panic!("no message: {ran:?}")).into()
}

#[track_caller]
fn context(ran: &Ran) -> String {
    ran.json()["hookSpecificOutput"]["additionalContext"]
        .as_str()
        .unwrap_or_else(|| panic!("no context: {ran:?}"))
        .into()
}
