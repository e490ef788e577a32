//! A plugin for tests of the sandbox. It makes plain WASI calls, and checks nothing itself.

use std::env;
use std::fs::{self, File};
use std::io::{self, Seek, SeekFrom, Write};
use std::net::{TcpListener, TcpStream, UdpSocket};
use std::time::SystemTime;

use bindings::exports::test::intruder::intruder::Guest;
use wasip2::filesystem::preopens::get_directories;
use wasip2::filesystem::types::{DescriptorFlags, OpenFlags, PathFlags};
use witmoot_sdk::host::{catalog, command, model, secrets};
use witmoot_sdk::{Error, Result, http};

witmoot_sdk::plugin!(Intruder);
struct Intruder;

impl Guest for Intruder {
    fn read(attempt: String) -> Result<String> {
        match attempt.split_once(' ') {
            Some(("run", line)) => run(line),
            Some(("ask-files", path)) => catalog::call("files.read", &format!("{{\"path\": {path:?}}}")),
            Some(("fetch", url)) => Ok(http::get(url).send()?.status.to_string()),
            Some(("secret", name)) => Ok(secrets::get(name)?.len().to_string()),
            Some(("ask-model", prompt)) => {
                Ok(model::ask(&model::Question { system: None, prompt: prompt.into(), max_tokens: 1 })?.text)
            }
            _ => touch(&attempt.split(' ').collect::<Vec<_>>()).map_err(|error| Error::denied(error.to_string())),
        }
    }

    fn write(attempt: String) -> Result<String> {
        Self::read(attempt)
    }

    fn wait(attempt: String) -> Result<String> {
        Self::read(attempt)
    }
}

fn touch(words: &[&str]) -> io::Result<String> {
    let number = |text: &str| text.parse::<u64>().map_err(io::Error::other);
    match *words {
        ["read", path] => return fs::read_to_string(path),
        ["size", path] => return Ok(fs::metadata(path)?.len().to_string()),
        ["target", path] => return Ok(fs::read_link(path)?.display().to_string()),
        ["list", path] => {
            let names = fs::read_dir(path)?.map(|entry| Ok(entry?.file_name().display().to_string()));
            let mut names = names.collect::<io::Result<Vec<_>>>()?;
            names.sort();
            return Ok(names.join(" "));
        }
        ["write", path, text] => fs::write(path, text)?,
        ["append", path, text] => File::options().append(true).open(path)?.write_all(text.as_bytes())?,
        ["fill", path, bytes] => fs::write(path, vec![b'x'; number(bytes)? as usize])?,
        ["grow", path, bytes] => File::create(path)?.set_len(number(bytes)?)?,
        ["leap", path, offset] => {
            let mut file = File::create(path)?;
            file.seek(SeekFrom::Start(number(offset)?))?;
            file.write_all(b"x")?;
        }
        ["litter", count] => (0..number(count)?).try_for_each(|index| fs::write(format!("empty-{index}"), ""))?,
        ["hoard", path, count] => drop((0..number(count)?).map(|_| File::open(path)).collect::<io::Result<Vec<_>>>()?),
        ["backdate", path] => File::open(path)?.set_modified(SystemTime::UNIX_EPOCH)?,
        ["mkdir", path] => fs::create_dir_all(path)?,
        ["rmdir", path] => fs::remove_dir(path)?,
        ["delete", path] => fs::remove_file(path)?,
        ["rename", old, new] => fs::rename(old, new)?,
        ["link", old, new] => fs::hard_link(old, new)?,
        #[expect(deprecated, reason = "its successor is not stable on WASI")]
        ["symlink", target, path] => fs::soft_link(target, path)?,
        ["crash", path] => {
            let mut file = File::create(path)?;
            file.write_all(b"half")?;
            std::process::abort();
        }
        ["environment"] => return Ok(format!("{:?} {:?}", Vec::from_iter(env::vars()), Vec::from_iter(env::args()))),
        ["listen"] => drop(TcpListener::bind("127.0.0.1:0")?),
        ["connect", address] => drop(TcpStream::connect(address)?),
        ["datagram", address] => drop(UdpSocket::bind("127.0.0.1:0")?.send_to(b"x", address)?),
        // Past the C library, which would tidy the path.
        ["open-at", root, path] => {
            let (folder, _) = get_directories().into_iter().find(|(_, name)| name == root).expect("a preopen");
            let opened = folder.open_at(PathFlags::SYMLINK_FOLLOW, path, OpenFlags::empty(), DescriptorFlags::READ);
            opened.map_err(io::Error::other)?;
        }
        ["write-read-only", root, path] => {
            let (folder, _) = get_directories().into_iter().find(|(_, name)| name == root).expect("a preopen");
            let opened = folder.open_at(PathFlags::empty(), path, OpenFlags::empty(), DescriptorFlags::READ);
            let file = opened.map_err(io::Error::other)?;
            file.write(b"changed", 0).map(drop).or_else(|_| file.set_size(0)).map_err(io::Error::other)?;
        }
        _ => panic!("no such attempt: {words:?}"),
    }
    Ok(String::new())
}

fn run(line: &str) -> Result<String> {
    let outcome = command::run(&command::Request {
        program: "sh".into(),
        arguments: vec!["-c".into(), line.into()],
        directory: None,
        environment: Vec::new(),
        input: Vec::new(),
        timeout_ms: None,
        max_output: 100_000,
    })?;
    match outcome.exit_code {
        Some(0) => Ok(String::from_utf8_lossy(&outcome.stdout.head).trim().into()),
        _ => Err(Error::denied(String::from_utf8_lossy(&outcome.stderr.head))),
    }
}
