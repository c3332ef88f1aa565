//! Pushes that rewrite or delete what is on the remote.

use hookpolicy::{Parsed, Word, wildcard};

use crate::rules::*;
use crate::{git, listed, matched};

/// Ways to spell the current branch in a substitution.
const CURRENT_BRANCH: [&str; 3] = ["branch --show-current", "--abbrev-ref HEAD", "symbolic-ref --short HEAD"];

/// People build on these, so deleting one matters even when it is merged.
const LASTING: &str = "dev develop development staging stable prod production next trunk gh-pages release release[/-]*";

pub(crate) struct Branches<'a> {
    /// None if it can't be known.
    pub current: Option<&'a str>,
    pub default: Option<&'a str>,
    pub protected: &'a [String],
}

impl Branches<'_> {
    /// With each rule, whether it only matters if a branch is unmerged.
    pub fn judge_push(&self, parsed: &Parsed) -> Vec<(&'static Guard, bool)> {
        let has = |names| git::has(parsed, names);
        if has("-n --dry-run") {
            return Vec::new();
        }
        if has("--mirror") {
            return vec![(&FORCE_PUSH, false)];
        }
        let (forced, deletes) = (parsed.has(&["-f", "--force"]), has("-d --delete"));
        let leased = has("--force-with-lease");
        let implied = Word::from(if has("--all --branches") { "*" } else { "HEAD" });
        let mut refspecs: Vec<_> = parsed.operands.iter().skip(1).map(|operand| &operand.word).collect();
        if refspecs.is_empty() {
            refspecs.push(&implied);
        }
        let judge = |refspec: &Word| {
            let forced = forced || refspec.starts_with('+');
            let plain = refspec.trim_start_matches('+');
            let (source, target) = plain.rsplit_once(':').unwrap_or((plain, plain));
            let deletes = deletes || source.is_empty() && !target.is_empty();
            let branch = self.named(target, refspec.is_unknown());
            match branch {
                _ if !forced && !leased && !deletes => None,
                Some(branch) if self.is_protected(branch) => Some((&FORCE_PUSH, false)),
                _ if deletes => Some((&PUSH_DELETE, !branch.is_some_and(|name| matched(LASTING, name)))),
                _ if forced => Some((&FORCE_PUSH_TOPIC, false)),
                Some(_) => None,
                None => Some((&FORCE_PUSH_UNKNOWN, false)),
            }
        };
        refspecs.into_iter().filter_map(judge).chain(has("--prune").then_some((&PUSH_DELETE, false))).collect()
    }

    /// The branch that the right side of a refspec stands for.
    fn named<'n>(&'n self, target: &'n str, is_unknown: bool) -> Option<&'n str> {
        let name = target.trim_start_matches("refs/").trim_start_matches("heads/");
        match name {
            "HEAD" | "@" => self.current,
            // A lone `:` pushes every branch that both sides have.
            "" => Some("*"),
            _ if !is_unknown || !name.starts_with(['$', '`', '{']) => Some(name),
            _ => self.current.filter(|_| CURRENT_BRANCH.iter().any(|spelling| name.contains(spelling))),
        }
    }

    /// `branch` may be a pattern itself, as in `refs/heads/*`.
    fn is_protected(&self, branch: &str) -> bool {
        listed("main master", branch)
            || wildcard(branch, self.default.unwrap_or("main"))
            || self.protected.iter().any(|pattern| wildcard(pattern, branch) || wildcard(branch, pattern))
    }
}
