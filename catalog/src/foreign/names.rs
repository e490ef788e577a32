//! A tool may be called anything. Its operation needs a name that can follow a dot in a script.

use heck::ToLowerCamelCase;
use sha2::{Digest, Sha256};

/// `await` and `JSON.stringify` would call these.
pub(super) const RESERVED: [&str; 2] = ["then", "toJSON"];
const MAX_BYTES: usize = 64;
const MARK_BYTES: usize = 4;

/// A name that will do is kept, and any other is put in camel case. If that loses letters, or makes it
/// another's, it is marked with its own hash. So the order of the tools never decides who gets a name.
pub(super) fn for_tools(tools: &[&str]) -> Vec<String> {
    let plain: Vec<_> = tools.iter().map(|tool| plain(tool)).collect();
    let name = |(tool, name): (&&str, &String)| {
        let is_contested = name != tool && plain.iter().filter(|other| *other == name).count() > 1;
        let is_whole = tool.is_ascii() && (1..=MAX_BYTES).contains(&name.len());
        if is_whole && !is_contested && !RESERVED.contains(&name.as_str()) {
            return name.clone();
        }
        let start = if name.is_empty() { "tool" } else { &name[..name.len().min(MAX_BYTES - 1 - 2 * MARK_BYTES)] };
        format!("{start}_{}", hex::encode(&Sha256::digest(tool)[..MARK_BYTES]))
    };
    let mut names: Vec<_> = tools.iter().zip(&plain).map(name).collect();
    // Only a server that means to can make two meet even so. The later one gives way.
    let mut taken = std::collections::HashSet::new();
    for name in &mut names {
        while !taken.insert(name.clone()) {
            name.push('_');
        }
    }
    names
}

fn plain(tool: &str) -> String {
    let name = match tool.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_') {
        true => tool.to_owned(),
        false => tool.replace(|c: char| !c.is_ascii_alphanumeric(), " ").to_lower_camel_case(),
    };
    if name.starts_with(|first: char| first.is_ascii_digit()) { format!("_{name}") } else { name }
}
