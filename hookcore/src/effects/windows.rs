//! Agents, Git Bash, WSL and Cygwin each have their own spelling of a path on Windows.

/// The path with `/` between its parts, and its drive as `C:`.
pub(super) fn folded(path: &str) -> String {
    let path = path.replace('\\', "/");
    let on_drive = ["//?/", "//./", "/mnt/", "/cygdrive/", "/", ""].into_iter().find_map(|mount| {
        let (letter, rest) = path.strip_prefix(mount)?.split_at_checked(1)?;
        let rest = rest.strip_prefix(':').or(Some(rest).filter(|_| !mount.is_empty()))?;
        let is_drive =
            letter.starts_with(|c: char| c.is_ascii_alphabetic()) && (rest.is_empty() || rest.starts_with('/'));
        is_drive.then(|| format!("{}:/{}", letter.to_ascii_uppercase(), rest.trim_start_matches('/')))
    });
    on_drive.unwrap_or(path)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_of_a_drive_is_one() {
        for path in [r"c:\a\b", r"\\?\C:\a\b", "/C:/a/b", "/c/a/b", "/mnt/c/a/b", "/cygdrive/c/a/b"] {
            assert_eq!(folded(path), "C:/a/b", "{path}");
        }
        assert_eq!([folded("/c"), folded(r"a\b")], ["C:/", "a/b"]);
        for other in ["/tmp/a", "/mnt/data", "c/a", "c", "/", "", "é:/a"] {
            assert_eq!(folded(other), other);
        }
    }
}
