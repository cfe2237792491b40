//! Fields that are written as hex or base64.

macro_rules! encoding {
    ($name:ident, $feature:literal, $decode:ident, $encode:ident) => {
        #[doc = concat!("For `#[serde(with = \"secretbuf::serde::", $feature, "\")]` on a secret, also inside `Option`, `Slot` or `Shared`.")]
        ///
        /// There is no `serialize`. To let the secret out, name this module's `declassify` in
        /// `serialize_with`, and its `deserialize` in `deserialize_with`.
        #[cfg(feature = $feature)]
        pub mod $name {
            use crate::generic::{SecretBuf, Threading};
            use crate::interop::serde::deserialize::{Shape, receive};
            use crate::interop::serde::field::{Field, Form};
            use crate::scrub::scrub;
            use alloc::format;
            use alloc::string::{String, ToString};
            use serde::{Deserializer, Serializer};

            #[doc = concat!("Decodes a string as [`SecretBuf::", stringify!($decode), "`] does.")]
            ///
            /// # Errors
            ///
            /// If the value is not a string, does not decode, or does not fit the field.
            pub fn deserialize<'de, F: Field, D: Deserializer<'de>>(deserializer: D) -> Result<F, D::Error> {
                F::read_as::<Encoded, D>(deserializer)
            }

            #[doc = concat!("Serializes a secret in the clear, as the string that [`SecretBuf::", stringify!($encode), "`] gives.")]
            ///
            /// # Errors
            ///
            /// If the serializer fails.
            pub fn declassify<F: Field, S: Serializer>(secret: &F, serializer: S) -> Result<S::Ok, S::Error> {
                scrub(|| secret.declassify_as::<Encoded, S>(serializer))
            }

            struct Encoded;

            impl Form for Encoded {
                fn read<'de, T: Threading, V, D: Deserializer<'de>>(
                    _: Shape,
                    deserializer: D,
                    fit: impl FnOnce(SecretBuf<T>) -> Result<V, String>,
                ) -> Result<V, D::Error> {
                    receive(Shape::Text, deserializer, |text: SecretBuf<T>| {
                        // The parser adds the position in its file; ours is within the value.
                        fit(SecretBuf::$decode(text.expose_secret()).map_err(|error| match error.position() {
                            Some(_) => format!("in the value, {error}"),
                            None => error.to_string(),
                        })?)
                    })
                }

                fn declassify<T: Threading, S: Serializer>(bytes: &SecretBuf<T>, serializer: S) -> Result<S::Ok, S::Error> {
                    serializer.serialize_str(bytes.$encode().expose_secret())
                }
            }
        }
    };
}

encoding!(hex, "hex", from_hex, to_hex);
encoding!(base64, "base64", from_base64, to_base64);
