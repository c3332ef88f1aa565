//! Each agent gets the masked output in its own form, or is asked beforehand.

use serde_json::{Value, json};

use crate::support::{Home, finish};
use crate::{MARKER, PASSWORD, project};

fn reply(home: &Home, agent: &str, mut payload: Value) -> Value {
    payload["cwd"] = json!(home.project);
    payload["session_id"] = json!("s");
    let ran = finish(home.command(&["run", "--agent", agent]), payload.to_string().as_bytes());
    assert!(!format!("{ran:?}").contains("w0mbat"), "{ran:?}");
    ran.json()
}

#[test]
fn output_is_replaced_in_each_dialect() {
    let input = json!({"command": "cat app.log"});
    let gemini = |response| json!({"hook_event_name": "AfterTool", "tool_name": "run_shell_command", "tool_input": input, "tool_response": response});
    let cases = [
        (
            "codex",
            json!({"hook_event_name": "PostToolUse", "turn_id": "t", "tool_name": "Bash", "tool_input": input, "tool_response": PASSWORD}),
            "/reason",
        ),
        ("gemini", gemini(json!({"llmContent": PASSWORD})), "/reason"),
        ("gemini", gemini(json!({"llmContent": PASSWORD, "error": {"message": PASSWORD}})), "/reason"),
        (
            "copilot",
            json!({"toolName": "bash", "toolArgs": input, "toolResult": {"textResultForLlm": PASSWORD}}),
            "/modifiedResult/textResultForLlm",
        ),
        (
            "cursor",
            json!({"hook_event_name": "postToolUse", "tool_name": "MCP:logs", "tool_input": {}, "tool_output": json!({"content": [{"type": "text", "text": PASSWORD}]}).to_string()}),
            "/updated_mcp_tool_output/content/0/text",
        ),
    ];
    for (agent, payload, pointer) in cases {
        let reply = reply(&project(), agent, payload);
        assert_eq!(reply.pointer(pointer), Some(&json!(MARKER)), "{agent}: {reply}");
    }
}

#[test]
fn a_command_that_prints_secrets_is_asked_about_only_where_it_cannot_be_masked() {
    let home = project();
    for (command, asks) in [
        ("pass show db", true),
        ("docker inspect web", true),
        ("echo $API_TOKEN", true),
        ("TOKEN=$(pass show db) make deploy", false),
        // This environment holds no secret.
        ("printenv", false),
    ] {
        let cursor = reply(&home, "cursor", json!({"hook_event_name": "beforeShellExecution", "command": command}));
        assert_eq!(cursor["permission"] == "ask", asks, "{command}: {cursor}");
        assert_eq!(home.run(&home.tool("Monitor", json!({"command": command}))).verdict() == "ask", asks, "{command}");
        assert_eq!(home.run(&home.bash(command)).verdict(), "none", "{command}");
    }
}
