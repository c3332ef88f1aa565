//! Plays `dialects/AGENT.json`: payloads, the events that they become, and the replies to some decisions.

use hookcore::agents::{self, Agent};
use hookcore::protocol::{Decision, Event, EventKind};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::fixtures;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Case {
    name: String,
    /// Whether the payload's shape was seen from the real agent, rather than built from its documentation.
    #[serde(default, rename = "seen")]
    _seen: bool,
    /// The `--event` that it comes with, if it needs one.
    hint: Option<String>,
    payload: Value,
    /// Fields that the event must have.
    event: Value,
    #[serde(default)]
    answers: Vec<Exchange>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Exchange {
    decision: Decision,
    stdout: Value,
    #[serde(default)]
    exit: i32,
}

impl Case {
    pub fn decode(&self, agent: Agent) -> Event {
        let decoded = agent.decode(self.payload.to_string().as_bytes(), self.hint.as_deref());
        decoded.unwrap_or_else(|error| panic!("{agent}, {}: {error}", self.name))
    }
}

pub fn cases() -> Vec<(Agent, Case)> {
    let of_agent = |(name, bytes): (String, Vec<u8>)| {
        let agent: Agent = name.parse().unwrap();
        serde_json::from_slice::<Vec<Case>>(&bytes).unwrap().into_iter().map(move |case| (agent, case))
    };
    fixtures("dialects").into_iter().flat_map(of_agent).collect()
}

#[test]
fn every_other_agent_has_fixtures() {
    let cases = cases();
    for agent in Agent::ALL.iter().filter(|agent| **agent != Agent::CLAUDE) {
        assert!(cases.iter().any(|(owner, case)| owner == agent && !case.answers.is_empty()), "{agent}");
    }
}

#[test]
#[cfg_attr(windows, ignore = "its payloads are from Unix")]
fn payloads_become_claude_codes_events() {
    for (agent, case) in cases() {
        let event = case.decode(agent);
        for (field, value) in case.event.as_object().unwrap() {
            assert_eq!(&event.json()[field], value, "{agent}, {}: {field}", case.name);
        }
        assert_eq!((Agent::of(&event), event.raw()), (agent, &case.payload), "{}", case.name);
        event.payload().and(event.tool()).unwrap_or_else(|error| panic!("{agent}, {}: {error}", case.name));
    }
}

#[test]
#[cfg_attr(windows, ignore = "its payloads are from Unix")]
fn decisions_become_the_replies_that_each_agent_obeys() {
    for (agent, case) in cases() {
        for Exchange { decision, stdout, exit } in &case.answers {
            let reply = agents::encode(&case.decode(agent), decision);
            let printed: Value = serde_json::from_str(&reply.stdout).unwrap();
            assert_eq!((&printed, reply.exit_code), (stdout, *exit), "{agent}, {}: {decision:?}", case.name);
            assert!(*exit == 0 || !reply.stderr.trim().is_empty());
        }
    }
}

#[test]
fn no_objection_is_an_empty_object() {
    for (agent, case) in cases() {
        let reply = agents::encode(&case.decode(agent), &Decision::abstain());
        assert_eq!((reply.stdout.as_str(), reply.stderr.as_str(), reply.exit_code), ("{}\n", "", 0), "{}", case.name);
    }
}

#[test]
fn a_tool_call_is_recognised_at_a_hook_that_was_registered_for_another_agent() {
    for (agent, case) in cases().into_iter().filter(|(_, case)| case.event["hook_event_name"] == "PreToolUse") {
        assert_eq!(case.decode(Agent::CLAUDE), case.decode(agent), "{agent}, {}", case.name);
        if agent == Agent::VSCODE {
            assert_eq!(case.decode(Agent::COPILOT), case.decode(agent), "{}", case.name);
        }
    }
}

#[test]
fn claude_codes_payloads_are_never_taken_for_anothers() {
    for (name, bytes) in fixtures("payloads") {
        assert_eq!(Agent::CLAUDE.decode(&bytes, None).unwrap(), Event::from_slice(&bytes).unwrap(), "{name}");
    }
}

#[test]
fn a_call_without_its_subject_is_an_error_in_every_dialect() {
    let cases = [
        (
            Agent::CODEX,
            json!({"hook_event_name": "PreToolUse", "tool_name": "apply_patch", "tool_input": {"command": 1}}),
        ),
        (Agent::GEMINI, json!({"hook_event_name": "BeforeTool", "tool_name": "run_shell_command", "tool_input": {}})),
        (Agent::GEMINI, json!({"hook_event_name": "BeforeTool", "tool_name": "write_file"})),
        (Agent::CURSOR, json!({"hook_event_name": "beforeShellExecution"})),
        (Agent::CURSOR, json!({"hook_event_name": "beforeMCPExecution", "tool_input": "{}"})),
        (Agent::COPILOT, json!({"toolName": "bash", "toolArgs": "{\"command\": \"rm"})),
        (Agent::COPILOT, json!({"sessionId": "s1"})),
        (Agent::DEVIN, json!({"hook_event_name": "PreToolUse", "tool_name": "exec", "tool_input": {}})),
        (
            Agent::GROK,
            json!({"hookEventName": "pre_tool_use", "toolName": "db__run", "toolInput": "{\"s", "toolInputTruncated": true}),
        ),
        (Agent::VSCODE, json!({"hook_event_name": "PreToolUse", "tool_name": "create_file", "tool_input": {}})),
    ];
    for (agent, payload) in cases {
        assert!(agent.decode(payload.to_string().as_bytes(), None).is_err(), "{agent}: {payload}");
    }
}

#[test]
fn a_new_event_keeps_its_name() {
    for agent in Agent::ALL {
        let event = agent.decode("\u{feff}{\"hook_event_name\": \"beforeLunch\"}".as_bytes(), Some("Stop")).unwrap();
        assert_eq!((event.kind(), event.name()), (EventKind::Unknown, "beforeLunch"), "{agent}");
    }
}

#[test]
#[cfg_attr(windows, ignore = "its payloads are from Unix")]
fn the_origin_tells_a_remote_target_and_the_sessions_folder() {
    let payload = json!({"hook_event_name": "PreToolUse", "cwd": "/tmp", "tool_name": "Bash",
        "tool_input": {"command": "ls"}, "tool_target_is_remote": true});
    let mut event = Agent::CODEX.decode(payload.to_string().as_bytes(), None).unwrap();
    agents::read_hints(&mut event, |name| (name == "PWD").then(|| "/srv/app".into()));
    assert!(event.origin().remote);
    assert_eq!((event.cwd(), event.origin().session_dir.clone()), ("/tmp", Some("/srv/app".into())));
}
