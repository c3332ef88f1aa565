//! How each agent can be started, or set, so that it runs no hooks.

use super::Agent;

/// What on a command line may keep an agent's hooks from running.
#[derive(serde::Serialize)]
pub(crate) struct Bypass {
    programs: &'static [&'static str],
    /// Text in an argument.
    arguments: &'static [&'static str],
    variables: Vec<&'static str>,
}

impl Agent {
    pub(crate) fn bypass(self) -> Option<Bypass> {
        let setup = self.0.setup.as_ref()?;
        let variables = setup.moved_by.map(|(variable, _)| variable).into_iter().chain(["HOME"]);
        let variables = variables.chain(setup.bypass_variables.iter().copied()).collect();
        Some(Bypass { programs: setup.programs, arguments: setup.bypass_arguments, variables })
    }
}
