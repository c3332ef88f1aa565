//! The guards and the effects that they judge. Commands here are only ever text.
#![cfg(test)]
#![cfg(unix)]

mod branches;
mod corpus;
mod differential;
mod disguises;
mod effects;
mod following;
mod generator;
mod grammar;
mod kinds;
mod live;
mod other_tools;
mod own_hook;
mod presets;
mod rules;
mod selection;
mod settings;
mod stakes;
#[path = "../support/mod.rs"]
mod support;

use hookcore::config::Scope;
use hookcore::{Decision, Event, Host, Verdict};
use serde_json::Value;

use crate::support::Home;

/// The default guards under a config, in a scratch home.
struct Guards {
    home: Home,
    host: Host,
}

impl Guards {
    fn with(config: &str) -> Self {
        let home = Home::new();
        let builder = Host::builder().default_policies().home_dir(&home.home).cache_dir(&home.cache);
        // The unoptimised host shares two cores with other tests.
        let patient = ["shell-guard", "protect-files", "secret-scan"]
            .map(|name| hookcore::Policy::builtin(name).timeout(std::time::Duration::from_secs(120)));
        let builder = patient.into_iter().fold(builder, hookcore::HostBuilder::policy);
        Self { host: builder.config_text(Scope::User, "config.toml", config).build().unwrap(), home }
    }

    #[track_caller]
    fn decide(&self, event: Value) -> Decision {
        let outcome = self.host.evaluate(&Event::from_value(event).unwrap());
        assert_eq!(outcome.failures().next(), None);
        outcome.decision().clone()
    }

    #[track_caller]
    fn verdict(&self, command: &str) -> Verdict {
        self.decide(self.home.bash(command)).verdict
    }

    #[track_caller]
    fn assert_verdicts(&self, cases: &[(&str, Verdict)]) {
        let wrong: Vec<_> = cases
            .iter()
            .map(|(command, wanted)| (command, *wanted, self.verdict(command)))
            .filter(|(_, wanted, got)| wanted != got)
            .collect();
        assert!(wrong.is_empty(), "(command, wanted, got): {wrong:#?}");
    }
}
