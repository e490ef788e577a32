//! Blackboard's four tables in a PostgreSQL database. No error repeats the URL, which may hold a password.

use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail, ensure};
use serde_json::Value;
use tokio_postgres::config::{Host, SslMode};
use tokio_postgres::{Client, Config, IsolationLevel, Transaction};

use super::bundle::{self, Counts, LISTS};
use super::tls::{self, Checking};
use crate::site::variable;

const CONNECT_TIME: Duration = Duration::from_secs(15);
const TRANSFER_TIME: Duration = Duration::from_secs(600);
const RECORDS_IN_A_STATEMENT: usize = 1000;
/// Pushes take turns, so that they neither race to make the tables nor deadlock over rows. It spells "witmoot".
const TAKE_TURNS: &str = "SELECT pg_advisory_xact_lock(x'7769746d6f6f74'::bigint)";

pub(super) struct Database {
    config: Config,
    checking: Checking,
    /// A file of the authorities to trust instead of the system's.
    authorities: Option<String>,
}

impl Database {
    /// `url` leaves out its scheme.
    pub(super) fn new(url: &str) -> Result<Self> {
        let (address, query) = url.split_once('?').unwrap_or((url, ""));
        let (mut mode, mut authorities, mut others) = (variable("PGSSLMODE"), variable("PGSSLROOTCERT"), Vec::new());
        for parameter in query.split('&').filter(|parameter| !parameter.is_empty()) {
            match parameter.split_once('=') {
                Some(("sslmode", value)) => mode = Some(value.into()),
                Some(("ssl", "true" | "1")) => mode = Some("require".into()),
                Some(("ssl", "false" | "0")) => mode = Some("disable".into()),
                Some(("sslrootcert", value)) => authorities = Some(percent_decoded(value)),
                _ => others.push(parameter.replace('@', "%40")),
            }
        }
        // The driver ends the password at its first `@`, and would take the rest of it for the host.
        let address = address.replacen('@', "%40", address.matches('@').count().saturating_sub(1));
        let mut config: Config = format!("postgres://{address}?{}", others.join("&")).parse().map_err(|_| {
            anyhow!(
                "the target is not of the form postgres://USER:PASSWORD@HOST:PORT/DATABASE?sslmode=MODE, or has an \
                 unknown option; in a password, write ? as %3F"
            )
        })?;
        ensure!(!config.get_hosts().is_empty(), "the target's URL names no host");
        if let Some(password) = variable("PGPASSWORD").filter(|_| config.get_password().is_none()) {
            config.password(password);
        }
        let (ssl_mode, checking) = match mode.as_deref().unwrap_or("prefer") {
            "disable" => (SslMode::Disable, Checking::Nothing),
            "allow" | "prefer" => (SslMode::Prefer, Checking::Nothing),
            "no-verify" => (SslMode::Require, Checking::Nothing),
            "verify-ca" => (SslMode::Require, Checking::Authority),
            // Blackboard's driver checks all of the certificate for `require`, so less would be a silent downgrade.
            "require" | "verify-full" => (SslMode::Require, Checking::AuthorityAndName),
            _ => bail!("sslmode must be disable, allow, prefer, no-verify, verify-ca, require or verify-full"),
        };
        config.ssl_mode(ssl_mode);
        Ok(Self { config, checking, authorities: authorities.filter(|file| file != "system") })
    }

    /// Adds the records whose ids the tables lack, in one transaction, and counts them.
    pub(super) fn push(&self, bundle: &Value) -> Result<Counts> {
        self.connected(async |client| {
            let (transaction, mut added) = (client.transaction().await?, Counts::default());
            transaction.batch_execute(TAKE_TURNS).await?;
            for (list, count) in LISTS.into_iter().zip(&mut added.0) {
                // Even with IF NOT EXISTS, this would need a right that a team's members may lack.
                if !has_table(&transaction, list).await? {
                    let create = format!("CREATE TABLE bb_{list} (id TEXT PRIMARY KEY, data JSONB NOT NULL)");
                    transaction.batch_execute(&create).await?;
                }
                let insert = format!(
                    "INSERT INTO bb_{list} (id, data) SELECT value ->> 'id', value \
                     FROM jsonb_array_elements($1::text::jsonb) ON CONFLICT (id) DO NOTHING"
                );
                for records in bundle::records(bundle, list).chunks(RECORDS_IN_A_STATEMENT) {
                    let json = without_nul(&serde_json::to_string(records)?);
                    *count += transaction.execute(insert.as_str(), &[&json]).await?;
                }
            }
            transaction.commit().await?;
            Ok(added)
        })
    }

