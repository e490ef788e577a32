//! Notebooks of Markdown and runnable code. `wit/notebook` describes the operations.

mod cell;
mod cell_operations;
mod dependencies;
mod document_operations;
mod import;
mod ipynb;
mod limits;
mod notebook;
mod output;
mod package;
mod run;
mod srcbook;
mod template;

use bindings::exports::witmoot::notebook::{cell as cell_api, document as document_api, notebook as notebook_api};

witmoot_sdk::plugin!(Plugin, wit = "../../wit/notebook");
struct Plugin;
