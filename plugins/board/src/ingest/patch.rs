//! The files that an `apply_patch` names.

use super::reading::{Edit, joined};
use crate::api::file::ChangeKind::{Added, Deleted, Modified};

const BEGIN: &str = "*** Begin Patch";
/// What the tool prints once it has applied a patch, above a line for each file.
const APPLIED: &str = "Success. Updated the following files:";
/// A patch may be a string in a script, which is a string in JSON.
const QUOTINGS: usize = 3;

/// `text` is a patch, or a command or a script that holds patches.
pub(super) fn edits(text: &str, folder: Option<&str>) -> Vec<Edit> {
    let Some((before, patches)) = text.split_once(BEGIN) else { return Vec::new() };
    let entered = entered_folder(before).map(|entered| joined(folder, entered));
    let folder = entered.as_deref().or(folder);
    let mut patches = patches.to_owned();
    for _ in 0..QUOTINGS {
        if patches.starts_with('\\') {
            patches = unescaped(&patches);
        }
    }
    let mut edits: Vec<Edit> = Vec::new();
    for (verb, path) in patches.lines().filter_map(|line| line.strip_prefix("*** ")?.split_once(": ")) {
        let change = match (verb, edits.last_mut()) {
            ("Add File", _) => Added,
            ("Update File", _) => Modified,
            ("Delete File", _) => Deleted,
            ("Move to", Some(moved)) => {
                moved.change = Deleted;
                Added
            }
            _ => continue,
        };
        edits.push(Edit { path: joined(folder, path.trim()), change });
    }
    edits
}

/// The files that the tool says it changed, or none if it reports no success.
pub(super) fn applied(output: &str) -> Option<Vec<Edit>> {
    let mut lines = output.lines().skip_while(|line| line.trim() != APPLIED);
    lines.next()?;
    let edit = |line: &str| match line.split_once(' ')? {
        ("A", path) => Some(Edit::new(path, Added)),
        ("M", path) => Some(Edit::new(path, Modified)),
        ("D", path) => Some(Edit::new(path, Deleted)),
        _ => None,
    };
    Some(lines.map_while(edit).collect())
}

/// The folder in `cd FOLDER && apply_patch`.
fn entered_folder(command: &str) -> Option<&str> {
    let (folder, _) = command.trim_start().strip_prefix("cd ")?.split_once("&&")?;
    Some(folder.trim().trim_matches(['"', '\'']))
}

/// Undoes one level of quoting, as far as finding lines needs.
fn unescaped(text: &str) -> String {
    let (mut plain, mut chars) = (String::with_capacity(text.len()), text.chars());
    while let Some(next) = chars.next() {
        plain.extend(match next {
            '\\' => match chars.next() {
                Some('n') => Some('\n'),
                Some('r') => None,
                Some('u') => {
                    let digits: String = chars.by_ref().take(4).collect();
                    u32::from_str_radix(&digits, 16).ok().and_then(char::from_u32)
                }
                other => other,
            },
            other => Some(other),
        });
    }
    plain
}
