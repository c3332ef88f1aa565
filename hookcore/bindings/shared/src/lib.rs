//! What the Python and Node bindings share: a host that speaks JSON, so that both behave alike.

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;

use hookcore::config::Scope;
use hookcore::protocol::json;
use hookcore::{Outcome, Policy, ToolCall, ToolFields};
use serde::Deserialize;
use serde_json::{Value, json};

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
struct Options {
    tools: Option<BTreeMap<String, ToolFields>>,
    policies: Option<Vec<PathBuf>>,
    /// A file's path, or the tables of one.
    config: Option<Value>,
    default_policies: Option<bool>,
    project_config: Option<bool>,
    home_dir: Option<PathBuf>,
    cache_dir: Option<PathBuf>,
    data_dir: Option<PathBuf>,
    audit: Option<bool>,
    snapshots: Option<bool>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
struct Call {
    tool: String,
    #[serde(default)]
    input: Value,
    #[serde(default)]
    output: Value,
    cwd: Option<PathBuf>,
    call_id: Option<String>,
    session_id: Option<String>,
    can_ask: Option<bool>,
    approved: Option<bool>,
    usually: Option<ToolFields>,
}

/// A [`hookcore::Host`].
pub struct Host(hookcore::Host);

impl Host {
    /// The error says what is wrong with the options, the config or a policy.
    pub fn new(options: &str) -> Result<Self, String> {
        let options: Value = json::from_str(options).map_err(|error| error.to_string())?;
        let options = serde_path_to_error::deserialize(options).map_err(|error| error.to_string())?;
        catch_unwind(|| build(options)).unwrap_or_else(|_| Err("the host crashed as it started".into())).map(Self)
    }

    /// Judges a call, or with `after` its output. Whatever goes wrong is a denial in the outcome.
    pub fn judge(&self, call: &str, after: bool) -> String {
        let judge = || {
            let Call { tool, input, output, cwd, call_id, session_id, can_ask, approved, usually } =
                json::from_str(call).map_err(|error| error.to_string())?;
            let mut call = ToolCall::new(tool, input).cwd(cwd.unwrap_or_else(|| ".".into()));
            call = call.can_ask(can_ask.unwrap_or(true)).approved(approved.unwrap_or(false));
            call = call_id.into_iter().fold(call, ToolCall::id);
            call = session_id.into_iter().fold(call, ToolCall::session);
            call = usually.into_iter().fold(call, ToolCall::usually);
            Ok(answer(&if after { self.0.after(&call, output) } else { self.0.before(&call) }))
        };
        let answer: Result<_, String> =
            catch_unwind(AssertUnwindSafe(judge)).unwrap_or_else(|_| Err("the host crashed".into()));
        answer.unwrap_or_else(|cause| refusal(&cause, after))
    }
}

fn build(options: Options) -> Result<hookcore::Host, String> {
    // An interpreter has its own uses for the signals that a trap would raise.
    let mut host = hookcore::Host::builder().signal_handlers(false);
    if options.default_policies.unwrap_or(true) {
        host = host.default_policies();
    }
    host = options.tools.into_iter().flatten().fold(host, |host, (name, fields)| host.tool(name, fields));
    host = options.policies.into_iter().flatten().fold(host, |host, file| host.policy(Policy::file(file)));
    host = match options.config {
        None => host,
        // To the builder a missing file is an empty one, and here it can only be a mistake.
        Some(Value::String(path)) if !std::fs::exists(&path).unwrap_or(false) => {
            return Err(format!("config: there is no file {path}"));
        }
        Some(Value::String(path)) => host.config_file(Scope::User, path),
        Some(tables) => host.config_text(
            Scope::User,
            "config",
            toml::to_string(&tables).map_err(|error| format!("config: {error}"))?,
        ),
    };
    let [audit, snapshots] = [options.audit, options.snapshots].map(Option::unwrap_or_default);
    if (audit || snapshots) && options.data_dir.is_none() {
        return Err("the audit log and snapshots need a data folder".into());
    }
    host = options.home_dir.into_iter().fold(host, hookcore::HostBuilder::home_dir);
    host = options.cache_dir.into_iter().fold(host, hookcore::HostBuilder::cache_dir);
    host = options.data_dir.into_iter().fold(host, hookcore::HostBuilder::data_dir);
    let host = host.project_config(options.project_config.unwrap_or(false)).audit(audit).snapshots(snapshots);
    host.build().map_err(|error| error.to_string())
}

/// Leaves out what is absent, since that is most of it on most calls.
fn answer(outcome: &Outcome) -> String {
    let decision = outcome.decision();
    let texts = [
        ("rule", &decision.rule),
        ("reason", &decision.reason),
        ("context", &decision.context),
        ("notice", &decision.extra.user_message),
    ];
    let texts = texts.into_iter().filter_map(|(key, text)| Some((key, json!(text.as_ref()?))));
    let values = [("input", outcome.input()), ("output", outcome.output())];
    let values = values.into_iter().filter_map(|(key, value)| Some((key, value?.clone())));
    let failures = Vec::from_iter(outcome.failures());
    let failures = (!failures.is_empty()).then(|| ("failures", json!(failures)));
    Value::from_iter([("verdict", json!(decision.verdict))].into_iter().chain(texts).chain(values).chain(failures))
        .to_string()
}

/// The outcome of a call that could not be judged.
pub fn refusal(cause: &str, after: bool) -> String {
    let reason = format!("Blocked, because the call can't be read: {cause}.");
    let output = after.then(|| format!("The output is withheld, because it can't be read: {cause}."));
    let fields = [
        ("verdict", json!("deny")),
        ("reason", json!(reason)),
        ("failures", json!([{"kind": "malformed", "message": cause}])),
    ];
    Value::from_iter(fields.into_iter().chain(output.map(|output| ("output", json!(output))))).to_string()
}
