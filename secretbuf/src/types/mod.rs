//! The secret types, each written once for both threading rules.

mod array;
mod buffer;
mod buffer_traits;
mod string;
mod threading;

pub use array::{LengthError, SecretArray};
pub use buffer::SecretBuf;
pub use string::SecretString;
pub use threading::{AnyThread, Local, Threading};
