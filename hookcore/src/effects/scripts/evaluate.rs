//! Works out the values that code spells out, and carries out the calls made on them.

use std::collections::BTreeMap;
use std::iter::Peekable;
use std::vec::IntoIter;

use super::super::Access;
use super::super::analysis::{Analysis, Stream};
use super::super::files::Touch;
use super::super::limits::{MAX_DEPTH, Refusal, STEP, with_stack};
use super::super::text;
use super::Language;
use super::calls::{self, Does};
use super::imports::{self, Imports};
use super::tokens::{Token, tokens};

#[derive(Clone, Default)]
enum Value {
    #[default]
    Unknown,
    Text(String),
    List(Vec<Value>),
    /// A module or other name, as the owner of what follows its dot.
    Name(String),
    Downloaded,
}

impl Value {
    fn text(&self) -> Option<&str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }

    fn size(&self) -> usize {
        STEP + match self {
            Self::Text(text) | Self::Name(text) => text.len(),
            Self::List(items) => items.iter().map(Self::size).sum(),
            Self::Unknown | Self::Downloaded => 0,
        }
    }

    fn mentions(&self, name: &str) -> bool {
        match self {
            Self::Name(found) => found == name,
            Self::List(items) => items.iter().any(|item| item.mentions(name)),
            _ => false,
        }
    }
}

struct Evaluator<'a, 'w, 'c> {
    analysis: &'a mut Analysis<'w>,
    language: Language,
    tokens: Peekable<IntoIter<Token<'c>>>,
    variables: BTreeMap<&'c str, Value>,
    imports: Imports<'c>,
    /// Whether JavaScript's bare `exec` is that of `child_process` rather than of a regular expression.
    spawns: bool,
    command: usize,
    depth: usize,
}

impl Analysis<'_> {
    /// The effects of `code`, which `command` runs.
    pub fn script(&mut self, language: Language, code: &str, command: usize) {
        self.start_process();
        if self.spend(code.len() * 8) {
            let tokens = tokens(language, code).into_iter().peekable();
            let (variables, imports, spawns) = (BTreeMap::new(), Imports::new(), code.contains("child_process"));
            let mut evaluator =
                Evaluator { analysis: self, language, tokens, variables, imports, spawns, command, depth: 0 };
            while evaluator.tokens.peek().is_some() {
                evaluator.expression();
            }
        }
    }
}

impl<'c> Evaluator<'_, '_, 'c> {
    fn eat(&mut self, symbol: char) -> bool {
        self.tokens.next_if_eq(&Token::Symbol(symbol)).is_some()
    }

    /// Always consumes a token.
    fn expression(&mut self) -> Value {
        if self.depth >= MAX_DEPTH {
            self.analysis.refuse(&Refusal::TooDeep);
            self.tokens.next();
            return Value::Unknown;
        }
        self.depth += 1;
        let value = with_stack(self.depth + self.analysis.depth, || self.sum());
        self.depth -= 1;
        value
    }

    fn sum(&mut self) -> Value {
        let mut left = self.term();
        loop {
            let joins_text = self.eat('+') || matches!(self.language, Language::Perl | Language::Php) && self.eat('.');
            if !joins_text && !self.eat('/') {
                return left;
            }
            left = match (left, self.term()) {
                (Value::Text(left), Value::Text(right)) => {
                    Value::Text(left + if joins_text { "" } else { "/" } + &right)
                }
                (Value::Text(left), _) => {
                    Value::Text(left + if joins_text { "" } else { "/" } + &self.analysis.unknown("…"))
                }
                _ => Value::Unknown,
            };
        }
    }

    fn term(&mut self) -> Value {
        let mut value = match self.tokens.next() {
            Some(Token::Text { value, interpolates }) => {
                Value::Text(if interpolates { self.interpolate(&value) } else { value })
            }
            Some(Token::Command(code)) => {
                let code = self.interpolate(&code);
                self.call(Does::Run, vec![Value::Text(code)])
            }
            Some(Token::Symbol('(')) => {
                let mut items = self.items(')');
                if items.len() == 1 { items.pop().unwrap_or_default() } else { Value::List(items) }
            }
            Some(Token::Symbol('[')) => Value::List(self.items(']')),
            Some(Token::Symbol('{')) => Value::List(self.items('}')),
            Some(Token::Name(name)) => self.named(name),
            _ => return Value::Unknown,
        };
        while self.eat_member_operator() {
            let Some(Token::Name(name)) = self.tokens.next_if(|token| matches!(token, Token::Name(_))) else { break };
            value = self.member(value, name);
        }
        value
    }

    fn eat_member_operator(&mut self) -> bool {
        match self.language {
            Language::Perl | Language::Php => self.eat(':') && self.eat(':'),
            _ => self.eat('.'),
        }
    }

