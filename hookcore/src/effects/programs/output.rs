//! What a program prints, as far as its arguments and input tell.

use base64::Engine;

use super::super::analysis::{Analysis, Stream};
use super::super::files::portable;
use super::super::limits::STEP;
use super::super::text::{self, ANY_DEPTH, STAR};
use super::arguments::Call;
use super::spec::{Output, Role};

impl Analysis<'_> {
    pub(super) fn output(&mut self, call: &Call, command: usize, input: &Stream) -> Stream {
        let text = self.known_output(call, command, input).filter(|text| self.spend(text.len()));
        let text = text.unwrap_or_else(|| {
            let unknown = self.output_of(command);
            if matches!(call.output(), Output::Contents) {
                self.stands_for_files(&unknown, &call.operands);
            }
            unknown
        });
        Stream { text, from: vec![command] }
    }

    fn known_output(&mut self, call: &Call, command: usize, input: &Stream) -> Option<String> {
        let operands = call.operands.as_slice();
        let or_here = if operands.is_empty() { &["."] } else { operands };
        let lines: Vec<String> = match call.output() {
            Output::Unknown => return None,
            Output::Echo => return Some(echo(call.arguments)),
            Output::Printf => return Some(printf(self, call.arguments)),
            Output::Tee => return Some(input.text.clone()).filter(|text| !text::is_opaque(text)),
            Output::Contents => return self.concatenated(operands, input),
            Output::FromBase64 => {
                let encoded: String = self.concatenated(operands, input)?.split_whitespace().collect();
                let bytes =
                    base64::engine::general_purpose::STANDARD_NO_PAD.decode(encoded.trim_end_matches('=')).ok()?;
                return Some(self.admit(&String::from_utf8(bytes).ok()?).into_owned());
            }
            Output::Lines => {
                let text = self.concatenated(operands, input)?;
                let lines = self.lines(&text).iter().map(|line| self.some_of("{}", line)).collect();
                let written = format!("$({})", call.name);
                let any = self.one_of(&written, lines);
                vec![any]
            }
            Output::WorkingFolder => vec![self.scope.cwd.to_string()],
            Output::ProjectFolder => {
                let project = portable(self.workspace.project());
                vec![
                    Some(project)
                        .filter(|project| self.scope.remote.is_none() && self.scope.cwd.starts_with(project))?,
                ]
            }
            Output::User => vec![self.user()],
            Output::TempPath => {
                let in_temp = call.arguments.iter().any(|argument| argument == "-t" || argument == "--tmpdir");
                let beside_template = operands.first().filter(|_| !in_temp).map(|template| dirname(template));
                let folder = call.value(Role::Into).or(beside_template).unwrap_or("/tmp");
                vec![format!("{folder}/{}", self.unknown("$(mktemp)"))]
            }
            Output::Dirname
                if operands.iter().any(|path| text::has_hole(text::file_name(path)) && !path.contains('/')) =>
            {
                return None;
            }
            Output::Dirname => operands.iter().map(|path| dirname(path).to_owned()).collect(),
            Output::Basename => {
                let name = text::file_name(operands.first()?);
                let stem = operands.get(1).map_or(Some(name), |suffix| {
                    name.strip_suffix(suffix).or(Some(name)).filter(|_| text::is_exact(name))
                });
                vec![stem?.to_owned()]
            }
            Output::AbsolutePaths => operands.iter().map(|path| self.logical(path)).collect(),
            Output::Operands => operands.iter().map(|operand| (*operand).to_owned()).collect(),
            // A folder is listed as bare names, which only make sense as paths for the working folder.
            Output::Listing => or_here
                .iter()
                .map(|path| match *path {
                    "." | "./" => Some(STAR.to_string()),
                    _ if text::is_exact(path) && self.is_folder(path) => None,
                    _ => Some((*path).to_owned()),
                })
                .collect::<Option<_>>()?,
            Output::AllPaths if operands.iter().all(|path| *path == ".") => vec![format!("./{ANY_DEPTH}/{STAR}")],
            Output::AllPaths | Output::SomePaths => {
                let some = self.output_of(command);
                let some = self.derived("{}", &some);
                or_here.iter().map(|folder| format!("{folder}/{some}")).collect()
            }
        };
        Some(lines.join("\n") + "\n")
    }

    /// None if nothing is known of any of them.
    fn concatenated(&mut self, paths: &[&str], input: &Stream) -> Option<String> {
        let mut all = String::new();
        for path in if paths.is_empty() { &["-"] } else { paths } {
            all += &self.content(path, input).unwrap_or_else(|| self.unknown(&format!("$(<{path})")));
        }
        let from_commands = self.holes.sources(&all).next().is_some();
        (!all.is_empty() && (!text::is_opaque(&all) || from_commands || paths.is_empty())).then_some(all)
    }
}

fn dirname(path: &str) -> &str {
    match path.trim_end_matches('/').rsplit_once('/') {
        Some(("", _)) => "/",
        Some((folder, _)) => folder,
        None if path.starts_with('/') => "/",
        None => ".",
    }
}

fn echo(arguments: &[String]) -> String {
    let is_option = |word: &&String| {
        word.strip_prefix('-').is_some_and(|flags| !flags.is_empty() && flags.chars().all(|c| "neE".contains(c)))
    };
    let (options, words) = arguments.split_at(arguments.iter().take_while(is_option).count());
    let has = |letter| options.iter().any(|option| option.contains(letter));
    let line = if has('e') { text::unescape(&words.join(" ")) } else { words.join(" ") };
    if has('n') { line } else { line + "\n" }
}

/// Widths and precisions are ignored: they pad, and change no word.
pub(in crate::effects) fn printf(analysis: &mut Analysis, arguments: &[String]) -> String {
    let mut arguments = arguments.iter().skip_while(|argument| *argument == "--");
    let format = text::unescape(arguments.next().map_or("", String::as_str));
    let mut values = arguments.peekable();
    let mut printed = String::new();
    while analysis.spend(STEP + format.len() * 4) {
        let mut consumed = false;
        let mut chars = format.chars();
        while let Some(c) = chars.next() {
            match (c == '%').then(|| chars.find(|c| c.is_ascii_alphabetic() || *c == '%')) {
                None | Some(None | Some('%')) => printed.push(c),
                Some(Some(conversion)) => {
                    consumed = true;
                    let value = values.next().map_or("", String::as_str);
                    printed.push_str(&if conversion == 'b' { text::unescape(value) } else { value.to_owned() });
                }
            }
        }
        if !consumed || values.peek().is_none() {
            break;
        }
    }
    printed
}
