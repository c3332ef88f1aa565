//! What the commands before one may have changed by the time that it runs.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::super::{Unknown, disk};
use super::form::{Form, checked_out_paths};
use super::line::Line;
use crate::effects::{Access, Effects, Word, listed};

/// What these bring into the worktree, a commit holds.
const BRING_NO_WORK: &str = "checkout switch restore clean commit merge pull rebase cherry-pick revert push worktree clone \
    submodule gc prune bisect lfs";
const MAKE_COMMITS: &str = "commit rebase cherry-pick revert am reset update-ref";

#[derive(Default)]
pub(super) struct Earlier {
    pub may_change_files: Option<Unknown>,
    pub may_commit: Option<Unknown>,
    pub may_stash: bool,
    pub written: Vec<PathBuf>,
    /// Untracked files may have been added to the index.
    pub may_add: bool,
    /// These have surely been stashed or committed.
    pub put_away: PutAway,
    /// The branches that may be checked out by then. None is the one that is now.
    pub heads: Vec<Option<Word>>,
    /// Branches that have surely been merged.
    pub merged: Vec<String>,
    /// The full names of refs that may be gone.
    pub deleted: Vec<String>,
    pub may_prune: bool,
}

#[derive(Default, Clone, Copy)]
pub(super) struct PutAway {
    pub changed: bool,
    pub untracked: bool,
}

impl Earlier {
    pub fn of(effects: &Effects, command: usize, folder: &Path) -> Self {
        let needs = |index: &usize| effects.commands.get(*index)?.needs.filter(|needed| needed < index);
        let sure: BTreeSet<_> = std::iter::successors(needs(&command), needs).collect();
        let mut this = Self { heads: vec![None], ..Self::default() };
        if effects.incomplete.is_some() {
            this.unseen(Unknown::because("not all of the call could be analysed"));
        }
        let root = disk::root_of(folder);
        let mut has_added_all = false;
        let caller = effects.commands.get(command).and_then(|found| found.caller);
        for (index, other) in effects.commands.iter().enumerate().take(command) {
            // A script or an alias is read, and a wrapper does nothing before its command.
            if other.remote.is_some() || other.program.text == "gh" || Some(index) == caller {
                continue;
            }
            let Some(line) = Line::of(other) else {
                if other.is_opaque() {
                    this.unseen(Unknown(format!("`{}` runs before it", other.program)));
                }
                continue;
            };
            let place = line.folder();
            let is_sure = sure.contains(&index) && place.as_ref().is_ok_and(|place| disk::root_of(place) == root);
            this.follow(&line, is_sure);
            let is_whole = |word: &Word| word.text == ":/" || word.text == "." && place.as_deref().ok() == root;
            let adds_all = line.operands().iter().any(is_whole) || line.has("-A --all") && line.operands().is_empty();
            has_added_all |= is_sure && line.verbs().0 == "add" && adds_all;
            if is_sure && line.operands().is_empty() {
                this.put_away(&line, has_added_all);
            }
        }
        let writes = effects.files.iter().filter(|file| file.access == Access::Write && !file.quiet);
        for file in writes.filter(|file| file.command < Some(command)) {
            let path = Path::new(&file.path.text);
            if file.path.is_literal() {
                this.written.push(path.to_owned());
            } else if !path.has_root() || root.is_some_and(|root| path.starts_with(root)) {
                this.may_change_files = Some(Unknown(format!("{} is written before it", file.path)));
            }
        }
        this
    }

    fn unseen(&mut self, why: Unknown) {
        (self.may_change_files, self.may_commit, self.may_stash) = (Some(why.clone()), Some(why), true);
    }

    fn follow(&mut self, line: &Line, is_sure: bool) {
        let (verb, inner) = line.verbs();
        let why = || Some(Unknown(format!("`git {verb}` runs before it")));
        let brings_no_work = match verb {
            "stash" => !matches!(inner, "pop" | "apply" | "branch"),
            "reset" => line.has("--hard") || line.operands().iter().all(|word| word.text == "HEAD"),
            _ => listed(BRING_NO_WORK, verb) || !line.command.is_opaque(),
        };
        if !brings_no_work {
            self.may_change_files = why();
        }
        if listed(MAKE_COMMITS, verb) && !line.has("--abort") && !(verb == "reset" && line.operands().is_empty()) {
            self.may_commit = why();
        }
        self.may_add |= matches!(verb, "add" | "stage");
        self.may_stash |= verb == "stash" && matches!(inner, "" | "push" | "save" | "store");
        self.may_prune |= matches!(verb, "fetch" | "pull" | "remote") && (line.has("-p --prune") || inner == "prune");
        let names = || line.operands().into_iter().map(|word| word.text);
        match (verb, Form::of(line)) {
            (_, Some(Form::Branches(_))) => self.deleted.extend(names().map(|name| format!("refs/heads/{name}"))),
            (_, Some(Form::RemoteBranches { remote, names })) => {
                self.deleted.extend(names.iter().map(|name| format!("refs/remotes/{remote}/{name}")));
            }
            ("merge", _) if is_sure && !line.has("--abort --squash") => self.merged.extend(names()),
            ("checkout" | "switch", _) if verb == "switch" || checked_out_paths(line).is_none() => {
                let created = line.values("-b -B -c -C --orphan --create --force-create", false).next().cloned();
                if let Some(branch) = created.or(line.operands().into_iter().next()) {
                    self.heads.retain(|_| !is_sure);
                    self.heads.push(Some(branch));
                }
            }
            _ => {}
        }
    }

    fn put_away(&mut self, line: &Line, has_added_all: bool) {
        let (changed, untracked) = match line.verbs() {
            ("stash", "" | "push" | "save")
                if !line.has("-p --patch -k --keep-index -S --staged --pathspec-from-file") =>
            {
                (true, line.has("-u --include-untracked -a --all"))
            }
            ("commit", _) if !line.has("--dry-run -p --patch") => {
                (has_added_all || line.has("-a --all"), has_added_all)
            }
            _ => return,
        };
        self.put_away.changed |= changed;
        self.put_away.untracked |= untracked;
    }
}