    fn named(&mut self, name: &'c str) -> Value {
        if self.language == Language::Python && matches!(name, "import" | "from") {
            self.imports.extend(imports::python(name, &mut self.tokens));
            return Value::Unknown;
        }
        if name == "await" {
            return self.expression();
        }
        if self.eat('=') {
            if self.eat('=') || self.eat('>') || self.eat('~') {
                return Value::Name(name.to_owned());
            }
            let value = self.expression();
            // Only flat lists are kept, so that no value nests deeper than the code does.
            let nests = matches!(&value, Value::List(items) if items.iter().any(|item| matches!(item, Value::List(_))));
            self.variables.insert(name, if nests { Value::Unknown } else { value.clone() });
            return value;
        }
        match self.variables.get(name) {
            Some(value) if self.tokens.peek() != Some(&Token::Symbol('(')) => {
                if self.analysis.spend(value.size()) {
                    value.clone()
                } else {
                    Value::Unknown
                }
            }
            _ => {
                let (module, name) = self.imports.get(name).copied().unwrap_or(("", name));
                self.member(Value::Name(module.to_owned()), name)
            }
        }
    }

    /// `owner.name`, with its arguments if it is called.
    fn member(&mut self, owner: Value, name: &str) -> Value {
        let owner_name = if let Value::Name(owner) = &owner { owner.as_str() } else { "" };
        if owner_name == "env" && name.chars().all(|c| c.is_ascii_uppercase() || c == '_') {
            return self.call(Does::Variable, vec![Value::Text(name.to_owned())]);
        }
        let does = match (self.language, name) {
            _ if matches!(owner, Value::Downloaded) => Some(Does::Download),
            (Language::Python, "exec") => Some(Does::Evaluate),
            (Language::Perl | Language::Ruby | Language::Php, "exec") => Some(Does::Run),
            (Language::JavaScript, "exec") if self.spawns => Some(Does::Run),
            _ => calls::lookup(owner_name, name),
        };
        let takes_bare = does.is_some() && matches!(self.language, Language::Perl | Language::Ruby);
        let starts_value = matches!(self.tokens.peek(), Some(Token::Text { .. } | Token::Name(_)));
        let mut arguments = match () {
            _ if self.eat('(') => self.items(')'),
            _ if does == Some(Does::Variable) && self.eat('[') => self.items(']'),
            _ if does == Some(Does::Variable) && self.eat('{') => self.items('}'),
            _ if starts_value && takes_bare => self.bare_arguments(),
            _ if matches!(does, Some(Does::Home | Does::WorkingFolder | Does::Parent | Does::Download)) => Vec::new(),
            _ => return Value::Name(name.to_owned()),
        };
        if owner.text().is_some() {
            arguments.insert(0, owner);
        }
        does.map_or(Value::Unknown, |does| self.call(does, arguments))
    }

    fn bare_arguments(&mut self) -> Vec<Value> {
        let mut arguments = vec![self.expression()];
        while self.eat(',') {
            arguments.push(self.expression());
        }
        arguments
    }

    /// The values up to `close`. An item that is more than one expression is a list of them.
    fn items(&mut self, close: char) -> Vec<Value> {
        let mut items = Vec::new();
        let mut pieces = Vec::new();
        loop {
            let closed = self.eat(close) || self.tokens.peek().is_none();
            if closed || self.eat(',') {
                let mut pieces = std::mem::take(&mut pieces);
                items.extend(if pieces.len() > 1 { Some(Value::List(pieces)) } else { pieces.pop() });
            } else if !self.eat('\n') {
                pieces.push(self.expression());
            }
            if closed {
                return items;
            }
        }
    }

