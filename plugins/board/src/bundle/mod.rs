//! Bundles: attributions and reviews on their way from one board to another.

mod document;
mod export;
pub(crate) mod foreign;
mod import;
pub(crate) mod intake;
pub(crate) mod row;

use self::document::Document;
use crate::Plugin;
use crate::api::bundle::{BatchRequest, ExportRequest, Guest, ImportRequest, Imported};
use witmoot_sdk::Result;

impl Guest for Plugin {
    fn export(request: ExportRequest) -> Result<String> {
        export::bundle(request)
    }

    fn import(request: ImportRequest) -> Result<Imported> {
        import::whole(&request)
    }

    fn import_batch(request: BatchRequest) -> Result<Imported> {
        import::batch(request)
    }

    fn digest(bundle: String) -> Result<String> {
        Document::parse(&bundle)?.digest()
    }
}
