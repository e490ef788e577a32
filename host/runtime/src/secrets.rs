//! The operator's secrets. They are files in the home, and never in a store.

use std::io::ErrorKind;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use parking_lot::Mutex;
use witmoot_catalog::check_secret_name;
use witmoot_store::write_atomically;

const MASK: &str = "[secret]";
/// A shorter value would turn up by chance, and masking it would both garble text and give it away.
pub(crate) const MIN_CHARS: usize = 8;
/// A folder that changed this lately can change again without its time showing it.
const FILE_TIME_GRAIN: Duration = Duration::from_secs(2);

pub struct Secrets(pub(crate) PathBuf);

impl Secrets {
    /// Room for a private key with its certificates.
    pub const MAX_BYTES: usize = 64 << 10;

    pub(crate) fn set(&self, name: &str, value: &str) -> Result<(), String> {
        if value.chars().count() < MIN_CHARS || value.len() > Self::MAX_BYTES {
            return Err(format!("a secret takes from {MIN_CHARS} characters to {} KiB", Self::MAX_BYTES >> 10));
        }
        let file = self.file(name)?;
        write_atomically(&file, value.as_bytes()).map_err(|error| format!("cannot write {}: {error}", file.display()))
    }

    pub(crate) fn get(&self, name: &str) -> Result<String, String> {
        std::fs::read_to_string(self.file(name)?).map_err(|error| match error.kind() {
            ErrorKind::NotFound => {
                format!("the secret {name} is not set; the operator can run `witmoot secret set {name}`")
            }
            _ => format!("the secret {name} cannot be read: {error}"),
        })
    }

    pub(crate) fn remove(&self, name: &str) -> Result<(), String> {
        std::fs::remove_file(self.file(name)?).map_err(|error| match error.kind() {
            ErrorKind::NotFound => format!("there is no secret {name}; see `witmoot secret list`"),
            _ => format!("cannot remove the secret {name}: {error}"),
        })
    }

    pub fn names(&self) -> Vec<String> {
        let files = self.0.read_dir().into_iter().flatten().flatten();
        let mut names: Vec<_> = files.filter_map(|file| file.file_name().into_string().ok()).collect();
        names.retain(|name| check_secret_name(name).is_ok());
        names.sort();
        names
    }

    fn file(&self, name: &str) -> Result<PathBuf, String> {
        check_secret_name(name).map(|()| self.0.join(name)).map_err(|invalid| invalid.0)
    }
}

/// The secrets that a run's plugins have been given, in each spelling that they get by accident:
/// line by line, inside JSON and inside a URL. A plugin that means to leak one can encode it otherwise.
#[derive(Default)]
pub(crate) struct Disclosed(Mutex<Vec<String>>);

impl Disclosed {
    pub(crate) fn add(&self, secret: &str) {
        let in_json = |text: &str| {
            let quoted = serde_json::Value::from(text).to_string();
            quoted[1..quoted.len() - 1].to_owned()
        };
        let in_form: String = url::form_urlencoded::byte_serialize(secret.as_bytes()).collect();
        let whole =
            [in_json(&in_json(secret)), in_json(secret), in_form.replace('+', "%20"), in_form, secret.to_owned()];
        let lines = secret.lines().map(str::trim).filter(|line| line.len() >= MIN_CHARS).map(str::to_owned);
        let mut known = self.0.lock();
        for spelling in whole.into_iter().chain(lines) {
            if !known.contains(&spelling) {
                known.push(spelling);
            }
        }
        // Longest first, so that one secret inside another leaves no part of the longer.
        known.sort_by_key(|spelling| std::cmp::Reverse(spelling.len()));
    }

    pub(crate) fn appear_in(&self, text: &str) -> bool {
        self.0.lock().iter().any(|secret| text.contains(secret))
    }

    pub(crate) fn mask(&self, text: String) -> String {
        self.0
            .lock()
            .iter()
            .fold(text, |text, secret| if text.contains(secret) { text.replace(secret, MASK) } else { text })
    }

    /// Masking can break JSON, as when the secret is a number. Then all of it is masked.
    pub(crate) fn mask_json(&self, json: String) -> String {
        if !self.appear_in(&json) {
            return json;
        }
        let masked = self.mask(json);
        if serde_json::from_str::<&serde_json::value::RawValue>(&masked).is_ok() { masked } else { format!("{MASK:?}") }
    }
}

/// All of the operator's secrets, and not only those that a run's plugins asked for.
#[derive(Default)]
pub(crate) struct KnownSecrets(Mutex<Option<(SystemTime, Arc<Disclosed>)>>);

impl KnownSecrets {
    /// Setting or removing a secret changes its folder's time.
    pub(crate) fn now(&self, secrets: &Secrets) -> Arc<Disclosed> {
        let Ok(changed_at) = secrets.0.metadata().and_then(|folder| folder.modified()) else { return Arc::default() };
        if let Some((_, known)) = self.0.lock().as_ref().filter(|(then, _)| *then == changed_at) {
            return known.clone();
        }
        let is_settled = changed_at.elapsed().is_ok_and(|age| age >= FILE_TIME_GRAIN);
        let known = Arc::new(Disclosed::default());
        secrets.names().iter().flat_map(|name| secrets.get(name)).for_each(|secret| known.add(&secret));
        *self.0.lock() = is_settled.then(|| (changed_at, known.clone()));
        known
    }
}
