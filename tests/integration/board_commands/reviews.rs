//! `review`, `check` and anchors.

use serde_json::{Value, json};

use super::{Demo, column};
use crate::harness::assert_mentions;

const CHECK: [&str; 3] = ["check", "--range", "HEAD~1..HEAD"];

#[test]
fn a_review_is_an_ais_unless_it_says_otherwise() {
    let demo = Demo::new();
    demo.ok(&["--as", "al", "link", "--actor", "AI"]);
    assert_mentions(&demo.ok(&["--as", "al", "review", "HEAD"]), &["by ai al: approved"]);
    assert_mentions(&demo.ok(&["--as", "al", "review", "HEAD", "--name", "Ann"]), &["by ai Ann: approved"]);
    let ended = demo.run(&[&CHECK[..], &["--json"]].concat());
    let result: Value = serde_json::from_str(&ended.stdout).unwrap();
    assert_eq!((ended.code, column(&result["violations"], "kind")), (1, json!(["unreviewed"])));
    assert_eq!(column(&demo.json(&["unreviewed"]), "actor"), json!(["al"]));

    demo.ok(&["review", "HEAD", "--by", "human", "--name", "Ann"]);
    assert_eq!(demo.json(&CHECK)["checked"], 1);
    assert_eq!(demo.json(&["report"])["commits"]["humanReviewed"], 1);
    assert_mentions(
        &demo.refused(&["check", "--range", "main..HEAD", "--require-attribution"]),
        &["unattributed 30fbe70"],
    );
    assert_mentions(
        &demo.refused(&["check", "--range", "main..HEAD", "--require-review-of-all"]),
        &["unreviewed 30fbe70"],
    );
}

#[test]
fn with_reviewers_only_their_signed_approvals_count() {
    let demo = Demo::new();
    demo.witmoot.ok(&["key", "new", "ann"]);
    let listed = demo.witmoot.ok(&["key", "list"]);
    demo.write("reviewers", &format!("\u{feff}# Who may approve\r\n\r\n{} # since May\r\n", listed.trim()));
    demo.witmoot.ok(&["key", "new", "mallory"]);
    let check = [&CHECK[..], &["--reviewers", "reviewers"]].concat();
    let approve = ["review", "HEAD", "--by", "human", "--name", "Ann"];

    demo.ok(&["--as", "al", "link"]);
    demo.ok(&approve);
    demo.ok(&[&approve[..], &["--key", "mallory"]].concat());
    demo.ok(&CHECK);
    assert_mentions(&demo.refused(&check), &["unreviewed"]);
    assert_mentions(&demo.ok(&[&approve[..], &["--key", "ann"]].concat()), &["signed by ed25519:"]);
    demo.ok(&check);

    demo.write("reviewers", "# nobody\n");
    assert_mentions(&demo.refused(&check), &["lists no key"]);
    demo.write("reviewers", &format!("{listed}bo ed25519:1234\n"));
    assert_mentions(&demo.refused(&check), &["line 2", "not a public key"]);
}

#[test]
fn an_anchor_that_does_not_hold_or_cannot_be_read_fails() {
    let demo = Demo::new();
    demo.ok(&["note", "one"]);
    let anchor = demo.ok(&["anchor"]);
    let hash = anchor.trim().strip_prefix("1:").unwrap();
    demo.ok(&["note", "two"]);
    assert_eq!(demo.json(&["verify", "--against", anchor.trim()])["anchor"]["status"], "ok");
    assert_mentions(&demo.refused(&["verify", "--against", &format!("3:{hash}")]), &["truncated"]);
    assert_mentions(&demo.refused(&["verify", "--against", &format!("2:{hash}")]), &["altered"]);
    demo.write("anchor.json", "{\"seq\":");
    demo.refused(&["verify", "--against", "anchor.json"]);
    demo.refused(&["verify", "--against", "git-note"]);
}
