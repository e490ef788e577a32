//! What a notebook may hold, and what a call may ask for. `docs/notebooks.md` states each of these.

pub(crate) const CELLS: usize = 1000;
pub(crate) const CELL_BYTES: usize = 1 << 20;
/// Half of the default `input` limit, so that an export can be sent back with JSON's escapes.
pub(crate) const NOTEBOOK_BYTES: usize = 2 << 20;
/// Each edit stores it again.
pub(crate) const TSCONFIG_BYTES: usize = 64 << 10;
pub(crate) const TITLE_CHARS: usize = 500;
pub(crate) const FILENAME_CHARS: usize = 200;
/// For an imported notebook's id.
pub(crate) const ID_BYTES: usize = 200;
/// For each of an output's two streams, its value and its error.
pub(crate) const OUTPUT_BYTES: usize = 256 << 10;
/// For one file. The rest are counted.
pub(crate) const WARNINGS: usize = 100;

/// A page ends once it holds this much text, so that it fits in a result even when escaped.
pub(crate) const PAGE_BYTES: usize = 2 << 20;

/// A caller's text as an error quotes it.
pub(crate) fn quoted(text: &str) -> String {
    let start: String = text.chars().take(FILENAME_CHARS).collect();
    format!("{start:?}{}", if start.len() < text.len() { "…" } else { "" })
}
