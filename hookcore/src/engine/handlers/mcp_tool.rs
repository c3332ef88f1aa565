//! `mcp_tool` handlers.

use std::time::Instant;

use serde_json::{Map, Value};

use super::{Answer, HookError, Invocation, is_hook_output, printed};
use crate::engine::settings::as_text;
use crate::engine::text;
use crate::protocol::{Decision, ReplyError, Role};
use crate::services::ServiceError;

/// Connections to MCP servers. Implement it on those that your agent has already, or use `McpServers` from the
/// `mcp` feature.
pub trait McpClient: Send + Sync {
    /// Calls a tool and gives the text of its result, or its `structuredContent` as JSON if that is the hook's output.
    /// An unknown server and a result marked `isError` are errors.
    ///
    /// This is called on a thread that belongs to no async runtime, so it may block on yours.
    fn call_tool(
        &self,
        server: &str,
        tool: &str,
        input: Map<String, Value>,
        deadline: Instant,
    ) -> Result<String, ServiceError>;
}

impl<T: McpClient + ?Sized> McpClient for std::sync::Arc<T> {
    fn call_tool(
        &self,
        server: &str,
        tool: &str,
        input: Map<String, Value>,
        deadline: Instant,
    ) -> Result<String, ServiceError> {
        (**self).call_tool(server, tool, input, deadline)
    }
}

impl Invocation<'_> {
    pub(super) fn mcp_tool(&self, server: &str, tool: &str, input: &Map<String, Value>) -> Result<Answer, HookError> {
        let client =
            self.mcp.ok_or_else(|| HookError::Failed(format!("the MCP server `{server}` is not connected")))?;
        let mut input = input.clone();
        input.values_mut().for_each(|value| fill(value, self.event.json()));
        let text = client.call_tool(server, tool, input, self.deadline)?;
        let is_prose = !is_hook_output(&text);
        let answer = printed(text);
        let kind = self.event.kind();
        if is_prose && self.failure_blocks && kind.role() == Role::Gate && answer.decision(kind)? == Decision::abstain()
        {
            return Err(ReplyError::Invalid("the tool's result must be a JSON object, or empty".into()).into());
        }
        Ok(answer)
    }
}

/// Replaces references such as `${tool_input.file_path}`. The result is always a string; a missing field is empty.
fn fill(value: &mut Value, event: &Value) {
    match value {
        Value::String(template) => {
            *template = text::substitute(template, false, |path| {
                let field = event.pointer(&format!("/{}", path.replace('.', "/")));
                Some(field.filter(|field| !field.is_null()).map(as_text).unwrap_or_default())
            });
        }
        Value::Array(items) => items.iter_mut().for_each(|item| fill(item, event)),
        Value::Object(fields) => fields.values_mut().for_each(|field| fill(field, event)),
        _ => {}
    }
}
