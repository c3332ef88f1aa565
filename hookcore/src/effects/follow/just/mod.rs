//! The recipes that `just` would run.

mod read;

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use super::super::analysis::{Analysis, Stream};
use super::super::files::portable;
use super::{Invocation, Step};
use read::{Justfile, Recipe, Token, tokens};

const RUNS_NOTHING: &str = "-l --list --summary -s --show -n --dry-run --dump --evaluate --variables --fmt --init \
    -e --edit --choose -h --help -V --version --completions --groups";

/// One run of `just`.
struct Run<'a> {
    justfile: &'a Justfile,
    folder: &'a str,
    /// The variables worked out so far, and those given on the command line.
    values: BTreeMap<String, String>,
    done: BTreeSet<(String, Vec<String>)>,
}

type Parameters = BTreeMap<String, String>;

impl Analysis<'_> {
    pub(super) fn just(&mut self, call: &Invocation) {
        if call.has(RUNS_NOTHING) {
            return;
        }
        let (given, words) = call.words.split_at(call.words.iter().take_while(|word| word.contains('=')).count());
        let name = words.first().unwrap_or(&call.program);
        self.follow(Step { identity: self.identity(call), name, command: call.command, by_command: true }, |this| {
            let found = match call.values("-f --justfile").last() {
                Some(path) => this.located(path).and_then(|file| Some((portable(Path::new(&file).parent()?), file))),
                None => this.nearest(&["justfile", "Justfile", ".justfile"]),
            };
            let Some((folder, file)) = found else { return };
            let mut justfile = Justfile::default();
            this.read_justfile(&mut justfile, &file);
            let values = given.iter().filter_map(|word| word.split_once('='));
            let values = values.map(|(name, value)| (name.to_owned(), value.to_owned())).collect();
            let mut run = Run { justfile: &justfile, folder: &folder, values, done: BTreeSet::new() };
            if let ([], Some(first)) = (words, &justfile.first_recipe) {
                this.named_recipe(&mut run, first, &[]);
            }
            let mut rest = words;
            while let Some((name, after)) = rest.split_first() {
                let Some(recipe) = justfile.recipe(name) else { return };
                let (arguments, later) = after.split_at(recipe.takes(after.len()));
                this.just_recipe(&mut run, name, arguments);
                rest = later;
            }
        });
    }

    fn named_recipe(&mut self, run: &mut Run, name: &str, arguments: &[String]) {
        self.part(name, |this| this.just_recipe(run, name, arguments));
    }

    fn just_recipe(&mut self, run: &mut Run, name: &str, arguments: &[String]) {
        let Some(recipe) = run.justfile.recipe(name) else { return };
        if !run.done.insert((name.to_owned(), arguments.to_vec())) {
            return;
        }
        let mut parameters = Parameters::new();
        for (index, parameter) in recipe.parameters.iter().enumerate() {
            let value = match arguments.get(index..).unwrap_or_default() {
                [] => self.just_value(run, &parameters, &parameter.default),
                rest if parameter.takes_the_rest => rest.join(" "),
                [first, ..] => first.clone(),
            };
            parameters.insert(parameter.name.clone(), value);
        }
        for (name, arguments) in &recipe.dependencies {
            let values = arguments.iter().map(|token| self.just_value(run, &parameters, std::slice::from_ref(token)));
            let values: Vec<_> = values.collect();
            self.named_recipe(run, name, &values);
        }
        self.isolated(|this| this.just_body(run, recipe, &parameters));
    }

    fn just_body(&mut self, run: &mut Run, recipe: &Recipe, parameters: &Parameters) {
        if !recipe.stays {
            self.change_dir(run.folder);
        }
        if let Some(folder) = recipe.folder.as_ref().or(run.justfile.folder.as_ref()) {
            self.change_dir(folder);
        }
        let mut body = String::new();
        let mut rest = recipe.body.as_str();
        while let Some((before, (inside, after))) =
            rest.split_once("{{").and_then(|(a, b)| Some((a, b.split_once("}}")?)))
        {
            let value = self.just_value(run, parameters, &tokens(inside));
            if !self.spend(before.len() + value.len()) {
                return;
            }
            body.extend([before, &value]);
            rest = after;
        }
        body = (body + rest).replace("\\\n", "");
        let positional = ["sh".to_owned()];
        match body.lines().next().and_then(|line| line.strip_prefix("#!")) {
            Some(shebang) if shebang.split_whitespace().any(|word| word.ends_with("sh")) => {
                self.followed_shell("just", &body, &positional, &Stream::default());
            }
            Some(_) => {}
            None => body.lines().for_each(|line| {
                self.followed_shell("just", line.trim_start_matches(['@', '-']), &positional, &Stream::default());
            }),
        }
    }

    /// Strings and variables joined by `+` or `/`. Any other expression is left unknown.
    fn just_value(&mut self, run: &mut Run, parameters: &Parameters, expression: &[Token]) -> String {
        let mut value = String::new();
        let mut rest = expression;
        while let Some((token, later)) = rest.split_first().filter(|_| self.spend(value.len() + 1)) {
            rest = later;
            let part = match (token, later) {
                (Token::Text(text), _) => text.clone(),
                (Token::Sign('+'), _) => continue,
                (Token::Sign('/'), _) => "/".to_owned(),
                (Token::Command(code), _) => {
                    let output = self.loading(|this| this.new_shell("just", code, None, &Stream::default()));
                    output.text.trim_end().to_owned()
                }
                (Token::Name(name), [Token::Sign('('), Token::Sign(')'), later @ ..]) => {
                    rest = later;
                    match name.as_str() {
                        "home_directory" | "home_dir" => self.tilde(),
                        "justfile_directory" | "justfile_dir" => run.folder.to_owned(),
                        "just_executable" => "just".to_owned(),
                        _ => self.unknown(&format!("{{{{{name}()}}}}")),
                    }
                }
                (Token::Name(name), [] | [Token::Sign('+' | '/'), ..]) => self.just_variable(run, parameters, name),
                _ => return self.unknown("{{…}}"),
            };
            value.push_str(&part);
        }
        value
    }

    fn just_variable(&mut self, run: &mut Run, parameters: &Parameters, name: &str) -> String {
        if let Some(value) = parameters.get(name).or(run.values.get(name)) {
            return value.clone();
        }
        let value = match run.justfile.variables.get(name) {
            Some(expression) => self.nested(|this| this.just_value(run, &Parameters::new(), expression)),
            None => self.unknown(&format!("{{{{{name}}}}}")),
        };
        run.values.insert(name.to_owned(), value.clone());
        value
    }
}
