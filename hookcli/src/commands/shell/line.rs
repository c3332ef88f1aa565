//! The line that Claude Code gives its shell prefix: `source SNAPSHOT … && eval 'COMMAND' … && pwd -P >| FILE`.

use std::process::Command;

/// What the model asked to run, or else the whole line.
pub fn command_in(line: &str) -> String {
    // Inside the command's own quotes, the quote after an `eval` is followed by `"'"'`.
    let starts = line.match_indices("&& eval ").filter_map(|(at, mark)| line.get(at + mark.len()..));
    let own = starts.filter(|rest| !rest.starts_with(r#"'"'"'"#)).find_map(|rest| shlex::Shlex::new(rest).next());
    own.unwrap_or_else(|| line.to_owned())
}

/// The shell that Claude Code chose, running the line as it would have: through the user's own prefix, if any.
pub fn shell_for(line: &str, through: Option<&str>) -> anyhow::Result<Command> {
    let given = ["CLAUDE_CODE_SHELL", "SHELL"].map(|name| std::env::var(name).unwrap_or_default());
    let known =
        |text: &str, before: &str| ["bash", "zsh"].into_iter().find(|name| text.contains(&format!("{before}{name}")));
    let snapshot = line.strip_prefix("source ").and_then(|rest| shlex::Shlex::new(rest).next());
    let name =
        snapshot.and_then(|path| known(&path, "/snapshot-")).or_else(|| given.iter().find_map(|path| known(path, "/")));
    let name = name.unwrap_or("bash");
    let path = given.iter().find(|path| known(path, "/") == Some(name) && std::path::Path::new(path).is_file());
    let mut shell = Command::new(path.map_or(name, String::as_str));
    match through {
        Some(prefix) => shell.arg("-c").arg(format!("{prefix} {}", shlex::try_quote(line)?)),
        None => shell.arg("-c").arg(line),
    };
    Ok(shell)
}
