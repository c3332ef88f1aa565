//! The `input` interface. A handle to a command, file or statement is its index in the event's effects.

use std::path::Path;

use serde_json::Value;
use wasmtime::Result;
use wasmtime::component::Resource;

use super::Fault;
use super::bindings::hook::policy::input::{
    self, Access, Certainty, Command, CommandOption, Event, File, FileStatus, Loss, Operand, Statement, Word,
};
use super::state::State;
use crate::effects;
use crate::work::Status;

const MAX_LOST_FILES: usize = 100;

impl State {
    fn command_at(&self, handle: &Resource<Command>) -> Result<&effects::Command> {
        at(&self.subject()?.effects().commands, handle.rep())
    }

    fn file_at(&self, handle: &Resource<File>) -> Result<&effects::File> {
        at(&self.subject()?.effects().files, handle.rep())
    }

    fn statement_at(&self, handle: &Resource<Statement>) -> Result<&effects::Statement> {
        at(&self.subject()?.effects().sql, handle.rep())
    }
}

fn at<T>(items: &[T], index: u32) -> Result<&T> {
    items.get(index as usize).ok_or_else(|| Fault::Trap("it used a handle that it was never given".into()).into())
}

fn handle<T: 'static>(index: usize) -> Result<Resource<T>> {
    Ok(Resource::new_own(u32::try_from(index)?))
}

fn word(word: &effects::Word) -> Word {
    let certainty = match word.certainty {
        effects::Certainty::Literal => Certainty::Literal,
        effects::Certainty::Pattern => Certainty::Pattern,
        effects::Certainty::Unknown => Certainty::Unknown,
    };
    Word { text: word.text.clone(), certainty }
}

fn path_text(path: &Path) -> String {
    path.to_string_lossy().into_owned()
}

fn json_at(json: &Value, pointer: &str) -> Result<Option<String>> {
    Ok(json.pointer(pointer).map(serde_json::to_string).transpose()?)
}

impl input::Host for State {}

impl input::HostEvent for State {
    fn name(&mut self, _: Resource<Event>) -> Result<String> {
        Ok(self.subject()?.event.name().to_owned())
    }

    fn agent(&mut self, _: Resource<Event>) -> Result<String> {
        Ok(self.subject()?.event.origin().agent.clone())
    }

    fn session_id(&mut self, _: Resource<Event>) -> Result<String> {
        Ok(self.subject()?.event.session_id().to_owned())
    }

    fn tool(&mut self, _: Resource<Event>) -> Result<Option<String>> {
        Ok(self.subject()?.event.tool_name().map(str::to_owned))
    }

    fn cwd(&mut self, _: Resource<Event>) -> Result<String> {
        Ok(path_text(self.subject()?.workspace().cwd()))
    }

    fn project_dir(&mut self, _: Resource<Event>) -> Result<String> {
        Ok(path_text(self.subject()?.workspace().project()))
    }

    fn home_dir(&mut self, _: Resource<Event>) -> Result<String> {
        Ok(path_text(self.subject()?.workspace().home()))
    }

    fn branch(&mut self, _: Resource<Event>) -> Result<Option<String>> {
        Ok(self.subject()?.workspace().branch().map(str::to_owned))
    }

    fn default_branch(&mut self, _: Resource<Event>) -> Result<Option<String>> {
        Ok(self.subject()?.workspace().default_branch().map(str::to_owned))
    }

    fn field(&mut self, _: Resource<Event>, pointer: String) -> Result<Option<String>> {
        json_at(self.subject()?.event.json(), &pointer)
    }

    fn text(&mut self, _: Resource<Event>, pointer: String) -> Result<Option<String>> {
        Ok(self.subject()?.event.json().pointer(&pointer).and_then(Value::as_str).map(str::to_owned))
    }

    fn raw_field(&mut self, _: Resource<Event>, pointer: String) -> Result<Option<String>> {
        json_at(self.subject()?.event.raw(), &pointer)
    }

    fn commands(&mut self, _: Resource<Event>) -> Result<Vec<Resource<Command>>> {
        (0..self.subject()?.effects().commands.len()).map(handle).collect()
    }

