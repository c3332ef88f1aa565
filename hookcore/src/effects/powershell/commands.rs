//! What one command of a pipeline does.

use super::super::Access;
use super::super::analysis::{Analysis, Stream};
use super::super::files::Touch;
use super::super::programs::cmdlet;
use super::super::text::{self, STAR, listed};
use super::words::Token;

/// Their blocks and conditions have been read by the time that the statement ends.
pub(super) const KEYWORDS: &str = "if elseif else switch default while until do for foreach foreach-object % try catch finally \
    trap function filter param begin process end throw exit break continue";
const START_OPTIONS: &str = "-filepath -argumentlist -args -wait -nonewwindow -passthru -verb runas";

impl Analysis<'_> {
    /// `is_called` says that `&` stands before it, which makes a command of a value.
    pub(super) fn powershell_statement(&mut self, tokens: &[Token], is_called: bool, input: &Stream) -> Stream {
        let command = Some(self.effects.commands.len());
        let (mut kept, mut rest) = (Vec::new(), tokens.iter());
        while let Some(token) = rest.next() {
            let target = token.text.trim_start_matches(['1', '2', STAR]).strip_prefix('>').filter(|_| token.is_bare);
            match target.map(|path| path.trim_start_matches('>')) {
                Some(attached) => {
                    let next = || rest.next().map(|token| token.text.as_str());
                    let path = Some(attached).filter(|path| !path.is_empty()).or_else(next);
                    self.touch(
                        path.filter(|path| *path != "$null").unwrap_or_default(),
                        Touch::new(Access::Write, command),
                    );
                }
                None if token.text.is_empty() || kept.is_empty() && token.text.eq_ignore_ascii_case("return") => {}
                None => kept.push(token),
            }
        }
        let words: Vec<_> = kept.iter().map(|token| token.text.clone()).collect();
        let Some((first, (name, arguments))) = kept.first().zip(words.split_first()) else { return Stream::default() };
        let lowercase = name.to_ascii_lowercase();
        if first.is_bare && listed(KEYWORDS, &lowercase) {
            return Stream::default();
        }
        if first.is_bare || is_called || lowercase.contains(".downloadstring") {
            return self.powershell_command(name, arguments, input);
        }
        Stream::of(match arguments.first().map(String::as_str) {
            Some("+") => words.iter().filter(|word| *word != "+").map(String::as_str).collect(),
            Some(operator) if operator.starts_with('-') => self.derived("(…)", &words.concat()),
            _ => words.join("\n"),
        })
    }

    pub(super) fn powershell_command(&mut self, name: &str, arguments: &[String], input: &Stream) -> Stream {
        let lowercase = name.to_ascii_lowercase();
        let operand = arguments.iter().find(|argument| !argument.starts_with('-')).map(String::as_str);
        if lowercase.contains(".downloadstring") {
            let command = self.record("DownloadString", arguments, input);
            return Stream { text: self.output_of(command), from: vec![command] };
        }
        match (lowercase.as_str(), cmdlet(name)) {
            ("invoke-expression" | "iex", _) => {
                let code = operand.unwrap_or(&input.text);
                if !code.starts_with(text::is_hole) {
                    return self.powershell(code);
                }
                let command = self.record("Invoke-Expression", arguments, input);
                self.runs_unknown_code(command, code);
                Stream::default()
            }
            ("set-location" | "cd" | "sl" | "chdir" | "push-location" | "pushd", _) => {
                self.record("Set-Location", arguments, input);
                let folder = operand.map_or_else(|| self.tilde(), str::to_owned);
                self.change_dir(&folder);
                Stream::default()
            }
            ("join-path", _) => {
                let parts =
                    arguments.iter().filter(|word| !word.starts_with('-')).map(|part| part.trim_end_matches('/'));
                Stream::of(parts.collect::<Vec<_>>().join("/"))
            }
            ("start-process" | "saps" | "start", _) => {
                let is_own = |word: &&String| listed(START_OPTIONS, &word.to_ascii_lowercase());
                let mut words = arguments.iter().filter(|word| !is_own(word));
                let program = words.next().cloned().into_iter();
                let argv: Vec<_> = program.chain(words.flat_map(|word| word.split(' ')).map(String::from)).collect();
                self.run_via("Start-Process", &argv, input)
            }
            (_, Some((own @ "Get-ChildItem", row))) => {
                let mut output = self.run_as(row, own, arguments, input);
                let filtered = arguments.iter().any(|word| listed("-filter -include", &word.to_ascii_lowercase()));
                let named = arguments
                    .first()
                    .filter(|first| !first.starts_with('-') || first.eq_ignore_ascii_case("-path"))
                    .and(operand);
                output.text = match named.unwrap_or(".") {
                    pattern if pattern.contains(STAR) => pattern.to_owned(),
                    folder if filtered => format!("{folder}/{}", self.unknown("{}")),
                    folder => format!("{folder}/{STAR}"),
                };
                output
            }
            (_, Some((own @ ("Remove-Item" | "Get-Content"), row))) if operand.is_none() => {
                let items = self.lines(&input.text);
                self.run_as(row, own, &[arguments, &items].concat(), input)
            }
            (_, Some((own, row))) => self.run_as(row, own, arguments, input),
            _ => self.run(&[&[name.to_owned()], arguments].concat(), input),
        }
    }
}
