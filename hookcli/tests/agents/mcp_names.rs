//! One rule for an MCP tool, however each agent spells its name.

use serde_json::json;

use crate::calls::{run_as, stopped};
use crate::native::Dialect::{self, *};
use crate::support::Home;

const LONG: &str = "a_tool_with_a_name_so_long_that_the_agent_has_to_cut_it_short_to_fit";

/// A rule's `tool`, a call by the agent's own name for it, and whether the rule is about that call.
fn cases() -> Vec<(String, Dialect, String, bool)> {
    let cases = [
        ("mcp__stripe__*", VsCode, "mcp_stripe_refund", true),
        ("mcp__stripe__*", Copilot, "stripe-refund", true),
        ("mcp__stripe__*", CopilotAsClaude, "stripe-create-refund", true),
        ("mcp__stripe__*", Cursor, "MCP:refund", true),
        ("mcp__stripe__*", VsCode, "mcp_stripes_refund", false),
        ("mcp__stripe__*", Copilot, "github-search", false),
        ("mcp__stripe__*", Claude, "stripe-refund", false),
        ("mcp__stripe__refund", Cursor, "MCP:refund", true),
        ("mcp__stripe__refund", Cursor, "MCP:list", false),
        ("mcp__stripe__refund", VsCode, "mcp_stripe2_refund", true),
        ("mcp__stripe__refund", VsCode, "mcp_stripe_mcp_se_refund", true),
        ("mcp__stripe__refund", VsCode, "mcp_stripe_list_refund", false),
        ("mcp__Billing-Production__refund", VsCode, "mcp_billing-produ_refund", true),
        ("mcp__my_db__run_sql", Copilot, "my-db-run_sql", true),
        ("mcp__*__delete_*", Copilot, "files-delete_all", true),
        ("mcp__*", Copilot, "files-list", true),
        ("mcp__*", Copilot, "ask_user", false),
    ];
    let cut = (format!("mcp__db__{LONG}"), VsCode, format!("mcp_db_{LONG}")[..64].into(), true);
    cases
        .into_iter()
        .map(|(rule, dialect, name, want)| (rule.into(), dialect, name.into(), want))
        .chain([cut])
        .collect()
}

#[track_caller]
fn assert_stops(config: &str, dialect: Dialect, name: &str, want: bool) {
    let home = Home::new();
    home.config(config);
    let payload = dialect.payload(&home.project, name, json!({"charge": "ch_1"}));
    let ran = run_as(&home, dialect.agent(), &payload);
    assert_eq!(stopped(dialect, &payload, &ran), want, "{config} on {name}: {ran:?}");
    assert!(!ran.stdout.contains("config.toml"), "{ran:?}");
}

fn handler(matcher: &str) -> String {
    let handler = "{ type = 'command', command = 'echo No. >&2; exit 2' }";
    format!("[policy.mine]\non = 'PreToolUse'\nmatcher = '{matcher}'\nhandler = {handler}")
}

#[test]
fn a_rule_finds_the_tool() {
    for (tool, dialect, name, want) in cases() {
        assert_stops(
            &format!("[[policy.rules.settings.rules]]\nid = 'money'\ntool = '{tool}'\ndeny = 'No.'"),
            dialect,
            &name,
            want,
        );
    }
}

#[test]
fn a_hold_finds_the_tool() {
    for (tool, dialect, name, want) in cases().into_iter().take(7) {
        assert_stops(&format!("[policy.approval.settings]\ntools = ['{tool}']"), dialect, &name, want);
    }
}

#[test]
fn a_matcher_finds_the_tool() {
    for (tool, dialect, name, want) in cases() {
        assert_stops(&handler(&tool.replace('*', ".*")), dialect, &name, want);
    }
    let either = handler("^mcp__(stripe|paypal)__");
    for (dialect, name, want) in
        [(VsCode, "mcp_paypal_pay", true), (Cursor, "MCP:pay", true), (Copilot, "a-pay", false)]
    {
        assert_stops(&either, dialect, name, want);
    }
}

#[test]
fn an_allow_does_not_rest_on_a_doubtful_name() {
    let home = Home::new();
    home.config("[[policy.rules.settings.rules]]\nid = 'docs'\ntool = 'mcp__docs__*'\nallow = true");
    let verdict = |dialect: Dialect, name| {
        run_as(&home, dialect.agent(), &dialect.payload(&home.project, name, json!({}))).verdict()
    };
    assert_eq!([verdict(Claude, "mcp__docs__search"), verdict(Copilot, "docs-admin-delete")], ["allow", "none"]);
}
