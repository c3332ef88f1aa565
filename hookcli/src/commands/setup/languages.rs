//! Each language's packages, and the tools that their own files say they use.

use serde_json::{Value, json};

use super::proposal::Proposal;
use super::tree::{Tree, is_within};

const PYTHON_FILES: &[&str] = &[
    "pyproject.toml",
    "setup.cfg",
    "tox.ini",
    "pytest.ini",
    "requirements.txt",
    "requirements-dev.txt",
    "requirements/dev.txt",
    "Pipfile",
    ".pre-commit-config.yaml",
    "Makefile",
    "justfile",
    "noxfile.py",
];
const SCRIPTS: &[&str] = &["js", "jsx", "mjs", "cjs", "ts", "tsx", "mts", "cts"];
/// Each package manager, its lockfile, how it adds a package, and what it would take for its own work.
const NODE_MANAGERS: &[Manager] = &[
    ("pnpm", "pnpm-lock.yaml", "pnpm add", "pnpm install|i|add|remove|update"),
    ("yarn", "yarn.lock", "yarn add", "yarn install|add|remove|upgrade"),
    ("bun", "bun.lock", "bun add", "bun install|i|add|remove|update"),
    ("bun", "bun.lockb", "bun add", "bun install|i|add|remove|update"),
    ("npm", "package-lock.json", "npm install", "npm install|i|ci|add|uninstall|update"),
];
const PYTHON_MANAGERS: &[Manager] = &[
    ("uv", "uv.lock", "uv add", "uv add|sync|lock"),
    ("poetry", "poetry.lock", "poetry add", "poetry add|install|lock"),
    ("pdm", "pdm.lock", "pdm add", "pdm add|install|lock"),
    ("pipenv", "Pipfile.lock", "pipenv install", "pipenv install|lock"),
    ("pip", "", "", "pip install"),
];

type Manager = (&'static str, &'static str, &'static str, &'static str);

pub fn survey(tree: &Tree, proposal: &mut Proposal) {
    python(tree, proposal);
    javascript(tree, proposal);
    rust(tree, proposal);
    go(tree, proposal);
    package_manager(tree, "python", PYTHON_MANAGERS, proposal);
    package_manager(tree, "node", NODE_MANAGERS, proposal);
    proposal.has_lockfile |= !tree.folders_with(&["Cargo.lock", "go.sum"]).is_empty();
}

/// Whether it stands there as a word of its own, outside a comment.
fn mentions(text: &str, name: &str) -> bool {
    let code = text.lines().filter(|line| !line.trim_start().starts_with('#'));
    code.flat_map(|line| line.split(|c: char| !c.is_alphanumeric() && c != '-')).any(|word| word == name)
}

fn python(tree: &Tree, proposal: &mut Proposal) {
    let mut packages = tree.folders_with(&["pyproject.toml", "setup.py", "setup.cfg", "pytest.ini", "Pipfile"]);
    let loose = tree.folders_with(&["requirements.txt"]).into_iter();
    let loose: Vec<_> =
        loose.filter(|it| !packages.iter().any(|outer| is_within(it, outer)) && !it.ends_with("docs")).collect();
    packages.extend(loose);
    for &folder in &packages {
        let said = tree.texts_upwards(folder, PYTHON_FILES);
        let ruff_settings = tree.texts_upwards(folder, &["ruff.toml", ".ruff.toml"]);
        let has_ruff =
            mentions(&said, "ruff") || ["ruff.toml", ".ruff.toml"].iter().any(|it| tree.has_at_or_above(folder, it));
        // isort has a `profile = "black"`, which is no sign of Black itself.
        let has_black = said.lines().any(|line| mentions(line, "black") && !line.contains("profile"));
        let ruff_formats = ["ruff.format", "ruff-format", "ruff format"].iter().any(|it| said.contains(it))
            || ruff_settings.contains("[format]");
        let has_flake8 = !has_ruff && (mentions(&said, "flake8") || tree.has_at_or_above(folder, ".flake8"));

        let mut tools = Vec::new();
        let checks = [
            (has_black && !ruff_formats, "black", "black --quiet {file}"),
            (has_ruff && (ruff_formats || !has_black), "ruff format", "ruff format --quiet --force-exclude {file}"),
            // A project's `fix = true` would take out an import that the next edit was going to use.
            (has_ruff, "ruff check", "ruff check --no-fix --quiet --force-exclude {file}"),
            (has_flake8, "flake8", "flake8 {file}"),
        ];
        for (_, name, line) in checks.into_iter().filter(|(is_used, ..)| *is_used) {
            proposal.after_edit(folder, &["py", "pyi"], line);
            tools.push(name);
        }

        let is_own =
            |file: &&String| !packages.iter().any(|inner| inner.len() > folder.len() && is_within(file, inner));
        let mut names = tree
            .files
            .iter()
            .filter(|file| is_within(file, folder))
            .filter(is_own)
            .filter_map(|file| file.rsplit('/').next());
        if names.any(|name| name.ends_with(".py") && (name.starts_with("test") || name.ends_with("_test.py"))) {
            let (name, line) = match () {
                () if !mentions(&said, "pytest") && tree.names_in(folder).any(|it| it == "manage.py") => {
                    ("Django's tests", "python3 manage.py test")
                }
                () if !mentions(&said, "pytest") && mentions(&said, "unittest") => ("unittest", "python3 -m unittest"),
                () => ("pytest", "pytest -q"),
            };
            proposal.at_stop(folder, line);
            tools.push(name);
        }
        proposal.note("Python", folder, &tools);
    }
}

