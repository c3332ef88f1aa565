use std::fs;

use serde_json::json;
use tempfile::TempDir;

use super::*;
use crate::protocol::Event;
use crate::store::{StoreError, Time};

struct Scratch {
    _data: TempDir,
    log: AuditLog,
}

impl Scratch {
    /// A log of records named "1", "2", …, about four to a file.
    fn with(count: usize) -> Self {
        Self::retaining(count, Retention { file_bytes: 900, ..Retention::default() })
    }

    fn retaining(count: usize, retention: Retention) -> Self {
        let data = tempfile::tempdir().unwrap();
        let scratch = Self { log: AuditLog::in_data_dir(data.path()).retention(retention), _data: data };
        (1..=count).for_each(|number| scratch.add(&number.to_string()));
        scratch
    }

    fn add(&self, summary: &str) {
        self.log.append(&Record::new("Test", summary)).unwrap();
    }

    /// Adds a record under a clock that shows this day, counted from some time in 2024.
    fn add_on(&self, day: u32) {
        let time = Time::default().plus(DAY * (20_000 + day));
        self.log.append_by_clock(&Record { time, ..Record::new("Test", &format!("day {day}")) }, || time).unwrap();
    }

    fn on_days(days: impl IntoIterator<Item = u32>) -> Self {
        let scratch = Self::with(0);
        days.into_iter().for_each(|day| scratch.add_on(day));
        scratch
    }

    fn summaries(&self) -> Vec<String> {
        self.read_from(&mut Cursor::default())
    }

    fn files(&self) -> Vec<PathBuf> {
        segments::list(&self.log.folder)
            .unwrap()
            .iter()
            .map(|number| segments::path(&self.log.folder, *number))
            .collect()
    }

    fn last_file(&self) -> PathBuf {
        self.files().pop().unwrap()
    }

    fn head(&self) -> PathBuf {
        self.log.folder.join("head")
    }

    fn read_from(&self, cursor: &mut Cursor) -> Vec<String> {
        let mut summaries = Vec::new();
        let visit = |record: Record, _: &str| {
            summaries.push(record.summary);
            Ok::<_, StoreError>(())
        };
        self.log.read(cursor, visit).unwrap();
        summaries
    }

    fn problems(&self) -> String {
        self.log.verify().unwrap().problems.iter().map(|problem| format!("{}\n", problem.message)).collect()
    }
}

fn edit(path: &Path, change: impl FnOnce(&mut Vec<String>)) {
    let mut lines: Vec<_> = fs::read_to_string(path).unwrap().split_inclusive('\n').map(String::from).collect();
    change(&mut lines);
    fs::write(path, lines.concat()).unwrap();
}

#[test]
fn the_chain_runs_across_files() {
    let scratch = Scratch::with(14);
    let found = scratch.log.verify().unwrap();
    assert_eq!((found.records, found.files, scratch.problems().as_str()), (14, 4, ""));
    #[cfg(unix)]
    for path in scratch.files().into_iter().chain([scratch.head(), scratch.log.folder.clone()]) {
        assert_eq!(std::os::unix::fs::MetadataExt::mode(&path.metadata().unwrap()) & 0o077, 0, "{path:?}");
    }
}

#[test]
fn damage_is_found_and_later_records_do_not_hide_it() {
    type Damage = fn(&Scratch);
    let cases: [(&str, Damage); 11] = [
        ("record 2 was edited", |it| edit(&it.files()[0], |lines| lines[1] = lines[1].replace("Test", "Best"))),
        ("record 14 was edited", |it| edit(&it.last_file(), |lines| lines[1] = lines[1].replace("Test", "Longer"))),
        ("record 1 is missing", |it| edit(&it.files()[0], |lines| drop(lines.remove(0)))),
        ("record 8 is missing", |it| edit(&it.files()[1], |lines| drop(lines.pop()))),
        ("record 5 is out of order", |it| edit(&it.files()[1], |lines| lines.swap(0, 1))),
        ("record 14 is missing", |it| edit(&it.last_file(), |lines| drop(lines.pop()))),
        ("record 14 is missing", |it| edit(&it.last_file(), |lines| lines[1].truncate(50))),
        ("records 1 to 4 are missing", |it| fs::remove_file(&it.files()[0]).unwrap()),
        ("records 5 to 8 are missing", |it| fs::remove_file(&it.files()[1]).unwrap()),
        ("records 13 to 14 are missing", |it| fs::remove_file(it.last_file()).unwrap()),
        ("cut off", |it| fs::remove_file(it.head()).unwrap()),
    ];
    for (want, damage) in cases {
        let scratch = Scratch::with(14);
        damage(&scratch);
        assert!(scratch.problems().contains(want), "{want}: {}", scratch.problems());
        scratch.add("later");
        assert!(scratch.problems().contains(want), "{want}, after a later record: {}", scratch.problems());
        assert_eq!(scratch.read_from(&mut Cursor::default()).last().unwrap(), "later");
    }
}

#[test]
fn a_writer_killed_after_any_byte_loses_no_finished_record() {
    let scratch = Scratch::with(1);
    let (head, before) = (fs::read(scratch.head()).unwrap(), fs::read(scratch.last_file()).unwrap());
    scratch.add("2");
    let after = fs::read(scratch.last_file()).unwrap();
    for written in before.len()..=after.len() {
        fs::write(scratch.head(), &head).unwrap();
        fs::write(scratch.last_file(), &after[..written]).unwrap();
        assert_eq!(scratch.problems(), "", "{written}");
        scratch.add("3");
        assert_eq!(scratch.problems(), "", "{written}");
        let want: &[&str] = if written == after.len() { &["1", "2", "3"] } else { &["1", "3"] };
        assert_eq!(scratch.read_from(&mut Cursor::default()), want);
    }
}

