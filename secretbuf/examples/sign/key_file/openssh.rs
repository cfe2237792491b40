//! Finds the key in OpenSSH's `openssh-key-v1` format.
//!
//! The `ssh-key` crate would return the seed by value, in ordinary memory.

use super::{KeyError, KeyView};

const CUT_SHORT: KeyError = KeyError::Damaged("the OpenSSH key is cut short");

pub(super) fn find_key(decoded: &[u8]) -> Result<KeyView<'_>, KeyError> {
    let mut file = decoded
        .strip_prefix(b"openssh-key-v1\0")
        .map(Fields)
        .ok_or(KeyError::Damaged("it does not begin with openssh-key-v1"))?;
    let (cipher, _kdf, _kdf_options) = (file.string()?, file.string()?, file.string()?);
    if file.number()? != 1 {
        return Err(KeyError::Damaged("its count of keys is not 1"));
    }

    // The public part is never encrypted, so nobody is told to decrypt a key that is of no use.
    let mut public_part = Fields(file.string()?);
    check_algorithm(public_part.string()?)?;
    let public = public_part.string()?;
    if cipher != b"none" {
        return Err(KeyError::Encrypted("`ssh-keygen -p -N '' -f COPY_OF_KEY`"));
    }

    let mut private_part = Fields(file.string()?);
    let _check_numbers = (private_part.number()?, private_part.number()?);
    let (_algorithm, _public) = (private_part.string()?, private_part.string()?);
    let seed_and_public = private_part.string()?;
    Ok(KeyView {
        seed: seed_and_public.get(..32).ok_or(CUT_SHORT)?,
        public: Some(public),
    })
}

fn check_algorithm(name: &[u8]) -> Result<(), KeyError> {
    Err(KeyError::OtherAlgorithm(match name {
        b"ssh-ed25519" => return Ok(()),
        b"ssh-rsa" => "RSA",
        b"ssh-dss" => "DSA",
        _ if name.starts_with(b"ecdsa-") => "ECDSA",
        _ if name.starts_with(b"sk-") => "a hardware security key",
        _ => "another algorithm",
    }))
}

/// What is left of a run of SSH fields (RFC 4251, section 5).
struct Fields<'a>(&'a [u8]);

impl<'a> Fields<'a> {
    fn number(&mut self) -> Result<u32, KeyError> {
        let (number, rest) = self.0.split_first_chunk().ok_or(CUT_SHORT)?;
        self.0 = rest;
        Ok(u32::from_be_bytes(*number))
    }

    fn string(&mut self) -> Result<&'a [u8], KeyError> {
        let len = self.number()? as usize;
        let (string, rest) = self.0.split_at_checked(len).ok_or(CUT_SHORT)?;
        self.0 = rest;
        Ok(string)
    }
}
