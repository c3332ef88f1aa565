//! The git commands that discard work, by what they hit.

use super::line::Line;
use crate::effects::{Certainty, Word, listed};

/// What the operand of `git checkout` looks like when it is a file rather than a branch.
const FILE_NAMES: &str = ". .. src Makefile Dockerfile Gemfile README LICENSE";
const FILE_STARTS: &str = "./ ../ / : src/ lib/ app/";
const BRANCH_FOLDERS: &str =
    "feature feat fix bugfix hotfix release chore origin upstream dependabot renovate refs remotes tags";

pub(super) enum Form {
    /// Tracked files get their content from the index or a commit. With no paths, all of them do.
    Overwrite {
        paths: Vec<Word>,
        from: Option<Word>,
        moves_branch: bool,
    },
    Clean(Clean),
    /// Worktrees or submodules, whatever is in them.
    Remove(Vec<Word>),
    Branches(Vec<Word>),
    RemoteBranches {
        remote: Word,
        names: Vec<Word>,
    },
    Stash,
    Unknown(&'static str),
}

pub(super) struct Clean {
    pub paths: Vec<Word>,
    pub folders: bool,
    pub untracked: bool,
    pub ignored: bool,
    pub repositories: bool,
}

impl Form {
    pub fn of(line: &Line) -> Option<Self> {
        let (forced, dry, operands) = (line.has("-f --force"), line.has("-n --dry-run"), line.operands());
        let overwrite = |paths, from| Self::Overwrite { paths, from, moves_branch: false };
        let picks_side = line.has("--ours --theirs");
        let first = operands.first().cloned();
        Some(match line.verbs() {
            ("reset", _) if line.has("--hard") => {
                Self::Overwrite { paths: Vec::new(), from: first, moves_branch: true }
            }
            ("read-tree", _) if line.has("--reset") && line.has("-u") && !dry => overwrite(Vec::new(), first),
            ("clean", _) if (forced || cleans_unforced(line)) && !dry => Self::Clean(Clean {
                folders: line.has("-d") || !operands.is_empty(),
                untracked: !line.has("-X"),
                ignored: line.has("-x -X"),
                // A repeated letter is listed once, so this looks at the words.
                repositories: line.command.args.iter().map(|word| forcings(&word.text)).sum::<usize>() > 1,
                paths: operands,
            }),
            ("checkout", _) if let Some((from, paths)) = checked_out_paths(line) => {
                (!picks_side && !line.has("-m --merge --conflict")).then(|| overwrite(paths, from))?
            }
            ("checkout" | "switch", _) if forced || line.has("--discard-changes") => overwrite(Vec::new(), first),
            ("restore", _) if (line.has("-W --worktree") || !line.has("-S --staged")) && !picks_side => {
                overwrite(operands, line.values("-s --source", false).last().cloned())
            }
            ("checkout-index", _) if forced && !line.has("--prefix") => overwrite(operands, None),
            ("stash", "drop" | "clear") => Self::Stash,
            ("branch", _) if (line.has("-D") || line.has("-d --delete") && forced) && !line.has("-r --remotes") => {
                Self::Branches(operands)
            }
            ("update-ref", _) if line.has("-d") => match first? {
                name if name.text == "refs/stash" => Self::Stash,
                name if name.text == "HEAD" => Self::Unknown("it deletes whichever branch is checked out"),
                name => Self::Branches(vec![Word { text: name.text.strip_prefix("refs/heads/")?.into(), ..name }]),
            },
            ("worktree", "remove") if forced => Self::Remove(operands),
            ("submodule", "deinit" | "update") if forced && operands.is_empty() => {
                Self::Remove(vec![Word::literal(".")])
            }
            ("submodule", "deinit" | "update") if forced => Self::Remove(operands),
            ("push", _) if !dry && line.has("--prune --mirror") => {
                Self::Unknown("it deletes whatever only the remote has")
            }
            ("push", _) if !dry => {
                let (remote, refspecs) = operands.split_first()?;
                let deleted = |refspec: &Word| match refspec.text.trim_start_matches('+').strip_prefix(':') {
                    Some(name) => Some(Word { text: name.into(), ..*refspec }).filter(|_| !name.is_empty()),
                    None => line.has("-d --delete").then(|| refspec.clone()),
                };
                let names: Vec<_> = refspecs.iter().filter_map(deleted).collect();
                (!names.is_empty()).then(|| Self::RemoteBranches { remote: remote.clone(), names })?
            }
            _ => return None,
        })
    }
}

fn forcings(word: &str) -> usize {
    match word.strip_prefix('-') {
        Some(long) if long.starts_with('-') => usize::from(long.starts_with("-f")),
        letters => letters.unwrap_or_default().matches('f').count(),
    }
}

fn cleans_unforced(line: &Line) -> bool {
    line.values("-c", true).any(|setting| setting.text.to_lowercase().starts_with("clean.requireforce="))
}

/// The commit and the paths, if it is files that are checked out and not a branch.
pub(super) fn checked_out_paths(line: &Line) -> Option<(Option<Word>, Vec<Word>)> {
    let (before, after) = line.around_dashes();
    if !after.is_empty() || line.has("--pathspec-from-file") {
        return Some((before.into_iter().next(), after));
    }
    let (first, rest) = before.split_first().filter(|_| !line.has("-b -B --orphan -t --track --detach"))?;
    if is_file(first, line) {
        return Some((None, before));
    }
    (!rest.is_empty()).then(|| (Some(first.clone()), rest.to_vec()))
}

fn is_file(word: &Word, line: &Line) -> bool {
    let name = word.text.as_str();
    let (stem, extension) = name.rsplit_once('.').unwrap_or_default();
    let has_extension = (1..=6).contains(&extension.len())
        && extension.bytes().all(|byte| byte.is_ascii_lowercase())
        && !(extension == "x" || stem.ends_with(|c: char| c.is_ascii_digit()) && stem.contains('.'));
    let in_branch_folder = name.split_once('/').is_some_and(|(first, _)| listed(BRANCH_FOLDERS, first));
    word.certainty == Certainty::Pattern
        || listed(FILE_NAMES, name)
        || FILE_STARTS.split(' ').any(|start| name.starts_with(start))
        || name.starts_with('.')
        || name.ends_with('/')
        || has_extension && !in_branch_folder
        || line.folder().is_ok_and(|folder| folder.join(name).exists())
}
