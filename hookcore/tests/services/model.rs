use hookcore::services::model::{Message, Model, ModelConfig, ModelRequest, Provider, Tool, ToolResult};
use serde_json::{Value, json};

use crate::{Seen, plenty, serve};

const KEY: &str = "a-key-for-the-test";

fn model(provider: Provider, url: String) -> ModelConfig {
    let mut model = ModelConfig::new(provider, "small");
    model.url = Some(url);
    model
}

/// Asks, answers the tool call that comes back, and returns the second request.
fn tool_round(provider: Provider, suffix: &str, reply: &Value) -> (Seen, Value) {
    let (url, seen) = serve(vec![(200, reply.to_string()); 2]);
    let model = model(provider, url + suffix).with_key(KEY);
    let mut request = ModelRequest::new("hi");
    request.system = Some("be brief".into());
    request.tools.push(Tool::new("Read", "Reads", json!({})));
    let reply = model.complete(&request, plenty()).unwrap();
    assert_eq!((&*reply.tool_calls[0].name, &reply.tool_calls[0].input), ("Read", &json!({"path": "a"})));
    let result = ToolResult::new(&reply.tool_calls[0].id, Ok("text".into()));
    request.messages.extend([Message::Assistant(reply), Message::ToolResults(vec![result])]);
    model.complete(&request, plenty()).unwrap();
    let second = seen.iter().nth(1).unwrap();
    let body = serde_json::from_str(&second.body).unwrap();
    (second, body)
}

#[test]
fn anthropic_tool_calls_round_trip() {
    let call = json!({"type": "tool_use", "id": "t1", "name": "Read", "input": {"path": "a"}});
    let thinking = json!({"type": "thinking", "thinking": "", "signature": "c2lnbmVk"});
    let hidden = json!({"type": "redacted_thinking", "data": "aGlkZGVu"});
    let reply = json!({"content": [thinking, {"type": "text", "text": ""}, call, hidden], "stop_reason": "tool_use"});
    let (seen, body) = tool_round(Provider::Anthropic, "/", &reply);
    assert_eq!((&*seen.path, seen.header("x-api-key")), ("/v1/messages", Some(KEY)));
    assert_eq!(seen.header("anthropic-version"), Some("2023-06-01"));
    assert_eq!(
        (&body["system"], &body["messages"][1]["content"]),
        (&json!("be brief"), &json!([thinking, call, hidden]))
    );
    assert_eq!(body["messages"][2]["content"][0]["tool_use_id"], "t1");
}

#[test]
fn openai_tool_calls_round_trip() {
    let call = json!({"id": "t1", "type": "function", "function": {"name": "Read", "arguments": r#"{"path":"a"}"#}});
    let reply = json!({"choices": [{"message": {"content": null, "reasoning_content": "Hm.", "tool_calls": [call]}}]});
    let (seen, body) = tool_round(Provider::OpenAi, "/v1", &reply);
    assert_eq!((&*seen.path, seen.header("authorization")), ("/v1/chat/completions", Some(&*format!("Bearer {KEY}"))));
    assert_eq!(
        body["messages"][2],
        json!({"role": "assistant", "content": "", "reasoning_content": "Hm.", "tool_calls": [call]})
    );
    assert_eq!(body["messages"][3], json!({"role": "tool", "tool_call_id": "t1", "content": "text"}));
}

#[test]
fn a_server_that_refuses_max_tokens_is_asked_with_the_newer_name_and_no_key() {
    let refusal = json!({"error": {"message": "Use 'max_completion_tokens' instead."}});
    let reply = json!({"choices": [{"message": {"content": "hello"}}]});
    let (url, seen) = serve(vec![(400, refusal.to_string()), (200, reply.to_string())]);
    assert_eq!(model(Provider::OpenAi, url).complete(&ModelRequest::new("hi"), plenty()).unwrap().text, "hello");
    let second = seen.iter().nth(1).unwrap();
    assert!(second.body.contains(r#""max_completion_tokens":1024"#) && second.header("authorization").is_none());
}

#[test]
fn an_error_gives_the_servers_message_without_the_key() {
    let (url, _) = serve(vec![(401, json!({"error": {"message": format!("bad key {KEY}")}}).to_string())]);
    let error = model(Provider::Anthropic, url).with_key(KEY).complete(&ModelRequest::new("hi"), plenty()).unwrap_err();
    assert_eq!(error.to_string(), "the model answered HTTP 401: bad key [secret]");
}

#[test]
fn an_edited_reply_is_sent_as_it_was_edited() {
    let (url, seen) = serve(vec![(200, json!({"content": [{"type": "text", "text": "first"}]}).to_string()); 2]);
    let (model, mut request) = (model(Provider::Anthropic, url), ModelRequest::new("hi"));
    let mut reply = model.complete(&request, plenty()).unwrap();
    reply.text = "edited".into();
    request.messages.push(Message::Assistant(reply));
    model.complete(&request, plenty()).unwrap();
    assert!(seen.iter().nth(1).unwrap().body.contains("edited"));
}

#[test]
fn a_reply_that_did_not_finish_is_no_answer() {
    let text = r#"Had it been harmless I would say {"ok": true}, but"#;
    let anthropic =
        |why| (Provider::Anthropic, json!({"content": [{"type": "text", "text": text}], "stop_reason": why}));
    let openai = |why, refusal: Option<&str>| {
        (
            Provider::OpenAi,
            json!({"choices": [{"message": {"content": text, "refusal": refusal}, "finish_reason": why}]}),
        )
    };
    for ((provider, reply), cause) in [
        (anthropic("max_tokens"), "cut off at the limit of 1024 tokens"),
        (anthropic("refusal"), "refused"),
        (anthropic("model_context_window_exceeded"), "context_window"),
        (openai("length", None), "cut off"),
        (openai("content_filter", None), "refused"),
        (openai("stop", Some("I can't.")), "refused"),
    ] {
        let (url, _) = serve(vec![(200, reply.to_string())]);
        let error = model(provider, url).complete(&ModelRequest::new("hi"), plenty()).unwrap_err().to_string();
        assert!(error.contains(cause), "{reply}: {error}");
    }
}

#[test]
fn a_busy_server_is_asked_twice_more() {
    let hello = (200, json!({"content": [{"type": "text", "text": "hello"}]}).to_string());
    let fails = |status, kind: &str| (status, json!({"error": {"type": kind, "message": "Not now."}}).to_string());
    let busy = fails(429, "rate_limit_error");
    for (failures, requests, answered) in [
        (vec![busy.clone(), fails(529, "overloaded_error")], 3, true),
        (vec![busy; 3], 3, false),
        (vec![fails(429, "insufficient_quota")], 1, false),
    ] {
        let (url, seen) = serve([failures, vec![hello.clone()]].concat());
        let reply = model(Provider::Anthropic, url).complete(&ModelRequest::new("hi"), plenty());
        assert_eq!((seen.try_iter().count(), reply.is_ok()), (requests, answered), "{reply:?}");
    }
}

#[test]
fn a_pause_that_would_pass_the_deadline_is_not_made() {
    let server = tiny_http::Server::http("127.0.0.1:0").unwrap();
    let model = model(Provider::Anthropic, format!("http://{}", server.server_addr()));
    std::thread::scope(|scope| {
        scope.spawn(|| {
            let later = tiny_http::Header::from_bytes("Retry-After", "3600").unwrap();
            server.recv().unwrap().respond(tiny_http::Response::empty(429).with_header(later)).unwrap();
        });
        assert!(model.complete(&ModelRequest::new("hi"), plenty()).unwrap_err().to_string().contains("HTTP 429"));
    });
}
