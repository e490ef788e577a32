//! `export` and `import`, and their signatures.

use std::process::Command;

use serde_json::{Value, json};

use super::*;
use crate::harness::assert_mentions;

/// Blackboard's rule, in the language whose habits it rests on.
const VERIFY: &str = r#"
    const { createHash, verify } = require("node:crypto");
    const bundle = JSON.parse(require("node:fs").readFileSync(process.argv[1], "utf8"));
    const covered = { version: bundle.version };
    for (const list of ["attributions", "reviews", "sessions", "decisions"]) {
        covered[list] = bundle[list].toSorted((a, b) => (a.id > b.id) - (a.id < b.id));
    }
    const digest = createHash("sha256").update(JSON.stringify(covered)).digest("hex");
    console.log(verify(null, Buffer.from(digest), bundle.signedBy, Buffer.from(bundle.signature, "base64")));
"#;
const AWKWARD: &str = "\" \\ / \t\n\u{1}\u{8}\u{c}\u{1f}\u{7f} \u{2028} \u{202e} 中文 🐙";

fn verifies_in_node(file: &str) -> bool {
    succeed(Command::new("node").args(["-e", VERIFY, file])) == "true"
}

fn keys(record: &Value) -> Vec<&String> {
    record.as_object().unwrap().keys().collect()
}

#[test]
fn blackboards_signed_bundle_imports_once_and_opens_the_gate() {
    let (ci, file) = (machine(), fixture("bundle.signed.json"));
    let import = || ci.ok(&["board", "import", &file, "--require-signed"]);
    assert_eq!(import(), format!("Imported {ALL_OF_THE_FIXTURE} (signature ✓).\n"));
    assert_eq!(import(), format!("Imported {NOTHING} (signature ✓).\n"));
    assert_eq!(held(&ci), [""; 0]);

    let events = call(&ci, "timeline", json!({}))["events"].take();
    assert_eq!(events.as_array().unwrap().len(), 1);
    let counts = json!({ "attributions": 5, "reviews": 4, "sessions": 2, "decisions": 1, "verified": true });
    assert_eq!((&events[0]["kind"], &events[0]["payload"]), (&json!("import"), &counts));
}

#[test]
fn an_export_has_blackboards_records_in_blackboards_order() {
    let (witmoot, theirs) = (machine(), read_json(fixture("bundle.signed.json")));
    import(&witmoot, &theirs);
    let ours = witmoot.json(&["board", "export", "--range", "main..HEAD"]);
    assert_eq!(keys(&ours), keys(&theirs));
    assert_eq!([&ours["signature"], &ours["signedBy"], &ours["signedSession"]], [&Value::Null; 3]);
    for list in ["attributions", "reviews", "sessions", "decisions"] {
        let (ours, theirs) = (ours[list].as_array().unwrap(), theirs[list].as_array().unwrap());
        assert_eq!(ours.len(), theirs.len());
        for expected in theirs {
            let mut record = ours.iter().find(|record| record["id"] == expected["id"]).unwrap().clone();
            match list {
                "attributions" => assert!(record["hunk"].take().is_string()),
                "reviews" => assert!(record.as_object_mut().unwrap().shift_remove("change").is_some()),
                _ => {}
            }
            assert_eq!(record.to_string(), expected.to_string());
        }
    }

    let first = witmoot.json(&["board", "export", "--range", "main..HEAD~1"]);
    assert_eq!(first["attributions"].as_array().unwrap().len(), 2);
    assert_eq!(first["sessions"].as_array().unwrap().len(), 2);
    assert_mentions(&witmoot.refused(&["board", "export", "--range", "mian..HEAD", "--out", "no.json"]), &["mian"]);
    assert!(!witmoot.path("no.json").exists());
}

#[test]
fn an_export_verifies_by_blackboards_rule() {
    assert!(verifies_in_node(&fixture("bundle.signed.json")));
    let witmoot = machine();
    // By UTF-16 these two ids sort the other way round.
    let mut odd = unsigned();
    (odd["reviews"][0]["id"], odd["reviews"][1]["id"]) = (json!("\u{ff5e}"), json!("🐙"));
    import(&witmoot, &odd);
    witmoot.ok(&["board", "session", "start"]);
    witmoot.ok(&["board", "decision", "Escape", "--why", AWKWARD, "--commit", FIRST]);
    witmoot.ok(&["key", "new", "release"]);

    let wrote = witmoot.ok(&["board", "export", "--out", "out/session.json"]);
    assert_eq!(wrote, "Wrote 5 attribution(s), 4 review(s) to out/session.json.\n");
    witmoot.write("out/printed.json", witmoot.ok(&["board", "export"]));
    witmoot.ok(&["board", "export", "--key", "release", "--out", "out/key.json"]);
    for name in ["session", "printed", "key"] {
        let file = text(witmoot.path(&format!("out/{name}.json")));
        assert!(verifies_in_node(&file), "{name}");
        assert_eq!(read_json(&file)["decisions"][1]["rationale"], AWKWARD);
        assert_mentions(&machine().ok(&["board", "import", &file, "--require-signed"]), &["2 decision(s)", "✓"]);
    }
}

