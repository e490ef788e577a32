//! The credentials that `docker login` has saved.

use std::io::ErrorKind;
use std::path::PathBuf;

use anyhow::{Context, Result, anyhow, bail};
use docker_credential::{CredentialRetrievalError as Failure, DockerCredential};
use serde_json::Value;

use super::reference::DOCKER_HUB;
use crate::text::one_line;

/// What Docker files Docker Hub's credentials under.
const DOCKER_HUB_KEY: &str = "https://index.docker.io/v1/";

/// No error quotes the file or a helper's output, since either may hold a secret.
pub(super) fn saved_for(registry: &str) -> Result<Option<DockerCredential>> {
    let folder = std::env::var_os("DOCKER_CONFIG").filter(|folder| !folder.is_empty()).map(PathBuf::from);
    let Some(folder) = folder.or_else(|| Some(dirs::home_dir()?.join(".docker"))) else { return Ok(None) };
    let path = folder.join("config.json");
    let file = path.display();
    let bytes = match std::fs::read(&path) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
        read => read.map_err(|error| anyhow!("{file} cannot be read ({error}); check its permissions"))?,
    };
    let text = witmoot_catalog::decode_text(&bytes).with_context(|| file.to_string())?;
    if text.trim().is_empty() {
        return Ok(None);
    }
    let mut config: Value = serde_json::from_str(&text)
        .map_err(|error| anyhow!("{file} is not JSON at line {}; correct it, or remove it and log in", error.line()))?;
    drop_empty_strings(&mut config);

    let key = if registry == DOCKER_HUB { DOCKER_HUB_KEY } else { registry };
    let helper = config["credHelpers"][key].as_str().or(config["credsStore"].as_str()).unwrap_or_default();
    let helper = format!("docker-credential-{}", one_line(helper));
    match docker_credential::get_credential_from_reader(config.to_string().as_bytes(), key) {
        Ok(DockerCredential::UsernamePassword(user, password)) if user.is_empty() && password.is_empty() => Ok(None),
        Ok(credential) => Ok(Some(credential)),
        Err(Failure::NoCredentialConfigured) => Ok(None),
        Err(Failure::HelperFailure { stdout, .. }) if stdout.contains("credentials not found") => Ok(None),
        Err(Failure::HelperCommunicationError) => {
            bail!("`{helper}` cannot be run; put it on PATH, or take it out of {file}")
        }
        Err(Failure::HelperFailure { .. } | Failure::MalformedHelperResponse) => {
            bail!("`{helper}` failed; run `echo {key} | {helper} get` to see why")
        }
        Err(_) => bail!("what {file} holds for {registry} is damaged; run `docker login {registry}` again"),
    }
}

/// To Docker, `"auth": ""` or `"credsStore": ""` is the same as none.
fn drop_empty_strings(value: &mut Value) {
    if let Value::Object(fields) = value {
        fields.retain(|_, field| field != "");
        fields.values_mut().for_each(drop_empty_strings);
    }
}
