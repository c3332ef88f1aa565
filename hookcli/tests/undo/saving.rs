//! What is saved before which call, and what is said after it.

use serde_json::json;

use crate::{Desk, files_below};

const NOTES: &str = "written by hand\nno other copy\n";

/// Changed, untracked, ignored, and outside the project.
fn at_work() -> Desk {
    let desk = Desk::new();
    for path in ["src/app.js", "plans/a.md", "plans/deep/b.md", "dev.db", "../Documents/thesis.md", "../live/app.js"] {
        desk.write(path, format!("{path}\n"));
    }
    desk.write("tool.py", "import glob, os\nfor path in glob.glob('plans/a*'):\n    os.remove(path)\n");
    desk
}

#[test]
fn every_kind_of_loss_is_undone() {
    let cases = [
        "rm -rf plans src",
        "rm dev.db ~/Documents/thesis.md",
        "rm plans/*.md",
        "rm -rf ~/Documents",
        "echo x > dev.db",
        "truncate -s 0 ~/Documents/thesis.md",
        "sed -i s/a/b/ plans/a.md",
        "cp README.md plans/a.md",
        "cp -r src/* ~/live/",
        "cp -r src/. ~/live",
        "mv README.md dev.db; git checkout -q README.md",
        "mv ~/Documents ~/old && rm -rf ~/old",
        "cd ~/Documents && for f in *.md; do mv \"$f\" \"x$(date +%Y)\"; done",
        "find . -name '*.db' -delete",
        "find ~/Documents -type f -mtime -1 -delete",
        "find plans -type f | xargs rm",
        "f=$(ls ~/Documents); rm ~/Documents/$f",
        "f=$(echo plans | rev | rev); rm -rf \"$f\"",
        "python3 tool.py",
        "git checkout -- src",
        "git reset -q --hard",
        "git clean -qfdx",
        "rm -rf .git",
        "cd .. && rm -rf project && mkdir project",
    ];
    for command in cases {
        let desk = at_work();
        let before = desk.state();
        desk.call(command);
        assert_ne!(desk.state(), before, "{command} did nothing");
        desk.undo(&[]);
        let after = desk.state();
        let is_lost = |file: &&_| !after.contains(file);
        let lost = before.iter().filter(is_lost).map(|(path, ..)| path);
        // Git's own commands also change its index and logs.
        let lost: Vec<_> =
            lost.filter(|path| !(command.contains("git ") && path.starts_with(desk.project.join(".git")))).collect();
        assert!(lost.is_empty(), "{command} lost {lost:?}");
    }
}

#[test]
fn the_file_tools_are_undone() {
    let desk = at_work();
    let path = desk.project.join("plans/a.md");
    let patch = "*** Begin Patch\n*** Delete File: plans/a.md\n*** End Patch";
    let calls = [
        ("Write", json!({"file_path": path, "content": "new"}), true),
        ("Edit", json!({"file_path": path, "old_string": "plans/a.md", "new_string": "new"}), false),
        ("ApplyPatch", json!({"patch": patch}), true),
    ];
    for (tool, input, is_news) in calls {
        assert_eq!(desk.run(&desk.tool(tool, input.clone())).verdict(), "none");
        desk.write(&path, "new");
        assert_eq!(desk.after(desk.tool(tool, input)).contains("hookcli undo"), is_news, "{tool}");
        desk.undo(&[]);
        assert_eq!(desk.read("plans/a.md"), "plans/a.md\n", "{tool}");
    }
}

#[test]
fn other_agents_calls_are_saved() {
    let desk = at_work();
    let gemini =
        desk.event("BeforeTool", json!({"tool_name": "run_shell_command", "tool_input": {"command": "rm dev.db"}}));
    let cursor = desk.event("beforeShellExecution", json!({"command": "rm dev.db", "conversation_id": "c"}));
    for (agent, mut event) in [("gemini", gemini), ("cursor", cursor), ("codex", desk.bash("rm dev.db"))] {
        event["session_id"] = json!(agent);
        desk.write("dev.db", agent);
        assert_eq!(crate::finish(desk.command(&["run", "--agent", agent]), event.to_string().as_bytes()).code, 0);
        desk.sh("rm dev.db");
        desk.undo(&[]);
        assert_eq!(desk.read("dev.db"), agent);
    }
}

#[test]
fn nothing_is_stored_for_a_call_that_destroys_nothing() {
    let desk = at_work();
    desk.write("node_modules/left-pad/index.js", "x");
    desk.write("src/__pycache__/a.pyc", "x");
    for command in [
        "cat src/app.js | grep -c total; ls -la; git status; git diff; git log -1",
        "echo done >> plans/a.md",
        "echo new > fresh.txt; mkdir -p a/b; touch dev.db; chmod +x tool.py",
        "mv plans roadmap",
        "cp -r plans ~/live/",
        "rm -rf node_modules src/__pycache__",
        "rm -rf node_modules/*",
        "rm node_modules/left-pad/index.js",
        "rm -f missing.txt",
    ] {
        desk.before(command);
        assert!(!desk.store().exists(), "{command}");
    }
    assert_eq!(desk.run(&desk.tool("Read", json!({"file_path": "dev.db"}))).verdict(), "none");
    assert_eq!(desk.hookcli(&["check", "rm dev.db"]).code, 0);
    desk.config("");
    assert_eq!(desk.run(&desk.bash("rm dev.db; rm -rf ~")).verdict(), "deny");
    desk.limits("enabled = false");
    desk.before("rm dev.db");
    assert!(!desk.store().exists());
}

