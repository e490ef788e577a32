//! Answers a script from a recording, and notices where it departs from it.
//!
//! Calls and log lines have to come as they were recorded. Clock readings and waits are handed out as recorded, but only
//! those from between the same two calls, so that changed code which reads the clock more or less often stays in step.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use serde::Serialize;

use super::world::Seed;
use super::{Clock, Code, Event, Outcome};
use crate::Failure;
use crate::failure::code;
use crate::secrets::Disclosed;

/// How far a clock moves at a reading that the recording lacks, so that a loop which watches it ends.
const TICK_MICROS: u64 = 10;

/// Where a replay first did something else.
#[derive(Debug, Serialize)]
pub struct Difference {
    /// Of the recorded event, from 1.
    pub step: usize,
    pub recorded: Event,
    pub replayed: Event,
}

pub(crate) struct Player {
    /// What is being run, which need not be what was recorded.
    pub(super) code: Code,
    pub(super) seed: Seed,
    /// The last is an ending, at which every search stops.
    events: Vec<Event>,
    /// A limit or a cancellation is not the script's doing, so the same script is stopped where the record of it ends.
    stops_with_recording: bool,
    is_changed: bool,
    secrets: Arc<Disclosed>,
    catalog: HashMap<String, usize>,
    next_request: usize,
    next_log: usize,
    next_wake: usize,
    dials: [Dial; 2],
    /// The tickets of the calls under way, by their places among the events.
    under_way: BTreeMap<usize, u32>,
    tickets: u32,
    has_lost_its_way: bool,
    difference: Option<Difference>,
    pub(super) calls: usize,
    pub(super) lines: usize,
}

#[derive(Default)]
struct Dial {
    next: usize,
    /// How often that event has been read.
    times_read: u64,
    micros: u64,
}

impl Player {
    /// `began` is when the recorded run did, in microseconds since 1970.
    pub(super) fn new(
        (code, is_changed): (Code, bool),
        seed: Seed,
        events: Vec<Event>,
        began: u64,
        secrets: Arc<Disclosed>,
    ) -> Self {
        let question = |(place, event): (usize, &Event)| match event {
            Event::Catalog { question, .. } => Some((question.clone(), place)),
            _ => None,
        };
        let stops_with_recording = match events.last() {
            Some(Event::Stopped { .. }) => !is_changed,
            last => matches!(last, Some(Event::Cut)),
        };
        Self {
            code,
            seed,
            stops_with_recording,
            is_changed,
            secrets,
            catalog: events.iter().enumerate().filter_map(question).collect(),
            next_request: seek(&events, 0, Event::is_request),
            next_log: seek(&events, 0, Event::is_own_log),
            next_wake: 0,
            dials: [Dial { micros: began, ..Dial::default() }, Dial::default()],
            under_way: BTreeMap::new(),
            tickets: 0,
            has_lost_its_way: false,
            difference: None,
            calls: 0,
            lines: 0,
            events,
        }
    }

    /// A call or a batch that the script waits for. With no outcome, the replay is over.
    pub(crate) fn call(&mut self, request: Event) -> Option<Outcome> {
        let place = self.follow(request)?;
        let outcome = self.events[place].outcome().cloned();
        self.has_lost_its_way |= outcome.is_none();
        outcome
    }

    pub(crate) fn start(&mut self, call: Event) -> u32 {
        self.tickets = self.tickets.wrapping_add(1);
        self.follow(call).map(|place| self.under_way.insert(place, self.tickets));
        self.tickets
    }

    /// The next call to finish, with its ticket. No time really passes.
    pub(crate) fn wait(&mut self, timeout_ms: Option<u32>) -> Option<(u32, Outcome)> {
        while self.next_wake < self.next_request {
            self.next_wake += 1;
            match self.events[self.next_wake - 1] {
                Event::Idle if timeout_ms.is_some() || self.under_way.is_empty() => return None,
                Event::Finished { step } if self.under_way.contains_key(&step.wrapping_sub(1)) => {
                    return self.deliver(step.wrapping_sub(1));
                }
                _ => {}
            }
        }
        let answered = self.under_way.keys().copied().find(|place| self.events[*place].outcome().is_some());
        match (answered, timeout_ms) {
            (Some(place), _) => return self.deliver(place),
            (None, Some(ms)) => self.dials.iter_mut().for_each(|dial| dial.advance(u64::from(ms) * 1_000)),
            (None, None) => self.has_lost_its_way |= !self.under_way.is_empty(),
        }
        None
    }

