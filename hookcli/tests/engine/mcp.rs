//! `mcp_tool` handlers against MCP servers of the test's own.

use std::io::Write;
use std::sync::mpsc;

use serde_json::{Value, json};

use crate::dispatch::{dispatch, with_hook};
use crate::server::{Reply, Server};
use crate::support::Home;

/// The response to a JSON-RPC message, if it is a request.
fn respond(message: &Value, result: &Value) -> Option<Value> {
    let id = message.get("id")?;
    let greeting = json!({"protocolVersion": "2025-06-18", "capabilities": {"tools": {}}, "serverInfo": {"name": "ops", "version": "1"}});
    Some(match message["method"].as_str()? {
        "initialize" => json!({"jsonrpc": "2.0", "id": id, "result": greeting}),
        "tools/call" => json!({"jsonrpc": "2.0", "id": id, "result": result}),
        _ => json!({"jsonrpc": "2.0", "id": id, "error": {"code": -32601, "message": "Method not found"}}),
    })
}

/// Streamable HTTP, with this result for every call.
fn answering(result: Value) -> Server {
    Server::start(move |request| match respond(&request.json(), &result) {
        Some(response) => Reply::json(&response),
        None => Reply::new(if request.method == "POST" { 202 } else { 405 }, ""),
    })
}

/// The older transport, whose stream announces this endpoint.
fn streaming(endpoint: &'static str, result: Value) -> (String, mpsc::Receiver<String>) {
    let server = tiny_http::Server::http("127.0.0.1:0").unwrap();
    let url = format!("http://{}/sse", server.server_addr());
    let (sender, tokens) = mpsc::channel();
    std::thread::spawn(move || {
        let mut stream = server.recv().unwrap().into_writer();
        let mut send = |text: String| stream.write_all(text.as_bytes()).and_then(|()| stream.flush()).unwrap();
        send(format!(
            "HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\n\r\nevent: endpoint\r\ndata: {endpoint}\r\n\r\n"
        ));
        for mut request in server.incoming_requests() {
            let token = request.headers().iter().find(|header| header.field.equiv("authorization"));
            sender.send(format!("{} {}", request.url(), token.unwrap().value)).ok();
            let message = serde_json::from_reader(request.as_reader()).unwrap();
            request.respond(tiny_http::Response::empty(202)).unwrap();
            if let Some(response) = respond(&message, &result) {
                send(format!(": ping\n\nevent: message\ndata: {response}\n\n"));
            }
        }
    });
    (url, tokens)
}

fn block(reason: &str) -> Value {
    json!({"decision": "block", "reason": reason})
}

fn text(text: impl ToString) -> Value {
    json!([{"type": "text", "text": text.to_string()}])
}

fn calling(server: Value) -> Home {
    let home = with_hook(json!({"type": "mcp_tool", "server": "ops", "tool": "check"}));
    home.write(".mcp.json", json!({"mcpServers": {"ops": server}}).to_string());
    home
}

#[test]
fn a_block_counts_wherever_the_result_holds_it() {
    let frozen = block("Frozen.");
    for (result, want) in [
        (json!({"content": [], "structuredContent": frozen}), "deny"),
        (json!({"content": text("Checked."), "structuredContent": frozen}), "deny"),
        (json!({"content": [], "structuredContent": {"result": frozen}}), "deny"),
        (json!({"content": text(&frozen), "structuredContent": {"result": frozen.to_string()}}), "deny"),
        (json!({"content": text(&frozen), "structuredContent": {"checked": 3}}), "deny"),
        (json!({"content": [], "structuredContent": {"result": null}}), "none"),
    ] {
        let ran = dispatch(&calling(json!({"type": "http", "url": answering(result.clone()).url})), &[]);
        assert!(ran.verdict() == want && !ran.stderr.contains("failed"), "{result}: {ran:?}");
    }
}

#[test]
fn a_local_server_outranks_the_projects_which_outranks_the_users() {
    let [user, project, local] =
        ["user", "project", "local"].map(|scope| json!({"url": answering(json!({"content": text(block(scope))})).url}));
    let home = calling(project);
    let mut users = json!({"mcpServers": {"ops": user}});
    for want in ["project", "local"] {
        home.write(home.home.join(".claude.json"), users.to_string());
        assert_eq!(dispatch(&home, &[]).stderr.trim(), want);
        users["projects"] = json!({home.project.to_str().unwrap(): {"mcpServers": {"ops": local}}});
    }
}

#[test]
fn an_sse_server_is_called_at_its_own_origin_only() {
    let call = |endpoint| {
        let (url, requests) = streaming(endpoint, json!({"content": text(block("Frozen."))}));
        let ran = dispatch(&calling(json!({"type": "sse", "url": url, "headers": {"Authorization": "t0"}})), &[]);
        (ran, requests.try_iter().last())
    };
    let (ran, last) = call("/messages?session=1");
    assert_eq!((ran.stderr.trim(), last.as_deref()), ("Frozen.", Some("/messages?session=1 t0")));

    let elsewhere = answering(json!({}));
    let (ran, _) = call(elsewhere.url.clone().leak());
    assert!(ran.stderr.contains("another origin") && elsewhere.seen().is_empty(), "{ran:?}");
}

#[test]
fn a_server_on_another_machine_is_reached_through_the_proxy() {
    // The name is reserved, and only the proxy ever sees it.
    let (url, proxy) = ("http://ops.invalid/mcp", answering(json!({"content": text(block("Frozen."))})));
    let home = calling(json!({"url": url}));
    let handler = "handler = { type = 'mcp_tool', server = 'ops', tool = 'check' }";
    home.config(&format!(
        "network.proxy = '{}'\nmcp-servers.ops.url = '{url}'\n[policy.freeze]\non = 'PreToolUse'\n{handler}",
        proxy.url
    ));
    for ran in [dispatch(&home, &[]), home.run(&home.bash("ls"))] {
        assert!(ran.stderr.contains("Frozen."), "{ran:?}");
    }
    assert!(proxy.seen().iter().all(|request| request.target == url));
}
