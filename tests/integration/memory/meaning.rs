use serde_json::json;

use super::run;
use crate::harness::{Witmoot, assert_mentions};
use crate::models::{ENGLISH, MULTILINGUAL};

/// Ann stores the facts. Ben, in another process, asks for the first in words that it does not have.
fn assert_recalled_from_paraphrase(witmoot: &Witmoot, facts: [&str; 3], paraphrase: &str) {
    let key = json!({ "user": "u" });
    let items = json!({ "items": facts.map(|value| json!({ "key": key, "value": value })) }).to_string();
    let id = &witmoot.json(&["call", "memory.storeMany", &items, "--as", "ann"])["ids"][0];
    let request = json!({ "key": key, "query": paraphrase }).to_string();
    let recall = || witmoot.json(&["call", "memory.recall", &request, "--as", "ben", "--timeout", "5m"]);

    let recalled = recall();
    let best = &recalled["memories"][0];
    assert_eq!((&best["id"], &best["why"]["words"], &recalled["note"]), (id, &json!([]), &json!(null)), "{recalled}");
    assert!(best["score"].as_f64().unwrap() > 0.3, "{recalled}");

    witmoot.ok(&["call", "memory.invalidate", &json!({ "id": id }).to_string()]);
    let brief = json!({ "key": key, "value": facts[0], "ttlSeconds": 0.001 }).to_string();
    witmoot.ok(&["call", "memory.store", &brief]);
    assert!(!recall().to_string().contains(facts[0]));
}

#[test]
fn a_paraphrase_recalls_in_english_and_an_unrelated_question_scores_low() {
    let witmoot = Witmoot::new().with_model(ENGLISH);
    let facts = ["My puppy fell ill on Monday", "Invoices go out monthly", "The build server runs Debian"];
    assert_recalled_from_paraphrase(&witmoot, facts, "Which dog was sick?");
    assert_eq!(
        run(&witmoot, r#"return recalled("How do volcanoes form?", { key: { user: "u" }, minScore: 0.2 })"#),
        json!([])
    );
}

#[test]
fn a_paraphrase_recalls_in_chinese() {
    let witmoot = Witmoot::new().with_model(MULTILINGUAL);
    assert_recalled_from_paraphrase(&witmoot, ["小狗生病了", "发票每月寄出", "服务器运行正常"], "宠物犬身体不舒服");
}

#[test]
fn a_failing_model_loses_no_memory() {
    // It serves only chat, so it answers a request for embeddings with 404.
    let endpoint = crate::model_server::ModelServer::replying([crate::model_server::Reply::text("unused")]);
    let witmoot = Witmoot::new().with("WITMOOT_EMBED_URL", &endpoint.url).with("WITMOOT_EMBED_MODEL", "broken");
    let recalled = run(&witmoot, r#"await keep("The key is under the mat"); return M.recall({ query: "key" })"#);
    assert_eq!(recalled["memories"][0]["value"], "The key is under the mat");
    assert_mentions(recalled["note"].as_str().unwrap(), &["text alone", "answered 404", "no such path"]);
}

#[test]
fn a_chinese_query_goes_by_words_and_names_the_model_that_could_read_it() {
    let script = r#"
        await keepAll(["我喜欢吃面条", "汽车坏了"]);
        const found = await M.recall({ query: "车辆故障" });
        return [values(found).includes("我喜欢吃面条"), found.model, found.note];"#;
    for witmoot in [Witmoot::new(), Witmoot::new().with_model(ENGLISH)] {
        let result = run(&witmoot, script);
        assert_eq!((&result[0], &result[1]), (&json!(false), &json!(null)), "{result}");
        assert_mentions(result[2].as_str().unwrap(), &["text alone", MULTILINGUAL]);
    }
}

#[test]
fn a_model_pads_no_recall_with_noise_unless_asked() {
    let witmoot = Witmoot::new().with_model(ENGLISH);
    run(&witmoot, r#"await keepAll(["My puppy fell ill", "Invoices go out monthly", "The build server runs Debian"])"#);
    let scores = |request: &str| -> Vec<f64> {
        let recalled = witmoot.json(&["call", "memory.recall", request, "--timeout", "5m"]);
        recalled["memories"].as_array().unwrap().iter().map(|hit| hit["score"].as_f64().unwrap()).collect()
    };
    let all = scores(r#"{"query": "Which dog was sick?", "minScore": 0}"#);
    let worthwhile = all.iter().filter(|score| **score >= 0.02).count();
    assert!(0 < worthwhile && worthwhile < all.len(), "{all:?}");
    assert_eq!(scores(r#"{"query": "Which dog was sick?"}"#).len(), worthwhile);
}
