//! What a plugin has of its host besides files and HTTP, each with its denial. The plugin is `kit`.

mod ledger;
mod scripts;
mod shared;

use serde_json::json;

use crate::harness::assert_mentions;
use crate::javascript::Kit;

const WAITS: &str = "`kind = \"waits\"`";

#[test]
fn the_preset_persona_is_the_one_that_witmoot_was_started_with() {
    let mut kit = Kit::new();
    let preset = |kit: &Kit| kit.result("read", "return caller.presetPersona()");
    assert_eq!(preset(&kit), json!(null));
    kit.0 = kit.0.with("THOUGHTBOX_AGENT_NAME", "Ada");
    assert_eq!(preset(&kit), json!({"id": null, "name": "Ada"}));
    kit.0 = kit.0.with("THOUGHTBOX_AGENT_ID", "a-1");
    assert_eq!(preset(&kit), json!({"id": "a-1", "name": "Ada"}));
    assert_eq!(kit.result_with(&["--as", "bob"], "read", "return caller.current().identity"), "bob");
}

#[test]
fn a_secret_stays_masked_in_an_inner_script_a_persona_and_the_shared_store() {
    let kit = Kit::permitted("catalog = true\nshared = true\nsecrets = [\"TOKEN\"]");
    assert!(kit.0.run_with_input(&["secret", "set", "TOKEN"], b"open-sesame").succeeded);
    let logged = "const { lines } = scripts.run({ tag: 'script', val: `console.log('${secrets.get('TOKEN')}')` });
        return [...lines[0].text].join(' ')";
    assert_eq!(kit.result("wait", logged), "[ s e c r e t ]");

    kit.result("write", "collection('notes').put('k', {}); ledger.setPersona(secrets.get('TOKEN'))");
    assert_eq!(kit.0.timeline()[0]["persona"], "[secret]");

    let stored = "shared.call('kit.write', { code: `collection('notes').put('k', { a: '${secrets.get('TOKEN')}' })` })";
    assert_mentions(&kit.failure("wait", stored).1, &["holds a secret"]);
}
