//! Reads a justfile's recipes, variables, aliases and imports.

use std::collections::BTreeMap;
use std::path::Path;

use super::super::super::analysis::Analysis;
use super::super::super::files::portable;
use super::super::super::limits::STEP;

#[derive(Default)]
pub(super) struct Justfile {
    pub variables: BTreeMap<String, Vec<Token>>,
    pub first_recipe: Option<String>,
    /// `set working-directory`.
    pub folder: Option<String>,
    recipes: BTreeMap<String, Recipe>,
    aliases: BTreeMap<String, String>,
}

#[derive(Default)]
pub(super) struct Recipe {
    pub parameters: Vec<Parameter>,
    pub dependencies: Vec<(String, Vec<Token>)>,
    /// Without its indentation.
    pub body: String,
    /// `[no-cd]`.
    pub stays: bool,
    /// `[working-directory]`.
    pub folder: Option<String>,
}

pub(super) struct Parameter {
    pub name: String,
    pub default: Vec<Token>,
    pub takes_the_rest: bool,
}

#[derive(Clone, PartialEq)]
pub(super) enum Token {
    Name(String),
    Text(String),
    /// In backticks.
    Command(String),
    Sign(char),
}

impl Justfile {
    pub fn recipe(&self, name: &str) -> Option<&Recipe> {
        self.recipes.get(self.aliases.get(name).map_or(name, String::as_str))
    }
}

impl Recipe {
    /// How many of the `available` words after its name are its arguments.
    pub fn takes(&self, available: usize) -> usize {
        let takes_all = self.parameters.iter().any(|parameter| parameter.takes_the_rest);
        if takes_all { available } else { self.parameters.len().min(available) }
    }

    /// Reads what follows the name in a recipe's head. False if it is no such head.
    fn read_head(&mut self, mut head: &[Token]) -> bool {
        use Token::{Name, Sign};
        let mut takes_the_rest = false;
        loop {
            let Some((token, rest)) = head.split_first() else { return false };
            head = rest;
            match (token, self.parameters.last_mut()) {
                (Sign(':'), _) => break,
                (Sign('*' | '+'), _) => takes_the_rest = true,
                (Sign('='), Some(parameter)) => parameter.default = take_value(&mut head).to_vec(),
                (Name(name), _) => {
                    self.parameters.push(Parameter { name: name.clone(), default: Vec::new(), takes_the_rest })
                }
                _ => {}
            }
        }
        while !head.is_empty() {
            if let [Name(name), arguments @ ..] = take_value(&mut head) {
                self.dependencies.push((name.clone(), arguments.to_vec()));
            }
        }
        true
    }
}

/// Takes one token, or all that a pair of brackets holds.
fn take_value<'t>(tokens: &mut &'t [Token]) -> &'t [Token] {
    let mut depth = 0_usize;
    let last = tokens.iter().position(|token| {
        depth =
            (depth + usize::from(*token == Token::Sign('('))).saturating_sub(usize::from(*token == Token::Sign(')')));
        depth == 0
    });
    match tokens.split_off(..last.map_or(tokens.len(), |last| last + 1)).unwrap_or_default() {
        [Token::Sign('('), inside @ .., Token::Sign(')')] => inside,
        one => one,
    }
}

pub(super) fn tokens(line: &str) -> Vec<Token> {
    let is_in_name = |c: &char| c.is_alphanumeric() || matches!(c, '_' | '-');
    let mut tokens = Vec::new();
    let mut chars = line.chars().peekable();
    while let Some(c) = chars.next().filter(|c| *c != '#') {
        tokens.push(match c {
            '"' | '\'' => Token::Text(chars.by_ref().take_while(|next| *next != c).collect()),
            '`' => Token::Command(chars.by_ref().take_while(|next| *next != c).collect()),
            _ if is_in_name(&c) => {
                Token::Name([c].into_iter().chain(std::iter::from_fn(|| chars.next_if(is_in_name))).collect())
            }
            _ if c.is_whitespace() => continue,
            _ => Token::Sign(c),
        });
    }
    tokens
}

impl Analysis<'_> {
    pub(super) fn read_justfile(&mut self, justfile: &mut Justfile, file: &str) {
        use Token::{Name, Sign, Text};
        let Some(text) = self.text_of(file) else { return };
        let mut lines = text.lines().peekable();
        let mut coming = Recipe::default();
        while let Some(line) = lines.next().filter(|line| self.spend(STEP + line.len() * 8)) {
            match tokens(line).as_slice() {
                [Name(set), Name(key), Sign(':'), Sign('='), Text(folder)]
                    if set == "set" && key == "working-directory" =>
                {
                    justfile.folder = Some(folder.clone());
                }
                [Name(alias), Name(name), Sign(':'), Sign('='), Name(target)] if alias == "alias" => {
                    justfile.aliases.insert(name.clone(), target.clone());
                }
                [Name(name), Sign(':'), Sign('='), value @ ..]
                | [Name(_), Name(name), Sign(':'), Sign('='), value @ ..] => {
                    justfile.variables.insert(name.clone(), value.to_vec());
                }
                [Name(import), Text(path)] | [Name(import), Sign('?'), Text(path)] if import == "import" => {
                    let path = portable(&Path::new(file).with_file_name(path));
                    if let Some(file) = self.located(&path).filter(|file| self.is_own_library(file)) {
                        self.nested(|this| this.read_justfile(justfile, &file));
                    }
                }
                [Sign('['), attributes @ ..] => {
                    coming.stays |= attributes.contains(&Name("no-cd".into()));
                    if let [Name(key), Sign(_), Text(folder), ..] = attributes
                        && key == "working-directory"
                    {
                        coming.folder = Some(folder.clone());
                    }
                }
                [Sign('@'), Name(name), head @ ..] | [Name(name), head @ ..] => {
                    let mut recipe = std::mem::take(&mut coming);
                    if !recipe.read_head(head) {
                        continue;
                    }
                    while let Some(line) = lines.next_if(|line| line.is_empty() || line.starts_with([' ', '\t'])) {
                        recipe.body.extend([line.trim_start(), "\n"]);
                    }
                    justfile.first_recipe.get_or_insert_with(|| name.clone());
                    // A recipe may be given once for each system; any of them may be the one that runs.
                    if let Some(earlier) = justfile.recipes.remove(name) {
                        recipe.body.insert_str(0, &earlier.body);
                        recipe.dependencies.extend(earlier.dependencies);
                    }
                    justfile.recipes.insert(name.clone(), recipe);
                }
                _ => {}
            }
        }
    }
}
