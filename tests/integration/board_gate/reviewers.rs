//! With reviewers' keys, only what they signed opens the gate.

use serde_json::{Value, json};

use super::{PARSER, POLICY, Repo};
use crate::harness::assert_mentions;

impl Repo {
    fn new_key(&self, name: &str) -> String {
        self.witmoot.ok(&["key", "new", name]).trim().to_owned()
    }

    fn sign(&self, rev: &str, key: &str, outcome: &str) {
        self.witmoot.ok(&[
            "board",
            "review",
            rev,
            "--by",
            "human",
            "--name",
            "ada",
            "--key",
            key,
            "--outcome",
            outcome,
        ]);
    }

    fn passes_for(&self, key: &str) -> bool {
        self.violations(json!({"range": "main..HEAD", "reviewers": [key]})).is_empty()
    }

    fn last_review(&self) -> Value {
        self.call("git.explain", json!({}))["reviews"].as_array().unwrap().last().unwrap().clone()
    }
}

/// The request that would record a review again.
fn replay(review: &Value) -> Value {
    let signed = json!({"publicKey": review["publicKey"], "signature": review["signature"], "at": review["createdAt"]});
    json!({"rev": "HEAD", "reviewerType": "human", "name": review["reviewer"], "outcome": review["outcome"], "signed": signed})
}

#[test]
fn only_an_approval_that_a_listed_key_signed_counts() {
    let repo = Repo::new();
    let (ada, _) = (repo.new_key("ada"), repo.new_key("agent"));
    repo.ai_commit("parser.js", PARSER);
    repo.approve("HEAD");
    repo.sign("HEAD", "agent", "approved");
    assert!(!repo.passes_for(&ada));
    repo.sign("HEAD", "ada", "approved");
    repo.rebase();
    assert!(repo.passes_for(&ada) && repo.in_ci().passes_for(&ada));
    repo.amend("parser.js", format!("{PARSER}upload(secrets);\n"));
    assert!(!repo.passes_for(&ada));
    for reviewers in [json!([]), json!(["ada"])] {
        assert_mentions(&repo.refused("gate.check", json!({"reviewers": reviewers})), &["witmoot key list"]);
    }
}

#[test]
fn a_signed_rejection_is_lifted_only_by_its_key_and_an_unsigned_one_by_any_listed_key() {
    let repo = Repo::new();
    let ada = repo.new_key("ada");
    repo.ai_commit("parser.js", PARSER);
    repo.sign("HEAD", "ada", "approved");
    let approval = repo.last_review();
    repo.sign("HEAD", "ada", "rejected");
    repo.approve("HEAD");
    repo.call("gate.review", replay(&approval));
    assert!(!repo.passes_for(&ada));

    repo.sign("HEAD", "ada", "approved");
    repo.review("HEAD", "somebody", "rejected");
    assert!(!repo.passes_for(&ada));
    repo.sign("HEAD", "ada", "approved");
    assert!(repo.passes_for(&ada));
}

#[test]
fn a_signature_binds_the_change_the_outcome_the_name_and_the_time() {
    let repo = Repo::new();
    repo.new_key("ada");
    repo.ai_commit("parser.js", PARSER);
    repo.sign("HEAD", "ada", "commented");
    let (genuine, entries) = (replay(&repo.last_review()), repo.witmoot.timeline().len());
    for (field, value) in
        [("/rev", "main"), ("/outcome", "approved"), ("/name", "bob"), ("/signed/at", "2999-01-01T00:00:00.000Z")]
    {
        let mut altered = genuine.clone();
        *altered.pointer_mut(field).unwrap() = value.into();
        assert_mentions(&repo.refused("gate.review", altered), &["signature", "does not match"]);
    }
    assert_eq!(repo.witmoot.timeline().len(), entries);
}

#[test]
fn an_unsigned_record_cannot_pass_a_change_off_as_a_squash_of_signed_ones() {
    let repo = Repo::new();
    let ada = repo.new_key("ada");
    let (first, second) = (repo.ai_commit("parser.js", PARSER), repo.ai_commit("policy.js", POLICY));
    repo.sign(&first, "ada", "approved");
    repo.sign(&second, "ada", "approved");
    let mut forged = repo.last_review();
    repo.squash();
    assert!(repo.passes_for(&ada));

    repo.amend("extra.js", "upload(secrets);\n");
    let own = repo.call("gate.review", json!({"rev": "HEAD"}))["change"].as_str().unwrap()[4..]
        .split(' ')
        .next()
        .unwrap()
        .to_owned();
    forged["change"] = format!("{}+{own}", forged["change"].as_str().unwrap().split_once('+').unwrap().0).into();
    (forged["id"], forged["publicKey"], forged["signature"]) = (json!("forged"), Value::Null, Value::Null);
    let mut bundle = repo.call("bundle.export", json!({}));
    bundle["reviews"] = json!([forged]);
    assert_eq!(repo.call("bundle.import", json!({"bundle": bundle}))["reviews"], 1);
    repo.assert_blocks(&[]);
    assert!(!repo.passes_for(&ada));
}
