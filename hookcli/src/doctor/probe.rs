//! Sends the canary through a registered command, once it is sure that this runs hookcli and nothing else.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use hookcore::engine::{Action, Shell};
use hookcore::services::process::{Job, Output};
use hookcore::{Decision, agents};

use super::command_line::{CommandLine, expand};
use super::{Finding, Patient, Rule, programs};
use crate::canary::{self, Song};
use crate::dirs::Dirs;

/// Enough to compile the policies into a cold cache.
const LONGEST_WAIT: Duration = Duration::from_secs(120);
/// What may stand around hookcli, as in `hookcli run || exit 2`. The shell has them all built in.
const BESIDE: [&str; 6] = [":", "[", "echo", "exit", "test", "true"];
const REINSTALL: &str = "Run hookcli init again.";

/// A registered command that is safe to run.
pub(super) struct Probe<'a> {
    patient: Patient<'a>,
    argv: Vec<String>,
    /// hookcli and its arguments.
    words: Vec<String>,
}

impl<'a> Probe<'a> {
    /// Fails with a warning if the command may not be run, and with a problem if it can't be.
    pub fn new(patient: Patient<'a>, dirs: &Dirs) -> Result<Self, Box<Finding>> {
        let untested = |why: &str| {
            let message = format!("no canary was sent, since {why}, and doctor runs nothing but hookcli.");
            Box::new(patient.problem(Rule::Canary, "command", message, REINSTALL).warning())
        };
        let probe = Self::read(patient).ok_or_else(|| untested("the command does more than start hookcli"))?;
        let program = probe.words.first().cloned().unwrap_or_default();
        let Ok(found) = which::which_in(&program, std::env::var_os("PATH"), patient.places.project()) else {
            let message = format!("the registered program `{program}` is missing or not executable.");
            return Err(Box::new(patient.problem(Rule::MissingScript, "command", message, REINSTALL)));
        };
        let real = |path: &Path| path.canonicalize().ok();
        let is_this_program = real(&found) == std::env::current_exe().ok().as_deref().and_then(real);
        let is_installed = || which::which("hookcli").is_ok_and(|on_path| real(&on_path) == real(&found));
        let is_named = found.file_stem().is_some_and(|name| name == "hookcli") && Path::new(&program).is_absolute();
        if !(is_this_program || is_installed() || is_named && !patient.file.is_the_projects()) {
            return Err(untested(&format!("{} is not known to be hookcli", found.display())));
        }
        // A cache is native code, and a config may grant programs.
        let own = [
            ("home", &dirs.home),
            ("config", &dirs.config),
            ("cache", &dirs.cache),
            ("data", &dirs.data),
            ("managed", &dirs.managed),
        ];
        let is_foreign = |(name, own): &(&str, &PathBuf)| probe.pinned(name).any(|pinned| pinned != **own);
        if patient.file.is_the_projects() && own.iter().any(is_foreign) {
            return Err(untested("the project's command chooses folders other than yours"));
        }
        Ok(probe)
    }

    fn read(patient: Patient<'a>) -> Option<Self> {
        let Action::Command { command, args, shell: Shell::Bash, .. } = &patient.handler.hook.action else {
            return None;
        };
        let variables = programs::variables(patient);
        if let Some(args) = args {
            let argv: Vec<_> =
                std::iter::once(command).chain(args).map(|word| programs::fill(word, &variables)).collect();
            return Self { patient, words: argv.clone(), argv }.if_it_is_run();
        }
        // What PowerShell needs around a program.
        let bare = command.trim_start_matches("& ").trim_end_matches(" ; exit $LASTEXITCODE");
        let line = Some(CommandLine::parse(if cfg!(windows) { bare } else { command })).filter(|line| line.is_plain)?;
        let mut started = Vec::new();
        for typed in line.commands {
            let words = typed.iter().map(|word| expand(word, &variables)).collect::<Option<Vec<_>>>()?.concat();
            match words.split_first()? {
                (first, _) if BESIDE.contains(&first.as_str()) && !words.iter().any(|word| word == "-v") => {}
                (first, rest) if first == "exec" => started.push(rest.to_vec()),
                _ => started.push(words),
            }
        }
        let [words] = <[_; 1]>::try_from(started).ok()?;
        // On Windows each agent has a shell of its own.
        let argv = if cfg!(windows) { words.clone() } else { ["/bin/sh", "-c", command].map(str::to_owned).into() };
        Self { patient, argv, words }.if_it_is_run()
    }

    /// Only folders may come before the subcommand.
    fn if_it_is_run(self) -> Option<Self> {
        let mut pairs = self.words.get(1..)?.chunks(2).filter_map(<[String]>::first);
        (pairs.find(|word| !(word.starts_with("--") && word.ends_with("-dir")))? == "run").then_some(self)
    }

    /// The values of an option such as `--data-dir`.
    pub fn pinned(&self, folder: &str) -> impl Iterator<Item = PathBuf> {
        let (option, joined) = (format!("--{folder}-dir"), format!("--{folder}-dir="));
        let value = move |(index, word): (usize, &String)| match word.strip_prefix(&joined) {
            Some(value) => Some(PathBuf::from(value)),
            None => self.words.get(index + 1).filter(|_| *word == option).map(PathBuf::from),
        };
        self.words.iter().enumerate().filter_map(value)
    }

    /// What the hook found, if its denial arrived in the form that the agent obeys.
    pub fn send(&self) -> Result<Song, Box<Finding>> {
        let Patient { survey, handler, places, .. } = self.patient;
        let failed = |message: String| Box::new(self.patient.problem(Rule::Canary, "command", message, REINSTALL));
        let project = places.project().to_string_lossy();
        let payload =
            survey.agent.shell_payload(&handler.event, canary::SESSION, &project, canary::COMMAND).to_string();
        let job = Job::new(&self.argv).cwd(places.project()).stdin(format!("{payload}\n")).kill_leftovers();
        let job = programs::variables(self.patient).iter().fold(job, |job, (name, value)| job.env(name, value));
        let Output { status, stdout, stderr, .. } = job
            .run(Instant::now() + survey.timeout(handler).min(LONGEST_WAIT))
            .map_err(|error| failed(format!("the canary got no answer: {error}.")))?;

        let reply = serde_json::from_str(&stdout).unwrap_or_default();
        let said: String = format!("{} {}", stdout.trim(), stderr.trim()).trim().chars().take(300).collect();
        let wrong =
            || failed(format!("the canary was not blocked in the form that the agent obeys: exit {status}, `{said}`."));
        let (song, reason) = canary::find(&reply).ok_or_else(wrong)?;
        let event = survey.agent.decode(payload.as_bytes(), Some(&handler.event)).map_err(|_| wrong())?;
        let expected = agents::encode(&event, &Decision::deny(reason));
        if expected.exit_code != status || expected.stdout != stdout {
            return Err(wrong());
        }
        Ok(song)
    }
}
