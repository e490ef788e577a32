//! The terms and the keys of the store's indexes.
#![no_main]
#![allow(dead_code, reason = "the included files hold more than their parsers")]

#[path = "../../../host/store/src/query.rs"]
mod query;
#[path = "../../../host/store/src/sort_key.rs"]
mod sort_key;
#[path = "../../../host/store/src/words.rs"]
mod words;

use witmoot_fuzz::texts;

use self::query::{Paging, Range, Value};
use self::words::Purpose;

witmoot_fuzz::targets! { search_terms => terms, index_key => index_key }

type Result<T> = std::result::Result<T, Error>;

enum Error {
    Invalid(String),
}

/// No term can be search syntax, and a text finds itself.
fn terms(bytes: &[u8]) {
    let [text] = texts(bytes);
    let [indexed, sought] = [Purpose::Index, Purpose::Query].map(|purpose| {
        let mut terms = String::new();
        words::push_terms(&mut terms, &text, purpose);
        terms
    });
    assert!(indexed.bytes().all(|byte| !byte.is_ascii() || matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b' ')));
    assert!(sought.split(' ').all(|term| indexed.split(' ').any(|other| other == term)));
}

/// Keys sort as their values do, and a range holds just the keys whose values are in it.
fn index_key(bytes: &[u8]) {
    let [a, b, c] = texts(bytes);
    let value = |text: &str| match text.parse::<f64>() {
        Ok(number) if number.is_finite() => Value::Number(number),
        _ => text.parse().map_or_else(|_| Value::Text(text.into()), Value::Flag),
    };
    let rank = |text: &str| match value(text) {
        Value::Flag(flag) => (0, f64::from(flag), String::new()),
        Value::Number(number) => (1, number, String::new()),
        Value::Text(text) => (2, 0.0, text),
    };
    let mut key = Vec::new();
    sort_key::push(&mut key, &value(&c));
    sort_key::push_text(&mut key, &a);
    let holds = |range: Range| {
        let span = sort_key::Span::in_index(&range);
        span.start <= key && key < span.end
    };
    let is_between = rank(&a) <= rank(&c) && rank(&c) <= rank(&b);
    assert_eq!(holds(Range { min: Some(value(&a)), max: Some(value(&b)), ..Range::default() }), is_between);
    assert_eq!(holds(Range { equals: vec![value(&b)], ..Range::default() }), rank(&b) == rank(&c));
    let has_prefix = matches!(value(&c), Value::Text(text) if text.starts_with(&b));
    assert_eq!(holds(Range { prefix: Some(b), ..Range::default() }), has_prefix);
}
