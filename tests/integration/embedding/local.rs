//! The real models, in process.

use serde_json::{Value, json};

use super::{ranker, script};
use crate::harness::repository;
use crate::models::{ENGLISH, MULTILINGUAL};

fn agrees_with_the_reference(model: &str) {
    let reference = std::fs::read(repository().join("tests/fixtures/embeddings/reference.json")).unwrap();
    let reference: Value = serde_json::from_slice(&reference).unwrap();
    let expected: Vec<Vec<f64>> = serde_json::from_value(reference[model].clone()).unwrap();
    // Together, and then the first alone, which takes another path. A space at its end keeps it out of the cache.
    let found = ranker().with_model(model).result(&format!(
        "const texts = {};
         const all = [...await tb.ranker.embed({{ texts }}), ...await tb.ranker.embed({{ texts: [texts[0] + ' '] }})];
         return all.map((vector) => vector.map((value) => Math.round(value * 1e6)))",
        reference["texts"]
    ));
    let found: Vec<Vec<f64>> = serde_json::from_value(found).unwrap();
    assert_eq!(found.len(), expected.len() + 1);
    for (place, (found, expected)) in found.iter().zip(expected.iter().cycle()).enumerate() {
        assert_eq!(found.len(), expected.len());
        let error =
            found.iter().zip(expected).map(|(found, expected)| (found / 1e6 - expected).abs()).fold(0.0, f64::max);
        assert!(error < 2e-5, "text {place} is out by {error}");
    }
}

#[test]
fn english_vectors_are_those_of_sentence_transformers() {
    agrees_with_the_reference(ENGLISH);
}

#[test]
fn multilingual_vectors_are_those_of_sentence_transformers() {
    agrees_with_the_reference(MULTILINGUAL);
}

#[test]
fn a_paraphrase_finds_its_record_among_those_of_the_filter() {
    let witmoot = ranker().with_model(ENGLISH);
    witmoot.result(&script(
        "await put([['car', 'My automobile will not start', 'ann'], ['tea', 'She prefers green tea', 'ann'],
            ['bank', 'Interest rates rose', 'ann'], ['blank', ' ', 'ann'], ['other', 'The car is broken', 'bob']])",
    ));
    let ranking = witmoot.result(&script("return meaning('The car is broken', [['ann']])"));
    assert_eq!((&ranking["hits"][0]["key"], &ranking["pending"]), (&json!("car"), &json!(0)));
    assert_eq!(ranking["model"], format!("sentence-transformers/{ENGLISH}"));

    let scores: Vec<f64> =
        ranking["hits"].as_array().unwrap().iter().map(|hit| hit["score"].as_f64().unwrap()).collect();
    let exact = witmoot.result(
        "const [a, b] = await tb.ranker.embed({ texts: ['The car is broken', 'My automobile will not start'] });
         return a.reduce((sum, value, at) => sum + value * b[at], 0)",
    );
    let mean = scores.iter().sum::<f64>() / 3.0;
    let deviation = (scores.iter().map(|score| (score - mean).powi(2)).sum::<f64>() / 3.0).sqrt();
    assert_eq!(scores.len(), 3);
    for (found, expected) in [(&exact, scores[0]), (&ranking["mean"], mean), (&ranking["deviation"], deviation)] {
        assert!((found.as_f64().unwrap() - expected).abs() < 0.003, "{found} is not {expected}");
    }
}
