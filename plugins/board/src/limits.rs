//! What a call may bring, and what it may ask for. `docs/board.md` states each of these.

/// For a note, a message, a rationale or a description: about fifty pages.
pub(crate) const TEXT_BYTES: usize = 128 << 10;
pub(crate) const TITLE_BYTES: usize = 4096;
/// For an agent, a task's key, a model or an id. Two of them make a record's key.
pub(crate) const NAME_BYTES: usize = 200;
/// For a path or a glob. With a name and a time, it makes a row of an index.
pub(crate) const PATH_BYTES: usize = 1024;
/// For the files, questions, commits or tasks of one record, and the agents of one task.
pub(crate) const LIST_ITEMS: usize = 500;
/// What a ledger summary or an error quotes.
pub(crate) const EXCERPT_CHARS: usize = 200;

/// For the timeline and the sessions.
pub(crate) const SHORT_PAGE: u32 = 30;
pub(crate) const PAGE_ITEMS: u32 = 1000;
/// A page ends once it is this large.
pub(crate) const PAGE_BYTES: usize = 1 << 20;
/// A filter returns what it has after reading this many records.
pub(crate) const SCANNED_RECORDS: usize = 10_000;
/// For a list inside another result, such as the open tasks of a status.
pub(crate) const GLANCE: usize = 50;
