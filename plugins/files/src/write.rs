use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use witmoot_sdk::{Error, Result};

use crate::api::{Encoding, WriteRequest, Written};
use crate::path::{self, failed};
use crate::replace::{fill, replace};
use crate::text;

/// Enough of a file to tell its line endings by.
const SAMPLE_BYTES: usize = 64 << 10;

pub fn write(request: WriteRequest) -> Result<Written> {
    let (path, appends) = (path::whole(&request.path)?, request.append == Some(true));
    let failed = failed("write", &path);
    let before = match text::start_of(&path, SAMPLE_BYTES) {
        Err(error) if error.kind() == ErrorKind::NotFound => None,
        sample => Some(sample.map_err(&failed)?),
    };
    let bytes = match (request.encoding, &before) {
        (Some(Encoding::Base64), _) => BASE64_STANDARD
            .decode(request.content.replace(['\r', '\n'], ""))
            .map_err(|error| Error::invalid_argument(format!("`content` is not base64: {error}")))?,
        (_, Some(before)) if !text::is_binary(before) => in_the_manner_of(before, request.content, appends).into(),
        _ => request.content.into_bytes(),
    };
    let written = match before {
        None => create(&path, &bytes, appends),
        Some(_) if appends => append(&path, &bytes),
        Some(_) => replace(&path, &bytes, || true).map(drop),
    };
    written.map_err(&failed)?;
    Ok(Written { path: path.clone(), bytes: bytes.len() as u64, created: before.is_none() })
}

fn in_the_manner_of(before: &[u8], content: String, appends: bool) -> String {
    let content = if text::uses_crlf(before) { text::with_crlf(&content) } else { content };
    let lacks_bom = !appends && before.starts_with(text::BOM.as_bytes()) && !content.starts_with(text::BOM);
    if lacks_bom { text::BOM.to_owned() + &content } else { content }
}

fn create(path: &str, bytes: &[u8], appends: bool) -> io::Result<()> {
    fs::create_dir_all(path::split(path).0)?;
    if appends {
        return append(path, bytes);
    }
    match File::create_new(path) {
        Ok(mut file) => fill(&mut file, bytes).inspect_err(|_| drop(fs::remove_file(path))),
        // It is a link that leads nowhere yet, or another caller has just made it.
        Err(error) if error.kind() == ErrorKind::AlreadyExists => fs::write(path, bytes),
        Err(error) => Err(error),
    }
}

fn append(path: &str, bytes: &[u8]) -> io::Result<()> {
    File::options().append(true).create(true).open(path)?.write_all(bytes)
}
