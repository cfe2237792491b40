//! The errors that name no parameter. A check that fails asks for one of these traits.

macro_rules! messages {
    ($($name:ident: $message:literal, $label:literal, $note:literal;)+) => {$(
        #[doc = $message]
        #[diagnostic::on_unimplemented(message = $message, label = $label, note = $note)]
        pub trait $name {}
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
        "retire the old one first or, behind a reference, write `mem::replace(place, new).retire()`";
    Declassifies:
        "SB0925: `no_declassify` is broken: a secret is handed to code that may reach its bytes",
        "does not promise `no_declassify`",
        "use `with_secret`, or put `#[ownership(no_declassify)]` on the callee; if the value holds no secret, name it in `#[ownership(plain(..))]`";
}
