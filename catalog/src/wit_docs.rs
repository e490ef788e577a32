//! Carries doc comments from WIT source over to the WIT that a component was compiled with.

use std::collections::HashMap;

use wit_parser::{
    Docs, Interface, InterfaceId, PackageName, Resolve, SourceMap, TypeDef, TypeDefKind, TypeOwner, World, WorldItem,
    WorldKey,
};

use crate::{Invalid, invalid};

/// The source files of one WIT package: each one's name and text. What it imports need not be given.
pub struct WitPackage(pub Vec<(String, String)>);

pub(crate) fn copy(sources: &[WitPackage], resolve: &mut Resolve) -> Result<(), Invalid> {
    let mut written = HashMap::new();
    for WitPackage(files) in sources {
        let mut map = SourceMap::new();
        files.iter().for_each(|(name, text)| map.push_str(name, text));
        let group = map.parse().map_err(|(map, error)| invalid!("the WIT is wrong: {}", error.render(&map)))?;
        for mut package in [group.main].into_iter().chain(group.nested) {
            let interfaces = package.interfaces.iter_mut().map(|(id, interface)| (id, Some(&package.name), interface));
            let (worlds, types) = (package.worlds.iter_mut(), package.types.iter_mut());
            visit(interfaces, worlds.map(|w| w.1), types.map(|t| t.1), |path, docs| {
                if !docs.is_empty() {
                    written.insert(path, docs.clone());
                }
            });
        }
    }
    let Resolve { interfaces, packages, worlds, types, .. } = resolve;
    let interfaces = interfaces.iter_mut().map(|(id, i)| (id, i.package.map(|package| &packages[package].name), i));
    visit(interfaces, worlds.iter_mut().map(|w| w.1), types.iter_mut().map(|t| t.1), |path, docs| {
        *docs = written.get(&path).cloned().unwrap_or_default();
    });
    Ok(())
}

/// Visits each function's and field's docs, with a path that is the same before and after compiling.
fn visit<'a>(
    interfaces: impl Iterator<Item = (InterfaceId, Option<&'a PackageName>, &'a mut Interface)>,
    worlds: impl Iterator<Item = &'a mut World>,
    types: impl Iterator<Item = &'a mut TypeDef>,
    mut visitor: impl FnMut(String, &mut Docs),
) {
    let mut scopes = HashMap::new();
    for (key, item) in worlds.flat_map(|world| &mut world.exports) {
        match (key, item) {
            (_, WorldItem::Function(function)) => visitor(format!("#{}", function.name), &mut function.docs),
            (WorldKey::Name(name), WorldItem::Interface { id, .. }) => drop(scopes.insert(*id, name.clone())),
            _ => {}
        }
    }
    for (id, package, interface) in interfaces {
        if let (Some(package), Some(name)) = (package, &interface.name) {
            scopes.insert(id, format!("{}:{}/{name}", package.namespace, package.name));
        }
        let Some(scope) = scopes.get(&id) else { continue };
        for function in interface.functions.values_mut() {
            visitor(format!("{scope}#{}", function.name), &mut function.docs);
        }
    }
    for definition in types {
        let (Some(name), TypeDefKind::Record(record)) = (&definition.name, &mut definition.kind) else { continue };
        let scope = match definition.owner {
            TypeOwner::Interface(id) => scopes.get(&id).map_or("", String::as_str),
            _ => "",
        };
        for field in &mut record.fields {
            visitor(format!("{scope}.{name}.{}", field.name), &mut field.docs);
        }
    }
}
