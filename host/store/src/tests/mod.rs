//! The store's contract, against each real back end.

/// Makes a test of each function for each back end.
macro_rules! on_every_backend {
    ($($test:ident),* $(,)?) => {
        on_every_backend!(sqlite, Sqlite, $($test),*; memory, Memory, $($test),*; postgres, Postgres, $($test),*; unprepared, Unprepared, $($test),*);
    };
    ($($module:ident, $backend:ident, $($test:ident),*);*) => {
        $(mod $module {
            $(#[test]
            fn $test() {
                super::$test(super::Backend::$backend);
            })*
        })*
    };
}

mod beside;
#[path = "../../../../tests/integration/cluster.rs"]
mod cluster;
mod copying;
mod erasing;
mod records;
mod server;
mod verifying;

use std::time::{Duration, Instant};

use serde_json::json;
use tempfile::TempDir;

use self::cluster::Cluster;
use crate::*;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Backend {
    Sqlite,
    Memory,
    Postgres,
    /// PostgreSQL, as it is used behind a pooler.
    Unprepared,
}

struct Fixture {
    store: Store,
    notes: Collection,
    location: Location,
    /// Its schema, if it is in the shared server.
    schema: Option<String>,
    dir: TempDir,
    _scratch: Option<Scratch>,
}

fn witness(dir: &TempDir) -> Witness {
    Witness::new(dir.path().join("key"), dir.path().join("checkpoints"))
}

fn in_database(url: &str) -> Location {
    Location::Postgres(Database::new(url).unwrap(), "project".into())
}

fn collection(definition: serde_json::Value) -> Collection {
    Collection::new("test/notes".into(), serde_json::from_value(definition).unwrap())
}

fn soon() -> Instant {
    Instant::now() + Duration::from_secs(30)
}

fn text(value: &str) -> Value {
    Value::Text(value.into())
}

impl Fixture {
    fn on(backend: Backend) -> Self {
        let (dir, schema) = (TempDir::new().unwrap(), format!("s{}", rand::random::<u64>()));
        let scratch = (backend == Backend::Memory).then(|| Scratch::new().unwrap());
        let (location, schema) = match backend {
            Backend::Postgres => (in_database(&Cluster::shared().store_url(&schema)), Some(schema)),
            Backend::Unprepared => {
                (in_database(&(Cluster::shared().store_url(&schema) + "&pgbouncer=true")), Some(schema))
            }
            _ => (Location::Folder(scratch.as_ref().map_or(dir.path(), Scratch::path).join("store")), None),
        };
        Self { schema, _scratch: scratch, ..Self::at(location, dir) }
    }

    /// `dir` is its host's home.
    fn at(location: Location, dir: TempDir) -> Self {
        let indexes = json!({"rank": ["owner", "rank"], "tag": ["tags"]});
        let notes = collection(json!({"structural": ["owner"], "text": ["text"], "indexes": indexes}));
        let store = Store::open_at(&location, &witness(&dir)).unwrap();
        Self { store, notes, location, schema: None, dir, _scratch: None }
    }

    fn open_again(&self) -> Store {
        Store::open_at(&self.location, &witness(&self.dir)).unwrap()
    }

    fn put(&self, key: &str, body: serde_json::Value) {
        self.change(|transaction| transaction.put(&self.notes, key, &body.to_string()));
    }

    fn change(&self, work: impl Fn(&mut Transaction) -> Result<()>) {
        self.store
            .transact(|transaction| work(transaction).and_then(|()| transaction.finish(Draft::default())))
            .unwrap();
    }

    fn body(&self, key: &str) -> Option<serde_json::Value> {
        let row = self.store.snapshot().unwrap().records().get(&self.notes, key).unwrap();
        row.map(|row| serde_json::from_str(&row.body).unwrap())
    }

    /// Reads two rows at a time, so that every query also tests its cursors.
    fn keys(&self, range: Range, descending: bool) -> Vec<String> {
        let mut snapshot = self.store.snapshot().unwrap();
        let (mut keys, mut paging) = (Vec::new(), Paging { descending, limit: 2, ..Paging::default() });
        loop {
            let page = snapshot.records().query(&self.notes, &range, &paging).unwrap();
            keys.extend(page.rows.into_iter().map(|row| row.key));
            let Some(next) = page.next else { break };
            paging.after = Some(next);
        }
        assert_eq!(snapshot.records().count(&self.notes, &range).unwrap(), keys.len() as u64);
        keys
    }

    fn search(&self, text: &str) -> Vec<String> {
        self.store.index_text().unwrap();
        found(self.store.snapshot().unwrap().records(), &self.notes, text).unwrap()
    }

    /// `edit` is in SQLite's dialect.
    fn tamper(&self, edit: &str) {
        if let Location::Folder(dir) = &self.location {
            return rusqlite::Connection::open(dir.join("store.db")).unwrap().execute_batch(edit).unwrap();
        }
        let edit = edit.replace("x'00'", r"'\x00'").replace("VALUES (", "VALUES (1, ").replace("'k', 0", "'k', false");
        Cluster::shared().sql(&format!(
            "SET search_path = {}; CREATE OR REPLACE FUNCTION replace(bytea, text, text) RETURNS bytea LANGUAGE sql
             AS $$ SELECT convert_to(replace(convert_from($1, 'UTF8'), $2, $3), 'UTF8') $$; {edit}",
            self.schema.as_ref().unwrap()
        ));
    }

    /// Whether the text is in any of the store's files, or for a server, in any of its rows.
    fn holds(&self, text: &str) -> bool {
        let Location::Folder(dir) = &self.location else {
            return Cluster::shared().holds(self.schema.as_ref().unwrap(), text);
        };
        // Read by another process: closing a database file here would drop this one's locks on it.
        std::process::Command::new("grep").args(["-rqi", text]).args([dir, self.dir.path()]).status().unwrap().success()
    }

    #[track_caller]
    fn assert_verifies(&self) {
        assert_eq!(self.store.verify().unwrap().problems, [""; 0]);
    }
}

fn found(mut records: Records, notes: &Collection, text: &str) -> Result<Vec<String>> {
    let hits = records.search(notes, &Search { text, matching: Matching::All, offset: 0, limit: 10 })?;
    Ok(hits.into_iter().map(|hit| hit.row.key).collect())
}
