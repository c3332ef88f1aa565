//! Saving before a call, and `hookcli undo`. The commands really run, in a scratch home.
#![cfg(unix)]
#![allow(clippy::unwrap_used, clippy::indexing_slicing, clippy::panic, reason = "test helpers")]

mod limits;
mod live;
mod restoring;
mod saving;
mod store;
#[path = "../support/mod.rs"]
mod support;

use std::ops::Deref;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use support::{Home, Ran, finish};

const NO_GUARDS: &str = "[policy.shell-guard]\nmode = 'off'\n[policy.protect-files]\nmode = 'off'\n";

/// A home outside any repository, in which nothing but saving stands in a call's way.
struct Desk {
    home: Home,
    _root: tempfile::TempDir,
}

impl Deref for Desk {
    type Target = Home;

    fn deref(&self) -> &Home {
        &self.home
    }
}

impl Desk {
    fn without_git() -> Self {
        let (root, mut home) = (tempfile::tempdir().unwrap(), Home::new());
        home.home = root.path().canonicalize().unwrap().join("dev");
        home.project = home.home.join("project");
        std::fs::create_dir_all(&home.project).unwrap();
        home.config(NO_GUARDS);
        Self { home, _root: root }
    }

    /// With `src/app.js` and `README.md` committed, and `*.db` and `node_modules` ignored.
    fn new() -> Self {
        let desk = Self::without_git();
        desk.write("../.gitconfig", "[user]\nname = dev\nemail = dev@example.com\n");
        desk.write("src/app.js", "export const total = 1;\n");
        desk.write("README.md", "# Shop\n");
        desk.write(".gitignore", "*.db\nnode_modules\n");
        desk.sh("git init -qb main && git add -A && git commit -qm start");
        desk
    }

    fn limits(&self, keys: &str) {
        self.config(&format!("{NO_GUARDS}[undo]\n{keys}\n"));
    }

    /// Shows the hook a command, which it must let through in silence.
    fn before(&self, command: &str) {
        let ran = self.run(&self.bash(command));
        assert!(ran.code == 0 && ran.stdout.is_empty(), "{command}: {ran:?}");
    }

    /// Goes through a call as an agent does, and returns what the user is told afterwards.
    fn call(&self, command: &str) -> String {
        self.before(command);
        self.sh(command);
        self.after(self.bash(command))
    }

    fn after(&self, mut event: Value) -> String {
        (event["hook_event_name"], event["tool_response"]) =
            (json!("PostToolUse"), json!({"stdout": "", "stderr": ""}));
        told(&self.run(&event))
    }

    fn undo(&self, args: &[&str]) -> Ran {
        let ran = self.hookcli(&[&["undo", "--yes"], args].concat());
        assert_eq!(ran.code, 0, "{ran:?}");
        ran
    }

    fn snapshots(&self) -> Vec<Value> {
        self.undo(&["list", "--all", "--json", "-n", "1000"]).json().as_array().unwrap().clone()
    }

    fn newest(&self) -> String {
        self.snapshots()[0]["id"].as_str().unwrap().to_owned()
    }

    /// The files of the newest snapshot.
    fn saved(&self) -> Vec<String> {
        let out = tempfile::tempdir().unwrap();
        self.undo(&[&self.newest(), "--to", out.path().to_str().unwrap()]);
        let name = |path: &PathBuf| path.strip_prefix(out.path()).unwrap().to_string_lossy().into_owned();
        files_below(out.path()).iter().map(name).collect()
    }

    fn read(&self, path: &str) -> String {
        std::fs::read_to_string(self.project.join(path)).unwrap_or_else(|error| format!("{path}: {error}"))
    }

    fn store(&self) -> PathBuf {
        self.home.home.join(".local/share/hookcli/snapshots")
    }

    /// Every name, kind, mode, target and byte below the home folder, but for the hook's data.
    fn state(&self) -> Vec<(PathBuf, u32, Vec<u8>)> {
        let mut found = Vec::new();
        let mut pending = vec![self.home.home.clone()];
        while let Some(path) = pending.pop() {
            let metadata = path.symlink_metadata().unwrap();
            let content = match std::fs::read_link(&path) {
                _ if path.ends_with(".local") => continue,
                Ok(target) => target.into_os_string().into_encoded_bytes(),
                Err(_) if metadata.is_file() => std::fs::read(&path).unwrap(),
                Err(_) => {
                    pending.extend(std::fs::read_dir(&path).unwrap().map(|entry| entry.unwrap().path()));
                    Vec::new()
                }
            };
            found.push((path, std::os::unix::fs::MetadataExt::mode(&metadata), content));
        }
        found.sort();
        found
    }
}

fn told(ran: &Ran) -> String {
    if ran.stdout.is_empty() { String::new() } else { ran.json()["systemMessage"].as_str().unwrap_or_default().into() }
}

fn files_below(folder: &Path) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(folder).into_iter().flatten().map(|entry| entry.unwrap().path());
    let mut files: Vec<_> =
        entries.flat_map(|path| if path.is_dir() { files_below(&path) } else { vec![path] }).collect();
    files.sort();
    files
}

/// Bytes that don't compress.
fn noise(seed: u64, size: usize) -> Vec<u8> {
    let mut state = seed.wrapping_mul(2) + 1;
    let next = || {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (state >> 56) as u8
    };
    std::iter::repeat_with(next).take(size).collect()
}
