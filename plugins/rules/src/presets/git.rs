//! `no-skipping-git-hooks` and `no-commits-on-default-branch`

use hookpolicy::{Access, Command, Event, File};

use super::{Found, listed};
use crate::branch;
use crate::matching::is_typed;

const RUN_HOOKS: &str = "commit push merge pull rebase am cherry-pick revert";
const MAKE_COMMITS: &str = "commit cherry-pick revert am";
const HOOKS_PATH: &str = "core.hookspath";
/// Hook managers' variables: those that must not be off, and those that must not be set.
const SWITCHES: &str = "HUSKY LEFTHOOK";
const SKIPS: &str = "SKIP PREK_SKIP HUSKY_SKIP_HOOKS LEFTHOOK_EXCLUDE OVERCOMMIT_DISABLE SKIP_SIMPLE_GIT_HOOKS \
                     PRE_COMMIT_ALLOW_NO_CONFIG HK_SKIP_*";
const MANAGERS: &str = "pre-commit prek lefthook husky overcommit";

fn verb(command: &Command) -> &str {
    command.parsed().subcommand.first().filter(|_| command.program() == "git").map_or("", String::as_str)
}

pub(super) fn skipped_hooks(event: &Event) -> Option<Found> {
    // A project's own release script may well do this.
    let mut typed =
        event.commands().iter().filter(|command| command.reached_by().iter().all(|step| step.starts_with("git ")));
    let how = typed.find_map(|command| skipped_by(command).or_else(|| switched_off_by(command)));
    let how = how.or_else(|| event.files().iter().any(removes_hook).then(|| "Changing .git/hooks".into()))?;
    Some(Found::Surely(format!("{how} would keep git's hooks from running.")))
}

fn skipped_by(command: &Command) -> Option<String> {
    if !listed(RUN_HOOKS, verb(command)) {
        return None;
    }
    let parsed = command.parsed();
    // Git takes any unambiguous start of an option, and the last of `--no-verify` and `--verify`.
    let skips = |name: &str| {
        name.len() >= 9 && "--no-verify".starts_with(name) || name == "-n" && listed("commit am", verb(command))
    };
    let last =
        parsed.options.iter().rfind(|option| option.depth > 0 && (skips(&option.name) || option.name == "--verify"));
    if let Some(option) = last.filter(|option| skips(&option.name)) {
        return Some(format!("`{}`", option.name));
    }
    let mut settings = parsed.options.iter().filter(|option| option.depth == 0).flat_map(|option| &option.value);
    if settings.any(|setting| setting.to_ascii_lowercase().starts_with(HOOKS_PATH)) {
        return Some("Setting core.hooksPath".into());
    }
    let is_off = |value: &str| listed("0 false", &value.to_ascii_lowercase());
    let (name, _) = command.env().into_iter().find(|(name, value)| {
        listed(SWITCHES, name) && (is_off(value) || value.is_unknown())
            || listed(SKIPS, name) && !value.is_empty() && !is_off(value)
            || name.starts_with("GIT_CONFIG_") && value.to_ascii_lowercase().contains(HOOKS_PATH)
    })?;
    Some(format!("Setting {name}"))
}

fn switched_off_by(command: &Command) -> Option<String> {
    let words: Vec<_> = command.args().iter().map(|word| word.to_ascii_lowercase()).collect();
    if listed(MANAGERS, command.program()) && words.iter().take(2).any(|word| listed("uninstall --uninstall", word)) {
        return Some(format!("Uninstalling {}", command.program()));
    }
    let at = words.iter().position(|word| word == HOOKS_PATH).filter(|_| verb(command) == "config")?;
    let unsets = words.iter().any(|word| listed("unset --unset --unset-all", word));
    // Pointing it at the project's own hooks is how they are installed.
    let is_elsewhere =
        |folder: &String| !folder.contains("hooks") && !folder.contains("husky") || folder.starts_with(['/', '$']);
    (unsets || words.get(at + 1).is_some_and(is_elsewhere)).then(|| "Changing core.hooksPath".into())
}

fn removes_hook(file: &File) -> bool {
    let path = file.path().trim_end_matches('/');
    let is_hook = path.ends_with("/.git/hooks") || path.contains("/.git/hooks/") && !path.ends_with(".sample");
    let makes_runnable = |command: Command| command.args().iter().any(|word| word.ends_with("+x") || word == "755");
    let is_changed = match file.access() {
        Access::Read => false,
        Access::Write if file.quiet() => {
            file.command().is_some_and(|it| it.program() == "chmod" && !makes_runnable(it))
        }
        _ => file.exists(),
    };
    is_hook && is_changed && file.reached_by().is_empty()
}

pub(super) fn commit_on_default(event: &Event) -> Option<Found> {
    let commits = |command: &Command| {
        listed(MAKE_COMMITS, verb(command))
            && !command.parsed().has(&["--dry-run", "--abort", "--quit", "--no-commit", "--help", "-h"])
    };
    event.commands().iter().any(commits).then_some(())?;
    let points = event.commands().iter().zip(branch::points(event)).filter(|(command, _)| commits(command));
    let mut doubt = None;
    for (command, point) in points {
        if let Some(name) = point.branch.as_ref().filter(|_| point.branch == point.default) {
            return Some(Found::Surely(format!("This would commit on `{name}`, the default branch.")));
        }
        if point.is_unknown && is_typed(command) {
            doubt = Some(Found::Perhaps(
                "This may commit on the default branch: which one is only known at run time.".into(),
            ));
        }
    }
    doubt
}
