//! The export that brings a plugin's records up to its `data-version`.

use crate::{Description, Integer, Invalid, Kind, Operation, Role, Shape, invalid};

const SIGNATURE: &str = "migrate: func(from-version: u32) -> result<_, error>";

/// Takes the migration out of the operations. With no `data-version`, `migrate` is a name like any other.
pub(crate) fn take(plugin: &mut Description) -> Result<Option<Operation>, Invalid> {
    if plugin.manifest.data_version == 0 {
        return Ok(None);
    }
    let is_migration =
        |operation: &Operation| operation.name.split_once('.').is_some_and(|(_, rest)| rest == "migrate");
    let Some(position) = plugin.operations.iter().position(is_migration) else {
        return Err(invalid!("the manifest has a `data-version`, so the plugin must export `{SIGNATURE}`"));
    };
    let migration = plugin.operations.remove(position);
    if !matches!(&*migration.function.input, [only] if matches!(*only.shape, Shape::Integer(Integer::U32))) {
        return Err(invalid!("the plugin's migration takes the wrong parameters; declare it as `{SIGNATURE}`"));
    } else if plugin.operations.is_empty() {
        return Err(invalid!("the component exports only its migration, so the plugin would have no operation"));
    }
    Ok(Some(Operation { kind: Kind::Write, role: Role::Agent, ..migration }))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::description::tests::describe;

    #[test]
    fn a_data_version_needs_a_migration_and_an_operation() {
        for (exports, expected) in [
            ("export f: func();", "must export `migrate: "),
            ("export f: func(); export migrate: func(to: string);", "wrong parameters"),
            ("export migrate: func(from-version: u32);", "only its migration"),
        ] {
            let mut plugin =
                describe("data-version = 1\n[collections.c]", &format!("world w {{ {exports} }}")).unwrap();
            let error = take(&mut plugin).unwrap_err().0;
            assert!(error.contains(expected), "{error}");
        }
    }
}
