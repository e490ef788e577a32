//! Debian's `docker-registry`, on a free port of loopback.

use std::fs::File;
use std::io::{Read, Write};
use std::net::TcpStream;
use std::process::{Child, Command};
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use tempfile::TempDir;

use super::certificates::Certificates;

pub(super) const USER: &str = "ada";
pub(super) const PASSWORD: &str = "correct:horse";
const PASSWORD_BCRYPT: &str = "$2b$04$WitmootTestSaltWitmooe7pIO35K8nzKVZehQXLFQ2rXucb4Ep.O";

pub(super) struct Registry {
    process: Child,
    folder: TempDir,
    /// With its port.
    pub(super) host: String,
}

impl Registry {
    pub(super) fn anonymous() -> Self {
        Self::start(|_, _| {})
    }

    pub(super) fn with_password() -> Self {
        Self::start(require_password)
    }

    pub(super) fn with_password_and_tls(certificates: &Certificates) -> Self {
        Self::start(|config, folder| {
            require_password(config, folder);
            config["http"]["tls"] =
                json!({ "certificate": certificates.path("server.pem"), "key": certificates.path("server.key") });
        })
    }

    /// It accepts tokens that are signed with the server key of `certificates`.
    pub(super) fn with_tokens_from(realm: &str, certificates: &Certificates) -> Self {
        let roots = certificates.path("authority.pem");
        let token = json!({ "realm": realm, "service": "registry", "issuer": "tests", "rootcertbundle": roots });
        Self::start(|config, _| config["auth"] = json!({ "token": token }))
    }

    fn start(configure: impl FnOnce(&mut Value, &TempDir)) -> Self {
        let folder = TempDir::new().unwrap();
        let path = |name| folder.path().join(name);
        let mut config = json!({
            "version": "0.1",
            "storage": { "filesystem": { "rootdirectory": path("data") } },
            "http": { "addr": "127.0.0.1:0" },
        });
        configure(&mut config, &folder);
        std::fs::write(path("config.yml"), config.to_string()).unwrap();
        let log = File::create(path("log")).unwrap();
        let mut command = Command::new("docker-registry");
        command.arg("serve").arg(path("config.yml")).stdout(log.try_clone().unwrap()).stderr(log);
        let process = command.spawn().expect("these tests need Debian's `docker-registry` on PATH");

        let (mut registry, start) = (Self { process, folder, host: String::new() }, Instant::now());
        loop {
            let log = registry.log();
            if let Some((host, _)) = log.split_once("listening on ").and_then(|(_, rest)| rest.split_once(['"', ','])) {
                registry.host = host.to_owned();
                return registry;
            }
            assert!(registry.process.try_wait().unwrap().is_none() && start.elapsed().as_secs() < 60, "{log}");
            std::thread::sleep(Duration::from_millis(10));
        }
    }

    fn log(&self) -> String {
        std::fs::read_to_string(self.folder.path().join("log")).unwrap()
    }

    pub(super) fn reference(&self, rest: &str) -> String {
        format!("oci://{}/{rest}", self.host)
    }

    /// Changes a blob behind the registry's back.
    pub(super) fn overwrite_blob(&self, digest: &str, content: &[u8]) {
        let hex = digest.strip_prefix("sha256:").unwrap();
        let file = self.folder.path().join(format!("data/docker/registry/v2/blobs/sha256/{}/{hex}/data", &hex[..2]));
        assert!(file.is_file());
        std::fs::write(file, content).unwrap();
    }

    /// The head and body of a successful answer of the registry's own API, asked with no code of Witmoot's.
    #[track_caller]
    pub(super) fn api(&self, method: &str, path: &str, media_type: &str, body: &[u8]) -> (String, Vec<u8>) {
        let mut stream = TcpStream::connect(&self.host).unwrap();
        let headers = format!("Accept: {media_type}\r\nContent-Type: {media_type}\r\nContent-Length: {}", body.len());
        write!(stream, "{method} /v2/{path} HTTP/1.0\r\nHost: {}\r\n{headers}\r\n\r\n", self.host).unwrap();
        stream.write_all(body).unwrap();
        let mut answer = Vec::new();
        stream.read_to_end(&mut answer).unwrap();
        let body = answer.split_off(answer.windows(4).position(|bytes| bytes == b"\r\n\r\n").unwrap() + 4);
        let head = String::from_utf8(answer).unwrap();
        assert!(head.starts_with("HTTP/1.0 20"), "{head}{}", String::from_utf8_lossy(&body));
        (head, body)
    }
}

impl Drop for Registry {
    fn drop(&mut self) {
        self.process.kill().ok();
        self.process.wait().ok();
    }
}

fn require_password(config: &mut Value, folder: &TempDir) {
    let path = folder.path().join("htpasswd");
    std::fs::write(&path, format!("{USER}:{PASSWORD_BCRYPT}\n")).unwrap();
    config["auth"] = json!({ "htpasswd": { "realm": "tests", "path": path } });
}
