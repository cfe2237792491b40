//! Secrets in configuration files and messages.
//!
//! [`SecretString`](crate::SecretString) deserializes from a string.
//! [`SecretBuf`](crate::SecretBuf) and [`SecretArray`](crate::SecretArray) deserialize from bytes,
//! or from a string through `hex` or `base64`. No error of ours repeats a value, not even one of the
//! wrong type. Nothing serializes except through [`declassify`].
//!
//! ```
//! use secretbuf::{SecretArray, SecretString};
//!
//! #[derive(serde::Deserialize)]
//! struct Config {
//!     password: SecretString,
//!     #[serde(with = "secretbuf::serde::hex")]
//!     key: SecretArray<4>,
//! }
//!
//! let file = SecretString::from(r#"{ "password": "hunter2", "key": "c0ffee00" }"#);
//! let config: Config = file.with_secret(|text| serde_json::from_str(text))?;
//! # Ok::<(), serde_json::Error>(())
//! ```
//!
//! A parser has buffers and messages of its own, which may hold the secret.

mod deserialize;
#[cfg(any(feature = "hex", feature = "base64"))]
mod encoded;
mod field;

#[cfg(feature = "base64")]
pub use encoded::base64;
#[cfg(feature = "hex")]
pub use encoded::hex;

use crate::scrub::scrub;
use field::{Field, Plain};
use serde::Serializer;

/// Serializes a secret in the clear: text as a string, and bytes as bytes.
///
/// The secret may be inside `Option`, `Slot` or `Shared`. A `SecretBuf` is an `io::Write`, so the
/// output can go to one.
///
/// ```
/// use secretbuf::{SecretBuf, SecretString};
///
/// #[derive(serde::Serialize)]
/// struct Login {
///     #[serde(serialize_with = "secretbuf::serde::declassify")]
///     password: SecretString,
/// }
///
/// let mut body = SecretBuf::new();
/// serde_json::to_writer(&mut body, &Login { password: "hunter2".into() })?;
/// assert_eq!(body.expose_secret(), br#"{"password":"hunter2"}"#);
/// # Ok::<(), serde_json::Error>(())
/// ```
///
/// # Errors
///
/// If the serializer fails.
pub fn declassify<F: Field, S: Serializer>(secret: &F, serializer: S) -> Result<S::Ok, S::Error> {
    scrub(|| secret.declassify_as::<Plain, S>(serializer))
}
