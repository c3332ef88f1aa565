//! Reads what a call will run: scripts, package scripts, Makefile and justfile targets, and files of SQL.
//!
//! Nothing is run to find out. What is read here has a budget of its own, so a large script never costs
//! the typed command its analysis.

mod disk;
mod git_alias;
mod invocation;
mod just;
mod make;
mod package;
mod script;
mod skim;
mod sql;
mod workspaces;

use std::collections::{BTreeMap, BTreeSet};

use super::analysis::Analysis;
use super::limits::{MAX_FOLLOWED_WORK, Refusal};
use super::{Access, Command, text};
use invocation::Invocation;

/// How far the analysis has gone into the project's files.
#[derive(Default)]
pub(super) struct Trail {
    /// What is being read, outermost first, so that a cycle ends.
    open: Vec<String>,
    work_reading: usize,
    work_skimming: usize,
    /// The budget for reading has run out, and only plain lines are looked at.
    skimming: bool,
    skimmed: BTreeSet<String>,
    /// The files whose content each hole stands for.
    contents: BTreeMap<char, Vec<String>>,
    /// The functions that followed code has defined, by the address of their body.
    functions: BTreeMap<usize, script::Definition>,
}

/// One script, target or recipe on the way from a typed command to what it runs.
struct Step<'a> {
    /// What tells it from every other.
    identity: String,
    name: &'a str,
    /// The command that starts it.
    command: usize,
    /// At the start of the way, it goes by the words of that command: `npm run fresh`.
    by_command: bool,
}

impl Analysis<'_> {
    /// Follows a recorded command, if it is one that runs a project's tasks.
    pub fn follow_tasks(&mut self, command: usize, arguments: &[String]) {
        let Some(program) = self.effects.commands.get(command).map(|found| found.program.text.as_str()) else { return };
        let follow = match program {
            "npm" | "pnpm" | "yarn" | "yarnpkg" | "bun" => Self::package_manager,
            "npm-run-all" | "npm-run-all2" | "run-s" | "run-p" => Self::listed_scripts,
            "turbo" | "lerna" => Self::scripts_everywhere,
            "make" | "gmake" | "gnumake" => Self::make,
            "just" => Self::just,
            "git" => return self.git_alias(command, arguments),
            _ => return,
        };
        if self.scope.remote.is_none() {
            let invocation = self.invocation(command, arguments);
            self.isolated(|this| follow(this, &invocation));
        }
    }

    /// Runs `body` as what `step` leads to.
    fn follow(&mut self, step: Step, body: impl Fn(&mut Self)) {
        if self.trail.open.contains(&step.identity) || !self.spend(step.identity.len() * (self.trail.open.len() + 1)) {
            return;
        }
        let is_typed = !self.is_following();
        let typed = self.effects.commands.get(step.command).filter(|_| is_typed && step.by_command);
        let name = text::abridge(&typed.map_or_else(|| step.name.to_owned(), |command| up_to(command, step.name)));
        self.trail.open.push(step.identity);
        self.reached_by(
            &name,
            step.command,
            |this| if is_typed { this.within_budget(&name, body) } else { body(this) },
        );
        self.trail.open.pop();
    }

    /// Runs `body` as a part of what is being followed, such as a prerequisite.
    fn part(&mut self, name: &str, body: impl FnOnce(&mut Self)) {
        self.reached_by(&text::abridge(name), self.route.caller.unwrap_or_default(), body);
    }

    fn within_budget(&mut self, name: &str, body: impl Fn(&mut Self)) {
        let scope = self.scope.clone();
        let left = self.within(MAX_FOLLOWED_WORK - self.trail.work_reading, &body);
        self.trail.work_reading = MAX_FOLLOWED_WORK - left;
        if left > 0 {
            return;
        }
        self.resume(Some(scope));
        self.trail.skimming = true;
        let left = self.within(MAX_FOLLOWED_WORK - self.trail.work_skimming, &body);
        self.trail.work_skimming = MAX_FOLLOWED_WORK - left;
        self.trail.skimming = false;
        self.unsettle();
        if left == 0 {
            let name = self.word(name).text;
            self.refuse(&Refusal::Unread(name));
        }
    }

    /// Whether the code at hand was read from a file.
    pub fn is_following(&self) -> bool {
        !self.trail.open.is_empty()
    }

    /// Whether a variable's possible value is left unknown. A script that sets one to nothing at first, or by default,
    /// seldom gets to use it so, and `"$OUT"/*` would read as the root.
    pub fn is_placeholder(&self, value: &str) -> bool {
        value.is_empty() && self.is_following()
    }

    /// Runs `body`, whose output goes into a variable. That is how a project's script loads the project's settings.
    pub fn loading<T>(&mut self, body: impl FnOnce(&mut Self) -> T) -> T {
        let before = self.effects.files.len();
        let result = body(self);
        if self.is_following() {
            let project = self.workspace.project();
            let files = self.effects.files.get_mut(before..).unwrap_or_default();
            if files.iter().all(|file| file.access == Access::Read) {
                let own = files.iter_mut().filter(|file| std::path::Path::new(&file.path.text).starts_with(project));
                own.for_each(|file| file.quiet = true);
            }
        }
        result
    }
}

/// The program, and those of its words that say what is run. The others may hold a password.
fn up_to(command: &Command, name: &str) -> String {
    let verbs = command.args.first().map(|word| word.text.as_str()).filter(|word| text::listed("run run-script", word));
    let name = Some(name).filter(|name| *name != command.program.text);
    [command.program.text.as_str()].into_iter().chain(verbs).chain(name).collect::<Vec<_>>().join(" ")
}
