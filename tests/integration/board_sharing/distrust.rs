//! Bundles that are damaged or odd, or that an agent brings.

use serde_json::{Value, json};

use super::*;
use crate::harness::assert_mentions;

/// An AI's attribution of the second commit and a person's approval of it, after `edit`.
fn pair(edit: impl FnOnce(&mut Value, &mut Value)) -> Value {
    let mut bundle = unsigned();
    let (mut attribution, mut review) = (bundle["attributions"][2].take(), bundle["reviews"][3].take());
    edit(&mut attribution, &mut review);
    (bundle["attributions"], bundle["reviews"]) = (json!([attribution]), json!([review]));
    bundle
}

fn as_agent(witmoot: &Witmoot, operation: &str, arguments: Value) -> Value {
    witmoot.json(&["call", "--role", "agent", &format!("board.bundle.{operation}"), &arguments.to_string()])
}

#[test]
fn a_damaged_bundle_imports_nothing() {
    let witmoot = machine();
    let mut later = unsigned();
    later["version"] = json!("octopus-blackboard/attribution-bundle@2");
    for (saved, fault) in [
        (String::new(), "empty"),
        (unsigned().to_string()[..300].to_owned(), "EOF"),
        ("[]".into(), "version"),
        (later.to_string(), "version"),
        (pair(|_, review| review["id"] = json!(7)).to_string(), "reviews[0] has no id"),
        (pair(|_, review| review["createdAt"] = json!("yesterday")).to_string(), "createdAt is not a time"),
        (pair(|attribution, _| attribution["commit"] = Value::Null).to_string(), "attributions[0] is damaged"),
    ] {
        witmoot.write("damaged.json", saved);
        assert_mentions(&witmoot.refused(&["board", "import", "damaged.json"]), &[fault]);
    }
    for bundle in [json!(null), json!("text"), later] {
        let arguments = json!({ "bundle": bundle }).to_string();
        assert_mentions(&witmoot.refused(&["call", "board.bundle.import", &arguments]), &["bundle"]);
    }
    assert_no_board(&witmoot);
}

#[test]
fn an_odd_approval_does_not_open_the_gate() {
    let witmoot = machine();
    let odd = [
        ("outcome", "APPROVED"),
        ("outcome", "lgtm"),
        ("reviewerType", "Human"),
        ("reviewerType", "person"),
        ("commit", &SECOND[..8]),
        ("commit", "HEAD"),
        ("commit", "--all"),
        ("createdAt", "9999-01-01T00:00:00.000Z"),
    ];
    for (id, (field, value)) in odd.into_iter().enumerate() {
        let bundle = pair(|_, review| (review["id"], review[field]) = (json!(id.to_string()), json!(value)));
        assert_mentions(&import(&witmoot, &bundle), &[&format!("review {id}: ")]);
        assert_eq!(held(&witmoot), [SECOND], "{field}: {value}");
    }
    assert_eq!(import(&witmoot, &pair(|_, review| review["createdAt"] = json!("2026-12-25T05:49:00Z"))), "");
    assert_eq!(held(&witmoot), [""; 0]);
}

#[test]
fn an_odd_attribution_or_rejection_still_shuts_it() {
    let (long, capitals) = ("长".repeat(900), SECOND.to_uppercase());
    for (field, value) in [
        ("actorType", "AI"),
        ("actorType", "Human"),
        ("commit", &SECOND[..7]),
        ("commit", &capitals),
        ("file", &long),
        ("actor", &long),
        ("hunk", "@@ -1 +1 @@"),
    ] {
        let witmoot = machine();
        let edit = |attribution: &mut Value, review: &mut Value| {
            (attribution[field], review["outcome"]) = (json!(value), json!("commented"));
        };
        import(&witmoot, &pair(edit));
        git(&witmoot, &["commit", "--quiet", "--amend", "--message", "reworded"]);
        assert_eq!(held(&witmoot), [git(&witmoot, &["rev-parse", "HEAD"])], "{field}: {value}");
    }
    for (field, value) in [("outcome", "Denied"), ("reviewerType", "HUMAN"), ("commit", &SECOND[..7])] {
        let (witmoot, mut bundle) = (machine(), pair(|_, _| ()));
        let mut rejection = bundle["reviews"][0].clone();
        (rejection["id"], rejection["outcome"]) = (json!("later"), json!("rejected"));
        (rejection["createdAt"], rejection[field]) = (json!("2026-12-25T01:49:00-04:00"), json!(value));
        bundle["reviews"].as_array_mut().unwrap().push(rejection);
        import(&witmoot, &bundle);
        assert_eq!(held(&witmoot), [SECOND], "{field}: {value}");
    }
}

