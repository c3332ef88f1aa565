//! Code that a generator writes, so that an edit by hand would be lost.

use std::collections::BTreeSet;

use serde_json::json;

use super::proposal::Proposal;
use super::tree::Tree;

const ENDINGS: &[&str] = &[
    ".pb.go",
    ".pb.gw.go",
    "_gen.go",
    ".gen.go",
    "_generated.go",
    "_pb2.py",
    "_pb2.pyi",
    "_pb2_grpc.py",
    "_pb.js",
    "_pb.ts",
    "_pb.d.ts",
    ".gen.ts",
    ".generated.ts",
    ".generated.tsx",
    ".generated.js",
    ".generated.rs",
];
const FOLDERS: &[&str] = &["__generated__", "generated"];

pub fn survey(tree: &Tree, proposal: &mut Proposal) {
    let mut globs = BTreeSet::new();
    for file in &tree.files {
        globs.extend(ENDINGS.iter().filter(|ending| file.ends_with(*ending)).map(|ending| format!("*{ending}")));
        let folders = file.match_indices('/').filter_map(|(at, _)| file.get(..at));
        let is_generated = |folder: &&str| folder.rsplit('/').next().is_some_and(|name| FOLDERS.contains(&name));
        globs.extend(
            folders
                .filter(is_generated)
                .filter(|it| !it.contains(['[', '{']))
                .take(1)
                .map(|folder| format!("./{folder}")),
        );
    }
    for line in tree.text("", ".gitattributes").lines().filter(|line| !line.starts_with(['#', '"'])) {
        let mut words = line.split_whitespace();
        // Lockfiles are marked so too, and have a rule of their own.
        let pattern = words.next().filter(|pattern| !pattern.contains("lock"));
        if words.any(|word| ["linguist-generated", "linguist-generated=true"].contains(&word)) {
            globs.extend(pattern.map(|it| it.strip_prefix('/').map_or(it.into(), |rooted| format!("./{rooted}"))));
        }
    }
    if !globs.is_empty() {
        proposal.found.push(format!("generated code: {}", Vec::from_iter(globs.iter().map(String::as_str)).join(", ")));
        proposal.rule(json!({
            "id": "generated-code",
            "tool": "Edit|MultiEdit|Write",
            "write": globs,
            "deny": "{path} is generated. Change its source, and run the generator.",
        }));
    }
}
