//! The cache saves time, and nothing that happens to it changes an answer.

use std::fs;
use std::path::{Path, PathBuf};

use hookcore::config::Scope;
use hookcore::{FailureKind, Host, Outcome, Policy, Verdict};

use crate::guest::{DENY, PLAIN, running};
use crate::{assert_mentions, bash};

fn host(cache: &Path, guest: &[u8]) -> Host {
    Host::builder().cache_dir(cache).policy(Policy::bytes("strict", guest)).build_lazy()
}

#[track_caller]
fn assert_denied_by_the_guest(outcome: &Outcome) {
    assert_eq!((outcome.verdict(), outcome.failures().count()), (Verdict::Deny, 0), "{outcome:?}");
}

fn entry(cache: &Path, ending: &str) -> PathBuf {
    let files = fs::read_dir(cache.join("compiled")).unwrap().map(|file| file.unwrap().path());
    let found: Vec<_> = files.filter(|path| path.to_string_lossy().ends_with(ending)).collect();
    assert_eq!(found.len(), 1, "{found:?}");
    found[0].clone()
}

#[test]
fn code_is_compiled_once() {
    let (cache, guest) = (tempfile::tempdir().unwrap(), running(DENY));
    assert_denied_by_the_guest(&host(cache.path(), &guest).evaluate(&bash("ls")));
    let written = || fs::metadata(entry(cache.path(), "cwasm")).unwrap().modified().unwrap();
    let first = written();
    assert_denied_by_the_guest(&host(cache.path(), &guest).evaluate(&bash("ls")));
    assert_eq!(written(), first);
}

#[test]
fn a_damaged_entry_is_rebuilt_and_never_trusted() {
    let (cache, guest) = (tempfile::tempdir().unwrap(), running(DENY));
    host(cache.path(), &guest).evaluate(&bash("ls"));
    let code = entry(cache.path(), "cwasm");
    let sound = fs::read(&code).unwrap();
    let zeroed_pages = (0..sound.len().div_ceil(4096)).map(|page| {
        let mut damaged = sound.clone();
        damaged.iter_mut().skip(page * 4096).take(4096).for_each(|byte| *byte = 0);
        damaged
    });
    for damaged in zeroed_pages.chain([Vec::new(), sound[..sound.len() / 2].to_vec()]) {
        fs::write(&code, damaged).unwrap();
        assert_denied_by_the_guest(&host(cache.path(), &guest).evaluate(&bash("ls")));
        assert!(fs::read(&code).unwrap() == sound);
    }

    // Still valid JSON, but the policy would no longer be asked.
    let manifest = entry(cache.path(), "Brief.json");
    let mut damaged = fs::read(&manifest).unwrap();
    let event = damaged.windows(10).position(|window| window == b"PreToolUse").unwrap();
    damaged[event..event + 10].copy_from_slice(b"PreCompact");
    fs::write(&manifest, damaged).unwrap();
    assert_denied_by_the_guest(&host(cache.path(), &guest).evaluate(&bash("ls")));
}

#[test]
fn another_policys_code_is_not_taken_for_this_ones() {
    let (strict, lax) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    host(strict.path(), &running(DENY)).evaluate(&bash("ls"));
    host(lax.path(), &PLAIN.build()).evaluate(&bash("ls"));
    fs::copy(entry(lax.path(), "cwasm"), entry(strict.path(), "cwasm")).unwrap();
    assert_denied_by_the_guest(&host(strict.path(), &running(DENY)).evaluate(&bash("ls")));
}

#[test]
fn rebuilding_an_entry_leaves_a_host_that_has_it_mapped_alone() {
    let (cache, guest) = (tempfile::tempdir().unwrap(), running(DENY));
    host(cache.path(), &guest).evaluate(&bash("ls"));
    let running = host(cache.path(), &guest);
    assert_denied_by_the_guest(&running.evaluate(&bash("ls")));
    let mut code = fs::File::options().append(true).open(entry(cache.path(), "cwasm")).unwrap();
    std::io::Write::write_all(&mut code, b"damage").unwrap();
    let damaged_length = code.metadata().unwrap().len();

    assert_denied_by_the_guest(&host(cache.path(), &guest).evaluate(&bash("ls")));
    assert_eq!(code.metadata().unwrap().len(), damaged_length, "the file in use was written to");
    assert_denied_by_the_guest(&running.evaluate(&bash("ls")));
}

#[test]
fn an_unwritable_cache_only_costs_time() {
    let not_a_folder = tempfile::NamedTempFile::new().unwrap();
    assert_denied_by_the_guest(&host(not_a_folder.path(), &running(DENY)).evaluate(&bash("ls")));
}

#[cfg(unix)]
#[test]
fn a_cache_that_others_can_write_to_is_not_used() {
    use std::os::unix::fs::PermissionsExt;
    let cache = tempfile::tempdir().unwrap();
    let folder = cache.path().join("compiled");
    fs::create_dir(&folder).unwrap();
    fs::set_permissions(&folder, fs::Permissions::from_mode(0o777)).unwrap();
    assert_denied_by_the_guest(&host(cache.path(), &running(DENY)).evaluate(&bash("ls")));
    assert_eq!(fs::read_dir(folder).unwrap().count(), 0);
}

#[test]
fn a_swapped_file_breaks_its_pin_though_its_code_is_cached() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("strict.wasm");
    fs::write(&path, running(DENY)).unwrap();
    let digest = Host::builder().policy_file(&path).build().unwrap().policies(folder.path())[0].sha256.clone().unwrap();
    let config = format!("[policy.strict]\ncomponent = 'strict.wasm'\nsha256 = '{digest}'");
    let builder =
        Host::builder().cache_dir(folder.path()).config_text(Scope::User, folder.path().join("config.toml"), config);
    assert_denied_by_the_guest(&builder.clone().build_lazy().evaluate(&bash("ls")));

    fs::write(&path, PLAIN.build()).unwrap();
    let outcome = builder.build_lazy().evaluate(&bash("ls"));
    let failure = outcome.failures().next().unwrap();
    assert_eq!((outcome.verdict(), failure.kind()), (Verdict::Deny, FailureKind::Load));
    assert_mentions(failure, &[&digest, "`sha256`"]);
}
