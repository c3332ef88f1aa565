//! `hookcli dispatch`, and what the table of behaviours can't show of each kind of handler.

use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::servers::{calls, reference_server, says, scripted};
use crate::support::{Home, Ran, finish};
use crate::{hooked, shell};

pub fn dispatch(home: &Home, flags: &[&str]) -> Ran {
    let args = [&["dispatch", "--managed-settings-dir", home.managed.to_str().unwrap()], flags].concat();
    finish(home.command(&args), home.bash("ls").to_string().as_bytes())
}

pub fn with_hook(handler: Value) -> Home {
    let home = Home::new();
    home.write(".claude/settings.json", hooked("PreToolUse", "Bash", handler).to_string());
    home
}

#[test]
fn dispatch_runs_the_settings_hooks_and_run_never_does() {
    let home = with_hook(shell("touch ran; echo 'Not today.' >&2; exit 2"));
    assert_eq!(home.run(&home.bash("ls")).verdict(), "none");
    assert!(dispatch(&home, &["--dry-run"]).stdout.contains("touch ran"));
    assert_eq!(dispatch(&home, &["--no-project"]).verdict(), "none");
    assert!(!home.project.join("ran").exists());

    let ran = dispatch(&home, &[]);
    assert!(ran.verdict() == "deny" && ran.stderr.contains("Not today."), "{ran:?}");
    assert_eq!(dispatch(&home, &["--json"]).json()["runs"][0]["reply"]["exit_code"], 2);
}

#[test]
fn unreadable_input_blocks_and_a_dropped_file_is_reported() {
    let home = with_hook(json!({"type": "command", "command": "exit 2", "timeout": "5"}));
    let ran = dispatch(&home, &[]);
    assert!(ran.code == 0 && ran.stderr.contains("settings.json") && ran.stderr.contains("timeout"), "{ran:?}");
    assert_eq!(finish(home.command(&["dispatch"]), b"{").code, 2);
}

#[test]
fn a_timeout_kills_the_whole_process_group() {
    let home = with_hook(json!({"type": "command", "command": "sleep 600 & echo $! > child; wait", "timeout": 2}));
    assert!(dispatch(&home, &[]).stderr.contains("failed"));
    let child = std::fs::read_to_string(home.project.join("child")).unwrap();
    let state = || Command::new("ps").args(["-o", "stat=", "-p", child.trim()]).output().unwrap().stdout;
    let deadline = Instant::now() + Duration::from_secs(60);
    while !matches!(state().trim_ascii().first(), None | Some(b'Z')) {
        assert!(Instant::now() < deadline, "it is still running");
    }
}

#[test]
fn an_agent_hook_can_read_the_project_and_nothing_else() {
    let home = with_hook(json!({"type": "agent", "prompt": "Is this allowed? $ARGUMENTS"}));
    home.write("docs/rules.md", "Never list files.");
    home.write(home.home.join("outside.txt"), "private words");
    std::os::unix::fs::symlink(&home.home, home.project.join("link")).unwrap();
    let read = |path: &str| ("Read", json!({"file_path": path}));
    let model = scripted(vec![
        calls(&[read("../outside.txt"), read("link/outside.txt"), ("Grep", json!({"pattern": "words", "path": ".."}))]),
        calls(&[
            ("Grep", json!({"pattern": "words|Never"})),
            ("Glob", json!({"pattern": "**/*"})),
            ("Bash", json!({})),
        ]),
        calls(&[("StructuredOutput", json!({"ok": false, "reason": "The rules forbid it."}))]),
    ]);
    home.config(&format!("[model]\nname = 'small'\nurl = '{}'", model.url));

    assert!(dispatch(&home, &[]).stderr.contains("The rules forbid it."));
    let heard = model.seen().pop().unwrap().body;
    assert!(heard.contains("docs/rules.md:1:Never list files.") && heard.contains("no tool called Bash"), "{heard}");
    assert!(!heard.contains("private words"), "{heard}");
}

#[test]
fn an_agent_hook_that_never_concludes_is_ended() {
    let home = with_hook(json!({"type": "agent", "prompt": "Check."}));
    let model = scripted(vec![calls(&[("Glob", json!({"pattern": "*"}))])]);
    home.config(&format!("[model]\nname = 'small'\nurl = '{}'", model.url));
    assert!(dispatch(&home, &[]).stderr.contains("failed"));
    assert_eq!(model.seen().len(), 25);
}

#[test]
fn a_prompt_hook_is_one_model_call() {
    let home = with_hook(json!({"type": "prompt", "prompt": "Judge $ARGUMENTS"}));
    let model = scripted(vec![says(r#"{"ok": false, "reason": "Too nosy."}"#)]);
    home.config(&format!("[model]\nname = 'small'\nurl = '{}'", model.url));
    assert!(dispatch(&home, &[]).stderr.contains("Too nosy."));
    let [request] = &model.seen()[..] else { panic!("{:?}", model.seen()) };
    assert!(request.json()["messages"].to_string().contains("toolu_01"));
}

#[test]
fn a_gateways_token_is_sent_as_claude_code_sends_it() {
    let home = with_hook(json!({"type": "prompt", "prompt": "Judge $ARGUMENTS"}));
    let model = scripted(vec![says(r#"{"ok": false, "reason": "Too nosy."}"#)]);
    let env =
        json!({"ANTHROPIC_BASE_URL": model.url, "ANTHROPIC_AUTH_TOKEN": "for-the-gateway", "ANTHROPIC_API_KEY": "k"});
    home.write(home.home.join(".claude/settings.json"), json!({"env": env}).to_string());
    assert_eq!(dispatch(&home, &[]).verdict(), "deny");
    let request = model.seen().remove(0);
    assert_eq!([request.header("authorization"), request.header("x-api-key")], ["Bearer for-the-gateway", ""]);
}

#[test]
#[ignore = "needs the reference MCP server"]
fn an_mcp_tool_is_called_over_stdio_and_over_http() {
    let [node, script] = reference_server();
    let port = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
    let mut serve = Command::new(&node);
    serve.args([&script, "streamableHttp"]).env("PORT", port.to_string()).stdout(Stdio::null()).stderr(Stdio::null());
    let mut served = serve.spawn().unwrap();
    while std::net::TcpStream::connect(("127.0.0.1", port)).is_err() {
        assert_eq!(served.try_wait().unwrap(), None);
        std::thread::sleep(Duration::from_millis(50));
    }
    let servers = [
        json!({"command": node, "args": [script]}),
        json!({"type": "http", "url": format!("http://127.0.0.1:{port}/mcp")}),
    ];
    let replies = servers.map(|server| {
        let input = json!({"message": "about ${tool_input.command}"});
        let home = with_hook(json!({"type": "mcp_tool", "server": "reference", "tool": "echo", "input": input}));
        home.write(".mcp.json", json!({"mcpServers": {"reference": server}}).to_string());
        dispatch(&home, &["--json"]).json()["runs"][0].take()
    });
    served.kill().unwrap();
    served.wait().unwrap();
    for run in replies {
        assert_eq!(run["reply"]["stdout"], "Echo: about ls", "{run}");
    }
}
