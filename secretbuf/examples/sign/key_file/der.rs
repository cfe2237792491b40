//! Finds the key in PKCS#8 (RFC 5958 and RFC 8410), and names the other kinds of DER.

use super::{KeyError, KeyView};
use pkcs8::der::asn1::{AnyRef, OctetStringRef};
use pkcs8::der::{self, Decode, Reader, SliceReader, Tag, Tagged};
use pkcs8::{ObjectIdentifier, PrivateKeyInfoRef};

pub(super) const ENCRYPTED: KeyError = KeyError::Encrypted("`openssl pkey -in KEY`");

/// Whether `file` opens a SEQUENCE with an INTEGER or an OID near its start.
///
/// The first byte alone would not do: it is also the hex digit `0`.
pub(super) fn is_der(file: &[u8]) -> bool {
    file.starts_with(&[0x30]) && file.iter().take(16).any(|tag| matches!(tag, 0x02 | 0x06))
}

pub(super) fn find_key(file: &[u8]) -> Result<KeyView<'_>, KeyError> {
    let (document, rest) = AnyRef::from_der_partial(file).map_err(malformed)?;
    // An editor may have added a newline.
    if !rest.trim_ascii().is_empty() {
        return Err(KeyError::Damaged("more data follows the DER"));
    }
    match first_two_fields(document).map_err(malformed)? {
        (Tag::Integer, Tag::Sequence) if document.value().starts_with(&[0x02, 1, 3]) => {
            Err(KeyError::OtherFormat("a PKCS#12 bundle"))
        }
        (Tag::Integer, Tag::Integer) => Err(KeyError::OtherAlgorithm("RSA or DSA")),
        (Tag::Integer, Tag::OctetString) => Err(KeyError::OtherAlgorithm("ECDSA")),
        (Tag::Sequence, Tag::OctetString) => Err(ENCRYPTED),
        (Tag::Sequence, Tag::BitString) => Err(KeyError::Public),
        (Tag::Sequence, Tag::Sequence) => Err(KeyError::Certificate),
        _ => view(document.decode_as().map_err(malformed)?),
    }
}

fn first_two_fields(document: AnyRef<'_>) -> der::Result<(Tag, Tag)> {
    let mut fields = SliceReader::new(document.value())?;
    let mut next_tag = || fields.decode().map(|field: AnyRef<'_>| field.tag());
    Ok((next_tag()?, next_tag()?))
}

fn view(info: PrivateKeyInfoRef<'_>) -> Result<KeyView<'_>, KeyError> {
    if info.algorithm.oid != ed25519_dalek::pkcs8::ALGORITHM_OID {
        return Err(KeyError::OtherAlgorithm(name_of(info.algorithm.oid)));
    }
    let seed = <&OctetStringRef>::from_der(info.private_key.as_bytes()).map_err(malformed)?;
    Ok(KeyView {
        seed: seed.as_bytes(),
        public: info.public_key.map(|bits| bits.raw_bytes()),
    })
}

fn name_of(algorithm: ObjectIdentifier) -> &'static str {
    match algorithm.to_string().as_str() {
        "1.2.840.113549.1.1.1" | "1.2.840.113549.1.1.10" => "RSA",
        "1.2.840.10040.4.1" => "DSA",
        "1.2.840.10045.2.1" => "ECDSA",
        "1.3.101.110" => "X25519",
        "1.3.101.111" => "X448",
        "1.3.101.113" => "Ed448",
        _ => "another algorithm",
    }
}

/// Drops the parser's own message, which can quote a byte.
fn malformed(error: der::Error) -> KeyError {
    KeyError::Damaged(match error.kind() {
        der::ErrorKind::Incomplete { .. } => "the DER is cut short",
        _ => "the DER is not PKCS#8",
    })
}
