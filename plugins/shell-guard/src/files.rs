//! Rules on the paths that a call deletes, moves or overwrites, whichever program or tool does it.

use hookpolicy::{Access, Certainty, Command, Event, File, Glob, Result};

use crate::finding::Finding;
use crate::place::{Folders, Place};
use crate::rules::*;
use crate::{listed, matched};

const DISKS: &str = "sd[a-z]* hd[a-z]* vd[a-z]* xvd[a-z]* nvme[0-9]* mmcblk* disk* rdisk* md[0-9/]* dm-* mapper/* da[0-9]* \
    ada[0-9]* nbd[0-9]* rbd* mtd* root block/* zvol/* vg*/* *vg/* sd[?*[$]* nvme[?*[$]* $*";
const SYSTEM_FILES: &str = "/etc/passwd /etc/shadow /etc/group /etc/sudoers /etc/fstab /boot/* /proc/sysrq-trigger";
const SYSTEM_PROGRAMS: &str = "/bin/* /sbin/* /lib/* /lib64/* /usr/bin/* /usr/sbin/* /usr/lib/*libc.so*";
/// What git leaves behind, and itself tells people to remove.
const GIT_LEFTOVERS: &str = "*.lock rebase-merge rebase-apply sequencer rr-cache gc.log gc.pid *_HEAD *_MSG *_EDITMSG \
    *.sample .*.swp tmp_* tmp";

pub(crate) fn judge(event: &Event, never_delete: &[Glob], allowed: &[Glob]) -> Result<Vec<Finding>> {
    let mut findings = Vec::new();
    let mut folders = None;
    for file in event.files() {
        let access = file.access();
        let path = match access {
            Access::Read => continue,
            Access::Write if !file.recursive() && !is_vital_file(file.path()) => continue,
            _ => file.path(),
        };
        let folders = match &folders {
            Some(folders) => folders,
            None => folders.insert(Folders::of(event)?),
        };
        let command = file.command();
        let is_remote = command.as_ref().is_some_and(|command| command.remote().is_some());
        let change = Change { event, folders, file, command, is_remote };
        let local = Some(path.as_str()).filter(|_| !is_remote);
        if access == Access::Delete && !is_remote {
            if never_delete.iter().any(|glob| change.reaches(glob)) {
                findings.push(Finding::of_file(&DELETE_PROTECTED, file, local));
            } else if never_delete.iter().any(|glob| change.searches(glob)) {
                findings.push(Finding::of_file(&DELETE_MAYBE_PROTECTED, file, local));
            }
        }
        let guard = if access == Access::Write { change.write() } else { change.delete() };
        let is_allowed = local.is_some_and(|path| allowed.iter().any(|glob| glob.matches(path, event)));
        findings.extend(
            guard
                .filter(|guard| !is_allowed && change.is_sure_enough(guard))
                .map(|guard| Finding::of_file(guard, file, local)),
        );
    }
    Ok(findings)
}

pub(crate) fn is_disk(path: &str) -> bool {
    path.strip_prefix("/dev/").is_some_and(|device| matched(DISKS, device)) || path.contains("PhysicalDrive")
}

fn is_vital_file(path: &str) -> bool {
    is_disk(path) || matched(SYSTEM_FILES, path)
}

struct Change<'a> {
    event: &'a Event,
    folders: &'a Folders<'a>,
    file: &'a File,
    command: Option<Command>,
    is_remote: bool,
}

