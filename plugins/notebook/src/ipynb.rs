//! Writes Jupyter's format, nbformat 4.5.

use crate::cell::Cell;
use crate::cell_api::{Kind, Output};
use crate::dependencies::Dependencies;
use crate::notebook::Notebook;
use crate::{package, srcbook};
use witmoot_sdk::Result;
use witmoot_sdk::serde_json::{self, Value, json};

pub(crate) fn encode(notebook: &Notebook, title: &str, with_outputs: bool) -> Result<String> {
    let dependencies = Dependencies::among(&notebook.cells);
    let (mut cells, mut executions) = (Vec::new(), 0);
    for (position, cell) in notebook.cells.iter().enumerate() {
        cells.push(match cell.kind {
            Kind::Package if cell.content == package::EMPTY => continue,
            Kind::Package => markdown(cell, &srcbook::file(cell)),
            Kind::Title => markdown(cell, &srcbook::heading(cell)),
            Kind::Markdown => markdown(cell, &cell.content),
            Kind::Code => {
                let output = if with_outputs { notebook.view(position, &dependencies)?.output } else { None };
                executions += u32::from(output.is_some());
                code(cell, output.as_ref(), executions)
            }
        });
    }
    // No `kernelspec`: Jupyter then asks which kernel to use, where a guess would name one that is missing.
    let language = notebook.head.language;
    let language_info = json!({ "name": language.name(), "file_extension": language.extension() });
    let metadata = json!({ "title": title, "language_info": language_info });
    let document = json!({ "nbformat": 4, "nbformat_minor": 5, "metadata": metadata, "cells": cells });
    Ok(serde_json::to_string_pretty(&document)? + "\n")
}

fn markdown(cell: &Cell, text: &str) -> Value {
    json!({ "cell_type": "markdown", "id": cell.id, "metadata": {}, "source": lines(text) })
}

fn code(cell: &Cell, output: Option<&Output>, execution: u32) -> Value {
    let mut metadata = json!({ "name": cell.name() });
    if output.is_some_and(|output| output.stale) {
        metadata["tags"] = json!(["stale"]);
    }
    json!({
        "cell_type": "code",
        "id": cell.id,
        "metadata": metadata,
        "source": lines(&cell.content),
        "execution_count": output.map(|_| execution),
        "outputs": output.map(|output| outputs(output, execution)).unwrap_or_default(),
    })
}

fn outputs(output: &Output, execution: u32) -> Vec<Value> {
    let streams = [("stdout", &output.stdout), ("stderr", &output.stderr)].into_iter();
    let stream = |(name, text): (&str, &String)| json!({ "output_type": "stream", "name": name, "text": lines(text) });
    let mut outputs: Vec<_> = streams.filter(|(_, text)| !text.is_empty()).map(stream).collect();
    if let Some(value) = &output.value {
        let data = json!({ "text/plain": [value] });
        outputs.push(
            json!({ "output_type": "execute_result", "execution_count": execution, "data": data, "metadata": {} }),
        );
    }
    if let Some(error) = &output.error {
        let named = error.message.split_once(": ").filter(|(name, _)| name.ends_with("Error") && !name.contains(' '));
        let (name, detail) = named.unwrap_or(("Error", &error.message));
        outputs.push(json!({ "output_type": "error", "ename": name, "evalue": detail, "traceback": [error.message] }));
    }
    outputs
}

/// As Jupyter saves text, so that a diff shows the lines that changed.
fn lines(text: &str) -> Vec<&str> {
    text.split_inclusive('\n').collect()
}
