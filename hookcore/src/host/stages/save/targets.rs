//! Reads from a call's effects where it could destroy something. The disk is hardly looked at.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use crate::effects::{Access, Certainty, Command, Effects, File, Workspace};
use crate::sandbox::Subject;

/// How sure it is that a file would be destroyed.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Risk {
    /// Saved if that is cheap.
    Precaution,
    /// Saved within the limits.
    Possible,
    /// Saved, or else asked about.
    Certain,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Target {
    pub risk: Risk,
    pub path: PathBuf,
    /// Globs for the parts of the path that follow, if any.
    pub parts: Vec<String>,
    pub reach: Reach,
}

/// What is at stake if the target is a folder.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Reach {
    Nothing,
    Everything,
    /// What this file or folder has too.
    CopyOf(PathBuf),
    /// The same for this folder's entry of the target's name.
    CopyFrom(PathBuf),
    /// What this folder's entry of the target's name lacks.
    SurplusOver(PathBuf),
    /// What is changed or untracked.
    Uncommitted,
}

#[derive(Debug, Default)]
pub(super) struct Targets {
    pub targets: BTreeSet<Target>,
    /// What only gets another name.
    pub moved: Vec<PathBuf>,
}

impl Targets {
    pub fn of(subject: &Subject) -> Self {
        let (effects, workspace) = (subject.effects(), subject.workspace());
        let mut this = Self::default();
        let is_opaque = effects.is_opaque();
        if !is_opaque && effects.files.iter().all(|file| file.access == Access::Read) {
            return this;
        }
        let call = Transfers::of(effects);
        for file in &effects.files {
            let command = file.command.and_then(|index| effects.commands.get(index));
            let is_here = command.is_none_or(|command| command.remote.is_none());
            match file.access {
                _ if !file.exists && (file.path.is_literal() || !is_here) => {}
                // A program may well change the file that it is given: `sqlite3 dev.db`.
                Access::Read => {
                    let path = Path::new(&file.path.text);
                    let is_operand = !file.quiet || path.starts_with(workspace.project());
                    if file.path.is_literal() && is_operand && command.is_some_and(Command::is_opaque) {
                        this.add(Risk::Precaution, path, Reach::Nothing);
                    }
                }
                Access::Write if file.quiet || file.appends => {}
                Access::Delete if file.quiet && call.is_plain_move(file) => this.moved.push((&file.path.text).into()),
                Access::Write | Access::Delete => this.named(file, command, &call, workspace),
            }
        }
        for path in subject.losses().values().flat_map(|loss| loss.files.iter().chain(&loss.ignored)) {
            this.add(Risk::Possible, path, Reach::Nothing);
        }
        if is_opaque {
            this.uncommitted(workspace.project());
            let local = effects.commands.iter().filter(|command| command.is_opaque() && command.remote.is_none());
            let folders: BTreeSet<_> =
                local.filter(|it| it.cwd.is_literal()).map(|it| Path::new(&it.cwd.text)).collect();
            for folder in folders.into_iter().filter(|folder| *folder != workspace.project()) {
                repository_of(folder).into_iter().for_each(|root| this.uncommitted(root));
            }
        }
        this
    }

    pub fn add(&mut self, risk: Risk, path: &Path, reach: Reach) {
        self.targets.insert(Target { risk, path: path.to_owned(), parts: Vec::new(), reach });
    }

    fn uncommitted(&mut self, folder: &Path) {
        self.add(Risk::Precaution, folder, Reach::Uncommitted);
    }

    fn named(&mut self, file: &File, command: Option<&Command>, call: &Transfers<'_>, workspace: &Workspace) {
        let written = Path::new(&file.path.text);
        // Filters and `--update` spare files, and a move that isn't plain may still be harmless.
        let is_doubtful = file.quiet || command.is_some_and(|command| command.program.text == "rsync");
        let mut risk = if is_doubtful { Risk::Possible } else { Risk::Certain };
        let mut reach = match (file.access, &file.copy_of) {
            _ if !file.recursive && file.copy_of.is_none() => Reach::Nothing,
            (Access::Write, Some(source)) if call.copies_a_glob(file, source) => match Path::new(source).parent() {
                // What the glob matches is listed too, but only the glob says where each comes from.
                _ if file.path.is_literal() => return,
                Some(folder) if folder.is_dir() => Reach::CopyFrom(folder.to_owned()),
                _ => Reach::Everything,
            },
            (Access::Write, Some(source)) if Path::new(source).exists() => Reach::CopyOf(source.into()),
            (Access::Write, _) if !file.recursive => Reach::Nothing,
            (Access::Write, _) => Reach::Everything,
            _ => call.mirrored_from(file).map_or(Reach::Everything, Reach::SurplusOver),
        };
        // Without a source to compare with, there is no telling which of its files would be overwritten.
        if file.access == Access::Write && reach == Reach::Everything && !written.is_file() {
            risk = Risk::Precaution;
        }

        let (path, mut parts) = split(written, file.path.certainty);
        if file.path.certainty == Certainty::Unknown {
            if !path.has_root() || path.starts_with(workspace.project()) {
                self.uncommitted(workspace.project());
            }
            if let Some(at) = parts.iter().position(|part| part.contains(is_unknown)) {
                let is_deeper = parts.len() > at + 1;
                let start = parts.drain(at..).next().unwrap_or_default();
                let start = start.split(is_unknown).next().unwrap_or_default();
                if !path.has_root() || (start.is_empty() && is_vast(&path, workspace)) {
                    return;
                }
                parts.push(format!("{}*", start.trim_end_matches('*')));
                reach = if is_deeper || file.recursive { Reach::Everything } else { Reach::Nothing };
            }
            let is_elsewhere = file.access == Access::Delete && !path.starts_with(workspace.project());
            risk = if is_elsewhere { Risk::Possible } else { Risk::Precaution };
        }
        let is_system = ["/proc", "/sys", "/dev"].iter().any(|folder| path.starts_with(folder));
        if is_temporary(&path, workspace) {
            risk = Risk::Precaution;
        } else if is_system && !path.starts_with("/dev/shm") {
            return;
        }
        if path.has_root() {
            self.targets.insert(Target { risk, path, parts, reach });
        }
    }
}

