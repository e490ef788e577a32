//! Cuts JSON or JSON Lines into records of bounded size, from pieces that may end anywhere.
//!
//! A parser would need a whole line or document at once. This follows only quotes and brackets: it hands out the
//! members of a transcript's lists one by one, and shortens what is too long to hold.

use serde::{Deserialize, Serialize};
use serde_json::Value;

/// The keys under which a document lists its records.
const LISTS: [&str; 5] = ["\"events\":", "\"messages\":", "\"history\":", "\"clientHistory\":", "\"toolCalls\":"];
/// Twice the longest note.
const STRING_BYTES: usize = 256 << 10;
/// In a record over this size, strings are cut short and lists lose their ends.
const CROWDED_BYTES: usize = 768 << 10;
/// Enough for a path, or for how a tool call ended.
const SHORT_STRING_BYTES: usize = 2 << 10;
const RECORD_BYTES: usize = 1 << 20;
/// As far as `serde_json` goes.
const DEPTH: usize = 127;
/// After a backslash, it starts a line of a patch that names a file. Those are kept wherever they stand in a string.
const PATCH_HEADER: &str = "n*** ";

/// `None` stands for a line or an entry that cannot be read.
pub(super) type Emit<'a> = &'a mut dyn FnMut(Option<Value>);

#[derive(Default, Deserialize, Serialize)]
pub(super) struct Splitter {
    /// The record so far, without white space. It travels apart from the rest, to be escaped only once.
    #[serde(skip)]
    pub(super) text: String,
    open: Vec<Bracket>,
    string: Option<Quoted>,
    /// The depth of the list whose remaining items are being passed over.
    passing: Option<usize>,
    /// Whether the rest of the line is being passed over.
    lost: bool,
    indented: bool,
    /// Whether this is a document laid out over lines, where a line's end does not end a record.
    spread: bool,
}

#[derive(Clone, Copy, Deserialize, PartialEq, Serialize)]
enum Bracket {
    Object,
    Array,
    /// An array of records.
    List,
    /// An object in a list, and where its text starts.
    Member(usize),
}

#[derive(Default, Deserialize, Serialize)]
struct Quoted {
    /// How many more bytes to keep.
    room: usize,
    escaped: bool,
    /// The digits of a `\u` escape that are still to come.
    digits: usize,
    cut: bool,
    /// After a backslash in a string that was cut: how much of [`PATCH_HEADER`] has followed.
    header: Option<usize>,
}

impl Splitter {
    pub(super) fn feed(&mut self, mut rest: &str, emit: Emit) {
        while let Some(next) = rest.chars().next() {
            let used = match self.string.take() {
                _ if self.lost && next != '\n' => rest.find('\n').unwrap_or(rest.len()),
                Some(string) if next != '\n' => self.quoted(string, next, rest),
                string => {
                    if string.is_some() {
                        self.give_up(emit);
                    }
                    self.bare(next, emit);
                    next.len_utf8()
                }
            };
            rest = &rest[used..];
            if self.text.len() > RECORD_BYTES || self.open.len() > DEPTH {
                self.give_up(emit);
            }
        }
    }

    pub(super) fn finish(&mut self, emit: Emit) {
        if !self.open.is_empty() {
            self.give_up(emit);
        }
    }

    fn give_up(&mut self, emit: Emit) {
        *self = Self { lost: true, ..Self::default() };
        emit(None);
    }

    /// Takes a character outside strings.
    fn bare(&mut self, next: char, emit: Emit) {
        let (inside, starts_line) = (self.open.last().copied(), !self.indented);
        self.indented = next != '\n';
        match (next, inside) {
            ('\n', _) => {
                self.lost = false;
                self.spread |= self.text == "{" || inside == Some(Bracket::List);
            }
            (' ' | '\t' | '\r' | '\u{FEFF}', _) | (',', None) => {}
            ('{', Some(_)) if starts_line && !(self.spread && self.text.ends_with([':', '[', ','])) => {
                // The line before was cut off.
                self.give_up(emit);
                self.lost = false;
                self.bare(next, emit);
            }
            ('{' | '[', _) => self.enter(next, inside),
            (_, None) => self.give_up(emit),
            ('}' | ']', Some(bracket)) => self.leave(next, bracket, emit),
            (',', Some(Bracket::Array)) if self.passing.is_none() && self.text.len() > CROWDED_BYTES => {
                self.passing = Some(self.open.len());
            }
            ('"', _) => {
                let room = CROWDED_BYTES.saturating_sub(self.text.len()).clamp(SHORT_STRING_BYTES, STRING_BYTES);
                self.string = Some(Quoted { room, ..Quoted::default() });
                self.keep("\"");
            }
            _ => self.keep(next.encode_utf8(&mut [0; 4])),
        }
    }

