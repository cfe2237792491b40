//! The errors that name no variable. Each check asks that its answer has one of these traits.

use super::No;

macro_rules! messages {
    ($($name:ident: $message:literal, $label:literal, $note:literal;)+) => {$(
        #[doc = $message]
        #[diagnostic::on_unimplemented(message = $message, label = $label, note = $note)]
        pub trait $name {}

        #[diagnostic::do_not_recommend]
        impl $name for &No {}
    )+};
}

messages! {
    ForeignCall:
        "SB0906: a secret is passed to a foreign or unsafe function that has no summary",
        "this could copy, keep or free it",
        "put `#[ownership]` on an unsafe function of your own; give foreign code the bytes inside `with_secret`, never the handle";
    Collection:
        "SB0917: this holds a variable number of secrets",
        "nothing limits how many secrets pile up here, or for how long",
        "for a fixed number use an array; for a key ring, name its variable in `#[ownership(collection(..))]`";
    Overwrite:
        "SB0918: this assignment drops a live secret without saying so",
        "certainly holds a live secret here",
        "name the place in `retires(..)`, or retire the old secret first, as `mem::replace(place, new).retire()` does";
    FromElsewhere:
        "SB0922: `fresh` cannot be shown: the result may share or borrow a secret that existed before",
        "this may lead to a secret that was not made here",
        "a callee that does not promise `fresh` is assumed to return such a secret if its type can; put `#[ownership(fresh)]` on it, or return a duplicate";
    NotRetirable:
        "SB0924: `retires` cannot be shown: dropping this may not wipe a secret",
        "has no derive, or holds a shared handle, a cell, an `on_drop` hook or a generic type",
        "put `#[derive(SecretBearing)]` on its type, or name the field that holds the secret, as in `retires(self.key)`";
    NoMeasure:
        "SB0928: `#[ownership]` takes `len`, `is_empty` and `capacity` to return plain data",
        "this one may return a secret",
        "give the method another name";
    Declassifies:
        "SB0925: `no_declassify` is broken: a secret is handed to code that may reach its bytes",
        "does not promise `no_declassify`",
        "use `with_secret`, or put `#[ownership(no_declassify)]` on the callee; if the value holds no secret, name it in `#[ownership(plain(..))]`";
    Coerced:
        "SB0925: `no_declassify` is broken: a secret turns into its bytes",
        "a `Deref` or `Index` impl gives the bytes out here",
        "reach the bytes with `with_secret`";
    Formatted:
        "SB0925: `no_declassify` is broken: the bytes that `with_secret` lends are formatted or written out",
        "this is assumed to show or keep the bytes",
        "hand the bytes to a function that computes with them, or use `format_secret!`";
    CopiedOut:
        "SB0925: `no_declassify` is broken: the bytes that `with_secret` lends leave its closure",
        "this takes a copy out",
        "indexing, operators and the methods of std's types are assumed to copy bytes; put the copy in a secret, or hand the bytes to a function that computes with them";
    Tangled:
        "SB0928: `#[ownership]` cannot follow a loop in this function to its end",
        "a secret passes through too many variables from one round to the next",
        "move the loop's body to a function with contracts of its own";
    NoConstructor:
        "SB0928: `#[ownership]` takes a name with a capital for a struct or a variant",
        "this is a function or a constant",
        "import it under a lower-case name, as in `use KDF as kdf`";
    UnreadMacro:
        "SB0928: `#[ownership]` cannot see whether this macro's arguments make a secret and use it",
        "one call's result goes on to more code in here",
        "bind the inner call's result to a variable before the macro";
}
