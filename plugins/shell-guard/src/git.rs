//! Git commands that discard work. The host says which do, and what is at stake.

use hookpolicy::{Command, Event, Parsed, Word};

use crate::finding::Finding;
use crate::listed;
use crate::push::Branches;
use crate::rules::*;

/// Follows the git commands of one call in order, since a checkout changes what a later push means.
pub(crate) struct Git<'a> {
    event: &'a Event,
    protected: &'a [String],
    switched_to: Option<Word>,
}

/// The folder on this machine that a command works in, after git's `-C`.
pub(crate) fn folder(command: &Command) -> Option<String> {
    let mut folder = command.cwd().literal().filter(|_| command.remote().is_none())?.to_owned();
    if command.program() == "git" {
        let own = command.parsed().options.iter().filter(|option| option.depth == 0);
        for path in own.filter(|option| listed("-C --work-tree", &option.name)).flat_map(|option| &option.value) {
            if path.literal()?.starts_with('/') {
                folder.clear();
            }
            for name in path.split('/').filter(|name| !matches!(*name, "" | ".")) {
                match name {
                    ".." => folder.truncate(folder.rfind('/').unwrap_or(0)),
                    _ => folder.extend(["/", name]),
                }
            }
        }
    }
    Some(folder)
}

/// Whether one of these options is on. Git lets a long one be cut short.
pub(crate) fn has(parsed: &Parsed, names: &str) -> bool {
    parsed.is_on(|name| names.split(' ').any(|full| full == name || name.len() > 3 && full.starts_with(name)))
}

impl<'a> Git<'a> {
    pub fn new(event: &'a Event, protected: &'a [String]) -> Self {
        Self { event, protected, switched_to: None }
    }

    pub fn judge(&mut self, command: &Command) -> Vec<Finding> {
        if !listed("git hub", command.program()) || command.parsed().has(&["-h", "--help"]) {
            return Vec::new();
        }
        let parsed = command.parsed();
        let verb = |at: usize| parsed.subcommand.get(at).map_or("", String::as_str);
        let (finding, loss) = (|guard| Finding::of_command(guard, command), command.discards());
        let guard = match (verb(0), verb(1)) {
            ("push", _) => {
                let found = self.branches(command).judge_push(parsed).into_iter();
                return found
                    .map(|(guard, if_unmerged)| Finding {
                        loss: loss.clone().filter(|_| if_unmerged),
                        ..finding(guard)
                    })
                    .collect();
            }
            ("reflog", "expire" | "delete" | "drop") if !has(parsed, "-n --dry-run") => return vec![finding(&HISTORY)],
            ("filter-branch" | "filter-repo", _) if !has(parsed, "--analyze --dry-run --version") => {
                return vec![finding(&HISTORY)];
            }
            ("checkout" | "switch", _) => {
                if loss.is_none() || has(parsed, "-f --force --discard-changes") {
                    self.follow_switch(parsed);
                }
                &DISCARD
            }
            ("reset" | "read-tree", _) => &RESET_HARD,
            ("clean", _) => &CLEAN,
            ("stash", _) => &STASH_DROP,
            ("update-ref", _) if parsed.operands.iter().any(|operand| operand.word == "refs/stash") => &STASH_DROP,
            ("branch" | "update-ref", _) => &BRANCH_DELETE,
            ("worktree", _) | ("submodule", "deinit") => &WORKTREE_REMOVE,
            _ => &DISCARD,
        };
        loss.map(|loss| Finding { loss: Some(loss), ..finding(guard) }).into_iter().collect()
    }

    fn follow_switch(&mut self, parsed: &Parsed) {
        let creates = |name: &str| listed("-b -B -c -C --orphan --create --force-create", name);
        let created = parsed.options.iter().find(|option| option.depth > 0 && creates(&option.name));
        let named = match parsed.operands.as_slice() {
            [only] if !only.after_dashes && !has(parsed, "--ours --theirs --conflict -p --patch") => Some(&only.word),
            _ => None,
        };
        let branch = created.and_then(|option| option.value.as_ref()).or(named);
        self.switched_to = branch.cloned().or(self.switched_to.take());
    }

    fn branches(&self, command: &Command) -> Branches<'_> {
        let project = self.event.project_dir();
        let is_here = folder(command).is_some_and(|folder| {
            folder.strip_prefix(project).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
        });
        let current = match &self.switched_to {
            Some(branch) => branch.literal().filter(|name| *name != "-"),
            None => self.event.branch().filter(|_| is_here),
        };
        Branches { current, default: self.event.default_branch(), protected: self.protected }
    }
}
