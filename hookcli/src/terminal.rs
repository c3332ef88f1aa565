//! Printing and asking. Whatever came from an event, a policy or a file goes through [`text`] or [`line`].

use std::io::{BufRead, IsTerminal, Write};

use anyhow::bail;
use hookcore::protocol::visible::is_active;
pub use hookcore::protocol::visible::{line, text};

/// Like `println!`, but a closed pipe is an error to return rather than a panic.
macro_rules! say {
    ($($format:tt)*) => {{
        use std::io::Write as _;
        writeln!(std::io::stdout(), $($format)*)
    }};
}
pub(crate) use say;

/// The same JSON value, with escapes for what JSON allows in a string and a terminal would act on.
pub fn json(raw: &str) -> String {
    let mut safe = String::with_capacity(raw.len());
    for character in raw.chars() {
        if character > '~' && is_active(character) {
            safe += &format!("\\u{:04x}", u32::from(character));
        } else {
            safe.push(character);
        }
    }
    safe
}

pub fn print_json(report: &impl serde::Serialize) -> anyhow::Result<()> {
    Ok(say!("{}", json(&serde_json::to_string_pretty(report)?))?)
}

/// Asks a yes-or-no question. Without a terminal, only `--yes` can answer it.
pub fn confirm(question: &str, yes: bool) -> anyhow::Result<bool> {
    if yes {
        return Ok(true);
    }
    if !std::io::stdin().is_terminal() {
        bail!("there is no terminal to ask \"{question}\"; pass --yes to agree");
    }
    write!(std::io::stderr(), "{question} [y/N] ")?;
    let mut answer = String::new();
    std::io::stdin().lock().read_line(&mut answer)?;
    Ok(matches!(answer.trim().to_lowercase().as_str(), "y" | "yes"))
}

/// Whether the reader of our output has gone, as `head` does. That is no failure of the command.
pub fn is_closed_pipe(error: &anyhow::Error) -> bool {
    error.downcast_ref::<std::io::Error>().is_some_and(|error| error.kind() == std::io::ErrorKind::BrokenPipe)
}

/// For a command whose exit code is its answer, which must not depend on anybody reading the report.
pub fn whoever_reads(printed: anyhow::Result<()>) -> anyhow::Result<()> {
    printed.or_else(|error| if is_closed_pipe(&error) { Ok(()) } else { Err(error) })
}
