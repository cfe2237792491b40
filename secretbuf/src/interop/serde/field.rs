//! The fields that the helpers accept, and the forms that they take on the wire.
//!
//! The traits are `pub` so that they can bound public functions, but cannot be named outside.

use super::deserialize::{Shape, receive};
use crate::generic::{SecretArray, SecretBuf, SecretString, Threading};
use crate::{InputErrorKind, SecretBearing, Slot};
use alloc::string::{String, ToString};
use core::marker::PhantomData;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// How a secret is written down. `shape` is how it would be with no encoding.
pub trait Form {
    fn read<'de, T: Threading, V, D: Deserializer<'de>>(
        shape: Shape,
        deserializer: D,
        fit: impl FnOnce(SecretBuf<T>) -> Result<V, String>,
    ) -> Result<V, D::Error>;

    fn declassify<T: Threading, S: Serializer>(
        bytes: &SecretBuf<T>,
        serializer: S,
    ) -> Result<S::Ok, S::Error>;

    fn declassify_text<T: Threading, S: Serializer>(
        text: &SecretString<T>,
        serializer: S,
    ) -> Result<S::Ok, S::Error> {
        Self::declassify(text.as_buf(), serializer)
    }
}

/// Text as a string, and bytes as bytes.
pub(super) struct Plain;

impl Form for Plain {
    fn read<'de, T: Threading, V, D: Deserializer<'de>>(
        shape: Shape,
        deserializer: D,
        fit: impl FnOnce(SecretBuf<T>) -> Result<V, String>,
    ) -> Result<V, D::Error> {
        receive(shape, deserializer, fit)
    }

    fn declassify<T: Threading, S: Serializer>(
        bytes: &SecretBuf<T>,
        serializer: S,
    ) -> Result<S::Ok, S::Error> {
        serializer.serialize_bytes(bytes.expose_secret())
    }

    fn declassify_text<T: Threading, S: Serializer>(
        text: &SecretString<T>,
        serializer: S,
    ) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(text.expose_secret())
    }
}

/// A secret, or a wrapper around one.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a secret, or a secret inside `Option`, `Slot` or `Shared`"
)]
pub trait Field: Sized {
    fn read_as<'de, F: Form, D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error>;

    fn declassify_as<F: Form, S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error>;
}

impl<T: Threading> Field for SecretBuf<T> {
    fn read_as<'de, F: Form, D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        F::read(Shape::Bytes, deserializer, Ok)
    }

    fn declassify_as<F: Form, S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        F::declassify(self, serializer)
    }
}

impl<T: Threading> Field for SecretString<T> {
    fn read_as<'de, F: Form, D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        F::read(Shape::Text, deserializer, |bytes| {
            Self::from_utf8(bytes).map_err(|_| InputErrorKind::NotUtf8.to_string())
        })
    }

    fn declassify_as<F: Form, S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        F::declassify_text(self, serializer)
    }
}

impl<const N: usize, T: Threading> Field for SecretArray<N, T> {
    fn read_as<'de, F: Form, D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        F::read(Shape::Bytes, deserializer, |bytes| {
            Self::try_from(bytes).map_err(|error| error.to_string())
        })
    }

    fn declassify_as<F: Form, S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        F::declassify(self.as_buf(), serializer)
    }
}

impl<I: Field> Field for Option<I> {
    fn read_as<'de, F: Form, D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(Option::<InForm<I, F>>::deserialize(deserializer)?.map(|field| field.0))
    }

    fn declassify_as<F: Form, S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.as_ref().map(InForm::<_, F>::new).serialize(serializer)
    }
}

impl<I: Field + SecretBearing> Field for Slot<I> {
    fn read_as<'de, F: Form, D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(Option::read_as::<F, D>(deserializer)?.map_or_else(Self::empty, Self::new))
    }

    fn declassify_as<F: Form, S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.get().map(InForm::<_, F>::new).serialize(serializer)
    }
}

#[cfg(target_has_atomic = "ptr")]
impl<I: Field + SecretBearing> Field for crate::sync::Shared<I> {
    fn read_as<'de, F: Form, D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        I::read_as::<F, D>(deserializer).map(Self::new)
    }

    fn declassify_as<F: Form, S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        I::declassify_as::<F, S>(self, serializer)
    }
}

/// Carries a form through serde's own code for `Option`.
struct InForm<I, F>(I, PhantomData<F>);

impl<I, F> InForm<I, F> {
    fn new(field: I) -> Self {
        Self(field, PhantomData)
    }
}

impl<'de, I: Field, F: Form> Deserialize<'de> for InForm<I, F> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        I::read_as::<F, D>(deserializer).map(Self::new)
    }
}

impl<I: Field, F: Form> Serialize for InForm<&I, F> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.0.declassify_as::<F, S>(serializer)
    }
}