    /// One snapshot of all four tables.
    pub(super) fn pull(&self) -> Result<Value> {
        self.connected(async |client| {
            let snapshot = client.build_transaction().isolation_level(IsolationLevel::RepeatableRead).read_only(true);
            let (transaction, mut bundle, mut bytes) = (snapshot.start().await?, bundle::empty(), 0);
            for list in LISTS {
                let advice = "check the URL, or push to it first";
                ensure!(has_table(&transaction, list).await?, "it has no table bb_{list}; {advice}");
                let select = format!("SELECT data::text FROM bb_{list} ORDER BY id");
                let (rows, mut records) = (transaction.bind(select.as_str(), &[]).await?, Vec::<Value>::new());
                loop {
                    let page = transaction.query_portal(&rows, RECORDS_IN_A_STATEMENT as i32).await?;
                    for row in &page {
                        let json: &str = row.try_get(0)?;
                        bytes += json.len();
                        ensure!(bytes <= bundle::MOST_BYTES, "it holds more than {} MiB", bundle::MOST_BYTES >> 20);
                        records.push(serde_json::from_str(json)?);
                    }
                    if page.len() < RECORDS_IN_A_STATEMENT {
                        break;
                    }
                }
                bundle[list] = records.into();
            }
            Ok(bundle)
        })
    }

    fn connected<T>(&self, work: impl AsyncFnOnce(&mut Client) -> Result<T>) -> Result<T> {
        let tls = tls::connector(self.checking, self.authorities.as_deref())?;
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let done = runtime.block_on(async {
            let wait = self.config.get_connect_timeout().copied().unwrap_or(CONNECT_TIME);
            let connected = tokio::time::timeout(wait, self.config.connect(tls)).await.context("it did not answer")?;
            let (mut client, connection) = connected.map_err(explain)?;
            let connection = tokio::spawn(connection);
            let done = tokio::time::timeout(TRANSFER_TIME, work(&mut client)).await.context("it took too long")?;
            // Without a goodbye, the server logs a lost connection.
            drop(client);
            tokio::time::timeout(CONNECT_TIME, connection).await.ok();
            done
        });
        done.with_context(|| format!("cannot sync with PostgreSQL at {}", self.host()))
    }

    fn host(&self) -> String {
        let port = self.config.get_ports().first().unwrap_or(&5432);
        match self.config.get_hosts().first() {
            Some(Host::Tcp(name)) => format!("{name}:{port}"),
            _ => "its socket".into(),
        }
    }
}

async fn has_table(transaction: &Transaction<'_>, list: &str) -> Result<bool> {
    let query = format!("SELECT to_regclass('bb_{list}') IS NOT NULL");
    Ok(transaction.query_one(query.as_str(), &[]).await?.try_get(0)?)
}

fn explain(error: tokio_postgres::Error) -> anyhow::Error {
    let error = anyhow::Error::new(error);
    if !format!("{error:#}").contains("invalid peer certificate") {
        return error;
    }
    anyhow!("{error:#}; name the server's authority with sslrootcert=FILE, and use the host name on its certificate")
}

/// JSONB cannot hold that one character.
fn without_nul(json: &str) -> String {
    json.split(r"\\").map(|part| part.replace(r"\u0000", r"\ufffd")).collect::<Vec<_>>().join(r"\\")
}

fn percent_decoded(text: &str) -> String {
    let mut parts = text.split('%');
    let mut bytes = parts.next().unwrap_or_default().as_bytes().to_vec();
    for part in parts {
        match part.get(..2).and_then(|digits| hex::decode(digits).ok()) {
            Some(byte) => bytes.extend(byte.into_iter().chain(part[2..].bytes())),
            None => bytes.extend(format!("%{part}").bytes()),
        }
    }
    String::from_utf8_lossy(&bytes).into_owned()
}
