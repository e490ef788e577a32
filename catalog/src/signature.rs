//! Ed25519 signatures on components. The signature is the file's last section, and covers every
//! byte before it. `docs/trust.md` gives the format.

use std::fmt;
use std::str::FromStr;

use ed25519_dalek::{Signature, Signer, SigningKey, VerifyingKey};
use sha2::{Digest, Sha256};

use crate::package::{Section, sections};
use crate::{Invalid, invalid};

const SECTION: &str = "witmoot:signature";
/// A custom section of 115 bytes, its name, and the version of what follows: a key and a signature.
const SECTION_START: &[u8] = b"\x00\x73\x11witmoot:signature\x01";
const VERSION: u8 = 1;
/// So that nothing else which a key signs can pass for a package.
const DOMAIN: &[u8] = b"witmoot:signature:1\n";
const PUBLIC_PREFIX: &str = "ed25519:";
const SECRET_PREFIX: &str = "witmoot-secret-key:";

/// Written as `ed25519:` and 64 hex digits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PublicKey(VerifyingKey);

/// Written with a prefix of its own, so that it cannot be mistaken for a public key.
pub struct SecretKey(SigningKey);

/// The component with this key's signature, in place of any other. The same input gives the same bytes.
pub fn sign(bytes: &[u8], key: &SecretKey) -> Result<Vec<u8>, Invalid> {
    let content = without_signature(bytes)?;
    let signature = key.0.sign(&statement(content));
    Ok([content, SECTION_START, key.0.verifying_key().as_bytes(), &signature.to_bytes()].concat())
}

/// A signature that fails is an error, since dropping it would hide whatever broke it.
pub fn without_signature(bytes: &[u8]) -> Result<&[u8], Invalid> {
    let sections = sections(bytes)?;
    let signature = verify(bytes, &sections)?.and(sections.last());
    Ok(&bytes[..signature.map_or(bytes.len(), |section| section.span.start)])
}

/// The key that signed a component, if one did. A signature that fails is an error.
pub fn signer(bytes: &[u8]) -> Result<Option<PublicKey>, Invalid> {
    verify(bytes, &sections(bytes)?)
}

pub(crate) fn verify(bytes: &[u8], sections: &[Section]) -> Result<Option<PublicKey>, Invalid> {
    let signature = |section: &Section| {
        let (_, content) = section.custom.filter(|(name, _)| *name == SECTION)?;
        Some((section.span.start, content.first().copied()))
    };
    let Some((start, version)) = sections.iter().find_map(signature) else { return Ok(None) };
    if version.is_some_and(|version| version > VERSION) {
        return Err(invalid!("the signature has a format that is newer than this Witmoot; upgrade Witmoot"));
    }
    let verified = || {
        // All that is left of the file, so that nothing can follow the signature.
        let (content, section) = bytes.split_at(start);
        let (key, signature) = section.strip_prefix(SECTION_START)?.split_first_chunk()?;
        let key = VerifyingKey::from_bytes(key).ok()?;
        key.verify_strict(&statement(content), &Signature::from_slice(signature).ok()?).ok().map(|()| PublicKey(key))
    };
    let altered = || invalid!("the signature does not match, so the file was altered after signing; get it again");
    verified().map(Some).ok_or_else(altered)
}

fn statement(content: &[u8]) -> Vec<u8> {
    [DOMAIN, &Sha256::digest(content)].concat()
}

fn key_bytes(text: &str, prefix: &str) -> Option<[u8; 32]> {
    hex::decode(text.trim().strip_prefix(prefix)?).ok()?.try_into().ok()
}

impl SecretKey {
    /// `seed` must be random.
    pub fn from_seed(seed: [u8; 32]) -> Self {
        Self(SigningKey::from_bytes(&seed))
    }

    pub fn public(&self) -> PublicKey {
        PublicKey(self.0.verifying_key())
    }

    /// Plain Ed25519 over a text, such as a review. One that could pass for a package's statement is refused.
    pub fn sign_text(&self, text: &str) -> Result<[u8; 64], Invalid> {
        if text.as_bytes().starts_with(DOMAIN) {
            return Err(invalid!("that text would pass for a plugin, so it cannot be signed"));
        }
        Ok(self.0.sign(text.as_bytes()).to_bytes())
    }

