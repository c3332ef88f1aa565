//! Git's aliases: from `-c`, from an earlier `git config` of the call, and from its config files.

use super::super::analysis::{Analysis, Stream};
use super::super::files::portable;
use super::super::limits::MAX_FOLLOWED_BYTES;
use super::super::text::{self, listed};
use super::super::{Workspace, programs};
use super::disk::start_of;
use super::{Invocation, Step};

/// Git ignores an alias that has the name of one of its commands. These are the usual ones.
const OWN_COMMANDS: &str = "status diff log show add commit push pull fetch checkout switch restore reset branch merge \
    rebase stash tag remote config clone init rm mv grep blame clean worktree rev-parse ls-files cherry-pick revert \
    apply describe reflog submodule bisect rev-list cat-file merge-base ls-tree ls-remote shortlog help";
const MAX_FILES: usize = 8;

impl Analysis<'_> {
    pub(super) fn git_alias(&mut self, command: usize, arguments: &[String]) {
        if arguments.first().is_none_or(|first| listed(OWN_COMMANDS, first)) {
            return;
        }
        let call = self.invocation(command, arguments);
        let Some(name) = call.words.first().filter(|name| text::is_exact(name) && !listed(OWN_COMMANDS, name)) else {
            return;
        };
        let Some(value) = self.alias_in_call(&call, name).or_else(|| self.alias_in_files(name)) else { return };
        let (own, rest) = arguments.split_at(arguments.iter().position(|word| word == name).unwrap_or_default());
        let code = match value.strip_prefix('!') {
            Some(line) => format!("{line} \"$@\""),
            // Settings may define further aliases. The folder has been entered already.
            None => {
                let settings =
                    own.windows(2).filter_map(|pair| pair.last().filter(|_| pair.first().is_some_and(|it| it == "-c")));
                let settings: String =
                    settings.map(|setting| format!("-c '{}' ", setting.replace('\'', r"'\''"))).collect();
                format!("git {settings}{value} \"$@\"")
            }
        };
        let positional: Vec<_> = ["git".to_owned()].into_iter().chain(rest.iter().skip(1).cloned()).collect();
        let step = Step { identity: format!("git alias {name}"), name, command, by_command: true };
        self.isolated(|this| {
            this.follow(step, |this| this.followed_shell("git", &code, &positional, &Stream::default()));
        });
    }

    fn alias_in_call(&mut self, call: &Invocation, name: &str) -> Option<String> {
        let is_key = |key: &str| key.eq_ignore_ascii_case(&format!("alias.{name}"));
        let given =
            call.values("-c").filter_map(|setting| setting.split_once('=')).filter(|(key, _)| is_key(key)).last();
        if let Some((_, value)) = given {
            return Some(value.to_owned());
        }
        let earlier = self.effects.commands.iter().rev().filter(|earlier| earlier.program.text == "git");
        let mut configs = earlier.filter(|earlier| earlier.args.iter().any(|word| is_key(&word.text)));
        let words = programs::grammar_of(configs.next()?).operands;
        let value = words.iter().skip_while(|operand| !is_key(&operand.word.text)).nth(1)?;
        Some(self.admit(&value.word.text).into_owned())
    }

    fn alias_in_files(&mut self, name: &str) -> Option<String> {
        if self.scope.remote.is_some() {
            return None;
        }
        let home = self.workspace.home();
        let here =
            text::is_exact(&self.scope.cwd).then(|| Workspace::discover(self.scope.cwd.as_ref().as_ref(), None, home));
        let own = here.as_ref().unwrap_or(self.workspace).git_config();
        // The strongest last, and an included file before the one that names it.
        let mut pending: Vec<_> =
            [home.join(".config/git/config"), home.join(".gitconfig")].into_iter().chain(own).collect();
        for _ in 0..MAX_FILES {
            let path = pending.pop()?;
            let Some(bytes) = path.is_file().then(|| start_of(&portable(&path), MAX_FOLLOWED_BYTES)).flatten() else {
                continue;
            };
            let metadata = gix_config::file::Metadata::default();
            let parsed = self
                .spend(bytes.len())
                .then(|| gix_config::File::from_bytes_no_includes(&bytes, metadata, Default::default()));
            let Some(Ok(config)) = parsed else { continue };
            if let Some(value) = config.string_by("alias", None, name) {
                return Some(self.admit(&value.to_string()).into_owned());
            }
            for included in config.strings("include.path").into_iter().flatten().map(|path| path.to_string()) {
                pending.push(
                    included.strip_prefix("~/").map_or_else(|| path.with_file_name(&included), |rest| home.join(rest)),
                );
            }
        }
        None
    }
}
