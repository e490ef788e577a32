//! What a call may bring, and what it may ask for. `docs/hub.md` states each of these.

/// For a description, message or comment: about fifty pages. With a title, it still fits in a thought.
pub(crate) const TEXT_BYTES: usize = 128 << 10;
pub(crate) const TITLE_CHARS: usize = 1000;
/// For a persona's name, which is in an index, and a branch's, which the `thought` plugin must accept.
pub(crate) const NAME_CHARS: usize = 200;
/// It holds "@" and any identity, and makes a key together with a workspace's id.
pub(crate) const ID_BYTES: usize = 300;
/// What an event, a ledger summary or an error quotes.
pub(crate) const EXCERPT_CHARS: usize = 200;

pub(crate) const DEPENDENCIES: usize = 500;
/// Finishing a problem rewrites each of its dependents.
pub(crate) const DEPENDENTS: usize = 2000;
/// The problems that the search for a cycle reads.
pub(crate) const CYCLE_SEARCH: usize = 20_000;
/// For the reviewers of a proposal, and those who agree on a consensus.
pub(crate) const VOICES: usize = 1000;
pub(crate) const CITATIONS: usize = 200;

pub(crate) const PAGE_ITEMS: u32 = 1000;
/// A page or a document ends once it is this large.
pub(crate) const PAGE_BYTES: usize = 1 << 20;
/// A filter returns what it has after reading this many records.
pub(crate) const SCANNED_RECORDS: usize = 10_000;
