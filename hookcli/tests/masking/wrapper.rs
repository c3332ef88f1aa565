//! The shell prefix that `init` sets, run as Claude Code runs it.

use std::io::{BufRead, BufReader, Read, Write};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::ExitStatusExt;
use std::path::PathBuf;
use std::process::{Child, ChildStdout, Command, Stdio};

use serde_json::{Value, json};

use crate::support::{Home, finish};
use crate::{MARKER, PASSWORD, project};

fn settings(home: &Home) -> PathBuf {
    home.home.join(".claude/settings.json")
}

fn prefix(home: &Home) -> Option<String> {
    let settings: Value = serde_json::from_slice(&std::fs::read(settings(home)).ok()?).unwrap();
    settings["env"]["CLAUDE_CODE_SHELL_PREFIX"].as_str().map(str::to_owned)
}

fn init(home: &Home, flags: &[&str]) {
    let ran = home.hookcli(&[&["init", "--agent", "claude"], flags].concat());
    assert_eq!(ran.code, 0, "{ran:?}");
}

fn wrapped() -> Home {
    let home = project();
    home.write("app.log", format!("login {PASSWORD}\n"));
    init(&home, &[]);
    home
}

fn through_prefix(home: &Home, line: &str) -> Command {
    let mut command = Command::new(prefix(home).unwrap());
    command.arg(line).current_dir(&home.project).env_clear().env("PATH", "/usr/bin:/bin").env("SHELL", "/bin/bash");
    command
}

fn bash_tool(home: &Home, command: &str) -> Command {
    let quoted = command.replace('\'', r#"'"'"'"#);
    through_prefix(home, &format!("true && eval '{quoted}' && pwd -P >| '{}/cwd'", home.home.display()))
}

fn started(mut command: Command) -> (Child, BufReader<ChildStdout>) {
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let stdout = BufReader::new(child.stdout.take().unwrap());
    (child, stdout)
}

fn next_line(stdout: &mut BufReader<ChildStdout>) -> String {
    stdout.lines().next().unwrap().unwrap()
}

#[test]
fn a_failing_command_is_masked_and_keeps_its_exit_code() {
    let home = wrapped();
    let ran = finish(bash_tool(&home, "cat app.log; cat app.log >&2; printf 'no newline'; exit 7"), b"");
    assert_eq!(
        (ran.code, ran.stdout, ran.stderr),
        (7, format!("login {MARKER}\nno newline"), format!("login {MARKER}\n"))
    );
}

#[test]
fn a_change_of_folder_and_binary_output_come_through() {
    let home = wrapped();
    let output = bash_tool(&home, r"cd .git && printf '\377\0\r'").output().unwrap();
    assert_eq!(output.stdout, b"\xff\0\r");
    assert!(std::fs::read_to_string(home.home.join("cwd")).unwrap().ends_with("project/.git\n"));
}

#[test]
fn a_stores_output_is_hidden_and_its_errors_are_not() {
    let home = wrapped();
    let pass = home.write("pass", "#!/bin/sh\necho plain words; echo locked >&2; exit 1");
    std::fs::set_permissions(pass, PermissionsExt::from_mode(0o755)).unwrap();
    let ran = finish(bash_tool(&home, "PATH=.:$PATH pass show 'a b'"), b"");
    assert_eq!(
        (ran.code, ran.stdout.as_str(), ran.stderr.as_str()),
        (1, "[hidden: output of pass show]\n", "locked\n")
    );
}

#[test]
fn output_streams_and_signals_go_both_ways() {
    let home = wrapped();
    let terminate =
        |child: &Child| assert!(Command::new("kill").arg(child.id().to_string()).status().unwrap().success());
    let (mut child, mut stdout) =
        started(bash_tool(&home, "trap 'echo bye; exit 3' TERM; cat app.log; while :; do sleep 0.1; done"));
    assert_eq!(next_line(&mut stdout), format!("login {MARKER}"));
    terminate(&child);
    assert_eq!((next_line(&mut stdout).as_str(), child.wait().unwrap().code()), ("bye", Some(3)));
    for signal in [libc::SIGTERM, libc::SIGKILL, libc::SIGINT] {
        assert_eq!(bash_tool(&home, &format!("kill -{signal} $$")).status().unwrap().signal(), Some(signal));
    }
}

#[test]
fn a_background_process_holds_nothing_up_and_is_still_masked() {
    let home = wrapped();
    let (mut child, mut stdout) = started(bash_tool(&home, "exec 3<&0; (read -r go <&3; cat app.log) & echo started"));
    let mut stdin = child.stdin.take().unwrap();
    assert!(child.wait().unwrap().success());
    stdin.write_all(b"go\n").unwrap();
    let mut all = String::new();
    stdout.read_to_string(&mut all).unwrap();
    assert_eq!(all, format!("started\nlogin {MARKER}\n"));
}

#[test]
fn a_hooks_json_is_untouched() {
    let home = wrapped();
    let answer = json!({"updatedInput": {"command": PASSWORD}}).to_string();
    let ran = finish(through_prefix(&home, "cat; exit 2"), answer.as_bytes());
    assert_eq!((ran.code, ran.stdout), (2, answer));
}

#[test]
fn the_users_own_prefix_still_runs_and_is_put_back() {
    let home = project();
    home.write("app.log", PASSWORD);
    let own = home.write("my prefix", "#!/bin/sh\necho \"own $1\"; exec bash -c \"$2\"");
    std::fs::set_permissions(&own, PermissionsExt::from_mode(0o755)).unwrap();
    let own = format!("{} -x", own.display());
    home.write(settings(&home), json!({"env": {"CLAUDE_CODE_SHELL_PREFIX": own}}).to_string());
    for undo in [&["init", "--agent", "claude", "--no-wrap-shell"][..], &["uninstall"]] {
        init(&home, &[]);
        init(&home, &["--wrap-shell"]);
        assert_eq!(finish(bash_tool(&home, "cat app.log"), b"").stdout, format!("own -x\n{MARKER}"));
        assert_eq!(finish(through_prefix(&home, "echo hook"), b"").stdout, "own -x\nhook\n");
        // An edit by hand, after which the file can't simply be restored.
        home.write(settings(&home), std::fs::read_to_string(settings(&home)).unwrap() + "\n");
        assert_eq!(home.hookcli(undo).code, 0);
        assert_eq!(prefix(&home).as_ref(), Some(&own));
    }
}

#[test]
fn a_committed_file_gets_no_prefix() {
    let home = project();
    init(&home, &["--scope", "project"]);
    assert!(!std::fs::read_to_string(home.project.join(".claude/settings.json")).unwrap().contains("PREFIX"));
    let refused = home.hookcli(&["init", "--agent", "claude", "--scope", "project", "--wrap-shell"]);
    assert!(refused.code == 1 && refused.stderr.contains("user or local"), "{refused:?}");
}
