//! A PostgreSQL server of the test's own, on loopback. The store's own tests use this file too.

use std::fs;
use std::io::{BufRead, BufReader};
use std::net::TcpListener;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::LazyLock;

use tempfile::TempDir;

pub(crate) const PASSWORD: &str = "s3cr3t@/pw";

pub(crate) struct Cluster {
    dir: TempDir,
    server: Child,
    /// Stops the server and deletes its files when its input closes, as it does however this process ends.
    janitor: Child,
    with_tls: bool,
    pub(crate) port: u16,
}

impl Cluster {
    /// With TLS, its certificate is for 127.0.0.1 only, and it takes no connection without.
    pub(crate) fn start(with_tls: bool) -> Self {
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
        let (server, port) = (0..5)
            .find_map(|_| {
                let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
                Some((listen(path, with_tls, port)?, port))
            })
            .expect("PostgreSQL did not start");
        let mut janitor = program(path, "/bin/sh");
        janitor.args(["-c", r#"trap '' INT; read _; "$0" stop -D data -m immediate; rm -rf "$PWD""#]);
        janitor.arg(program(path, "pg_ctl").get_program());
        let janitor = janitor.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        Self { dir, server, janitor, with_tls, port }
    }

    /// One for all the tests of this process that leave the server running.
    pub(crate) fn shared() -> &'static Self {
        static SHARED: LazyLock<Cluster> = LazyLock::new(|| Cluster::start(false));
        &SHARED
    }

    /// As a crash would.
    pub(crate) fn stop(&mut self) {
        succeed(program(self.dir.path(), "pg_ctl").args(["stop", "-D", "data", "-m", "immediate", "--no-wait"]));
        self.server.wait().unwrap();
    }

    pub(crate) fn resume(&mut self) {
        self.server = listen(self.dir.path(), self.with_tls, self.port).expect("PostgreSQL did not start again");
    }

    /// The URL of a store with a schema of its own, and the patience that a busy machine needs.
    pub(crate) fn store_url(&self, schema: &str) -> String {
        self.url(&format!("?schema={schema}&socket_timeout=120&connect_timeout=60"))
    }

    /// Whether any row in a schema holds this text.
    pub(crate) fn holds(&self, schema: &str, text: &str) -> bool {
        let digits: String = text.bytes().map(|byte| format!("{byte:02x}")).collect();
        succeed(self.client("pg_dump").args(["--data-only", "--schema", schema])).contains(&digits)
    }

    /// The password is not escaped, as people often leave it.
    pub(crate) fn url(&self, query: &str) -> String {
        format!("postgres://team:{PASSWORD}@127.0.0.1:{}/postgres{query}", self.port)
    }

    pub(crate) fn authority(&self) -> String {
        self.dir.path().join("authority.pem").display().to_string()
    }

    pub(crate) fn sql(&self, statement: &str) -> String {
        succeed(self.client("psql").args(["-X", "-At", "-c", statement]))
    }

    fn client(&self, name: &str) -> Command {
        let mut client = program(self.dir.path(), name);
        client.args(["-h", "127.0.0.1", "-p", &self.port.to_string(), "-U", "team", "-d", "postgres"]);
        client.env("PGPASSWORD", PASSWORD).env("PGCLIENTENCODING", "UTF8");
        client
    }
}

impl Drop for Cluster {
    fn drop(&mut self) {
        drop(self.janitor.stdin.take());
        self.server.wait().ok();
        self.janitor.wait().ok();
    }
}

fn listen(dir: &Path, with_tls: bool, port: u16) -> Option<Child> {
    let mut command = program(dir, "postgres");
    command.args(["-D", "data", "-F", "-h", "127.0.0.1", "-k", "", "-p", &port.to_string()]);
    if with_tls {
        command.args(["-l", "--ssl_cert_file=../server.pem", "--ssl_key_file=../server.key"]);
    }
    let mut server = command.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
    let mut log = BufReader::new(server.stderr.take().unwrap()).lines().map_while(Result::ok);
    if !log.by_ref().inspect(|line| eprintln!("{line}")).any(|line| line.contains("ready to accept connections")) {
        server.wait().unwrap();
        return None;
    }
    std::thread::spawn(|| log.count());
    Some(server)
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

#[track_caller]
fn succeed(command: &mut Command) -> String {
    let output = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap().trim().to_owned()
}
