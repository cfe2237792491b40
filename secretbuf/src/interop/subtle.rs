//! `ConstantTimeEq`, which is `==` with the answer as a `Choice`.

use crate::generic::{SecretArray, SecretBuf, SecretString, Threading};
use subtle::{Choice, ConstantTimeEq};

impl<T: Threading> ConstantTimeEq for SecretBuf<T> {
    #[inline]
    fn ct_eq(&self, other: &Self) -> Choice {
        u8::from(self == other).into()
    }
}

impl<T: Threading> ConstantTimeEq for SecretString<T> {
    #[inline]
    fn ct_eq(&self, other: &Self) -> Choice {
        self.as_buf().ct_eq(other.as_buf())
    }
}

impl<const N: usize, T: Threading> ConstantTimeEq for SecretArray<N, T> {
    #[inline]
    fn ct_eq(&self, other: &Self) -> Choice {
        self.as_buf().ct_eq(other.as_buf())
    }
}
