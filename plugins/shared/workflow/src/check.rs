//! Runs a check, and words its failure for the model.

use std::time::Duration;

use hookpolicy::process::Job;
use hookpolicy::{ErrorKind, Event, Manifest, Result};

use crate::settings::{Span, Variable};
use crate::{output, own_tools, shorten, within_deadline};

/// Under the half hour that `hookcli init` registers for these events. Waiting for another edit's turn counts too.
const TIME_FOR_ALL_CHECKS: Duration = Duration::from_secs(29 * 60);
/// Under the agents' cap of 10,000 characters, with room for a heading.
const REPORT_BYTES: usize = 9_000;
const MOST_REPORTED: usize = 10;

/// A command that passes by exiting with 0.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Check {
    pub argv: Vec<String>,
    pub folder: String,
    pub timeout: Option<Duration>,
}

pub enum Outcome {
    Passed,
    Failed(Failure),
    NotInstalled,
}

pub struct Failure {
    pub status: Option<i32>,
    summary: String,
    output: String,
}

/// What any policy that runs checks needs, besides the programs.
pub fn with_grants(manifest: Manifest, env: &[Variable]) -> Manifest {
    let manifest = manifest.grant_read("{project}").grant_state().timeout(TIME_FOR_ALL_CHECKS);
    env.iter().fold(manifest, |manifest, name| manifest.grant_env(&name.0))
}

impl Check {
    pub fn new(argv: Vec<String>, folder: &str, timeout: Option<Span>) -> Self {
        Self { argv, folder: folder.into(), timeout: timeout.map(|span| span.0) }
    }

    pub fn program(&self) -> &str {
        self.argv.first().map_or("", String::as_str)
    }

    /// Waits for other checks in the same folder, then runs the project's own copy of the program, or else the one on PATH.
    pub fn run(&self, event: &Event) -> Result<Outcome> {
        let timeout = within_deadline(self.timeout.unwrap_or(Duration::MAX));
        let run = |program: &str| {
            let argv = [program].into_iter().chain(self.argv.iter().skip(1).map(String::as_str));
            Job::new(argv).cwd(&self.folder).lock(&self.folder).timeout(timeout).run()
        };
        let mut own = own_tools::candidates(self.program(), &self.folder, event).into_iter().map(|copy| run(&copy));
        let found = own
            .find(|ran| !ran.as_ref().is_err_and(|it| matches!(it.kind, ErrorKind::NotFound | ErrorKind::NotGranted)));
        let (status, ending, output) = match found.unwrap_or_else(|| run(self.program())) {
            Ok(ran) if ran.success() => return Ok(Outcome::Passed),
            Ok(ran) if ran.status < 0 => {
                (None, format!("was killed by signal {}", -ran.status), ran.stdout + "\n" + &ran.stderr)
            }
            Ok(ran) => (Some(ran.status), format!("exited with {}", ran.status), ran.stdout + "\n" + &ran.stderr),
            Err(error) if error.kind == ErrorKind::NotFound => return Ok(Outcome::NotInstalled),
            Err(error) if error.kind == ErrorKind::TimedOut => {
                (None, format!("did not finish in {:.1} s and was stopped", timeout.as_secs_f32()), String::new())
            }
            Err(error) => return Err(error.into()),
        };
        let command = self.argv.join(" ").replace(&format!("{}/", self.folder), "");
        let summary = format!("`{}` in {} {ending}", shorten(&command, 300), shorten(&self.folder, 200));
        Ok(Outcome::Failed(Failure { status, summary, output: output::clean(&output) }))
    }
}

impl Failure {
    /// A failure that no program reported.
    pub fn new(summary: String) -> Self {
        Self { status: None, summary, output: String::new() }
    }

    pub fn summary(&self) -> &str {
        &self.summary
    }
}

/// The failures with their output, each given a fair share of the room.
pub fn report(failures: &[Failure]) -> String {
    let (shown, rest) = failures.split_at(failures.len().min(MOST_REPORTED));
    let mut sections = Vec::new();
    let mut room = REPORT_BYTES.saturating_sub(shown.iter().map(|failure| failure.summary.len() + 4).sum());
    for (index, failure) in shown.iter().enumerate() {
        let output = output::fit(&failure.output, room / (shown.len() - index));
        room = room.saturating_sub(output.len());
        sections.push(format!("{}{}{output}", failure.summary, if output.is_empty() { "." } else { ":\n" }));
    }
    if !rest.is_empty() {
        sections.push(format!("{} more failed.", rest.len()));
    }
    sections.join("\n\n")
}
