//! The line that `cmd /c` runs. Its own commands are PowerShell's aliases, with `/s` for `-Recurse`.

use super::super::analysis::{Analysis, Stream};
use super::super::text::{STAR, listed};

const OWN_COMMANDS: &str = "rd rmdir del erase copy move ren type dir cd chdir";

impl Analysis<'_> {
    pub(in crate::effects) fn cmd(&mut self, arguments: &[String], input: &Stream) -> Stream {
        let starts = |word: &String| {
            listed("c k r", &word.trim_start_matches('/').to_ascii_lowercase()) && word.starts_with('/')
        };
        let words = match arguments.splitn(2, starts).nth(1).unwrap_or_default() {
            [line] => split(line),
            several => several.to_vec(),
        };
        let words: Vec<_> = words.iter().map(|word| self.cmd_word(word)).collect();
        let mut output = Stream::default();
        self.isolated(|this| {
            this.scope.via.push("cmd".into());
            for statement in words.split(|word| listed("& && | ||", word)) {
                let Some((name, rest)) = statement.split_first() else { continue };
                let is_own = listed(OWN_COMMANDS, &name.to_ascii_lowercase());
                let translated = rest.iter().filter_map(|word| match switches(word).filter(|_| is_own) {
                    Some(letters) => letters.contains(['s', 'S']).then(|| "-Recurse".to_owned()),
                    None => Some(word.clone()),
                });
                let rest: Vec<_> = translated.collect();
                output = this.nested(|this| this.powershell_command(name, &rest, input));
            }
        });
        output
    }

    fn cmd_word(&mut self, word: &str) -> String {
        let word = word.replace('\\', "/").replace('*', &STAR.to_string());
        let parts: Vec<_> = word.split('%').collect();
        let expand = |(at, part): (usize, &&str)| match part.to_ascii_lowercase().as_str() {
            _ if at % 2 == 0 || at + 1 == parts.len() => (*part).to_owned(),
            "userprofile" | "home" | "homepath" => self.tilde(),
            "cd" => self.scope.cwd.to_string(),
            "temp" | "tmp" => self.unknown("$TEMP"),
            _ => self.unknown(&format!("${part}")),
        };
        parts.iter().enumerate().map(expand).collect()
    }
}

/// The letters of `/s/q`, or of `//s` as Git Bash needs it.
fn switches(word: &str) -> Option<&str> {
    word.strip_prefix('/')
        .filter(|rest| !rest.is_empty() && rest.split('/').all(|part| part.len() <= 1 || part.starts_with("a:")))
}

fn split(line: &str) -> Vec<String> {
    let (mut words, mut quoted) = (vec![String::new()], false);
    for c in line.chars() {
        match (c, words.last_mut()) {
            ('"', _) => quoted = !quoted,
            ('&' | '|', _) if !quoted => words.extend([c.into(), String::new()]),
            (' ' | '\t', _) if !quoted => words.push(String::new()),
            (_, word) => word.into_iter().for_each(|word| word.push(c)),
        }
    }
    words.retain(|word| !word.is_empty());
    words
}
