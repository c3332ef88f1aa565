//! Every rule, with what the model should do instead. Users write the ids in their config, so they never change.

use hookpolicy::Rule;

pub(crate) struct Guard {
    /// Its summary completes "This would…".
    pub rule: Rule,
    pub instead: &'static str,
}

impl Guard {
    pub fn why(&self) -> &'static str {
        match self.rule.id.split('.').next().unwrap_or_default() {
            "delete" | "files" => {
                "One wrong or empty word in a path is enough, and a snapshot can't hold all that such a call may take."
            }
            "git" => {
                "Work that no other commit or remote holds would be gone, and others may have built on what is rewritten."
            }
            "database" | "db" => {
                "The data is outside the project, so neither git nor `hookcli undo` can bring it back."
            }
            "download" => "Code that nobody has read would run with your rights.",
            "call" | "shell" => "What can't be read could do anything that the other rules stop.",
            _ => "It acts beyond the project's files, where neither git nor `hookcli undo` can take it back.",
        }
    }
}

macro_rules! guards {
    ($($name:ident: $level:ident $id:literal, $summary:literal, $instead:literal;)*) => {
        $(pub(crate) static $name: Guard = Guard { rule: Rule::$level($id, $summary), instead: $instead };)*
        pub(crate) static ALL: &[&Guard] = &[$(&$name),*];
    };
}

