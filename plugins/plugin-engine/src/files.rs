//! Files, over `wasi:filesystem`. The host decides what is there to reach.

use std::fs::{self, FileType, OpenOptions};
use std::io::{self, ErrorKind, Write};
use std::time::UNIX_EPOCH;

use rquickjs::{Ctx, Exception, Function, Object, Result, TypedArray};

use crate::memory::with_bytes;
use crate::runtime::Text;

pub(crate) fn add_to(engine: &Object<'_>) -> Result<()> {
    let ctx = engine.ctx();
    let files = Object::new(ctx.clone())?;
    files.set("read", Function::new(ctx.clone(), read))?;
    files.set("write", Function::new(ctx.clone(), write))?;
    files.set("list", Function::new(ctx.clone(), list))?;
    files.set("stat", Function::new(ctx.clone(), stat))?;
    files.set("makeFolder", Function::new(ctx.clone(), make_folder))?;
    files.set("remove", Function::new(ctx.clone(), remove))?;
    files.set("rename", Function::new(ctx.clone(), rename))?;
    engine.set("files", files)
}

fn read(ctx: Ctx<'_>, Text(path): Text) -> Result<TypedArray<'_, u8>> {
    let bytes = attempt(&ctx, "read", &path, fs::read(&path))?;
    TypedArray::new_copy(ctx, bytes)
}

fn write<'js>(ctx: Ctx<'js>, Text(path): Text, content: TypedArray<'js, u8>, append: bool) -> Result<()> {
    let file = OpenOptions::new().create(true).write(true).append(append).truncate(!append).open(&path);
    attempt(&ctx, "write", &path, file.and_then(|mut file| with_bytes(&content, |bytes| file.write_all(bytes))))
}

fn list(ctx: Ctx<'_>, Text(path): Text) -> Result<Vec<Object<'_>>> {
    let describe = |entry: io::Result<fs::DirEntry>| {
        let entry = entry?;
        Ok((entry.file_name().to_string_lossy().into_owned(), kind(entry.file_type()?)))
    };
    let entries = fs::read_dir(&path).and_then(|entries| entries.map(describe).collect());
    let mut entries: Vec<_> = attempt(&ctx, "list", &path, entries)?;
    entries.sort();
    let to_object = |(name, kind)| {
        let entry = Object::new(ctx.clone())?;
        entry.set("name", name)?;
        entry.set("kind", kind)?;
        Ok(entry)
    };
    entries.into_iter().map(to_object).collect()
}

fn stat(ctx: Ctx<'_>, Text(path): Text) -> Result<Object<'_>> {
    let metadata = attempt(&ctx, "look at", &path, fs::metadata(&path))?;
    let modified = metadata.modified().ok().and_then(|time| time.duration_since(UNIX_EPOCH).ok());
    let info = Object::new(ctx)?;
    info.set("kind", kind(metadata.file_type()))?;
    info.set("size", metadata.len() as f64)?;
    info.set("modified", modified.unwrap_or_default().as_millis() as f64)?;
    Ok(info)
}

fn make_folder(ctx: Ctx<'_>, Text(path): Text) -> Result<()> {
    attempt(&ctx, "make", &path, fs::create_dir_all(&path))
}

fn remove(ctx: Ctx<'_>, Text(path): Text, recursive: bool) -> Result<()> {
    let removed = fs::symlink_metadata(&path).and_then(|metadata| match (metadata.is_dir(), recursive) {
        (false, _) => fs::remove_file(&path),
        (true, false) => fs::remove_dir(&path),
        (true, true) => fs::remove_dir_all(&path),
    });
    attempt(&ctx, "remove", &path, removed)
}

fn rename(ctx: Ctx<'_>, Text(from): Text, Text(to): Text) -> Result<()> {
    attempt(&ctx, "rename", &format!("{from} to {to}"), fs::rename(&from, &to))
}

fn kind(file_type: FileType) -> &'static str {
    match file_type {
        _ if file_type.is_file() => "file",
        _ if file_type.is_dir() => "folder",
        _ if file_type.is_symlink() => "link",
        _ => "other",
    }
}

/// Throws a failure as an `Error` with a `code`.
fn attempt<T>(ctx: &Ctx<'_>, verb: &str, path: &str, outcome: io::Result<T>) -> Result<T> {
    outcome.or_else(|error| {
        let (code, reason) = match wasip2::filesystem::preopens::get_directories().is_empty() {
            true => ("denied", "the plugin has no files; its manifest must ask for `files` under [permissions]".into()),
            // WASI's numbers are not the system's, so they would mislead.
            false => (code_of(&error), error.to_string().split(" (os error").next().unwrap_or_default().to_owned()),
        };
        let exception = Exception::from_message(ctx.clone(), &format!("cannot {verb} {path}: {reason}"))?;
        exception.set("code", code)?;
        Err(exception.throw())
    })
}

/// By number, as `ErrorKind` tells few of WASI's errors apart.
fn code_of(error: &io::Error) -> &'static str {
    match error.raw_os_error() {
        Some(libc::ENOENT) => "not-found",
        Some(libc::EACCES | libc::EPERM | libc::EROFS | libc::ENOTCAPABLE) => "denied",
        Some(libc::EEXIST | libc::ENOTEMPTY) => "conflict",
        Some(libc::EISDIR | libc::ENOTDIR | libc::EINVAL | libc::ENAMETOOLONG | libc::ELOOP) => "invalid-argument",
        None if error.kind() == ErrorKind::InvalidInput => "invalid-argument",
        _ => "unavailable",
    }
}
