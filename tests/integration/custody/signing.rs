use std::path::{Path, PathBuf};

use base64::prelude::{BASE64_STANDARD, Engine};
use rustls::SignatureScheme;

use super::{Custody, READ, WAIT, WRITE};
use crate::harness::assert_mentions;

impl Custody {
    fn new_key(&self, options: &[&str]) -> String {
        self.via(WRITE).with(options).run("return signing.create().id").as_str().unwrap().to_owned()
    }

    fn key_files(&self) -> Vec<PathBuf> {
        fn files(path: &Path) -> Vec<PathBuf> {
            let entries = path.read_dir().into_iter().flatten().map(|entry| entry.unwrap().path());
            entries.flat_map(|path| if path.is_dir() { files(&path) } else { vec![path] }).collect()
        }
        files(&self.0.home().join("keys/projects"))
    }
}

fn sign(id: &str) -> String {
    format!("return signing.sign({id:?}, new TextEncoder().encode('批准'))")
}

fn destroy(id: &str) -> String {
    format!("signing.destroy({id:?})")
}

#[test]
fn a_key_signs_in_later_runs_and_its_secret_stays_out_of_the_store() {
    let custody = Custody::new();
    let key = custody.via(WRITE).run("const key = signing.create(); collection('notes').put('k', key); return key");
    let bytes = |value: &serde_json::Value| BASE64_STANDARD.decode(value.as_str().unwrap()).unwrap();
    // Another implementation than the one that signs.
    #[expect(deprecated, reason = "it lacks post-quantum key exchange, which a signature does not need")]
    let schemes = rustls::crypto::ring::default_provider().signature_verification_algorithms.mapping;
    let ed25519 = schemes.iter().find(|(scheme, _)| *scheme == SignatureScheme::ED25519).unwrap().1[0];
    for operation in [READ, WRITE, WAIT] {
        let signature = bytes(&custody.via(operation).run(&sign(key["id"].as_str().unwrap())));
        ed25519.verify_signature(&bytes(&key["publicKey"]), "批准".as_bytes(), &signature).unwrap();
    }

    let [file] = &custody.key_files()[..] else { panic!("expected one key") };
    let saved: serde_json::Value = serde_json::from_slice(&std::fs::read(file).unwrap()).unwrap();
    assert!(custody.0.files_holding(saved["seed"].as_str().unwrap()).is_empty());
    #[cfg(unix)]
    for path in file.ancestors().take(4) {
        assert_eq!(std::os::unix::fs::MetadataExt::mode(&path.metadata().unwrap()) & 0o077, 0, "{path:?}");
    }
}

#[test]
fn a_key_serves_only_its_plugin_project_and_identity() {
    let custody = Custody::new().with_plugin("twin", "signing = true");
    let ann = ["--as", "ann", "--role", "agent"];
    let (id, write) = (custody.new_key(&ann), custody.via(WRITE));
    let strangers = [write.of("twin").with(&ann), write.with(&["--as", "ann", "--project", "other"])];
    for stranger in strangers {
        assert_mentions(&stranger.refusal(&sign(&id)), &["not-found", &id]);
        stranger.run(&destroy(&id));
    }
    let (bob, operator) = (write.with(&["--as", "bob", "--role", "agent"]), write.with(&["--as", "root"]));
    for refusal in [bob.refusal(&sign(&id)), bob.refusal(&destroy(&id)), operator.refusal(&sign(&id))] {
        assert_mentions(&refusal, &["not-found"]);
    }
    assert!(write.with(&ann).run(&sign(&id)).is_string());

    operator.run(&destroy(&id));
    assert_mentions(&write.with(&ann).refusal(&sign(&id)), &["not-found"]);
}

