//! Base64, in constant time.

#![forbid(unsafe_code)]

use super::digits::{Text, has_line_break};
use super::error::{InputError, InputErrorKind};
use crate::generic::{SecretArray, SecretBuf, SecretString, Threading};
use crate::scrub::scrub_shallow;
use base64ct::{Base64, Base64Unpadded, Base64UrlUnpadded, Encoding};
use core::hint::black_box;
#[cfg(feature = "std")]
use {super::read::read_file_as, std::path::Path};

#[cfg_attr(feature = "derive", secretbuf_derive::declare)]
impl<T: Threading> SecretBuf<T> {
    /// Decodes base64 straight into the pool. The time taken does not depend on the digits.
    ///
    /// The text may be standard or URL-safe, padded or not, and wrapped into lines. A UTF-8 byte
    /// order mark and white space at the ends of lines are ignored.
    ///
    /// ```
    /// use secretbuf::SecretBuf;
    ///
    /// let key = SecretBuf::from_base64("+/8=\r\n")?;
    /// assert!(key == SecretBuf::from_base64("-_8")?);
    /// # Ok::<(), secretbuf::InputError>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If the text has no digits, mixes the two alphabets, is cut short, or has any other
    /// character. That includes a space within a line, which is what URL decoding makes of a `+`.
    #[inline]
    pub fn from_base64(text: impl AsRef<[u8]>) -> Result<Self, InputError> {
        let text = text.as_ref();
        scrub_shallow(text.len(), || decode(text))
    }

    /// Reads a file of base64. See [`read_file`](Self::read_file) and
    /// [`from_base64`](Self::from_base64).
    ///
    /// # Errors
    ///
    /// As those two, with the path in the message.
    #[cfg(feature = "std")]
    pub fn read_base64_file(path: impl AsRef<Path>) -> Result<Self, InputError> {
        read_file_as(path.as_ref(), crate::READ_LIMIT, |text: Self| {
            Self::from_base64(text.expose_secret())
        })
    }

    /// Encodes as standard base64 with padding, which is as secret as the bytes.
    #[must_use]
    pub fn to_base64(&self) -> SecretString<T> {
        encode::<Base64, T>(self.expose_secret())
    }

    /// Encodes as URL-safe base64 without padding, as JSON Web Keys use it.
    #[must_use]
    pub fn to_base64url(&self) -> SecretString<T> {
        encode::<Base64UrlUnpadded, T>(self.expose_secret())
    }
}

#[cfg_attr(feature = "derive", secretbuf_derive::declare)]
impl<const N: usize, T: Threading> SecretArray<N, T> {
    /// As [`SecretBuf::from_base64`].
    ///
    /// # Errors
    ///
    /// Also if the text does not hold exactly `N` bytes.
    #[inline]
    pub fn from_base64(text: impl AsRef<[u8]>) -> Result<Self, InputError> {
        Ok(SecretBuf::from_base64(text)?.try_into()?)
    }

    /// As [`SecretBuf::read_base64_file`].
    ///
    /// # Errors
    ///
    /// Also if the text does not hold exactly `N` bytes.
    #[cfg(feature = "std")]
    pub fn read_base64_file(path: impl AsRef<Path>) -> Result<Self, InputError> {
        read_file_as(path.as_ref(), crate::READ_LIMIT, |text: SecretBuf<T>| {
            Self::from_base64(text.expose_secret())
        })
    }

    /// As [`SecretBuf::to_base64`].
    #[must_use]
    pub fn to_base64(&self) -> SecretString<T> {
        self.as_buf().to_base64()
    }

    /// As [`SecretBuf::to_base64url`].
    #[must_use]
    pub fn to_base64url(&self) -> SecretString<T> {
        self.as_buf().to_base64url()
    }
}

fn encode<E: Encoding, T: Threading>(bytes: &[u8]) -> SecretString<T> {
    let mut text = SecretBuf::zeroed(E::encoded_len(bytes));
    scrub_shallow(text.len(), || {
        E::encode(bytes, text.expose_secret_mut()).expect("there is room");
        SecretString::from_utf8(text).expect("base64 is ASCII")
    })
}

