//! What depends on the clock. The rest is tested through `hookcli`.

use super::*;

fn save(store: &Snapshots, project: &Path, content: &str, reason: Reason) {
    let (path, deadline) = (project.join("file"), Instant::now() + PATIENCE);
    fs::write(&path, content).unwrap();
    let mut saving = store.begin(project, deadline).unwrap();
    saving.add(&path, &path.metadata().unwrap(), None, deadline).unwrap();
    saving.finish(reason, content).unwrap().unwrap();
}

fn calls(store: &Snapshots) -> Vec<String> {
    store.list().unwrap().into_iter().map(|snapshot| snapshot.call).collect()
}

#[test]
fn snapshots_expire_but_not_on_one_reading_of_the_clock() {
    let folder = tempfile::tempdir().unwrap();
    let store = Snapshots::in_data_dir(folder.path(), Limits::default());
    save(&store, folder.path(), "old", Reason::Named);
    for days in [400, 0, 6, 12] {
        store.prune_if_due(Time::now().plus(days * DAY)).unwrap();
        assert_eq!(calls(&store), ["old"], "after {days} days");
    }
    store.prune_if_due(Time::now().plus(15 * DAY)).unwrap();
    assert!(calls(&store).is_empty());
}

#[test]
fn precautions_never_push_out_what_was_destroyed() {
    let folder = tempfile::tempdir().unwrap();
    let store = Snapshots::in_data_dir(folder.path(), Limits { total_bytes: 4000, ..Limits::default() });
    save(&store, folder.path(), "destroyed", Reason::Destroyed);
    for round in 0..50 {
        save(&store, folder.path(), &format!("precaution {round}"), Reason::Precaution);
        store.prune_if_due(Time::now()).unwrap();
    }
    let left = calls(&store);
    assert!(
        left.len() < 30 && left.contains(&"destroyed".into()) && left.contains(&"precaution 49".into()),
        "{left:?}"
    );
}

#[test]
fn nothing_is_pruned_from_under_a_save() {
    let folder = tempfile::tempdir().unwrap();
    let store = Snapshots::in_data_dir(folder.path(), Limits { total_bytes: 1, ..Limits::default() });
    save(&store, folder.path(), "first", Reason::Named);
    let (path, deadline) = (folder.path().join("file"), Instant::now() + PATIENCE);
    fs::write(&path, "second").unwrap();
    let mut saving = store.begin(folder.path(), deadline).unwrap();
    saving.add(&path, &path.metadata().unwrap(), None, deadline).unwrap();
    assert!(store.prune_if_due(Time::now()).is_err());
}
