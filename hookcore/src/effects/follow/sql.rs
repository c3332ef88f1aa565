//! Files of SQL that a database's client is given, and those that they include.

use super::super::analysis::{Analysis, Stream};
use super::super::limits::Refusal;
use super::super::text::{self, listed};
use super::Step;

/// How psql, sqlite3, mysql and sqlcmd take in another file.
const INCLUDES: &str = "\\i \\include \\ir \\include_relative .read source \\. :r";

impl Analysis<'_> {
    /// Reads the file at `path` as what `command` sends. False if there is none to read.
    pub fn follow_sql(&mut self, command: usize, path: &str) -> bool {
        self.located(path).is_some_and(|file| self.sql_file(command, &file))
    }

    /// Reads the files that `sql` stands for or includes. False if it stands for none.
    pub fn follow_sql_in(&mut self, command: usize, sql: &str) -> bool {
        self.included_sql(command, sql, ".");
        let files = self.files_behind(sql);
        files.iter().filter(|file| self.sql_file(command, file)).count() > 0
    }

    fn sql_file(&mut self, command: usize, file: &str) -> bool {
        if !self.is_own_code(file) {
            return false;
        }
        let name = text::file_name(file);
        self.follow(Step { identity: file.to_owned(), name, command, by_command: false }, |this| {
            let Some(sql) = this.text_of(file) else { return };
            this.sql(&sql, Some(command));
            if this.sql_reader.is_spent() {
                this.refuse(&Refusal::TooMuchWork);
            }
            this.included_sql(command, &sql, file.strip_suffix(name).unwrap_or("."));
        });
        true
    }

    fn included_sql(&mut self, command: usize, sql: &str, own_folder: &str) {
        for (verb, path) in sql.lines().filter_map(|line| line.trim().split_once([' ', '\t'])) {
            if !listed(INCLUDES, &verb.to_ascii_lowercase()) {
                continue;
            }
            let path = path.trim_matches([' ', '\t', ';', '\'', '"']);
            let is_beside = listed("\\ir \\include_relative", verb) && !path.starts_with('/');
            let path = if is_beside { format!("{own_folder}/{path}") } else { path.to_owned() };
            match self.content(&path, &Stream::default()) {
                Some(written) => self.sql(&written, Some(command)),
                None => drop(self.follow_sql(command, &path)),
            }
        }
    }
}