    fn files(&mut self, _: Resource<Event>) -> Result<Vec<Resource<File>>> {
        (0..self.subject()?.effects().files.len()).map(handle).collect()
    }

    fn incomplete(&mut self, _: Resource<Event>) -> Result<Option<String>> {
        Ok(self.subject()?.effects().incomplete.clone())
    }

    fn fact(&mut self, _: Resource<Event>, name: String) -> Result<Option<String>> {
        let fact = match name.strip_prefix("env:") {
            Some(variable) => self.variable(variable)?.map(Into::into),
            None => self.subject()?.fact(&name),
        };
        Ok(fact.as_ref().map(serde_json::to_string).transpose()?)
    }

    fn sql(&mut self, _: Resource<Event>) -> Result<Vec<Resource<Statement>>> {
        (0..self.subject()?.effects().sql.len()).map(handle).collect()
    }

    fn drop(&mut self, _: Resource<Event>) -> Result<()> {
        Ok(())
    }
}

impl input::HostCommand for State {
    fn program(&mut self, command: Resource<Command>) -> Result<Word> {
        Ok(word(&self.command_at(&command)?.program))
    }

    fn args(&mut self, command: Resource<Command>) -> Result<Vec<Word>> {
        Ok(self.command_at(&command)?.args.iter().map(word).collect())
    }

    fn cwd(&mut self, command: Resource<Command>) -> Result<Word> {
        Ok(word(&self.command_at(&command)?.cwd))
    }

    fn env(&mut self, command: Resource<Command>) -> Result<Vec<(String, Word)>> {
        Ok(self.command_at(&command)?.env.iter().map(|(name, value)| (name.clone(), word(value))).collect())
    }

    fn via(&mut self, command: Resource<Command>) -> Result<Vec<String>> {
        Ok(self.command_at(&command)?.via.clone())
    }

    fn remote(&mut self, command: Resource<Command>) -> Result<Option<Word>> {
        Ok(self.command_at(&command)?.remote.as_ref().map(word))
    }

    fn stdin(&mut self, command: Resource<Command>) -> Result<Option<String>> {
        Ok(self.command_at(&command)?.stdin.clone())
    }

    fn fed_by(&mut self, command: Resource<Command>) -> Result<Vec<Resource<Command>>> {
        self.command_at(&command)?.fed_by.iter().copied().map(handle).collect()
    }

    fn code_from(&mut self, command: Resource<Command>) -> Result<Vec<Resource<Command>>> {
        self.command_at(&command)?.code_from.iter().copied().map(handle).collect()
    }

    fn usual_name(&mut self, command: Resource<Command>) -> Result<String> {
        Ok(self.command_at(&command)?.parsed.usual_name.clone())
    }

    fn subcommand(&mut self, command: Resource<Command>) -> Result<Vec<String>> {
        Ok(self.command_at(&command)?.parsed.subcommand.clone())
    }

    fn options(&mut self, command: Resource<Command>) -> Result<Vec<CommandOption>> {
        let option = |option: &effects::CommandOption| {
            let (name, value) = (option.name.clone(), option.value.as_ref().map(word));
            Ok(CommandOption { name, value, depth: u32::try_from(option.depth)? })
        };
        self.command_at(&command)?.parsed.options.iter().map(option).collect()
    }

    fn operands(&mut self, command: Resource<Command>) -> Result<Vec<Operand>> {
        let operand = |operand: &effects::Operand| Operand {
            word: word(&operand.word),
            maybe_value_of: operand.maybe_value_of.clone(),
            after_dashes: operand.after_dashes,
        };
        Ok(self.command_at(&command)?.parsed.operands.iter().map(operand).collect())
    }

    fn takes_targets(&mut self, command: Resource<Command>) -> Result<bool> {
        Ok(self.command_at(&command)?.parsed.takes_targets)
    }

    fn sql(&mut self, command: Resource<Command>) -> Result<Vec<Resource<Statement>>> {
        self.subject()?.effects().sql_of(command.rep() as usize).map(handle).collect()
    }

    fn presumed(&mut self, command: Resource<Command>) -> Result<bool> {
        Ok(self.command_at(&command)?.presumed)
    }

    fn reached_by(&mut self, command: Resource<Command>) -> Result<Vec<String>> {
        Ok(self.command_at(&command)?.reached_by.clone())
    }

