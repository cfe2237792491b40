//! An Ed25519 key whose seed rests only in the pool.

use ed25519_dalek::hazmat::{ExpandedSecretKey, raw_sign};
use ed25519_dalek::{Signature, VerifyingKey};
use secretbuf::ownership::ownership;
use secretbuf::{SecretArray, SecretBearing};
use sha2::Sha512;

/// Stands in for dalek's `SigningKey`, which holds its seed inline, so that each move copies it.
///
/// The expanded key, the nonce and dalek's scratch values exist only inside `with_secret`.
#[derive(SecretBearing)]
#[secret(redacted_debug)]
pub struct Signer {
    /// Always derived from `seed`: signing under any other public key would give the key away.
    public: VerifyingKey,
    seed: SecretArray<32>,
}

#[ownership(no_declassify)]
impl Signer {
    /// The key with this seed.
    pub fn new(seed: SecretArray<32>) -> Self {
        let public = seed.with_secret(|seed| VerifyingKey::from(&ExpandedSecretKey::from(seed)));
        Self { public, seed }
    }

    /// The key that verifies its signatures.
    pub fn public(&self) -> &VerifyingKey {
        &self.public
    }

    /// Signs `message`.
    pub fn sign(&self, message: &[u8]) -> Signature {
        let public = &self.public;
        self.seed
            .with_secret(|seed| raw_sign::<Sha512>(&seed.into(), message, public))
    }

    /// Signs `message` and wipes the key.
    #[ownership(retires(self))]
    pub fn sign_once(self, message: &[u8]) -> Signature {
        self.sign(message)
    }
}
