//! A rule that fired, and the reason that it gives.

use hookpolicy::{Command, Decision, Event, File, Levels, Loss, Verdict, abstain};

use crate::rules::{Guard, UNREADABLE};

/// A command or path is quoted in a reason up to this many characters.
const MAX_QUOTED: usize = 160;
const MAX_NAMED: usize = 5;

pub(crate) struct Finding {
    pub guard: &'static Guard,
    /// The command or path, as the reason shows it.
    pub subject: String,
    /// What exceptions by path are matched against. None if it isn't a known place on this machine.
    pub path: Option<String>,
    /// The scripts and targets that lead to it.
    pub way: Vec<String>,
    /// It only happens if an unknown program is a wrapper.
    pub is_presumed: bool,
    /// What is at stake, where the host can tell.
    pub loss: Option<Loss>,
}

impl Finding {
    pub fn new(guard: &'static Guard, subject: &str, path: Option<&str>) -> Self {
        let (subject, path) = (format!("`{}`", abridged(subject)), path.map(str::to_owned));
        Self { guard, subject, path, way: Vec::new(), is_presumed: false, loss: None }
    }

    /// Arguments may hold passwords, and reasons get logged, so only the leading plain words are shown. Git takes a
    /// password only in a URL or a setting.
    pub fn of_command(guard: &'static Guard, command: &Command) -> Self {
        let is_git = command.program() == "git";
        let is_plain = |word: &&str| match is_git {
            true => !word.contains(['@', '=', ' ']) && !word.contains("://"),
            false => word.len() < 20 && word.bytes().all(|byte| byte.is_ascii_lowercase()),
        };
        let words =
            command.args().iter().map(|word| word.as_str()).take_while(is_plain).take(if is_git { 8 } else { 2 });
        let subject = words.fold(command.program().to_string(), |line, word| line + " " + word);
        Self::new(guard, &subject, crate::git::folder(command).as_deref()).by(command)
    }

    pub fn of_file(guard: &'static Guard, file: &File, local: Option<&str>) -> Self {
        let is_presumed = file.command().is_some_and(|command| command.presumed());
        Self { way: file.reached_by(), is_presumed, ..Self::new(guard, file.path(), local) }
    }

    pub fn unreadable(why: &str) -> Self {
        Self { subject: abridged(why), ..Self::new(&UNREADABLE, "", None) }
    }

    pub fn by(self, command: &Command) -> Self {
        Self { way: command.reached_by(), is_presumed: command.presumed(), ..self }
    }

    /// A level that the user has set holds whatever is at stake.
    pub fn decide(&self, levels: &Levels, event: &Event) -> Decision {
        let is_harmless = |loss: &Loss| {
            loss.files.is_empty() && loss.commits.is_empty() && (loss.unknown.is_none() || !self.way.is_empty())
        };
        if self.loss.as_ref().is_some_and(is_harmless) && !levels.is_set(&self.guard.rule) {
            return abstain();
        }
        let mut decision = levels.decide(&self.guard.rule, self.reason(event));
        if self.is_presumed && decision.verdict == Verdict::Deny {
            decision.verdict = Verdict::Ask;
        }
        decision
    }

    fn reason(&self, event: &Event) -> String {
        let mut reason = format!("This would {} ({}", self.guard.rule.summary, self.subject);
        if !self.way.is_empty() {
            let program = self.subject.trim_matches('`').split(' ').next().filter(|name| !name.contains('/'));
            let steps: Vec<_> = self.way.iter().map(String::as_str).chain(program).collect();
            reason += &format!(", by way of {}", abridged(&steps.join(" → ")));
        }
        reason += if self.is_presumed { "), if the program before it runs its arguments." } else { ")." };
        if let Some(Loss { files, commits, unknown }) = &self.loss {
            let relative = |path: &String| path.strip_prefix(event.project_dir())?.strip_prefix('/').map(str::to_owned);
            let files: Vec<_> = files.iter().map(|path| relative(path).unwrap_or_else(|| path.clone())).collect();
            reason.extend(some_of("No commit holds the work in", &files));
            reason.extend(some_of("Nothing else holds", commits));
            reason.extend(
                unknown.iter().map(|why| format!(" What would be lost can't be known, since {}.", abridged(why))),
            );
        }
        format!("{reason} {}", self.guard.instead)
    }
}

fn some_of(start: &str, names: &[String]) -> Option<String> {
    let shown: Vec<_> = names.iter().take(MAX_NAMED).map(|name| format!("`{}`", abridged(name))).collect();
    let more = if names.len() > MAX_NAMED { " and more" } else { "" };
    (!shown.is_empty()).then(|| format!(" {start} {}{more}.", shown.join(", ")))
}

fn abridged(text: &str) -> String {
    let shown = text.chars().take(MAX_QUOTED).map(|c| if c.is_control() { ' ' } else { c });
    shown.chain(text.chars().nth(MAX_QUOTED).map(|_| '…')).collect()
}
