//! Sorts a program's arguments by what its row in the tables says of them.

use super::super::limits::STEP;
use super::super::scripts::Language;
use super::super::text::listed;
use super::spec::{Flag, Output, Program, Rest, Role, Style};

pub(super) struct Call<'a> {
    /// The row of the innermost subcommand.
    pub program: &'static Program,
    /// With the subcommands that have rows: `docker exec`.
    pub name: String,
    pub arguments: &'a [String],
    /// The values of options, and the leading operands.
    pub values: Vec<(Role, &'a str)>,
    /// The other operands, with any subcommand that has no row: `run` and `build` for `npm run build`.
    pub operands: Vec<&'a str>,
    /// What each argument is, in order, up to `foreign`.
    pub pieces: Vec<Piece<'a>>,
    /// Where the arguments of another program, a script or an expression begin.
    pub foreign: Option<usize>,
    flags: Vec<Flag>,
    leading: &'static [Role],
    verbs: usize,
    /// How many of the first operands may be the values of unknown options.
    doubtful: usize,
    /// The index of the next argument.
    next: usize,
}

/// Arguments are named by their index.
pub(super) enum Piece<'a> {
    Subcommand(usize),
    /// `open` if the next argument may be its value.
    Option {
        name: String,
        value: Option<(usize, &'a str)>,
        open: bool,
    },
    Operand(usize),
    Dashes,
}

impl<'a> Call<'a> {
    pub fn parse(program: &'static Program, name: &str, arguments: &'a [String]) -> Self {
        let mut call = Self {
            program,
            name: name.to_owned(),
            arguments,
            values: Vec::new(),
            operands: Vec::new(),
            pieces: Vec::new(),
            foreign: None,
            flags: program.always.to_vec(),
            leading: program.leading,
            verbs: program.verbs,
            doubtful: 0,
            next: 0,
        };
        let mut options_ended = matches!(program.rest, Rest::Find | Rest::Fd) || program.output == Output::Echo;
        let mut after_unknown_option = false;
        call.foreign = options_ended.then_some(0);
        if program.style == Style::Bundled
            && let Some(first) = arguments.first().filter(|first| !first.starts_with('-'))
        {
            call.take();
            letters(first).for_each(|(_, letter)| call.letter(letter, None));
        }
        while let Some(argument) = call.take() {
            let is_option = argument.len() > 1
                && (argument.starts_with('-')
                    || argument.starts_with('+') && program.language == Some(Language::Shell));
            let is_last_own = if options_ended || !is_option {
                call.operand(argument, std::mem::take(&mut after_unknown_option))
            } else if argument == "--" {
                options_ended = call.dashes();
                false
            } else {
                after_unknown_option = !call.option(argument);
                call.program.language.is_some() && matches!(call.values.last(), Some((Role::Prefix, _)))
            };
            if is_last_own && !options_ended {
                (options_ended, call.foreign) = (true, Some(call.next));
            }
        }
        call
    }

