//! Matchers that select nothing.

use hookcore::agents::Agent;
use hookcore::engine::Matcher;
use hookcore::{EventKind, PolicyInfo};

use super::{Finding, Patient, Rule, nearest};

pub(super) fn check(patient: Patient) -> Option<Finding> {
    let (survey, handler) = (patient.survey, patient.handler);
    let (matcher, kind, text) = (&handler.matcher, handler.kind, handler.matcher.as_str());
    if matcher.matches_everything() || kind == EventKind::Unknown {
        return None;
    }
    let group = handler.place.splitn(5, '/').take(4).collect::<Vec<_>>().join("/");
    let found = |message: String, fix: &str| {
        Some(patient.problem_at(Rule::DeadMatcher, &format!("{group}/matcher"), message, fix))
    };
    let is_claude = survey.settings.is_some();
    if is_claude && kind.matcher_field().is_none() {
        let message = format!("{kind} ignores matchers, so these hooks run every time.");
        return found(message, "Remove `matcher`.").map(Finding::warning);
    }
    if let Some(error) = matcher.error().filter(|_| kind != EventKind::FileChanged) {
        let message =
            format!("the matcher `{text}` is not a valid regular expression ({error}), so it matches nothing.");
        return found(message, "Correct it. It is tested against a name, not a path or a command.");
    }

    let on_tools = kind.is_tool_event() && (survey.quirks().matches_tool_name)(&handler.event);
    let known = if on_tools { tools(survey.agent) } else { values(kind).filter(|_| is_claude)?.to_vec() };
    let what = if on_tools { "tool".to_owned() } else { format!("`{}`", kind.matcher_field()?) };
    let regex_only = survey.quirks().regex_only;
    let Some(names) = matcher.names(kind) else {
        let may_be_mcp = on_tools && (text.to_lowercase().contains("mcp") || text.contains("__"));
        if may_be_mcp || known.iter().any(|name| matcher.matches(kind, Some(name))) {
            return None;
        }
        let fix = match text.split_once('(').filter(|(tool, _)| known.contains(tool)) {
            Some((tool, _)) if is_claude => {
                format!("Use \"matcher\": \"{tool}\", and put \"if\": \"{text}\" on the handler.")
            }
            _ => format!("Match one of: {}.", known.join(", ")),
        };
        // A regular expression may be meant for an MCP tool's own name.
        let mild = on_tools && text.starts_with(".*") && !text.contains("\\.");
        return found(format!("the matcher `{text}` matches no {what}."), &fix).map(|finding| finding.warning_if(mild));
    };

    let is_mcp = survey.quirks().is_mcp_tool;
    let is_known = |name: &str| known.iter().any(|known| *known == name || regex_only && known.contains(name));
    let is_live = |name: &str| is_known(name) || on_tools && is_mcp(name);
    let none_lives = !names.iter().any(|name| is_live(name));
    names.iter().filter(|name| !is_live(name)).find_map(|name| {
        let translated = survey.agent.translated_tools().into_iter().find(|(_, claudes)| claudes == name);
        let fix = match nearest(name, known.iter().copied()).or(translated.map(|(theirs, _)| theirs)) {
            Some(meant) => format!("Write `{meant}`."),
            None if name.starts_with("mcp__") => {
                format!("For a whole server, write `{}__.*`.", name.trim_end_matches('_'))
            }
            None if none_lives => format!("Use one of: {}.", known.join(", ")),
            // Beside a name that works, it may be that of another version.
            None => return None,
        };
        found(format!("`{name}` in the matcher matches no {what}."), &fix)
    })
}

/// A slip in the matcher of a policy. Other tools come and go, so only a near miss is worth a word.
pub(super) fn check_ours(policy: &PolicyInfo) -> Option<Finding> {
    let known = tools(Agent::CLAUDE);
    let on_tools = policy.on.iter().find(|on| EventKind::from_name(&on.event).is_tool_event())?;
    let matcher = Matcher::new(on_tools.matcher.as_deref()?);
    matcher.names(EventKind::PreToolUse)?.into_iter().find_map(|name| {
        let meant = nearest(name, known.iter().copied()).filter(|meant| *meant != name)?;
        let message = format!("`{name}` in the matcher of policy `{}` matches no tool.", policy.name);
        Some(Finding::problem(Rule::DeadMatcher, message, format!("Write `{meant}`.")))
    })
}

fn tools(agent: Agent) -> Vec<&'static str> {
    let quirks = agent.quirks();
    let translated = agent.translated_tools().into_iter().map(|(theirs, _)| theirs);
    let borrowed = if quirks.claude_names { Agent::CLAUDE.quirks().more_tools } else { &[] };
    translated.chain(quirks.more_tools.iter().chain(borrowed).copied()).collect()
}

/// What a matcher is tested against, on the events where that is a closed set.
fn values(kind: EventKind) -> Option<&'static [&'static str]> {
    use EventKind::*;
    Some(match kind {
        SessionStart => &["startup", "resume", "clear", "compact", "fork"],
        SessionEnd => &["clear", "resume", "logout", "prompt_input_exit", "other"],
        Setup => &["init", "maintenance"],
        PreCompact | PostCompact => &["manual", "auto"],
        ConfigChange => &["user_settings", "project_settings", "local_settings", "policy_settings", "skills"],
        _ => return None,
    })
}