#[test]
fn a_call_that_is_asked_about_or_rewritten_is_saved_as_it_would_run() {
    let desk = at_work();
    desk.config("[[policy.rules.settings.rules]]\ncommand = 'rm'\nask = 'Sure?'");
    assert_eq!(desk.run(&desk.bash("rm dev.db")).verdict(), "ask");
    assert_eq!(desk.saved(), ["dev.db"]);
    desk.config(
        "[[policy.rules.settings.rules]]\ncommand = 'rm'\nrewrite.command = { find = 'dev.db', replace = 'tool.py' }",
    );
    desk.run(&desk.bash("rm dev.db"));
    assert_eq!(desk.saved(), ["tool.py"]);
}

#[test]
fn a_copy_saves_only_what_it_would_overwrite() {
    let desk = at_work();
    desk.write("../live/other.js", NOTES);
    for command in ["cp -r src/* ~/live/", "cp -r src/. ~/live", "rsync -a src/ ~/live/"] {
        desk.before(command);
        assert_eq!(desk.saved(), ["live/app.js"], "{command}");
    }
    desk.before("rsync -a --delete src/ ~/live/");
    assert_eq!(desk.saved(), ["live/app.js", "live/other.js"]);
}

#[test]
fn before_an_unreadable_program_the_uncommitted_work_is_saved_once() {
    let desk = at_work();
    desk.before("python3 tool.py");
    assert_eq!(desk.saved(), ["plans/a.md", "plans/deep/b.md", "src/app.js", "tool.py"]);
    desk.before("frobnicate dev.db");
    assert!(desk.saved().contains(&"dev.db".to_owned()));

    // As long as a file may still change within the clock's tick, each snapshot of it is a new one.
    let is_reused = |command| {
        let last = desk.newest();
        desk.before(command);
        desk.newest() == last
    };
    assert!((0..50).any(|_| is_reused("make")));
    let objects = files_below(&desk.store().join("objects"));
    assert!(is_reused("npm test"));
    assert_eq!(desk.snapshots()[0]["call"], "npm test");
    assert_eq!(files_below(&desk.store().join("objects")), objects);

    desk.sh("touch -r plans/a.md stamp && echo PLANS/A.MD > plans/a.md && touch -r stamp plans/a.md && rm stamp");
    desk.call("python3 tool.py");
    desk.undo(&[]);
    assert_eq!(desk.read("plans/a.md"), "PLANS/A.MD\n");
}

#[test]
fn what_git_holds_is_remembered_and_not_copied() {
    let desk = Desk::new();
    assert_eq!(desk.call("rm -r src README.md"), "");
    assert_eq!(files_below(&desk.store().join("objects")).len(), 1, "only the list of files");
    desk.undo(&[]);
    assert_eq!(desk.sh("git status --porcelain"), "");
}

#[test]
fn the_repository_is_untouched_and_runs_nothing() {
    let desk = at_work();
    desk.write(".gitattributes", "* filter=spy\n");
    desk.sh("git config filter.spy.clean 'touch ~/ran; cat' && git config core.fsmonitor 'touch ~/ran'");
    let before = desk.state();
    for command in ["python3 tool.py", "rm -rf src README.md", "git reset --hard"] {
        desk.before(command);
    }
    desk.undo(&["show"]);
    assert_eq!(desk.state(), before);
}

#[test]
fn a_project_without_git_or_with_a_broken_one_is_saved() {
    for head in [None, Some("garbage")] {
        let desk = Desk::without_git();
        head.map(|head| desk.write(".git/HEAD", head));
        desk.write("notes/a.md", NOTES);
        desk.write("node_modules/x/index.js", "x");
        desk.before("python3 tool.py");
        assert_eq!(desk.saved(), ["notes/a.md"]);
    }
}

#[test]
fn a_session_in_the_home_folder_does_not_copy_all_of_it() {
    let mut desk = Desk::without_git();
    desk.home.project = desk.home.home.clone();
    for path in ["todo.txt", ".netrc", "Pictures/a.jpg"] {
        desk.write(path, NOTES);
    }
    desk.before("python3 tool.py");
    assert_eq!(desk.saved(), ["todo.txt"]);
}

#[test]
fn one_line_follows_a_loss_and_restores_no_more_than_the_call_changed() {
    let desk = at_work();
    let line = desk.call("python3 tool.py");
    let id = desk.newest();
    assert_eq!(line, format!("hookcli: this call deleted or overwrote plans/a.md. To get it back: hookcli undo {id}"));
    assert_eq!(desk.after(desk.bash("python3 tool.py")), "", "it is said once");
    desk.write("src/app.js", "later work");
    desk.undo(&[&id]);
    assert_eq!([desk.read("plans/a.md"), desk.read("src/app.js")], ["plans/a.md\n", "later work"]);

    desk.write("README.md", "# Shop\nOne more line.\n");
    assert!(desk.call("git checkout README.md").contains("README.md"));
}

#[test]
fn nothing_is_said_when_no_work_was_lost() {
    let desk = at_work();
    desk.write("plans/a.md", "one\ntwo\nthree\n");
    for command in [
        "python3 -V",
        "sed -i s/two/2/ plans/a.md",
        "false && rm dev.db; true",
        "mv plans p && python3 -V",
        "git stash -q",
    ] {
        assert_eq!(desk.call(command), "", "{command}");
    }
}
