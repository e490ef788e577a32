//! Links a plugin's imports of other plugins' interfaces through the gate.

use std::sync::Arc;

use wasmtime::component::{Linker, Val};
use witmoot_catalog::{Description, Function, Import};

use crate::dispatch::{self, Call};
use crate::guest::Guest;
use crate::{Failure, convert};

pub(crate) fn link_imports(linker: &mut Linker<Guest>, plugin: &Arc<Description>) -> wasmtime::Result<()> {
    for (import_index, import) in plugin.imports.iter().enumerate() {
        let mut interface = linker.instance(&import.interface)?;
        for (function_index, function) in import.functions.iter().enumerate() {
            let plugin = plugin.clone();
            interface.func_new_async(&function.wit_name, move |mut store, _, parameters, results| {
                let plugin = plugin.clone();
                Box::new(async move {
                    let import = &plugin.imports[import_index];
                    let call: &Call = store.data_mut().call();
                    let returned = forward(call, import, &import.functions[function_index], parameters).await?;
                    results.iter_mut().zip(returned).for_each(|(result, returned)| *result = returned);
                    Ok(())
                })
            })?;
        }
    }
    Ok(())
}

/// Wasmtime demands exact types, so values cross as JSON and are matched by field name.
async fn forward(
    call: &Call,
    import: &Import,
    function: &Function,
    parameters: &[Val],
) -> Result<Option<Val>, Failure> {
    let outcome = async {
        let target = call.run.registry()?.provider(import, function)?;
        let arguments = convert::imported_call(function, parameters, call.run.limits())?;
        dispatch::call(&call.run, &call.place, target, &arguments).await
    };
    let outcome = outcome.await;
    call.check()?;
    convert::imported_result(function, outcome)
}