#[test]
fn no_id_names_the_hosts_key_or_the_keyring() {
    let custody = Custody::new();
    custody.0.ok(&["key", "new", "mine"]);
    let (id, host) = (custody.new_key(&[]), custody.0.home().join("keys/host"));
    for id in ["", "host", "mine", "../../../host", "../../../signing/mine", host.to_str().unwrap(), &format!("./{id}")]
    {
        assert_mentions(&custody.via(WAIT).refusal(&format!("{}; {}", destroy(id), sign(id))), &["not-found"]);
    }
    assert!(host.with_extension("key").is_file() && custody.0.home().join("keys/signing/mine.key").is_file());
    assert_eq!(custody.key_files().len(), 1);
}

#[test]
fn signing_needs_its_permission_a_role_and_a_kind() {
    let custody = Custody::new().with_plugin("plain", "");
    let id = custody.new_key(&[]);
    for code in ["signing.create()", &sign(&id), &destroy(&id)] {
        assert_mentions(&custody.via(WAIT).of("plain").refusal(code), &["denied", "signing = true"]);
        assert_mentions(&custody.via(WAIT).with(&["--role", "reader"]).refusal(code), &["denied", "a reader cannot"]);
    }
    for code in ["signing.create()", &destroy(&id)] {
        assert_mentions(&custody.via(READ).refusal(code), &["denied", "`read` operation"]);
    }
    custody.via(WAIT).run(&format!("signing.create(); {}", destroy(&id)));
    assert_eq!(custody.key_files().len(), 1);
    assert_mentions(&custody.via(WAIT).refusal(&sign(&id)), &["not-found"]);
}

#[test]
fn a_write_that_is_undone_leaves_the_keys_as_they_were() {
    let custody = Custody::new();
    let (id, write) = (custody.new_key(&[]), custody.via(WRITE));
    let before = custody.key_files();
    let change = format!("collection('notes').put('k', signing.create()); {};", destroy(&id));
    let failing = format!("{change} throw new PluginError('conflict', 'No')");
    assert_mentions(&write.attempt(&failing).stderr, &["conflict"]);
    assert_mentions(&write.with(&["--timeout", "1s"]).attempt(&format!("{change} for (;;);")).stderr, &["timed out"]);
    assert_mentions(&write.refusal(&format!("catalog.call('kit.write', {{ code: {failing:?} }})")), &["conflict"]);
    assert_eq!(custody.key_files(), before);

    assert_mentions(&write.refusal(&format!("{change} {}", sign(&id))), &["not-found"]);
    let after = custody.key_files();
    assert!(after.len() == 1 && after != before, "{after:?}");
}

#[test]
fn a_write_that_is_run_again_makes_one_key() {
    let custody = Custody::new();
    // A write that keeps the one before it off the disk is undone, and run again.
    let slow = "collection('notes').put('b', {}); const { id } = signing.create();
        for (const end = Date.now() + 50; Date.now() < end; );
        return id";
    let ids = custody.0.result(&format!(
        "const ids = [];
         for (let n = 0; n < 5; n++) {{
           await tb.kit.write({{ code: `collection('notes').put('a', {{}})` }});
           ids.push(await tb.kit.write({{ code: {slow:?} }}));
         }}
         return ids.sort()"
    ));
    let mut kept: Vec<_> =
        custody.key_files().iter().map(|file| file.file_stem().unwrap().display().to_string()).collect();
    kept.sort();
    assert_eq!(ids, serde_json::json!(kept));
}

#[test]
fn removing_a_project_removes_its_keys_and_no_others() {
    let custody = Custody::new();
    let id = custody.new_key(&[]);
    custody.via(WRITE).with(&["--project", "doomed"]).run("collection('notes').put('k', signing.create())");
    assert_eq!(custody.key_files().len(), 2);
    custody.0.ok(&["project", "remove", "doomed", "--yes"]);
    assert_eq!(custody.key_files().len(), 1);
    custody.0.ok(&["init", "--project", "_default"]);
    assert!(custody.via(WAIT).run(&sign(&id)).is_string());
}
