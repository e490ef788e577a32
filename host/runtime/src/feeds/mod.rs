//! What a viewer follows: a plugin's recorded events, and between them the replies of models as they come.

mod live;
mod merge;

pub(crate) use self::live::{Feeds, Speech};
pub use self::merge::{Feed, FeedEvent, FeedItem, FeedRequest};
pub use witmoot_chat::Piece;
