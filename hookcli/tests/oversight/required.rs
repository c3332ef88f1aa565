//! Nothing takes effect without its record, and nothing that is refused goes unrecorded.

use std::path::PathBuf;
use std::process::Stdio;

use serde_json::{Value, json};

use crate::server::{Reply, Server};
use crate::serving::{Serving, send, token};
use crate::support::{Home, finish};
use crate::{DEPLOY, HOLD_DEPLOYS, approve, headless, in_parallel, only_pending_id, pending, records};

const REQUIRED: &str = "[audit]\nrequired = true\n";

fn required() -> Home {
    let home = Home::new();
    home.config(&format!("{HOLD_DEPLOYS}{REQUIRED}"));
    home
}

fn folder(home: &Home) -> PathBuf {
    home.home.join(".local/share/hookcli/audit")
}

/// Root ignores permissions, but nobody can make a file inside a file.
fn without_a_log<T>(home: &Home, work: impl FnOnce() -> T) -> T {
    let aside = home.home.join("audit aside");
    std::fs::rename(folder(home), &aside).unwrap();
    home.write(folder(home), "");
    let result = work();
    std::fs::remove_file(folder(home)).unwrap();
    std::fs::rename(aside, folder(home)).unwrap();
    result
}

fn events(home: &Home) -> Vec<String> {
    records(home, &[]).iter().map(|record| record["event"].as_str().unwrap().into()).collect()
}

#[test]
fn an_approval_is_kept_when_the_log_blocks_its_call() {
    for command in [DEPLOY, "git push --force origin main"] {
        let home = required();
        let call = home.bash(command);
        headless(&home, &call);
        approve(&home, &only_pending_id(&home));
        let blocked = without_a_log(&home, || headless(&home, &call));
        assert!(blocked.code == 2 && blocked.stderr.contains("audit log can't be written"), "{blocked:?}");
        assert_eq!(headless(&home, &call).verdict(), "allow", "{command}");
        assert_eq!(events(&home), ["PreToolUse", "approve", "spend", "PreToolUse"]);
    }
}

#[test]
fn without_the_log_nothing_is_granted_but_a_denial_stands() {
    let home = required();
    headless(&home, &home.bash(DEPLOY));
    let id = only_pending_id(&home);
    without_a_log(&home, || {
        for act in [&["approvals", "approve", &id][..], &["pause", "--for", "5m"]] {
            let ran = home.hookcli(act);
            assert!(ran.code == 1 && ran.stderr.contains("must be logged"), "{ran:?}");
        }
        assert_eq!(only_pending_id(&home), id);
        assert_eq!(home.hookcli(&["pause", "--json"]).json()["paused"], false);
        let denied = home.hookcli(&["approvals", "deny", &id]);
        assert!(denied.code == 0 && denied.stderr.contains("not in the audit log"), "{denied:?}");
    });
    assert_eq!(pending(&home).len(), 0);
}

