//! The user's own rules, written in the config: conditions on the event, its commands and its files, and an answer.

mod allow;
mod branch;
mod command;
mod examples;
mod lazy_regex;
mod matching;
mod presets;
mod rule;

use std::collections::BTreeSet;

use hookpolicy::{Decision, Event, Manifest, Policy, Result, Value, Verdict, abstain, ask};

use crate::command::Fit;
use crate::matching::{Hit, pointer};
use crate::presets::Preset;
use crate::rule::Rule;

/// Longer commands and paths are cut short in a message.
const QUOTED_CHARS: usize = 200;

#[derive(Default, serde::Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Rules {
    /// Kept as written, since a rule's examples are tried with it alone.
    rules: Vec<Value>,
    presets: Vec<Preset>,
}

hookpolicy::export!(Rules);

impl Rules {
    fn parse(&self) -> Result<Vec<Rule>> {
        self.rules.iter().map(Rule::parse).collect()
    }
}

impl Policy for Rules {
    fn manifest(&self) -> Result<Manifest> {
        let mut manifest = Manifest::new("rules")
            .version(env!("CARGO_PKG_VERSION"))
            .description(env!("CARGO_PKG_DESCRIPTION"))
            .settings_schema(include_str!("schema.json"));
        for (rule, source) in self.parse()?.iter().zip(&self.rules) {
            rule.check().map_err(|error| format!("{}: {error}", rule.id))?;
            manifest = rule.events().iter().fold(manifest, Manifest::on);
            manifest = examples::add(manifest, rule, source)?;
            manifest = publish(manifest, rule, source);
        }
        Ok(self.presets.iter().fold(manifest, |manifest, preset| preset.describe(manifest)))
    }

    fn evaluate(&self, event: &Event) -> Result<Decision> {
        let rules = self.parse()?;
        let mut decision = self.presets.iter().map(|preset| preset.judge(event)).collect::<Result<Decision>>()?;
        let mut allowing = Vec::new();
        let mut input = Input::default();
        for rule in &rules {
            if !rule.applies_to(event)? {
                continue;
            }
            allowing.extend(rule.allow.then_some(rule));
            let Some(hit) = rule.hit(event) else { continue };
            if hit.fit == Fit::Yes && rule.rewrites() {
                input.rewrite(rule, event)?;
            }
            decision = decision.merge(answer(rule, &hit));
        }
        if let Some(rule) = allow::covering(&allowing, event) {
            // The rules saw the original, so an allow carries over only to what its own rule made of that.
            if input.authors.iter().all(|author| *author == rule.id) {
                decision = decision.merge(Decision::new(Verdict::Allow, "Allowed by a rule.").rule(&rule.id));
            }
        }
        if let (Some(value), Some(author)) = (input.value, input.authors.first()) {
            decision = decision.updated_input(value);
            decision.rule.get_or_insert_with(|| (*author).into());
        }
        Ok(decision)
    }
}

/// For `hookcli explain`.
fn publish(manifest: Manifest, rule: &Rule, source: &Value) -> Manifest {
    let is_condition = |key: &str| !["id", "deny", "ask", "allow", "context", "examples"].contains(&key);
    let conditions = source.as_object().into_iter().flatten().filter(|(key, _)| is_condition(key));
    let summary = conditions.map(|(key, value)| format!("{key} = {value}")).collect::<Vec<_>>().join(", ");
    let verdict = hookpolicy::json!(rule.verdict());
    let manifest = manifest.rule(&rule.id, verdict.as_str().unwrap_or_default(), &summary);
    manifest.explain(&rule.id, "", rule.message().or(rule.context.as_deref()).unwrap_or_default())
}

/// A rule's objection and context. Whether it allows depends on the other rules too.
fn answer(rule: &Rule, hit: &Hit) -> Decision {
    let fill = |message: &str| {
        let short = |text: &str| text.chars().take(QUOTED_CHARS).collect::<String>();
        let pieces: Vec<_> =
            message.split("{command}").map(|piece| piece.replace("{path}", &short(&hit.path))).collect();
        let way = if hit.way.is_empty() { String::new() } else { format!(" (By way of {}.)", hit.way.join(" → ")) };
        pieces.join(&short(&hit.command)) + &way
    };
    let decision = match (rule.message(), hit.fit) {
        (Some(message), Fit::Yes) => Decision::new(rule.verdict(), fill(message)),
        (Some(message), _) => {
            ask(format!("It can't be known before running whether this rule applies: {}", fill(message)))
        }
        (None, _) => abstain(),
    };
    match rule.context.as_deref().filter(|_| hit.fit == Fit::Yes) {
        Some(context) => decision.context(fill(context)).rule(&rule.id),
        None if decision.verdict == Verdict::Abstain => decision,
        None => decision.rule(&rule.id),
    }
}

/// The tool's input as the rules so far have rewritten it.
#[derive(Default)]
struct Input<'a> {
    value: Option<Value>,
    /// The rules that changed it.
    authors: BTreeSet<&'a str>,
}

impl<'a> Input<'a> {
    fn rewrite(&mut self, rule: &'a Rule, event: &Event) -> Result<()> {
        let before = match self.value.take() {
            Some(value) => value,
            None => event.tool_input()?.unwrap_or_default(),
        };
        let mut after = before.clone();
        for (field, replacement) in &rule.rewrite {
            if let Some(Value::String(text)) = after.pointer_mut(&pointer(field)) {
                *text = replacement.find.get()?.replace_all(text, &replacement.replace).into_owned();
            }
        }
        for (field, value) in &rule.set {
            examples::put(&mut after, &pointer(field), value.clone());
        }
        if after != before {
            self.authors.insert(&rule.id);
        }
        self.value = Some(after);
        Ok(())
    }
}
