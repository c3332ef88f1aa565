//! A manifest in words, for the person who is deciding whether to run it.

use std::io;

use hookcore::config::{Grants, Manifest};

use crate::terminal::{line, say};

/// Programs that run whatever they are handed, so that granting one grants everything.
const RUN_ANYTHING: &[&str] = &[
    "sh",
    "bash",
    "dash",
    "zsh",
    "fish",
    "env",
    "xargs",
    "sudo",
    "python",
    "python3",
    "node",
    "perl",
    "ruby",
    "npx",
    "pwsh",
    "powershell",
    "cmd",
];

/// One line for each thing that these grants reach.
pub fn lines(grants: &Grants) -> Vec<String> {
    let programs = grants.process.iter().map(|argv| {
        let name = argv.first().and_then(|program| program.rsplit(['/', '\\']).next()).unwrap_or_default();
        let is_open = RUN_ANYTHING.contains(&name) && argv.iter().skip(1).all(|word| word.starts_with('-'));
        let warning = if is_open { ": that is any program, outside the sandbox" } else { "" };
        format!("run `{} …`{warning}", argv.join(" "))
    });
    let secrets =
        grants.secrets.iter().map(|(name, hosts)| format!("send ${name} to {}, without seeing it", hosts.join(", ")));
    programs
        .chain(grants.env.iter().map(|name| format!("read ${name}")))
        .chain(grants.http.iter().map(|host| format!("call {host}, and send it what it sees")))
        .chain(secrets)
        .chain(grants.files.read.iter().map(|folder| format!("read {folder}")))
        .chain(grants.files.write.iter().map(|folder| format!("read and write {folder}")))
        .chain(grants.state.then(|| "keep state of its own".to_owned()))
        .chain(grants.model.then(|| "ask your model, at your cost".to_owned()))
        .collect()
}

pub fn print_list(heading: &str, items: impl IntoIterator<Item = String>) -> io::Result<()> {
    let items: Vec<_> = items.into_iter().map(|item| line(&item)).collect();
    if items.is_empty() { Ok(()) } else { say!("\n{heading}\n  {}", items.join("\n  ")) }
}

/// Who it is, what it sees and what it asks for.
pub fn print(manifest: &Manifest, sha256: Option<&str>) -> anyhow::Result<()> {
    say!("{}", line(format!("{} {}", manifest.name, manifest.version.as_deref().unwrap_or_default()).trim_end()))?;
    manifest.description.iter().try_for_each(|description| say!("{}", line(description)))?;
    sha256.iter().try_for_each(|sha256| say!("sha256:{sha256}"))?;
    let events = manifest.on.iter().map(|on| match &on.matcher {
        Some(matcher) => format!("{} ({matcher})", on.event),
        None => on.event.clone(),
    });
    print_list("It sees, and can allow, block or rewrite", events)?;
    print_list("Of tool calls, only those that may involve", manifest.programs.iter().chain(&manifest.paths).cloned())?;
    match lines(&manifest.grants) {
        asked if asked.is_empty() => say!("\nIt asks for nothing outside the sandbox.")?,
        asked => print_list("It asks to", asked)?,
    }
    let limits = toml::Table::try_from(manifest.limits)?;
    Ok(print_list("It asks for these limits", limits.iter().map(|(key, value)| format!("{key} = {value}")))?)
}