#[inline]
fn decode<T: Threading>(text: &[u8]) -> Result<SecretBuf<T>, InputError> {
    let text = Text::trimmed(text);
    if text.body().is_empty() {
        return Err(InputErrorKind::Empty.into());
    }
    match decode_digits(text.body())? {
        Some(bytes) => Ok(bytes),
        None => decode_lines(&text),
    }
}

#[cold]
fn decode_lines<T: Threading>(text: &Text<'_>) -> Result<SecretBuf<T>, InputError> {
    let digits: SecretBuf<T> = text
        .gather(b' ', InputErrorKind::NotBase64, |gap, _| {
            has_line_break(gap)
        })
        .map_err(|error| find_stray(text).unwrap_or(error))?;
    decode_digits(digits.expose_secret())?.ok_or_else(|| diagnose(text, digits.expose_secret()))
}

/// Decodes text that is nothing but digits of one alphabet, with the right padding or none.
#[inline]
fn decode_digits<T: Threading>(text: &[u8]) -> Result<Option<SecretBuf<T>>, InputError> {
    /// How many digits are translated at a time. A multiple of 4.
    const BATCH: usize = 4096;

    let digits = without_padding(text);
    let mut bytes = SecretBuf::try_zeroed(digits.len() / 4 * 3 + digits.len() % 4 * 3 / 4)?;
    let mut translated = SecretBuf::<T>::try_zeroed(digits.len().min(BATCH))?;
    let mut seen = Alphabets::default();
    let mut room = bytes.expose_secret_mut();
    for batch in digits.chunks(BATCH) {
        let standard = &mut translated.expose_secret_mut()[..batch.len()];
        seen.translate(batch, standard);
        let Ok(decoded) = Base64Unpadded::decode(standard, room).map(<[u8]>::len) else {
            return Ok(None);
        };
        room = &mut room[decoded..];
    }
    Ok((!seen.are_mixed()).then_some(bytes))
}

/// Drops padding of the right length. Any other is left for the decoder to refuse.
#[inline]
fn without_padding(text: &[u8]) -> &[u8] {
    match text {
        _ if text.len() % 4 != 0 => text,
        [digits @ .., b'=', b'='] | [digits @ .., b'='] | digits => digits,
    }
}

/// Which alphabets' own digits a text has. That depends on the key, so nothing branches on either.
#[derive(Default)]
struct Alphabets {
    standard: bool,
    url_safe: bool,
}

impl Alphabets {
    /// Copies `digits` to `standard`, turning `-` and `_` into `+` and `/`.
    #[inline]
    fn translate(&mut self, digits: &[u8], standard: &mut [u8]) {
        for (digit, place) in digits.iter().zip(standard) {
            let (minus, underscore) = (*digit == b'-', *digit == b'_');
            self.standard |= (*digit == b'+') | (*digit == b'/');
            self.url_safe |= minus | underscore;
            *place =
                digit ^ (u8::from(minus) * (b'-' ^ b'+')) ^ (u8::from(underscore) * (b'_' ^ b'/'));
        }
    }

    #[inline]
    fn are_mixed(&self) -> bool {
        black_box(self.standard & self.url_safe)
    }
}

fn find_stray(text: &Text<'_>) -> Option<InputError> {
    if text.body().starts_with(b"-----BEGIN") {
        return Some(text.fault(InputErrorKind::Pem, 0));
    }
    text.find_stray(InputErrorKind::NotBase64, |byte| {
        byte.is_ascii_alphanumeric() || b"+/-_=".contains(&byte)
    })
}

/// Says why `digits`, which are `text` without its line breaks, were refused.
fn diagnose(text: &Text<'_>, digits: &[u8]) -> InputError {
    let body = text.body();
    let first_of = |set: &[u8]| body.iter().position(|byte| set.contains(byte));
    find_stray(text).unwrap_or_else(
        || match (first_of(b"="), first_of(b"+/"), first_of(b"-_")) {
            (Some(padding), ..) if without_padding(digits).contains(&b'=') => {
                text.fault(InputErrorKind::BadPadding, padding)
            }
            (_, Some(standard), Some(url_safe)) => {
                text.fault(InputErrorKind::MixedAlphabets, standard.max(url_safe))
            }
            (padding, ..) => {
                let end = body[..padding.unwrap_or(body.len())].trim_ascii_end().len();
                text.fault(InputErrorKind::Truncated, end - 1)
            }
        },
    )
}
