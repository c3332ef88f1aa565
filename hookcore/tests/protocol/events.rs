use std::collections::BTreeSet;

use hookcore::protocol::payload::Payload;
use hookcore::protocol::tool::Tool;
use hookcore::protocol::{Event, EventKind, schema};
use serde_json::{Value, json};

use crate::fixtures;

fn event(json: Value) -> Event {
    Event::from_value(json).unwrap()
}

#[test]
fn every_payload_survives_the_event_and_its_typed_views() {
    let mut kinds = BTreeSet::new();
    for (name, bytes) in fixtures("payloads") {
        let original: Value = serde_json::from_slice(&bytes).unwrap();
        let event = Event::from_slice(&bytes).unwrap();
        assert_eq!(Some(event.kind().name()), name.split('-').next());
        assert_eq!(serde_json::to_string(&event).unwrap(), original.to_string(), "{name}");
        assert_eq!(json!(event.payload().unwrap()), original, "{name}");
        assert_eq!(json!(event.common().unwrap()), original, "{name}");
        if event.kind().is_tool_event() {
            let call = json!({"tool_name": original["tool_name"], "tool_input": original["tool_input"]});
            assert_eq!(json!(event.tool().unwrap()), call, "{name}");
        }
        if event.kind().matcher_field().is_some() && name != "SubagentStop-compaction" {
            assert_ne!(event.matcher_value().unwrap(), "", "{name}");
        }
        kinds.insert(event.kind());
    }
    assert_eq!(kinds.len(), 35);
    assert!(kinds.iter().eq(EventKind::ALL));
}

#[test]
fn typed_views_give_fields_by_name() {
    let input = json!({"command": "ls", "timeout": 5});
    let call = event(json!({"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": input}));
    assert!(matches!(call.tool().unwrap(), Some(Tool::Bash(shell)) if shell.command == "ls" && shell.other.is_empty()));
    let stop = event(json!({"hook_event_name": "Stop", "stop_hook_active": true, "last_assistant_message": null}));
    assert!(matches!(stop.payload().unwrap(), Payload::Stop(stop) if stop.stop_hook_active));
    assert_eq!(stop.tool().unwrap(), None);
}

#[test]
fn a_typed_view_names_what_does_not_fit() {
    let error = event(json!({"hook_event_name": "Stop"})).payload().unwrap_err().to_string();
    assert!(error.contains("`Stop`") && error.contains("stop_hook_active"), "{error}");
}

#[test]
fn unknown_events_fields_and_values_are_kept() {
    let future = json!({"hook_event_name": "PreTeleport", "where": {"to": [1, null]}});
    let unknown = event(future.clone());
    assert_eq!((unknown.kind(), unknown.name()), (EventKind::Unknown, "PreTeleport"));
    assert_eq!(json!(unknown.payload().unwrap()), future);

    let known = json!({"hook_event_name": "SessionStart", "source": "hibernation", "mood": null});
    assert_eq!(json!(event(known.clone()).payload().unwrap()), known);
}

#[test]
fn a_byte_order_mark_and_line_ends_change_nothing() {
    let clean = Event::from_slice(br#"{"hook_event_name":"Stop"}"#).unwrap();
    assert_eq!(Event::from_slice("\u{feff}{\r\n\"hook_event_name\": \"Stop\"\r\n}\r\n".as_bytes()).unwrap(), clean);
}

#[test]
fn what_is_not_an_event_is_refused_with_its_cause() {
    let deep = "[".repeat(10_000);
    let cases: [(&[u8], &str); 9] = [
        (b"", "empty"),
        (b"\xef\xbb\xbf \n", "empty"),
        (b"{\"hook_event_name\": \"Stop\"", "not JSON"),
        (b"{\"hook_event_name\": \"Stop\"} {}", "not JSON"),
        (b"{\"hook_event_name\": \"\xff\"}", "not JSON"),
        (deep.as_bytes(), "not JSON"),
        (b"[]", "not a JSON object"),
        (b"{}", "`hook_event_name`"),
        (b"{\"hook_event_name\": 7}", "`hook_event_name`"),
    ];
    for (input, cause) in cases {
        let error = Event::from_slice(input).unwrap_err().to_string();
        assert!(error.contains(cause), "{cause}: {error}");
    }
}

#[test]
fn a_tool_gate_without_its_call_is_an_error() {
    let cases = [
        (json!({"tool_input": {}}), "`tool_name`"),
        (json!({"tool_name": ["Bash"], "tool_input": {}}), "`tool_name`"),
        (json!({"tool_name": "", "tool_input": {}}), "`tool_name`"),
        (json!({"tool_name": "Bash"}), "`tool_input`"),
        (json!({"tool_name": "Bash", "tool_input": "rm -rf /"}), "`tool_input`"),
        (json!({"tool_name": "Bash", "tool_input": {"cmd": "rm -rf /"}}), "`tool_input.command`"),
        (json!({"tool_name": "Monitor", "tool_input": {"command": ["rm"]}}), "`tool_input.command`"),
        (json!({"tool_name": "Write", "tool_input": {"path": ".env"}}), "`tool_input.file_path`"),
        (json!({"tool_name": "Glob", "tool_input": {}, "cwd": 3}), "`cwd`"),
    ];
    for gate in ["PreToolUse", "PermissionRequest", "PreSkillShellCommand"] {
        for (mut call, field) in cases.clone() {
            call["hook_event_name"] = gate.into();
            let error = Event::from_value(call).unwrap_err().to_string();
            assert!(error.contains(field), "{gate} {field}: {error}");
        }
    }
}

#[test]
fn a_changed_file_is_matched_by_its_name() {
    let changed = event(json!({"hook_event_name": "FileChanged", "file_path": "/srv/app/.envrc"}));
    assert_eq!(changed.matcher_value(), Some(".envrc"));
    assert_eq!(event(json!({"hook_event_name": "Stop"})).matcher_value(), None);
}

#[test]
fn the_schemas_describe_every_event_and_no_null_answer() {
    let events = json!(schema::event());
    let named = events["oneOf"].as_array().or(events["anyOf"].as_array()).unwrap().iter();
    let names: Vec<_> = named.map(|event| event["properties"]["hook_event_name"]["const"].as_str().unwrap()).collect();
    assert_eq!(names, EventKind::ALL.iter().map(|kind| kind.name()).collect::<Vec<_>>());
    assert!(!json!(schema::output()).to_string().contains("\"null\""));
    assert_eq!(json!(schema::extra())["additionalProperties"], false);
}
