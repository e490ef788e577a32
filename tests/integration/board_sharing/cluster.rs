//! A PostgreSQL server of the test's own, on loopback.

use std::fs;
use std::io::{BufRead, BufReader};
use std::net::TcpListener;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use tempfile::TempDir;

use super::{succeed, text};

pub(super) const PASSWORD: &str = "s3cr3t@/pw";

pub(super) struct Cluster {
    dir: TempDir,
    server: Child,
    pub(super) port: u16,
}

impl Cluster {
    /// With TLS, its certificate is for 127.0.0.1 only, and it takes no connection without.
    pub(super) fn start(with_tls: bool) -> Self {
        let dir = TempDir::new().unwrap();
        let (path, kind) = (dir.path(), if with_tls { "hostssl" } else { "host" });
        fs::write(path.join("password"), PASSWORD).unwrap();
        if with_tls {
            make_certificates(path);
        }
        if is_root() {
            succeed(Command::new("chown").args(["-R", "nobody"]).arg(path));
        }
        let options =
            "-D data --username team --pwfile password --auth scram-sha-256 --encoding UTF8 --no-locale --no-sync";
        succeed(program(path, "initdb").args(options.split(' ')));
        fs::write(path.join("data/pg_hba.conf"), format!("{kind} all all 127.0.0.1/32 scram-sha-256\n")).unwrap();

        // Another test may take the port between its choice and its use.
        let (server, port) = (0..5).find_map(|_| listen(path, with_tls)).expect("PostgreSQL did not start");
        Self { dir, server, port }
    }

    /// The password is not escaped, as people often leave it.
    pub(super) fn url(&self, query: &str) -> String {
        format!("postgres://team:{PASSWORD}@127.0.0.1:{}/postgres{query}", self.port)
    }

    pub(super) fn authority(&self) -> String {
        text(self.dir.path().join("authority.pem"))
    }

    pub(super) fn sql(&self, statement: &str) -> String {
        let mut psql = program(self.dir.path(), "psql");
        psql.args([
            "-X",
            "-At",
            "-h",
            "127.0.0.1",
            "-p",
            &self.port.to_string(),
            "-U",
            "team",
            "postgres",
            "-c",
            statement,
        ]);
        succeed(psql.env("PGPASSWORD", PASSWORD).env("PGCLIENTENCODING", "UTF8"))
    }
}

impl Drop for Cluster {
    fn drop(&mut self) {
        program(self.dir.path(), "pg_ctl").args(["stop", "-D", "data", "-m", "immediate", "--no-wait"]).output().ok();
        self.server.wait().ok();
    }
}

fn listen(dir: &Path, with_tls: bool) -> Option<(Child, u16)> {
    let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
    let mut command = program(dir, "postgres");
    command.args(["-D", "data", "-F", "-h", "127.0.0.1", "-k", "", "-p", &port.to_string()]);
    if with_tls {
        command.args(["-l", "--ssl_cert_file=../server.pem", "--ssl_key_file=../server.key"]);
    }
    let mut server = command.stderr(Stdio::piped()).spawn().unwrap();
    let mut log = BufReader::new(server.stderr.take().unwrap()).lines().map_while(Result::ok);
    if !log.by_ref().inspect(|line| eprintln!("{line}")).any(|line| line.contains("ready to accept connections")) {
        server.wait().unwrap();
        return None;
    }
    std::thread::spawn(|| log.count());
    Some((server, port))
}

fn make_certificates(dir: &Path) {
    let settings = "[req]\ndistinguished_name = name\n[name]\n[authority]\nbasicConstraints = critical, CA:TRUE\n\
                    [server]\nbasicConstraints = CA:FALSE\nsubjectAltName = IP:127.0.0.1\n";
    fs::write(dir.join("settings"), settings).unwrap();
    for (name, signer) in [("authority", ""), ("server", "-CA authority.pem -CAkey authority.key")] {
        let request = format!(
            "req -x509 -nodes -days 2 -config settings -extensions {name} -subj /CN={name} -newkey ec \
             -pkeyopt ec_paramgen_curve:P-256 -keyout {name}.key -out {name}.pem {signer}"
        );
        succeed(Command::new("openssl").args(request.split_whitespace()).current_dir(dir));
    }
}

/// Debian keeps the server's programs off PATH, and they refuse to run as root.
fn program(dir: &Path, name: &str) -> Command {
    let versions = fs::read_dir("/usr/lib/postgresql").into_iter().flatten().flatten();
    let installed = versions.map(|version| version.path().join("bin")).filter(|bin| bin.join("initdb").exists()).max();
    let mut command = Command::new(installed.map_or_else(|| PathBuf::from(name), |bin| bin.join(name)));
    command.current_dir(dir).env("LC_ALL", "C");
    #[cfg(unix)]
    if is_root() {
        use std::os::unix::process::CommandExt;
        let id = |which| succeed(Command::new("id").args([which, "nobody"])).parse().unwrap();
        command.uid(id("-u")).gid(id("-g"));
    }
    command
}

fn is_root() -> bool {
    succeed(Command::new("id").arg("-u")) == "0"
}
