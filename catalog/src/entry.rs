//! An operation as search shows it.

use serde::Serialize;
use serde_json::Value;

use crate::foreign::Mark;
use crate::{Description, Kind, Operation, Permissions, Role, schema};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Entry<'a> {
    name: &'a str,
    description: &'a str,
    plugin: &'a str,
    kind: Kind,
    role: Role,
    tags: &'a [String],
    permissions: Reach<'a>,
    #[serde(flatten)]
    foreign: Option<Mark<'a>>,
    typescript: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    input_schema: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    output_schema: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    score: Option<f32>,
}

/// All that a plugin can touch.
#[derive(Serialize)]
struct Reach<'a> {
    #[serde(flatten)]
    declared: &'a Permissions,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    collections: Vec<&'a str>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    imports: Vec<&'a str>,
}

impl<'a> Entry<'a> {
    pub fn whole(plugin: &'a Description, operation: &'a Operation) -> Self {
        Self {
            input_schema: Some(schema::input(&operation.function)),
            output_schema: Some(schema::output(&operation.function)),
            score: None,
            ..Self::hit(plugin, operation, 0.0)
        }
    }

    /// Leaves out the schemas, which say again what the TypeScript says, at five times the length.
    pub fn hit(plugin: &'a Description, operation: &'a Operation, score: f32) -> Self {
        let permissions = Reach {
            declared: &plugin.manifest.permissions,
            collections: plugin.manifest.collections.keys().map(String::as_str).collect(),
            imports: plugin.imports.iter().map(|import| &*import.interface).collect(),
        };
        let docs = &operation.function.docs;
        Self {
            name: &operation.name,
            description: if docs.is_empty() { &plugin.manifest.description } else { docs },
            plugin: &plugin.manifest.name,
            kind: operation.kind,
            role: operation.role,
            tags: &operation.tags,
            permissions,
            foreign: operation.function.foreign.as_ref().map(|tool| tool.mark()),
            typescript: operation.typescript(),
            input_schema: None,
            output_schema: None,
            score: Some((score * 1000.0).round() / 1000.0),
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::description::tests::describe;

    #[test]
    fn everything_derives_from_the_wit() {
        let wit = "world w {
            type json = string;
            enum gift-wrap { none, with-ribbon }
            record order {
                /// What to buy,
                /// by number.
                item-id: string,
                count: u8,
                wrap: option<gift-wrap>,
            }
            record receipt { photo: list<u8>, note: option<json> }
            /// Buys something.
            export buy-now: func(order: order) -> result<receipt, string>;
        }";
        let plugin = describe("enum-case = \"snake\"\n[permissions]\nmodel = true", wit).unwrap();
        let expected = json!({
            "name": "myShop.buyNow",
            "description": "Buys something.",
            "plugin": "my-shop",
            "kind": "waits",
            "role": "agent",
            "tags": ["my-shop"],
            "permissions": {"model": true},
            "typescript": "tb.myShop.buyNow(args: { /** What to buy, by number. */ itemId: string | number; count: number; \
                wrap?: \"none\" | \"with_ribbon\" }): Promise<{ photo: string /* base64 */; note: any | null }>",
            "inputSchema": {
                "type": "object",
                "properties": {
                    "itemId": {"anyOf": [{"type": "string"}, {"type": "integer"}], "description": "What to buy, by number."},
                    "count": {"type": "integer", "minimum": 0, "maximum": 255},
                    "wrap": {"type": "string", "enum": ["none", "with_ribbon"]},
                },
                "required": ["itemId", "count"],
                "additionalProperties": false,
            },
            "outputSchema": {
                "type": "object",
                "properties": {
                    "photo": {"type": "string", "contentEncoding": "base64"},
                    "note": {"anyOf": [{}, {"type": "null"}]},
                },
                "required": ["photo", "note"],
            },
        });
        assert_eq!(json!(Entry::whole(&plugin, &plugin.operations[0])), expected);
    }
}
