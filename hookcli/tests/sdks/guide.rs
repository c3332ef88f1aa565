//! The authoring guide, followed to the letter in an empty folder.

use crate::support::Home;
use crate::{ROOT, assert_says, toolchains};

/// The first fenced block of a language in a section of the guide.
fn block(heading: &str, language: &str) -> String {
    let guide = std::fs::read_to_string(format!("{ROOT}/docs/authoring.md")).unwrap();
    let section = guide.split_once(&format!("\n## {heading}\n")).unwrap().1;
    section.split_once(&format!("```{language}\n")).unwrap().1.split_once("```").unwrap().0.into()
}

fn assert_guards_prod(home: &Home) {
    let check = |command| home.hookcli(&["check", command]);
    assert_says(&check("sudo bash -c 'kubectl delete pod web --namespace=prod'"), 2, &["release pipeline"]);
    assert_says(&check("kubectl -n staging get pods"), 0, &["no objection"]);
}

fn follow(heading: &str) {
    // Outside the checkout, so that no workspace or node_modules above it can help.
    let (home, folder) = (Home::new(), tempfile::tempdir().unwrap());
    let script = format!("cd '{}'\n{}", folder.path().display(), block(heading, "sh"));
    assert_says(&toolchains::shell(&home, &script), 0, &["5 passed, 0 failed", "Added `no-prod`"]);
    assert_guards_prod(&home);
}

#[test]
#[ignore = "needs Python and PyPI"]
fn one_file() {
    let home = Home::new();
    let source = block("One file", "python");
    assert_eq!(source, std::fs::read_to_string(format!("{ROOT}/plugins/examples/no_prod.py")).unwrap());
    home.write("no_prod.py", source);
    let script = format!("PATH=${{PATH//\"$PYTHON_TOOLS\"/}}\n{}", block("One file", "sh"));
    assert_says(&toolchains::shell(&home, &script), 2, &["release pipeline"]);
    assert_guards_prod(&home);
}

#[test]
#[ignore = "needs Python and PyPI"]
fn python() {
    follow("Python");
}

#[test]
#[ignore = "needs Node.js and npm"]
fn javascript() {
    follow("JavaScript and TypeScript");
}

#[test]
#[ignore = "needs Go"]
fn go() {
    follow("Go");
}

#[test]
#[ignore = "needs Rust's WebAssembly target"]
fn rust() {
    follow("Rust");
}

#[test]
#[ignore = "needs clang"]
fn c() {
    follow("C");
}

#[test]
#[ignore = "needs Rust's WebAssembly target"]
fn the_examples_pass_their_cases() {
    for name in ["dependency-gate", "network-allow-list", "session-budget", "wait-for-ci"] {
        let component = toolchains::build(&format!("examples/{name}/{}.rs", name.replace('-', "_")));
        let cases = format!("{ROOT}/plugins/examples/{name}/cases.toml");
        assert_says(
            &Home::new().hookcli(&["policy", "test", component.to_str().unwrap(), "--cases", &cases]),
            0,
            &[" 0 failed"],
        );
    }
}