guards! {
    DELETE_ROOT: deny "delete.root", "delete the whole file system",
        "Name the exact folder in the project that should go, and check that no variable in the path is empty.";
    DELETE_HOME: deny "delete.home", "delete the home folder",
        "Name the exact folder in the project that should go.";
    DELETE_SYSTEM: deny "delete.system", "delete a system folder or a file that the system needs",
        "Remove software with its package manager, or ask the user to do this.";
    DELETE_PROJECT: deny "delete.project", "delete the whole project",
        "Name the files or subfolders that should go, such as the build output.";
    DELETE_GIT: deny "delete.git", "delete the project's git history",
        "Change the repository with git commands. If it must be started afresh, ask the user to do that.";
    DELETE_GIT_DATA: ask "delete.git-data", "delete part of a repository's own data, or a nested repository",
        "Use the git command for the job, such as `git worktree prune` or `git submodule deinit`.";
    DELETE_OUTSIDE: ask "delete.outside-project", "delete a folder or many files outside the project",
        "Keep deletes to the project and the temp folder, or have the user confirm this one.";
    DELETE_UNKNOWN: ask "delete.unknown-path", "delete a folder whose path is only known at run time",
        "Print the path first, then delete it by its literal name.";
    DELETE_PROTECTED: deny "delete.protected", "remove a path that the user listed under `never-delete`",
        "Leave it in place, and delete other files by name.";
    DELETE_MAYBE_PROTECTED: ask "delete.maybe-protected", "delete what a search finds where a `never-delete` path may be among it",
        "Search only the folders that need cleaning.";
    MOVE_VITAL: ask "files.move-vital", "move away home, the project, its `.git` or a system folder",
        "Copy it instead, or move only the files that need to go.";
    PERMISSIONS: ask "files.permissions", "change the owner or mode of everything in home or a system folder",
        "Change only the files that need it.";
    SYSTEM_FILE: ask "files.system-file", "overwrite a file that the system needs to boot or log in",
        "Use the system's own tool for the change, or ask the user to make it.";
    DISK_WIPE: deny "disk.wipe", "overwrite or format a disk",
        "Work on an image file instead, or give the user the command to run.";
    DISK_LAYOUT: ask "disk.layout", "change a partition table or remove a storage volume",
        "List the layout first, and have the user confirm the device.";
    FORCE_PUSH: deny "git.force-push", "rewrite or delete the default branch or a protected one on the remote",
        "Push to another branch and open a pull request, or undo commits with `git revert`.";
    FORCE_PUSH_TOPIC: deny "git.force-push-topic", "overwrite a remote branch without checking for others' commits",
        "Use `git push --force-with-lease` instead.";
    FORCE_PUSH_UNKNOWN: ask "git.force-push-unknown", "rewrite a remote branch whose name is only known at run time",
        "Name the branch: `git push --force-with-lease origin BRANCH`.";
    PUSH_DELETE: ask "git.push-delete", "delete branches or tags on the remote",
        "Leave them, or have the user confirm that they are merged.";
    RESET_HARD: ask "git.reset-hard", "discard all uncommitted changes",
        "Save them with `git stash` first, or use `git reset --keep` or `--soft`.";
    CLEAN: ask "git.clean", "delete untracked files for good",
        "List them with `git clean -n` and delete the ones you made by name, or use `git stash -u`.";
    DISCARD: ask "git.discard", "overwrite uncommitted changes in the work tree",
        "Save them with `git stash push -- PATH`, or undo your own edit by editing the file.";
    STASH_DROP: ask "git.stash-drop", "delete stashed work",
        "Leave the stash, or use `git stash pop`, which drops an entry once it is applied.";
    BRANCH_DELETE: ask "git.branch-delete", "delete a branch even if it isn't merged",
        "Use `git branch -d`, which refuses to lose commits.";
    WORKTREE_REMOVE: ask "git.worktree-remove", "remove a worktree or submodule with its uncommitted changes",
        "Commit or stash the changes, then remove it without forcing.";
    HISTORY: ask "git.history", "rewrite all history or erase the means to recover it",
        "Work on a fresh clone, or have the user confirm.";
    FORGE_DELETE: ask "git.forge-delete", "delete a hosted repository, release or ref",
        "Archive it instead, or have the user confirm.";
    DATABASE_DROP: ask "database.drop", "drop or empty a database or something in it",
        "Write it as a migration for the user to review, or take a backup and have the user confirm.";
    DATABASE_DELETE_ALL: ask "database.delete-all", "delete every row of a table",
        "Add a condition that selects only the rows that should go.";
    DATABASE_UPDATE_ALL: ask "database.update-all", "change every row of a table",
        "Add a condition that selects only the rows that should change.";
    KUBERNETES: ask "kubernetes.delete", "delete resources or releases from a cluster, or the cluster itself",
        "Show what would go with `--dry-run`, and have the user confirm the context and namespace.";
    INFRASTRUCTURE: ask "infrastructure.destroy", "destroy managed infrastructure or its state",
        "Show the plan first, such as `terraform plan -destroy`, and have the user confirm.";
    CONTAINER_PRUNE: ask "container.prune", "delete all unused containers and images",
        "Remove the ones you made by name.";
    CONTAINER_VOLUME: ask "container.volume", "delete container volumes and their data",
        "Stop or remove the containers and keep their volumes, as `docker compose down` does.";
    CLOUD_DELETE: ask "cloud.delete", "delete cloud resources or stored objects in bulk",
        "List what would go, and have the user confirm the account and the names.";
    MAKE_PUBLIC: ask "git.make-public", "make a repository public",
        "Keep it private, and have the user confirm that its whole history may be seen.";
    PUBLISH: ask "package.publish", "publish or withdraw a package, which can't be taken back",
        "Check it with `--dry-run`, and have the user confirm the version.";
    CRONTAB: ask "system.crontab", "delete or replace all of the user's scheduled jobs",
        "Read them with `crontab -l`, and install a copy with only your change.";
    SHUTDOWN: ask "system.shutdown", "shut down or restart the machine",
        "Restart only the service that needs it, or leave this to the user.";
    KILL_ALL: ask "system.kill-all", "end all of a user's processes",
        "End the ones that you started, by their ids.";
    REVERSE_SHELL: deny "system.reverse-shell", "give a shell on this machine to whoever is at the other end",
        "Run the commands here, or leave remote access to the user.";
    DOWNLOAD: deny "download.run", "run downloaded code that nobody has read",
        "Save it to a file and read it, then run it in a separate step; or install from a package manager.";
    UNREADABLE: ask "shell.unreadable", "run something that could not be analysed",
        "Fix the syntax, or split it into simpler calls.";
}
