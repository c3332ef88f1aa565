//! Asks a language model. [`ModelConfig`] speaks Anthropic's Messages API and OpenAI's chat completions; implement
//! [`Model`] for anything else.

mod anthropic;
mod config;
mod openai;
mod retry;

use std::sync::Arc;
use std::time::Instant;

pub use config::{ModelConfig, Provider};
use serde_json::Value;

use super::ServiceError;

/// Something that answers a conversation.
///
/// ```
/// use std::time::Instant;
///
/// use hookcore::services::ServiceError;
/// use hookcore::services::model::{Model, ModelReply, ModelRequest};
///
/// struct Agreeable;
///
/// impl Model for Agreeable {
///     fn complete(&self, _: &ModelRequest, _: Instant) -> Result<ModelReply, ServiceError> {
///         Ok(ModelReply::new(r#"{"ok": true}"#, Vec::new()))
///     }
/// }
/// assert!(Agreeable.complete(&ModelRequest::new("May I?"), Instant::now())?.text.contains("true"));
/// # Ok::<(), ServiceError>(())
/// ```
pub trait Model: Send + Sync {
    /// Gives the next reply, or [`ServiceError::TimedOut`] at the deadline. One that was cut off or refused is an error.
    fn complete(&self, request: &ModelRequest, deadline: Instant) -> Result<ModelReply, ServiceError>;
}

impl<T: Model + ?Sized> Model for Arc<T> {
    fn complete(&self, request: &ModelRequest, deadline: Instant) -> Result<ModelReply, ServiceError> {
        (**self).complete(request, deadline)
    }
}

/// A conversation so far.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct ModelRequest {
    /// A model to use in place of the configured one.
    pub model: Option<String>,
    /// The system prompt.
    pub system: Option<String>,
    /// The turns, oldest first.
    pub messages: Vec<Message>,
    /// What the model may call.
    pub tools: Vec<Tool>,
    /// The longest reply to ask for, thinking included. Default: 1024.
    pub max_tokens: u32,
}

impl ModelRequest {
    /// A conversation of one user message.
    pub fn new(prompt: impl Into<String>) -> Self {
        let messages = vec![Message::User(prompt.into())];
        Self { model: None, system: None, messages, tools: Vec::new(), max_tokens: 1024 }
    }
}

/// One turn of a conversation.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub enum Message {
    /// What the user said.
    User(String),
    /// An earlier reply.
    Assistant(ModelReply),
    /// The result of each call in the reply before.
    ToolResults(Vec<ToolResult>),
}

/// A tool on offer.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Tool {
    /// The name to call it by.
    pub name: String,
    /// What it does, for the model.
    pub description: String,
    /// A JSON Schema for its input.
    pub input_schema: Value,
}

impl Tool {
    /// A tool with this name, description and schema.
    pub fn new(name: impl Into<String>, description: impl Into<String>, input_schema: Value) -> Self {
        Self { name: name.into(), description: description.into(), input_schema }
    }
}

/// The model's wish to call a tool.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct ToolCall {
    /// Ties the result to this call.
    pub id: String,
    /// The tool's name.
    pub name: String,
    /// Its input, unchecked. Arguments that were not JSON arrive as a string.
    pub input: Value,
}

impl ToolCall {
    /// A call of the named tool.
    pub fn new(id: impl Into<String>, name: impl Into<String>, input: Value) -> Self {
        Self { id: id.into(), name: name.into(), input }
    }
}

/// What a tool call gave.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct ToolResult {
    /// The call's id.
    pub id: String,
    /// The tool's output, or why it failed.
    pub text: String,
    /// Whether it failed.
    pub is_error: bool,
}

impl ToolResult {
    /// The output of the call with this id, or why it failed.
    pub fn new(id: impl Into<String>, result: Result<String, String>) -> Self {
        Self { id: id.into(), is_error: result.is_err(), text: result.unwrap_or_else(|why| why) }
    }
}

/// A model's answer.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct ModelReply {
    /// Its text, which may be empty.
    pub text: String,
    /// The tools it wants called.
    pub tool_calls: Vec<ToolCall>,
    /// The turn as the server sent it. Signed thinking must go back unchanged, and in its place.
    original: Value,
}

impl ModelReply {
    /// A reply with this text and these calls.
    pub fn new(text: impl Into<String>, tool_calls: Vec<ToolCall>) -> Self {
        Self { text: text.into(), tool_calls, original: Value::Null }
    }

    /// The original turn, if `read` takes it for this reply: it is in that API's form, and nobody has edited it since.
    fn original(&self, read: fn(&Value) -> serde_json::Result<Self>) -> Option<&Value> {
        read(&self.original).is_ok_and(|said| said == *self).then_some(&self.original)
    }
}

impl PartialEq for ModelReply {
    fn eq(&self, other: &Self) -> bool {
        self.text == other.text && self.tool_calls == other.tool_calls
    }
}

/// Why a response is no whole answer.
enum Unanswered {
    Malformed(serde_json::Error),
    OutOfTokens,
    Refused,
    /// It ended for another reason, by the API's name for it.
    Unfinished(String),
}

impl From<serde_json::Error> for Unanswered {
    fn from(error: serde_json::Error) -> Self {
        Self::Malformed(error)
    }
}
