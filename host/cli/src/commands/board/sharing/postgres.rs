//! Blackboard's four tables in a PostgreSQL database. No error repeats the URL, which may hold a password.

use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};
use serde_json::Value;
use tokio_postgres::{Client, IsolationLevel, Transaction};
use witmoot_store::{Endpoint, Require};

use super::bundle::{self, Counts, LISTS};

const CONNECT_TIME: Duration = Duration::from_secs(15);
const TRANSFER_TIME: Duration = Duration::from_secs(600);
const RECORDS_IN_A_STATEMENT: usize = 1000;
/// Pushes take turns, so that they neither race to make the tables nor deadlock over rows. It spells "witmoot".
const TAKE_TURNS: &str = "SELECT pg_advisory_xact_lock(x'7769746d6f6f74'::bigint)";

pub(super) struct Database(Endpoint);

impl Database {
    pub(super) fn new(url: &str) -> Result<Self> {
        // Blackboard's driver checks all of the certificate for `require`, so less would be a silent downgrade.
        Ok(Self(Endpoint::parse(url, Require::WholeCertificate)?))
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
        let tls = self.0.tls()?;
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let done = runtime.block_on(async {
            let wait = self.0.config.get_connect_timeout().copied().unwrap_or(CONNECT_TIME);
            let connected =
                tokio::time::timeout(wait, self.0.config.connect(tls)).await.context("it did not answer")?;
            let (mut client, connection) = connected.map_err(|error| anyhow!(Endpoint::explain(&error)))?;
            let connection = tokio::spawn(connection);
            let done = tokio::time::timeout(TRANSFER_TIME, work(&mut client)).await.context("it took too long")?;
            // Without a goodbye, the server logs a lost connection.
            drop(client);
            tokio::time::timeout(CONNECT_TIME, connection).await.ok();
            done
        });
        done.with_context(|| format!("cannot sync with PostgreSQL at {}", self.0))
    }
}

async fn has_table(transaction: &Transaction<'_>, list: &str) -> Result<bool> {
    let query = format!("SELECT to_regclass('bb_{list}') IS NOT NULL");
    Ok(transaction.query_one(query.as_str(), &[]).await?.try_get(0)?)
}

/// JSONB cannot hold that one character.
fn without_nul(json: &str) -> String {
    json.split(r"\\").map(|part| part.replace(r"\u0000", r"\ufffd")).collect::<Vec<_>>().join(r"\\")
}
