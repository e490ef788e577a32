//! JSON to and from WIT, what git prints, and the sandbox's paths.
#![no_main]
#![allow(dead_code, reason = "the included files hold more than their parsers")]

extern crate self as wasmtime;

#[path = "../../../../host/runtime/src/convert/mod.rs"]
mod convert;
mod stand_ins;

use std::path::{Component, Path};
use std::sync::LazyLock;

use serde_json::Value;
use witmoot_catalog::{Description, Manifest};
use witmoot_fuzz::texts;

use self::capability::wit::git::LineKind;
use self::stand_ins::{Failure, Limits, capability, component, failure, limits};

witmoot_fuzz::targets! { arguments => arguments, git_patch => git::patches, git_path => git::paths, git_listing => git::listings, sandbox_path => sandbox::paths }

/// Arguments that were read can be written, and then read back as the same values.
fn arguments(bytes: &[u8]) {
    static EVERY_TYPE: LazyLock<Description> = LazyLock::new(|| {
        let manifest = Manifest::parse("name = 'a'\nversion = '1.0.0'\ndescription = 'A.'").unwrap();
        Description::new(manifest, include_str!("../../../types.wit")).unwrap()
    });
    let ([json], function) = (texts(bytes), &EVERY_TYPE.operations[0].function);
    let values = match convert::arguments(function, &json) {
        Ok(values) => values,
        Err(message) => return assert!(message.len() < 2_000, "{message}"),
    };
    let limits = Limits { input: usize::MAX, output: usize::MAX };
    let as_call = convert::imported_call(function, &values, &limits).unwrap();
    let as_result = convert::outcome(function, values.first(), &limits).unwrap();
    for written in [as_call, as_result] {
        // As text, since NaN is not equal to itself.
        assert_eq!(format!("{:?}", convert::arguments(function, &written).unwrap()), format!("{values:?}"));
    }

    // What a person approves means what was asked, and has one spelling.
    let canonical = convert::canonical(function, &values, &limits).unwrap();
    let again = convert::arguments(function, &canonical).unwrap();
    assert_eq!(convert::canonical(function, &again, &limits).unwrap(), canonical);
    let meaning = |values| serde_json::from_str(&convert::imported_call(function, values, &limits).unwrap()).ok();
    assert_eq!(meaning(&again).map(with_floats), meaning(&values).map(with_floats));
}

fn with_floats(value: Value) -> Value {
    match value {
        Value::Number(number) => number.as_f64().into(),
        Value::Array(items) => items.into_iter().map(with_floats).collect(),
        Value::Object(fields) => fields.into_iter().map(|(name, field)| (name, with_floats(field))).collect(),
        other => other,
    }
}

#[path = "../../../../host/runtime/src/capability/git"]
mod git {
    mod listing;
    mod patch;
    mod paths;

    use super::*;

    fn unreadable(command: &str) -> Failure {
        Failure::new(failure::code::FAILED, command)
    }

    /// A path that is quoted as git does reads back, and no two paths have one spelling.
    pub(super) fn paths(bytes: &[u8]) {
        let quote = |byte: &u8| match byte {
            b'"' | b'\\' | b'\t' | b'\n' | b'\r' => byte.escape_ascii().to_string(),
            b' '..=b'~' => char::from(*byte).into(),
            _ => format!("\\{byte:03o}"),
        };
        assert_eq!(paths::unquote(&format!("\"{}\"", bytes.iter().map(quote).collect::<String>())), bytes);
        paths::unquote(&String::from_utf8_lossy(bytes));
        let spelt = paths::spell_path(bytes);
        assert!(spelt.as_bytes() == bytes || paths::spell_path(spelt.as_bytes()) != spelt);
    }

    /// A commit's subject cannot shift its other fields, nor a note's content the next note.
    pub(super) fn listings(bytes: &[u8]) {
        let text = String::from_utf8_lossy(bytes);
        let _ = (listing::commit(&text, |_| false), listing::origin(&text), listing::touches(&text));
        let mut rest = bytes;
        while listing::next_blob(&mut rest).is_some() {}

        let line = ["c", "t", "p q", "A", "a@b", "2030-01-01T00:00:00+00:00", "7", &text].join("\0");
        let (commit, tree) = listing::commit(&line, |_| false).unwrap();
        assert_eq!((&*commit.id, &*tree, commit.parents.len(), commit.committed_at), ("c", "t", 2, 7));
        let batch = [format!("{}\n", bytes.len()).as_bytes(), bytes, b"\n1\nz\n"].concat();
        let mut rest = &batch[..];
        assert_eq!([(); 3].map(|()| listing::next_blob(&mut rest)), [Some(bytes), Some(&b"z"[..]), None]);
    }

    /// Whatever a file holds, each of its lines is read as a line of that file, and of no other.
    pub(super) fn patches(bytes: &[u8]) {
        let pairs = ["a1 b1".to_owned(), "a2 b2".to_owned()];
        if let Ok(changes) = patch::parse(bytes, &pairs) {
            assert_eq!(changes.len(), pairs.len());
        }
        let lines: Vec<_> = bytes.split(|byte| *byte == b'\n').collect();
        let mut output =
            b"a1 b1\n:100644 100644 c d M\0f\0\0diff --git a/f b/f\nindex c..d 100644\n@@ -1 +1 @@\n".to_vec();
        for (sign, line) in [b"+", b"-", b" "].into_iter().cycle().zip(&lines) {
            output.extend([&sign[..], line, b"\n"].concat());
        }
        output.extend(b"a2 b2\n");
        let changes = patch::parse(&output, &pairs).unwrap();
        let kinds = [LineKind::Added, LineKind::Removed, LineKind::Context].into_iter().cycle().take(lines.len());
        assert!(changes[0][0].hunks.concat().iter().map(|line| line.kind).eq(kinds) && changes[1].is_empty());
    }
}

#[path = "../../../../host/runtime/src/sandbox"]
mod sandbox {
    mod path;

    use self::path::GuestPath;
    use super::*;

    #[derive(Clone, Copy)]
    enum Level {
        Strict,
        Relaxed,
        Unrestricted,
    }

    /// A path that is accepted has only plain names below its root, and holds only what its spelling starts.
    pub(super) fn paths(bytes: &[u8]) {
        let [Some(one), other] = texts(bytes).map(|text| GuestPath::parse(&text)) else { return };
        assert!(one.below.components().all(|part| matches!(part, Component::Normal(_))));
        assert!(Path::new("/root").join(&one.below).starts_with("/root"));
        assert_eq!(GuestPath::parse(&one.to_string()).as_ref(), Some(&one));
        if let Some(other) = other {
            assert_eq!(one.holds(&other), format!("{other}/").starts_with(&format!("{one}/")));
        }
    }
}
