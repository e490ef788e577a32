//! The `plugin!` macro. Use it through `witmoot-sdk`, which documents it.
//!
//! It reads the plugin's WIT in order to configure `wit_bindgen::generate!`, which refuses an option
//! that names an interface or type that the world does not have.

mod serde_attributes;

use proc_macro::TokenStream;
use std::error::Error;
use std::path::{Path, PathBuf};
use syn::parse::{Parse, ParseStream};
use syn::{Ident, LitStr, Token};
use wit_bindgen_core::wit_parser::{Resolve, WorldKey};

const HOST_WIT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../../wit/host");
/// The same folder in a project from `witmoot plugin new`, which may have moved since this macro was compiled.
const PROJECTS_HOST_WIT: &str = "witmoot/wit/host";

#[proc_macro]
pub fn plugin(input: TokenStream) -> TokenStream {
    let arguments = syn::parse_macro_input!(input as Arguments);
    expand(&arguments)
        .unwrap_or_else(|error| syn::Error::new(arguments.implementor.span(), error).to_compile_error().into())
}

struct Arguments {
    implementor: Ident,
    /// Dependencies first; the last folder holds the plugin's world.
    wit: Vec<String>,
    world: Option<String>,
}

impl Parse for Arguments {
    fn parse(input: ParseStream) -> syn::Result<Self> {
        let mut arguments = Self { implementor: input.parse()?, wit: Vec::new(), world: None };
        while input.parse::<Option<Token![,]>>()?.is_some() && !input.is_empty() {
            let name: Ident = input.parse()?;
            input.parse::<Token![=]>()?;
            let value = input.parse::<LitStr>()?.value();
            match name.to_string().as_str() {
                "wit" => arguments.wit.push(value),
                "world" => arguments.world = Some(value),
                _ => return Err(syn::Error::new(name.span(), "expected `wit` or `world`")),
            }
        }
        if arguments.wit.is_empty() {
            arguments.wit.push("wit".into());
        }
        Ok(arguments)
    }
}

fn expand(arguments: &Arguments) -> Result<TokenStream, Box<dyn Error>> {
    let root = PathBuf::from(std::env::var("CARGO_MANIFEST_DIR")?);
    let mut resolve = Resolve::default();
    let mut folders = vec![Some(root.join(PROJECTS_HOST_WIT)).filter(|own| own.is_dir()).unwrap_or(HOST_WIT.into())];
    folders.extend(arguments.wit.iter().map(|folder| root.join(folder)));
    let mut read = |folder: &PathBuf| match resolve.push_path(folder) {
        Ok((package, _)) => Ok(package),
        Err(error) => Err(format!("{}: {}", folder.display(), resolve.render_error(&error))),
    };
    let host = read(&folders[0])?;
    let package = folders[1..].iter().try_fold(host, |_, folder| read(folder))?;
    let world = &resolve.worlds[resolve.select_world(&[package], arguments.world.as_deref())?];
    // With `%`, each part may be one of WIT's own words.
    let world_name = resolve.id_of_name(world.package.unwrap_or(package), &world.name);
    let world_name = format!("%{}", world_name.replace(':', ":%").replace('/', "/%"));

    let mut shared = String::new();
    for key in world.imports.keys() {
        if let WorldKey::Interface(id) = key
            && let interface = &resolve.interfaces[*id]
            && let (true, Some(name)) = (interface.package == Some(host), &interface.name)
        {
            let module = name.replace('-', "_");
            shared += &format!("{:?}: ::witmoot_sdk::host::{module},", resolve.name_world_key(key));
        }
    }

    let manifest = root.join("plugin.toml");
    let attributes = serde_attributes::options(&resolve, world, host, has_snake_enums(&manifest));
    // Including the manifest makes Cargo expand this again when it changes.
    let watch =
        if manifest.exists() { format!("const _: &[u8] = include_bytes!({manifest:?});") } else { String::new() };
    let implementor = &arguments.implementor;
    let source = format!(
        r#"
        mod bindings {{
            ::witmoot_sdk::wit_bindgen::generate!({{
                path: {folders:?},
                world: {world_name:?},
                with: {{ {shared} }},
                generate_all,
                generate_unused_types: true,
                runtime_path: "::witmoot_sdk::wit_bindgen::rt",
                bitflags_path: "::witmoot_sdk::wit_bindgen::rt::bitflags",
                {attributes}
            }});
            {watch}
        }}
        bindings::export!({implementor} with_types_in bindings);
        "#
    );
    Ok(source.parse()?)
}

/// A manifest that is missing or wrong is for `witmoot plugin pack` to report.
fn has_snake_enums(manifest: &Path) -> bool {
    let bytes = std::fs::read(manifest).unwrap_or_default();
    let utf16 = |unit: fn([u8; 2]) -> u16| {
        String::from_utf16_lossy(&bytes.as_chunks().0.iter().copied().map(unit).collect::<Vec<_>>())
    };
    let text = match bytes[..] {
        [0xFF, 0xFE, ..] | [1..=255, 0, ..] => utf16(u16::from_le_bytes),
        [0xFE, 0xFF, ..] | [0, 1..=255, ..] => utf16(u16::from_be_bytes),
        _ => String::from_utf8_lossy(&bytes).into_owned(),
    };
    toml::de::DeTable::parse(text.trim_start_matches('\u{feff}'))
        .is_ok_and(|table| table.get_ref().get("enum-case").and_then(|case| case.get_ref().as_str()) == Some("snake"))
}