    fn interpolate(&mut self, template: &str) -> String {
        let opener = match self.language {
            Language::Python => "{",
            Language::JavaScript => "${",
            Language::Ruby => "#{",
            _ => "$",
        };
        let mut pieces = template.split(opener);
        let mut result = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            let (inside, after) = match opener {
                "$" if !piece.starts_with("ENV{") => {
                    piece.split_at(piece.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(piece.len()))
                }
                _ => piece.split_once('}').unwrap_or((piece, "")),
            };
            let name = if opener == "$" { format!("${inside}") } else { inside.to_owned() };
            match self.variables.get(name.as_str()).and_then(Value::text) {
                Some(known) if self.analysis.spend(known.len()) => result.push_str(known),
                _ if ["HOME", "home()", "homedir()", "Dir.home"].iter().any(|home| inside.contains(home)) => {
                    result += &self.analysis.tilde()
                }
                _ if !result.contains(text::is_hole) => result += &self.analysis.unknown("…"),
                _ => result.push('…'),
            }
            result.push_str(after);
        }
        result
    }

    fn call(&mut self, does: Does, arguments: Vec<Value>) -> Value {
        let first = arguments.first().and_then(Value::text);
        let path = match (does, first) {
            (Does::Home, _) => Some(self.analysis.tilde()),
            (Does::WorkingFolder, _) => Some(self.analysis.scope.cwd.to_string()),
            (Does::Import, Some(module)) => return Value::Name(module.trim_start_matches("node:").to_owned()),
            (Does::Variable, _) => match arguments.first() {
                Some(Value::Text(name) | Value::Name(name)) => self.analysis.lookup(name).map(|values| values.concat()),
                _ => None,
            },
            (Does::Parent, Some(path)) => Some(format!("{path}/..")),
            (Does::Join | Does::Expand, Some(_)) => Some(self.join(&arguments, does == Does::Expand)),
            (Does::Download, _) => return Value::Downloaded,
            (Does::Keep, kept) => kept.map(str::to_owned),
            (Does::Run | Does::Replace, _) => {
                self.run(arguments.get(usize::from(does == Does::Replace)..).unwrap_or_default());
                None
            }
            (Does::Evaluate, _) => {
                self.evaluate(arguments.first());
                None
            }
            _ => {
                self.use_files(does, &arguments);
                None
            }
        };
        path.map_or(Value::Unknown, Value::Text)
    }

    fn join(&mut self, parts: &[Value], expands: bool) -> String {
        let parts: Vec<_> =
            parts.iter().map(|part| part.text().map_or_else(|| self.analysis.unknown("…"), str::to_owned)).collect();
        let path = parts.join("/");
        match ["~", "$HOME", "${HOME}"].iter().find_map(|home| path.strip_prefix(home)).filter(|_| expands) {
            Some(rest) => self.analysis.tilde() + rest,
            None => path,
        }
    }

    fn evaluate(&mut self, code: Option<&Value>) {
        let (language, command) = (self.language, self.command);
        match (code, self.analysis.effects.commands.get_mut(command)) {
            (Some(Value::Text(code)), _) => self.analysis.nested(|analysis| analysis.script(language, code, command)),
            (Some(Value::Downloaded), Some(itself)) if !itself.code_from.contains(&command) => {
                itself.code_from.push(command)
            }
            _ => {}
        }
    }

    fn run(&mut self, arguments: &[Value]) {
        let words = arguments.iter().flat_map(|argument| match argument {
            Value::List(items) if items.first().is_some_and(|first| first.text().is_some()) => items.as_slice(),
            Value::Text(_) => std::slice::from_ref(argument),
            _ => &[],
        });
        let argv: Vec<_> =
            words.map(|word| word.text().map_or_else(|| self.analysis.unknown("…"), str::to_owned)).collect();
        let no_input = Stream::default();
        match (arguments.first(), argv.as_slice()) {
            // Code that we have only pieced together is no reason to call the whole command unreadable.
            (Some(Value::Text(code)), _) if argv.len() == 1 || code.contains(' ') => {
                self.analysis.leniently(|analysis| analysis.isolated(|analysis| analysis.shell(code, &no_input)));
            }
            (Some(Value::Text(_) | Value::List(_)), _) => {
                drop(self.analysis.nested(|analysis| analysis.isolated(|analysis| analysis.run(&argv, &no_input))))
            }
            _ => {}
        }
    }

    fn use_files(&mut self, does: Does, arguments: &[Value]) {
        let touch = |access| Touch::new(access, Some(self.command));
        let (read, write, delete) = (touch(Access::Read), touch(Access::Write), touch(Access::Delete));
        let text =
            |index: usize| arguments.get(index).and_then(Value::text).filter(|path| !path.starts_with(text::is_hole));
        let uses = match does {
            // Perl's `open(HANDLE, MODE, PATH)` and `open(HANDLE, "MODEPATH")`.
            Does::Open if self.language == Language::Perl => {
                let writes = text(1).is_some_and(|mode| mode.starts_with(['>', '+']));
                let path = text(2).or(text(1).map(|both| both.trim_start_matches(['<', '>', '+', ' '])));
                vec![(path, if writes { write } else { read })]
            }
            Does::Open => {
                let is_writing = |mode: &str| mode.len() <= 3 && mode.contains(['w', 'a', 'x', '+']);
                vec![(text(0), if (1..arguments.len()).filter_map(text).any(is_writing) { write } else { read })]
            }
            Does::Read => vec![(text(0), read)],
            Does::Load => vec![(text(0), read.quiet(true))],
            Does::Write => vec![(text(0), write)],
            Does::Delete => {
                vec![(text(0), delete.recursive(arguments.iter().any(|option| option.mentions("recursive"))))]
            }
            Does::DeleteTree => vec![(text(0), delete.recursive(true))],
            Does::Copy => vec![(text(0), read), (text(1), write)],
            Does::Move => vec![(text(0), read), (text(0), delete.recursive(true).quiet(true)), (text(1), write)],
            Does::ChangeFolder => {
                let folder = text(0).map_or_else(|| self.analysis.unknown("…"), str::to_owned);
                return self.analysis.change_dir(&folder);
            }
            _ => return,
        };
        for (path, touch) in uses {
            if let Some(path) = path.filter(|path| {
                path.starts_with('/')
                    || !self.analysis.scope.cwd.starts_with(text::is_hole)
                    || self.analysis.scope.remote.is_some()
            }) {
                self.analysis.touch(path, touch);
            }
        }
    }
}
