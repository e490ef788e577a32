//! Any value of any WIT type goes from a script to a component, and comes back the same.

use base64::Engine;
use proptest::collection::{btree_map, vec};
use proptest::option;
use proptest::prelude::*;
use proptest::sample::select;
use serde_json::{Value, json};

use super::for_any;
use crate::harness::Witmoot;

/// Beyond JavaScript's safe integers, it is a string.
fn wide(number: impl Into<i128>) -> Value {
    let number = number.into();
    if number.abs() < 1 << 53 { json!(number as i64) } else { json!(number.to_string()) }
}

fn unsigned() -> impl Strategy<Value = u64> {
    prop_oneof![(any::<u64>(), 0..64).prop_map(|(number, shift)| number >> shift), (1u64 << 53) - 2..(1 << 53) + 2]
}

/// Its shortest spelling, which for an `f32` is not that of the same `f64`.
fn float(number: impl Into<f64> + serde::Serialize + Copy) -> Value {
    match number.into() {
        f64::INFINITY => json!("Infinity"),
        f64::NEG_INFINITY => json!("-Infinity"),
        wide if wide.is_nan() => json!("NaN"),
        _ => serde_json::from_str(&serde_json::to_string(&number).unwrap()).unwrap(),
    }
}

fn text() -> impl Strategy<Value = String> {
    vec(any::<char>(), 0..12).prop_map(String::from_iter)
}

fn free() -> impl Strategy<Value = Value> {
    let key = prop_oneof![text(), select(vec!["__proto__", "toJSON", "tag", "0"]).prop_map(String::from)];
    let leaf = prop_oneof![
        Just(Value::Null),
        any::<bool>().prop_map(Value::from),
        any::<i32>().prop_map(Value::from),
        text().prop_map(Value::from),
    ]
    .boxed();
    let key = key.boxed();
    leaf.prop_recursive(3, 12, 4, move |inner| {
        prop_oneof![
            vec(inner.clone(), 0..4).prop_map(Value::from),
            btree_map(key.clone(), inner, 0..4).prop_map(Value::from_iter),
        ]
    })
}

/// The probe's record of every type.
fn everything() -> impl Strategy<Value = Value> {
    let tagged = |tag: &str, val: Value| json!({"tag": tag, "val": val});
    let figure = prop_oneof![
        Just(json!({"tag": "dot"})),
        prop::num::f32::ANY.prop_map(move |length| tagged("line", float(length))),
        any::<(u8, u8)>().prop_map(move |sides| tagged("box-of", json!(sides))),
    ];
    let twice = option::of(any::<Option<u8>>().prop_map(move |inner| tagged("some", json!(inner))));
    let outcome = prop_oneof![
        any::<u8>().prop_map(move |ok| tagged("ok", json!(ok))),
        text().prop_map(move |err| tagged("err", json!(err))),
    ];
    let floats = (prop::num::f32::ANY, prop::num::f64::ANY, prop::num::f64::NORMAL);
    let fields: Vec<(&str, BoxedStrategy<Value>)> = vec![
        ("yesNo", of(any::<bool>())),
        ("small", of(any::<(u8, u16, u32, i8, i16, i32)>())),
        ("wide", of((unsigned(), unsigned(), unsigned()).prop_map(|(a, b, c)| [wide(a), wide(b), wide(!c as i64)]))),
        ("floats", of(floats.prop_map(|(a, b, c)| [float(a), float(b), float(c)]))),
        ("letter", of(any::<char>())),
        ("text", of(text())),
        ("itemId", of(text())),
        ("bytes", of(vec(any::<u8>(), 0..9).prop_map(|bytes| base64::engine::general_purpose::STANDARD.encode(bytes)))),
        ("moods", of(vec(select(vec!["calm", "very-cross"]), 0..3))),
        ("marks", of(any::<(bool, bool)>().prop_map(|(new, urgent)| json!({"isNew": new, "isUrgent": urgent})))),
        ("figures", of(vec(figure, 0..4))),
        ("maybe", of(any::<Option<u8>>())),
        ("twice", of(vec(twice, 0..4))),
        ("outcomes", of(vec(outcome, 0..4))),
        ("free", of(free())),
    ];
    let (names, values): (Vec<_>, Vec<_>) = fields.into_iter().unzip();
    values.prop_map(move |values| names.iter().copied().zip(values).collect())
}

fn of<S: Strategy<Value: serde::Serialize> + 'static>(values: S) -> BoxedStrategy<Value> {
    values.prop_map(|value| json!(value)).boxed()
}

/// JavaScript has one kind of number, and writes `1.0` as `1`.
fn as_in_javascript(value: &Value) -> Value {
    match value {
        Value::Number(number) => json!(number.as_f64()),
        Value::Array(items) => items.iter().map(as_in_javascript).collect(),
        Value::Object(fields) => fields.iter().map(|(name, field)| (name.clone(), as_in_javascript(field))).collect(),
        other => other.clone(),
    }
}

#[test]
fn any_value_comes_back_as_it_went() {
    let witmoot = Witmoot::new().with_guest("probe", "").with("WITMOOT_LIMIT_RESULT", "1000000");
    for_any(20, vec(everything(), 1..50), |values| {
        let given = json!(json!(values).to_string());
        let echoed = witmoot.result(&format!("Promise.all(JSON.parse({given}).map((it) => tb.probe.values.echo(it)))"));
        for (place, value) in values.iter().enumerate() {
            assert_eq!(as_in_javascript(&echoed[place]), as_in_javascript(value));
        }
    });
}
