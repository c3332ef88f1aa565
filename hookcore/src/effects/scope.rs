//! The state of the shell at one point of a command, over all the paths that reach that point.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::analysis::Analysis;
use super::limits::STEP;
use super::shell::Statement;
use super::text;
use super::variables::{Export, Shadowed, Variables};

/// More possible folders than this are covered by an unknown one.
const MAX_FOLDERS: usize = 32;

/// What a name may stand for, other than a program.
#[derive(Clone, Default)]
pub(super) struct Function {
    pub bodies: Vec<Rc<Statement>>,
    /// It is defined on every path, so the program of that name doesn't run.
    pub certain: bool,
    pub exported: bool,
}

/// Somewhere other than this machine's file system.
#[derive(Clone)]
pub(super) struct Remote {
    pub name: String,
    /// For a container that is yet to be made, and so has no files of its own to lose.
    pub fresh: Option<Rc<FreshContainer>>,
}

pub(super) struct FreshContainer {
    /// The command that makes it.
    pub command: usize,
    /// Each path inside, with the local folder behind it; none for a named volume.
    pub mounts: Vec<(String, Option<String>)>,
}

/// Cheap to clone, since every subshell and branch does.
#[derive(Clone, Default)]
pub(super) struct Scope {
    pub variables: Rc<Variables>,
    /// What the running function's `local` variables hide; none outside a function.
    pub locals: Option<Rc<BTreeMap<Rc<str>, Shadowed>>>,
    pub functions: Rc<BTreeMap<String, Function>>,
    pub cwd: Rc<str>,
    /// `set -e` is on.
    pub exits_on_error: bool,
    /// `set -a` is on.
    pub exports_all: bool,
    pub via: Vec<Rc<str>>,
    pub remote: Option<Remote>,
    /// The latest command that has run and succeeded on every path to here.
    pub needs: Option<usize>,
    /// Reached only by a failure that we have no reason to expect, such as that of a `cd` to a folder that is there.
    /// Code that handles the failure is followed. Without any, the path gives way to the one that it meets.
    pub unlikely: bool,
}

impl Scope {
    pub fn unlikely(self) -> Self {
        Self { unlikely: true, ..self }
    }
}

impl Analysis<'_> {
    pub fn functions_mut(&mut self) -> &mut BTreeMap<String, Function> {
        if Rc::strong_count(&self.scope.functions) > 1 {
            self.spend(self.scope.functions.len() * STEP);
        }
        Rc::make_mut(&mut self.scope.functions)
    }

    pub fn define(&mut self, name: &str, body: Rc<Statement>) {
        self.note_definition(&body);
        let function = self.functions_mut().entry(name.to_owned()).or_default();
        (function.bodies, function.certain) = (vec![body], true);
    }

    /// Keeps only what a new process inherits.
    pub fn start_process(&mut self) {
        if !self.scope.variables.is_empty() {
            self.variables_mut().retain(|name, variable| {
                // These two come exported, so an assignment alone passes them on.
                let is_passed = text::listed("HOME PATH", name);
                variable.open |= variable.export == Export::Maybe;
                variable.read_only = false;
                is_passed || variable.export != Export::No && &**name != "IFS"
            });
        }
        if !self.scope.functions.is_empty() {
            // Only bash reads exported functions, and `sudo` drops them.
            self.functions_mut().retain(|_, function| {
                function.certain = false;
                function.exported
            });
        }
        (self.scope.locals, self.scope.exits_on_error, self.scope.exports_all) = (None, false, false);
    }

    /// What `~` stands for.
    pub fn tilde(&mut self) -> String {
        self.lookup("HOME").unwrap_or_default().concat()
    }

    pub fn home(&mut self) -> String {
        match self.scope.remote {
            Some(_) => self.unknown("~"),
            None => super::files::portable(self.workspace.home()),
        }
    }

    /// The user's name, which paths use to spell the home folder.
    pub fn user(&mut self) -> String {
        let home = self.home();
        self.one_of("$USER", vec![text::file_name(&home).to_owned()])
    }

    pub fn change_dir(&mut self, path: &str) {
        let folder = self.logical(path);
        self.arrive_in(folder.into());
    }

    pub fn arrive_in(&mut self, folder: Rc<str>) {
        let previous = std::mem::replace(&mut self.scope.cwd, folder);
        self.set("OLDPWD", vec![previous.to_string()]);
        self.variables_mut().remove("PWD");
    }

    /// A working folder that is one of `folders`.
    pub fn any_folder(&mut self, folders: Vec<String>) -> Rc<str> {
        let mut distinct = Vec::new();
        for folder in folders {
            if distinct.len() == MAX_FOLDERS {
                distinct.push(self.unknown("$PWD"));
                break;
            }
            if !distinct.contains(&folder) {
                distinct.push(folder);
            }
        }
        match distinct.as_slice() {
            [only] => only.as_str().into(),
            _ => self.one_of("$PWD", distinct).into(),
        }
    }
}
