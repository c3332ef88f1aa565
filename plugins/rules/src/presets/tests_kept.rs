//! `no-weakening-tests`: counts the tests and the marks that skip them, before an edit and after.

use hookpolicy::{Access, Event, File, Result, Value, files};
use workflow::paths;

use super::{Found, listed};

const TEST_FILES: &str = "test_*.py *_test.py tests.py *.test.* *.spec.* *_test.go *_spec.rb *_test.rb *Test.java \
                          *Test.kt *Tests.cs *Test.php *_test.exs tests.rs";
const TEST_FOLDERS: &str = "test tests __tests__ spec";
const SOURCES: &str = "py js jsx ts tsx mjs cjs mts cts rs go rb java kt cs php exs";
/// How a line that defines a test starts.
const DEFINITIONS: &[&str] = &[
    "def test",
    "async def test",
    "it(",
    "it.",
    "it ",
    "test(",
    "test.",
    "test ",
    "xit(",
    "xtest(",
    "fit(",
    "#[test]",
    "#[tokio::test",
    "#[rstest",
    "func Test",
    "@Test",
    "@ParameterizedTest",
    "[Fact",
    "[Theory",
    "[Test",
];
const SKIPS: &[&str] = &[
    "mark.skip",
    "mark.xfail",
    "pytest.skip(",
    "pytest.xfail(",
    "@skip",
    "unittest.skip",
    ".skipTest(",
    "SkipTest",
    "expectedFailure",
    "__test__ = False",
    "it.skip",
    "test.skip",
    "describe.skip",
    "this.skip(",
    "it.todo",
    "test.todo",
    "it.only",
    "test.only",
    "describe.only",
    "test.fixme",
    "test.fails",
    "it.fails",
    "skip: true",
    " xit(",
    " xit ",
    " xtest(",
    " xdescribe(",
    " fit(",
    " fdescribe(",
    "#[ignore",
    "t.Skip",
    "go:build ignore",
    "@Disabled",
    "@Ignore",
    "Skip = ",
    "markTestSkipped",
];

pub(super) fn weakened(event: &Event) -> Result<Option<Found>> {
    for file in event.files().iter().filter(|file| file.reached_by().is_empty() && file.exists()) {
        let Some(path) = paths::below(file.path(), event.project_dir()) else { continue };
        let is_test = is_test(path, file);
        let does = match file.access() {
            Access::Delete if is_test && !file.quiet() => Some("delete the tests in"),
            // Rust keeps tests beside the code.
            Access::Write if !file.quiet() && (is_test || path.ends_with(".rs")) => compare(file, event)?,
            _ => None,
        };
        if let Some(does) = does {
            return Ok(Some(Found::Perhaps(format!("This would {does} `{path}`."))));
        }
    }
    Ok(None)
}

fn is_test(path: &str, file: &File) -> bool {
    let (name, extension) = (paths::split(path).1, paths::stem_and_extension(path).1);
    let in_tests = path.split('/').any(|folder| listed(TEST_FOLDERS, folder));
    let is_source = listed(SOURCES, extension) && (in_tests || listed(TEST_FILES, name));
    (is_source || file.recursive() && listed(TEST_FOLDERS, name)) && !path.contains("node_modules/")
}

fn compare(file: &File, event: &Event) -> Result<Option<&'static str>> {
    let Some((old, new)) = change(file, event)? else { return Ok(None) };
    let code = |text: &str| -> Vec<String> {
        let lines = text.lines().map(str::trim).filter(|line| !line.starts_with("//") || line.starts_with("//go:"));
        lines.filter(|line| !line.starts_with('#') || line.starts_with("#[")).map(|line| format!(" {line}")).collect()
    };
    let count = |text: &str, is_one: fn(&str) -> bool| code(text).iter().filter(|line| is_one(line)).count();
    let skips = |line: &str| SKIPS.iter().any(|mark| line.contains(mark));
    let defines =
        |line: &str| DEFINITIONS.iter().any(|start| line.trim_start().starts_with(start)) && !line.contains(" = ");
    Ok(match () {
        () if count(&new, skips) > count(&old, skips) => Some("skip a test in"),
        () if count(&new, defines) < count(&old, defines) => Some("remove a test from"),
        () => None,
    })
}

/// The text that goes and the text that comes, as far as they are known.
fn change(file: &File, event: &Event) -> Result<Option<(String, String)>> {
    let input: Value = event.tool_input()?.unwrap_or_default();
    let text = |value: &Value, key: &str| value.get(key).and_then(Value::as_str).unwrap_or_default().to_owned() + "\n";
    if let Some(patch) = input.get("patch").and_then(Value::as_str) {
        let name = paths::split(file.path()).1;
        let own =
            patch.split("\n*** ").filter(|part| part.lines().next().is_some_and(|first| first.trim().ends_with(name)));
        let side = |sign| {
            own.clone().flat_map(str::lines).filter_map(|line| line.strip_prefix(sign)).collect::<Vec<_>>().join("\n")
        };
        return Ok(Some((side('-'), side('+'))));
    }
    let edits = input.get("edits").and_then(Value::as_array).map_or(std::slice::from_ref(&input), Vec::as_slice);
    if edits.iter().any(|edit| edit.get("new_string").is_some()) {
        let side = |key| edits.iter().map(|edit| text(edit, key)).collect();
        return Ok(Some((side("old_string"), side("new_string"))));
    }
    // An untrusted project's preset can't read, and then sees only what is added.
    let is_appended = text(&input, "command").contains(">>") || file.command().is_some_and(|it| it.has_flag(&["-a"]));
    let whole = || files::read_text(file.path()).ok().filter(|_| !is_appended).unwrap_or_default();
    Ok(match (file.new_text(), file.command()) {
        (Some(new), _) => Some((whole(), new)),
        // What `sed` would put in is the second half of its `s/old/new/`.
        (None, Some(editor)) => editor.args().iter().find_map(|script| {
            let mut parts =
                script.strip_prefix("s/").map_or(vec!["", script], |rest| rest.split('/').collect()).into_iter();
            let (old, new) = (parts.next()?.replace('\\', ""), parts.next()?.replace("\\n", "\n"));
            SKIPS.iter().any(|mark| new.contains(mark)).then_some((old, new))
        }),
        (None, None) => None,
    })
}
