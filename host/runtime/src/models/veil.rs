//! Keeps a provider's key out of what the provider sends back.

use crate::secrets::Disclosed;

#[derive(Default)]
pub(super) struct Veil {
    key: String,
    spellings: Disclosed,
}

impl Veil {
    pub(super) fn over(key: Option<&str>) -> Self {
        let veil = Self { key: key.unwrap_or_default().to_owned(), ..Self::default() };
        key.into_iter().filter(|key| !key.is_empty()).for_each(|key| veil.spellings.add(key));
        veil
    }

    pub(super) fn mask(&self, text: String) -> String {
        self.spellings.mask(text)
    }

    /// For text that comes in pieces. An end that could be the start of the key stays in `held` for the next.
    pub(super) fn mask_piece(&self, held: &mut String, piece: &str) -> String {
        let mut text = self.mask(std::mem::take(held) + piece);
        let mut starts = text.len().saturating_sub(self.key.len())..text.len();
        if let Some(start) = starts.find(|start| text.get(*start..).is_some_and(|end| self.key.starts_with(end))) {
            *held = text.split_off(start);
        }
        text
    }
}