    fn enter(&mut self, next: char, inside: Option<Bracket>) {
        let is_kept = self.passing.is_none();
        self.open.push(match (next, inside) {
            ('{', Some(Bracket::List)) if is_kept => Bracket::Member(self.text.len()),
            ('{', _) => Bracket::Object,
            (_, None) => Bracket::List,
            _ if is_kept && self.is_near_top() && LISTS.iter().any(|key| self.text.ends_with(key)) => Bracket::List,
            _ => Bracket::Array,
        });
        self.keep(if next == '{' { "{" } else { "[" });
    }

    /// Deeper down, a key such as `events` is a tool's data.
    fn is_near_top(&self) -> bool {
        matches!(self.open[..], [_] | [.., Bracket::Member(_)]) || self.text.starts_with("{\"$set\":")
    }

    fn leave(&mut self, next: char, bracket: Bracket, emit: Emit) {
        self.passing.take_if(|depth| *depth == self.open.len());
        self.keep(if next == '}' { "}" } else { "]" });
        self.open.pop();
        if let Bracket::Member(start) = bracket {
            emit(self.text.get(start..).and_then(parse));
            self.text.truncate(self.text.floor_char_boundary(start));
            // One placeholder stands for all the members, so that the list stays valid and short.
            match self.text.strip_suffix(',') {
                Some(before) => self.text.truncate(before.len()),
                None => self.text.push('0'),
            }
        } else if self.open.is_empty() {
            match parse(&self.text) {
                Some(record) => emit(Some(record)),
                None => self.give_up(emit),
            }
            self.text.clear();
            self.spread = false;
        }
    }

    /// Takes the start of `rest`, which is inside a string, and tells how many bytes that was.
    fn quoted(&mut self, mut string: Quoted, next: char, rest: &str) -> usize {
        let mut used = next.len_utf8();
        match next {
            _ if string.escaped => {
                string.escaped = false;
                if string.room > 0 {
                    self.keep("\\");
                    self.keep(&rest[..used]);
                    string.room = string.room.saturating_sub(2);
                    string.digits = if next == 'u' { 4 } else { 0 };
                } else {
                    self.mark_cut(&mut string);
                }
                match next {
                    'n' if string.cut => (string.room, string.header) = (0, Some(1)),
                    // The string may itself be JSON or a script, where a line ends in two backslashes and an n.
                    '\\' if string.cut => string.header = Some(0),
                    _ => {}
                }
            }
            '"' => {
                self.keep("\"");
                return used;
            }
            '\\' => (string.escaped, string.header) = (true, None),
            _ => match string.header.take() {
                Some(matched) if PATCH_HEADER.chars().nth(matched) == Some(next) => {
                    if std::mem::take(&mut string.room) > 0 {
                        self.keep("n");
                    }
                    string.header = Some(matched + 1).filter(|matched| *matched < PATCH_HEADER.len());
                    if string.header.is_none() {
                        self.keep("\\");
                        self.keep(PATCH_HEADER);
                        string.room = SHORT_STRING_BYTES;
                    }
                }
                _ => {
                    used = rest.bytes().position(|byte| matches!(byte, b'"' | b'\\' | b'\n')).unwrap_or(rest.len());
                    let kept = rest.floor_char_boundary(used.min(string.room.max(string.digits)));
                    self.keep(&rest[..kept]);
                    string.room = string.room.saturating_sub(used);
                    string.digits = string.digits.saturating_sub(used);
                    if kept < used {
                        self.mark_cut(&mut string);
                    }
                }
            },
        }
        self.string = Some(string);
        used
    }

    fn mark_cut(&mut self, string: &mut Quoted) {
        if !string.cut {
            self.keep("…");
        }
        string.cut = true;
    }

    fn keep(&mut self, text: &str) {
        if self.passing.is_none() {
            self.text.push_str(text);
        }
    }
}

pub(super) fn parse(text: &str) -> Option<Value> {
    serde_json::from_str(text).ok().or_else(|| serde_json::from_str(&without_half_pairs(text)).ok())
}

/// JavaScript writes half of a surrogate pair where it cuts text, and so does a cut made here. `serde_json` refuses it.
fn without_half_pairs(text: &str) -> String {
    let unit_at = |at: usize| u16::from_str_radix(text.get(at..at + 6)?.strip_prefix("\\u")?, 16).ok();
    let (mut mended, mut at) = (text.to_owned(), 0);
    while let Some(found) = text.get(at..).and_then(|rest| rest.find('\\')) {
        at += found;
        at += match (unit_at(at), unit_at(at + 6)) {
            (Some(0xD800..=0xDBFF), Some(0xDC00..=0xDFFF)) => 12,
            (Some(0xD800..=0xDFFF), _) => {
                mended.replace_range(at..at + 6, "\\ufffd");
                6
            }
            _ => 2,
        };
    }
    mended
}
