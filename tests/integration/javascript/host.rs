//! What a JavaScript plugin has of its host, and what each call starts with.

use serde_json::json;

use super::Kit;
use crate::harness::assert_mentions;

#[test]
fn keeps_queries_and_searches_a_collection() {
    let kit = Kit::new();
    kit.result(
        "write",
        "for (let rank = 0; rank < 60; rank++) {
            const text = rank === 7 ? 'running foxes' : 'dog';
            collection('notes').put(`n${rank}`, { owner: rank % 2 ? 'odd' : 'even', rank, text });
        }
        ledger.summarize('Wrote sixty notes')",
    );
    assert_mentions(&kit.0.ok(&["timeline"]), &["Wrote sixty notes"]);
    let found = kit.result(
        "write",
        "const all = collection('notes'), odd = { index: 'by-rank', equals: 'odd' };
        const ranks = (records) => Array.from(records, (record) => record.value.rank);
        const page = all.query({ ...odd, min: 10, descending: true, limit: 2 });
        const next = all.query({ ...odd, min: 10, descending: true, limit: 2, after: page.next });
        return [all.get('n3'), all.get('none'), all.record('n3').redacted, ranks(page.records), ranks(next.records),
            ranks(all.scan(odd)).length, ranks(all.scan({ ...odd, offset: 1, limit: 20 })).at(-1),
            all.count({ prefix: 'n1' }), ranks(all.search('fox')), all.delete('n3'), all.delete('n3'), all.count()]",
    );
    let third = json!({"owner": "odd", "rank": 3, "text": "dog"});
    assert_eq!(found, json!([third, null, false, [59, 57], [55, 53], 30, 41, 11, [7], true, false, 59]));
    assert_mentions(&kit.failure("write", "collection('notes').count({ idnex: 'by-rank' })").1, &["`idnex`"]);
    assert_mentions(&kit.failure("write", "collection('others').get('k')").1, &["others"]);
}

#[test]
fn a_throw_undoes_the_calls_writes() {
    let kit = Kit::new();
    for operation in ["write", "infallible"] {
        kit.failure(operation, "collection('notes').put('k', {}); await null; throw new Error('no')");
    }
    assert_eq!(kit.result("write", "return collection('notes').count()"), 0);
}

#[test]
fn has_its_settings_caller_and_log() {
    let kit = Kit::new();
    let code = "console.log('one', { a: 1 }); log.warn('two');
        return [settings.get('greeting'), settings.get('other'), caller.current().role, limits.pages]";
    let reply = kit.0.reply(&format!("tb.kit.write({})", json!({ "code": code })));
    assert_eq!(reply["result"], json!(["hello", null, "agent", 3]));
    assert_mentions(&reply["logs"].to_string(), &["[kit] one { a: 1 }", "[kit] two"]);
}

#[test]
fn calls_other_plugins_by_import_and_by_name() {
    let kit = Kit::new();
    assert_eq!(kit.result("write", "return notes.save({ key: 'k', text: 'four' }).length"), 4);
    let by_name = "return catalog.call('probe.notes.save', { key: 'k', text: 'four' }).length";
    assert_eq!(kit.result("write", by_name), 4);
    let caught = "try { values.failInMood('very-cross') } catch (e) { return [e instanceof PluginError, e.code] }";
    assert_eq!(kit.result("write", caught), json!([true, "very-cross"]));

    let unpermitted = Kit::permitted("");
    assert_eq!(unpermitted.failure("write", by_name).0, "denied");
}

#[test]
fn can_import_any_interface_of_the_host_but_use_only_what_it_is_permitted() {
    let kit = Kit::new();
    for code in [
        "command.run({ program: 'true', arguments: [], environment: [], input: '', maxOutput: 10 })",
        "model.ask({ prompt: 'hello', maxTokens: 1 })",
    ] {
        assert_eq!(kit.failure("wait", code).0, "denied", "{code}");
    }
}

#[test]
fn reads_only_the_secrets_that_it_was_granted() {
    let kit = Kit::permitted("secrets = [\"MINE\"]");
    for name in ["MINE", "OTHER"] {
        assert!(kit.0.run_with_input(&["secret", "set", name], b"open-sesame-1234").succeeded);
    }
    assert_eq!(kit.result("wait", "return secrets.get('MINE') === ['open', 'sesame', 1234].join('-')"), true);
    assert_eq!(kit.failure("wait", "secrets.get('OTHER')").0, "denied");
}

#[test]
fn what_the_host_hands_over_is_freed() {
    let kit = Kit::new();
    kit.result("write", "collection('notes').put('k', { filler: 'x'.repeat(200_000) })");
    let kit = Kit(kit.0.with("WITMOOT_LIMIT_MEMORY", "32MiB"));
    let code = "let total = 0; for (let i = 0; i < 300; i++) total += collection('notes').get('k').filler.length; \
                return total";
    assert_eq!(kit.result("wait", code), 60_000_000);
    assert_mentions(&kit.failure("wait", "new Uint8Array(40 << 20)").1, &["`memory`"]);
}

#[test]
fn each_call_starts_from_the_build_with_its_own_randomness_and_clock() {
    let code = "await new Promise((wake) => setTimeout(wake, 5));
        return [state.calls++, state.ready, state.drawn, Math.random(), crypto.randomUUID(), performance.timeOrigin,
            performance.timeOrigin > state.builtAt]";
    let call = format!("await tb.kit.wait({})", json!({ "code": code }));
    let calls = Kit::new().0.result(&format!("[{call}, {call}]"));
    for call in calls.as_array().unwrap() {
        assert_eq!(json!([call[0], call[1], call[2], call[6]]), json!([0, true, calls[0][2], true]));
    }
    for renewed in 3..=5 {
        assert_ne!(calls[0][renewed], calls[1][renewed]);
    }
}
