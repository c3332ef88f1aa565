//! Makes one decision of many. The strongest verdict wins, whatever the order.

use serde_json::{Map, Value};

use crate::host::stages::draft::{attributed, lines};
use crate::host::{Failure, FailureKind, Report};
use crate::protocol::{Decision, Event, Extra, Verdict};

const OUTPUTS: [&str; 2] = ["updated-output", "updated-mcp-output"];

/// Also returns a failure for each pair of answers that can't both be followed.
pub(super) fn merge(event: &Event, reports: &[Report]) -> (Decision, Vec<Failure>) {
    let answers = || reports.iter().filter_map(|report| Some((report.policy.as_str(), report.enforced()?)));
    let verdict = answers().map(|(_, decision)| decision.verdict).max().unwrap_or_default();
    let winners = || answers().filter(|(_, decision)| decision.verdict == verdict && verdict != Verdict::Abstain);
    let (mut extra, conflicts) = merge_extras(event, answers());
    if verdict == Verdict::Deny {
        extra.updated_input = None;
    }
    let decision = Decision {
        verdict,
        rule: winners().find_map(|(_, decision)| decision.rule.clone()),
        reason: lines(winners().map(|(policy, decision)| attributed(policy, decision))),
        context: lines(answers().filter_map(|(_, decision)| decision.context.clone())),
        extra,
    };
    (decision, conflicts)
}

fn merge_extras<'a>(event: &Event, answers: impl Iterator<Item = (&'a str, &'a Decision)>) -> (Extra, Vec<Failure>) {
    let mut merged = Map::new();
    let mut authors: Vec<(String, &str)> = Vec::new();
    let mut conflicts = Vec::new();
    for (policy, decision) in answers.filter(|(_, decision)| !decision.extra.is_empty()) {
        let Ok(Value::Object(fields)) = serde_json::to_value(&decision.extra) else { continue };
        for (key, value) in fields {
            if key == "updated-input" && Some(&value) == event.tool_input() {
                continue;
            }
            // Each policy got the output as the one before left it.
            if OUTPUTS.contains(&key.as_str()) {
                merged.retain(|known, _| !OUTPUTS.contains(&known.as_str()));
            }
            let Some(earlier) = merged.get_mut(&key) else {
                authors.push((key.clone(), policy));
                merged.insert(key, value);
                continue;
            };
            if !combine(&key, earlier, value) {
                let other = authors.iter().find(|(known, _)| *known == key).map_or("", |(_, author)| author);
                let message = format!(
                    "Policies `{other}` and `{policy}` gave different answers for `{key}`, and only one can be \
                     followed. Narrow one of them, so that they don't both apply."
                );
                conflicts.push(Failure::new(FailureKind::Conflict, Some(policy), message));
            }
        }
    }
    if merged.is_empty() {
        return (Extra::default(), conflicts);
    }
    (serde_json::from_value(merged.into()).unwrap_or_default(), conflicts)
}

/// Adds a second answer to the first, if the two can stand together.
fn combine(key: &str, earlier: &mut Value, later: Value) -> bool {
    match (key, earlier, later) {
        (_, earlier, later) if *earlier == later => {}
        ("user-message" | "halt" | "classifier-context", Value::String(earlier), Value::String(later)) => {
            *earlier = lines([std::mem::take(earlier), later]).unwrap_or_default();
        }
        ("terminal-sequence", Value::String(earlier), Value::String(later)) => earlier.push_str(&later),
        ("watch-paths" | "updated-permissions", Value::Array(earlier), Value::Array(later)) => earlier.extend(later),
        ("retry", Value::Bool(earlier), Value::Bool(later)) => *earlier &= later,
        ("interrupt" | "reload-skills" | "suppress-original-prompt", Value::Bool(earlier), Value::Bool(later)) => {
            *earlier |= later;
        }
        _ => return false,
    }
    true
}
