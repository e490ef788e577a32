//! The key in the console's sign-in link. It lives only as long as this process, and is not one of the tokens whose
//! existence closes the server to callers without one.

use sha2::{Digest, Sha256};
use witmoot_runtime::sandbox::Level;
use witmoot_runtime::{Credential, Role};

use super::rights::Rights;

const ID: &str = "console";

pub(super) struct SignInKey {
    /// Digests are compared, so that the time it takes says nothing of the key.
    digest: [u8; 32],
    level: Level,
}

impl SignInKey {
    /// With the key itself, which is not kept.
    pub(super) fn new(level: Level) -> (Self, String) {
        let secret = hex::encode(rand::random::<[u8; 24]>());
        (Self { digest: Sha256::digest(&secret).into(), level }, secret)
    }

    pub(super) fn rights_of(&self, secret: &str) -> Option<Rights> {
        (Sha256::digest(secret) == self.digest).then(|| Rights {
            identity: "operator".into(),
            credential: Credential { id: ID.into(), expires_at: None },
            role: Role::Operator,
            projects: None,
            sandbox: self.level,
            is_owner: true,
            allow: None,
        })
    }
}
