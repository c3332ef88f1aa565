//! Keeps `curl` and its kind, `WebFetch` and MCP tools to a list of hosts.
//!
//! It reads what a call says. A script's own sockets are for `hookcli init --sandbox` to hold.

use hookpolicy::{Command, Decision, Event, Kind, Manifest, Policy, Result, Value, Word, abstain, ask, deny, wildcard};
use serde::Deserialize;

const CLIENTS: &[&str] = &["curl", "wget", "http", "https", "xh", "aria2c"];
/// These send a request somewhere else than its URL says, or take the URL from a file.
const DETOURS: &[&str] = &["--proxy", "--resolve", "--connect-to", "--config", "--input-file", "--socks5", "--socks5-hostname"];

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct NetworkAllowList {
    /// Such as `docs.rs` and `*.github.com`.
    hosts: Vec<String>,
}

hookpolicy::export!(NetworkAllowList);

impl Policy for NetworkAllowList {
    fn manifest(&self) -> Result<Manifest> {
        Ok(Manifest::new("network-allow-list").description("Only listed hosts get called.").on(Kind::PreToolUse))
    }

    fn evaluate(&self, event: &Event) -> Result<Decision> {
        let mut decisions = Vec::from_iter(event.incomplete().map(|why| ask(format!("This may call any host: {why}."))));
        for command in event.commands().iter().filter(|command| CLIENTS.contains(&command.usual_name())) {
            decisions.extend(detour(command).map(|how| ask(format!("With {how}, this may call any host.")).rule("detour")));
            decisions.extend(targets(command).iter().map(|url| self.judge(url)));
        }
        if event.tool().is_some_and(|tool| tool == "WebFetch" || tool.starts_with("mcp__")) {
            let mut urls = Vec::new();
            collect_urls("", &event.tool_input()?.unwrap_or_default(), &mut urls);
            decisions.extend(urls.iter().map(|url| self.judge(url)));
        }
        Ok(decisions.into_iter().collect())
    }
}

impl NetworkAllowList {
    fn judge(&self, url: &Word) -> Decision {
        let rest = url.split_once("://").filter(|(scheme, _)| !scheme.contains(['/', '?'])).map_or(url.as_str(), |(_, rest)| rest);
        let authority = rest.split(['/', '?', '#']).next().unwrap_or_default().to_lowercase();
        // Clients disagree on where the host ends among these, and `curl` expands braces.
        if authority.contains(['$', '`', '\\', '{']) {
            return ask(format!("The host of `{url}` can't be known before it runs.")).rule("unknown");
        }
        let host = authority.rsplit('@').next().unwrap_or_default().split(':').next().unwrap_or_default();
        if ["", "localhost", "127.0.0.1"].contains(&host) || self.hosts.iter().any(|allowed| wildcard(allowed, host)) {
            return abstain();
        }
        deny(format!("{host} is not on this project's list of hosts: {}.", self.hosts.join(", "))).rule("unlisted")
    }
}

fn detour(command: &Command) -> Option<String> {
    let short: &[&str] = if command.usual_name() == "curl" { &["-x", "-K"] } else { &["-i"] };
    let option = command.parsed().options.iter().map(|it| it.name.clone()).find(|it| DETOURS.contains(&&**it) || short.contains(&&**it));
    option.or_else(|| command.env().into_iter().map(|(name, _)| name).find(|name| name.to_lowercase().ends_with("_proxy")))
}

fn targets(command: &Command) -> Vec<Word> {
    let parsed = command.parsed();
    // A word after an option that the host doesn't know may be that option's value.
    let is_url = |word: &Word| word.contains("://") || word.is_unknown() || word.split('/').next().is_some_and(|it| it.contains('.') && !it.contains('='));
    let operands = parsed.operands.iter().map(|operand| &operand.word).filter(|word| is_url(word));
    operands.chain(parsed.values(&["--url"])).cloned().collect()
}

fn collect_urls(key: &str, value: &Value, urls: &mut Vec<Word>) {
    let names_one = ["url", "urls", "uri", "endpoint", "host"].iter().any(|name| key.to_lowercase().ends_with(name));
    match value {
        Value::String(text) if names_one || text.starts_with("http") && text.contains("://") => urls.push(text.trim().into()),
        Value::Array(items) => items.iter().for_each(|item| collect_urls(key, item, urls)),
        Value::Object(fields) => fields.iter().for_each(|(key, item)| collect_urls(key, item, urls)),
        _ => {}
    }
}
