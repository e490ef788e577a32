//! What the host reads from clients, their settings, registries, model providers and the files that it imports.
#![no_main]
#![allow(dead_code, reason = "the included files hold more than their parsers")]

extern crate self as rmcp;

#[path = "../../../host/distribution/src/digest.rs"]
mod digest;
#[path = "../../../host/cli/src/commands/board/setup/jsonc.rs"]
mod jsonc;
#[path = "../../../host/server/src/names.rs"]
mod names;
#[path = "../../../host/server/src/stdio/outline.rs"]
mod outline;
#[path = "../../../host/cli/src/commands/board/capture/pieces.rs"]
mod pieces;
#[path = "../../../host/distribution/src/oci/reference.rs"]
mod reference;
#[path = "../../../host/chat/src/stream.rs"]
mod stream;

use serde_json::{Value, json};
use witmoot_fuzz::{piece_size, texts};

use self::jsonc::Jsonc;
use self::outline::{Envelope, Outline};
use self::reference::Reference;

witmoot_fuzz::targets! { stdio_outline => outline, jsonc => jsonc, oci_reference => reference, chat_stream => stream, long_text => long_text, session_id => http::session_id, imported_json => import::json }

/// Stands in for rmcp's.
mod model {
    #[derive(Debug, PartialEq, serde::Deserialize)]
    #[serde(untagged)]
    pub(crate) enum RequestId {
        Number(i64),
        Text(String),
    }
}

mod error {
    pub(crate) struct Setback;

    impl Setback {
        pub(crate) fn passing(_cause: String) -> Self {
            Self
        }
    }
}

/// However the line is cut, the outline has the id and the method that a full parse finds.
fn outline(bytes: &[u8]) {
    let mut outline = Outline::default();
    bytes.chunks(piece_size(bytes)).for_each(|piece| outline.extend(piece));
    let found = outline.envelope();
    if let Ok(whole) = serde_json::from_slice::<Envelope>(bytes) {
        assert_eq!((found.id, found.method), (whole.id, whole.method));
    }
}

/// An edit does to the value what it would do to plain JSON, and is refused only where the path has no object.
fn jsonc(bytes: &[u8]) {
    let [text, first, second] = texts(bytes);
    let Ok(mut file) = Jsonc::parse(&text) else { return };
    let (path, mut expected, new) = ([&*first, &*second], file.get(&[]).clone(), json!({"args": ["a"], "n": 1}));
    let parent = file.get(&path[..1]).clone();
    if let Some(items) = expected[&first].as_array_mut().filter(|items| items.first().is_some_and(|it| !it.is_null())) {
        items.remove(0);
        file.remove(&[&first, "0"]).unwrap();
        return assert_eq!(file.get(&[]), &expected);
    } else if !parent.is_object() && !parent.is_null() {
        return drop((file.set(&path, &new), file.remove(&path)));
    }
    if !file.get(&path).is_null() {
        let mut without = Jsonc::parse(&text).unwrap();
        without.remove(&path).unwrap();
        assert!(without.get(&path).is_null(), "{}", without.into_text());
    }
    file.set(&path, &new).unwrap();
    expected[&first][&second] = new;
    assert_eq!(file.get(&[]), &expected);
    file.remove(&path).unwrap();
    expected[&first].as_object_mut().unwrap().remove(&second);
    assert_eq!(file.get(&[]), &expected);
}

/// A reference reads back from its spelling, and its requests stay under its repository on its registry.
fn reference(bytes: &[u8]) {
    let [text] = texts(bytes);
    let Ok(reference) = Reference::parse(&text) else { return };
    let shown = reference.to_string();
    assert_eq!(Reference::parse(shown.strip_prefix("oci://").unwrap()).unwrap().to_string(), shown);
    let api = reference.api("https").unwrap();
    let rest = format!("{}/manifests/{}", reference.repository, reference.tag.as_deref().unwrap_or("latest"));
    assert!(api.path() == "/v2/" && api.username().is_empty());
    assert_eq!(api.join(&rest).unwrap().as_str(), format!("{api}{rest}"));
}

/// Where the network cuts a response changes nothing.
fn stream(bytes: &[u8]) {
    let read = |size: usize| -> Option<Vec<Value>> {
        let (mut stream, mut chunks) = (stream::Chunks::default(), Vec::new());
        for piece in bytes.chunks(size) {
            chunks.extend(stream.push(piece).ok()?);
        }
        Some([chunks, stream.finish()].concat())
    };
    assert_eq!(read(piece_size(bytes)), read(usize::MAX));
}

/// A long file reads the same in each encoding, wherever in the input its first piece ends.
fn long_text(bytes: &[u8]) {
    const PIECE_BYTES: usize = 256 << 10;
    let [end] = texts(bytes);
    let before = PIECE_BYTES - 2 * piece_size(bytes);
    let utf16 = |unit: fn(u16) -> [u8; 2]| -> Vec<u8> {
        [unit(b'['.into()).repeat(before / 2), end.encode_utf16().flat_map(unit).collect()].concat()
    };
    let utf8 = [&b"[".repeat(before), bytes].concat();
    for (file, padding) in
        [(utf8, before), (utf16(u16::to_le_bytes), before / 2), (utf16(u16::to_be_bytes), before / 2)]
    {
        let mut pieces = pieces::Pieces::new(&file[..]);
        let (first, second) = (pieces.read().unwrap(), pieces.read().unwrap());
        assert_eq!((first.0 + &second.0)[padding..], end);
    }
}

#[path = "../../../host/server/src/http"]
mod http {
    mod session;

    use self::session::Session;

    /// An id fits in a header, and gives the name that the same client would have on stdio.
    pub(super) fn session_id(bytes: &[u8]) {
        let text = String::from_utf8_lossy(bytes);
        Session::read(&text);
        let id = Session::mint(&text);
        assert!(id.len() < 400 && id.bytes().all(|byte| byte.is_ascii_graphic()));
        assert_eq!(Session::read(&id).unwrap().client_name, crate::names::usable_name(&text));
    }
}

#[path = "../../../host/cli/src/commands/import"]
mod import {
    mod surrogates;

    use serde::de::IgnoredAny;
    use serde_json::Value;

    /// Mending leaves good JSON as it is, and makes JSON that JavaScript wrote fit for Rust's strings.
    pub(super) fn json(bytes: &[u8]) {
        let text = String::from_utf8_lossy(bytes);
        let mut mended = text.to_string();
        let has_changed = surrogates::mend_surrogates(&mut mended);
        assert_eq!(has_changed, mended != text);
        assert!(!has_changed || serde_json::from_str::<Value>(&text).is_err());
        if text.starts_with('"') && serde_json::from_str::<IgnoredAny>(&text).is_ok() {
            serde_json::from_str::<String>(&mended).unwrap();
        }
    }
}
