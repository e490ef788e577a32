//! A plugin as the catalog knows it: its manifest, joined to its WIT.

use std::collections::{BTreeSet, HashMap};

use heck::ToLowerCamelCase;
use wit_parser::{Interface, Resolve, WorldItem, WorldKey};

use crate::manifest::OperationTraits;
use crate::reflect::Reflector;
use crate::{Function, Invalid, Kind, Manifest, Role, fold, invalid, nearest};

/// What Wizer calls before it snapshots a component, and may leave behind.
const WIZER_EXPORT: &str = "wizer-initialize";

#[derive(Debug)]
pub struct Description {
    pub manifest: Manifest,
    pub operations: Vec<Operation>,
    /// The interfaces of other plugins that this one calls.
    pub imports: Vec<Import>,
}

#[derive(Debug)]
pub struct Operation {
    /// As callers name it: `thought.session.list`.
    pub name: String,
    /// The component's export that holds the function, unless the world itself exports it.
    pub interface: Option<String>,
    pub kind: Kind,
    /// The least role that may call it.
    pub role: Role,
    /// Only its own plugin may call it.
    pub is_internal: bool,
    pub tags: Vec<String>,
    pub function: Function,
}

#[derive(Debug)]
pub struct Import {
    /// As the component imports it: `witmoot:thought/session@0.1.0`.
    pub interface: String,
    /// The plugin that has the name of the interface's package.
    pub provider: String,
    /// Each function, as the importer was built to see it.
    pub functions: Vec<Function>,
}

impl Description {
    /// `wit` is one file, whose main package holds the component's world.
    pub fn new(manifest: Manifest, wit: &str) -> Result<Self, Invalid> {
        let unreadable = |error| invalid!("the plugin's WIT cannot be read ({error:#}); pack the plugin again");
        let mut resolve = Resolve::new();
        let package = resolve.push_source("plugin.wit", wit).map_err(unreadable)?;
        let world = &resolve.worlds[resolve.select_world(&[package], None).map_err(unreadable)?];
        let mut reflector = Reflector::new(&resolve, manifest.enum_case);

        let traits: HashMap<_, _> = manifest.operations.iter().map(|(name, traits)| (fold(name), traits)).collect();
        let mut operations = Vec::new();
        for (key, item) in &world.exports {
            let export = resolve.name_world_key(key);
            match item {
                WorldItem::Function(function) if export != WIZER_EXPORT => {
                    operations.push(Operation::new(&manifest, &traits, None, reflector.function(function)?));
                }
                WorldItem::Interface { id, .. } if !is_toolchains(&export, &resolve.interfaces[*id]) => {
                    for function in resolve.interfaces[*id].functions.values() {
                        operations.push(Operation::new(
                            &manifest,
                            &traits,
                            Some(&export),
                            reflector.function(function)?,
                        ));
                    }
                }
                _ => {}
            }
        }

        let mut imports = Vec::new();
        for key in world.imports.keys() {
            let WorldKey::Interface(id) = key else { continue };
            let interface = &resolve.interfaces[*id];
            let Some(package) = interface.package.map(|package| &resolve.packages[package].name) else { continue };
            let from_host = package.namespace == "wasi"
                || package.namespace == "witmoot" && matches!(&*package.name, "host" | "script");
            if !from_host && !interface.functions.is_empty() {
                let functions = interface.functions.values().map(|function| reflector.function(function));
                imports.push(Import {
                    interface: resolve.name_world_key(key),
                    provider: package.name.clone(),
                    functions: functions.collect::<Result<_, _>>()?,
                });
            }
        }

        let description = Self { manifest, operations, imports };
        description.check_names()?;
        description.check_document_calls()?;
        Ok(description)
    }

    /// The operation that serves a function of an imported interface. Versions are left out of the
    /// match: values are adapted by field name, and fail by name where they do not fit.
    pub fn provides(&self, interface: &str, function: &str) -> Option<usize> {
        self.operations.iter().position(|operation| {
            operation.function.wit_name == function
                && operation.interface.as_deref().map(without_version) == Some(without_version(interface))
        })
    }

    fn check_names(&self) -> Result<(), Invalid> {
        if self.operations.is_empty() {
            return Err(invalid!(
                "the component exports no function of its own, so the plugin would have no operation; \
                 export one from its WIT world"
            ));
        }
        let mut seen = BTreeSet::new();
        if let Some(twin) = self.operations.iter().find(|operation| !seen.insert(fold(&operation.name))) {
            return Err(invalid!("two exports would both be called `{}`; rename one", twin.name));
        }
        let local_names = || self.operations.iter().filter_map(|operation| Some(operation.name.split_once('.')?.1));
        let exported: BTreeSet<_> = local_names().map(fold).collect();
        if let Some(unknown) = self.manifest.operations.keys().find(|name| !exported.contains(&fold(name))) {
            let meant = nearest(unknown, local_names()).unwrap_or_default();
            return Err(invalid!(
                "the manifest describes the operation {unknown:?}, which is not exported; did you mean {meant:?}?"
            ));
        }
        Ok(())
    }
}