    pub(crate) fn look_up(&mut self, question: String) -> Option<String> {
        let question = self.secrets.mask(question);
        if let Some(Event::Catalog { answer, .. }) = self.catalog.get(&question).map(|place| &self.events[*place]) {
            return answer.clone();
        }
        self.differ(self.next_request.min(self.next_log), Event::Catalog { question, answer: None });
        self.has_lost_its_way = true;
        None
    }

    /// A line that differs changes no answer, so the replay goes on.
    pub(super) fn log(&mut self, mut line: Event) {
        line.mask(&self.secrets);
        if self.events[self.next_log].is_same_deed(&line) {
            self.next_log = seek(&self.events, self.next_log + 1, Event::is_own_log);
            self.lines += 1;
        } else {
            self.differ(self.next_request.min(self.next_log), line);
        }
    }

    pub(super) fn read_clock(&mut self, wanted: Clock) -> u64 {
        let dial = &mut self.dials[wanted as usize];
        while dial.next < self.next_request {
            match self.events[dial.next] {
                Event::Clock { clock, micros, times } if clock == wanted && dial.times_read < times => {
                    dial.times_read += 1;
                    dial.micros = if clock == Clock::Wall { micros } else { micros.max(dial.micros) };
                    return dial.micros;
                }
                _ => (dial.next, dial.times_read) = (dial.next + 1, 0),
            }
        }
        dial.advance(TICK_MICROS);
        dial.micros
    }

    /// Why the script has to stop now, if it has.
    pub(super) fn halt(&self) -> Option<Failure> {
        let why = match self.has_lost_its_way {
            _ if self.is_played_out() => "the recording ends here",
            true => "the recording has no answer to what the script asked",
            false => return None,
        };
        Some(Failure::new(code::CANCELLED, why))
    }

    /// The first difference, and how the replay ended.
    pub(super) fn conclude(&mut self, outcome: &Result<String, Failure>) -> (Option<Difference>, Event) {
        let mut ending = Event::ending(outcome);
        ending.mask(&self.secrets);
        let expected = self.next_request.min(self.next_log);
        if self.is_played_out() {
            ending = self.events[expected].clone();
        } else if !self.events[expected].is_same_deed(&ending) && !self.has_only_moved(expected, &ending) {
            self.differ(expected, ending.clone());
        }
        (self.difference.take(), ending)
    }

    /// Changed code may throw the same error from another line.
    fn has_only_moved(&self, place: usize, ending: &Event) -> bool {
        let (Event::Error { message: then }, Event::Error { message: now }) = (&self.events[place], ending) else {
            return false;
        };
        self.is_changed && without_lines(then) == without_lines(now)
    }

    fn is_played_out(&self) -> bool {
        self.stops_with_recording && self.events[self.next_request.min(self.next_log)].is_ending()
    }

    /// The place of the request, if it is the one that comes next.
    fn follow(&mut self, mut request: Event) -> Option<usize> {
        request.mask(&self.secrets);
        let place = self.next_request;
        if !self.events[place].is_same_deed(&request) {
            self.differ(place.min(self.next_log), request);
            self.has_lost_its_way = true;
            return None;
        }
        self.calls += request.operations().len();
        (self.next_request, self.next_wake) = (seek(&self.events, place + 1, Event::is_request), place);
        self.dials.iter_mut().for_each(|dial| (dial.next, dial.times_read) = (place, 0));
        Some(place)
    }

    fn deliver(&mut self, place: usize) -> Option<(u32, Outcome)> {
        let outcome = self.events.get(place)?.outcome()?;
        Some((self.under_way.remove(&place)?, outcome.clone()))
    }

    fn differ(&mut self, place: usize, replayed: Event) {
        self.difference.get_or_insert_with(|| Difference {
            step: place + 1,
            recorded: self.events[place].clone(),
            replayed,
        });
    }
}

impl Dial {
    fn advance(&mut self, micros: u64) {
        self.micros = self.micros.saturating_add(micros);
    }
}

/// The place of the next such event, or else of the ending.
fn seek(events: &[Event], from: usize, is_wanted: fn(&Event) -> bool) -> usize {
    (from..events.len()).find(|place| is_wanted(&events[*place])).unwrap_or(events.len() - 1)
}

fn without_lines(message: &str) -> String {
    let Some((cause, rest)) = message.rsplit_once(" (line ") else { return message.to_owned() };
    rest.split_once(')').map_or_else(|| message.to_owned(), |(_, advice)| [cause, advice].concat())
}
