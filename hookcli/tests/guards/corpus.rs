//! The labelled cases, and the manual's list of rules.

use hookcore::Verdict;
use serde_json::Value;

use crate::Guards;

#[test]
fn every_labelled_case_is_judged_as_labelled() {
    // The cases measure what is recognised, and this project has no work to lose.
    let rules = ["reset-hard", "clean", "discard", "stash-drop", "branch-delete", "worktree-remove", "push-delete"];
    let pinned = rules.map(|rule| format!("'git.{rule}' = 'ask'\n")).concat();
    let guards = Guards::with(&format!("[policy.shell-guard.settings.rules]\n{pinned}"));
    let corpus = [
        include_str!("../../../hookcore/tests/corpus/guard.jsonl"),
        include_str!("../../../hookcore/tests/corpus/variations.jsonl"),
    ];
    let corpus = corpus.concat().replace("/home/dev", guards.home.home.to_str().unwrap());
    let is_wrong = |line: &&str| {
        let case: Value = serde_json::from_str(line).unwrap();
        let verdict = guards.decide(guards.home.tool(case["tool"].as_str().unwrap(), case["input"].clone())).verdict;
        (verdict >= Verdict::Ask) != (case["expect"] == "stop")
    };
    let wrong: Vec<_> = corpus.lines().filter(is_wrong).collect();
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn the_manual_lists_every_rule_with_its_default() {
    let (guards, manual) = (Guards::with(""), include_str!("../../../docs/guards.md"));
    let rules: Vec<_> = guards
        .host
        .policies(&guards.home.project)
        .into_iter()
        .flat_map(|policy| policy.manifest.unwrap().rules)
        .collect();
    assert!(rules.len() > 50);
    for rule in rules {
        let row = format!("| `{}` | {} |", rule.id, rule.default.unwrap());
        assert!(manual.contains(&row), "docs/guards.md lacks {row}");
    }
}
