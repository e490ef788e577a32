//! What an operation is: manifests, plugin packages, and WIT reflected into names, schemas and
//! documentation. Nothing here compiles a component or touches a file.

mod description;
mod duration;
mod entry;
mod find;
mod foreign;
mod manifest;
mod migration;
mod names;
mod origin;
mod pack;
mod package;
mod permission;
mod prompt;
mod reflect;
mod schema;
mod shape;
mod signature;
mod text;
mod typescript;
mod wit_docs;

pub use description::{Description, Import, Operation};
pub use duration::{parse_duration, show_duration};
pub use entry::Entry;
pub use find::Finder;
pub use foreign::{BRIDGE, Foreign, check_server_name, namespace_of};
pub use manifest::{Access, Collection, Kind, Manifest, Permissions, Role, Setting, check_secret_name};
pub use names::{fold, misspelt, nearest};
pub use origin::{NetworkRule, Origin, Origins};
pub use pack::pack;
pub use package::{Package, check_component, code_digest, digest};
pub use permission::Permission;
pub use prompt::{Content, Prompt, PromptArgument, Resource};
pub use shape::{Case, Field, Function, Integer, Name, Shape};
pub use signature::{PublicKey, SecretKey, sign, signer, without_signature};
pub use text::{decode_text, parse_toml};
pub use wit_docs::WitPackage;

/// Why a manifest, a package or its WIT cannot be used: one sentence, with the cause and the fix.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{0}")]
pub struct Invalid(pub String);

macro_rules! invalid {
    ($($message:tt)*) => { $crate::Invalid(format!($($message)*)) };
}
pub(crate) use invalid;
