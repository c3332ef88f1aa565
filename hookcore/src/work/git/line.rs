//! One git command, by the parse that the policies get too.

use std::path::PathBuf;

use super::super::{Known, Unknown};
use crate::effects::{Command, Word, listed, real_path};

pub(super) struct Line<'a> {
    pub command: &'a Command,
}

impl<'a> Line<'a> {
    /// None for another program, and for a request for help.
    pub fn of(command: &'a Command) -> Option<Self> {
        let asks_help = command.parsed.options.iter().any(|option| matches!(&*option.name, "-h" | "--help"));
        (matches!(&*command.program.text, "git" | "hub") && !asks_help).then_some(Self { command })
    }

    /// The subcommand, and its own subcommand or nothing.
    pub fn verbs(&self) -> (&'a str, &'a str) {
        let word = |at| self.command.parsed.subcommand.get(at).map_or("", String::as_str);
        (word(0), word(1))
    }

    /// Whether one of the subcommand's options is on. Git lets a long one be cut short, and the last mention counts.
    pub fn has(&self, names: &str) -> bool {
        let is_named =
            |name: &str| names.split(' ').any(|full| full == name || name.len() > 3 && full.starts_with(name));
        let mut own = self.command.parsed.options.iter().filter(|option| option.depth > 0).rev();
        let state = own.find_map(|option| match option.name.strip_prefix("--no-") {
            _ if is_named(&option.name) => Some(true),
            negated => is_named(&format!("--{}", negated?)).then_some(false),
        });
        state.unwrap_or(false)
    }

    /// The values of git's own options, or else of the subcommand's.
    pub fn values(&self, names: &'static str, global: bool) -> impl Iterator<Item = &'a Word> + use<'a> {
        let options = self.command.parsed.options.iter().filter(move |option| (option.depth == 0) == global);
        options.filter(move |option| listed(names, &option.name)).flat_map(|option| &option.value)
    }

    pub fn operands(&self) -> Vec<Word> {
        self.command.parsed.operands.iter().map(|operand| operand.word.clone()).collect()
    }

    /// The operands before `--`, and those after it.
    pub fn around_dashes(&self) -> (Vec<Word>, Vec<Word>) {
        let side = |after| self.command.parsed.operands.iter().filter(move |operand| operand.after_dashes == after);
        [false, true].map(|after| side(after).map(|operand| operand.word.clone()).collect()).into()
    }

    /// Where it works, after `-C`.
    pub fn folder(&self) -> Known<PathBuf> {
        let Command { cwd, env, remote, .. } = self.command;
        if remote.is_some() {
            return Err(Unknown::because("it runs on another machine"));
        }
        let redirects = |name: &str| matches!(name, "GIT_DIR" | "GIT_WORK_TREE" | "GIT_INDEX_FILE" | "GIT_COMMON_DIR");
        if env.iter().any(|(name, _)| redirects(name)) || self.values("--git-dir --work-tree", true).next().is_some() {
            return Err(Unknown::because("it names a repository of its own"));
        }
        let steps = [cwd].into_iter().chain(self.values("-C", true));
        let folder = steps.fold(None, |folder: Option<PathBuf>, step| match step.is_literal() {
            true if std::path::Path::new(&step.text).has_root() => Some(step.text.clone().into()),
            true => Some(folder?.join(&step.text)),
            false => None,
        });
        folder.map(|folder| real_path(&folder)).ok_or_else(|| Unknown::because("its folder is only known at run time"))
    }
}
