//! One run of the analysis: what it has found, and what it may still spend.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};

use super::flow::Flow;
use super::follow::Trail;
use super::limits::{self, MAX_COMMANDS, MAX_DEPTH, MAX_WORK, Refusal, STEP};
use super::route::Route;
use super::scope::Scope;
use super::text::{self, Hole, Holes};
use super::{Command, Effects, Word, Workspace, files, sql};

/// What flows through a pipe.
#[derive(Clone, Default)]
pub(super) struct Stream {
    pub text: String,
    /// The commands that wrote it.
    pub from: Vec<usize>,
}

impl Stream {
    pub fn of(text: String) -> Self {
        Self { text, from: Vec::new() }
    }

    pub fn append(&mut self, more: Self) {
        if self.text.is_empty() {
            self.text = more.text;
        } else {
            self.text.push_str(&more.text);
        }
        self.from.extend(more.from);
    }
}

pub(super) struct Analysis<'w> {
    pub workspace: &'w Workspace,
    pub effects: Effects,
    pub holes: Holes,
    pub scope: Scope,
    /// What the call itself has put in files so far, by path.
    pub contents: BTreeMap<String, String>,
    /// The symlinks that the call itself has made, with their targets.
    pub links: Vec<(String, String)>,
    /// The files among `contents` that may hold something else, since a write to them may not have run.
    pub doubtful_contents: BTreeSet<String>,
    pub flow: Flow,
    /// The commands substituted into the words of the command being read.
    pub substituted: Vec<usize>,
    /// How many times the enclosing loops are being unrolled.
    pub repeats: usize,
    pub depth: usize,
    pub route: Route,
    pub trail: Trail,
    pub sql_reader: sql::Reader,
    work_left: usize,
}

impl<'w> Analysis<'w> {
    pub fn new(workspace: &'w Workspace) -> Self {
        Self {
            workspace,
            effects: Effects::default(),
            holes: Holes::default(),
            scope: Scope { cwd: files::portable(workspace.cwd()).into(), ..Scope::default() },
            contents: BTreeMap::new(),
            links: Vec::new(),
            doubtful_contents: BTreeSet::new(),
            flow: Flow::default(),
            substituted: Vec::new(),
            repeats: 1,
            depth: 0,
            route: Route::default(),
            trail: Trail::default(),
            sql_reader: sql::Reader::default(),
            work_left: MAX_WORK,
        }
    }

    pub fn finish(mut self) -> Effects {
        let count = self.effects.commands.len();
        for file in &mut self.effects.files {
            file.command = file.command.filter(|index| *index < count);
        }
        self.effects.parse_commands(&mut self.sql_reader);
        self.effects
    }

    /// Runs the call's own shell code, and notes whose output it prints.
    pub fn call_shell(&mut self, code: &str) {
        let output = self.shell(&self.admit(code), &Stream::default());
        self.effects.printed = Some(self.sources_of(&[&output.text]).into_iter().chain(output.from).collect());
    }

    /// Marks the answer incomplete. Only a syntax error leaves the rest worth looking at.
    pub fn refuse(&mut self, why: &Refusal) {
        self.effects.incomplete.get_or_insert_with(|| why.to_string());
        if !matches!(why, Refusal::Syntax(_) | Refusal::Input(..) | Refusal::Unread(_)) {
            self.work_left = 0;
        }
    }

    /// Pays for `work`. False once the budget is gone, when the caller should do no more.
    pub fn spend(&mut self, work: usize) -> bool {
        self.work_left = self.work_left.saturating_sub(work);
        if self.holes.overflowed.take() {
            self.refuse(&Refusal::TooMany(text::MAX_ALTERNATIVES, "possible values for one word"));
        }
        if self.work_left == 0 {
            self.refuse(&Refusal::TooMuchWork);
        }
        self.work_left > 0
    }

    /// Every recursion goes through here.
    pub fn nested<T: Default>(&mut self, body: impl FnOnce(&mut Self) -> T) -> T {
        if self.depth >= MAX_DEPTH {
            self.refuse(&Refusal::TooDeep);
        }
        if !self.spend(STEP) {
            return T::default();
        }
        self.depth += 1;
        let result = limits::with_stack(self.depth, || body(self));
        self.depth -= 1;
        result
    }

    /// Runs `body`, in which a syntax error doesn't make the answer incomplete.
    pub fn leniently<T>(&mut self, body: impl FnOnce(&mut Self) -> T) {
        let before = self.effects.incomplete.clone();
        self.nested(|this| drop(body(this)));
        if self.work_left > 0 {
            self.effects.incomplete = before;
        }
    }

