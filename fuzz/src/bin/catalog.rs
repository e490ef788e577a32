//! Packages, manifests, WIT, templates, network rules and text files.
#![no_main]

use std::collections::BTreeMap;

use serde_json::Value;
use witmoot_catalog::{
    Content, Description, Entry, Finder, Foreign, Manifest, Origin, Origins, Package, Prompt, PromptArgument,
    SecretKey, check_component, code_digest, decode_text, sign, signer, without_signature,
};
use witmoot_fuzz::texts;

witmoot_fuzz::targets! {
    package => package,
    manifest => manifest,
    wit => wit,
    template => template,
    tool_schema => tool_schema,
    network_rule => network_rule,
    text_file => text_file,
}

const MANIFEST: &str = "name = 'a'\nversion = '1.0.0'\ndescription = 'A.'";
const WIT: &str = "package a:a; interface a { /// Does it.\n f: func(); } world w { export a; }";

/// Signing changes neither the content nor the code, and no changed byte keeps the signature.
fn package(bytes: &[u8]) {
    if let Ok(package) = Package::read(bytes) {
        drop(package.describe());
    }
    if check_component(bytes).is_err() {
        return;
    }
    let key = SecretKey::from_seed([7; 32]);
    let mut signed = sign(bytes, &key).unwrap();
    assert!(signer(&signed).unwrap() == Some(key.public()));
    assert_eq!(without_signature(&signed).unwrap(), without_signature(bytes).unwrap());
    assert_eq!(code_digest(&signed).unwrap(), code_digest(bytes).unwrap());
    let place = bytes.iter().map(|byte| usize::from(*byte)).sum::<usize>() % signed.len();
    signed[place] ^= 1;
    assert!(signer(&signed).ok().flatten() != Some(key.public()));
}

/// A resource stays under its plugin's name, and is found by its own address.
fn manifest(bytes: &[u8]) {
    let [text] = texts(bytes);
    let Ok(manifest) = Manifest::parse(&text) else { return };
    for resource in manifest.resources() {
        assert!(resource.uri.starts_with(&format!("witmoot://{}/", manifest.name)));
        assert_eq!(resource.matches(&resource.uri).unwrap().is_empty(), !resource.is_template());
    }
    for prompt in manifest.prompts() {
        prompt.filled(&prompt.arguments.iter().map(|it| (it.name.clone(), String::new())).collect()).unwrap();
    }
}

fn wit(bytes: &[u8]) {
    let [wit] = texts(bytes);
    if let Ok(description) = Description::new(Manifest::parse(MANIFEST).unwrap(), &wit) {
        check_catalog(&description);
    }
}

/// Another MCP server's tool, with any name and any schema.
fn tool_schema(bytes: &[u8]) {
    let [schema, first, second] = texts(bytes);
    let Ok(schema) = serde_json::from_str::<Value>(&schema) else { return };
    let tool = |tool: &String| Foreign {
        server: "other".into(),
        tool: tool.clone(),
        description: first.clone(),
        input_schema: schema.clone(),
        output_schema: Some(schema.clone()),
        hints: Default::default(),
    };
    let mut description = Description::new(Manifest::parse(MANIFEST).unwrap(), WIT).unwrap();
    description
        .add_foreign([&first, &second].into_iter().take(if first == second { 1 } else { 2 }).map(tool).collect());
    check_catalog(&description);
}

/// Each operation has a name of its own, and an entry of bounded size.
fn check_catalog(description: &Description) {
    let operations = &description.operations;
    for (place, operation) in operations.iter().enumerate() {
        assert!(operations[..place].iter().all(|other| other.name != operation.name), "{}", operation.name);
        assert!(serde_json::to_string(&Entry::whole(description, operation)).unwrap().len() < 16 << 20);
    }
    description.reference(|_| true);
    let finder = Finder::new(operations.iter().map(|operation| (description, operation)));
    for operation in operations {
        assert!(
            finder.find(&operation.name, 5).iter().all(|(place, score)| *place < operations.len() && score.is_finite())
        );
    }
}

/// A value is put in once, and never read as a template.
fn template(bytes: &[u8]) {
    let [template, a, b] = texts(bytes);
    let argument = |name: &str| PromptArgument { name: name.into(), description: String::new(), required: true };
    let prompt = Prompt {
        name: "p".into(),
        description: String::new(),
        arguments: vec![argument("a"), argument("b")],
        plugin: "a".into(),
        content: Content::Text { text: template.clone() },
    };
    let values = BTreeMap::from([("a".to_owned(), a.clone()), ("b".to_owned(), b.clone())]);
    let Ok(Content::Text { text }) = prompt.filled(&values) else { panic!("refused") };
    assert_eq!(text, template.split("{a}").map(|part| part.replace("{b}", &b)).collect::<Vec<_>>().join(&a));
}

/// What the operator is shown means the same rule, and a rule admits only the host that it names.
fn network_rule(bytes: &[u8]) {
    let [rule, other, address] = texts(bytes);
    let Ok(rule) = rule.parse::<Origins>() else { return };
    assert_eq!(rule.to_string().parse::<Origins>().ok().as_ref(), Some(&rule));
    let Some(origin) = Origin::of_url(&address).ok().filter(|origin| rule.contains(origin)) else { return };
    if let Origins::One(base) | Origins::Below(base) = &rule {
        let labels = |it: &Origin| it.host.to_string().trim_end_matches('.').split('.').map(String::from).collect();
        let [host, named]: [Vec<_>; 2] = [&origin, base].map(labels);
        assert!(host.ends_with(&named) && (origin.tls, origin.port) == (base.tls, base.port));
        assert_eq!(host.len() > named.len(), matches!(rule, Origins::Below(_)));
    }
    if let Some(other) = other.parse::<Origins>().ok().filter(|other| other.contains(&origin)) {
        assert!(rule.meets(&other) && other.meets(&rule));
    }
}

/// Saved again in any encoding, with CRLF, a text reads the same.
fn text_file(bytes: &[u8]) {
    let Ok(text) = decode_text(bytes) else { return };
    assert!(!text.contains('\r'));
    let saved = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let utf16 = |unit: fn(u16) -> [u8; 2]| saved.encode_utf16().flat_map(unit).collect::<Vec<_>>();
    for bytes in [saved.clone().into_bytes(), utf16(u16::to_le_bytes), utf16(u16::to_be_bytes)] {
        assert_eq!(decode_text(&bytes).unwrap(), text);
    }
}
