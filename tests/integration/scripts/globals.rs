//! Results, `console`, timers and the web's globals.

use serde_json::json;

use super::{check_errors, check_results, run};

#[test]
fn results_keep_what_json_would_drop() {
    check_results([
        ("[undefined, NaN, () => 1]", json!([null, null, null])),
        ("2n ** 64n", json!("18446744073709551616")),
        ("new Map([['a', new Set([1])]])", json!({"a": [1]})),
        ("new Map([[1, 2]])", json!([[1, 2]])),
        ("Object.assign(new TypeError('no'), { code: 1 })", json!({"name": "TypeError", "message": "no", "code": 1})),
        (
            "[new Uint8Array([104, 105]), new Uint8Array([104, 105]).buffer, new Int16Array([-1])]",
            json!(["aGk=", "aGk=", [-1]]),
        ),
        (
            "[new Date(0), /a/g, new URL('http://a.test')]",
            json!(["1970-01-01T00:00:00.000Z", "/a/g", "http://a.test/"]),
        ),
        ("const a = { m: new Map() }; a.m.set('a', a); a", json!({"m": {"a": "[Circular]"}})),
        ("const a = { n: 1 }; [a, [a], a]", json!([{"n": 1}, [{"n": 1}], {"n": 1}])),
        ("[Promise.resolve(1)]", json!(["[Promise: not awaited]"])),
        ("['😀'.slice(0, 1), '\\\\ud83d', '😀\\0']", json!(["\u{fffd}", "\\ud83d", "😀\0"])),
    ]);
}

#[test]
fn console_prints_readably() {
    let cases = [
        ("'a', 1, null, undefined, 2n, Symbol('s'), -0", "a 1 null undefined 2n Symbol(s) -0"),
        ("{ a: [1, 'b'], 'c-d': { e: \"it's\\n\" } }", "{ a: [ 1, 'b' ], 'c-d': { e: \"it's\\n\" } }"),
        ("new Map([['a', new Set([1])]])", "Map(1) { 'a' => Set(1) { 1 } }"),
        ("((a) => (a.self = a))({})", "{ self: [Circular] }"),
        ("new (class Point { x = 1 })(), class A {}, function f() {}", "Point { x: 1 } [class A] [Function: f]"),
        ("Object.assign(new TypeError('no'), { code: 1 })", "TypeError: no { code: 1 }"),
        (
            "new Date(0), /a/, new Uint8Array(2), { get a() { throw 1 } }",
            "1970-01-01T00:00:00.000Z /a/ Uint8Array(2) [ 0, 0 ] { a: [Getter] }",
        ),
        ("[[[[[[[[1]]]]]]]]", "[ [ [ [ [ [ [ [Array] ] ] ] ] ] ] ]"),
        ("'%s has %d%% of %o', 'a', '5', ['b'], 'more'", "a has 5% of [ 'b' ] more"),
        ("'😀'.slice(0, 1)", "\u{fffd}"),
    ];
    let script: String = cases.iter().map(|(values, _)| format!("console.log({values});\n")).collect();
    assert_eq!(run(&script)["logs"], json!(cases.map(|(_, line)| line)));
}

#[test]
fn console_has_tables_groups_and_counters() {
    let reply =
        run("console.table([{ a: 1 }]); console.group('g'); console.count(); console.groupEnd(); console.count()");
    assert_eq!(reply["logs"], json!(["| (index) | a |\n| --- | --- |\n| 0 | 1 |", "g", "  default: 1", "default: 2"]));
}

#[test]
fn timers_fire_in_order_and_after_microtasks() {
    let order = "const seen = [];
        setTimeout((word) => { seen.push(word); queueMicrotask(() => seen.push('between')) }, 0, 'first');
        setTimeout(() => seen.push('second'));
        clearTimeout(setTimeout(() => seen.push('cleared')));
        queueMicrotask(() => seen.push('microtask'));
        await new Promise((resolve) => setTimeout(resolve, 5));
        seen";
    let interval = "let n = 0; new Promise((done) => { const id = setInterval(() => ++n == 3 && done(clearInterval(id) ?? n), 1) })";
    let elapsed =
        "const t = performance.now(); await new Promise((r) => setTimeout(r, 20)); performance.now() - t >= 20";
    check_results([
        (order, json!(["microtask", "first", "between", "second"])),
        (interval, json!(3)),
        (elapsed, json!(true)),
    ]);
}

#[test]
fn pending_timers_are_dropped_with_a_warning() {
    let reply = run("setTimeout(() => console.log('fired'), 3_600_000); return 1");
    assert_eq!(reply["result"], 1);
    assert_eq!(reply["logs"].as_array().map(Vec::len), Some(1));
    assert!(reply["logs"].to_string().contains("1 pending timer was dropped"), "{reply}");
}

#[test]
fn web_globals_work() {
    check_results([
        (
            "const a = { d: new Date(5), m: new Map([[1, [2]]]), b: new Uint8Array([3]) }; a.a = a;
             const c = structuredClone(a); a.m.get(1).pop(); a.b[0] = 0;
             [c !== a, c.a === c, c.d.getTime(), c.m.get(1), c.b[0]]",
            json!([true, true, 5, [2], 3]),
        ),
        ("[...new TextEncoder().encode('é批')]", json!([195, 169, 230, 137, 185])),
        ("new TextEncoder().encodeInto('é批', new Uint8Array(4))", json!({"read": 1, "written": 2})),
        ("new TextDecoder().decode(new Uint8Array([239, 187, 191, 104, 255]))", json!("h\u{fffd}")),
        (
            "const d = new TextDecoder();
             [...new TextEncoder().encode('a批😀')].map((b) => d.decode(Uint8Array.of(b), { stream: true })).join('')",
            json!("a批😀"),
        ),
        ("[btoa('hi'), atob('aGk=')]", json!(["aGk=", "hi"])),
        (
            "const u = new URL('../b c?x=1#h', 'https://Bücher.test:443/a/z'); u.searchParams.append('y', 'a b&'); u.port = '8';
             [u.href, u.origin, u.pathname]",
            json!(["https://xn--bcher-kva.test:8/b%20c?x=1&y=a+b%26#h", "https://xn--bcher-kva.test:8", "/b%20c"]),
        ),
        ("const u = new URL('http://a.test'), p = u.searchParams; u.search = 'k=1&k=2'; p.getAll('k')", json!(["1", "2"])),
        ("const p = new URLSearchParams({ b: 1, a: 2 }); p.set('b', 3); p.sort(); [`${p}`, [...p.keys()]]", json!(["a=2&b=3", ["a", "b"]])),
        ("/^[0-9a-f]{8}-[0-9a-f]{4}-4[0-9a-f]{3}-[89ab][0-9a-f]{3}-[0-9a-f]{12}$/.test(crypto.randomUUID())", json!(true)),
    ]);
    check_errors(&[
        ("structuredClone({ f() {} })", &["DataCloneError", "(line 1)"]),
        ("new URL('nowhere')", &["Invalid URL: nowhere (line 1)"]),
        ("new TextDecoder('utf-8', { fatal: true }).decode(Uint8Array.of(255))", &["not valid UTF-8"]),
        ("crypto.getRandomValues(new Float32Array(1))", &["integers"]),
    ]);
}

#[test]
fn nothing_random_or_timed_is_frozen_in_the_snapshot() {
    let source =
        "[Math.random(), crypto.randomUUID(), crypto.getRandomValues(new Uint8Array(16)), performance.timeOrigin]";
    let (first, second) = (run(source), run(source));
    for index in 0..4 {
        assert_ne!(first["result"][index], second["result"][index], "item {index}");
    }
}