#[test]
fn a_ruling_is_in_the_log_before_the_store_hears_of_it_and_is_voided_if_that_refuses() {
    let home = required();
    headless(&home, &home.bash(DEPLOY));
    let request = pending(&home).remove(0);
    let (id, file) = (request["id"].as_str().unwrap().to_owned(), folder(&home).join("00000001.jsonl"));
    let store = Server::start(move |asked| {
        let logged = std::fs::read_to_string(&file).unwrap().contains(r#""event":"approve""#);
        match asked.method.as_str() {
            "GET" => Reply::new(200, &request),
            _ => Reply::new(409, json!({"error": format!("too late; logged: {logged}")})),
        }
    });
    home.write(home.home.join("token"), "any");
    home.config(&format!("{REQUIRED}[approvals]\nurl = '{}'\ntoken-file = '~/token'", store.url));
    let ran = home.hookcli(&["approvals", "approve", &id]);
    assert!(ran.code == 1 && ran.stderr.contains("logged: true"), "{ran:?}");
    let [_, ruling, void] = &records(&home, &[])[..] else { panic!("{:?}", events(&home)) };
    assert_eq!((&void["event"], &void["summary"]), (&json!("void"), &ruling["id"]));
}

#[test]
fn a_ruling_that_comes_too_late_leaves_no_record() {
    let home = required();
    headless(&home, &home.bash(DEPLOY));
    let id = only_pending_id(&home);
    approve(&home, &id);
    assert!(home.hookcli(&["approvals", "approve", &id]).stderr.contains("already approved"));
    assert!(home.hookcli(&["approvals", "deny", &id]).stdout.contains("withdraws the approval"));
    assert_eq!(events(&home), ["PreToolUse", "approve", "deny"]);
}

#[test]
fn racing_resumes_log_one_allow() {
    let home = required();
    let call = home.bash(DEPLOY);
    headless(&home, &call);
    approve(&home, &only_pending_id(&home));
    let mut verdicts = in_parallel(4, |_| headless(&home, &call).verdict());
    verdicts.sort();
    assert_eq!(verdicts, ["allow", "defer", "defer", "defer"]);
    assert_eq!(records(&home, &["--verdict", "allow"]).len(), 1);
}

/// Each with a part of the reason for refusing it.
fn unreadable_inputs() -> [(String, &'static str); 4] {
    let start = r#"{"hook_event_name":"PreToolUse","session_id":"s1","tool_name":"Write","tool_input":{"content":"#;
    [
        (format!(r#"{start}"private"#), "EOF"),
        (format!("{start}{}{}}}}}", "[".repeat(5000), "]".repeat(5000)), "recursion limit"),
        (format!("{start}[{}[]]}}}}", "[0],".repeat(1 << 20)), "JSON values"),
        (format!(r#"{start}"{}"}}}}"#, "private ".repeat(8 << 20)), "64 MiB"),
    ]
}

#[track_caller]
fn assert_last_refusal(home: &Home, cause: &str) {
    let record: Value = records(home, &["--objections"]).pop().expect(cause);
    let told = ["event", "agent", "session", "tool", "verdict"].map(|key| &record[key]);
    assert_eq!(told, ["PreToolUse", "claude", "s1", "Write", "deny"], "{record}");
    assert!(record["reason"].as_str().unwrap().contains(cause) && !record.to_string().contains("private"), "{record}");
}

#[test]
fn input_that_is_refused_is_logged_with_who_sent_it() {
    let home = required();
    for (input, cause) in unreadable_inputs() {
        assert_eq!(finish(home.command(&["run"]), input.as_bytes()).code, 2, "{cause}");
        assert_last_refusal(&home, cause);
    }
    finish(home.command(&["run", "--agent", "gemini", "--event", "AfterAgent"]), b"{");
    let stop = records(&home, &[]).pop().unwrap();
    assert_eq!(["event", "agent", "verdict"].map(|key| &stop[key]), ["Stop", "gemini", "abstain"]);
    assert_eq!(home.hookcli(&["log", "verify"]).code, 0);
}

#[test]
fn the_server_logs_its_refusals_but_not_a_strangers() {
    let home = required();
    let (server, hook) = (Serving::start(&home, &[]), token(&home, "hook"));
    for (input, cause) in unreadable_inputs() {
        send(server.request("POST", "/hook", &hook).body(input));
        crate::serving::eventually(cause, || json!(records(&home, &[])).to_string().contains(cause));
        assert_last_refusal(&home, cause);
    }
    send(server.request("POST", "/hook", "wrong").body("{"));
    assert_eq!(records(&home, &[]).len(), 4);
}

#[test]
fn a_missed_deadline_is_logged() {
    let home = required();
    let mut command = home.command(&["run", "--event", "PreToolUse", "--timeout", "20"]);
    let mut hook = command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    let _kept_open = hook.stdin.take();
    assert_eq!(hook.wait().unwrap().code(), Some(2));
    let [record] = &records(&home, &["--verdict", "deny"])[..] else { panic!("{:?}", events(&home)) };
    assert!(record["reason"].as_str().unwrap().contains("timeout of 20s"), "{record}");
}

#[test]
fn a_refusal_is_not_logged_where_the_log_is_off() {
    let home = Home::new();
    home.config("[audit]\nenabled = false");
    assert_eq!(finish(home.command(&["run"]), b"{").code, 2);
    assert!(!folder(&home).exists());
}
