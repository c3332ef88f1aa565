//! The commits that a git command would leave on no branch, tag or remote.

use gix::ObjectId;
use gix::bstr::ByteSlice;

use super::super::repository::Repository;
use super::super::{Known, Unknown};
use super::earlier::Earlier;
use crate::effects::Word;

const MAX_COMMITS: usize = 100;

fn unreadable(error: impl std::fmt::Display) -> Unknown {
    Unknown(format!("the history can't be read: {error}"))
}

fn literal(word: &Word) -> Known<&str> {
    word.is_literal()
        .then_some(word.text.as_str())
        .ok_or_else(|| Unknown(format!("`{word}` is only known at run time")))
}

fn tip(repository: &Repository, name: &str) -> Known<Option<ObjectId>> {
    let found = repository.git.try_find_reference(name).map_err(unreadable)?;
    found.map(|mut reference| Ok(reference.peel_to_id().map_err(unreadable)?.detach())).transpose()
}

/// The commits of the refs that pass `counts` and will still be there.
fn holders(repository: &Repository, earlier: &Earlier, counts: impl Fn(&str) -> bool) -> Known<Vec<ObjectId>> {
    let mut tips = Vec::new();
    for reference in repository.git.references().map_err(unreadable)?.all().map_err(unreadable)? {
        repository.stop.check()?;
        let mut reference = reference.map_err(unreadable)?;
        let name = reference.name().as_bstr().to_str_lossy().into_owned();
        let is_lasting = ["refs/heads/", "refs/tags/", "refs/remotes/"].iter().any(|start| name.starts_with(start));
        let is_default = ["/main", "/master", "/HEAD"].iter().any(|end| name.ends_with(end));
        let may_be_pruned = earlier.may_prune && name.starts_with("refs/remotes/") && !is_default;
        if is_lasting && !may_be_pruned && !earlier.deleted.contains(&name) && counts(&name) {
            tips.extend(reference.peel_to_commit().ok().map(|commit| commit.id));
        }
    }
    Ok(tips)
}

/// The newest of those that `tips` lead to and `held` don't.
fn only_in(repository: &Repository, tips: Vec<ObjectId>, held: Vec<ObjectId>) -> Known<Vec<gix::Commit<'_>>> {
    let walk = repository.git.rev_walk(tips).with_hidden(held).all().map_err(unreadable)?;
    walk.take(MAX_COMMITS).map(|info| info.map_err(unreadable)?.object().map_err(unreadable)).collect()
}

fn named(commits: Vec<gix::Commit<'_>>) -> Vec<String> {
    let name = |commit: &gix::Commit<'_>| {
        let subject = commit.message_raw_sloppy().lines().next().unwrap_or_default().to_str_lossy();
        format!("{} {subject}", commit.id.to_hex_with_len(7))
    };
    commits.iter().map(name).collect()
}

/// By moving the branch that is checked out. A commit that changes no file is no loss.
pub(super) fn left_behind(repository: &Repository, target: &Word, earlier: &Earlier) -> Known<Vec<String>> {
    if matches!(&*target.text, "HEAD" | "@") {
        return Ok(Vec::new());
    }
    earlier.may_commit.clone().map_or(Ok(()), Err)?;
    let mut commits = Vec::new();
    for head in &earlier.heads {
        let own =
            repository.git.head_name().map_err(unreadable)?.map_or("HEAD".into(), |name| name.as_bstr().to_string());
        let branch = head.as_ref().map_or(Ok(own), |name| match literal(name)? {
            "-" => Err(Unknown::because("it follows a switch to the previous branch")),
            name => Ok(format!("refs/heads/{name}")),
        })?;
        let Some(old) = tip(repository, &branch)? else { continue };
        let mut held = holders(repository, earlier, |name| name != branch)?;
        let spec = target.text.strip_prefix("HEAD").map_or(target.text.clone(), |rest| format!("{old}{rest}"));
        let new = repository.git.rev_parse_single(spec.as_str()).ok();
        held.extend(new.and_then(|id| Some(id.object().ok()?.peel_to_commit().ok()?.id)));
        commits.extend(only_in(repository, vec![old], held)?);
    }
    let tree_of = |id: gix::Id<'_>| Some(id.object().ok()?.peel_to_commit().ok()?.tree_id().ok()?.detach());
    commits.retain(|commit| commit.parent_ids().next().and_then(tree_of) != tree_of(commit.id()));
    Ok(named(commits))
}

pub(super) fn only_on_branches(repository: &Repository, names: &[Word], earlier: &Earlier) -> Known<Vec<String>> {
    let full = names.iter().map(|name| Ok(format!("refs/heads/{}", literal(name)?))).collect::<Known<Vec<_>>>()?;
    let mut tips = Vec::new();
    for (_, full) in names.iter().zip(&full).filter(|(name, _)| !earlier.merged.contains(&name.text)) {
        earlier.may_commit.clone().map_or(Ok(()), Err)?;
        tips.extend(tip(repository, full)?);
    }
    let held = holders(repository, earlier, |name| full.iter().all(|deleted| deleted != name))?;
    Ok(named(only_in(repository, tips, held)?))
}

/// As of the last fetch. A local branch of the same name doesn't count as a merge.
pub(super) fn unmerged(
    repository: &Repository,
    remote: &Word,
    names: &[Word],
    earlier: &Earlier,
) -> Known<Vec<String>> {
    let (mut tips, mut own) = (Vec::new(), Vec::new());
    for name in names {
        let (remote, name) = (literal(remote)?, literal(name)?.trim_start_matches("refs/heads/"));
        let tracking = format!("refs/remotes/{remote}/{name}");
        let unseen = || Unknown(format!("`{name}` is no branch that has been fetched from that remote"));
        let found = tip(repository, &tracking).ok().flatten().ok_or_else(unseen)?;
        let is_merged = earlier.merged.iter().any(|merged| merged == name) && tip(repository, name)? == Some(found);
        tips.extend((!is_merged).then_some(found));
        own.extend([tracking, format!("refs/heads/{name}")]);
    }
    let held = holders(repository, earlier, |name| own.iter().all(|own| own != name))?;
    Ok(named(only_in(repository, tips, held)?))
}

pub(super) fn stashed(repository: &Repository, earlier: &Earlier) -> Known<Vec<String>> {
    match tip(repository, "refs/stash")? {
        Some(newest) => Ok(named(vec![repository.git.find_commit(newest).map_err(unreadable)?])),
        None if earlier.may_stash => Err(Unknown::because("something may be stashed before it")),
        None => Ok(Vec::new()),
    }
}

/// Those of a worktree that is on no branch.
pub(super) fn detached(repository: &Repository) -> Known<Vec<String>> {
    let head = repository.git.head().map_err(unreadable)?;
    let Some(id) = head.id().filter(|_| head.is_detached()) else { return Ok(Vec::new()) };
    Ok(named(only_in(repository, vec![id.detach()], holders(repository, &Earlier::default(), |_| true)?)?))
}
