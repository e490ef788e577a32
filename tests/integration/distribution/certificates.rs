//! A certificate authority and a server's certificate, made with `openssl`.

use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use tempfile::TempDir;

use crate::harness::Witmoot;

/// Witmoot treats this as a remote host, and yet a connection to it stays on loopback. So with the port of
/// the test's own server, nothing can reach anyone else even if a check fails.
pub(super) const SEEMINGLY_REMOTE: &str = "0.0.0.0";

pub(crate) struct Certificates(TempDir);

impl Certificates {
    /// The server's certificate is not for `localhost`.
    pub(crate) fn new() -> Self {
        let made = Self(TempDir::new().unwrap());
        let settings = "[req]\ndistinguished_name = name\n[name]\n\
            [authority]\nbasicConstraints = critical, CA:TRUE\n\
            [server]\nbasicConstraints = CA:FALSE\nsubjectAltName = IP:127.0.0.1, IP:0.0.0.0\n";
        std::fs::write(made.path("settings"), settings).unwrap();
        for (name, more) in [
            ("authority", "-newkey ec -pkeyopt ec_paramgen_curve:P-256"),
            ("server", "-newkey rsa:2048 -CA authority.pem -CAkey authority.key"),
        ] {
            let request = format!("req -x509 -nodes -days 2 -config settings -extensions {name} -subj /CN={name}");
            made.openssl(&format!("{request} -keyout {name}.key -out {name}.pem {more}"), b"");
        }
        made
    }

    pub(super) fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub(crate) fn trusted_by(&self, witmoot: Witmoot) -> Witmoot {
        witmoot.with("SSL_CERT_FILE", self.path("authority.pem").to_str().unwrap())
    }

    pub(super) fn openssl(&self, args: &str, input: &[u8]) -> Vec<u8> {
        let mut command = Command::new("openssl");
        command.args(args.split(' ')).current_dir(self.0.path());
        let child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
        let mut child = child.expect("these tests need `openssl` on PATH");
        child.stdin.take().unwrap().write_all(input).unwrap();
        let output = child.wait_with_output().unwrap();
        assert!(output.status.success(), "openssl {args}: {}", String::from_utf8_lossy(&output.stderr));
        output.stdout
    }
}
