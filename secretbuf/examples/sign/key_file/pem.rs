//! Finds the private key among the PEM blocks of a text (RFC 7468).

use super::KeyError;
use secretbuf::SecretBuf;

/// What a block decodes to.
#[derive(Clone, Copy)]
pub enum Format {
    /// RFC 5958, in DER.
    Pkcs8,
    /// `openssh-key-v1`.
    OpenSsh,
}

/// A block that holds a private key.
pub struct Block<'a> {
    /// What the label says it is.
    pub format: Format,
    /// All between the BEGIN and END marks.
    pub base64: &'a [u8],
    /// The line of the BEGIN mark, from 1.
    line: usize,
}

impl Block<'_> {
    pub(super) fn decode(&self) -> Result<SecretBuf, KeyError> {
        SecretBuf::from_base64(self.base64).map_err(|error| {
            let lines_down = error.position().map_or(0, |position| position.line - 1);
            KeyError::Base64(self.line + lines_down, error.kind())
        })
    }
}

/// The one private key in `text`, or `None` if the text has no PEM block at all.
///
/// Other blocks and the text around them are passed over, as OpenSSL does.
pub fn find_private_key(text: &[u8]) -> Result<Option<Block<'_>>, KeyError> {
    let (mut key, mut other) = (None, None);
    let (mut rest, mut line) = (text, 1);
    while let Some((before, block)) = split_once(rest, "-----BEGIN ") {
        line += before.iter().filter(|byte| **byte == b'\n').count();
        rest = block;
        let (label, body) = split_once(block, "-----").unwrap_or((block, &[]));
        if !label.ends_with(b"PRIVATE KEY") {
            other = other.or_else(|| Some(identify(label)));
        } else if let Some((first, ..)) = key.replace((line, label, body)) {
            return Err(KeyError::SeveralKeys(first, line));
        }
    }
    let Some((line, label, body)) = key else {
        return other.map_or(Ok(None), Err);
    };
    let format = match label {
        b"PRIVATE KEY" => Format::Pkcs8,
        b"OPENSSH PRIVATE KEY" => Format::OpenSsh,
        _ => return Err(identify(label)),
    };
    let (base64, _) =
        split_once(body, "-----END ").ok_or(KeyError::Damaged("the PEM has no END line"))?;
    Ok(Some(Block {
        format,
        base64,
        line,
    }))
}

/// Why a block with this label is of no use.
fn identify(label: &[u8]) -> KeyError {
    match label {
        b"ENCRYPTED PRIVATE KEY" => super::der::ENCRYPTED,
        b"RSA PRIVATE KEY" => KeyError::OtherAlgorithm("RSA"),
        b"DSA PRIVATE KEY" => KeyError::OtherAlgorithm("DSA"),
        b"EC PRIVATE KEY" => KeyError::OtherAlgorithm("ECDSA"),
        b"PUBLIC KEY" | b"RSA PUBLIC KEY" | b"PGP PUBLIC KEY BLOCK" => KeyError::Public,
        b"PGP PRIVATE KEY BLOCK" => KeyError::OtherFormat("an OpenPGP key"),
        b"CERTIFICATE" => KeyError::Certificate,
        _ if label.contains(&b'\n') => KeyError::Damaged("the BEGIN line does not end in -----"),
        _ => KeyError::OtherFormat("PEM with no PRIVATE KEY block"),
    }
}

/// What comes before and after the first `mark`. The text around a key need not be UTF-8.
pub(super) fn split_once<'a>(text: &'a [u8], mark: &str) -> Option<(&'a [u8], &'a [u8])> {
    let start = text
        .windows(mark.len())
        .position(|window| window == mark.as_bytes())?;
    Some((&text[..start], &text[start + mark.len()..]))
}
