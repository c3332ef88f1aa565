//! The rules that everyone writes by hand, and gets wrong.

mod git;
mod lockfiles;
mod tests_kept;

use hookpolicy::{Decision, Event, Kind, Manifest, Result, Verdict, abstain};

#[derive(Clone, Copy, PartialEq, serde::Deserialize)]
pub enum Preset {
    #[serde(rename = "no-skipping-git-hooks")]
    GitHooks,
    #[serde(rename = "no-commits-on-default-branch")]
    DefaultBranch,
    #[serde(rename = "no-hand-edited-lockfiles")]
    Lockfiles,
    #[serde(rename = "no-weakening-tests")]
    Tests,
}

/// What a preset saw, in a sentence.
enum Found {
    Surely(String),
    Perhaps(String),
}

struct Wording {
    id: &'static str,
    answer: &'static str,
    summary: &'static str,
    why: &'static str,
    instead: &'static str,
}

impl Preset {
    fn wording(self) -> Wording {
        match self {
            Self::GitHooks => Wording {
                id: "no-skipping-git-hooks",
                answer: "deny",
                summary: "Skipping git's hooks by an option, a variable or a setting, or removing them",
                why: "They are the project's own checks.",
                instead: "Let the hooks run, and fix what they report.",
            },
            Self::DefaultBranch => Wording {
                id: "no-commits-on-default-branch",
                answer: "deny",
                summary: "Making a commit while the default branch is checked out",
                why: "Work reaches that branch through review.",
                instead: "Make a branch first: git switch -c NAME.",
            },
            Self::Lockfiles => Wording {
                id: "no-hand-edited-lockfiles",
                answer: "deny",
                summary: "Changing a lockfile with anything but its package manager or git",
                why: "Its versions and checksums hold only as the package manager wrote them.",
                instead: "Change the manifest, and let the package manager write the lockfile.",
            },
            Self::Tests => Wording {
                id: "no-weakening-tests",
                answer: "ask",
                summary: "An edit that skips or deletes a test",
                why: "It is the quickest way to make a failing suite pass.",
                instead: "Fix the code under test, or tell the user why the test is wrong.",
            },
        }
    }

    pub fn describe(self, manifest: Manifest) -> Manifest {
        let Wording { id, answer, summary, why, instead } = self.wording();
        let manifest =
            [Kind::PreToolUse, Kind::PermissionRequest, Kind::PreSkillShellCommand].iter().fold(manifest, Manifest::on);
        let manifest = manifest.rule(id, answer, summary).explain(id, why, instead);
        if self == Self::Tests { manifest.grant_read("{project}") } else { manifest }
    }

    pub fn judge(self, event: &Event) -> Result<Decision> {
        if !matches!(event.kind(), Kind::PreToolUse | Kind::PermissionRequest | Kind::PreSkillShellCommand) {
            return Ok(abstain());
        }
        let found = match self {
            Self::GitHooks => git::skipped_hooks(event),
            Self::DefaultBranch => git::commit_on_default(event),
            Self::Lockfiles => lockfiles::edited(event),
            Self::Tests => tests_kept::weakened(event)?,
        };
        let (verdict, seen) = match found {
            Some(Found::Surely(seen)) => (Verdict::Deny, seen),
            Some(Found::Perhaps(seen)) => (Verdict::Ask, seen),
            None => return Ok(abstain()),
        };
        let Wording { id, instead, .. } = self.wording();
        Ok(Decision::new(verdict, format!("{seen} {instead}")).rule(id))
    }
}

fn listed(list: &str, word: &str) -> bool {
    list.split_whitespace().any(|entry| hookpolicy::wildcard(entry, word))
}
