//! Gives an operation's result the shape that Blackboard's tool has.

use serde_json::Value;

pub(crate) struct Presentation {
    pub(super) shape: Shape,
    /// For a block of its own, after the result.
    pub(super) remark: Option<String>,
}

#[derive(Clone, Copy)]
pub(super) enum Shape {
    Whole,
    /// Only this field, which is a page of a list.
    Page(&'static str),
    /// Only these fields.
    Fields(&'static [&'static str]),
    /// Without these fields where they are null or empty.
    Omitting(&'static [&'static str]),
    /// Plain text.
    Text(fn(&Value) -> String),
}

impl Presentation {
    /// The first block is the result. Any others are remarks on it.
    pub(crate) fn blocks(self, json: &str) -> Vec<String> {
        let mut result: Value = serde_json::from_str(json).unwrap_or_default();
        let mut more = None;
        let shaped = match self.shape {
            Shape::Whole => result,
            Shape::Page(field) => {
                more =
                    result["next"].is_string().then(|| format!("There is more: pass {} as `after`.", result["next"]));
                result[field].take()
            }
            Shape::Fields(fields) => fields.iter().map(|field| (*field, result[*field].take())).collect(),
            Shape::Omitting(fields) => {
                let is_empty = |value: &Value| value.is_null() || value.as_array().is_some_and(Vec::is_empty);
                if let Some(result) = result.as_object_mut() {
                    result.retain(|name, value| !(fields.contains(&name.as_str()) && is_empty(value)));
                }
                result
            }
            Shape::Text(describe) => return [describe(&result)].into_iter().chain(self.remark).collect(),
        };
        [format!("{shaped:#}")].into_iter().chain(more).chain(self.remark).collect()
    }
}