    fn caller(&mut self, command: Resource<Command>) -> Result<Option<Resource<Command>>> {
        self.command_at(&command)?.caller.map(handle).transpose()
    }

    fn discards(&mut self, command: Resource<Command>) -> Result<Option<Loss>> {
        Ok(self.subject()?.losses().get(&(command.rep() as usize)).map(|loss| Loss {
            files: loss.files.iter().take(MAX_LOST_FILES).map(|path| path_text(path)).collect(),
            commits: loss.commits.clone(),
            unknown: loss.unknown.clone(),
        }))
    }

    fn drop(&mut self, _: Resource<Command>) -> Result<()> {
        Ok(())
    }
}

impl input::HostFile for State {
    fn path(&mut self, file: Resource<File>) -> Result<Word> {
        Ok(word(&self.file_at(&file)?.path))
    }

    fn access(&mut self, file: Resource<File>) -> Result<Access> {
        Ok(match self.file_at(&file)?.access {
            effects::Access::Read => Access::Read,
            effects::Access::Write => Access::Write,
            effects::Access::Delete => Access::Delete,
        })
    }

    fn recursive(&mut self, file: Resource<File>) -> Result<bool> {
        Ok(self.file_at(&file)?.recursive)
    }

    fn exists(&mut self, file: Resource<File>) -> Result<bool> {
        Ok(self.file_at(&file)?.exists)
    }

    fn new_text(&mut self, file: Resource<File>) -> Result<Option<String>> {
        Ok(self.file_at(&file)?.new_text.clone())
    }

    fn command(&mut self, file: Resource<File>) -> Result<Option<Resource<Command>>> {
        self.file_at(&file)?.command.map(handle).transpose()
    }

    fn link(&mut self, file: Resource<File>) -> Result<Option<String>> {
        Ok(self.file_at(&file)?.link.clone())
    }

    fn quiet(&mut self, file: Resource<File>) -> Result<bool> {
        Ok(self.file_at(&file)?.quiet)
    }

    fn copy_of(&mut self, file: Resource<File>) -> Result<Option<String>> {
        Ok(self.file_at(&file)?.copy_of.clone())
    }

    fn reached_by(&mut self, file: Resource<File>) -> Result<Vec<String>> {
        Ok(self.file_at(&file)?.reached_by.clone())
    }

    fn status(&mut self, file: Resource<File>) -> Result<FileStatus> {
        Ok(match self.subject()?.status(file.rep() as usize) {
            Some(Status::Missing) => FileStatus::Missing,
            Some(Status::Clean) => FileStatus::Clean,
            Some(Status::Changed) => FileStatus::Changed,
            Some(Status::Untracked) => FileStatus::Untracked,
            Some(Status::Ignored) => FileStatus::Ignored,
            None => FileStatus::Unknown,
        })
    }

    fn saved(&mut self, file: Resource<File>) -> Result<bool> {
        Ok(self.subject()?.is_saved(self.file_at(&file)?))
    }

    fn drop(&mut self, _: Resource<File>) -> Result<()> {
        Ok(())
    }
}

impl input::HostStatement for State {
    fn text(&mut self, statement: Resource<Statement>) -> Result<String> {
        Ok(self.statement_at(&statement)?.text.clone())
    }

    fn verb(&mut self, statement: Resource<Statement>) -> Result<String> {
        Ok(self.statement_at(&statement)?.verb.clone())
    }

    fn effect(&mut self, statement: Resource<Statement>) -> Result<String> {
        Ok(self.statement_at(&statement)?.effect.as_str().to_owned())
    }

    fn target(&mut self, statement: Resource<Statement>) -> Result<Option<String>> {
        Ok(self.statement_at(&statement)?.target.clone())
    }

    fn command(&mut self, statement: Resource<Statement>) -> Result<Option<Resource<Command>>> {
        self.statement_at(&statement)?.command.map(handle).transpose()
    }

    fn reached_by(&mut self, statement: Resource<Statement>) -> Result<Vec<String>> {
        Ok(self.statement_at(&statement)?.reached_by.clone())
    }

    fn drop(&mut self, _: Resource<Statement>) -> Result<()> {
        Ok(())
    }
}
