//! Showing a secret without naming its file to the program that prints it.

use hookpolicy::{Access, Certainty, Command, Event, Glob, Result, wildcard};

use super::names::{Secret, classify};
use super::secret_of;
use crate::path::Path;
use crate::touch::{Touch, shown};
use crate::{Finding, listed, rules};

const CREDENTIAL_WORDS: [&str; 9] =
    ["secret", "token", "passw", "credential", "_key", "apikey", "private key", "database_url", "akia"];

pub(crate) fn judge(event: &Event, touches: &[Touch], allowed: &[Glob]) -> Result<Option<Finding>> {
    let is_allowed = |path: &str| allowed.iter().any(|glob| glob.matches(path, event));
    let reads = || touches.iter().filter(|it| it.access == Access::Read && !is_allowed(&it.path) && !it.is_followed());
    if let Some(found) = reads().filter(|touch| touch.quiet).find_map(|touch| prints_loaded(event, touch)) {
        return Ok(Some(found));
    }
    for touch in reads().filter(|touch| !touch.quiet) {
        // What `find` lists, hidden files included.
        let listing = ["/**/*", "/**"]
            .iter()
            .find_map(|end| touch.path.strip_suffix(end))
            .filter(|_| touch.certainty != Certainty::Literal);
        let Some(folder) = listing.or(touch.recursive.then_some(&touch.path)) else { continue };
        let Some(command) = touch.command().filter(|command| prints_hidden_files(command, listing.is_some())) else {
            continue;
        };
        let is_exposed = |file: &String| {
            let path = Path::literal(file, event);
            file.starts_with(folder)
                && classify(&path, event).is_some()
                && !excludes(&command, path.name())
                && !is_allowed(file)
        };
        let hidden: Vec<String> = event.fact("hidden-files")?.unwrap_or_default();
        let reaches_home = format!("{}/", event.home_dir()).starts_with(&format!("{}/", folder.trim_end_matches('/')));
        let exposed = match hidden.into_iter().find(is_exposed) {
            Some(file) => shown(&file, event),
            None if reaches_home => "the credentials in the home folder".to_owned(),
            None => continue,
        };
        let advice = "Search the source folders, pick files with `--include`, or list names only with `-l`.";
        return Ok(Some((&rules::SECRETS_SEARCH, format!("This search would print lines of {exposed}. {advice}"))));
    }
    Ok(None)
}

fn names_a_credential(text: &str) -> bool {
    let lower = text.to_ascii_lowercase();
    text.contains("KEY") || CREDENTIAL_WORDS.iter().any(|word| lower.contains(word))
}

/// `is_given_all` says that it is handed each file, and doesn't walk the folder itself.
fn prints_hidden_files(command: &Command, is_given_all: bool) -> bool {
    let parsed = command.parsed();
    let sees_hidden = match command.usual_name() {
        _ if is_given_all && command.fed_by().iter().any(|source| source.program() == "git") => false,
        "cat" | "head" | "tail" | "less" | "more" | "bat" | "strings" | "nl" | "base64" => {
            return is_given_all && !command.via().is_empty();
        }
        "grep" | "egrep" | "fgrep" => true,
        "rg" | "ag" => parsed.has(&["--hidden", "-."]) || command.args().iter().any(|arg| listed("-uu -uuu", arg)),
        _ => false,
    };
    let given = parsed.values(&["-e", "--regexp"]);
    let patterns = if given.is_empty() { parsed.operands.iter().take(1).map(|it| &it.word).collect() } else { given };
    let takes_all = |pattern: &str| pattern.chars().all(|c| ".*+^$=".contains(c));
    sees_hidden && patterns.iter().any(|pattern| names_a_credential(pattern) || takes_all(pattern))
}

fn excludes(command: &Command, name: &str) -> bool {
    let patterns = command.args().iter().map(|arg| arg.rsplit(['=', '!']).next().unwrap_or_default());
    let excluding = command.args().iter().any(|arg| arg.starts_with("--exclude") || arg.contains('!'));
    excluding
        && patterns
            .filter(|pattern| pattern.starts_with('.') || pattern.len() > 1)
            .any(|pattern| wildcard(pattern, name))
}

/// `source .env` shows nothing, unless the same call then prints the environment.
fn prints_loaded(event: &Event, touch: &Touch) -> Option<Finding> {
    let loads = touch.command().is_none_or(|command| !listed("grep wc file rg", command.program()));
    if !loads || secret_of(event, touch) != Some(Secret::Env) {
        return None;
    }
    let is_consumed = |command: &Command| {
        let shows_nothing = |reader: &&Command| listed("wc cut", reader.program()) || reader.has_flag(&["-q", "-c"]);
        let feeds = |reader: &Command| reader.fed_by().iter().any(|source| source.program() == command.program());
        event.commands().iter().filter(shows_nothing).any(feeds)
    };
    let prints = |command: &&Command| match (command.program().as_str(), command.args()) {
        ("env" | "printenv" | "set" | "export", []) => true,
        ("export" | "declare", [only]) => listed("-p -x", only),
        ("printenv", names) => names.iter().any(|name| names_a_credential(name)),
        ("echo" | "printf", words) => words.iter().any(|word| word.is_unknown() && expands_a_credential(word)),
        _ => false,
    };
    let command = event.commands().iter().filter(prints).find(|command| !is_consumed(command))?;
    let advice = "To see whether a variable is set, use `test -n \"$NAME\" && echo set`.";
    let reason = format!("`{}` would print values loaded from {}. {advice}", command.program(), touch.shown(event));
    Some((&rules::SECRETS_PRINT, reason))
}

/// `${#NAME}` and `${NAME:+set}` don't give the value.
fn expands_a_credential(word: &str) -> bool {
    word.split('$').skip(1).any(|rest| {
        let rest = rest.trim_start_matches('{');
        let (name, after) =
            rest.split_at(rest.find(|c: char| !c.is_ascii_alphanumeric() && c != '_').unwrap_or(rest.len()));
        names_a_credential(name) && !after.starts_with(":+") && !after.starts_with('+')
    })
}
