//! The replies that are arriving in this process. None of this is stored.

use std::collections::{HashMap, VecDeque};
use std::path::PathBuf;
use std::sync::{Arc, Weak};
use std::time::Duration;

use parking_lot::Mutex;
use tokio::sync::Notify;
use witmoot_chat::Piece;

use crate::Project;
use crate::jobs::now;

/// A viewer who falls further behind loses the tokens of the oldest, and still gets what is recorded.
const MAX_UNREAD_REPLIES: usize = 64;

/// By the project's folder, the plugin and the id.
#[derive(Default)]
pub(crate) struct Feeds(Mutex<HashMap<(PathBuf, String, String), Weak<Channel>>>);

#[derive(Default)]
struct Channel(Mutex<Audience>);

#[derive(Default)]
struct Audience {
    speaking: Vec<Arc<Reply>>,
    viewers: Vec<Weak<Seat>>,
}

struct Reply {
    /// In milliseconds since 1970. Events of a later time come after it.
    began: u64,
    pieces: Mutex<Vec<Piece>>,
}

#[derive(Default)]
struct Seat {
    unread: Mutex<VecDeque<Reading>>,
    woken: Notify,
}

/// A viewer's place in a reply.
struct Reading {
    reply: Arc<Reply>,
    read: usize,
    /// The viewer has had every event that came before it.
    is_placed: bool,
}

/// A reply under way, until it is dropped.
pub(crate) struct Speech {
    channel: Arc<Channel>,
    reply: Arc<Reply>,
}

pub(super) struct Viewer {
    channel: Arc<Channel>,
    seat: Arc<Seat>,
}

impl Feeds {
    pub(crate) fn speak(&self, project: &Project, plugin: &str, id: &str) -> Speech {
        let (channel, reply) =
            (self.channel(project, plugin, id), Arc::new(Reply { began: now(), pieces: Mutex::default() }));
        let mut audience = channel.0.lock();
        audience.speaking.push(reply.clone());
        audience.viewers.iter().filter_map(Weak::upgrade).for_each(|seat| seat.hand(&reply));
        drop(audience);
        Speech { channel, reply }
    }

    pub(super) fn view(&self, project: &Project, plugin: &str, id: &str) -> Viewer {
        let (channel, seat) = (self.channel(project, plugin, id), Arc::new(Seat::default()));
        let mut audience = channel.0.lock();
        audience.speaking.iter().for_each(|reply| seat.hand(reply));
        audience.viewers.retain(|viewer| viewer.strong_count() > 0);
        audience.viewers.push(Arc::downgrade(&seat));
        drop(audience);
        Viewer { channel, seat }
    }

    fn channel(&self, project: &Project, plugin: &str, id: &str) -> Arc<Channel> {
        let mut channels = self.0.lock();
        channels.retain(|_, channel| channel.strong_count() > 0);
        let known = channels.entry((project.dir.clone(), plugin.to_owned(), id.to_owned())).or_default();
        let channel = known.upgrade().unwrap_or_default();
        *known = Arc::downgrade(&channel);
        channel
    }
}

impl Seat {
    fn hand(&self, reply: &Arc<Reply>) {
        let read = reply.pieces.lock().iter().rposition(|piece| matches!(piece, Piece::Retry(_))).unwrap_or(0);
        let mut unread = self.unread.lock();
        if unread.len() >= MAX_UNREAD_REPLIES {
            unread.pop_front();
        }
        unread.push_back(Reading { reply: reply.clone(), read, is_placed: false });
        self.woken.notify_one();
    }
}

impl Speech {
    pub(crate) fn say(&self, piece: Piece) {
        if !matches!(&piece, Piece::Token(text) | Piece::Reasoning(text) if text.is_empty()) {
            self.reply.pieces.lock().push(piece);
            self.channel.0.lock().viewers.iter().filter_map(Weak::upgrade).for_each(|seat| seat.woken.notify_one());
        }
    }
}

impl Drop for Speech {
    fn drop(&mut self) {
        let mut audience = self.channel.0.lock();
        audience.speaking.retain(|reply| !Arc::ptr_eq(reply, &self.reply));
        let is_watched = !audience.viewers.is_empty();
        drop(audience);
        // Events tell their time to the millisecond, and the one that records this reply has to be later.
        if is_watched && now() == self.reply.began {
            std::thread::sleep(Duration::from_millis(1));
        }
    }
}

impl Viewer {
    pub(super) async fn woken(&self) {
        self.seat.woken.notified().await;
    }

    /// When the latest reply began that has yet to find its place among the events.
    pub(super) fn unplaced(&self) -> Option<u64> {
        self.seat.unread.lock().iter().filter(|reading| !reading.is_placed).map(|reading| reading.reply.began).max()
    }

    /// The new pieces of the replies that are placed, as those that began before `time` now are.
    pub(super) fn pieces(&self, time: u64) -> Vec<Piece> {
        let (audience, mut pieces) = (self.channel.0.lock(), Vec::new());
        self.seat.unread.lock().retain_mut(|Reading { reply, read, is_placed }| {
            *is_placed |= reply.began < time;
            if *is_placed {
                let all = reply.pieces.lock();
                pieces.extend_from_slice(&all[std::mem::replace(read, all.len())..]);
            }
            !*is_placed || audience.speaking.iter().any(|speaking| Arc::ptr_eq(speaking, reply))
        });
        pieces
    }
}