    /// The secret itself, as `parse` reads it.
    pub fn reveal(&self) -> String {
        format!("{SECRET_PREFIX}{}", hex::encode(self.0.to_bytes()))
    }
}

// Neither error quotes the text, which may be a secret.
impl FromStr for SecretKey {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Self, Invalid> {
        let key = key_bytes(text, SECRET_PREFIX).map(Self::from_seed);
        key.ok_or_else(|| {
            invalid!("a secret key is `{SECRET_PREFIX}` and 64 hex digits, as `witmoot key export` prints")
        })
    }
}

impl FromStr for PublicKey {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Self, Invalid> {
        if text.contains(SECRET_PREFIX) {
            return Err(invalid!("that is a secret key; give the public one, which `witmoot key list` shows"));
        }
        let key = key_bytes(text, PUBLIC_PREFIX).and_then(|bytes| VerifyingKey::from_bytes(&bytes).ok());
        key.filter(|key| !key.is_weak()).map(Self).ok_or_else(|| {
            invalid!("that is not a public key; give `{PUBLIC_PREFIX}` and 64 hex digits, as `witmoot key list` shows")
        })
    }
}

impl fmt::Display for PublicKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{PUBLIC_PREFIX}{}", hex::encode(self.0.as_bytes()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::package::tests::component;

    fn key(seed: u8) -> SecretKey {
        SecretKey::from_seed([seed; 32])
    }

    #[test]
    fn no_changed_or_added_byte_keeps_the_signer() {
        let signed = sign(&component(&[("witmoot:manifest", "name"), ("witmoot:wit", "world")]), &key(1)).unwrap();
        assert_eq!(signer(&signed).unwrap(), Some(key(1).public()));
        for position in 0..signed.len() {
            let mut altered = signed.clone();
            altered[position] ^= 1;
            assert!(!matches!(signer(&altered), Ok(Some(_))), "byte {position}");
        }
        for added in [&b"\x00\x02\x01x"[..], &signed[signed.len() - 117..]] {
            let longer = [&signed, added].concat();
            assert!(signer(&longer).unwrap_err().0.contains("altered after signing"));
            assert!(sign(&longer, &key(2)).is_err());
        }
    }

    /// The expected bytes were made from the documentation, with Node's Ed25519.
    #[test]
    fn the_format_is_the_documented_one() {
        let expected = [
            "0061736d0d000100",
            "0073117769746d6f6f743a7369676e617475726501",
            "ea4a6c63e29c520abef5507b132ec5f9954776aebebe7b92421eea691446d22c",
            "bcde9ff6c6967b8aae81ce682c45d49613e5a5dd1c228a91a264a59ba574f4e6",
            "33e2225c149870d4aa4e605fed16a3ec5e1acff20c95bde29f8d4b0cf12f420c",
        ];
        let mut signed = sign(&component(&[]), &key(7)).unwrap();
        assert_eq!(hex::encode(&signed), expected.concat());
        signed[28] = 2;
        assert!(signer(&signed).unwrap_err().0.contains("upgrade Witmoot"));
    }

    #[test]
    fn signing_again_replaces_the_signature() {
        let code = component(&[]);
        assert_eq!(signer(&code).unwrap(), None);
        assert_eq!(sign(&sign(&code, &key(1)).unwrap(), &key(2)).unwrap(), sign(&code, &key(2)).unwrap());
    }

    #[test]
    fn keys_of_one_kind_are_not_read_as_the_other() {
        let (secret, public) = (key(1).reveal(), key(1).public().to_string());
        assert_eq!(format!("{secret}\r\n").parse::<SecretKey>().unwrap().public(), public.parse().unwrap());
        assert!(public.parse::<SecretKey>().is_err());
        assert!(secret.parse::<PublicKey>().unwrap_err().0.contains("secret key"));
        let signs_anything = format!("ed25519:01{}", "0".repeat(62));
        assert!(signs_anything.parse::<PublicKey>().is_err());
    }
}