impl Operation {
    fn new(
        manifest: &Manifest,
        traits: &HashMap<String, &OperationTraits>,
        export: Option<&str>,
        function: Function,
    ) -> Self {
        let interface = export.and_then(|export| without_version(export).rsplit('/').next());
        let namespace = interface.filter(|name| *name != manifest.name);
        let path = namespace.into_iter().chain([&*function.wit_name]).map(|part| part.to_lower_camel_case());
        let local_name = path.collect::<Vec<_>>().join(".");

        let traits = traits.get(&fold(&local_name)).map(|traits| (*traits).clone()).unwrap_or_default();
        let kind = traits.kind.unwrap_or(if manifest.collections.is_empty() { Kind::Waits } else { Kind::Write });
        let tags = [&*manifest.name].into_iter().chain(interface).map(str::to_owned);
        let tags: indexmap::IndexSet<String> = tags.chain(manifest.tags.iter().cloned()).chain(traits.tags).collect();
        Self {
            name: format!("{}.{local_name}", manifest.name.to_lower_camel_case()),
            interface: export.map(str::to_owned),
            kind,
            role: traits.role.unwrap_or(if kind == Kind::Read { Role::Reader } else { Role::Agent }),
            tags: tags.into_iter().collect(),
            is_internal: traits.internal,
            function,
        }
    }
}

/// Whether a toolchain added the export for its own ends, as with `wasi:cli/run`, or the interface
/// through which componentize-py starts its interpreter.
fn is_toolchains(export: &str, interface: &Interface) -> bool {
    export.starts_with("wasi:") || export == "exports" && interface.functions.keys().eq(["init"])
}

fn without_version(interface: &str) -> &str {
    interface.split_once('@').map_or(interface, |(name, _)| name)
}

#[cfg(test)]
pub(crate) mod tests {
    use super::*;

    pub(crate) fn describe(more_manifest: &str, wit: &str) -> Result<Description, Invalid> {
        let manifest = format!("name = \"my-shop\"\nversion = \"1.0.0\"\ndescription = \"d\"\n{more_manifest}");
        Description::new(Manifest::parse(&manifest)?, &format!("package acme:my-shop@1.0.0;\n{wit}"))
    }

    #[test]
    fn names_kinds_and_tags_follow_the_design() {
        let described = describe(
            "[collections.c]\n[operations.\"sale-item.get-all\"]\nkind = \"read\"\ntags = [\"stock\"]",
            "interface my-shop { open-up: func(); } interface sale-item { get-all: func(); }
             world w { export my-shop; export sale-item; export close: func(); }",
        );
        let mut found: Vec<_> = described.unwrap().operations.into_iter().map(|o| (o.name, o.kind, o.tags)).collect();
        found.sort_by(|a, b| a.0.cmp(&b.0));
        let expected = [
            ("myShop.close", Kind::Write, vec!["my-shop"]),
            ("myShop.openUp", Kind::Write, vec!["my-shop"]),
            ("myShop.saleItem.getAll", Kind::Read, vec!["my-shop", "sale-item", "stock"]),
        ];
        assert_eq!(format!("{found:?}"), format!("{expected:?}"));
    }

    #[test]
    fn what_a_toolchain_exports_for_itself_is_no_operation() {
        let names = |wit| describe("", wit).unwrap().operations.into_iter().map(|o| o.name).collect::<Vec<_>>();
        let added = "world w {
                export wasi:cli/run; export exports: interface { init: func(); } export wizer-initialize: func();
                export init: func();
            }
            package wasi:cli { interface run { run: func(); } }";
        assert_eq!(names(added), ["myShop.init"]);
        assert_eq!(names("world w { export exports: interface { ship: func(); } }"), ["myShop.exports.ship"]);
    }

    #[test]
    fn refuses_what_cannot_be_an_operation() {
        let doubling: String = (1..20).map(|n| format!("type t{n} = tuple<t{0}, t{0}>;", n - 1)).collect();
        let nesting: String = (1..80).map(|n| format!("type t{n} = list<t{}>;", n - 1)).collect();
        for (manifest, wit, expected) in [
            ("", "world w { resource r; export f: func(x: r); }".to_owned(), "passes a resource"),
            ("", "world w { export f: func(x: stream<u8>); }".into(), "`stream`"),
            ("", "world w { export f: func(a-b: u8, ab: u8); }".into(), "only by hyphens"),
            ("", "interface my-shop { f: func(); } world w { export my-shop; export f: func(); }".into(), "both"),
            ("", "world w {}".into(), "exports no function"),
            ("[operations.gett]", "world w { export get: func(); }".into(), "did you mean \"get\""),
            ("", format!("world w {{ type t0 = u8; {doubling} export f: func(x: t19); }}"), "simplify"),
            ("", format!("world w {{ type t0 = s8; {nesting} export f: func(a: t20, b: t40, c: t79); }}"), "simplify"),
        ] {
            let error = describe(manifest, &wit).unwrap_err().0;
            assert!(error.contains(expected), "{wit}: {error}");
        }
    }
}
