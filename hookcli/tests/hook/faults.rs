//! Whatever is wrong with the machine, no gate fails open.
#![cfg(target_os = "linux")]

use std::process::{Command, Stdio};

use serde_json::Value;

use crate::support::{HOOKCLI, Home, Ran, finish};
use crate::{FORCE_PUSH, assert_mentions};

/// Runs the hook from a shell that has first run `setup`.
fn run_after(home: &Home, setup: &str, event: &Value) -> Ran {
    let hook = home.command(&["run"]);
    let mut shell = Command::new("/bin/sh");
    shell.arg("-c").arg(format!("{setup}; exec \"$0\" \"$@\"")).arg(HOOKCLI).args(hook.get_args());
    shell.env_clear().env("HOME", &home.home).current_dir(&home.project);
    finish(shell, event.to_string().as_bytes())
}

fn assert_guards(home: &Home, setup: &str) {
    assert_mentions(&run_after(home, setup, &home.bash(FORCE_PUSH)).stderr, &["[shell-guard:"]);
    assert_eq!(run_after(home, setup, &home.bash("git status")).verdict(), "none");
}

#[test]
fn a_cap_on_address_space_changes_nothing() {
    assert_guards(&Home::new(), "ulimit -v 1500000");
}

#[test]
fn running_out_of_memory_blocks() {
    let home = Home::new();
    let large = home.tool("Write", serde_json::json!({"file_path": "big.txt", "content": "x".repeat(60 << 20)}));
    let binary_kilobytes = std::fs::metadata(HOOKCLI).unwrap().len() >> 10;
    let ran = run_after(&home, &format!("ulimit -v {}", binary_kilobytes + 30_000), &large);
    assert_eq!(ran.code, 2, "{ran:?}");
}

#[test]
fn an_input_of_tiny_arrays_is_refused_before_it_takes_the_memory() {
    let home = Home::new();
    let dense = home.tool("mcp__db__insert", serde_json::json!({"rows": vec![[0]; 1 << 20]}));
    let ran = run_after(&home, "ulimit -d 60000", &dense);
    assert_eq!(ran.code, 2);
    assert_mentions(&ran.stderr, &["250000 JSON values"]);
}

#[test]
fn a_full_disk_changes_no_verdict() {
    // No file may grow, and trying raises a signal that would end the process.
    assert_guards(&Home::with_cold_cache(), "ulimit -f 0");
}

#[test]
fn a_home_that_cannot_be_written_changes_no_verdict() {
    let home = Home::new();
    // Root ignores permissions, but nobody can make a folder inside a file.
    home.write(home.home.join(".local"), "");
    assert_guards(&home, ":");
}

#[test]
fn without_a_home_variable_the_pinned_folders_serve() {
    let home = Home::new();
    let mut command = home.command(&["run", "--home-dir", home.home.to_str().unwrap()]);
    command.env_clear();
    assert_mentions(&finish(command, home.bash("rm -rf ~").to_string().as_bytes()).stderr, &["[shell-guard:"]);
}

#[test]
fn a_deleted_working_folder_changes_nothing() {
    assert_guards(&Home::new(), "mkdir gone && cd gone && rmdir ../gone");
}

#[test]
fn a_question_that_cannot_be_delivered_blocks() {
    let home = Home::new();
    let question = home.bash("git reset --hard");
    assert_eq!(home.run(&question).verdict(), "ask");
    assert_eq!(run_after(&home, "exec >/dev/full", &question).code, 2);

    let (reader, closed) = std::io::pipe().unwrap();
    drop(reader);
    let event = std::fs::File::open(home.write("event.json", question.to_string())).unwrap();
    let status = home.command(&["run"]).stdin(event).stdout(closed).stderr(Stdio::null()).status().unwrap();
    assert_eq!(status.code(), Some(2));
    assert_eq!(run_after(&home, "exec >&- 2>&-", &home.bash(FORCE_PUSH)).code, 2);
}

#[test]
fn sixty_four_cold_starts_at_once_all_answer_rightly() {
    let home = &Home::with_cold_cache();
    home.config(
        &["shell-guard", "protect-files", "secret-scan"]
            .map(|name| format!("[policy.{name}]\ntimeout = '5m'\n"))
            .concat(),
    );
    std::thread::scope(|scope| {
        for (command, verdict) in [(FORCE_PUSH, "deny"), ("git status", "none")].into_iter().cycle().take(64) {
            scope.spawn(move || {
                let ran = finish(home.command(&["run", "--timeout", "600"]), home.bash(command).to_string().as_bytes());
                assert!(ran.verdict() == verdict && !ran.stderr.contains("could not judge"), "{ran:?}");
            });
        }
    });
}

#[test]
fn a_cache_from_another_version_is_replaced() {
    let home = Home::with_cold_cache();
    assert_eq!(home.run(&home.bash("ls")).verdict(), "none");
    // Intact entries under the right names, holding what this version can't load.
    for file in std::fs::read_dir(home.cache.join("compiled")).unwrap().map(Result::unwrap) {
        let mut checksum = crc32fast::Hasher::new();
        checksum.update(file.file_name().as_encoded_bytes());
        checksum.update(b"from 0.0.1");
        std::fs::write(file.path(), [&b"from 0.0.1"[..], &checksum.finalize().to_le_bytes()].concat()).unwrap();
    }
    assert_guards(&home, ":");
}
