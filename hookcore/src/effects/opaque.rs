//! Whether the effects tell all that a command does to files. A program that isn't listed here may do anything.

use super::text::listed;
use super::{Command, Effects};

const BUILTINS: &str = ": true false test [ [[ let type hash cd chdir pushd popd dirs export declare typeset local readonly \
    unset read mapfile readarray set shift alias unalias trap exit return break continue wait jobs disown shopt ulimit \
    umask echo printf pwd command getopts history sleep clear";
const READERS: &str = "cat gcat tac ls tree eza exa lsd stat du df file wc head tail ghead gtail less more bat batcat nl od \
    xxd hexdump strings rev fold fmt column expand comm join paste cut tr sort shuf uniq seq expr bc yes cmp diff diff3 \
    grep egrep fgrep zgrep ggrep rg ag ack find gfind fd fdfind locate sed gsed awk gawk mawk jq gojq yq base64 iconv zcat \
    md5 md5sum sha1sum sha256sum sha512sum shasum cksum shellcheck dirname basename realpath readlink which whereis man \
    whoami id date uname hostname nproc uptime free env printenv ps pgrep lsof kill pkill killall ss netstat ping dig \
    nslookup journalctl mktemp";
const WRITERS: &str = "rm grm rmdir unlink shred cp gcp mv gmv ln install tee sponge dd truncate touch mkdir mkfifo chmod \
    chown chgrp curl wget rsync scp apply_patch applypatch";
const CMDLETS: &str = "remove-item get-content select-string set-content add-content clear-content out-file new-item \
    copy-item move-item rename-item write-output write-host get-item resolve-path get-location set-location \
    where-object select-object sort-object measure-object format-table format-list get-childitem test-path get-command \
    out-null out-string";
/// They leave the worktree alone, and run none of the project's hooks.
const GIT: &str = "status diff log show blame annotate grep ls-files ls-tree ls-remote cat-file rev-parse rev-list describe \
    shortlog reflog branch tag remote config fetch add merge-base show-ref for-each-ref symbolic-ref check-ignore \
    diff-tree name-rev count-objects init help version";
/// Whatever their arguments, all that they do beyond printing is among the effects' files and commands.
#[cfg(feature = "host")]
const SHOWING: &str = "true false test [ [[ cd pwd echo printf sleep ls tree stat du df file wc cat head tail nl cut tr sort \
    uniq diff grep egrep fgrep rg find sed jq dirname basename realpath which whoami uname";
#[cfg(feature = "host")]
const GIT_SHOWING: &str = "status diff log show blame grep ls-files ls-tree rev-parse describe shortlog merge-base";

impl Command {
    /// Whether it only shows something, here on this machine.
    #[cfg(feature = "host")]
    pub(crate) fn only_shows(&self) -> bool {
        let shows = match self.program.text.as_str() {
            "git" => self.parsed.subcommand.first().is_some_and(|subcommand| listed(GIT_SHOWING, subcommand)),
            name => listed(SHOWING, name),
        };
        shows && self.program.is_literal() && self.remote.is_none() && self.code_from.is_empty()
    }

    /// Whether it may delete or overwrite files that the effects don't name.
    pub(crate) fn is_opaque(&self) -> bool {
        let name = self.program.text.as_str();
        match name {
            _ if !self.program.is_literal() => true,
            "git" => match self.parsed.subcommand.iter().map(String::as_str).collect::<Vec<_>>().as_slice() {
                ["stash", "list" | "show"] | ["worktree", "list"] => false,
                [] => !self.parsed.operands.is_empty(),
                [subcommand, ..] => !listed(GIT, subcommand),
            },
            _ => {
                ![BUILTINS, READERS, WRITERS].iter().any(|programs| listed(programs, name))
                    && !listed(CMDLETS, &name.to_ascii_lowercase())
            }
        }
    }
}

impl Effects {
    /// Whether the call may delete or overwrite files that aren't listed.
    pub(crate) fn is_opaque(&self) -> bool {
        self.incomplete.is_some() || self.commands.iter().any(Command::is_opaque)
    }
}
