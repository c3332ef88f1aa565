//! Whether a rule's conditions hold.

use hookpolicy::{Access, Command, Event, File, Glob, Kind, Result};
use workflow::tools::Tools;

use crate::branch::{self, Point};
use crate::command::{Fit, has_arg, is_switched_off, word_matches};
use crate::lazy_regex::LazyRegex;
use crate::rule::Rule;

/// What a rule matched, for its message.
pub struct Hit {
    pub fit: Fit,
    pub command: String,
    pub path: String,
    /// The scripts and targets that lead to it.
    pub way: Vec<String>,
}

/// `tool_input.url` as a JSON Pointer. One that is a pointer already stays as it is.
pub fn pointer(field: &str) -> String {
    if field.starts_with('/') { field.into() } else { format!("/{}", field.replace('.', "/")) }
}

fn field_matches((field, regex): (&String, &LazyRegex), event: &Event) -> Result<bool> {
    let pointer = pointer(field);
    let Some(text) = event.text(&pointer).or_else(|| event.json(&pointer)) else { return Ok(false) };
    regex.is_match(&text)
}

impl Rule {
    /// The conditions on the event as a whole.
    pub fn applies_to(&self, event: &Event) -> Result<bool> {
        let in_project = |globs: &[Glob]| globs.iter().any(|glob| glob.matches(event.project_dir(), event));
        let on_branch = || {
            let mut fits = branch::points(event).into_iter().map(|point| self.branch_fits(&point));
            if self.allow { fits.all(|fit| fit == Fit::Yes) } else { fits.any(|fit| fit != Fit::No) }
        };
        // A patch can also delete, which leave to edit doesn't cover, and a doubtful MCP name may be another tool's.
        let covers = |pattern: &Tools, tool| {
            if self.allow && tool != "Monitor" { pattern.names(tool) } else { pattern.covers(event) }
        };
        let tool = || self.tool.iter().any(|pattern| event.tool().is_some_and(|tool| covers(pattern, tool)));
        // Refusing a stop again would keep the agent going for ever.
        let stopped_before = matches!(event.kind(), Kind::Stop | Kind::SubagentStop) && event.stop_hook_active();
        let applies = self.events().contains(&event.kind())
            && !stopped_before
            && (self.tool.is_empty() || tool())
            && (self.project.is_empty() || in_project(&self.project))
            && !in_project(&self.unless.project)
            && (!self.is_about_branches() || on_branch());
        if !applies {
            return Ok(false);
        }
        for field in &self.fields {
            if !field_matches(field, event)? {
                return Ok(false);
            }
        }
        for field in &self.unless.fields {
            if field_matches(field, event)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// The best match among the call's commands and files. The rule must [apply](Self::applies_to).
    pub fn hit(&self, event: &Event) -> Option<Hit> {
        let hit = |fit, command: Option<&Command>, file: Option<&File>| Hit {
            fit,
            command: command.map(ToString::to_string).unwrap_or_default(),
            path: file.map(|file| file.path().to_string()).unwrap_or_default(),
            way: file.map(File::reached_by).or(command.map(Command::reached_by)).unwrap_or_default(),
        };
        let unless = &self.unless;
        let found = if self.is_about_files() {
            let files = event.files().iter().filter(|file| self.names_file(file, event)).map(|file| {
                let command = file.command();
                let fit =
                    command.as_ref().map_or((!self.is_about_commands()).into(), |command| self.fits(command, event));
                (fit, command, file)
            });
            best(files, |(fit, ..)| *fit).map(|(fit, command, file)| hit(fit, command.as_ref(), Some(file)))
        } else if self.is_about_commands() || !unless.command.is_empty() || !unless.args.is_empty() {
            // "Anything but these" is about what was typed.
            let counts = |command: &&Command| self.is_about_commands() || is_typed(command);
            let commands = event.commands().iter().filter(counts).map(|command| (self.fits(command, event), command));
            let found = best(commands, |(fit, _)| *fit).map(|(fit, command)| hit(fit, Some(command), None));
            found.or_else(|| {
                (!self.is_about_commands() && event.commands().is_empty()).then(|| hit(Fit::Yes, None, None))
            })
        } else {
            Some(hit(Fit::Yes, None, None))
        };
        let all_excepted =
            || !event.files().is_empty() && event.files().iter().all(|file| self.excepts_file(file, event));
        let unseen = || (self.is_about_commands() || self.is_about_files()) && event.incomplete().is_some();
        found
            .filter(|_| unless.path.is_empty() || !all_excepted())
            .or_else(|| unseen().then(|| hit(Fit::Maybe, None, None)))
    }

    fn is_about_branches(&self) -> bool {
        !self.branch.is_empty() || !self.unless.branch.is_empty()
    }

    fn branch_fits(&self, point: &Point) -> Fit {
        let is_among = |names: &[String]| point.branch.iter().any(|on| names.iter().any(|name| word_matches(name, on)));
        if point.is_unknown {
            return Fit::Maybe;
        }
        ((self.branch.is_empty() || is_among(&self.branch)) && !is_among(&self.unless.branch)).into()
    }

    fn fits(&self, command: &Command, event: &Event) -> Fit {
        let named = self.command.iter().map(|pattern| pattern.fits(command)).max().unwrap_or(Fit::Yes);
        if named == Fit::No || self.excepts_command(command, Fit::Yes) {
            return Fit::No;
        }
        let mut fit = self.args.iter().map(|pattern| has_arg(pattern, command)).fold(named, Fit::min);
        if self.is_about_branches() {
            let points = branch::points_of(command, event);
            fit = fit.min(points.iter().map(|point| self.branch_fits(point)).max().unwrap_or(Fit::Maybe));
        }
        match fit {
            Fit::No => fit,
            _ if is_typed(command) => fit,
            // In a script, a variable is no reason to ask.
            Fit::Maybe => Fit::No,
            Fit::Yes if command.presumed() => Fit::Maybe,
            Fit::Yes
                if command
                    .caller()
                    .is_some_and(|caller| self.unless.command.iter().any(|it| it.fits(&caller) == Fit::Yes)) =>
            {
                Fit::No
            }
            Fit::Yes => fit,
        }
    }

    pub fn excepts_command(&self, command: &Command, at_least: Fit) -> bool {
        self.unless.command.iter().any(|pattern| pattern.fits(command) >= at_least)
            || self.unless.args.iter().any(|pattern| {
                has_arg(pattern, command) >= at_least && (self.allow || !is_switched_off(pattern, command))
            })
    }

    pub fn excepts_file(&self, file: &File, event: &Event) -> bool {
        self.unless.path.iter().any(|glob| glob.matches(file.path(), event))
    }

    fn names_file(&self, file: &File, event: &Event) -> bool {
        let (access, link) = (file.access(), file.link());
        // Searching a whole project is too common to count as reading each file in it.
        let sweeps = access != Access::Read && file.recursive() && !file.path().is_unknown();
        let named = self.globs(access).any(|glob| {
            glob.matches(file.path(), event)
                || link.as_ref().is_some_and(|link| glob.matches(link, event))
                || (sweeps && glob.reaches_into(file.path(), event))
        });
        named && !self.excepts_file(file, event) && file.command().is_none_or(|command| command.remote().is_none())
    }
}

/// Whether it is in the call itself, and not in a script that it runs or among an unknown program's arguments.
pub fn is_typed(command: &Command) -> bool {
    !command.presumed() && command.reached_by().is_empty()
}

/// The first certain match, or else the first possible one.
fn best<T>(mut candidates: impl Iterator<Item = T>, fit: impl Fn(&T) -> Fit) -> Option<T> {
    let first = candidates.find(|candidate| fit(candidate) != Fit::No)?;
    if fit(&first) == Fit::Yes { Some(first) } else { candidates.find(|later| fit(later) == Fit::Yes).or(Some(first)) }
}
