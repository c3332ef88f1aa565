//! An allow skips the user's prompt, so it holds only if the rules cover all that the call does.

use hookpolicy::{Access, Command, Event, File};

use crate::command::{Fit, has_arg};
use crate::matching::is_typed;
use crate::rule::Rule;

const HARMLESS_TARGETS: [&str; 3] = ["/dev/null", "/dev/stdout", "/dev/stderr"];

/// The first of the allowing rules that the call needs, provided that together they cover it.
pub fn covering<'a>(rules: &[&'a Rule], event: &Event) -> Option<&'a Rule> {
    if rules.is_empty() || event.incomplete().is_some() {
        return None;
    }
    if event.tool().is_some_and(|tool| !workflow::tools::is_common(tool)) {
        // Such a tool may do more than its fields tell, so only a rule that is meant for it counts.
        let whole = rules.iter().copied().find(|rule| !rule.is_about_commands() && !rule.is_about_files());
        let meant: Vec<_> = rules.iter().copied().filter(|rule| !rule.tool.is_empty()).collect();
        let is_excepted = |rule: &Rule| event.files().iter().any(|file| rule.excepts_file(file, event));
        return whole.filter(|rule| !is_excepted(rule)).or_else(|| covering_effects(&meant, event));
    }
    covering_effects(rules, event)
}

fn covering_effects<'a>(rules: &[&'a Rule], event: &Event) -> Option<&'a Rule> {
    let is_shell = event.tool().is_some_and(workflow::tools::is_shell);
    if is_shell || !event.commands().is_empty() { covering_shell(rules, event) } else { covering_tool(rules, event) }
}

fn covering_tool<'a>(rules: &[&'a Rule], event: &Event) -> Option<&'a Rule> {
    let rules = || rules.iter().copied().filter(|rule| !rule.is_about_commands());
    if event.files().is_empty() {
        return rules().find(|rule| !rule.is_about_files());
    }
    let cover = |file| rules().find(|rule| covers_file(rule, file, event));
    event.files().iter().map(cover).collect::<Option<Vec<_>>>()?.first().copied()
}

fn covering_shell<'a>(rules: &[&'a Rule], event: &Event) -> Option<&'a Rule> {
    let text = event.text("/tool_input/command")?.replace(['"', '\'', '\\'], "");
    let line: Vec<_> =
        text.split(|c: char| c.is_whitespace() || ";&|()`".contains(c)).filter(|w| !w.is_empty()).collect();
    if sets_a_variable(&line, event) {
        return None;
    }
    let naming = |command: &Command| -> Vec<&Rule> {
        rules.iter().copied().filter(|rule| covers_command(rule, command, &line)).collect()
    };
    let mut first = None;
    // To allow a script is to allow what is in it. The guards still judge that.
    for command in event.commands().iter().filter(|command| is_typed(command)) {
        let rule = naming(command).into_iter().next()?;
        first = first.or(Some(rule));
    }
    // Which write is a redirection can't be told from the effects, so with one in the line each needs a path rule.
    let redirects = redirects_to_a_file(&text);
    let is_own =
        |file: &&File| file.reached_by().is_empty() && file.command().is_none_or(|command| !command.presumed());
    for file in event.files().iter().filter(is_own).filter(|file| !HARMLESS_TARGETS.contains(&file.path().as_str())) {
        let own = file.command().map(|command| naming(&command)).unwrap_or_default();
        let general = rules.iter().copied().filter(|rule| !rule.is_about_commands() && rule.is_about_files());
        let needs_path = redirects && file.access() != Access::Read;
        let mut candidates = own.into_iter().chain(general).filter(|rule| !needs_path || rule.is_about_files());
        candidates.find(|rule| covers_file(rule, file, event))?;
    }
    first
}

/// `PATH=. git status` is not `git status`.
fn sets_a_variable(line: &[&str], event: &Event) -> bool {
    let is_name = |name: &str| {
        let name = name.trim_end_matches('+');
        !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
    };
    let assignments = line.iter().filter(|word| word.split_once('=').is_some_and(|(name, _)| is_name(name))).count();
    let typed = event.commands().iter().filter(|command| is_typed(command));
    let args = typed.flat_map(|command| command.args()).flat_map(|arg| arg.split_whitespace());
    assignments > args.filter(|word| word.split_once('=').is_some_and(|(name, _)| is_name(name))).count()
}

fn redirects_to_a_file(text: &str) -> bool {
    text.split('>').skip(1).map(str::trim_start).any(|target| {
        let descriptor = target.strip_prefix('&').is_some_and(|rest| rest.starts_with(['1', '2']));
        !descriptor && !HARMLESS_TARGETS.iter().any(|harmless| target.starts_with(harmless))
    })
}

fn covers_command(rule: &Rule, command: &Command, line: &[&str]) -> bool {
    rule.command.iter().any(|pattern| pattern.starts(command, line))
        && rule.args.iter().all(|pattern| has_arg(pattern, command) == Fit::Yes)
        && !rule.excepts_command(command, Fit::Maybe)
        && !command.args().iter().any(|arg| arg.is_unknown())
        && command.env().is_empty()
        && command.remote().is_none()
}

fn covers_file(rule: &Rule, file: &File, event: &Event) -> bool {
    let named = !rule.is_about_files() || rule.globs(file.access()).any(|glob| glob.matches(file.path(), event));
    let sweeps_exception =
        file.recursive() && rule.unless.path.iter().any(|glob| glob.reaches_into(file.path(), event));
    named && !file.path().is_unknown() && !rule.excepts_file(file, event) && !sweeps_exception
}
