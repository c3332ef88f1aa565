//! A marker never takes the place of the value that it stands for.

use serde_json::json;

use crate::{MARKER, project};

#[test]
fn a_marker_is_not_written_back() {
    let home = project();
    let (file, notes) = (home.write("config.py", "x = 1"), home.write("notes.md", format!("You may see {MARKER}.")));
    let cases = [
        (home.tool("Write", json!({"file_path": file, "content": format!("password = '{MARKER}'")})), "deny"),
        (
            home.tool("Edit", json!({"file_path": file, "old_string": "1", "new_string": "[hidden: GitHub token]"})),
            "deny",
        ),
        (home.bash(&format!("echo 'password = {MARKER}' > config.py")), "deny"),
        (home.bash(&format!("npm config set token '{MARKER}'")), "deny"),
        (home.bash(&format!("grep -F '{MARKER}' config.py 2>/dev/null")), "none"),
        (home.tool("Grep", json!({"pattern": MARKER})), "none"),
        (home.tool("Write", json!({"file_path": file, "content": "field(:a, [hidden: true])"})), "none"),
        (home.tool("Write", json!({"file_path": notes, "content": format!("You will see {MARKER}.")})), "none"),
    ];
    for (event, want) in cases {
        let ran = home.run(&event);
        assert_eq!(ran.verdict(), want, "{event} {ran:?}");
        assert_eq!(ran.stderr.contains("destroy the real value"), want == "deny", "{ran:?}");
    }
}
