//! PowerShell's plain forms: statements, pipelines, quoting, variables, and the cmdlets in the table. Every block is
//! taken to run, once. Objects and most .NET calls are unknown.
//!
//! The one maintained parser, tree-sitter's, is C, and would still leave all of this to do.

mod cmd;
mod commands;
mod words;

use std::iter::Peekable;
use std::str::Chars;

use base64::Engine;

use self::words::Token;
use super::analysis::{Analysis, Stream};
use super::limits::{MAX_SOURCE_BYTES, Refusal, STEP};
use super::text;

type Source<'c> = Peekable<Chars<'c>>;

fn unclosed(what: char) -> Refusal {
    Refusal::Syntax(format!("`{what}` is never reached"))
}

/// The pipeline that is being read.
#[derive(Default)]
struct Pipeline {
    /// The variables that get its output, each with whether that is added to what it holds.
    targets: Vec<(String, bool)>,
    tokens: Vec<Token>,
    is_called: bool,
    piped: Stream,
}

impl Analysis<'_> {
    pub fn powershell(&mut self, code: &str) -> Stream {
        if code.len() > MAX_SOURCE_BYTES {
            self.refuse(&Refusal::TooLong);
        }
        if !self.spend(code.len() * 8) {
            return Stream::default();
        }
        self.block(&mut code.chars().peekable(), None, &Stream::default())
    }

    /// The code of `-EncodedCommand`: UTF-16 in Base64.
    pub fn decoded_powershell(&mut self, encoded: &str) -> String {
        if !text::is_exact(encoded) {
            return encoded.to_owned();
        }
        let Ok(bytes) = base64::engine::general_purpose::STANDARD.decode(encoded.trim()) else {
            self.refuse(&Refusal::Syntax("the encoded command is not Base64".into()));
            return String::new();
        };
        let units: Vec<_> = bytes.as_chunks().0.iter().map(|pair| u16::from_le_bytes(*pair)).collect();
        self.admit(&String::from_utf16_lossy(&units)).into_owned()
    }

    /// Runs statements up to `close`, and returns what the last one prints.
    fn block(&mut self, source: &mut Source, close: Option<char>, item: &Stream) -> Stream {
        self.nested(|this| {
            if !item.text.is_empty() {
                this.assign_items("_", &item.text, false);
            }
            let (mut pipeline, mut output) = (Pipeline::default(), Stream::default());
            while this.spend(STEP) {
                words::skip_comments(source);
                let separator = source.next_if(|c| c.is_whitespace() || ";|&,)}".contains(*c));
                let Some(c) = separator.or(source.peek().is_none().then_some('\0')) else {
                    match pipeline.tokens.is_empty().then(|| words::assignment(source)).flatten() {
                        Some(target) => pipeline.targets.push(target),
                        None => pipeline.tokens.push(this.powershell_token(source, &pipeline.piped)),
                    }
                    continue;
                };
                let pipes = c == '|' && source.next_if_eq(&'|').is_none();
                if c == '&' && source.next_if_eq(&'&').is_none() && pipeline.tokens.is_empty() {
                    pipeline.is_called = true;
                } else if !pipeline.tokens.is_empty() && "\n;|&)}\0".contains(c) {
                    output = this.powershell_statement(&pipeline.tokens, pipeline.is_called, &pipeline.piped);
                    let targets = std::mem::take(&mut pipeline).targets;
                    if pipes {
                        (pipeline.targets, pipeline.piped) = (targets, output.clone());
                    } else {
                        targets.iter().for_each(|(name, adds)| this.assign_items(name, &output.text, *adds));
                    }
                }
                match close {
                    Some(close) if c == '\0' => this.refuse(&unclosed(close)),
                    _ if Some(c) == close || c == '\0' => {}
                    _ => continue,
                }
                break;
            }
            output
        })
    }

    /// A list stands for any of its items, which is how a loop or a cmdlet takes it.
    fn assign_items(&mut self, name: &str, output: &str, adds: bool) {
        let mut items = self.lines(output);
        if adds || items.is_empty() {
            items.push(self.unknown(&format!("${name}")));
        }
        if adds {
            items.extend(self.lookup(name).into_iter().flatten());
        }
        let value = if items.len() > 1 { vec![self.one_of(&format!("${name}"), items)] } else { items };
        self.set(name, value);
    }
}
