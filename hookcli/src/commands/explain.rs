//! `hookcli explain`

use std::process::ExitCode;

use anyhow::bail;
use hookcore::PolicyInfo;
use hookcore::config::{Mode, RuleInfo, Scope};
use serde::Serialize;

use crate::context::Context;
use crate::terminal::{line, print_json, say};

/// What the host itself objects to or reports: the policy that it goes by, the rule, what, why, and how to change it.
const HOSTS_OWN: [[&str; 6]; 5] = [
    [
        "undo",
        "unsaved",
        "ask",
        "Destroying work that no snapshot can hold",
        "`hookcli undo` could not bring it back.",
        "Raise the limits under [undo]: see docs/undo.md.",
    ],
    [
        "mask",
        "mask.marker",
        "deny",
        "Writing a `[hidden: NAME]` marker into a file or a command",
        "It would take the place of the real value.",
        MASK,
    ],
    [
        "mask",
        "mask.print",
        "ask",
        "Printing secrets under an agent whose output no hook can replace",
        "The model would read them.",
        MASK,
    ],
    [
        "mask",
        "mask.hidden",
        "note",
        "A secret in a tool's output was replaced by a marker",
        "The model would have read it.",
        MASK,
    ],
    [
        "mask",
        "mask.missed",
        "note",
        "A secret was in an output that no hook can replace",
        "The model has read it, so it may need replacing.",
        MASK,
    ],
];
const MASK: &str = "Name a harmless variable in `allow` under [mask]: see docs/masking.md.";

#[derive(Debug, clap::Args)]
pub struct Args {
    /// A rule's id as a refusal or the log shows it, such as git.force-push, or a policy's name [default: list all]
    rule: Vec<String>,
}

#[derive(Serialize)]
struct Explanation {
    policy: String,
    id: String,
    /// What it answers here.
    level: String,
    default: String,
    summary: String,
    why: Option<String>,
    instead: Option<String>,
    change: Vec<String>,
}

pub fn run(args: &Args, context: &Context) -> anyhow::Result<ExitCode> {
    let policies = context.host_builder().build_lazy().policies(&std::env::current_dir()?);
    let published = policies.iter().flat_map(|policy| {
        policy.manifest.iter().flat_map(|manifest| &manifest.rules).map(|rule| explain(policy, rule, context))
    });
    let mut all: Vec<_> = published.chain(HOSTS_OWN.map(hosts_own)).collect();

    // As it was pasted: `[shell-guard: git.force-push]`.
    let typed = args.rule.join(" ");
    let wanted = typed.trim_matches(['[', ']', ' ', '`']).rsplit([':', ' ']).next().unwrap_or_default();
    let is_exact = all.iter().any(|rule| rule.id == wanted);
    let nearest =
        all.iter().min_by_key(|rule| strsim::damerau_levenshtein(&rule.id, wanted)).map(|rule| rule.id.clone());
    all.retain(|rule| if is_exact { rule.id == wanted } else { rule.policy == wanted || rule.id.starts_with(wanted) });
    if all.is_empty() {
        bail!(
            "no rule in force here is named `{wanted}`; the nearest is `{}`, and `hookcli explain` lists all",
            nearest.unwrap_or_default()
        );
    }

    if context.json {
        print_json(&all)?;
    } else if is_exact {
        all.iter().try_for_each(print)?;
    } else {
        let width = all.iter().map(|rule| rule.id.len()).max().unwrap_or_default();
        all.iter().try_for_each(|it| say!("{}", line(&format!("{:width$}  {:4}  {}", it.id, it.level, it.summary))))?;
    }
    Ok(ExitCode::SUCCESS)
}

fn hosts_own([policy, id, level, summary, why, change]: [&str; 6]) -> Explanation {
    let [policy, id, level, summary, why, change] = [policy, id, level, summary, why, change].map(str::to_owned);
    Explanation {
        policy,
        id,
        default: level.clone(),
        level,
        summary,
        why: Some(why),
        instead: None,
        change: vec![change],
    }
}

fn explain(policy: &PolicyInfo, rule: &RuleInfo, context: &Context) -> Explanation {
    let (name, id, default) = (&policy.name, &rule.id, rule.default.clone().unwrap_or_default());
    let set = policy.settings.as_ref().and_then(|settings| settings.get("rules")?.get(id)?.as_str());
    let level = if policy.mode == Mode::Monitor { "monitor" } else { set.unwrap_or(&default) }.to_owned();
    let file = policy.config_files.last().cloned().unwrap_or_else(|| context.dirs.user_config()).display().to_string();

    let takes_levels =
        policy.manifest.as_ref().and_then(|it| it.settings_schema.as_ref()?.pointer("/properties/rules/type"));
    let lasting = match takes_levels.and_then(|kind| kind.as_str()) {
        Some("object") => {
            let other = if level == "ask" { "off" } else { "ask" };
            format!(
                "For all calls, in {file}:\n  [policy.{name}.settings.rules]\n  \"{id}\" = \"{other}\"    # deny, ask or off"
            )
        }
        _ if name == "rules" => format!("For all calls: edit or remove it in {file}. `mode = \"monitor\"` only logs."),
        _ => format!("For all calls: see [policy.{name}] in {file}, and `hookcli policy inspect {name}`."),
    };
    let change = match policy.scope {
        Scope::Managed => vec![format!("Only the administrator can, in {file}.")],
        _ if id.starts_with("guard.") => vec!["Do it yourself, in your own terminal.".into(), lasting],
        _ => vec![
            "For one call, for good: hookcli allow 'COMMAND'".into(),
            "For a while: hookcli pause --for 15m".into(),
            lasting,
        ],
    };
    let RuleInfo { summary, why, instead, .. } = rule.clone();
    Explanation {
        policy: name.clone(),
        id: id.clone(),
        level,
        default,
        summary: summary.unwrap_or_default(),
        why,
        instead,
        change,
    }
}

fn print(rule: &Explanation) -> std::io::Result<()> {
    let usually = if rule.level == rule.default { String::new() } else { format!(", and by default {}", rule.default) };
    say!("{}\n", line(&format!("{} of {}: {}{usually}", rule.id, rule.policy, rule.level)))?;
    let rows = [("What", Some(&rule.summary)), ("Why", rule.why.as_ref()), ("Advice", rule.instead.as_ref())];
    rows.iter()
        .filter_map(|(label, text)| Some((label, (*text)?)))
        .try_for_each(|(label, text)| say!("{label:8}{}", line(text)))?;
    say!("\nTo change it")?;
    rule.change.iter().flat_map(|change| change.lines()).try_for_each(|row| say!("  {}", line(row)))
}
