//! Trims a tool's output to what helps.

use crate::shorten;

const LINE_BYTES: usize = 400;
/// Lines that say all is well, from cargo, go, vitest, jest and pytest.
const NOISE_STARTS: [&str; 10] = [
    "Compiling ",
    "Downloading ",
    "Downloaded ",
    "Finished `",
    "=== RUN",
    "--- PASS",
    "✓ ",
    "PASS ",
    "note: run with `RUST_BACKTRACE",
    "Blocking waiting for file lock",
];
const TROUBLE: [&str; 8] = ["error", "fail", "not ok", "panic", "assert", "traceback", "exception", "expected"];
/// How many lines after one that reports trouble are likely to explain it.
const EXPLANATION_LINES: usize = 6;

/// Drops colours, progress bars, passing tests and repeats.
pub(crate) fn clean(output: &str) -> String {
    let plain = strip_escapes(output);
    let mut lines: Vec<_> = plain
        .lines()
        .map(|line| line.trim_end().rsplit('\r').next().unwrap_or_default())
        .filter(|line| !NOISE_STARTS.iter().any(|noise| line.trim_start().starts_with(noise)))
        .filter(|line| !line.ends_with(" ... ok") && !is_tap_pass(line))
        .map(|line| shorten(line, LINE_BYTES))
        .collect();
    lines.dedup();
    lines.join("\n").trim().into()
}

fn is_tap_pass(line: &str) -> bool {
    line.trim_start().strip_prefix("ok ").is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()))
}

fn strip_escapes(text: &str) -> String {
    let mut plain = String::with_capacity(text.len());
    let mut characters = text.chars();
    while let Some(character) = characters.next() {
        match character {
            '\x1b' => match characters.next() {
                Some('[') => drop(characters.find(|end| ('@'..='~').contains(end))),
                Some(']') => drop(characters.find(|end| matches!(end, '\x07' | '\\' | '\n'))),
                _ => {}
            },
            '\n' | '\r' | '\t' => plain.push(character),
            _ => plain.extend(Some(character).filter(|character| !character.is_control())),
        }
    }
    plain
}

/// Cuts cleaned output to `bytes`. The end, where tools sum up, comes first; then lines about trouble; then the start.
pub(crate) fn fit(output: &str, bytes: usize) -> String {
    const GAP: &str = "[…]";
    if output.len() <= bytes {
        return output.into();
    }
    let lines: Vec<&str> = output.lines().collect();
    let is_trouble = |line: &str| {
        let line = line.to_ascii_lowercase();
        line.starts_with("e ") || TROUBLE.iter().any(|word| line.contains(word))
    };
    let trouble = lines.iter().enumerate().filter(|(_, line)| is_trouble(line));
    let explained = trouble.flat_map(|(at, _)| at.saturating_sub(1)..=at + EXPLANATION_LINES);

    let mut kept = std::collections::BTreeMap::new();
    let mut used = GAP.len() + 1;
    let mut keep = |wanted: &mut dyn Iterator<Item = usize>, limit: usize| {
        for (at, line) in wanted.filter_map(|at| Some((at, *lines.get(at)?))) {
            if kept.contains_key(&at) {
                continue;
            }
            let joins = kept.contains_key(&(at + 1)) || kept.contains_key(&at.wrapping_sub(1));
            let cost = line.len() + 1 + if joins { 0 } else { GAP.len() + 1 };
            if used + cost > limit {
                break;
            }
            used += cost;
            kept.insert(at, line);
        }
    };
    keep(&mut (0..lines.len()).rev(), bytes / 4);
    keep(&mut { explained }, bytes);
    keep(&mut (0..lines.len()), bytes);

    let mut shown: Vec<_> = (0..lines.len()).map(|at| kept.get(&at).copied().unwrap_or(GAP)).collect();
    shown.dedup();
    shown.join("\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn colours_progress_and_passes_go() {
        let output = "   Compiling a v1\n10%\r100%\r\ntest a ... ok\n\x1b[31mtest b ... FAILED\x1b[0m\n\n\n\0done\n";
        assert_eq!(clean(output), "100%\ntest b ... FAILED\n\ndone");
        assert_eq!(clean("ok 1 adds\nnot ok 2 takes\n    ok 3 nested\n# fail 1"), "not ok 2 takes\n# fail 1");
    }

    #[test]
    fn a_failure_in_the_middle_of_a_flood_survives_with_the_summary() {
        let chatter = |range: std::ops::Range<u32>| range.map(|n| format!("línea {n}\n")).collect::<String>();
        let output = chatter(0..3000) + "AssertionError\nleft: 1\n" + &chatter(3000..6000) + "1 of 9 did not pass";
        for bytes in [200, 1000, 9000] {
            let fitted = fit(&output, bytes);
            assert!(fitted.contains("AssertionError\nleft: 1") && fitted.ends_with("did not pass"), "{fitted}");
            assert!(fitted.len() <= bytes, "{} > {bytes}", fitted.len());
        }
    }
}
