//! `hub.import`. Thoughtbox checks little of what it stores, so any field may be missing or of another type.
//! A piece that is skipped must have written nothing: each function here does what can fail first.

mod decisions;
mod messages;
mod problems;
mod source;
mod teams;

use source::Source;
use witmoot_sdk::Result;
use witmoot_sdk::importing::{Piece, Tally};

pub(crate) fn take(piece: &Piece, tally: &mut Tally) -> Result<()> {
    let take = match piece.kind.as_str() {
        "agent" => teams::agent,
        "workspace" => teams::workspace,
        "problem" => problems::problem,
        "proposal" => decisions::proposal,
        "consensus" => decisions::consensus,
        "channel" => messages::channel,
        _ => return Err(piece.unknown_kind()),
    };
    take(&mut Source { piece, tally }, &source::parse(piece)?)
}
