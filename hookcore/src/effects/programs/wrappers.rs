//! Programs that run another: here, on a host, in a container, or once for each item of their input.

use std::rc::Rc;

use super::super::analysis::{Analysis, Stream};
use super::super::limits::STEP;
use super::super::scope::{FreshContainer, Remote};
use super::super::shell::is_name;
use super::super::text;
use super::arguments::Call;
use super::spec::{Flag, Rest, Role};

/// With more items than this, a command that runs once for each is analysed once for "one of them".
const MAX_RUNS: usize = 32;

impl Analysis<'_> {
    pub(super) fn wrapper(&mut self, name: &str, call: &Call, input: &Stream) -> Stream {
        let prefix = call.all(Role::Prefix).flat_map(str::split_whitespace);
        let mut words: Vec<&str> = prefix.chain(call.operands.iter().copied()).collect();
        let is_variable = |word: &str| word.split_once('=').is_some_and(|(name, _)| is_name(name));
        let mut variables: Vec<_> = call.all(Role::Variable).collect();
        if call.rest() == Rest::Command {
            // `env $(cat .env) cmd` and `env - cmd` have their command further on.
            let last = words.len().saturating_sub(1);
            let is_setting = |(at, word): &(usize, &&str)| {
                is_variable(word) || name == "env" && (**word == "-" || text::is_opaque(word) && *at < last)
            };
            variables.extend(words.drain(..words.iter().enumerate().take_while(is_setting).count()));
        }
        let shell_on_stdin = words.is_empty() && call.has(Flag::ShellByDefault) && !input.text.is_empty();
        let code = call.value(Role::Shell).or(shell_on_stdin.then_some(input.text.as_str()));

        let command = self.effects.commands.len();
        let runs_nothing = words.is_empty() && code.is_none() && !call.has(Flag::Parallel);
        let listed = runs_nothing || call.has(Flag::Listed);
        if listed {
            self.record(name, call.arguments, input);
        }
        self.option_files(call, command);
        if runs_nothing {
            let text =
                if call.rest() == Rest::ForEachItem { input.text.replace('\n', " ") } else { self.output_of(command) };
            return Stream { text, from: vec![command] };
        }
        if let Some(host) = call.value(Role::Host) {
            self.enter(host, call, command);
        }
        let empties = |word: &String| {
            name == "env" && (word == "-" || ["-i", "-u", "--i", "--u"].iter().any(|start| word.starts_with(start)))
        };
        if text::listed("sudo doas run0 pkexec su runuser", name) || call.arguments.iter().any(empties) {
            self.filter_environment();
        }
        for (name, value) in variables.iter().filter_map(|variable| variable.split_once('=')) {
            self.export(name, value.to_owned());
        }
        let no_input = Stream::default();
        match (code, call.rest()) {
            (Some(code), _) => self.new_shell(&call.name, code, None, if shell_on_stdin { &no_input } else { input }),
            (_, Rest::ShellWords) => self.new_shell(&call.name, &words.join(" "), None, input),
            (_, Rest::ForEachItem) => self.for_each_item(call, &words, input),
            _ => self.run_via(&call.name, &words.into_iter().map(String::from).collect::<Vec<_>>(), input),
        }
    }

    pub(in crate::effects) fn run_via(&mut self, wrapper: &str, argv: &[String], input: &Stream) -> Stream {
        self.nested(|this| {
            this.isolated(|this| {
                this.scope.via.push(wrapper.into());
                this.run(argv, input)
            })
        })
    }

    fn enter(&mut self, host: &str, call: &Call, command: usize) {
        let fresh = call.has(Flag::FreshContainer).then(|| {
            let mounts = call.all(Role::Mount).filter_map(mount);
            let is_local = |source: &&str| source.starts_with(['/', '.']) || source.starts_with(text::is_hole);
            let mounts = mounts.map(|(source, inside)| {
                (inside.to_owned(), Some(source).filter(is_local).map(|path| self.logical(path)))
            });
            Rc::new(FreshContainer { command, mounts: mounts.collect() })
        });
        // A login starts at home; a container starts wherever its image says.
        self.scope.cwd = self.unknown(if call.has(Flag::ShellByDefault) { "~" } else { "." }).into();
        self.scope.remote = Some(Remote { name: host.to_owned(), fresh });
        self.scope.variables = Rc::default();
        self.scope.functions = Rc::default();
        call.all(Role::Folder).for_each(|folder| self.change_dir(folder));
    }

    fn for_each_item(&mut self, call: &Call, words: &[&str], input: &Stream) -> Stream {
        let parallel = call.has(Flag::Parallel);
        let (words, given) =
            words.split_at(words.iter().position(|word| parallel && *word == ":::").unwrap_or(words.len()));
        let mentions_braces = words.iter().any(|word| word.contains("{}"));
        let placeholder =
            call.value(Role::Placeholder).filter(|text| !text.is_empty()).or(mentions_braces.then_some("{}"));
        let from_file = call.value(Role::Input).map(|path| self.content(path, input).unwrap_or_default());
        let mut items = match given {
            [_, items @ ..] => items.iter().map(|item| (*item).to_owned()).collect(),
            [] => self.lines(from_file.as_ref().unwrap_or(&input.text)),
        };
        if placeholder.is_none() && !parallel && !input.text.contains('\0') {
            items = items
                .iter()
                .flat_map(|line| line.split_whitespace())
                .map(|item| item.replace(['"', '\''], ""))
                .collect();
        }
        if items.is_empty() {
            items.push(self.unknown("{}"));
        }
        if (placeholder.is_some() || parallel) && items.len() > MAX_RUNS {
            items = vec![self.one_of("{}", items)];
        }
        let feed = Stream { text: String::new(), from: input.from.clone() };
        let mut output = Stream::default();
        for batch in items.chunks(if placeholder.is_some() || parallel { 1 } else { items.len() }) {
            let argv: Vec<_> = match (placeholder, batch) {
                (Some(placeholder), [item]) => words.iter().map(|word| self.fill(word, placeholder, item)).collect(),
                _ => words.iter().map(|word| (*word).to_owned()).chain(batch.iter().cloned()).collect(),
            };
            output.append(match parallel {
                true => self.new_shell(&call.name, &argv.join(" "), None, &feed),
                false => self.run_via(&call.name, &argv, &feed),
            });
        }
        output
    }

    pub(super) fn fill(&mut self, word: &str, placeholder: &str, item: &str) -> String {
        let affordable = self.spend(STEP + word.len() + word.matches(placeholder).count() * item.len());
        if affordable { word.replace(placeholder, item) } else { String::new() }
    }
}

/// The source and the path inside the container.
fn mount(value: &str) -> Option<(&str, &str)> {
    let field =
        |keys| value.split(',').filter_map(|pair| pair.split_once('=')).find(|(key, _)| text::listed(keys, key));
    if let (Some((_, source)), Some((_, inside))) = (field("source src"), field("target destination dst")) {
        return Some((source, inside));
    }
    let mut parts = value.split(':');
    parts.next().zip(parts.next())
}
