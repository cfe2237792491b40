//! Takes a value from a deserializer without ever quoting it.

use super::field::{Field, Plain};
use crate::generic::{SecretArray, SecretBuf, SecretString, Threading};
use crate::scrub::scrub;
use crate::storage;
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::fmt;
use core::marker::PhantomData;
use serde::de::{Error, SeqAccess, Unexpected, Visitor};
use serde::{Deserialize, Deserializer};

/// From bytes, or a list of numbers. A string is refused, since it might be text, hex or base64.
impl<'de, T: Threading> Deserialize<'de> for SecretBuf<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::read_as::<Plain, D>(deserializer)
    }
}

/// From a string.
impl<'de, T: Threading> Deserialize<'de> for SecretString<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::read_as::<Plain, D>(deserializer)
    }
}

/// As [`SecretBuf`], from exactly `N` bytes.
impl<'de, const N: usize, T: Threading> Deserialize<'de> for SecretArray<N, T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::read_as::<Plain, D>(deserializer)
    }
}

/// What kind of value a secret is expected to be.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Shape {
    Text,
    Bytes,
}

/// `finish` checks and converts the bytes. It runs while the parser is still at the value, which is
/// where the parser then places its error.
pub(super) fn receive<'de, T: Threading, V, D: Deserializer<'de>>(
    shape: Shape,
    deserializer: D,
    finish: impl FnOnce(SecretBuf<T>) -> Result<V, String>,
) -> Result<V, D::Error> {
    scrub(|| {
        // Asked for one type, a parser words the error itself, and quotes the value that it found.
        if deserializer.is_human_readable() {
            return deserializer.deserialize_any(Receiver::new(shape, finish));
        }
        // A binary format may need to be told the type, so there its error is replaced.
        let receiver = Receiver::new(shape, Ok);
        let (received, expected) = match shape {
            Shape::Text => (deserializer.deserialize_string(receiver), "a string"),
            Shape::Bytes => (deserializer.deserialize_byte_buf(receiver), "bytes"),
        };
        let bytes = received.map_err(|_| format!("cannot read a secret as {expected}"));
        bytes.and_then(finish).map_err(Error::custom)
    })
}

struct Receiver<T, Finish> {
    shape: Shape,
    finish: Finish,
    threading: PhantomData<T>,
}

impl<T: Threading, V, Finish: FnOnce(SecretBuf<T>) -> Result<V, String>> Receiver<T, Finish> {
    fn new(shape: Shape, finish: Finish) -> Self {
        Self {
            shape,
            finish,
            threading: PhantomData,
        }
    }

    fn accept<E: Error>(self, bytes: SecretBuf<T>) -> Result<V, E> {
        (self.finish)(bytes).map_err(E::custom)
    }

    fn refuse<E: Error>(&self, found: &str) -> Result<V, E> {
        Err(E::invalid_type(Unexpected::Other(found), self))
    }
}

/// Replaces the default methods that put the value in their error.
macro_rules! refuse {
    ($($method:ident($type:ty) => $found:literal,)+) => {$(
        fn $method<E: Error>(self, _: $type) -> Result<Self::Value, E> {
            self.refuse($found)
        }
    )+};
}

impl<'de, T: Threading, V, Finish: FnOnce(SecretBuf<T>) -> Result<V, String>> Visitor<'de>
    for Receiver<T, Finish>
{
    type Value = V;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self.shape {
            Shape::Text => "a secret as a quoted string",
            Shape::Bytes => "a secret as bytes (to read a string, use `SecretString`, or `secretbuf::serde::hex` or `base64`)",
        })
    }

    refuse! {
        visit_bool(bool) => "boolean",
        visit_i64(i64) => "number",
        visit_i128(i128) => "number",
        visit_u64(u64) => "number",
        visit_u128(u128) => "number",
        visit_f64(f64) => "number",
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<Self::Value, E> {
        match self.shape {
            Shape::Text => self.visit_bytes(text.as_bytes()),
            Shape::Bytes => self.refuse("string"),
        }
    }

    fn visit_string<E: Error>(self, text: String) -> Result<Self::Value, E> {
        let secret = self.visit_str(&text);
        storage::wipe_vec(text.into_bytes());
        secret
    }

    fn visit_bytes<E: Error>(self, bytes: &[u8]) -> Result<Self::Value, E> {
        self.accept(SecretBuf::try_from_slice(bytes).map_err(E::custom)?)
    }

    fn visit_byte_buf<E: Error>(self, bytes: Vec<u8>) -> Result<Self::Value, E> {
        let secret = self.visit_bytes(&bytes);
        storage::wipe_vec(bytes);
        secret
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Self::Value, A::Error> {
        if self.shape == Shape::Text {
            return self.refuse("sequence");
        }
        let mut bytes = SecretBuf::new();
        loop {
            match list.next_element::<u8>() {
                Ok(Some(byte)) => bytes
                    .try_extend_from_slice(&[byte])
                    .map_err(Error::custom)?,
                Ok(None) => return self.accept(bytes),
                // The parser's error would quote the element.
                Err(_) => {
                    let number = bytes.len() + 1;
                    return Err(Error::custom(format_args!(
                        "element {number} of a secret is not a number from 0 to 255"
                    )));
                }
            }
        }
    }
}
