//! `hookcli serve`: the hook endpoint, and who may do what.

use hookcore::services::http::Request;
use serde_json::Value;

use crate::serving::{Serving, eventually, runner, send, token};
use crate::support::Home;
use crate::{DEPLOY, headless, in_parallel, only_pending_id, records};

/// The verdict, and the whole reply.
fn answer(request: Request) -> (String, String) {
    let response = send(request);
    assert_eq!(response.status, 200, "on any other status the client runs the tool");
    let reply: Value = serde_json::from_slice(&response.body).unwrap_or_default();
    let verdict = reply["hookSpecificOutput"]["permissionDecision"].as_str().or(reply["decision"].as_str());
    (verdict.unwrap_or("none").into(), response.text())
}

#[test]
fn the_endpoint_judges_logs_and_follows_the_config() {
    let home = Home::new();
    let (server, hook) = (Serving::start(&home, &[]), token(&home, "hook"));
    let judge = |command: &str| answer(server.request("POST", "/hook", &hook).body(home.bash(command).to_string())).0;
    assert_eq!(["git status", "git reset --hard", "rm -rf ~"].map(judge), ["none", "ask", "deny"]);
    assert_eq!(records(&home, &[]).len(), 3);

    home.config("[policy.shell-guard]\nsettings.rules = { 'git.reset-hard' = 'off' }");
    eventually("the new config is in force", || judge("git reset --hard") == "none");
    home.config("[policy.shell-gaurd]");
    eventually("a broken config blocks", || judge("git status") == "deny");
}

#[test]
fn every_failure_is_a_200_with_a_block() {
    let home = Home::new();
    let (server, hook) = (Serving::start(&home, &[]), token(&home, "hook"));
    let event = home.bash("git status").to_string();
    let cases = [
        (server.request("POST", "/hook", "wrong").body(event.clone()), "token is missing or unknown"),
        (server.request("POST", "/hook", &token(&home, "ask")).body(event.clone()), "scope `hook`"),
        (server.request("POST", "/hooks", &hook).body(event.clone()), "must end in /hook"),
        (server.request("POST", "/hook?evnet=x", &hook).body(event.clone()), "URL is not understood"),
        (server.request("POST", "/hook", &hook).header("origin", "https://other.test").body(event), "cross-site"),
        (server.request("POST", "/hook?event=PreToolUse", &hook).body("{"), "can't be read"),
        (server.request("POST", "/hook", &hook), "can't be read"),
        (server.request("POST", "/hook", &hook).body(vec![b' '; 65 << 20]), "64 MiB"),
    ];
    for (request, cause) in cases {
        let (verdict, reply) = answer(request);
        assert!(matches!(verdict.as_str(), "deny" | "block") && reply.contains(cause), "{cause}: {reply}");
    }
}

#[test]
fn a_runner_keeps_its_requests_on_the_server_and_cannot_approve_them() {
    let home = Home::new();
    let (server, ask) = (Serving::start(&home, &[]), token(&home, "ask"));
    let runner = runner(&server.url, &ask);
    let call = runner.bash(DEPLOY);
    assert_eq!(headless(&runner, &call).verdict(), "defer");
    let id = only_pending_id(&home);
    let path = format!("/api/v1/approvals/{id}/approve");

    assert_eq!(runner.hookcli(&["approvals", "approve", &id]).code, 1);
    let lead = home.hookcli(&["serve", "token", "release-lead", "--scope", "approve"]).stdout.trim().to_owned();
    let refused = [
        (server.request("POST", &path, &ask), 403),
        (server.request("POST", &path, ""), 401),
        (server.request("POST", &path, &lead).header("sec-fetch-site", "cross-site"), 403),
        (server.request("POST", &path, &lead).header("origin", "https://other.test"), 403),
        (server.request("GET", &path, &lead), 404),
    ];
    for (request, status) in refused {
        assert_eq!(send(request).status, status);
    }
    assert_eq!(headless(&runner, &call).verdict(), "defer");

    eventually("the new token is known", || send(server.request("POST", &path, &lead)).status == 200);
    assert_eq!(send(server.request("POST", &path, &lead)).status, 409);
    assert_eq!(headless(&runner, &call).verdict(), "allow");
    assert_eq!(records(&runner, &["--verdict", "allow"])[0]["by"], "release-lead");

    drop(server);
    let ran = headless(&runner, &call);
    assert!(ran.verdict() == "deny" && ran.stderr.contains("Approvals are unavailable"), "{ran:?}");
    assert_eq!(headless(&runner, &runner.bash("ls")).verdict(), "none");
}

#[test]
fn it_refuses_to_start_on_a_broken_config() {
    let home = Home::new();
    home.config("[policy.shell-guard]\nfule = 1");
    let ran = home.hookcli(&["serve", "--listen", "127.0.0.1:0"]);
    assert!(ran.code == 1 && ran.stderr.contains("config.toml:2"), "{ran:?}");
}

#[test]
fn every_token_that_is_printed_works_however_many_are_made_at_once() {
    let home = Home::new();
    let name = |index: usize| format!("lead-{}", index % 4);
    let printed = in_parallel(16, |index| home.hookcli(&["serve", "token", &name(index), "--scope", "approve"]).stdout);
    let server = Serving::start(&home, &[]);
    for (index, secret) in printed.iter().enumerate() {
        assert_eq!(secret.trim(), token(&home, &name(index)));
        assert_eq!(send(server.request("GET", "/api/v1/approvals", secret.trim())).status, 200);
    }
}
