//! The facts of the three secret types.

use crate::generic::{SecretArray, SecretBuf, SecretString, Threading};
use ownership_lints::{Facts, Ownership, custody, kind};

macro_rules! facts {
    ($secret:ident $(<$len:ident>)?) => {
        // SAFETY: the value is the only handle to its bytes, and its drop does not read them.
        #[diagnostic::do_not_recommend]
        unsafe impl<$(const $len: usize,)? T: Threading> Ownership for $secret<$($len,)? T> {
            type Kind = kind::Secret;
            type Custody = custody::Firm;
            const FACTS: Facts = Facts::secret(T::IS_THREAD_BOUND);

            #[inline]
            unsafe fn release_secrets(this: &mut Self) {
                // SAFETY: the caller's promise.
                unsafe { this.release_in_place() }
            }

            #[inline]
            fn holds_live_secret(_this: &Self) -> bool {
                true
            }
        }
    };
}

facts!(SecretBuf);
facts!(SecretString);
facts!(SecretArray<N>);