#[test]
fn pruning_by_size_or_age_leaves_a_record_and_a_log_that_verifies() {
    let by_size = Scratch::retaining(40, Retention { file_bytes: 900, total_bytes: 2500, ..Retention::default() });
    assert!(by_size.files().len() <= 3);
    let by_age = Scratch::on_days(1..=110);
    assert_eq!(by_age.summaries()[0], "day 11");

    for (scratch, why) in [(by_size, "past the total size of 2500 bytes"), (by_age, "older than 90 days")] {
        let pruned = scratch.log.verify().unwrap().pruned;
        assert_eq!(scratch.problems(), "");
        assert!(scratch.summaries().iter().any(|summary| summary.ends_with(&format!(" to {pruned}, {why}"))), "{why}");

        let oldest = segments::list(&scratch.log.folder).unwrap()[0];
        let (last, _) = segments::last_link(&scratch.files()[0]).unwrap().unwrap();
        fs::remove_file(&scratch.files()[0]).unwrap();
        assert!(scratch.problems().contains("missing"), "a file removed by hand is not pruning");
        let mut head: serde_json::Value = serde_json::from_slice(&fs::read(scratch.head()).unwrap()).unwrap();
        (head["pruned_file"], head["pruned_seq"]) = (oldest.into(), last.seq.into());
        fs::write(scratch.head(), head.to_string()).unwrap();
        assert!(scratch.problems().contains("no record of their pruning"), "nor with the head edited to match");
    }
}

#[test]
fn a_wrong_clock_deletes_nothing() {
    let cases: [(&str, &[u32]); 5] = [
        ("ahead once", &[1400]),
        ("ahead while files fill", &[1400; 12]),
        ("ahead for some days", &[1400, 1401, 1402, 1403, 1404]),
        ("ahead by more each time", &[1400, 1800, 2200]),
        ("behind", &[0, 0, 1]),
    ];
    for (name, wrong) in cases {
        let scratch = Scratch::on_days((1000..1020).chain(wrong.iter().copied()).chain(1020..1040));
        assert_eq!((scratch.summaries().len(), scratch.problems().as_str()), (40 + wrong.len(), ""), "{name}");
    }
}

#[test]
fn pruning_goes_on_after_a_wrong_clock_or_a_long_absence() {
    assert_eq!(Scratch::on_days([1, 401].into_iter().chain(2..=110)).summaries()[0], "day 11");
    assert_eq!(Scratch::on_days([1, 2].into_iter().chain(400..=410)).summaries()[0], "day 400");
}

#[test]
fn a_files_own_time_is_not_its_age() {
    let scratch = Scratch::with(12);
    for file in scratch.files() {
        fs::File::options().write(true).open(file).unwrap().set_modified(std::time::UNIX_EPOCH).unwrap();
    }
    scratch.add("13");
    assert_eq!(scratch.summaries().len(), 13);
}

#[test]
fn a_log_that_was_pruned_before_pruning_left_a_record_verifies() {
    let scratch = Scratch::with(14);
    fs::remove_file(&scratch.files()[0]).unwrap();
    let head = fs::read_to_string(scratch.head()).unwrap();
    let head = head.replace(r#""pruned_file":0,"pruned_seq":0"#, r#""pruned_file":1,"pruned_seq":4"#);
    fs::write(scratch.head(), head).unwrap();
    scratch.add("15");
    assert_eq!((scratch.log.verify().unwrap().pruned, scratch.problems().as_str()), (4, ""));
}

#[test]
fn a_reader_starts_near_the_end_and_follows_across_rotation() {
    let scratch = Scratch::with(14);
    let mut cursor = scratch.log.rewind(3, |_| true).unwrap();
    assert_eq!(scratch.read_from(&mut cursor), ["12", "13", "14"]);
    ["a", "b", "c"].iter().for_each(|summary| scratch.add(summary));
    assert_eq!(scratch.read_from(&mut cursor), ["a", "b", "c"]);
    assert!(scratch.read_from(&mut cursor).is_empty());

    let long = Scratch::retaining(1000, Retention::default());
    let found = long.read_from(&mut long.log.rewind(900, |_| true).unwrap());
    assert_eq!((found.len(), found[0].as_str()), (900, "101"));
}

#[test]
fn a_log_from_a_later_release_is_left_alone() {
    let scratch = Scratch::with(1);
    fs::write(scratch.head(), r#"{"v":2}"#).unwrap();
    assert!(matches!(scratch.log.append(&Record::new("Test", "")), Err(StoreError::NewerFormat { found: 2, .. })));
    assert_eq!(fs::read_to_string(scratch.head()).unwrap(), r#"{"v":2}"#);
}

#[test]
fn summaries_leave_out_contents_and_secrets() {
    let cases = [
        ("Write", json!({"file_path": "/p/a.txt", "content": "private"}), "/p/a.txt"),
        ("Bash", json!({"command": "DB_PASSWORD=abc make"}), "DB_PASSWORD=[redacted] make"),
        (
            "mcp__db__run",
            json!({"sql": "select 1", "token": "abc", "content": "x"}),
            r#"{"sql":"select 1","token":"[redacted]"}"#,
        ),
    ];
    for (tool, input, want) in cases {
        let event = Event::from_value(json!({"hook_event_name": "PreToolUse", "tool_name": tool, "tool_input": input}));
        assert_eq!(summarize(&event.unwrap()), want);
    }
    let prompt = Event::from_value(json!({"hook_event_name": "UserPromptSubmit", "prompt": "private"})).unwrap();
    assert_eq!(summarize(&prompt), "a prompt of 7 bytes");
}
