use std::fs;
use std::process::Command;
use std::time::Duration;

use super::*;

/// A repository with `a.txt` and `src/b.txt` committed on `main`.
pub(super) struct Project {
    _folder: tempfile::TempDir,
    pub root: PathBuf,
}

impl Project {
    pub fn new() -> Self {
        Self::made_with("")
    }

    fn made_with(options: &str) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let project = Self { root: crate::effects::real_path(folder.path()).join("project"), _folder: folder };
        project.write("a.txt src/b.txt", "one\n");
        project.write(".gitignore", "*.db\n/target\n/trees\n");
        project.git(&format!("init -b main {options}; add -A; commit -m first"));
        project
    }

    pub fn write(&self, names: &str, text: &str) {
        for path in names.split(' ').map(|name| self.root.join(name)) {
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        }
    }

    pub fn git(&self, commands: &str) {
        for command in commands.split(';') {
            let output = Command::new("git")
                .args(["-c", "user.name=dev", "-c", "user.email=dev@example.com", "-c", "protocol.file.allow=always"])
                .args(command.split_whitespace())
                .envs([("GIT_CONFIG_GLOBAL", "/dev/null"), ("GIT_CONFIG_NOSYSTEM", "1")])
                .current_dir(&self.root)
                .output()
                .unwrap();
            assert!(output.status.success(), "git {command}: {}", String::from_utf8_lossy(&output.stderr));
        }
    }

    fn list(&self, below: &str, include: Include) -> Vec<String> {
        let show =
            |entry: Entry| format!("{:?} {}", entry.status, entry.path.strip_prefix(&self.root).unwrap().display());
        work().files(&self.root.join(below), include).unwrap().into_iter().map(show).collect()
    }

    fn uncommitted(&self) -> Vec<String> {
        self.list("", Include::default())
    }
}

pub(super) fn work() -> Work {
    Work::until(Instant::now() + Duration::from_secs(120))
}

#[test]
fn files_are_told_apart() {
    for options in ["", "--object-format=sha256"] {
        let project = Project::made_with(options);
        assert!(project.uncommitted().is_empty());
        project.write("a.txt src/new.txt local.db", "two\n");
        let expected = ["Changed a.txt", "Ignored local.db", "Untracked src/new.txt"];
        assert_eq!(project.list("", Include { ignored: true, ..Include::default() }), expected);
        assert_eq!(project.list("src", Include { clean: true, ..Include::default() })[0], "Clean src/b.txt");
        let status = |name: &str| work().status(&project.root.join(name)).unwrap();
        let expected = [Status::Changed, Status::Clean, Status::Ignored, Status::Missing, Status::Changed];
        assert_eq!(["a.txt", "src/b.txt", "local.db", "a.txt/x", "src"].map(status), expected);
    }
}

#[test]
fn staged_and_hidden_edits_are_changes() {
    for hide in ["add src/b.txt", "update-index --assume-unchanged src/b.txt", "update-index --skip-worktree src/b.txt"]
    {
        let project = Project::new();
        project.write("src/b.txt", "two\n");
        project.git(hide);
        assert_eq!(project.uncommitted(), ["Changed src/b.txt"], "{hide}");
    }
}

#[test]
fn every_form_of_index_is_read() {
    for form in ["update-index --index-version 4", "update-index --split-index", "sparse-checkout set --sparse-index x"]
    {
        let project = Project::new();
        project.git(form);
        project.write("a.txt", "two\n");
        assert_eq!(project.uncommitted(), ["Changed a.txt"], "{form}");
    }
}

#[test]
fn a_file_written_again_with_the_same_bytes_is_clean() {
    let project = Project::new();
    project.write("a.txt", "one\n");
    assert!(project.uncommitted().is_empty());
}

#[test]
fn a_blob_is_given_only_for_the_very_bytes() {
    let project = Project::new();
    let path = project.root.join("a.txt");
    assert_eq!(read_blob(&work().blob_of(&path).unwrap().unwrap()).unwrap(), b"one\n");

    fs::remove_file(&path).unwrap();
    project.git("config core.autocrlf true; checkout a.txt");
    project.write("a.txt", "one\r\n");
    assert_eq!((work().status(&path), work().blob_of(&path)), (Ok(Status::Clean), Ok(None)));

    project.write("a.txt", "two\n");
    project.git("add a.txt");
    assert_eq!(work().blob_of(&path), Ok(None));
}

