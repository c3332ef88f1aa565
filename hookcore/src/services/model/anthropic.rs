//! The bodies of Anthropic's Messages API.

use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::{Message, ModelReply, ModelRequest, ToolCall, Unanswered};

pub(super) fn encode(model: &str, request: &ModelRequest) -> Map<String, Value> {
    let mut body = Map::new();
    body.insert("model".into(), model.into());
    body.insert("max_tokens".into(), request.max_tokens.into());
    if let Some(system) = &request.system {
        body.insert("system".into(), system.as_str().into());
    }
    body.insert("messages".into(), request.messages.iter().map(message).collect());
    if !request.tools.is_empty() {
        let tools = request
            .tools
            .iter()
            .map(|tool| json!({"name": tool.name, "description": tool.description, "input_schema": tool.input_schema}));
        body.insert("tools".into(), tools.collect());
    }
    body
}

fn message(message: &Message) -> Value {
    match message {
        Message::User(text) => json!({"role": "user", "content": text}),
        Message::Assistant(reply) => {
            // An empty text block is refused.
            if let Some(Value::Array(blocks)) = reply.original(read) {
                let is_blank = |block: &Value| {
                    block.get("text").and_then(Value::as_str).is_some_and(|text| text.trim().is_empty())
                };
                let blocks: Value = blocks.iter().filter(|block| !is_blank(block)).cloned().collect();
                return json!({"role": "assistant", "content": blocks});
            }
            let text = (!reply.text.trim().is_empty()).then(|| json!({"type": "text", "text": reply.text}));
            let calls = reply
                .tool_calls
                .iter()
                .map(|call| json!({"type": "tool_use", "id": call.id, "name": call.name, "input": call.input}));
            json!({"role": "assistant", "content": text.into_iter().chain(calls).collect::<Value>()})
        }
        Message::ToolResults(results) => {
            let blocks = results.iter().map(|result| {
                json!({"type": "tool_result", "tool_use_id": result.id, "content": result.text, "is_error": result.is_error})
            });
            json!({"role": "user", "content": blocks.collect::<Value>()})
        }
    }
}

#[derive(Deserialize)]
struct Body {
    content: Value,
    stop_reason: Option<String>,
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Block {
    Text {
        text: String,
    },
    ToolUse {
        id: String,
        name: String,
        input: Value,
    },
    #[serde(other)]
    Other,
}

pub(super) fn decode(body: &[u8]) -> Result<ModelReply, Unanswered> {
    let Body { content, stop_reason } = serde_json::from_slice(body)?;
    match stop_reason.as_deref() {
        Some("max_tokens") => Err(Unanswered::OutOfTokens),
        Some("refusal") => Err(Unanswered::Refused),
        Some(reason @ ("model_context_window_exceeded" | "pause_turn")) => Err(Unanswered::Unfinished(reason.into())),
        _ => {
            let reply = read(&content)?;
            Ok(ModelReply { original: content, ..reply })
        }
    }
}

fn read(content: &Value) -> serde_json::Result<ModelReply> {
    let mut reply = ModelReply::default();
    for block in Vec::<Block>::deserialize(content)? {
        match block {
            Block::Text { text } => reply.text.push_str(&text),
            Block::ToolUse { id, name, input } => reply.tool_calls.push(ToolCall { id, name, input }),
            Block::Other => {}
        }
    }
    Ok(reply)
}