#[test]
fn a_signature_holds_however_the_file_was_saved() {
    let (witmoot, plain) = (machine(), std::fs::read_to_string(fixture("bundle.signed.json")).unwrap());
    let escaped = plain.replace('策', "\\u7B56").replace("src/", "src\\/");
    let utf16 = format!("\u{feff}{plain}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for saved in
        [format!("\u{feff}{}\r\n\r\n", plain.replace('\n', "\r\n")).into_bytes(), escaped.clone().into(), utf16]
    {
        witmoot.write("saved.json", saved);
        assert_mentions(&witmoot.ok(&["board", "import", "saved.json"]), &["signature ✓"]);
    }
    let arguments = format!(r#"{{"bundle": {escaped}}}"#);
    assert_eq!(witmoot.json(&["call", "board.bundle.import", &arguments])["verified"], true);
}

#[test]
fn a_bad_signature_imports_nothing() {
    let (witmoot, good) = (machine(), read_json(fixture("bundle.signed.json")));
    let edits: [fn(&mut Value); 6] = [
        |bundle| bundle["reviews"][2]["outcome"] = json!("approved"),
        |bundle| drop(bundle["attributions"].as_array_mut().unwrap().pop()),
        |bundle| bundle["reviews"][0].sort_all_objects(),
        |bundle| bundle["signedBy"] = bundle["sessions"][1]["publicKey"].clone(),
        |bundle| bundle["signedBy"] = Value::Null,
        |bundle| bundle["signature"] = json!("not base64"),
    ];
    for edit in edits {
        let mut bundle = good.clone();
        edit(&mut bundle);
        witmoot.write("edited.json", bundle.to_string());
        assert_mentions(&witmoot.refused(&["board", "import", "edited.json"]), &["signature is invalid", "Nothing"]);
    }
    assert_no_board(&witmoot);
    witmoot.refused(&["board", "check", "--range", "main..HEAD"]);
}

#[test]
fn only_a_trusted_key_is_taken_when_some_are_named() {
    let (author, ci, signed) = (machine(), machine(), fixture("bundle.signed.json"));
    let key = author.ok(&["key", "new", "ada"]);
    let refused = |file: &str, trusted: &str| {
        ci.write("trusted", trusted);
        ci.refused(&["board", "import", file, "--trusted", "trusted"])
    };
    assert_mentions(&refused(&signed, &key), &["ed25519:f47201e8", "not a trusted key"]);
    assert_mentions(&refused(&fixture("team-sync.json"), &key), &["unsigned"]);
    assert_mentions(&refused(&signed, "# nobody\n"), &["names no key"]);
    assert_mentions(&refused(&signed, "ed25519:00\n"), &["Trusted key 1"]);
    assert_mentions(&refused(&signed, "\nada\n"), &["line 2"]);
    assert_mentions(&ci.refused(&["board", "import", &fixture("team-sync.json"), "--require-signed"]), &["unsigned"]);
    assert_no_board(&ci);

    let pem = read_json(&signed)["signedBy"].as_str().unwrap().to_owned();
    ci.write("trusted", format!("\u{feff}# The team\n\nada {key}{pem}").replace('\n', "\r\n"));
    assert_mentions(&ci.ok(&["board", "import", &signed, "--trusted", "trusted"]), &[ALL_OF_THE_FIXTURE]);
    author.ok(&["board", "link"]);
    author.ok(&["board", "export", "--key", "ada", "--out", "ada.json"]);
    let imported = ci.ok(&["board", "import", &text(author.path("ada.json")), "--trusted", "trusted"]);
    assert_mentions(&imported, &["2 attribution(s)", "signature ✓"]);
}

#[test]
fn fingerprints_and_signed_reviews_survive_a_bundle() {
    let shelf = machine();
    let file = text(shelf.path("bundle.json"));
    assert_the_gate_survives(
        |author| drop(author.ok(&["board", "export", "--range", "main..HEAD", "--out", &file])),
        |ci| drop(ci.ok(&["board", "import", &file])),
    );

    let mut forged = read_json(&file);
    forged["reviews"][0]["commit"] = json!(SECOND);
    shelf.write("forged.json", forged.to_string());
    assert_mentions(&shelf.refused(&["board", "import", "forged.json"]), &["reviews[0]", "signature"]);
    assert_no_board(&shelf);
}

#[test]
fn an_empty_bundle_makes_a_board_to_check() {
    let (author, ci) = (machine(), machine());
    assert_mentions(&author.refused(&["board", "export"]), &["no board"]);
    author.ok(&["board", "note", "no AI wrote this"]);
    import(&ci, &exported(&author));
    assert_eq!(held(&ci), [""; 0]);
}

#[test]
fn a_bundle_larger_than_a_call_or_a_batch_goes_both_ways() {
    let (author, ci, mut bundle) = (machine(), machine(), unsigned());
    let model = bundle["decisions"][0].clone();
    let decision = |number: usize| {
        let mut decision = model.clone();
        (decision["id"], decision["rationale"]) = (json!(format!("d{number}")), json!("长".repeat(number % 2000)));
        decision
    };
    bundle["decisions"] = (0..2100).map(decision).collect();
    import(&author, &bundle);
    author.ok(&["board", "session", "start"]);
    author.ok(&["board", "export", "--out", "large.json"]);

    assert!(author.path("large.json").metadata().unwrap().len() > 4 << 20);
    let imported = ci.ok(&["board", "import", &text(author.path("large.json")), "--require-signed"]);
    assert_mentions(&imported, &["5 attribution(s), 4 review(s), 2 session(s), 2100 decision(s)"]);
    assert_eq!(held(&ci), [""; 0]);

    std::fs::File::create(ci.path("huge.json")).unwrap().set_len((200 << 20) + 1).unwrap();
    assert_mentions(&ci.refused(&["board", "import", "huge.json"]), &["200 MiB"]);
}
