//! Every WIT value type, to a real component and back.

use serde_json::{Value, json};

use crate::harness::{Witmoot, assert_mentions};

fn everything() -> Value {
    json!({
        "yesNo": true,
        "small": [255, 65535, 4294967295u32, -128, -32768, -2147483648],
        "wide": [9007199254740991u64, "18446744073709551615", "-9007199254740992"],
        "floats": [0.1, 1e300, "-Infinity"],
        "letter": "😀",
        "text": "nul\0 \"quoted\" 天",
        "itemId": "7",
        "bytes": "AP8Q",
        "moods": ["calm", "very-cross"],
        "marks": {"isNew": false, "isUrgent": true},
        "figures": [{"tag": "dot"}, {"tag": "line", "val": 2.5}, {"tag": "box-of", "val": [1, 2]}],
        "maybe": null,
        "twice": [null, {"tag": "some", "val": null}, {"tag": "some", "val": 3}],
        "outcomes": [{"tag": "ok", "val": 1}, {"tag": "err", "val": "no"}],
        "free": {"Any_Key": [1, {"b": null}]},
    })
}

/// `everything`, with one field replaced by a member written out as JSON text.
fn with(field: &str, member: &str) -> String {
    let mut rest = everything();
    rest.as_object_mut().unwrap().remove(field);
    let comma = if member.is_empty() { "" } else { "," };
    format!("{{{member}{comma}{}", &rest.to_string()[1..])
}

#[test]
fn every_type_comes_back_as_it_went() {
    let witmoot = Witmoot::new().with_guest("probe", "");
    assert_eq!(witmoot.json(&["call", "probe.values.echo", &everything().to_string()]), everything());
    assert_eq!(witmoot.result(&format!("await tb.probe.values.echo({})", everything())), everything());

    let untouched = r#"{"z": 12345678901234567890123, "a": 1.10}"#;
    assert_mentions(
        &witmoot.ok(&["call", "probe.values.echo", &with("free", &format!("\"free\":{untouched}"))]),
        &[untouched],
    );
}

#[test]
fn what_has_one_meaning_is_forgiven() {
    let witmoot = Witmoot::new().with_guest("probe", "");
    for (field, member, expected) in [
        ("yesNo", r#""YES_NO": false"#, json!(false)),
        ("itemId", r#""item-id": 7"#, json!("7")),
        ("moods", r#""moods": ["VeryCross", "very_cross"]"#, json!(["very-cross", "very-cross"])),
        ("marks", r#""marks": ["is_new"]"#, json!({"isNew": true, "isUrgent": false})),
        ("figures", r#""figures": ["Dot"]"#, json!([{"tag": "dot"}])),
        ("maybe", "", json!(null)),
        ("maybe", r#""maybe": 3.0"#, json!(3)),
        ("wide", r#""wide": ["1", 18446744073709551615, -2]"#, json!([1, "18446744073709551615", -2])),
        ("bytes", r#""bytes": [104, 105]"#, json!("aGk=")),
        ("bytes", r#""bytes": "aGk""#, json!("aGk=")),
        ("text", r#""text": "cut \ud83d here""#, json!("cut \u{FFFD} here")),
    ] {
        assert_eq!(witmoot.json(&["call", "probe.values.echo", &with(field, member)])[field], expected, "{member}");
    }
}

#[test]
fn a_wrong_argument_is_named_with_the_signature() {
    let witmoot = Witmoot::new().with_guest("probe", "");
    for (field, member, expected) in [
        ("letter", r#""leter": "a""#, "`leter` is not a known field (the nearest is `letter`)"),
        ("letter", "", "`letter` is missing"),
        ("letter", r#""letter": "ab""#, "`letter` must be one character"),
        ("text", r#""text": 7"#, "`text` must be a string, not 7"),
        ("text", r#""text": [104]"#, "`text` must be a string, not [104]"),
        ("none", r#""yes_no": false"#, "`yesNo` is given twice"),
        ("itemId", r#""itemId": 1.5"#, "a string or a whole number"),
        ("maybe", r#""maybe": 256"#, "`maybe` must be a whole number from 0 to 255, not 256"),
        ("wide", r#""wide": [1e19, 0, 0]"#, "`wide[0]` must be a whole number"),
        ("wide", r#""wide": [1]"#, "`wide` must be ["),
        ("floats", r#""floats": [1e39, 0, 0]"#, "`floats[0]` must be a number"),
        ("bytes", r#""bytes": "no!""#, "base64"),
        ("moods", r#""moods": ["calm", "glad"]"#, r#"`moods[1]` must be "calm" | "very-cross", not "glad""#),
        ("marks", r#""marks": {"isOld": true}"#, "`marks.isOld` is not a known field"),
        ("figures", r#""figures": [{"tag": "box-of", "val": [1, -1]}]"#, "`figures[0].val[1]` must be"),
    ] {
        let refusal = witmoot.refused(&["call", "probe.values.echo", &with(field, member)]);
        assert_mentions(&refusal, &["invalid-argument", expected, "probe.values.echo({ yesNo: boolean;"]);
    }
    assert_mentions(&witmoot.refused(&["call", "probe.values.echo", "[1]"]), &["must be one object"]);
    assert_mentions(&witmoot.refused(&["call", "probe.values.echo", "{text: 1}"]), &["not JSON"]);
}

#[test]
fn an_err_of_any_type_throws_with_a_code() {
    let thrown = Witmoot::new().with_guest("probe", "").result(
        r#"const caught = (call) => call.catch((e) => [e instanceof Error, e.operation, e.code, e.payload]);
        return Promise.all([
            tb.probe.values.failInWords({ words: "no" }),
            tb.probe.values.failInMood({ mood: "very-cross" }),
            tb.probe.values.failInFigure({ figure: { tag: "line", val: 2 } }),
            tb.probe.read({ actions: ["fail"] }),
        ].map(caught));"#,
    );
    let expected = json!([
        [true, "probe.values.failInWords", "failed", "no"],
        [true, "probe.values.failInMood", "very-cross", "very-cross"],
        [true, "probe.values.failInFigure", "line", {"tag": "line", "val": 2}],
        [true, "probe.read", "conflict", {"code": "conflict", "message": "told to fail"}],
    ]);
    assert_eq!(thrown, expected);
}

#[test]
fn doc_comments_reach_the_catalog() {
    let witmoot = Witmoot::new().with_guest("probe", "");
    let entry =
        &witmoot.json(&["search", "-e", "catalog.operations.find((o) => o.name == 'probe.values.echo')"])["result"];
    assert_eq!(entry["description"], "Returns what it was given.");
    assert_eq!(entry["inputSchema"]["properties"]["yesNo"], json!({"type": "boolean", "description": "Either way."}));
    assert_eq!(entry["outputSchema"]["properties"]["free"], json!({}));
    assert_eq!(
        (&entry["tags"], &entry["permissions"]),
        (&json!(["probe", "values"]), &json!({"collections": ["notes"]}))
    );
}
