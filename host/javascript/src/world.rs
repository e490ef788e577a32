//! A plugin's world: what its author wrote, with all of the host's interfaces added.

use std::collections::HashSet;

use anyhow::{Context, Result, anyhow, bail, ensure};
use wit_parser::{
    CloneMaps, Function, FunctionKind, InterfaceId, LiveTypes, PackageId, Resolve, SourceMap, TypeDefKind,
    UnresolvedPackageGroup, WorldId, WorldItem, WorldKey,
};
use witmoot_catalog::WitPackage;

pub(crate) struct World {
    pub(crate) resolve: Resolve,
    pub(crate) id: WorldId,
    /// The plan and the glue module both number the functions in these orders.
    pub(crate) exports: Vec<Member>,
    pub(crate) imports: Vec<Member>,
}

pub(crate) struct Member {
    /// None for a function of the world itself.
    pub(crate) interface: Option<WorldKey>,
    pub(crate) function: Function,
}

impl World {
    pub(crate) fn read(host_wit: &[&str], packages: &[WitPackage]) -> Result<Self> {
        let mut resolve = Resolve::new();
        let host = resolve.push_group(parse(host_wit.iter().map(|text| ("witmoot:host", *text)))?)?;
        let id = push_project(&mut resolve, host, packages)?;
        let capabilities = resolve.select_world(&[host], Some("capabilities"))?;
        resolve.merge_worlds(capabilities, id, &mut CloneMaps::default())?;

        let world = &resolve.worlds[id];
        let exports: Vec<_> = world.exports.iter().flat_map(|(key, item)| members(&resolve, key, item)).collect();
        ensure!(!exports.is_empty(), "the world `{}` exports no function; export at least one", world.name);
        let mut imports = Vec::new();
        for (key, item) in &world.imports {
            let is_hosts = |id: &InterfaceId| resolve.interfaces[*id].package == Some(host);
            let mut members = members(&resolve, key, item);
            match key {
                // What JavaScript cannot call of the host's is no fault of the author's.
                WorldKey::Interface(id) if is_hosts(id) => members.retain(|it| check(&resolve, &it.function).is_ok()),
                WorldKey::Name(name) if !members.is_empty() => {
                    bail!("nothing can provide the import `{name}`; import an interface of another plugin's package")
                }
                _ => {}
            }
            imports.extend(members);
        }
        for Member { function, .. } in exports.iter().chain(&imports) {
            check(&resolve, function).with_context(|| format!("JavaScript cannot have `{}`", function.name))?;
        }
        Ok(Self { resolve, id, exports, imports })
    }
}

fn parse<'a>(files: impl Iterator<Item = (&'a str, &'a str)>) -> Result<UnresolvedPackageGroup> {
    let mut map = SourceMap::new();
    files.for_each(|(name, text)| map.push_str(name, text));
    map.parse().map_err(|(map, error)| anyhow!("the WIT is wrong: {}", error.render(&map)))
}

fn push_project(resolve: &mut Resolve, host: PackageId, packages: &[WitPackage]) -> Result<WorldId> {
    let mut groups = packages.iter().map(|package| parse(package.0.iter().map(|(name, text)| (&**name, &**text))));
    let main = groups.next().context("the project has no WIT")??;
    let mut dependencies = groups.collect::<Result<Vec<_>>>()?;
    // An editor may need a copy of `witmoot:host`. The binary's own is the one that counts.
    // Of a built-in plugin's, the project's copy comes first.
    let mut seen = HashSet::from([resolve.packages[host].name.clone(), main.main.name.clone()]);
    dependencies.retain(|group| seen.insert(group.main.name.clone()));
    let package = resolve.push_groups(main, dependencies);
    let package = package.map_err(|error| anyhow!("the WIT is wrong: {}", resolve.render_error(&error.into())))?;
    let world = resolve.select_world(&[package], None).or_else(|_| resolve.select_world(&[package], Some("plugin")));
    world.map_err(|_| anyhow!("the project's WIT must have just one world, or one that is named `plugin`"))
}

fn members(resolve: &Resolve, key: &WorldKey, item: &WorldItem) -> Vec<Member> {
    match item {
        WorldItem::Function(function) => vec![Member { interface: None, function: function.clone() }],
        WorldItem::Interface { id, .. } => {
            let member = |function: &Function| Member { interface: Some(key.clone()), function: function.clone() };
            resolve.interfaces[*id].functions.values().map(member).collect()
        }
        WorldItem::Type { .. } => Vec::new(),
    }
}

/// Whether a function passes nothing but values.
fn check(resolve: &Resolve, function: &Function) -> Result<()> {
    use TypeDefKind::{Enum, Flags, Handle, List, Option, Record, Resource, Result, Tuple, Type, Variant};
    ensure!(function.kind != FunctionKind::AsyncFreestanding, "it is `async` in WIT; only its JavaScript may be");
    ensure!(function.kind == FunctionKind::Freestanding, "it belongs to a resource; use plain functions and records");
    let mut types = LiveTypes::default();
    types.add_func(resolve, function);
    for id in types.iter() {
        match &resolve.types[id].kind {
            Enum(_) | Flags(_) | List(_) | Option(_) | Record(_) | Result(_) | Tuple(_) | Type(_) | Variant(_) => {}
            Handle(_) | Resource => bail!("it passes a resource, which cannot outlive a call; pass an id instead"),
            other => bail!("it uses a `{}` type, which WASI 0.2 lacks; use a list", other.as_str()),
        }
    }
    Ok(())
}
