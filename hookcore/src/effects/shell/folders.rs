//! `cd`, `pushd` and `popd`: where the shell ends up, and where it stays if they fail.

use std::rc::Rc;

use super::super::Access;
use super::super::analysis::{Analysis, Stream};
use super::super::flow::Paths;
use super::super::scope::Scope;
use super::super::text;
use super::builtins::{has_flag, operands};

/// A folder that one of these names is taken to be there afterwards. Any other program may well not make it.
const MAKE_FOLDERS: &str = "mkdir cp mv ln rsync install git gh tar unzip cmake meson cargo New-Item Copy-Item";

impl Analysis<'_> {
    pub(super) fn cd(&mut self, builtin: &str, arguments: &[String], _: &Stream) {
        let mut operands = operands(arguments);
        let operand = operands.next();
        let rotates =
            arguments.iter().any(|word| word.strip_prefix(['+', '-']).is_some_and(|n| n.parse::<u8>().is_ok()));
        if builtin.ends_with('d') && builtin != "cd" && (rotates || has_flag(arguments, 'n')) {
            let unknown = self.unknown_words("$DIRSTACK");
            self.set("DIRSTACK", vec![unknown.clone()]);
            return self.change_dir(&unknown);
        }
        let target = match (builtin, operand) {
            ("popd", _) | ("pushd", None) => return self.pop_folder(builtin == "pushd"),
            (_, Some("-")) => self.lookup("OLDPWD").map_or_else(|| self.unknown("$OLDPWD"), |values| values.concat()),
            (_, Some(path)) => path.to_owned(),
            (_, None) => self.tilde(),
        };
        let before = self.scope.clone();
        self.enter_folder(&target, builtin == "pushd");
        if operands.next().is_some() {
            self.or_ended(Paths { succeeded: None, failed: Some(before) });
        }
    }

    /// Ends a command that goes to `target`.
    pub(in crate::effects) fn enter_folder(&mut self, target: &str, pushes: bool) {
        let before = self.scope.clone();
        let (mut arrivals, mut stays) = (Vec::new(), Vec::new());
        for folder in self.holes.alternatives(&before.cwd) {
            self.scope.cwd = folder.as_str().into();
            for target in self.holes.alternatives(target) {
                let path = self.logical(&target);
                if path.starts_with(text::is_hole) {
                    // An unknown folder covers the one that the shell would stay in.
                    stays.push(path.clone());
                } else if self.may_be_missing(&path) {
                    stays.push(folder.clone());
                }
                arrivals.push(path);
            }
        }
        self.scope.cwd = Rc::clone(&before.cwd);
        if pushes {
            let here = [before.cwd.to_string()];
            let stacks =
                self.possible_values("DIRSTACK").iter().map(|stack| [&here, &**stack].concat().into()).collect();
            self.set_any("DIRSTACK", stacks);
        }
        let failed = if stays.is_empty() { before.unlikely() } else { Scope { cwd: self.any_folder(stays), ..before } };
        let folder = self.any_folder(arrivals);
        self.arrive_in(folder);
        self.flow.ended = Some(Paths { succeeded: Some(self.scope.clone()), failed: Some(failed) });
    }

    /// Goes to the folder that was pushed last, which `swaps` with this one.
    pub(in crate::effects) fn pop_folder(&mut self, swaps: bool) {
        let stacks = self.possible_values("DIRSTACK");
        self.either(stacks, |this, stack| {
            match stack.split_first() {
                Some((top, rest)) => {
                    let kept = if this.holes.is_ragged(top) && text::is_opaque(top) { &*stack } else { rest };
                    let here = swaps.then(|| this.scope.cwd.to_string());
                    this.set("DIRSTACK", here.into_iter().chain(kept.iter().cloned()).collect());
                    this.change_dir(top);
                    this.expect(true);
                }
                None => this.expect(false),
            }
            Stream::default()
        });
    }

    /// Whether a folder isn't there or has been deleted, and no command since that could have made it mentions its name.
    fn may_be_missing(&mut self, path: &str) -> bool {
        let is_glob = !text::is_exact(path) && !text::has_hole(path);
        if self.scope.remote.is_some() || is_glob || self.holes.is_scratch(path) {
            return false;
        }
        self.spend(self.effects.files.len() * 16);
        let deletions = self.effects.files.iter().filter(|file| file.access == Access::Delete);
        let mut deletions = deletions.filter(|file| std::path::Path::new(path).starts_with(&file.path.text));
        let deleted_by = deletions.next_back().and_then(|file| file.command);
        if deleted_by.is_none() && self.is_folder(path) {
            return false;
        }
        self.spend(self.effects.commands.iter().map(|command| (1 + command.args.len()) * 16).sum());
        let path = self.word(path).text;
        let since = self.effects.commands.iter().skip(deleted_by.map_or(0, |command| command + 1));
        let makers = since.filter(|command| text::listed(MAKE_FOLDERS, &command.program.text));
        // `git clone …/NAME.git` and `tar xf NAME.tar.gz` make `NAME`.
        let is_named = |part: &str| {
            part.strip_prefix(text::file_name(&path)).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
        };
        !makers.flat_map(|command| &command.args).any(|argument| argument.text.split(['/', '=']).any(is_named))
    }
}
