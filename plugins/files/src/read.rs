//! A page is read without holding the rest, so a file of any size can be paged through.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use witmoot_sdk::{Error, Result};

use crate::api::{Encoding, Page, ReadRequest};
use crate::path::{self, failed};
use crate::{chosen, text};

const DEFAULT_LINES: usize = 2_000;
/// With JSON's escapes, this still fits in a script's reply.
const DEFAULT_BYTES: usize = 20_000;
const BUFFER_BYTES: usize = 128 << 10;

pub fn read(request: ReadRequest) -> Result<Page> {
    let path = path::whole(&request.path)?;
    let max_bytes = chosen("maxBytes", request.max_bytes, DEFAULT_BYTES, text::MAX_BYTES)?;
    let failed = failed("read", &path);
    let file = File::open(&path).map_err(&failed)?;
    let metadata = file.metadata().map_err(&failed)?;
    if metadata.is_dir() {
        return Err(failed(io::ErrorKind::IsADirectory.into()));
    }
    let (content, size) = (String::new(), metadata.len());
    let page = Page { path: path.clone(), content, next_offset: None, truncated: false, total_lines: None, size };
    if request.encoding == Some(Encoding::Base64) {
        let most = (max_bytes / 4 * 3).max(1).min(chosen("limit", request.limit, usize::MAX, usize::MAX)?);
        return bytes(file, request.offset.unwrap_or(0), most, page).map_err(failed);
    }
    let first = request.offset.unwrap_or(1).max(1);
    let most = chosen("limit", request.limit, DEFAULT_LINES, usize::MAX)?;
    lines(BufReader::with_capacity(BUFFER_BYTES, file), first, most, max_bytes, page)
}

fn bytes(mut file: File, offset: u64, most: usize, page: Page) -> io::Result<Page> {
    let mut bytes = Vec::new();
    file.seek(SeekFrom::Start(offset.min(page.size)))?;
    file.take(most as u64).read_to_end(&mut bytes)?;
    let next_offset = Some(offset.saturating_add(bytes.len() as u64)).filter(|next| *next < page.size);
    Ok(Page { content: BASE64_STANDARD.encode(bytes), next_offset, ..page })
}

fn lines(mut file: BufReader<File>, first: u64, most: usize, max_bytes: usize, mut page: Page) -> Result<Page> {
    let path = page.path.clone();
    let failed = failed("read", &path);
    let start = file.fill_buf().map_err(&failed)?;
    if text::is_binary(start) {
        return Err(text::not_text(&path));
    } else if start.starts_with(text::BOM.as_bytes()) {
        file.consume(text::BOM.len());
    }
    let before = skip_lines(&mut file, first - 1).map_err(&failed)?;
    if first > 1 && file.fill_buf().map_err(&failed)?.is_empty() {
        return Err(Error::invalid_argument(format!("{path} has {before} lines, so there is no line {first}.")));
    }

    // `begun` counts a line that turned out not to fit, and `kept` does not.
    let (mut content, mut begun, mut kept) = (Vec::new(), 0, 0);
    while kept < most as u64 && kept == begun && !page.truncated {
        let held = content.len();
        if file.by_ref().take((max_bytes - held) as u64 + 1).read_until(b'\n', &mut content).map_err(&failed)? == 0 {
            break;
        }
        begun += 1;
        if content.len() > max_bytes {
            if content.last() != Some(&b'\n') {
                file.skip_until(b'\n').map_err(&failed)?;
            }
            page.truncated = held == 0;
            let between_characters = (0..=max_bytes).rfind(|end| content[*end] & 0xc0 != 0x80).unwrap_or(0);
            content.truncate(if page.truncated { between_characters } else { held });
        }
        kept += u64::from(content.len() > held || page.truncated);
    }
    page.content = String::from_utf8(content).map_err(|_| text::not_text(&path))?;
    if begun > kept || !file.fill_buf().map_err(&failed)?.is_empty() {
        page.next_offset = Some(first + kept);
    }
    if page.size <= text::MAX_BYTES as u64 {
        page.total_lines = Some(before + begun + skip_lines(&mut file, u64::MAX).map_err(&failed)?);
    }
    Ok(page)
}

/// Returns how many there were.
fn skip_lines(file: &mut impl BufRead, most: u64) -> io::Result<u64> {
    let mut skipped = 0;
    while skipped < most && file.skip_until(b'\n')? > 0 {
        skipped += 1;
    }
    Ok(skipped)
}
