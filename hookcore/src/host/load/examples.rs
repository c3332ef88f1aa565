//! Tries the examples in a manifest, which a policy can't do for itself: `describe` has no event to parse.

use std::sync::Arc;

use serde_json::Value;

use crate::config::Example;
use crate::host::Host;
use crate::host::facts::Environment;
use crate::protocol::{Decision, Event};
use crate::sandbox::{Access, Budget, Fault, Guest, Subject};

impl Host {
    /// Examples share the budget's deadline and get no capability. One that doesn't hold is [`Fault::Error`].
    pub(super) fn try_examples(
        &self,
        guest: &Guest,
        examples: &[Example],
        settings: &str,
        budget: Budget,
    ) -> Result<(), Fault> {
        // The verdict is cached for all projects, so it must not depend on any real one.
        let cwd = self.environment.home.join(".hookcli-example/project");
        for example in examples {
            let mut event = example.event.clone();
            event.entry("cwd").or_insert_with(|| cwd.to_string_lossy().into());
            let event = Event::from_value(event.into())
                .map_err(|error| Fault::Error(format!("{} (it is not an event: {error})", example.message)))?;
            let subject = Subject::new(event, Arc::<Environment>::clone(&self.environment), Default::default());
            let settings = example.settings.as_ref().map_or_else(|| settings.to_owned(), Value::to_string);
            let decision = self.sandbox()?.evaluate(guest, &subject, &settings, Access::default(), budget).answer?;
            if (decision != Decision::abstain()) != example.answers {
                return Err(Fault::Error(example.message.clone()));
            }
        }
        Ok(())
    }
}
