//! An X25519 key exchange (RFC 7748) whose private key is used once.

use curve25519_dalek::MontgomeryPoint;
use secretbuf::ownership::ownership;
use secretbuf::{SecretArray, SecretBearing};
use std::fmt;

/// One side's key pair.
#[derive(SecretBearing)]
#[secret(redacted_debug)]
pub struct Ephemeral {
    public: [u8; 32],
    private: SecretArray<32>,
}

/// The peer's public key has low order, so anyone could work out the shared secret.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct WeakPeerKey;

#[ownership(no_declassify)]
impl Ephemeral {
    /// The pair with this private key.
    pub fn new(private: SecretArray<32>) -> Self {
        let public = private.with_secret(|private| MontgomeryPoint::mul_base_clamped(*private).0);
        Self { public, private }
    }

    /// What to send to the peer.
    pub fn public(&self) -> [u8; 32] {
        self.public
    }

    /// The shared secret. The private key is wiped, also on an error.
    #[ownership(fresh, retires(self))]
    pub fn agree(self, peer: &[u8; 32]) -> Result<SecretArray<32>, WeakPeerKey> {
        let shared = self.private.with_secret(|private| {
            SecretArray::from(&mut MontgomeryPoint(*peer).mul_clamped(*private).0)
        });
        if shared == [0; 32][..] {
            Err(WeakPeerKey)
        } else {
            Ok(shared)
        }
    }
}

impl fmt::Display for WeakPeerKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the peer's X25519 key has low order")
    }
}

impl std::error::Error for WeakPeerKey {}