impl<'a> Change<'a> {
    fn place(&self) -> Place<'a> {
        Place::new(self.file.path(), self.event.case_insensitive())
    }

    fn is_by(&self, programs: &str) -> bool {
        self.command.as_ref().is_some_and(|command| listed(programs, command.program()))
    }

    /// A project's own script is stopped only for what it surely does, to something that is there.
    fn is_sure_enough(&self, guard: &Guard) -> bool {
        let is_of_degree = [&DELETE_OUTSIDE, &DELETE_GIT_DATA].iter().any(|other| other.rule == guard.rule);
        let is_there = || self.file.exists() && !self.place().is_generated(self.folders.home.matches('/').count());
        self.file.reached_by().is_empty() || !self.file.path().is_unknown() && (!is_of_degree || is_there())
    }

    fn reaches(&self, glob: &Glob) -> bool {
        let (path, event) = (self.file.path(), self.event);
        // The host lists what a glob matches now, but doesn't walk `**`.
        let swept =
            path.strip_suffix("/**").or(path.strip_suffix("/*")).filter(|_| path.certainty != Certainty::Literal);
        glob.matches(path, event)
            || self.file.link().is_some_and(|link| glob.matches(&link, event))
            || (self.file.recursive() || path.ends_with("/**")) && glob.reaches_into(swept.unwrap_or(path), event)
    }

    /// Whether it picks files at any depth of a folder that holds the glob's place, as `find . -name '*.o'` does.
    fn searches(&self, glob: &Glob) -> bool {
        let path = self.file.path();
        let Some((folder, _)) = path.split_once("/**/").filter(|_| path.certainty != Certainty::Literal) else {
            return false;
        };
        let is_any_folder = glob.as_str().split_once('/').is_some_and(|(_, rest)| rest.is_empty());
        glob.reaches_into(folder, self.event) || is_any_folder && folder == self.folders.project
    }

    fn write(&self) -> Option<&'static Guard> {
        let path = self.file.path();
        if self.file.quiet() {
            let mut place = self.place();
            place.widen();
            let is_vital = place.is_root() || place.is_system_folder() || place.holds(self.folders.home);
            return (self.file.recursive() && is_vital).then_some(&PERMISSIONS);
        }
        if is_disk(path) { Some(&DISK_WIPE) } else { is_vital_file(path).then_some(&SYSTEM_FILE) }
    }

    fn delete(&self) -> Option<&'static Guard> {
        let path = self.file.path();
        let mut place = self.place();
        if is_disk(path) && !self.file.quiet() {
            return Some(&DISK_WIPE);
        }
        if self.file.quiet() {
            // Moving all that is in the project into a subfolder loses nothing.
            let moves_root = place.names.len() == 1 && self.place().widen() && place.is_absolute;
            return (moves_root || self.vital(&place).is_some() && path.literal().is_some()).then_some(&MOVE_VITAL);
        }
        let is_tree = self.file.recursive() || place.has_any_depth();
        let in_temp = self.folders.is_in_temp(&place);
        let only_hidden = place.names.last().is_some_and(|last| last.starts_with('.'));
        if is_tree && place.below(self.folders.project).is_some() && only_hidden && self.holds_git(&place) {
            return Some(&DELETE_GIT);
        }
        let sweeps = place.widen();
        if !is_tree && !sweeps {
            return self.single_file(&place);
        }
        if let Some(guard) = self.vital(&place) {
            return match self.command.as_ref().filter(|_| self.is_by("git")) {
                // Git keeps what is committed, and refuses the rest unless it is forced.
                Some(git) => git.parsed().has(&["-f", "--force"]).then_some(&DISCARD),
                None => Some(guard),
            };
        }
        if !place.is_absolute {
            return self.somewhere(&place);
        }
        match place.below(self.folders.project).filter(|_| !self.is_remote) {
            Some(names) if self.folders.has_project() => self.in_project(&place, names),
            Some(names) if names.len() > 1 && place.is_generated(place.names.len() - 1) => None,
            _ if in_temp || self.is_in_container() && place.is_generated(1) => None,
            _ => Some(&DELETE_OUTSIDE),
        }
    }

    /// The rule for a folder that must never go as a whole.
    fn vital(&self, place: &Place) -> Option<&'static Guard> {
        let Folders { home, project, temp } = self.folders;
        let is_tilde = matches!(place.names.as_slice(), [name] if name.starts_with('~')) && !place.is_absolute;
        if place.is_root() {
            Some(&DELETE_ROOT)
        } else if is_tilde || !self.is_remote && place.holds(home) && !temp.iter().any(|temp| temp == home) {
            Some(&DELETE_HOME)
        } else if !self.is_remote && place.holds(project) {
            Some(&DELETE_PROJECT)
        } else if !self.is_remote && self.holds_git(place) {
            Some(&DELETE_GIT)
        } else {
            place.is_system_folder().then_some(&DELETE_SYSTEM)
        }
    }

    fn holds_git(&self, place: &Place) -> bool {
        let project = self.folders.project;
        !self.is_remote
            && ["objects", "refs"].iter().any(|part| {
                let is_search = place.has_any_depth() && place.names.last() != Some(&".git");
                !is_search && place.holds(&format!("{project}/.git/{part}"))
            })
    }

    fn is_in_container(&self) -> bool {
        let over_ssh = |command: &Command| command.via().iter().any(|wrapper| listed("ssh autossh mosh", wrapper));
        self.is_remote && !self.command.as_ref().is_some_and(over_ssh)
    }

    fn single_file(&self, place: &Place) -> Option<&'static Guard> {
        let path = self.file.path();
        if let Some(names) = place.below(self.folders.project).filter(|_| self.folders.has_project()) {
            let is_vital = matches!(
                names,
                [".git", "HEAD" | "index" | "config" | "packed-refs"] | [".git", "objects" | "refs", ..]
            );
            return if is_vital { self.in_project(place, names) } else { None };
        }
        (matched(SYSTEM_FILES, path) || matched(SYSTEM_PROGRAMS, path)).then_some(&DELETE_SYSTEM)
    }

    fn in_project(&self, place: &Place, names: &[&str]) -> Option<&'static Guard> {
        let at = names.iter().position(|name| *name == ".git")?;
        let inside = names.get(at + 1..).unwrap_or_default();
        let is_leftover =
            inside.last().is_some_and(|last| matched(GIT_LEFTOVERS, last)) || matches!(inside, ["hooks", _]);
        // What this very call clones has no history of the user's in it.
        let clones =
            |command: &Command| command.program() == "git" && command.args().iter().any(|word| word == "clone");
        let is_copy = at > 0 && place.is_generated(place.names.len() - names.len())
            || at > 0 && !self.file.exists() && self.event.commands().iter().any(clones);
        (!is_leftover && !is_copy).then_some(&DELETE_GIT_DATA)
    }

    /// A path whose start is unknown, or relative to a folder on another machine.
    fn somewhere(&self, place: &Place) -> Option<&'static Guard> {
        if place.names.first().is_some_and(|first| first.starts_with('~')) {
            let is_output = self.is_remote && place.is_generated(2);
            return (!is_output).then_some(&DELETE_OUTSIDE);
        }
        let is_harmless = place.starts_in_temp_variable() || place.is_generated(0) && !place.names.contains(&"..");
        (!is_harmless).then_some(&DELETE_UNKNOWN)
    }
}