#[test]
fn records_of_unknown_commits_are_kept_and_harm_nothing() {
    let witmoot = machine();
    for commit in ["f".repeat(40), "fffffff".into(), "HEAD".into(), "--output=x".into()] {
        let edit = |attribution: &mut Value, _: &mut Value| {
            (attribution["id"], attribution["commit"]) = (json!(commit), json!(commit));
        };
        import(&witmoot, &pair(edit));
    }
    assert_eq!(exported(&witmoot)["attributions"].as_array().unwrap().len(), 4);
    assert_eq!(held_by(&witmoot, json!({ "range": "main..HEAD", "requireAttribution": true })), [FIRST, SECOND]);
}

#[test]
fn credentials_in_a_url_are_left_out() {
    let (witmoot, mut bundle) = (machine(), unsigned());
    bundle["sessions"][0]["repository"] = json!("https://dev:s3cr3t/p@ss@example.invalid/demo.git?token=s3cr3t");
    bundle["sessions"][1]["repository"] = json!("git@example.invalid:demo.git");
    assert!(!import(&witmoot, &bundle).contains("s3cr3t"));
    let sessions = exported(&witmoot)["sessions"].take();
    assert_eq!(sessions[0]["repository"], "https://example.invalid/demo.git");
    assert_eq!(sessions[1]["repository"], "git@example.invalid:demo.git");
}

#[test]
fn an_agent_brings_in_no_human_review() {
    let signed = read_json(fixture("bundle.signed.json"));
    for (operation, arguments) in
        [("import", json!({ "bundle": signed })), ("importBatch", json!({ "bundle": unsigned(), "signed": true }))]
    {
        let witmoot = machine();
        let added = as_agent(&witmoot, operation, arguments);
        assert_eq!([&added["attributions"], &added["reviews"]], [5, 1]);
        assert_eq!(added["warnings"].to_string().matches("role `reviewer`").count(), 3);
        assert_eq!(held(&witmoot), [FIRST, SECOND]);
        witmoot.refused(&["call", "--role", "reviewer", "board.blackboard.import", r#"{"pieces": []}"#]);

        let arguments = json!({ "bundle": signed }).to_string();
        assert_eq!(witmoot.json(&["call", "--role", "reviewer", "board.bundle.import", &arguments])["reviews"], 3);
        assert_eq!(held(&witmoot), [""; 0]);
    }
}

#[test]
fn taking_a_records_id_first_does_not_keep_it_out() {
    let witmoot = machine();
    let decoys = pair(|attribution, review| {
        (attribution["commit"], review["reviewerType"], review["id"]) =
            (json!("f".repeat(40)), json!("ai"), json!("no"));
    });
    as_agent(&witmoot, "import", json!({ "bundle": decoys }));

    import(&witmoot, &pair(|_, _| ()));
    assert_eq!(held(&witmoot), [""; 0]);
    let rejection = pair(|_, review| {
        (review["id"], review["outcome"]) = (json!("no"), json!("rejected"));
        review["createdAt"] = json!("2026-12-25T05:49:00.000Z");
    });
    import(&witmoot, &rejection);
    assert_eq!(held(&witmoot), [SECOND]);
    assert_eq!(call(&witmoot, "bundle.import", json!({ "bundle": rejection }))["reviews"], 0);
    assert_eq!(exported(&witmoot)["attributions"].as_array().unwrap().len(), 2);
}
