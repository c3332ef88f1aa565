//! Where control goes: the states in which a statement succeeds, fails, or jumps elsewhere.

use super::analysis::{Analysis, Stream};
use super::limits::STEP;
use super::scope::Scope;

/// How a statement can end. With neither, what follows it can't be reached.
#[derive(Clone, Default)]
pub(super) struct Paths {
    pub succeeded: Option<Scope>,
    pub failed: Option<Scope>,
}

impl Paths {
    pub fn negated(self) -> Self {
        Self { succeeded: self.failed, failed: self.succeeded }
    }
}

/// Loops are numbered from the outermost, which is 1.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Jump {
    Break(usize),
    Continue(usize),
    Return,
}

/// What belongs to one shell, and starts afresh in a subshell.
#[derive(Default)]
pub(super) struct Shell {
    /// The paths that have jumped, and are yet to land.
    pub jumps: Vec<(Jump, Paths)>,
    pub loops: usize,
    /// Code that `trap` has put off.
    pub traps: Vec<String>,
    /// One of the traps may run after any command.
    pub traps_anywhere: bool,
    /// The states in which a trap may run, other than the one at the end of the code.
    trapped: Option<Scope>,
}

#[derive(Default)]
pub(super) struct Flow {
    /// How the latest statement ended. None if it may have gone either way, in the current scope.
    pub ended: Option<Paths>,
    pub shell: Shell,
    /// Whether `return` has a function or a sourced file to leave.
    pub can_return: bool,
    /// The status is being tested, so `set -e` doesn't apply.
    pub tested: bool,
    /// How often we couldn't tell which way the code goes.
    pub doubts: usize,
    /// What that count was when something was last printed.
    pub doubts_when_printing: usize,
    /// Whether the latest command substitution is one that may well fail.
    pub substitution_may_fail: bool,
    /// `2>&1` is in force.
    pub prints_errors: bool,
    /// The elements behind each `NAME=(…)` among the arguments of the command being run.
    pub arrays: Vec<(String, Vec<String>)>,
    running_traps: Vec<String>,
}