#[test]
fn worktrees_and_submodules_answer_for_their_own_files() {
    let (project, library) = (Project::new(), Project::new());
    project.git(&format!("submodule add {} lib; commit -m lib; worktree add trees/topic", library.root.display()));
    project.write("lib/a.txt trees/topic/a.txt", "two\n");
    assert_eq!(project.uncommitted(), ["Changed lib/a.txt"]);
    assert_eq!(project.list("trees/topic", Include::default()), ["Changed trees/topic/a.txt"]);
    assert_eq!(disk::root_of(&project.root.join("lib/src/b.txt")), Some(&*project.root.join("lib")));
    let blob = work().blob_of(&project.root.join("trees/topic/src/b.txt")).unwrap().unwrap();
    assert_eq!(blob.git_dir, project.root.join(".git"));
}

#[test]
fn what_is_rebuilt_is_left_out_unless_it_may_be_source() {
    let project = Project::new();
    project.write("Cargo.toml package.json target/kept.txt", "");
    project.git("add -f .; commit -m more");
    project.write("node_modules/x/i.js target/debug/app target/kept.txt env/pyvenv.cfg m.pyc build/icon.svg", "new");
    let everything = Include { ignored: true, ..Include::default() };
    assert_eq!(project.list("", everything), ["Untracked build/icon.svg", "Changed target/kept.txt"]);
    assert!(project.list("node_modules/x", everything).is_empty());
    assert_eq!(project.list("node_modules", Include { rebuilt: true, ..everything }).len(), 1);
}

#[test]
fn without_git_or_a_commit_everything_is_work() {
    let project = Project::new();
    fs::remove_dir_all(project.root.join(".git")).unwrap();
    assert_eq!(disk::root_of(&project.root), None);
    assert_eq!(project.uncommitted(), ["Untracked .gitignore", "Untracked a.txt", "Untracked src/b.txt"]);
    project.git("init; add a.txt");
    assert_eq!(project.uncommitted(), ["Untracked .gitignore", "Changed a.txt", "Untracked src/b.txt"]);
}

#[test]
fn damage_and_lateness_are_unknown() {
    let project = Project::new();
    let path = project.root.join("a.txt");
    assert_eq!(Work::until(Instant::now() - Duration::from_secs(1)).status(&path), Err(Unknown::late()));
    project.write(".git/index", "DIRC, and then nothing that an index would hold");
    assert!(work().status(&path).is_err());
}

#[cfg(unix)]
#[test]
fn modes_and_symlinks_count() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let project = Project::new();
    symlink("src", project.root.join("link")).unwrap();
    project.git("add link; commit -m link");
    assert_eq!(read_blob(&work().blob_of(&project.root.join("link")).unwrap().unwrap()).unwrap(), b"src");
    assert_eq!(work().status(&project.root.join("link/b.txt")), Ok(Status::Clean));
    fs::set_permissions(project.root.join("a.txt"), fs::Permissions::from_mode(0o755)).unwrap();
    assert_eq!(project.uncommitted(), ["Changed a.txt"]);
    project.git("config core.fileMode false");
    assert!(project.uncommitted().is_empty());
}

#[cfg(unix)]
#[test]
fn a_read_that_never_returns_is_unknown() {
    let project = Project::new();
    fs::remove_file(project.root.join(".git/index")).unwrap();
    assert!(Command::new("mkfifo").arg(project.root.join(".git/index")).status().unwrap().success());
    assert_eq!(Work::until(Instant::now() + Duration::from_millis(200)).status(&project.root), Err(Unknown::late()));
}

#[test]
fn nothing_is_run_and_nothing_is_written() {
    let project = Project::new();
    let mark = format!("touch {}", project.root.join("ran").display());
    project.write(".gitattributes", "* filter=mark\n");
    let config = fs::read_to_string(project.root.join(".git/config")).unwrap();
    project.write(".git/config", &format!("{config}[core]\nfsmonitor = {mark}\n[filter \"mark\"]\nclean = {mark}\n"));
    project.write("a.txt", "two\n");
    let inside = || {
        let entries = work().files(&project.root.join(".git"), Include::default()).unwrap();
        entries.into_iter().map(|entry| (entry.path, entry.metadata.modified().unwrap())).collect::<Vec<_>>()
    };
    let before = inside();
    assert_eq!(project.uncommitted(), ["Untracked .gitattributes", "Changed a.txt"]);
    assert!(!before.is_empty() && before == inside() && !project.root.join("ran").exists());
}
