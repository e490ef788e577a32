//! Every WIT value type, into JavaScript and out of it, and what becomes of a throw.

use serde_json::{Value, json};

use super::Kit;
use crate::harness::assert_mentions;

fn everything() -> Value {
    json!({
        "yesNo": true,
        "small": [255, 65535, 4294967295u32, -128, -32768, -2147483648],
        "wide": [9007199254740991u64, "18446744073709551615", "-9007199254740992"],
        "floats": [0.1, 1e300, "-Infinity"],
        "letter": "😀",
        "text": "\u{feff}nul\0 \"quoted\" 天",
        "itemId": "",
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

#[test]
fn every_type_looks_to_the_plugin_as_it_does_to_its_caller() {
    let echoed = Kit::new().0.json(&["call", "kit.mirror.echo", &everything().to_string()]);
    assert_eq!(echoed[0], everything());
    assert_eq!(serde_json::from_str::<Value>(echoed[1].as_str().unwrap()).unwrap(), everything());
}

#[test]
fn every_type_crosses_to_a_rust_plugin_and_back() {
    let kit = Kit::new();
    let code = format!("const echoed = values.echo({}); echoed.floats[2] += ''; return echoed", everything());
    assert_eq!(kit.result("write", &code), everything());

    let native = "bytes: Uint8Array.of(104, 105), wide: [1n, 2n ** 63n, -1], moods: new Set(['very_cross']), \
                  marks: ['isNew'], figures: ['dot'], maybe: undefined, text: '\\ud83d'";
    let echoed = kit.result("write", &format!("return values.echo({{ ...{}, {native} }})", everything()));
    let found = ["bytes", "wide", "moods", "marks", "figures", "maybe", "text"].map(|field| echoed[field].clone());
    let (wide, marks) = (json!([1, "9223372036854775808", -1]), json!({"isNew": true, "isUrgent": false}));
    assert_eq!(json!(found), json!(["aGk=", wide, ["very-cross"], marks, [{"tag": "dot"}], null, "\u{fffd}"]));
}

#[test]
fn values_in_registers_come_back_as_they_went() {
    let cases = json!([
        {"tag": "nothing"},
        {"tag": "tiny", "val": -5},
        {"tag": "float", "val": -0.3},
        {"tag": "double", "val": 1e-300},
        {"tag": "wide", "val": "-9223372036854775808"},
        {"tag": "words", "val": "天气"},
        {"tag": "pair", "val": [1.5, "18446744073709551615"]},
    ]);
    let found = Kit::new().0.result(&format!(
        "const {{ flat }} = tb.kit;
        const mixed = await Promise.all({cases}.map((a) => flat.mix({{ a, b: a, c: -300, d: true, e: 'é' }})));
        const bits = await flat.bits({{ value: ['a', 'q', 'af'] }});
        return [mixed, await flat.tiny({{ value: -128 }}), await flat.wide({{ value: '18446744073709551615' }}),
            await flat.float({{ value: 0.1 }}), await flat.single({{ only: -2.5 }}),
            Object.keys(bits).filter((name) => bits[name]), await flat.blank(), await flat.delete()];"
    ));
    let mixed: Vec<_> = cases.as_array().unwrap().iter().map(|case| json!([case, case, -300, true, "é"])).collect();
    let blank = json!({"constructor": null, "toString": null});
    assert_eq!(found, json!([mixed, -128, "18446744073709551615", 0.1, {"only": -2.5}, ["a", "q", "af"], blank, null]));
}

#[test]
fn a_wrong_value_is_named_by_its_path() {
    let kit = Kit::new();
    for (code, expected) in [
        ("return { items: [['a', 1], ['b', 256]] }", "`items[1][1]` must be a whole number from 0 to 255, not 256"),
        ("return { items: [[7, 1]] }", "`items[0][0]` must be a string, not 7"),
        ("return { items: Promise.resolve([]) }", "`items` must be an array, not a promise; await it"),
        ("return {}", "`items` must be an array, not undefined"),
        ("return", "`shelve` returned a wrong value: the value must be an object, not undefined"),
        ("settings.get(5)", "`settings.get` was given a wrong value: `name` must be a string, not 5"),
        ("const a = {}; a.a = a; collection('notes').put('k', a)", "`body` must be JSON, with no cycle"),
    ] {
        let (found, message, _) = kit.failure("shelve", code);
        assert_eq!(found, "internal", "{code}");
        assert_mentions(&message, &[expected]);
    }
}

#[test]
fn a_throw_becomes_an_err_of_any_type() {
    let kit = Kit::new();
    let gone = json!({"code": "not-found", "message": "gone"});
    let line = json!({"tag": "line", "val": 2.0});
    for (operation, code, expected, payload) in [
        ("write", "throw new PluginError('not-found', 'gone')", "not-found", &gone),
        ("write", "await null; throw Object.assign(new Error('gone'), { code: 'not-found' })", "not-found", &gone),
        ("write", "throw { code: 'not-found', message: 'gone' }", "not-found", &gone),
        ("mirror.failInWords", "throw 'gone'", "failed", &json!("gone")),
        ("mirror.failInWords", "throw new PluginError('not-found', 'gone')", "failed", &json!("gone")),
        ("mirror.failInMood", "throw new PluginError('very-cross', 'grr')", "very-cross", &json!("very-cross")),
        ("mirror.failInFigure", "throw new PluginError('x', '', { payload: { tag: 'line', val: 2 } })", "line", &line),
    ] {
        let (found, _, value) = kit.failure(operation, code);
        assert_eq!(found, expected, "{code}");
        assert_eq!(value.to_string().replace("2.0", "2"), payload.to_string().replace("2.0", "2"), "{code}");
    }
}

#[test]
fn a_fault_names_the_authors_file_and_line() {
    let kit = Kit::new();
    let place = "(lib/faults.js:4, called from lib/faults.js:9";
    for (operation, code, expected, words) in [
        ("write", "faults.property()", "internal", &["TypeError", "'field'", place][..]),
        ("write", "await faults.destructure()", "internal", &["TypeError", "(lib/faults.js:14"]),
        ("infallible", "faults.property()", "crashed", &["TypeError", place]),
        ("mirror.failInMood", "faults.property()", "crashed", &["TypeError", place]),
        ("infallible", "throw new PluginError('not-found', 'gone')", "crashed", &["gone [not-found]"]),
        ("write", "faults.destructure(); return 1", "internal", &["was not handled", "lib/faults.js:14"]),
        ("write", "await new Promise(() => {})", "internal", &["nothing is left to settle"]),
        ("write", "const f = () => f() + 1; f()", "internal", &["Maximum call stack size exceeded"]),
        ("write", "await load('./lib/other.js')", "internal", &["import it at the top level"]),
    ] {
        let (found, message, _) = kit.failure(operation, code);
        assert_eq!(found, expected, "{code}: {message}");
        assert_mentions(&message, words);
    }
}
