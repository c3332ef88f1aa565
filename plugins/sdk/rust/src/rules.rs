//! Rules with stable ids, each of which the user can set to deny, ask or off.

use std::collections::BTreeMap;

use crate::{Decision, Result, abstain, ask, deny};

/// What a rule does when it fires.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    /// Nothing.
    Off,
    /// Puts it to the user.
    Ask,
    /// Blocks.
    Deny,
}

/// A row of a policy's rule table.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct Rule {
    /// Such as `git.force-push`. Users write it in their config, so it never changes.
    pub id: &'static str,
    /// The level unless the user sets another.
    pub default: Level,
    /// One line for `hookcli policy inspect`.
    pub summary: &'static str,
}

impl Rule {
    /// A rule for what is never right.
    pub const fn deny(id: &'static str, summary: &'static str) -> Self {
        Self { id, default: Level::Deny, summary }
    }

    /// A rule for what is sometimes right.
    pub const fn ask(id: &'static str, summary: &'static str) -> Self {
        Self { id, default: Level::Ask, summary }
    }

    /// A rule that users opt into.
    pub const fn off(id: &'static str, summary: &'static str) -> Self {
        Self { id, default: Level::Off, summary }
    }
}

/// The user's choices, as a settings field: `settings.rules = { "git.reset-hard" = "deny" }`.
#[derive(Debug, Clone, Default, serde::Deserialize)]
#[serde(transparent)]
pub struct Levels(BTreeMap<String, Level>);

impl Levels {
    /// The level in force for a rule.
    pub fn of(&self, rule: &Rule) -> Level {
        self.0.get(rule.id).copied().unwrap_or(rule.default)
    }

    /// Whether the user has chosen this rule's level.
    pub fn is_set(&self, rule: &Rule) -> bool {
        self.0.contains_key(rule.id)
    }

    /// The decision for a rule that fired.
    pub fn decide(&self, rule: &Rule, reason: impl Into<String>) -> Decision {
        match self.of(rule) {
            Level::Off => abstain(),
            Level::Ask => ask(reason).rule(rule.id),
            Level::Deny => deny(reason).rule(rule.id),
        }
    }

    /// Refuses an id that isn't in the table. [`Manifest::rules`](crate::Manifest::rules) calls it.
    pub fn check(&self, table: &[Rule]) -> Result<()> {
        let Some(unknown) = self.0.keys().find(|id| table.iter().all(|rule| rule.id != *id)) else { return Ok(()) };
        let known: Vec<_> = table.iter().map(|rule| format!("`{}`", rule.id)).collect();
        Err(format!("unknown rule `{unknown}`, expected one of {}", known.join(", ")).into())
    }
}
