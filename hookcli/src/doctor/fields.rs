//! A handler's keys that don't do what they seem to.

use std::time::Duration;

use hookcore::EventKind;
use hookcore::engine::Action;

use super::{Finding, Patient, Rule, nearest};

const KEYS: [&str; 10] = [
    "allowedEnvVars",
    "args",
    "async",
    "asyncRewake",
    "headers",
    "if",
    "matcher",
    "onFailure",
    "statusMessage",
    "timeout",
];

pub(super) fn check(patient: Patient) -> Vec<Finding> {
    let single = [
        wrong_kind(patient),
        dead_condition(patient),
        short_timeout(patient),
        long_timeout(patient),
        refused_url(patient),
    ];
    single.into_iter().flatten().chain(header_variables(patient)).chain(ignored_keys(patient)).collect()
}

fn wrong_kind(patient: Patient) -> Option<Finding> {
    let (handler, action) = (patient.handler, &patient.handler.hook.action);
    let on_this_event =
        patient.survey.settings.is_none() || handler.kind == EventKind::Unknown || action.runs_on(handler.kind);
    let runs = on_this_event && patient.survey.quirks().types.contains(&action.kind());
    let message = format!("a `{}` handler is skipped on {}.", action.kind(), handler.event);
    (!runs).then(|| patient.problem(Rule::NeverRuns, "type", message, "Use a `command` handler."))
}

fn dead_condition(patient: Patient) -> Option<Finding> {
    let handler = patient.handler;
    let condition = handler.hook.condition.as_ref().filter(|_| patient.survey.settings.is_some())?;
    let (cause, fix) = match condition.tool() {
        _ if handler.kind == EventKind::Unknown => return None,
        _ if !handler.kind.is_tool_event() => (format!("{} is not about a tool", handler.event), "Remove `if`."),
        None => ("it is not one permission rule".into(), "Write one rule, such as \"Bash(git *)\", for each handler."),
        Some(_) if condition.as_str().contains(")|") || condition.as_str().contains("), ") => {
            ("it is a list of rules".into(), "Write one rule for each handler.")
        }
        Some(tool) if !tool.starts_with("mcp__") && !handler.matcher.matches(handler.kind, Some(tool)) => {
            (format!("the matcher leaves out {tool}"), "Name the same tool in both.")
        }
        Some(_) => return None,
    };
    Some(patient.problem(Rule::NeverRuns, "if", format!("`if` never holds, since {cause}."), fix))
}

fn short_timeout(patient: Patient) -> Option<Finding> {
    let in_milliseconds = (patient.survey.quirks().seconds)(1.0) < 1.0;
    let timeout =
        patient.handler.hook.timeout.filter(|timeout| in_milliseconds && *timeout < Duration::from_secs(1))?;
    let written = timeout.as_millis();
    let message =
        format!("`timeout` is in milliseconds here: the hook is killed after {written} ms, and the action goes ahead.");
    Some(patient.problem(Rule::ShortTimeout, "timeout", message, format!("For {written} seconds, write {written}000.")))
}

fn long_timeout(patient: Patient) -> Option<Finding> {
    let seconds = patient.handler.hook.timeout?.as_secs();
    // Half an hour is 1800 and an hour 3600, while milliseconds come in thousands.
    (seconds >= 2000 && seconds.is_multiple_of(1000) && (patient.survey.quirks().seconds)(1.0) >= 1.0).then_some(())?;
    let span = crate::when::rough(Duration::from_secs(seconds));
    let message = format!("`timeout` is in seconds here: a hook that hangs holds the agent for {span}.");
    let fix = format!("For {seconds} milliseconds, write {}.", seconds / 1000);
    Some(patient.problem(Rule::LongTimeout, "timeout", message, fix).warning())
}

fn refused_url(patient: Patient) -> Option<Finding> {
    let Action::Http { url, .. } = &patient.handler.hook.action else { return None };
    let message = "this URL is not in `allowedHttpHookUrls`, so it is never called.";
    let refused = !patient.survey.settings.as_ref()?.allows_url(url);
    refused.then(|| patient.problem(Rule::NeverRuns, "url", message, "Add it to `allowedHttpHookUrls`."))
}

fn header_variables(patient: Patient) -> Vec<Finding> {
    let action = &patient.handler.hook.action;
    let Action::Http { allowed_env_vars, .. } = action else { return Vec::new() };
    let unlisted = action.unlisted_variables().into_iter().map(|(header, name)| {
        let message =
            format!("`${name}` in the header `{header}` becomes nothing, since `allowedEnvVars` doesn't list it.");
        patient.problem(
            Rule::HeaderVariable,
            "headers",
            message,
            format!("Add \"{name}\" to this handler's `allowedEnvVars`."),
        )
    });
    let settings = patient.survey.settings.as_ref();
    let refused = allowed_env_vars.iter().filter(|name| settings.is_some_and(|all| !all.allows_header_variable(name)));
    let refused = refused.map(|name| {
        let message = format!("`${name}` becomes nothing, since `httpHookAllowedEnvVars` doesn't list it.");
        patient.problem(
            Rule::HeaderVariable,
            "allowedEnvVars",
            message,
            format!("Add \"{name}\" to `httpHookAllowedEnvVars`."),
        )
    });
    unlisted.chain(refused).collect()
}

fn ignored_keys(patient: Patient) -> Vec<Finding> {
    let keys = patient.handler.hook.ignored_keys.iter().filter(|_| patient.survey.settings.is_some());
    keys.filter_map(|key| {
        let fix = match nearest(key, KEYS)? {
            "matcher" => "Move it out of the handler, to beside `hooks`.".into(),
            same if same == key => {
                format!("Remove it: a `{}` handler has no such key.", patient.handler.hook.action.kind())
            }
            meant => format!("Rename it to `{meant}`."),
        };
        Some(patient.problem(Rule::UnknownKey, key, format!("`{key}` is ignored."), fix))
    })
    .collect()
}
