//! The forms that a script may take, and its TypeScript.
#![no_main]
#![allow(dead_code, reason = "the included files hold more than their parsers")]

#[path = "../../../plugins/engine/src/source/mod.rs"]
mod source;

use oxc_allocator::Allocator;
use oxc_span::SourceType;
use witmoot_fuzz::texts;

witmoot_fuzz::targets! { script => script, module => module }

/// No line moves, and a function's valid body stays valid.
fn script(bytes: &[u8]) {
    let [text] = texts(bytes);
    let parser = source::Parser::new();
    let function = parser.to_function(&text).map_err(|error| error.to_string());
    parser.first_line_of_call(&text, &["f".into()], 1);
    let Ok(function) = function else { return };
    assert!(breaks(&function) <= breaks(&text) + 2, "{function}");
    if !text.contains("```") && !text.contains("~~~") && is_javascript(&format!("async () => {{{text}\n}}")) {
        assert!(is_javascript(&function), "{function}");
        assert!(breaks(&function) > breaks(&text), "{function}");
    }
}

/// No line moves, and a valid module stays valid.
fn module(bytes: &[u8]) {
    let [text] = texts(bytes);
    for prepare in [source::prepare_module, source::prepare_script_module] {
        for code in ["a.ts", "a.js"].into_iter().filter_map(|path| prepare(path, &text).ok()) {
            assert_eq!(breaks(&code), breaks(&text), "{code}");
            assert!(is_javascript(&code) || !is_javascript(&text), "{code}");
        }
    }
}

fn breaks(text: &str) -> usize {
    text.matches('\n').count()
}

fn is_javascript(text: &str) -> bool {
    let arena = Allocator::new();
    oxc_parser::Parser::new(&arena, text, SourceType::mjs()).parse().diagnostics.errors().next().is_none()
}