fn javascript(tree: &Tree, proposal: &mut Proposal) {
    let mut tested_workspaces: Vec<&str> = Vec::new();
    for folder in tree.folders_with(&["package.json"]) {
        let package: Value = match serde_json::from_str(&tree.text(folder, "package.json")) {
            Ok(package) => package,
            Err(error) => {
                proposal.note("JavaScript", folder, &[&format!("its package.json can't be read ({error})")]);
                continue;
            }
        };
        let uses = |name: &str| {
            ["devDependencies", "dependencies"]
                .iter()
                .any(|key| package.get(key).is_some_and(|it| it.get(name).is_some()))
        };
        let mut tools = Vec::new();
        let checks = [
            ("@biomejs/biome", "biome check --write --no-errors-on-unmatched {file}"),
            ("prettier", "prettier --write --log-level=warn {file}"),
            ("eslint", "eslint --quiet {file}"),
            ("oxlint", "oxlint --quiet {file}"),
            ("xo", "xo --quiet {file}"),
        ];
        for (name, line) in checks.into_iter().filter(|(name, _)| uses(name)) {
            proposal.after_edit(folder, SCRIPTS, line);
            tools.push(name);
        }

        if uses("standard") {
            proposal.after_edit(folder, &["js", "jsx", "mjs", "cjs"], "standard {file}");
            tools.push("standard");
        }

        let declared = package.get("packageManager").and_then(Value::as_str).unwrap_or_default();
        let is_used =
            |(name, lockfile, ..): &&Manager| declared.starts_with(name) || tree.has_at_or_above(folder, lockfile);
        let manager = NODE_MANAGERS.iter().find(is_used).map_or("npm", |(name, ..)| name);
        let test = package
            .pointer("/scripts/test")
            .and_then(Value::as_str)
            .filter(|script| !script.contains("no test specified"));
        if test.is_some() && !tested_workspaces.iter().any(|root| is_within(folder, root)) {
            // Without a terminal and with CI set, no runner waits for changes.
            proposal.at_stop(folder, &format!("env CI=1 {manager} run test"));
            if package.get("workspaces").is_some() || !tree.text(folder, "pnpm-workspace.yaml").is_empty() {
                tested_workspaces.push(folder);
            }
        }
        tools.extend(test.map(|_| "its test script"));
        proposal.note(
            if tree.has_at_or_above(folder, "tsconfig.json") { "TypeScript" } else { "JavaScript" },
            folder,
            &tools,
        );
    }
}

fn rust(tree: &Tree, proposal: &mut Proposal) {
    let mut workspaces: Vec<&str> = Vec::new();
    for folder in tree.folders_with(&["Cargo.toml"]) {
        let manifest: Value = toml::from_str(&tree.text(folder, "Cargo.toml")).unwrap_or_default();
        let is_workspace = manifest.get("workspace").is_some();
        if !is_workspace && workspaces.iter().any(|root| is_within(folder, root)) {
            continue;
        }
        workspaces.extend(is_workspace.then_some(folder));
        // Cargo knows the edition, which rustfmt by itself doesn't. It runs in the file's own package.
        proposal.after_edit(folder, &["rs"], "cargo fmt");
        proposal
            .at_stop(folder, if is_workspace { "cargo clippy --quiet --workspace" } else { "cargo clippy --quiet" });
        proposal.at_stop(folder, if is_workspace { "cargo test --quiet --workspace" } else { "cargo test --quiet" });
        proposal.note("Rust", folder, &["cargo fmt", "clippy", "cargo test"]);
    }
}

fn go(tree: &Tree, proposal: &mut Proposal) {
    for folder in tree.folders_with(&["go.mod"]) {
        proposal.after_edit(folder, &["go"], "gofmt -w {file}");
        proposal.after_edit(folder, &["go"], "go vet ./{dir}");
        proposal.at_stop(folder, "go test ./...");
        proposal.note("Go", folder, &["gofmt", "go vet", "go test"]);
    }
}

/// A rule against the others, where all of the language's lockfiles are one manager's.
fn package_manager(tree: &Tree, language: &str, managers: &[Manager], proposal: &mut Proposal) {
    let mut used: Vec<_> =
        managers.iter().filter(|(_, lockfile, ..)| !tree.folders_with(&[lockfile]).is_empty()).collect();
    used.dedup_by_key(|(name, ..)| name);
    proposal.has_lockfile |= !used.is_empty();
    let [(name, lockfile, adds, _)] = used[..] else { return };
    let mut others: Vec<_> =
        managers.iter().filter(|(other, ..)| other != name).map(|(.., commands)| commands).collect();
    others.dedup();
    proposal.found.push(format!("{lockfile}: packages come from {name}"));
    proposal.rule(json!({
        "id": format!("{language}-packages-by-{name}"),
        "command": others,
        "unless": {"args": ["-g", "--global"]},
        "deny": format!("This project uses {name}. To add a package: {adds} NAME"),
    }));
}