    /// Runs `body` on a budget of its own, and returns what is left of that. Nothing in it makes the answer incomplete.
    pub fn within(&mut self, budget: usize, body: impl FnOnce(&mut Self)) -> usize {
        let (work_left, incomplete) = (std::mem::replace(&mut self.work_left, budget), self.effects.incomplete.take());
        self.nested(body);
        self.spend(0);
        self.effects.incomplete = incomplete;
        std::mem::replace(&mut self.work_left, work_left)
    }

    /// Takes in outside text, in which no character may pass for one of our marks.
    pub fn admit<'t>(&self, outside: &'t str) -> Cow<'t, str> {
        if text::is_exact(outside) { outside.into() } else { outside.replace(text::is_mark, "\u{FFFD}").into() }
    }

    pub fn hole(&mut self, hole: Hole) -> String {
        self.spend(STEP + hole.sources.len() * 8 + hole.options.iter().map(|option| option.len() + 24).sum::<usize>());
        self.holes.add(hole).map(String::from).unwrap_or_else(|| {
            self.refuse(&Refusal::TooMuchWork);
            String::new()
        })
    }

    pub fn unknown(&mut self, written: &str) -> String {
        self.hole(Hole { written: written.to_owned(), ..Hole::default() })
    }

    pub fn one_of(&mut self, written: &str, mut options: Vec<String>) -> String {
        for option in &mut options {
            if self.is_placeholder(option) {
                *option = self.unknown(written);
            }
        }
        let sources = self.sources_of(&options).into_iter().collect();
        self.hole(Hole { written: written.to_owned(), sources, options })
    }

    /// An unknown value made from `value`.
    pub fn derived(&mut self, written: &str, value: &str) -> String {
        let sources = self.sources_of(&[value]).into_iter().collect();
        self.hole(Hole { written: written.to_owned(), sources, options: Vec::new() })
    }

    /// The unknown output of a recorded command.
    pub fn output_of(&mut self, command: usize) -> String {
        let program = self.effects.commands.get(command).map_or("", |command| &command.program.text);
        self.hole(Hole { written: format!("$({program})"), sources: vec![command], options: Vec::new() })
    }

    fn sources_of(&mut self, values: &[impl AsRef<str>]) -> BTreeSet<usize> {
        let affordable = self.work_left / STEP + 1;
        let all = values.iter().flat_map(|value| self.holes.sources(value.as_ref()));
        let sources: Vec<_> = all.take(affordable).collect();
        self.spend(sources.len() * STEP);
        sources.into_iter().collect()
    }

    pub fn word(&mut self, value: &str) -> Word {
        // A hole is written out at up to a hundred times its size, so it is paid for first.
        let holes = if text::is_exact(value) { 0 } else { value.matches(text::is_hole).count() };
        if self.spend(STEP + value.len() + holes * STEP) { self.holes.word(value) } else { Word::unknown("…") }
    }

    /// The text of a stream or file, if anything is known of it.
    pub fn known_text(&mut self, value: &str) -> Option<String> {
        (!text::is_opaque(value)).then(|| self.word(value).text)
    }

    /// Adds a command to the answer and returns its index.
    pub fn record(&mut self, program: &str, arguments: &[String], input: &Stream) -> usize {
        let index = self.effects.commands.len();
        if index >= MAX_COMMANDS {
            self.refuse(&Refusal::TooMany(MAX_COMMANDS, "commands"));
        }
        let scope = self.scope.clone();
        if !self.spend((scope.variables.len() + input.from.len() + self.substituted.len()) * 16) {
            return index;
        }
        let mut fed_by = self.sources_of(arguments);
        fed_by.extend(self.sources_of(&[&input.text]));
        fed_by.extend(input.from.iter().chain(&self.substituted));
        let command = Command {
            program: self.word(program),
            args: arguments.iter().map(|argument| self.word(argument)).collect(),
            cwd: self.word(&scope.cwd),
            env: self.environment(),
            via: scope.via.iter().map(ToString::to_string).collect(),
            remote: scope.remote.map(|remote| self.word(&remote.name)),
            stdin: if input.text.is_empty() { None } else { self.known_text(&input.text) },
            fed_by: fed_by.into_iter().collect(),
            needs: scope.needs,
            presumed: self.route.presumed,
            reached_by: self.steps(),
            caller: self.route.caller,
            ..Command::default()
        };
        self.effects.commands.push(command);
        index
    }

    /// Notes that `command` runs `code`, and so whatever the commands behind its holes produce.
    pub fn runs_unknown_code(&mut self, command: usize, code: &str) {
        let mut found = BTreeSet::new();
        let mut pending: Vec<_> = self.sources_of(&[code]).into_iter().collect();
        while let Some(source) = pending.pop().filter(|_| self.spend(STEP)) {
            if found.insert(source) {
                pending.extend(self.effects.commands.get(source).into_iter().flat_map(|source| &source.fed_by));
            }
        }
        if let Some(command) = self.effects.commands.get_mut(command) {
            command.code_from.extend(found);
        }
    }
}