/// The copies and moves of one call.
#[derive(Default)]
struct Transfers<'a> {
    by_command: BTreeMap<Option<usize>, Vec<&'a File>>,
    globs: BTreeSet<(Option<usize>, &'a str)>,
    /// The moves whose every destination is known, and left alone by the rest of the call.
    plain: BTreeSet<Option<usize>>,
}

impl<'a> Transfers<'a> {
    fn of(effects: &'a Effects) -> Self {
        let mut this = Self::default();
        let mut destroyers = BTreeMap::<&Path, BTreeSet<Option<usize>>>::new();
        for file in effects.files.iter().filter(|file| file.access != Access::Read && !file.quiet) {
            destroyers.entry(Path::new(&file.path.text)).or_default().insert(file.command);
            if let Some(source) = &file.copy_of {
                this.by_command.entry(file.command).or_default().push(file);
                this.globs.extend((file.path.certainty == Certainty::Pattern).then_some((file.command, &**source)));
            }
        }
        let is_left_alone = |copy: &&File| {
            let path = Path::new(&copy.path.text);
            let below = destroyers.range::<&Path, _>(path..).take_while(|(other, _)| other.starts_with(path));
            let above = path.ancestors().filter_map(|folder| destroyers.get(folder));
            let mut commands = below.map(|(_, commands)| commands).chain(above).flatten();
            copy.path.certainty != Certainty::Unknown && commands.all(|command| *command == copy.command)
        };
        let deletes_inexactly = |file: &File| file.access == Access::Delete && !file.quiet && !file.path.is_literal();
        if !effects.files.iter().any(deletes_inexactly) {
            let plain = this.by_command.iter().filter(|(_, copies)| copies.iter().all(is_left_alone));
            this.plain = plain.map(|(command, _)| *command).collect();
        }
        this
    }

    fn is_plain_move(&self, source: &File) -> bool {
        self.plain.contains(&source.command)
    }

    fn copies_a_glob(&self, copy: &File, source: &str) -> bool {
        self.globs.contains(&(copy.command, source))
    }

    /// For what `rsync --delete` may remove, the folder that it mirrors.
    fn mirrored_from(&self, deleted: &File) -> Option<PathBuf> {
        let folder = Path::new(&deleted.path.text).parent()?;
        let [copy] = self.by_command.get(&deleted.command)?.as_slice() else { return None };
        let source = Path::new(copy.copy_of.as_ref()?);
        (!deleted.quiet && folder == Path::new(&copy.path.text) && source.is_dir()).then(|| source.to_owned())
    }
}

/// The longest start of a path that is a folder as it is spelled, and the parts after it.
fn split(path: &Path, certainty: Certainty) -> (PathBuf, Vec<String>) {
    if certainty == Certainty::Literal {
        return (path.to_owned(), Vec::new());
    }
    let folder = path.ancestors().skip(1).find(|folder| folder.has_root() && folder.is_dir()).unwrap_or(Path::new(""));
    let parts = path.strip_prefix(folder).unwrap_or(path).iter();
    (folder.to_owned(), parts.map(|part| part.to_string_lossy().into_owned()).collect())
}

/// How the spelling of a variable, a substitution or a placeholder begins.
fn is_unknown(character: char) -> bool {
    matches!(character, '$' | '`' | '{' | '(' | '<' | '%' | '…')
}

pub(super) fn repository_of(folder: &Path) -> Option<&Path> {
    folder.ancestors().find(|above| above.join(".git").exists())
}

/// The home folder and those above it hold far more than any work at hand.
pub(super) fn is_vast(folder: &Path, workspace: &Workspace) -> bool {
    workspace.home().starts_with(folder) || workspace.temp_dirs().iter().any(|temp| temp.starts_with(folder))
}

pub(super) fn is_temporary(path: &Path, workspace: &Workspace) -> bool {
    let is_own = |temp: &Path| {
        let mut own = [workspace.project(), workspace.home()].into_iter();
        own.any(|own| own != temp && own.starts_with(temp) && (path.starts_with(own) || own.starts_with(path)))
    };
    workspace.temp_dirs().iter().any(|temp| path.starts_with(temp) && (path == temp || !is_own(temp)))
}
