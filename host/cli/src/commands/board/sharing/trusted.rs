//! The file that `--trusted` names.

use std::path::Path;

use anyhow::{Result, bail, ensure};

use crate::input;

/// PEM blocks, and lines with a key as `witmoot key list` prints them. The plugin reads each key.
pub(super) fn keys(path: &Path) -> Result<Vec<String>> {
    let (text, mut keys, mut block) = (input::read_text(path)?, Vec::new(), String::new());
    for (index, line) in text.lines().enumerate() {
        let line = line.split('#').next().unwrap_or_default().trim();
        if !block.is_empty() || line == "-----BEGIN PUBLIC KEY-----" {
            block += line;
            block += "\n";
            if line == "-----END PUBLIC KEY-----" {
                keys.push(std::mem::take(&mut block));
            }
        } else if let Some(key) = line.split_whitespace().find(|word| word.starts_with("ed25519:")) {
            keys.push(key.to_owned());
        } else if !line.is_empty() {
            bail!("line {} of {} is not a public key; give ed25519:HEX or a PEM block", index + 1, path.display());
        }
    }
    ensure!(block.is_empty(), "the last PEM block of {} has no end", path.display());
    ensure!(!keys.is_empty(), "{} names no key, so no bundle could be trusted", path.display());
    Ok(keys)
}
