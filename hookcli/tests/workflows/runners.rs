//! Small projects for the real test runners, which `.ci/tools/workflows.sh` installs.

use std::path::Path;

use serde_json::{Value, json};

use crate::recipes::recipe;
use crate::{Project, assert_mentions, assert_silent, objection};

pub fn tools() -> String {
    std::env::var("WORKFLOW_TOOLS").expect("source .ci/env.sh and .ci/tools/workflows.sh first")
}

/// With cargo itself rather than rustup's proxy, which would look for a toolchain in the scratch home.
pub fn search_path() -> String {
    let rust = Path::new(env!("CARGO")).parent().unwrap().display();
    let node = which::which("node").unwrap();
    format!("{}/venv/bin:{rust}:{}:/usr/local/bin:/usr/bin:/bin", tools(), node.parent().unwrap().display())
}

/// A source file whose test fails until `a - b` becomes `a + b`.
pub struct Source {
    pub path: &'static str,
    pub broken: &'static str,
    /// In the runner's output.
    pub complaint: &'static str,
}

impl Source {
    pub fn fixed(&self) -> String {
        self.broken.replace("a - b", "a + b")
    }
}

pub const PYTHON: Source =
    Source { path: "api/src/calc.py", broken: "def add(a, b):\n    return a - b\n", complaint: "assert -1 == 5" };
pub const TYPESCRIPT: Source = Source {
    path: "web/src/calc.ts",
    broken: "export const add = (a: number, b: number): number => a - b;\n",
    complaint: "expected -1 to be 5",
};
pub const RUST: Source = Source {
    path: "src/calc.rs",
    broken: "pub fn add(a: i32, b: i32) -> i32 { a - b }\n#[test]\nfn adds() { assert_eq!(add(2, 3), 5); }\n",
    complaint: "left: -1",
};

/// The rest of the three projects. `web` also needs a link to the tools' `node_modules`.
pub fn monorepo() -> Value {
    json!({
        ".gitignore": "target\nnode_modules\n__pycache__\n",
        "api/pyproject.toml": "[tool.pytest.ini_options]\npythonpath = ['src']\n",
        "api/tests/test_calc.py": "from calc import add\n\n\ndef test_add():\n    assert add(2, 3) == 5\n",
        "web/package.json": r#"{"type": "module", "devDependencies": {"vitest": "3"}}"#,
        "web/vitest.config.js": "export default {cacheDir: '../target/vite'};\n",
        "web/src/calc.test.tsx": "import {expect, test} from 'vitest';\nimport {add} from './calc';\n\
                                  test('adds', () => expect(add(2, 3)).toBe(5));\n",
        "Cargo.toml": "[package]\nname = 'calc'\nedition = '2021'\n[workspace]\n",
        "src/lib.rs": "pub mod calc;\n",
    })
}

#[test]
#[ignore = "needs ruff and pytest"]
fn ruff_formats_and_then_lints() {
    let project = Project::new(&recipe("Format, lint and test Python")).env("PATH", search_path());
    project.home.write("pyproject.toml", "[tool.ruff.lint]\nselect = ['F']\n");
    assert_mentions(&objection(&project.edit("a.py", "import os\nx=1\n")), &["`ruff check --no-fix a.py`", "F401"]);
    assert_eq!(project.read("a.py"), "import os\n\nx = 1\n");
    assert_silent(&project.edit("test_nothing_yet.py", "x = 1\n"));
}

#[test]
#[ignore = "needs Node and jest"]
fn jest_runs_the_related_test() {
    let project = Project::new(&recipe("Test TypeScript and JavaScript")).env("PATH", search_path());
    std::os::unix::fs::symlink(format!("{}/node_modules", tools()), project.home.project.join("node_modules")).unwrap();
    project.home.write("package.json", r#"{"devDependencies": {"jest": "30"}}"#);
    project.home.write("src/[id].test.js", "test('adds', () => expect(require('./[id]')(2, 3)).toBe(5));");
    project.home.write("src/other.test.js", "test('unrelated', () => expect(1).toBe(2));");
    assert_mentions(&objection(&project.edit("src/[id].js", "module.exports = (a, b) => a - b;")), &["Received: -1"]);
    assert_silent(&project.edit("src/[id].js", "module.exports = (a, b) => a + b;"));
}

#[test]
#[ignore = "needs Go"]
fn go_formats_and_tests_the_package() {
    let project =
        Project::new(&recipe("Format and test Go")).env("GOCACHE", concat!(env!("CARGO_TARGET_TMPDIR"), "/go"));
    project.home.write("go.mod", "module calc\n\ngo 1.19\n");
    let test = "package sum\nimport \"testing\"\nfunc TestAdd(t *testing.T) { if Add(2, 3) != 5 { t.Fatal(\"got\", Add(2, 3)) } }\n";
    project.home.write("sum/add_test.go", test);
    let source = "package sum\nfunc Add(a,b int) int {return a-b}\n";
    assert_mentions(&objection(&project.edit("sum/add.go", source)), &["got -1"]);
    assert_mentions(&project.read("sum/add.go"), &["{ return a - b }"]);
    assert_silent(&project.edit("sum/add.go", &source.replace("a-b", "a+b")));
}
