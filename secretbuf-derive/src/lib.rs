//! The procedural macros of `secretbuf`. Depend on that crate, which re-exports them.

mod bearing;
mod crate_path;
mod errors;
mod tokens;

/// Makes a struct or an enum secret-bearing.
///
/// Each field is classified by its type. The secret ones are wiped last field first, and the type
/// cannot be `Debug`, `Display`, `Clone`, `Hash` or `Serialize`. It gains `into_parts`,
/// `from_parts` and `live_fields`, and a companion type `<Name>Parts`.
///
/// | On the type | Meaning |
/// |---|---|
/// | `#[secret(redacted_debug)]` | a `Debug` that shows plain fields, and `[REDACTED]` for the others |
/// | `#[secret(duplicate)]` | a `duplicate_secret()` method |
/// | `#[secret(allow(Debug, Clone, ..))]` | lifts those bans for impls of your own; the fields keep theirs |
/// | `#[secret(unordered)]` | no `Drop` impl, so fields move out as usual; each still wipes itself |
/// | `#[secret(on_drop = path)]` | calls `path(&mut self)` once, before any secret is wiped |
/// | `#[secret(crate = path)]` | the path of a renamed or re-exported `secretbuf` |
///
/// | On a field | Meaning |
/// |---|---|
/// | `#[secret(plain)]` | vouches for a type that cannot be proved plain |
/// | `#[secret(zeroize)]` | a foreign `Zeroize` type, which counts as a secret and is wiped in order |
/// | `#[secret(collection)]` | allows a `Vec`, `VecDeque` or map of secrets |
#[proc_macro_derive(SecretBearing, attributes(secret))]
pub fn derive_secret_bearing(input: proc_macro::TokenStream) -> proc_macro::TokenStream {
    bearing::derive(input.into()).into()
}
