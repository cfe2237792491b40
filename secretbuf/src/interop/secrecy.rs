//! Lets the secret types stand where secrecy's are expected, and takes secrecy's in.

use crate::generic::{SecretArray, SecretBuf, SecretString, Threading};
use secrecy::{ExposeSecret, ExposeSecretMut, SecretBox};

macro_rules! like_a_secret_box {
    ($secret:ident $(<$len:ident>)?, $contents:ty) => {
        impl<$(const $len: usize,)? T: Threading> ExposeSecret<$contents> for $secret<$($len,)? T> {
            #[inline]
            fn expose_secret(&self) -> &$contents {
                Self::expose_secret(self)
            }
        }

        impl<$(const $len: usize,)? T: Threading> ExposeSecretMut<$contents> for $secret<$($len,)? T> {
            #[inline]
            fn expose_secret_mut(&mut self) -> &mut $contents {
                Self::expose_secret_mut(self)
            }
        }

        /// Copies the contents into the pool. The box wipes itself.
        impl<$(const $len: usize,)? T: Threading> From<SecretBox<$contents>> for $secret<$($len,)? T> {
            #[track_caller]
            fn from(boxed: SecretBox<$contents>) -> Self {
                Self::from(boxed.expose_secret())
            }
        }
    };
}

like_a_secret_box!(SecretBuf, [u8]);
like_a_secret_box!(SecretString, str);
like_a_secret_box!(SecretArray<N>, [u8; N]);
