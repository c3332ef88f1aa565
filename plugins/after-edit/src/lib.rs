//! `after-edit`: runs checks and related tests on each file that a tool call changed, and tells the model what failed.

mod edited;
mod presets;
mod settings;
mod template;

use hookpolicy::{Access, Decision, Event, Kind, Manifest, Policy, Result, abstain, context, deny};
use workflow::check::{self, Check, Failure, Outcome};
use workflow::{first_mention, own_tools, paths};

use self::edited::Edited;
use self::presets::{Preset, Related};
use self::settings::{AfterEdit, Tests};

/// The tools that can change a file.
const TOOLS: &str = "Write|Edit|MultiEdit|NotebookEdit|ApplyPatch|Bash|PowerShell";

hookpolicy::export!(AfterEdit);

impl Policy for AfterEdit {
    fn manifest(&self) -> Result<Manifest> {
        let mut grants = Vec::new();
        for check in &self.checks {
            grants.push(template::fixed_start(&check.run, false)?);
        }
        for tests in &self.tests {
            grants.extend(tests.grants()?);
        }
        let manifest = workflow::manifest!(Self).on_matching(Kind::PostToolUse, TOOLS);
        // A command may write a file and then fail.
        let manifest = check::with_grants(manifest.on_matching(Kind::PostToolUseFailure, "Bash|PowerShell"), &self.env);
        Ok(grants.iter().fold(manifest, |manifest, argv| own_tools::grant(manifest, argv)))
    }

    fn evaluate(&self, event: &Event) -> Result<Decision> {
        let mut plan = Plan::default();
        let files = self.changed_files(event);
        // All formatters go before any test.
        for edited in &files {
            for check in self.checks.iter().filter(|check| edited.matches(&check.files, event)) {
                let argv = template::fill_all(&check.run, edited, None);
                plan.add(Check::new(argv, &edited.package, check.timeout), None);
            }
        }
        for edited in &files {
            self.plan_tests(edited, event, &mut plan)?;
        }
        plan.run(event)
    }
}

impl AfterEdit {
    fn changed_files<'a>(&self, event: &'a Event) -> Vec<Edited<'a>> {
        let written = event.files().iter().filter(|file| file.access() == Access::Write);
        let local = written.filter(|file| file.command().is_none_or(|command| command.remote().is_none()));
        let mut paths: Vec<_> = local.filter_map(|file| file.path().literal()).collect();
        paths.sort_unstable();
        paths.dedup();
        let project = event.project_dir();
        let files = paths.into_iter().filter(|path| paths::below(path, project).is_some() && paths::is_file(path));
        files.map(|path| Edited::new(path, project)).filter(|edited| !edited.matches(&self.exclude, event)).collect()
    }

    fn plan_tests(&self, edited: &Edited, event: &Event, plan: &mut Plan) -> Result<()> {
        let (mut found, mut expected) = (false, None);
        for tests in self.tests.iter().filter(|tests| tests.files.0.is_empty() || edited.matches(&tests.files, event)) {
            match tests.related(edited)? {
                Related::NotMine => {}
                Related::Missing { expected: place } => expected = expected.or(Some(place)),
                Related::Found(runs) => {
                    found = true;
                    for argv in runs {
                        plan.add(Check::new(argv, &edited.package, tests.timeout), tests.preset);
                    }
                }
            }
        }
        if let Some(place) = expected.filter(|_| self.require_tests && !found) {
            let shown = |path| paths::below(path, edited.project).unwrap_or(path);
            let (file, place) = (shown(edited.path), shown(&place));
            plan.failures
                .push(Failure::new(format!("{file} has no test, and this project requires one. Add it in {place}")));
        }
        Ok(())
    }
}

impl Tests {
    fn grants(&self) -> Result<Vec<Vec<String>>> {
        match (self.preset, &self.run) {
            (Some(_), _) if !self.test.0.is_empty() => {
                Err("`test` can't go with `preset`, which finds the tests".into())
            }
            (Some(preset), None) => Ok(vec![preset.command()]),
            (Some(_), Some(run)) => Ok(vec![template::fixed_start(run, true)?]),
            (None, Some(run)) if !self.files.0.is_empty() && !self.test.0.is_empty() => {
                self.test.0.iter().try_for_each(|pattern| template::check(pattern, false))?;
                Ok(vec![template::fixed_start(run, true)?])
            }
            (None, _) => Err("an entry of `tests` needs a `preset`, or all of `files`, `test` and `run`".into()),
        }
    }

    fn related(&self, edited: &Edited) -> Result<Related> {
        let Some(preset) = self.preset else { return Ok(self.by_pattern(edited)) };
        Ok(preset.related(edited)?.map(|target| match &self.run {
            Some(run) => template::fill_all(run, edited, Some(&target)),
            None => [preset.command(), target].concat(),
        }))
    }

    fn by_pattern(&self, edited: &Edited) -> Related {
        let place =
            |pattern: &String| format!("{}/{}", edited.package, template::fill(pattern, edited)).replace("//", "/");
        let is_a_test = self.test.0.iter().any(|pattern| template::describes(pattern, edited));
        let candidates = if is_a_test { vec![edited.path.into()] } else { self.test.0.iter().map(place).collect() };
        let run =
            |test: Vec<String>| self.run.iter().flat_map(|run| template::fill_all(run, edited, Some(&test))).collect();
        Related::among(candidates).map(run)
    }
}

/// What is to be run, each once, and what has failed so far.
#[derive(Default)]
struct Plan {
    checks: Vec<(Check, Option<Preset>)>,
    failures: Vec<Failure>,
}

impl Plan {
    fn add(&mut self, check: Check, preset: Option<Preset>) {
        if !self.checks.iter().any(|(planned, _)| *planned == check) {
            self.checks.push((check, preset));
        }
    }

    fn run(mut self, event: &Event) -> Result<Decision> {
        let mut notices = Vec::new();
        for (check, preset) in &self.checks {
            match check.run(event)? {
                Outcome::Passed => {}
                Outcome::Failed(failure) if preset.is_some_and(|preset| preset.found_no_tests(failure.status)) => {}
                Outcome::Failed(failure) => self.failures.push(failure),
                Outcome::NotInstalled if first_mention(check.program())? => {
                    let notice = match check.program().strip_prefix("./") {
                        Some(script) => format!(
                            "after-edit: {} has no {script}, so it is skipped. For the project's own, write {{project}}/{script}.",
                            check.folder
                        ),
                        None => format!("after-edit: `{}` is not installed, so it is skipped.", check.program()),
                    };
                    notices.push(notice);
                }
                Outcome::NotInstalled => {}
            }
        }
        let report = format!("The edit was made, but its checks failed.\n\n{}", check::report(&self.failures));
        let decision = match event.kind() {
            _ if self.failures.is_empty() => abstain(),
            Kind::PostToolUseFailure => context(report),
            _ => deny(report),
        };
        Ok(if notices.is_empty() { decision } else { decision.user_message(notices.join("\n")) })
    }
}
