//! Random secrets, and the traits of rand_core, secrecy and subtle.

use crate::message;
use secrecy::{ExposeSecret, ExposeSecretMut, SecretBox, SecretSlice};
use secretbuf::testing::assert_secret_eq;
use secretbuf::{SecretArray, SecretBuf, SecretString};
use std::io::{self, Read};
use subtle::ConstantTimeEq;

#[test]
fn random_secrets_are_filled_to_the_end() {
    let key = SecretBuf::random(100_000);
    assert_eq!(key.len(), 100_000);
    assert!(key.expose_secret().chunks(16).all(|run| run != [0; 16]));
    assert!(SecretArray::<32>::random() != SecretArray::<32>::random());
    assert!(SecretBuf::try_random(usize::MAX).is_err());
}

/// A generator that yields these bytes and then fails.
struct Tape(&'static [u8]);

impl rand_core::TryCryptoRng for Tape {}

impl rand_core::TryRng for Tape {
    type Error = io::Error;

    fn try_next_u32(&mut self) -> io::Result<u32> {
        rand_core::utils::next_word_via_fill(self)
    }

    fn try_next_u64(&mut self) -> io::Result<u64> {
        rand_core::utils::next_word_via_fill(self)
    }

    fn try_fill_bytes(&mut self, bytes: &mut [u8]) -> io::Result<()> {
        self.0.read_exact(bytes)
    }
}

#[test]
fn a_failing_generator_yields_no_key() {
    let mut tape = Tape(b"abcdef");
    assert_secret_eq!(SecretBuf::random_from(&mut tape, 3).unwrap(), "abc");
    assert_secret_eq!(SecretArray::<2>::random_from(&mut tape).unwrap(), "de");
    let failure = message(SecretArray::<2>::random_from(&mut tape));
    assert!(failure.starts_with("the source of random bytes failed: "));
}

#[test]
fn secrecy_converts_in_and_its_traits_apply() {
    fn shout(text: &mut (impl ExposeSecret<str> + ExposeSecretMut<str>)) -> &str {
        text.expose_secret_mut().make_ascii_uppercase();
        (*text).expose_secret()
    }
    let mut text = SecretString::from(secrecy::SecretString::from("hunter2"));
    assert_eq!(shout(&mut text), "HUNTER2");
    let bytes = SecretBuf::from(SecretSlice::from(vec![1, 2]));
    assert_eq!(ExposeSecret::expose_secret(&bytes), [1, 2]);
    let array = SecretArray::from(SecretBox::new(Box::new([3, 4])));
    assert_eq!(ExposeSecret::expose_secret(&array), &[3, 4]);
}

#[test]
fn subtle_agrees_with_equality() {
    for (other, is_equal) in [("abc", true), ("abd", false), ("ab", false)] {
        let (left, right) = (SecretString::from("abc"), SecretString::from(other));
        assert_eq!(bool::from(left.ct_eq(&right)), is_equal);
        assert_eq!(bool::from(left.as_buf().ct_eq(right.as_buf())), is_equal);
    }
    let array = SecretArray::from(b"abc");
    assert!(bool::from(
        array.ct_eq(&array) & !array.ct_eq(&b"xbc".into())
    ));
}
