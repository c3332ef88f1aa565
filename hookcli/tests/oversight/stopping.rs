//! Being told to stop: promptly, with an answer, and leaving nothing running.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::process::{Command, Stdio};

use serde_json::{Value, json};

use crate::records;
use crate::serving::{Serving, eventually, send, token};
use crate::support::Home;

/// It ignores SIGTERM, and so does the child that it waits for.
const CHECK: &str = "trap '' TERM; sleep 600 & echo $! > pid; wait";

pub fn signal(name: &str, process: u32) {
    assert!(Command::new("sh").arg("-c").arg(format!("kill -{name} {process}")).status().unwrap().success());
}

/// Waits for the check to start, and returns its child's id.
fn check_started(home: &Home) -> String {
    let read = || std::fs::read_to_string(home.project.join("pid")).unwrap_or_default();
    eventually("the check starts", || read().ends_with('\n'));
    read().trim().into()
}

fn assert_ends(process: &str) {
    eventually("the check ends", || {
        let state = Command::new("ps").args(["-o", "stat=", "-p", process]).output().unwrap().stdout;
        matches!(state.trim_ascii().first(), None | Some(b'Z'))
    });
}

fn stop_gated() -> (Home, Value) {
    let home = Home::new();
    home.write("check", CHECK);
    home.config("[policy.stop-gate.settings]\nchecks = [{ run = ['sh', 'check'] }]");
    let stop = home.event("Stop", json!({"stop_hook_active": false}));
    (home, stop)
}

fn start(home: &Home, args: &[&str], event: &Value) -> std::process::Child {
    let event = std::fs::File::open(home.write("../event.json", event.to_string())).unwrap();
    home.command(args).stdin(event).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
}

#[test]
fn a_check_ends_with_the_hook() {
    for name in ["TERM", "INT", "HUP"] {
        let (home, stop) = stop_gated();
        let hook = start(&home, &["run"], &stop);
        let check = check_started(&home);
        signal(name, hook.id());
        let output = hook.wait_with_output().unwrap();
        assert!(output.status.success() && String::from_utf8_lossy(&output.stdout).contains("told to stop"));
        assert_ends(&check);
        assert!(json!(records(&home, &[])).to_string().contains("told to stop"), "{name}");
    }
}

#[test]
fn a_dispatched_hook_ends_with_the_dispatcher() {
    let home = Home::new();
    let hooks = json!({"hooks": {"PreToolUse": [{"hooks": [{"type": "command", "command": CHECK}]}]}});
    home.write("../.claude/settings.json", hooks.to_string());
    let mut dispatcher = start(&home, &["dispatch"], &home.bash("ls"));
    let check = check_started(&home);
    signal("TERM", dispatcher.id());
    assert!(!dispatcher.wait().unwrap().success());
    assert_ends(&check);
}

#[test]
fn half_sent_requests_do_not_keep_the_server_from_stopping() {
    let home = Home::new();
    let mut server = Serving::start(&home, &[]);
    let head = |path, name| {
        let token = token(&home, name);
        format!("POST {path} HTTP/1.1\r\nhost: x\r\nauthorization: Bearer {token}\r\ncontent-length: 99\r\n")
    };
    let half_send = |text: String| {
        let mut stream = TcpStream::connect(server.url.trim_start_matches("http://")).unwrap();
        stream.write_all(text.as_bytes()).unwrap();
        stream
    };
    let _open = [head("/hook", "hook"), head("/api/v1/approvals", "ask") + "\r\n{"].map(half_send);
    // The server answers this once it is reading the body.
    let mut hook = half_send(head("/hook", "hook") + "expect: 100-continue\r\n\r\n");
    hook.read_exact(&mut [0; 12]).unwrap();

    server.stop();
    let reply = std::io::read_to_string(hook).unwrap();
    assert!(reply.contains("200 OK") && reply.contains("block") && reply.contains("stopping"), "{reply}");
}

#[test]
fn a_check_ends_with_the_server_and_its_event_is_answered() {
    let (home, stop) = stop_gated();
    let mut server = Serving::start(&home, &[]);
    let request = server.request("POST", "/hook", &token(&home, "hook")).body(stop.to_string());
    let reply = std::thread::spawn(|| send(request).text());
    let check = check_started(&home);
    server.stop();
    assert!(reply.join().unwrap().contains("stopping"));
    assert_ends(&check);
}
