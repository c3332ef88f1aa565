//! Payloads as Cursor sends them on Windows.

use std::path::Path;

use hookcore::agents::Agent;
use serde_json::json;

use crate::native::Dialect;

#[test]
fn two_byte_order_marks_and_paths_from_urls_are_read() {
    let read = |root: &str, file: &str| {
        let payload = Dialect::Cursor.payload(Path::new(root), "Write", json!({"file_path": file}));
        let event = Agent::CURSOR.decode(format!("\u{feff}\u{feff}{payload}\r\n").as_bytes(), None).unwrap();
        [event.cwd(), event.tool_input().unwrap()["file_path"].as_str().unwrap()].map(str::to_owned)
    };
    for file in ["/c:/Users/dev/app/.env", r"c:\Users\dev\app\.env"] {
        assert_eq!(read("/c:/Users/dev/app", file), [r"c:\Users\dev\app", r"c:\Users\dev\app\.env"]);
    }
    assert_eq!(read("/srv/app", "/c:/../etc/hosts"), ["/srv/app", "/c:/../etc/hosts"]);
}
