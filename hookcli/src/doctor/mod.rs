//! The checks of `hookcli doctor`. Only `probe` runs anything, and only hookcli.

mod checks;
mod command_line;
mod confinement;
mod fields;
mod files;
mod finding;
mod guard;
mod intent;
mod matchers;
mod policies;
mod probe;
mod programs;
mod shell_text;
mod stores;
mod unknown_tools;

use hookcore::agents::Places;

pub use self::confinement::check as check_confinement;
pub use self::finding::{Finding, Rule, Severity};
pub use self::guard::{Guard, State, check as check_guards};
use crate::survey::{File, Handler, Survey};

/// A handler under examination.
#[derive(Clone, Copy)]
struct Patient<'a> {
    survey: &'a Survey,
    file: &'a File,
    handler: &'a Handler,
    places: &'a Places,
}

impl Patient<'_> {
    /// A problem at the handler, or at one of its keys.
    fn problem(&self, rule: Rule, key: &str, message: impl Into<String>, fix: impl Into<String>) -> Finding {
        let place = format!("{}/{key}", self.handler.place);
        self.problem_at(rule, place.trim_end_matches('/'), message, fix)
    }

    fn problem_at(&self, rule: Rule, place: &str, message: impl Into<String>, fix: impl Into<String>) -> Finding {
        Finding::problem(rule, message, fix).of(self.survey.agent).at(&self.file.path, place)
    }
}

/// The mistakes in one agent's settings.
pub fn check_settings(survey: &Survey, places: &Places) -> Vec<Finding> {
    let mut findings = files::check(survey);
    for (file, handler) in survey.handlers() {
        let patient = Patient { survey, file, handler, places };
        findings.extend(matchers::check(patient).into_iter().chain(fields::check(patient)));
        if handler.ours.is_none() {
            let programs = programs::check(patient);
            findings.extend(programs.findings.into_iter().chain(intent::check(patient, &programs.scripts)));
            findings.extend(shell_text::check(patient, &programs.scripts));
        }
    }
    // The handlers of a group share its matcher.
    let mut seen = std::collections::HashSet::new();
    findings.retain(|finding| seen.insert((finding.file.clone(), finding.place.clone(), finding.message.clone())));
    findings
}

/// The known name that this one is probably a slip for.
fn nearest<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let plain = |name: &str| name.replace(['_', '-', ' '], "").to_lowercase();
    let distances = known.into_iter().map(|known| (strsim::damerau_levenshtein(&plain(name), &plain(known)), known));
    distances.min().filter(|(distance, _)| *distance <= (name.len() / 4).min(3)).map(|(_, known)| known)
}
