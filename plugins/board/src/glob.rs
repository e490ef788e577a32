//! Whether two globs can match one file. Glob libraries only match a glob against a path.

use crate::input;
use witmoot_sdk::{Error, Result};

/// What one glob's braces may spell out.
const ALTERNATIVES: usize = 32;
/// While a glob is parsed, one of these that follows a backslash is the control character with its place here as its code.
const SPECIAL: [char; 8] = ['*', '?', '[', ']', '{', '}', ',', '\\'];

/// Each alternative is a list of the parts between slashes.
pub(crate) struct Glob(Vec<Vec<Part<Name>>>);

type Name = Vec<Part<Letters>>;

/// In a path, one name or `**`. In a name, one character or `*`.
enum Part<T> {
    One(T),
    Many,
}

/// The characters in these ranges, or if it is negated, all others.
struct Letters {
    ranges: Vec<(char, char)>,
    is_negated: bool,
}

impl Glob {
    /// `text` must have no control characters.
    pub(crate) fn parse(text: &str) -> Result<Self> {
        let mut alternatives = Vec::new();
        for spelt in expand(text)? {
            let parts = |classes| spelt.split('/').map(|name| parse_name(name, classes)).collect();
            alternatives.push(parts(true));
            // Brackets are also part of many real names, such as `app/[id]/page.tsx`.
            alternatives.extend(spelt.contains('[').then(|| parts(false)));
        }
        Ok(Self(alternatives))
    }

    pub(crate) fn literal(path: &str) -> Self {
        Self(vec![path.split('/').map(|name| Part::One(name.chars().map(letter).collect())).collect()])
    }

    /// A glob covers what is in a folder that it matches, wherever the other glob spells that folder out.
    pub(crate) fn overlaps(&self, other: &Self) -> bool {
        let names_meet = |a: &Name, b: &Name| meet(a, b, Letters::meets, false);
        self.0.iter().any(|a| other.0.iter().any(|b| meet(a, b, names_meet, true)))
    }
}

impl Letters {
    fn has(&self, letter: char) -> bool {
        self.ranges.iter().any(|(first, last)| (*first..=*last).contains(&letter)) != self.is_negated
    }

    /// If two sets share a character, the least such is the start of a range, or follows the end of one.
    fn meets(&self, other: &Self) -> bool {
        let edges = |(first, last): &(char, char)| [Some(*first), char::from_u32(u32::from(*last) + 1)];
        let mut candidates = self.ranges.iter().chain(&other.ranges).flat_map(edges).flatten().chain(['\u{1}']);
        candidates.any(|letter| self.has(letter) && other.has(letter))
    }
}

/// Whether some sequence fits both. With `may_end_early`, one may stop at an item that the other goes on from.
fn meet<T>(a: &[Part<T>], b: &[Part<T>], items_meet: impl Fn(&T, &T) -> bool, may_end_early: bool) -> bool {
    let (mut waiting, mut seen) = (vec![(0, 0)], vec![false; (a.len() + 1) * (b.len() + 1)]);
    while let Some((i, j)) = waiting.pop() {
        if std::mem::replace(&mut seen[i * (b.len() + 1) + j], true) {
            continue;
        }
        match (a.get(i), b.get(j)) {
            (None, None) => return true,
            (Some(Part::One(x)), Some(Part::One(y))) if items_meet(x, y) => {
                if may_end_early && (i + 1 == a.len() || j + 1 == b.len()) {
                    return true;
                }
                waiting.push((i + 1, j + 1));
            }
            (x @ Some(Part::Many), y) | (x, y @ Some(Part::Many)) => {
                waiting.extend(x.map(|_| (i + 1, j)));
                waiting.extend(y.map(|_| (i, j + 1)));
            }
            _ => {}
        }
    }
    false
}

fn hide_escapes(text: &str) -> String {
    let (mut hidden, mut chars) = (String::new(), text.chars());
    while let Some(next) = chars.next() {
        let escaped = if next == '\\' { chars.next() } else { None };
        let place = SPECIAL.iter().position(|special| Some(*special) == escaped);
        hidden.push(place.map(|place| char::from(place as u8)).or(escaped).unwrap_or(next));
    }
    hidden
}

fn expand(text: &str) -> Result<Vec<String>> {
    let (mut waiting, mut spelt) = (vec![hide_escapes(text)], Vec::new());
    while let Some(glob) = waiting.pop() {
        let Some((before, rest)) = glob.rsplit_once('{') else {
            spelt.push(glob);
            continue;
        };
        let unclosed = || Error::invalid_argument(format!("The glob {text} has a {{ with no }}. Close it."));
        let (choices, after) = rest.split_once('}').ok_or_else(unclosed)?;
        waiting.extend(choices.split(',').map(|choice| format!("{before}{choice}{after}")));
        input::at_most("alternatives in one glob", waiting.len() + spelt.len(), ALTERNATIVES)?;
    }
    Ok(spelt)
}

fn parse_name(text: &str, with_classes: bool) -> Part<Name> {
    if text == "**" {
        return Part::Many;
    }
    let (mut name, mut chars) = (Vec::new(), text.chars());
    while let Some(next) = chars.next() {
        name.push(match (next, chars.as_str().split_once(']')) {
            ('*', _) => Part::Many,
            ('?', _) => Part::One(Letters { ranges: Vec::new(), is_negated: true }),
            ('[', Some((class, rest))) if with_classes && !class.is_empty() => {
                chars = rest.chars();
                Part::One(parse_class(class))
            }
            (next, _) => letter(SPECIAL.get(next as usize).copied().unwrap_or(next)),
        });
    }
    Part::One(name)
}

fn parse_class(text: &str) -> Letters {
    let negated = text.strip_prefix(['!', '^']);
    let listed: Vec<char> = negated.unwrap_or(text).chars().collect();
    let (mut ranges, mut rest) = (Vec::new(), listed.as_slice());
    while let [first, more @ ..] = rest {
        let (last, more) = if let ['-', last, more @ ..] = more { (last, more) } else { (first, more) };
        ranges.push((*first, *last));
        rest = more;
    }
    Letters { ranges, is_negated: negated.is_some() }
}

fn letter(letter: char) -> Part<Letters> {
    Part::One(Letters { ranges: vec![(letter, letter)], is_negated: false })
}
