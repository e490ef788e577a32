//! Gives a world's records, enums and variants serde's traits, spelt as callers spell them.

use heck::{ToLowerCamelCase, ToSnakeCase};
use std::collections::BTreeMap;
use wit_bindgen_core::wit_parser::{PackageId, Resolve, Type, TypeDefKind, TypeId, TypeOwner, World, WorldItem};

const DERIVE: &str = r#"#[derive(::witmoot_sdk::serde::Serialize, ::witmoot_sdk::serde::Deserialize)]
    #[serde(crate = "::witmoot_sdk::serde")]"#;

/// The `additional_*_attributes` options of `generate!`.
pub(crate) fn options(resolve: &Resolve, world: &World, host: PackageId, snake_enums: bool) -> String {
    let types = Types { resolve, host };
    let rename_case =
        |name: &str| format!("#[serde(rename = {:?})]", if snake_enums { name.to_snake_case() } else { name.into() });
    let (mut on_types, mut on_members) = (String::new(), String::new());
    for (selector, id) in types.named_in(world) {
        let (tagging, members): (_, Vec<_>) = match &resolve.types[id].kind {
            _ if !types.is_serializable(&Type::Id(id)) => continue,
            TypeDefKind::Record(record) => {
                ("", record.fields.iter().map(|field| (&field.name, types.on_field(&field.name, &field.ty))).collect())
            }
            TypeDefKind::Enum(cases) => {
                ("", cases.cases.iter().map(|case| (&case.name, rename_case(&case.name))).collect())
            }
            TypeDefKind::Variant(variant) => (
                r#" #[serde(tag = "tag", content = "val")]"#,
                variant.cases.iter().map(|case| (&case.name, rename_case(&case.name))).collect(),
            ),
            _ => continue,
        };
        on_types += &format!("{selector:?}: [{DERIVE}{tagging}],");
        for (member, attribute) in members {
            on_members += &format!("\"{selector}.{member}\": [{attribute}],");
        }
    }
    format!("additional_type_attributes: {{ {on_types} }}, additional_member_attributes: {{ {on_members} }},")
}

struct Types<'a> {
    resolve: &'a Resolve,
    host: PackageId,
}

impl Types<'_> {
    /// The types of the world's named interfaces, other than the host's, by their full names.
    fn named_in(&self, world: &World) -> BTreeMap<String, TypeId> {
        let mut named = BTreeMap::new();
        for item in world.imports.values().chain(world.exports.values()) {
            if let WorldItem::Interface { id, .. } = item
                && let interface = &self.resolve.interfaces[*id]
                && let (true, Some(prefix)) = (interface.package != Some(self.host), self.resolve.id_of(*id))
            {
                named.extend(interface.types.iter().map(|(name, id)| (format!("{prefix}/{name}"), *id)));
            }
        }
        named
    }

    fn on_field(&self, name: &str, ty: &Type) -> String {
        let handling = match self.inside_option(ty) {
            Some(inner) if self.is_json(inner) => {
                r#", default, skip_serializing_if = "Option::is_none", with = "::witmoot_sdk::json_field::optional""#
            }
            Some(_) => r#", default, skip_serializing_if = "Option::is_none""#,
            None if self.is_json(ty) => r#", with = "::witmoot_sdk::json_field""#,
            None => "",
        };
        format!("#[serde(rename = {:?}{handling})]", name.to_lower_camel_case())
    }

    fn inside_option(&self, ty: &Type) -> Option<&Type> {
        let Type::Id(id) = ty else { return None };
        match &self.resolve.types[*id].kind {
            TypeDefKind::Option(inner) => Some(inner),
            TypeDefKind::Type(alias) => self.inside_option(alias),
            _ => None,
        }
    }

    fn is_json(&self, ty: &Type) -> bool {
        let Type::Id(id) = ty else { return false };
        let definition = &self.resolve.types[*id];
        matches!(&definition.kind, TypeDefKind::Type(alias) if definition.name.as_deref() == Some("json") || self.is_json(alias))
    }

    fn is_serializable(&self, ty: &Type) -> bool {
        let Type::Id(id) = ty else { return true };
        let definition = &self.resolve.types[*id];
        let is_hosts = matches!(definition.owner, TypeOwner::Interface(owner) if self.resolve.interfaces[owner].package == Some(self.host));
        match &definition.kind {
            TypeDefKind::Type(inner) | TypeDefKind::Option(inner) | TypeDefKind::List(inner) => {
                self.is_serializable(inner)
            }
            _ if is_hosts => false,
            TypeDefKind::Enum(_) => true,
            TypeDefKind::Record(record) => record.fields.iter().all(|field| self.is_serializable(&field.ty)),
            TypeDefKind::Tuple(tuple) => tuple.types.iter().all(|ty| self.is_serializable(ty)),
            TypeDefKind::Variant(variant) => {
                variant.cases.iter().filter_map(|case| case.ty.as_ref()).all(|ty| self.is_serializable(ty))
            }
            _ => false,
        }
    }
}
