//! Where a call happens: its folder, project, repository and branch.

use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use super::paths;

/// Git's pointer files are a line long; a bigger one is not worth reading.
const MAX_POINTER_BYTES: u64 = 4096;
const MAX_PACKED_REFS_BYTES: u64 = 16 << 20;
const USUAL_DEFAULT_BRANCHES: [&str; 3] = ["main", "master", "trunk"];

/// The surroundings of one event. Finding them reads a few files under `.git` and never runs git.
#[derive(Debug, Clone)]
pub struct Workspace {
    cwd: PathBuf,
    home: PathBuf,
    project: PathBuf,
    repository: PathBuf,
    git: Option<GitDirs>,
    branch: OnceLock<Option<String>>,
    default_branch: OnceLock<Option<String>>,
    case_insensitive: OnceLock<bool>,
}

#[derive(Debug, Clone)]
struct GitDirs {
    /// Holds this worktree's `HEAD`.
    own: PathBuf,
    /// Holds the refs that all worktrees share.
    common: PathBuf,
}

impl Workspace {
    /// Looks around `cwd`. `session_dir` is where the agent's session began, and stands in for an empty `cwd`.
    /// Folders that don't exist are taken as written.
    pub fn discover(cwd: &Path, session_dir: Option<&Path>, home: &Path) -> Self {
        let cwd =
            if cwd.is_absolute() { paths::real(cwd) } else { paths::real(&session_dir.unwrap_or(home).join(cwd)) };
        let (project, git) = match cwd.ancestors().find_map(|folder| Some((folder, GitDirs::of(folder)?))) {
            Some((folder, git)) => (folder.to_owned(), Some(git)),
            None => (session_dir.map_or_else(|| cwd.clone(), paths::real), None),
        };
        let repository = git.as_ref().and_then(|git| git.main_worktree(&project)).unwrap_or_else(|| project.clone());
        Self {
            cwd,
            home: paths::real(home),
            project,
            repository,
            git,
            branch: OnceLock::new(),
            default_branch: OnceLock::new(),
            case_insensitive: OnceLock::new(),
        }
    }

    /// This project, for a call that starts elsewhere.
    pub(crate) fn with_cwd(self, cwd: &Path) -> Self {
        Self { cwd: cwd.to_owned(), ..self }
    }

    /// The folder that the call starts in, with symlinks resolved.
    pub fn cwd(&self) -> &Path {
        &self.cwd
    }

    /// The user's home folder, with symlinks resolved.
    pub fn home(&self) -> &Path {
        &self.home
    }

    /// The git worktree holding `cwd`, else the folder where the session began, else `cwd`.
    pub fn project(&self) -> &Path {
        &self.project
    }

    /// The same for all worktrees of one repository: its main worktree, or the repository itself if bare.
    /// A folder that only claims to be a worktree, without the repository agreeing, is its own.
    pub fn repository(&self) -> &Path {
        &self.repository
    }

    pub(super) fn git_config(&self) -> Option<PathBuf> {
        Some(self.git.as_ref()?.common.join("config"))
    }

    /// The branch that is checked out; none on a detached head or outside git.
    pub fn branch(&self) -> Option<&str> {
        self.branch.get_or_init(|| symbolic_ref(&self.git.as_ref()?.own.join("HEAD"), "refs/heads/")).as_deref()
    }

    /// The branch that `origin/HEAD` names, else the first of `main`, `master` and `trunk` that exists.
    pub fn default_branch(&self) -> Option<&str> {
        self.default_branch.get_or_init(|| self.git.as_ref()?.default_branch()).as_deref()
    }

    /// The system's folders for temporary files. `TMPDIR` is not consulted, since a project can set it.
    pub fn temp_dirs(&self) -> Vec<PathBuf> {
        if cfg!(windows) {
            return vec![self.home.join(r"AppData\Local\Temp"), PathBuf::from(r"C:\Windows\Temp")];
        }
        let own: &[&str] = if cfg!(target_os = "macos") {
            &["/private/tmp", "/private/var/tmp", "/private/var/folders"]
        } else {
            &["/dev/shm"]
        };
        ["/tmp", "/var/tmp"].iter().chain(own).map(PathBuf::from).collect()
    }

    /// Whether the project's file system takes `.ENV` for `.env`.
    pub fn case_insensitive(&self) -> bool {
        *self.case_insensitive.get_or_init(|| match self.git {
            Some(_) => same_file(&self.project.join(".git"), &self.project.join(".GIT")),
            None => cfg!(any(windows, target_os = "macos")),
        })
    }
}

impl GitDirs {
    fn of(folder: &Path) -> Option<Self> {
        let dot_git = folder.join(".git");
        if fs::metadata(&dot_git).ok()?.is_dir() {
            return Some(Self { own: dot_git.clone(), common: dot_git });
        }
        let own = paths::real(&folder.join(pointer(&dot_git)?.strip_prefix("gitdir:")?.trim()));
        let common = pointer(&own.join("commondir")).map_or_else(|| own.clone(), |path| paths::real(&own.join(path)));
        Some(Self { own, common })
    }

    /// Trust is keyed on the answer, so the repository must point back: anyone can write a `.git` file.
    fn main_worktree(&self, worktree: &Path) -> Option<PathBuf> {
        if self.own.parent()? != self.common.join("worktrees") {
            return None;
        }
        let registered = paths::real(&self.own.join(pointer(&self.own.join("gitdir"))?));
        if registered != worktree.join(".git") {
            return None;
        }
        if self.common.ends_with(".git") { self.common.parent().map(Path::to_owned) } else { Some(self.common.clone()) }
    }

    fn default_branch(&self) -> Option<String> {
        symbolic_ref(&self.common.join("refs/remotes/origin/HEAD"), "refs/remotes/origin/").or_else(|| {
            let packed = OnceLock::new();
            let exists = |name: &&str| {
                let reference = format!("refs/heads/{name}");
                self.common.join(&reference).is_file()
                    || packed
                        .get_or_init(|| read_capped(&self.common.join("packed-refs"), MAX_PACKED_REFS_BYTES))
                        .iter()
                        .flat_map(|text| text.lines())
                        .any(|line| line.split_once(' ').is_some_and(|(_, found)| found == reference))
            };
            USUAL_DEFAULT_BRANCHES.into_iter().find(exists).map(str::to_owned)
        })
    }
}

fn symbolic_ref(file: &Path, prefix: &str) -> Option<String> {
    Some(pointer(file)?.strip_prefix("ref:")?.trim().strip_prefix(prefix)?.to_owned())
}

fn pointer(file: &Path) -> Option<String> {
    Some(read_capped(file, MAX_POINTER_BYTES)?.trim().to_owned())
}

/// Regular files only: opening a FIFO would wait for ever.
fn read_capped(file: &Path, cap: u64) -> Option<String> {
    fs::metadata(file).ok().filter(fs::Metadata::is_file)?;
    std::io::read_to_string(fs::File::open(file).ok()?.take(cap)).ok()
}

#[cfg(unix)]
fn same_file(one: &Path, other: &Path) -> bool {
    use std::os::unix::fs::MetadataExt;
    let identity = |path| fs::symlink_metadata(path).ok().map(|found| (found.dev(), found.ino()));
    identity(other).is_some_and(|found| identity(one) == Some(found))
}

#[cfg(not(unix))]
fn same_file(_one: &Path, other: &Path) -> bool {
    other.exists()
}
