//! The first line: `<!-- srcbook:{"language":"javascript"} -->`.

use crate::cell_api::Language;
use crate::limits;
use serde::{Deserialize, Serialize};
use witmoot_sdk::{Error, Result, serde_json};

const EXAMPLE: &str = r#"<!-- srcbook:{"language":"javascript"} -->"#;

#[derive(Serialize, Deserialize)]
pub(crate) struct Header {
    pub language: Language,
    #[serde(rename = "tsconfig.json", skip_serializing_if = "Option::is_none")]
    pub tsconfig: Option<String>,
}

impl Header {
    pub(super) fn write(&self) -> Result<String> {
        Ok(format!("<!-- srcbook:{} -->", serde_json::to_string(self)?.replace("-->", "--\\u003e")))
    }

    /// Also returns the text that follows it.
    pub(super) fn read<'a>(
        text: &'a str,
        fallback: Option<Language>,
        warnings: &mut Vec<String>,
    ) -> Result<(Self, &'a str)> {
        let comment = text.trim_start().strip_prefix("<!--").map(str::trim_start);
        let Some(json) = comment.and_then(|comment| comment.strip_prefix("srcbook:")) else {
            let language = fallback.filter(|_| !text.trim().is_empty()).ok_or_else(|| missing(text))?;
            warnings.push(format!("It has no srcbook header, and was read as {}.", language.name()));
            return Ok((Self { language, tsconfig: None }, text));
        };
        let damaged = |cause: String| {
            Error::invalid_argument(format!("The srcbook header is not valid: {cause}. It should be like {EXAMPLE}."))
        };
        let mut values = serde_json::Deserializer::from_str(json).into_iter::<Self>();
        let header = values.next().ok_or_else(|| damaged("it is empty".into()))?;
        let header = header.map_err(|error| damaged(error.to_string()))?;
        let rest = json[values.byte_offset()..].trim_start().strip_prefix("-->");
        if header.tsconfig.as_ref().is_some_and(|tsconfig| tsconfig.len() > limits::TSCONFIG_BYTES) {
            return Err(damaged(format!("its tsconfig.json takes more than {} bytes", limits::TSCONFIG_BYTES)));
        }
        Ok((header, rest.ok_or_else(|| damaged("no `-->` follows its JSON".into()))?))
    }
}

fn missing(text: &str) -> Error {
    let what = match text.trim() {
        "" => "The text is empty",
        text if text.starts_with('{') && text.contains("\"nbformat\"") => "A Jupyter notebook cannot be loaded",
        text if text.ends_with(".md") && !text.contains('\n') => "This is a file's name, not its text",
        _ => "The text has no srcbook header",
    };
    Error::invalid_argument(format!("{what}. A .src.md file starts with a line like {EXAMPLE}."))
}