impl Analysis<'_> {
    /// Takes the ways in which the latest statement ended.
    pub fn paths(&mut self) -> Paths {
        let either = |scope: &Scope| Paths { succeeded: Some(scope.clone()), failed: Some(scope.clone()) };
        self.flow.ended.take().unwrap_or_else(|| either(&self.scope))
    }

    /// The same, when what runs next depends on them.
    pub fn branch(&mut self) -> Paths {
        let paths = self.paths();
        let is_likely = |path: &Option<Scope>| path.as_ref().is_some_and(|scope| !scope.unlikely);
        self.flow.doubts += usize::from(is_likely(&paths.succeeded) && is_likely(&paths.failed));
        paths
    }

    /// Takes the state after the latest statement, however it ended.
    pub fn afterwards(&mut self) -> Option<Scope> {
        match self.flow.ended.take() {
            Some(paths) => self.join(paths.succeeded, paths.failed),
            None => Some(self.scope.clone()),
        }
    }

    /// Goes on from `scope`. False if there is none, and so nothing to run.
    pub fn resume(&mut self, scope: Option<Scope>) -> bool {
        self.flow.ended = scope.is_none().then(Paths::default);
        scope.map(|scope| self.scope = Scope { via: std::mem::take(&mut self.scope.via), ..scope }).is_some()
    }

    /// Goes on after the latest statement, however it ended. False if it never does.
    pub fn carry_on(&mut self) -> bool {
        self.flow.ended.is_none() || {
            let scope = self.afterwards();
            self.resume(scope)
        }
    }

    /// Ends a command whose status is known.
    pub fn conclude(&mut self, success: bool) {
        let paths = Paths { succeeded: Some(self.scope.clone()), failed: None };
        self.flow.ended = Some(if success { paths } else { paths.negated() });
    }

    /// Ends a command that we have no reason to expect to go the other way.
    pub fn expect(&mut self, success: bool) {
        let paths = Paths { succeeded: Some(self.scope.clone()), failed: Some(self.scope.clone().unlikely()) };
        self.flow.ended = Some(if success { paths } else { paths.negated() });
    }

    pub fn join_paths(&mut self, one: Paths, other: Paths) -> Paths {
        Paths { succeeded: self.join(one.succeeded, other.succeeded), failed: self.join(one.failed, other.failed) }
    }

    /// Adds to the ways in which the latest statement ended.
    pub fn or_ended(&mut self, other: Paths) {
        if other.succeeded.is_some() || other.failed.is_some() {
            let paths = self.paths();
            self.flow.ended = Some(self.join_paths(paths, other));
        }
    }

    /// Changes the state on each path that leaves the latest statement.
    pub fn on_each_path(&mut self, change: impl Fn(&mut Self)) {
        let Some(paths) = self.flow.ended.take() else { return change(self) };
        let [succeeded, failed] = [paths.succeeded, paths.failed].map(|scope| {
            self.resume(scope).then(|| {
                change(self);
                self.scope.clone()
            })
        });
        self.flow.ended = Some(Paths { succeeded, failed });
    }

    /// Follows each of `ways` from the current state, when just one of them will be taken.
    pub fn either<T>(&mut self, mut ways: Vec<T>, mut follow: impl FnMut(&mut Self, T) -> Stream) -> Stream {
        if ways.len() <= 1 {
            return ways.pop().map(|only| follow(self, only)).unwrap_or_default();
        }
        self.flow.doubts += 1;
        let start = self.scope.clone();
        let (mut output, mut known, mut undecided) = (Stream::default(), Paths::default(), None);
        for way in ways {
            self.resume(Some(start.clone()));
            output.append(follow(self, way));
            match self.flow.ended.take() {
                Some(paths) => known = self.join_paths(known, paths),
                None => undecided = self.join(undecided, Some(self.scope.clone())),
            }
        }
        self.resume(undecided);
        self.or_ended(known);
        output
    }

    /// Runs `body` with its status tested or not.
    pub fn testing<T>(&mut self, tested: bool, body: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.flow.tested, tested);
        let result = body(self);
        self.flow.tested = outer;
        result
    }

    /// Sends the paths that leave the latest statement elsewhere.
    pub fn jump(&mut self, jump: Jump) {
        let paths = self.paths();
        self.flow.shell.jumps.push((jump, paths));
        self.resume(None);
    }

    /// Takes the paths that have made `jump` since there were `earlier` jumps.
    pub fn landed(&mut self, jump: Jump, earlier: usize) -> Vec<Paths> {
        let jumps = &mut self.flow.shell.jumps;
        let (count, since) = (jumps.len().saturating_sub(earlier), earlier.min(jumps.len()));
        let landed = jumps.extract_if(since.., |(made, _)| *made == jump).map(|(_, paths)| paths).collect();
        self.spend(count * 16);
        landed
    }

    pub fn exit(&mut self) {
        let scope = self.afterwards();
        self.may_trap(scope);
        self.resume(None);
    }

    fn may_trap(&mut self, scope: Option<Scope>) {
        if !self.flow.shell.traps.is_empty() {
            let earlier = self.flow.shell.trapped.take();
            self.flow.shell.trapped = self.join(earlier, scope);
        }
    }

    /// What `set -e` and the traps make of the command that has just ended.
    pub fn check_status(&mut self) {
        if self.flow.ended.is_none() && !self.scope.exits_on_error && !self.flow.shell.traps_anywhere {
            return;
        }
        let mut paths = self.paths();
        if self.flow.shell.traps_anywhere {
            self.may_trap(paths.succeeded.clone());
            self.may_trap(paths.failed.clone());
        }
        if let Some(failed) = paths.failed.take_if(|failed| failed.exits_on_error && !self.flow.tested) {
            // An agent may run the command where `set -e` is ignored, so what follows is still looked at.
            paths.succeeded.get_or_insert_with(|| failed.clone().unlikely());
            self.may_trap(Some(failed));
        }
        self.flow.ended = Some(paths);
    }

    /// Runs a function or a sourced file, and `leave` on every way out of it.
    pub fn returning(&mut self, body: impl FnOnce(&mut Self) -> Stream, leave: impl Fn(&mut Self)) -> Stream {
        let earlier = self.flow.shell.jumps.len();
        let outer = (std::mem::take(&mut self.flow.shell.loops), std::mem::replace(&mut self.flow.can_return, true));
        let output = body(self);
        (self.flow.shell.loops, self.flow.can_return) = outer;
        self.on_each_path(&leave);
        for returned in self.landed(Jump::Return, earlier) {
            let so_far = self.paths();
            self.flow.ended = Some(returned);
            self.on_each_path(&leave);
            self.or_ended(so_far);
        }
        output
    }

    /// Runs `body` as all that a shell does, and then its traps. The scope is left as `body` ends.
    pub fn whole_shell<T>(&mut self, body: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::take(&mut self.flow.shell);
        self.flow.ended = None;
        let result = body(self);
        let goes_on = self.carry_on();
        let Shell { jumps, traps, mut trapped, .. } = std::mem::replace(&mut self.flow.shell, outer);
        if !traps.is_empty() {
            let jumped = jumps.into_iter().flat_map(|(_, paths)| [paths.succeeded, paths.failed]);
            for scope in jumped.chain([goes_on.then(|| self.scope.clone())]) {
                trapped = self.join(trapped, scope);
            }
            self.run_traps_apart(traps, trapped);
        }
        self.flow.ended = None;
        result
    }

    /// Not generic, or `whole_shell` would be instantiated without end.
    fn run_traps_apart(&mut self, traps: Vec<String>, scope: Option<Scope>) {
        self.isolated(|this| this.run_traps(traps, scope));
    }

    fn run_traps(&mut self, traps: Vec<String>, scope: Option<Scope>) {
        // Only a signal ends a shell that loops for ever.
        let scope = scope.unwrap_or_else(|| self.scope.clone());
        for trap in traps {
            // A handler often sets itself again.
            if !self.flow.running_traps.contains(&trap) {
                self.flow.running_traps.push(trap.clone());
                self.resume(Some(scope.clone()));
                self.nested(|this| this.isolated(|this| this.code_via("trap", &trap, &Stream::default())));
                self.flow.running_traps.pop();
            }
        }
    }

    /// Runs `body` in a subshell or child process, whose changes are then dropped.
    pub fn isolated<T>(&mut self, body: impl FnOnce(&mut Self) -> T) -> T {
        self.spend(STEP);
        let saved = self.scope.clone();
        let result = self.whole_shell(body);
        self.scope = saved;
        result
    }
}
