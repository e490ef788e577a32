//! The terms and the keys of the store's indexes, and PostgreSQL's URLs.
#![no_main]
#![allow(dead_code, reason = "the included files hold more than their parsers")]

extern crate self as tokio_postgres_rustls;

#[path = "../../../host/store/src/query.rs"]
mod query;
#[path = "../../../host/store/src/sort_key.rs"]
mod sort_key;
#[path = "../../../host/store/src/words.rs"]
mod words;

use witmoot_fuzz::texts;

use self::query::{Paging, Range, Value};
use self::words::Purpose;

witmoot_fuzz::targets! { search_terms => terms, index_key => index_key, postgres_url => postgres::url }

type Result<T> = std::result::Result<T, Error>;

#[derive(Debug)]
enum Error {
    Invalid(String),
}

/// Stands in for the TLS library's.
pub struct MakeRustlsConnect;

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

#[path = "../../../host/store/src/postgres"]
mod postgres {
    mod endpoint;
    mod options;

    use percent_encoding::{NON_ALPHANUMERIC, percent_encode};

    use self::endpoint::{Endpoint, Require};
    use self::options::Options;

    mod tls {
        #[derive(Clone, Copy)]
        pub(super) enum Checking {
            Nothing,
            Authority,
            AuthorityAndName,
        }

        pub(super) fn connector(_: Checking, _: Option<&std::path::Path>) -> Result<crate::MakeRustlsConnect, String> {
            Ok(crate::MakeRustlsConnect)
        }
    }

    /// A schema's name cannot be SQL, and no part of a password is taken for the host, which errors name.
    pub(super) fn url(bytes: &[u8]) {
        let (text, mut options) = (String::from_utf8_lossy(bytes), Options::default());
        let read = Endpoint::parse_with(&text, Require::AsLibpq, |name, value| options.set(name, value));
        assert!(read.iter().all(|endpoint| !endpoint.to_string().is_empty()));
        assert_eq!(options.qualify("witmoot.a").matches(['"', '\0']).count(), 2);

        let with = |password: &str| Endpoint::parse(&format!("postgres://u:{password}@db:7/d"), Require::AsLibpq);
        let encoded = with(&percent_encode(bytes, NON_ALPHANUMERIC).to_string()).unwrap();
        assert_eq!((encoded.config.get_password(), &*encoded.to_string()), (Some(bytes), "db:7"));
        if let Ok(raw) = with(&text.replace('?', "%3F")) {
            assert_eq!(raw.to_string(), "db:7");
        }
    }
}
