//! Brace expansion: `{a,b}` and `{1..3}`.

use std::borrow::Cow;

use super::super::analysis::Analysis;
use super::super::text;
use super::syntax::Part;

/// A longer sequence stands as one unknown word.
const MAX_SEQUENCE: u64 = 32;

/// A stretch of a word after brace expansion.
pub(super) enum Piece<'w> {
    Bare(Cow<'w, str>),
    Other(&'w Part),
}

#[derive(Clone, Copy)]
enum Atom<'w> {
    Char(char),
    Other(&'w Part),
}

/// The positions of a group's `{`, commas and `}`.
type Group = Vec<usize>;

pub(super) fn pieces(word: &[Part]) -> Vec<Piece<'_>> {
    word.iter()
        .map(|part| if let Part::Bare(text) = part { Piece::Bare(text.into()) } else { Piece::Other(part) })
        .collect()
}

impl Analysis<'_> {
    pub(super) fn braces<'w>(&mut self, word: &'w [Part]) -> Vec<Vec<Piece<'w>>> {
        if !word.iter().any(|part| matches!(part, Part::Bare(text) if text.contains('{'))) {
            return vec![pieces(word)];
        }
        let mut atoms = Vec::new();
        for part in word {
            match part {
                Part::Bare(text) => atoms.extend(text.chars().map(Atom::Char)),
                other => atoms.push(Atom::Other(other)),
            }
        }
        let mut done = Vec::new();
        let mut pending = vec![atoms];
        while let Some(atoms) = pending.pop() {
            let Some(group) = first_group(&atoms) else {
                done.push(regroup(&atoms));
                continue;
            };
            let before = group.first().and_then(|open| atoms.get(..*open)).unwrap_or_default();
            let after = group.last().and_then(|close| atoms.get(close + 1..)).unwrap_or_default();
            let inside = group.iter().zip(group.iter().skip(1)).filter_map(|(from, to)| atoms.get(from + 1..*to));
            let mut choices: Vec<Vec<Atom>> = inside.map(<[_]>::to_vec).collect();
            if let [range] = choices.as_slice() {
                choices = self.sequence(range).iter().map(|item| item.chars().map(Atom::Char).collect()).collect();
            }
            if !self.spend(choices.len() * (atoms.len() * 32 + 2048)) {
                break;
            }
            pending.extend(choices.iter().rev().map(|choice| [before, choice, after].concat()));
        }
        done
    }

    fn sequence(&mut self, range: &[Atom]) -> Vec<String> {
        let Some((from, to, letters)) = bounds(range).filter(|(from, to, _)| from.abs_diff(*to) < MAX_SEQUENCE) else {
            return vec![self.unknown_words(&format!("{{{}}}", spell(range).unwrap_or_default()))];
        };
        let item =
            |n: i64| u8::try_from(n).ok().filter(|_| letters).map_or_else(|| n.to_string(), |n| char::from(n).into());
        if from <= to { (from..=to).map(item).collect() } else { (to..=from).rev().map(item).collect() }
    }

    /// The globs that a tool's pattern such as `*.{js,ts}` stands for.
    pub(in crate::effects) fn glob_variants(&mut self, pattern: &str) -> Vec<String> {
        let word = [Part::Bare(pattern.to_owned())];
        let variants = self.braces(&word).into_iter().flatten();
        variants
            .filter_map(|piece| if let Piece::Bare(variant) = piece { Some(text::glob(&variant)) } else { None })
            .collect()
    }
}

/// The group that opens first, in one pass however the braces nest.
fn first_group(atoms: &[Atom]) -> Option<Group> {
    let mut open: Vec<Group> = Vec::new();
    let mut first: Option<Group> = None;
    for (at, atom) in atoms.iter().enumerate() {
        match (atom, open.last_mut()) {
            (Atom::Char('{'), _) => open.push(vec![at]),
            (Atom::Char(','), Some(group)) => group.push(at),
            (Atom::Char('}'), Some(_)) => {
                let mut group = open.pop()?;
                let expands = group.len() > 1 || atoms.get(group.first()? + 1..at).and_then(bounds).is_some();
                group.push(at);
                if expands && first.as_ref().is_none_or(|first| group.first() < first.first()) {
                    first = Some(group);
                }
            }
            _ => {}
        }
    }
    first
}

fn spell(atoms: &[Atom]) -> Option<String> {
    atoms.iter().map(|atom| if let Atom::Char(c) = atom { Some(*c) } else { None }).collect()
}

/// The ends of `1..5` or `a..e`, and whether they are letters.
fn bounds(range: &[Atom]) -> Option<(i64, i64, bool)> {
    let text = spell(Some(range).filter(|range| range.len() < 48)?)?;
    let mut ends = text.split("..");
    let (from, to) = (ends.next()?, ends.next()?);
    match (from.as_bytes(), to.as_bytes()) {
        ([from], [to]) if from.is_ascii_alphabetic() && to.is_ascii_alphabetic() => {
            Some(((*from).into(), (*to).into(), true))
        }
        _ => Some((from.parse().ok()?, to.parse().ok()?, false)),
    }
}

fn regroup<'w>(atoms: &[Atom<'w>]) -> Vec<Piece<'w>> {
    let mut pieces = Vec::new();
    for atom in atoms {
        match (atom, pieces.last_mut()) {
            (Atom::Char(c), Some(Piece::Bare(text))) => text.to_mut().push(*c),
            (Atom::Char(c), _) => pieces.push(Piece::Bare(c.to_string().into())),
            (Atom::Other(part), _) => pieces.push(Piece::Other(part)),
        }
    }
    pieces
}
