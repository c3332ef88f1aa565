//! How config names tools. Whoever calls, policies see them under Claude Code's names.

use std::sync::Arc;

use serde_json::Value;

use super::{Layer, Scope};
use crate::effects::{Descriptions, ToolFields};
use crate::engine::Matcher;
use crate::engine::text::fits;
use crate::protocol::tool_names::{COMMON, McpSpelling, also_known_as, bare_server, miscased};
use crate::protocol::{Event, EventKind};

/// The field of an embedder's event that lists the common tools whose work its tool does.
pub(crate) const ACTS_AS: &str = "tool_acts_as";

/// Whether a policy's matcher takes this event, under any name that its tool may have.
pub(crate) fn selects(matcher: &Matcher, event: &Event) -> bool {
    let matches = |name: &str| matcher.matches(event.kind(), Some(name));
    let tool = event.tool_name().unwrap_or_default();
    matcher.matches(event.kind(), event.matcher_value())
        || also_known_as(tool).iter().copied().any(matches)
        || event
            .json()
            .get(ACTS_AS)
            .and_then(Value::as_array)
            .into_iter()
            .flatten()
            .filter_map(Value::as_str)
            .any(matches)
        || spelling(event).is_some_and(|spelling| {
            spelling.readings(tool).iter().any(|reading| matches(reading))
                || match patterns(matcher.as_str()) {
                    Some(patterns) => patterns.iter().any(|pattern| spelling.may_name(pattern, tool, fits)),
                    // There is no server to try the expression on, and it may be any.
                    None => spelling == McpSpelling::ToolOnly && matcher.as_str().contains("mcp__"),
                }
        })
}

/// What the `[tools.NAME]` tables say of this event's tool, with what its caller says.
pub(crate) fn descriptions_for(layers: &[Arc<Layer>], event: &Event, usual: Option<&ToolFields>) -> Descriptions {
    let mut found = event.tool_name().map(|tool| descriptions(layers, tool, spelling(event))).unwrap_or_default();
    found.all.extend(usual.cloned());
    found.end_guessing |= usual.is_some();
    found
}

pub(crate) fn descriptions(layers: &[Arc<Layer>], tool: &str, spelling: Option<McpSpelling>) -> Descriptions {
    let mut found = Descriptions::default();
    for layer in layers {
        for (name, fields) in &layer.file.tools {
            let is_exact = fits(name, tool);
            if is_exact || spelling.is_some_and(|spelling| spelling.may_name(name, tool, fits)) {
                found.all.push(fields.clone());
                found.end_guessing |= is_exact && layer.scope < Scope::Project;
            }
        }
    }
    found
}

fn spelling(event: &Event) -> Option<McpSpelling> {
    McpSpelling::named(event.json().get(McpSpelling::FIELD)?.as_str()?)
}

/// A matcher's alternatives as patterns with `*`, unless it is a richer regular expression.
fn patterns(matcher: &str) -> Option<Vec<String>> {
    let pattern = |part: &str| {
        let part = part.trim().trim_start_matches('^').trim_end_matches('$').replace(".*", "*").replace(".+", "*");
        part.chars().all(|letter| letter.is_ascii_alphanumeric() || "_-*".contains(letter)).then_some(part)
    };
    matcher.split(['|', ',']).map(pattern).collect()
}

/// Refuses the slips that would switch a policy off without a word.
pub(super) fn check_matcher(text: &str) -> Result<(), String> {
    let common = || COMMON.iter().copied();
    let matcher = Matcher::new(text);
    if let Some(error) = matcher.error() {
        return Err(format!("this matcher is not a valid regular expression: {error}"));
    }
    if let Some((tool, _)) = text.split_once('(').filter(|(tool, _)| common().any(|known| known == *tool))
        && !common().any(|known| matcher.matches(EventKind::PreToolUse, Some(known)))
    {
        return Err(format!("a matcher is tested against the tool's name alone; write \"{tool}\""));
    }
    let names = matcher.names(EventKind::PreToolUse).unwrap_or_default();
    for name in &names {
        if let Some(meant) = miscased(name, &names) {
            return Err(format!("names are case-sensitive; write \"{meant}\", or \"^{name}$\" if `{name}` is meant"));
        }
        if let Some(server) = bare_server(name) {
            return Err(format!("`{name}` is no tool; for a whole server, write \"{server}__.*\""));
        }
    }
    Ok(())
}
