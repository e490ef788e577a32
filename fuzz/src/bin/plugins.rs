//! Dates, times, schedules, skills and files' paths.
#![no_main]
#![allow(dead_code, reason = "the included files hold more than their parsers")]

extern crate witmoot_fuzz as witmoot_sdk;

#[path = "../../../plugins/schedule/src/calendar.rs"]
mod calendar;
#[path = "../../../plugins/agent/src/front_matter.rs"]
mod front_matter;
#[path = "../../../plugins/memory/src"]
mod memory {
    pub(crate) mod dates;
    pub(crate) mod words;
}
#[path = "../../../plugins/files/src/path.rs"]
mod path;

use jiff::civil::Date;
use witmoot_fuzz::{texts, time};

use self::memory::{dates, words};

witmoot_fuzz::targets! { dates => dates, timestamp => timestamp, schedule => schedule, skill => skill, file_path => path }

/// Stands in for the bindings.
mod api {
    pub(crate) struct Details {
        pub(crate) cron: Option<String>,
        pub(crate) every: Option<String>,
        pub(crate) time_zone: String,
    }
}

/// A text has few marks, each one word of the index, and each period that it names is real and runs forwards.
fn dates(bytes: &[u8]) {
    let [text, today] = texts(bytes);
    let today = today.parse().ok().filter(|day: &Date| day.year() >= 1970).unwrap_or(Date::constant(2028, 2, 29));
    let (marks, (sought, _)) = (dates::marks(today, &text), dates::sought(&text, today));
    assert!(marks.len() <= 24 && sought.len() < 2_000);
    for mark in marks.iter().chain(sought.iter().map(|it| &it.mark)) {
        assert!(mark.bytes().all(|byte| byte.is_ascii_alphanumeric()), "{mark}");
    }
    for period in sought.iter().map(|it| &it.period) {
        assert!(period.split('/').map(|day| day.parse::<Date>().unwrap()).is_sorted(), "{period}");
    }
}

/// It agrees with another library, and what it writes reads back.
fn timestamp(bytes: &[u8]) {
    let [text] = texts(bytes);
    let Some(micros) = time::parse(&text) else { return };
    if let Ok(other) = text.parse::<jiff::Timestamp>() {
        assert_eq!(micros as i64, other.as_microsecond());
    }
    let written = time::iso(micros);
    assert_eq!(time::parse(&written).map(time::iso), Some(written));
}

/// The next time is in the future.
fn schedule(bytes: &[u8]) {
    let [text, zone] = texts(bytes);
    let time_zone = if zone.is_empty() { "UTC".into() } else { zone };
    for cron in [Some(text.clone()), None] {
        let (now, details) =
            (calendar::now(), api::Details { cron, every: Some(text.clone()), time_zone: time_zone.clone() });
        assert!(calendar::next(&details, Some(0)).ok().flatten().is_none_or(|next| next > now));
    }
}

/// The body is the end of the text, and CRLF changes no field.
fn skill(bytes: &[u8]) {
    let [text] = texts(bytes);
    let (front, body) = front_matter::split(&text);
    assert!(text.ends_with(body) && (!front_matter::is_unclosed(&text) || body == text));
    if !text.contains('\r') {
        let (again, _) = front_matter::split(&text.replace('\n', "\r\n"));
        assert_eq!((front.name, front.description), (again.name, again.description));
    }
}

/// A path starts at a root, and has one spelling.
fn path(bytes: &[u8]) {
    let [text] = texts(bytes);
    let Ok(whole) = path::whole(&text) else { return };
    assert!(path::ROOTS.iter().any(|root| std::path::Path::new(&whole).starts_with(root)));
    assert!(whole.split('/').skip(1).all(|name| !matches!(name, "" | ".")) && !whole.contains('\0'));
    assert!(path::whole(&whole).ok().is_none_or(|again| again == whole));
}
