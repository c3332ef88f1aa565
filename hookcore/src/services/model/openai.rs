//! The bodies of OpenAI's chat completions, which most other servers also speak.

use serde::Deserialize;
use serde::de::Error as _;
use serde_json::{Map, Value, json};

use super::{Message, ModelReply, ModelRequest, ToolCall, Unanswered};

/// `limit_key` is the name that the server wants for the token limit.
pub(super) fn encode(model: &str, request: &ModelRequest, limit_key: &str) -> Map<String, Value> {
    let system = request.system.iter().map(|text| json!({"role": "system", "content": text}));
    let mut body = Map::new();
    body.insert("model".into(), model.into());
    body.insert(limit_key.into(), request.max_tokens.into());
    body.insert("messages".into(), system.chain(request.messages.iter().flat_map(messages)).collect());
    if !request.tools.is_empty() {
        let tools = request.tools.iter().map(|tool| {
            let function = json!({"name": tool.name, "description": tool.description, "parameters": tool.input_schema});
            json!({"type": "function", "function": function})
        });
        body.insert("tools".into(), tools.collect());
    }
    body
}

fn messages(message: &Message) -> Vec<Value> {
    match message {
        Message::User(text) => vec![json!({"role": "user", "content": text})],
        Message::Assistant(reply) if reply.tool_calls.is_empty() => {
            vec![json!({"role": "assistant", "content": reply.text})]
        }
        Message::Assistant(reply) => {
            // Servers that think want their own fields back, such as `reasoning_content` or a call's signature.
            if let Some(Value::Object(said)) = reply.original(read) {
                let mut said = said.clone();
                said.retain(|_, value| !value.is_null());
                said.insert("role".into(), "assistant".into());
                said.insert("content".into(), reply.text.as_str().into());
                return vec![said.into()];
            }
            let calls = reply.tool_calls.iter().map(|call| {
                let function = json!({"name": call.name, "arguments": call.input.to_string()});
                json!({"id": call.id, "type": "function", "function": function})
            });
            vec![json!({"role": "assistant", "content": reply.text, "tool_calls": calls.collect::<Value>()})]
        }
        Message::ToolResults(results) => results
            .iter()
            .map(|result| json!({"role": "tool", "tool_call_id": result.id, "content": result.text}))
            .collect(),
    }
}

#[derive(Deserialize)]
struct Body {
    choices: Vec<Choice>,
}

#[derive(Deserialize)]
struct Choice {
    message: Value,
    finish_reason: Option<String>,
}

#[derive(Deserialize)]
struct Said {
    content: Option<String>,
    tool_calls: Option<Vec<Call>>,
}

#[derive(Deserialize)]
struct Call {
    id: String,
    function: Function,
}

#[derive(Deserialize)]
struct Function {
    name: String,
    arguments: String,
}

pub(super) fn decode(body: &[u8]) -> Result<ModelReply, Unanswered> {
    let first = serde_json::from_slice::<Body>(body)?.choices.into_iter().next();
    let Choice { message, finish_reason } = first.ok_or_else(|| serde_json::Error::custom("`choices` is empty"))?;
    let refused = message.get("refusal").and_then(Value::as_str).is_some_and(|refusal| !refusal.is_empty());
    match finish_reason.as_deref() {
        _ if refused => Err(Unanswered::Refused),
        Some("length") => Err(Unanswered::OutOfTokens),
        Some("content_filter") => Err(Unanswered::Refused),
        Some(reason @ "error") => Err(Unanswered::Unfinished(reason.into())),
        _ => {
            let reply = read(&message)?;
            Ok(ModelReply { original: message, ..reply })
        }
    }
}

fn read(message: &Value) -> serde_json::Result<ModelReply> {
    let said = Said::deserialize(message)?;
    let calls = said.tool_calls.into_iter().flatten().map(|Call { id, function: Function { name, arguments } }| {
        ToolCall { id, name, input: serde_json::from_str(&arguments).unwrap_or(Value::String(arguments)) }
    });
    Ok(ModelReply::new(said.content.unwrap_or_default(), calls.collect()))
}
