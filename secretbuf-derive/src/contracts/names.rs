//! The method names that the analysis knows. All else about a callee comes from its summary.

// These only save questions. The summary still decides, and a method of any other name is taken to
// do the worse thing.

/// Asked where they store an argument. Any other function that stores one lets it escape.
pub(super) fn may_store(name: &str) -> bool {
    matches!(
        name,
        "insert" | "push" | "push_back" | "push_front" | "replace" | "restore" | "swap"
    )
}

/// Asked whether they wipe a secret in place.
pub(super) fn may_wipe(name: &str) -> bool {
    matches!(name, "clear" | "zeroize")
}

/// Asked whether they keep the fields of an argument apart.
pub(super) fn may_rebuild(name: &str) -> bool {
    matches!(
        name,
        "from_parts" | "identity" | "into_parts" | "new" | "replace" | "take"
    )
}

/// Checked once to return plain data, which is cheaper than following each length.
pub(super) fn is_measure(name: &str) -> bool {
    matches!(name, "len" | "is_empty" | "capacity")
}

// These are secretbuf's own.

/// Lends bytes to its last argument.
pub(super) fn is_lender(name: &str) -> bool {
    matches!(
        name,
        "with_secret" | "with_secret_mut" | "retain_with_secret"
    ) || is_initializer(name)
}

/// Lends the bytes of the secret that it makes.
pub(super) fn is_initializer(name: &str) -> bool {
    matches!(name, "init_with_mut" | "try_init_with_mut")
}

/// Says by its name that bytes leave, as each such method of secretbuf must.
pub(super) fn is_way_out(name: &str) -> bool {
    name.starts_with("expose_secret") || name.starts_with("declassify")
}

/// Each puts the bytes of one secret in another.
pub(super) const COPIERS: [&str; 9] = [
    "append",
    "drain",
    "try_drain",
    "split_off",
    "duplicate_secret",
    "to_hex",
    "to_base32",
    "to_base64",
    "to_base64url",
];

// These are methods of std's traits and types, which have no summary for lent bytes.

/// Returns the bytes of its first argument, whatever type it is called on.
pub(super) fn is_conversion(name: &str) -> bool {
    matches!(
        name,
        "clone" | "collect" | "into" | "try_into" | "parse" | "replace" | "swap"
    ) || matches!(
        name,
        "to_owned" | "to_string" | "to_vec" | "to_bytes" | "into_bytes"
    )
}

/// Copies bytes if the type that it makes is one of std's.
pub(super) fn is_constructor(name: &str) -> bool {
    is_of_any_type(name)
        || matches!(
            name,
            "new" | "other" | "from_ref" | "from_str" | "from_utf8" | "from_utf8_unchecked"
        )
}

/// Writes or formats its arguments, whatever type it is called on.
pub(super) fn is_writer(name: &str) -> bool {
    matches!(
        name,
        "write" | "write_all" | "write_char" | "write_fmt" | "write_str"
    ) || matches!(name, "fmt" | "field" | "entry" | "entries" | "set_var")
}

/// On a type of std, it sends its arguments off, or takes them through a `&`.
pub(super) fn is_sender(name: &str) -> bool {
    matches!(
        name,
        "send" | "send_to" | "try_send" | "set" | "replace" | "arg" | "args" | "env"
    )
}

/// Counts bytes, and copies none.
pub(super) fn is_counter(name: &str) -> bool {
    matches!(name, "count" | "position" | "rposition")
}

/// Takes no `self` and is in the prelude, so that even a type with a lower-case name may have it.
pub(super) fn is_of_any_type(name: &str) -> bool {
    matches!(name, "default" | "from" | "from_iter" | "try_from")
}

/// Follows a `Deref` impl.
pub(super) fn is_deref(name: &str) -> bool {
    matches!(name, "as_deref" | "as_deref_mut")
}

/// Its result holds no secret but those that it is made from, even if its type is not provably plain.
pub(super) fn is_wrapper(name: &str) -> bool {
    matches!(name, "into" | "try_into" | "lock" | "read" | "write")
}
