//! The names and labels that tell clients apart.

/// Even at four bytes each, these fit in an identity.
const MAX_NAME_CHARACTERS: usize = 64;

/// Tidies an MCP client's name. Its user cannot change it, so an odd one must not lock them out.
pub(crate) fn usable_name(name: &str) -> Option<String> {
    let name: String = name.chars().filter(|c| !c.is_control()).collect();
    let name: String = name.trim().chars().take(MAX_NAME_CHARACTERS).collect();
    Some(name.trim_end().to_owned()).filter(|name| !name.is_empty())
}

pub(crate) fn random_label() -> String {
    hex::encode(rand::random::<[u8; 16]>())
}