    fn take(&mut self) -> Option<&'a str> {
        let argument = self.arguments.get(self.next)?;
        self.next += 1;
        Some(argument)
    }

    fn note(&mut self, piece: Piece<'a>) {
        if self.foreign.is_none() {
            self.pieces.push(piece);
        }
    }

    /// `value` is, or is part of, the latest argument.
    fn note_option(&mut self, name: &str, value: Option<&'a str>, known: bool) {
        let open = !known && value.is_none() && !self.has(Flag::Exhaustive);
        self.note(Piece::Option { name: name.to_owned(), value: value.map(|value| (self.next - 1, value)), open });
    }

    pub fn has(&self, flag: Flag) -> bool {
        self.flags.contains(&flag)
    }

    pub fn all(&self, role: Role) -> impl Iterator<Item = &'a str> {
        self.values.iter().filter(move |(found, _)| *found == role).map(|(_, value)| *value)
    }

    pub fn value(&self, role: Role) -> Option<&'a str> {
        self.all(role).last()
    }

    pub fn rest(&self) -> Rest {
        let changed =
            self.flags.iter().rev().find_map(|flag| if let Flag::Operands(rest) = flag { Some(*rest) } else { None });
        if self.has(Flag::InPlace) { Rest::Each(Role::Edit) } else { changed.unwrap_or(self.program.rest) }
    }

    pub fn output(&self) -> Output {
        let changed =
            self.flags.iter().find_map(|flag| if let Flag::Prints(output) = flag { Some(*output) } else { None });
        changed.unwrap_or(self.program.output)
    }

    /// True if `--` ends the options here. Before a subcommand or a host, it doesn't.
    fn dashes(&mut self) -> bool {
        let program = self.program;
        program.switches.iter().filter(|(names, _)| *names == "--").for_each(|(_, flag)| self.switch(*flag));
        let awaits_subcommand = !program.subcommands.is_empty() && self.operands.is_empty();
        let ends = !awaits_subcommand && !self.leading.contains(&Role::Host);
        if ends {
            self.verbs = 0;
            self.note(Piece::Dashes);
        }
        ends
    }

    fn enter(&mut self, inner: &'static Program, word: &str) {
        // What came before a subcommand were the values of options after all.
        for piece in std::mem::take(&mut self.pieces) {
            match (piece, self.pieces.last_mut()) {
                (Piece::Operand(at), Some(Piece::Option { value, open: open @ true, .. })) => {
                    (*value, *open) = (self.arguments.get(at).map(|text| (at, text.as_str())), false);
                }
                (piece, _) => self.pieces.push(piece),
            }
        }
        self.note(Piece::Subcommand(self.next - 1));
        self.name.extend([" ", word]);
        self.flags.extend(inner.always);
        self.operands.clear();
        (self.program, self.leading, self.verbs, self.doubtful) = (inner, inner.leading, inner.verbs, 0);
    }

    /// True if no option can follow it.
    fn operand(&mut self, argument: &'a str, after_unknown_option: bool) -> bool {
        let is_first = self.operands.is_empty();
        let may_be_value = matches!(self.pieces.last(), Some(Piece::Option { open: true, .. }));
        let awaits_subcommand = self.operands.len() == self.doubtful && self.foreign.is_none();
        if awaits_subcommand && let Some(inner) = self.program.subcommand(argument) {
            self.enter(inner, argument);
            return false;
        }
        // `cargo +nightly build` picks a toolchain.
        let is_verb = self.verbs > 0 && !may_be_value && !argument.starts_with('+');
        self.verbs = if may_be_value { 0 } else { self.verbs - usize::from(is_verb) };
        self.note(if is_verb { Piece::Subcommand(self.next - 1) } else { Piece::Operand(self.next - 1) });
        if self.has(Flag::EndsOperands) {
            return false;
        }
        if let Some((key, value)) = argument.find('=').map(|equals| argument.split_at(equals + 1))
            && let Some((_, role)) = self.program.values.iter().find(|(names, _)| listed(names, key))
        {
            self.values.push((*role, value));
            return false;
        }
        // BSD sed takes its backup suffix, most often empty, as a word of its own.
        if argument.is_empty() && is_first && self.has(Flag::InPlace) {
            return false;
        }
        if let Some((role, later)) = self.leading.split_first() {
            self.values.push((*role, argument));
            self.leading = later;
            return false;
        }
        let rest = self.rest();
        if rest == Rest::Each(Role::Guess) && after_unknown_option && !(is_first && self.program.language.is_some()) {
            self.loaded_if_path(argument);
            return false;
        }
        self.doubtful += usize::from(awaits_subcommand && may_be_value);
        self.operands.push(argument);
        matches!(rest, Rest::Command | Rest::ShellWords | Rest::ForEachItem) || self.program.language.is_some()
    }

    /// The value of an option that we don't know is more likely a setting to load than a thing to show.
    fn loaded_if_path(&mut self, value: &'a str) {
        if looks_like_path(value) {
            self.values.push((Role::Load, value));
        }
    }

    /// False if the option is unknown and may take the next word as its value.
    fn option(&mut self, argument: &'a str) -> bool {
        let style = self.program.style;
        let (name, attached) = match argument.split_once(if style == Style::Cmdlet { ':' } else { '=' }) {
            Some((name, value)) => (name, Some(value)),
            None => (argument, None),
        };
        if (name.len() > 2 || attached.is_none()) && self.named(name, attached) {
            return true;
        }
        if name.starts_with("--") || matches!(style, Style::Words | Style::Cmdlet) {
            if let Some(value) = attached.filter(|_| self.rest() == Rest::Each(Role::Guess)) {
                self.loaded_if_path(value);
            }
            self.note_option(name, attached, false);
            return attached.is_some() || self.has(Flag::Exhaustive);
        }
        // To a program that we don't know, `-name` may be one option or four.
        if self.program.is_unknown() && name.len() > 2 {
            self.note_option(name, attached, false);
        }
        for (at, letter) in letters(argument).filter(|(at, _)| *at > 0) {
            let after = argument.get(at + letter.len_utf8()..).filter(|after| !after.is_empty());
            let (values, in_place) = (self.values.len(), self.has(Flag::InPlace));
            self.letter(letter, after);
            if self.values.len() > values || self.has(Flag::InPlace) != in_place || after.is_some_and(is_a_value) {
                break;
            }
        }
        argument.len() > 2 || self.has(Flag::Exhaustive)
    }

    /// One option of a cluster, and what follows it there.
    fn letter(&mut self, letter: char, after: Option<&'a str>) {
        let (name, value) = (
            format!("-{letter}"),
            after.map(|after| after.strip_prefix('=').filter(|rest| !rest.is_empty()).unwrap_or(after)),
        );
        let values = self.values.len();
        if !self.named(&name, value) {
            self.note_option(&name, value.filter(|_| after.is_some_and(is_a_value)), false);
        } else if self.values.len() == values
            && !after.is_some_and(is_a_value)
            && let Some(Piece::Option { value, .. }) = self.pieces.last_mut()
        {
            *value = None;
        }
    }

    /// Applies the option called `name`, if the table has it.
    fn named(&mut self, name: &str, attached: Option<&'a str>) -> bool {
        let program = self.program;
        let matches = |names: &str| match program.style {
            Style::Cmdlet => names.split(' ').any(|full| full.starts_with(&name.to_ascii_lowercase())),
            _ => listed(names, name),
        };
        if matches(program.instead_of_leading) && !program.instead_of_leading.is_empty() {
            // Options may follow operands, so what was taken for a pattern may be a file after all.
            if self.leading.is_empty() && self.values.first().is_some_and(|first| self.is_operand(first.1)) {
                self.operands.insert(0, self.values.remove(0).1);
            }
            self.leading = &[];
        }
        // GNU programs accept `--rec`. Only this is worth the risk of mistaking one option for another.
        let abbreviates = |flag: &Flag| *flag == Flag::Recursive && name.len() > 2 && "--recursive".starts_with(name);
        let mut is_switch = false;
        let switched = program.switches.iter().filter(|(names, flag)| matches(names) || abbreviates(flag));
        if !(program.style == Style::Cmdlet && attached.is_some_and(|value| value.eq_ignore_ascii_case("$false"))) {
            for (_, flag) in switched {
                is_switch = true;
                self.switch(*flag);
            }
        }
        let role = program.values.iter().find(|(names, _)| matches(names)).map(|(_, role)| *role);
        let role = role.filter(|_| program.style != Style::Cmdlet || !is_switch);
        let value = attached.or_else(|| role.filter(|role| *role != Role::Attached).and_then(|_| self.take()));
        if role.is_some() || is_switch {
            self.note_option(name, value, true);
        }
        let given = match role {
            Some(Role::NameThen(role)) => self.take().map(|value| (*role, value)),
            _ => role.zip(value),
        };
        self.values.extend(given);
        role.is_some() || is_switch
    }

    fn switch(&mut self, flag: Flag) {
        // `nix shell PACKAGE -c COMMAND`: what came before is no part of the command.
        if flag == Flag::Operands(Rest::Command) {
            self.operands.clear();
        }
        self.flags.retain(|earlier| *earlier != flag);
        self.flags.push(flag);
    }

    /// Whether `value` is the first argument, and so can't be an option's.
    fn is_operand(&self, value: &str) -> bool {
        self.arguments.first().is_some_and(|first| std::ptr::eq(first.as_str(), value))
    }
}

/// Whether the rest of a cluster can't be more options: the `=prod` of `-n=prod`, the `/tmp` of `-I/tmp`.
fn is_a_value(rest: &str) -> bool {
    rest.starts_with(['=', '/', ' '])
}

/// Each letter of a cluster once, since a second `v` in `-vvrf` changes nothing.
fn letters(cluster: &str) -> impl Iterator<Item = (usize, char)> {
    let mut seen = 0_u128;
    cluster.char_indices().filter(move |(_, letter)| {
        let bit = 1_u128.checked_shl(u32::from(*letter)).unwrap_or(0);
        let is_new = bit & !seen != 0;
        seen |= bit;
        is_new
    })
}

/// The work in parsing one argument.
pub(super) fn cost(argument: &str) -> usize {
    let is_cluster = argument.starts_with('-') && !argument.starts_with("--");
    argument.len() + STEP * if is_cluster { letters(argument).count() } else { 1 }
}

pub(super) fn looks_like_path(word: &str) -> bool {
    let is_marked = word.contains(['/', '.']) || word.starts_with("id_");
    is_marked && word.len() < 1024 && !word.contains(['\n', ' ', '=', ':']) && !word.starts_with('-')
}
