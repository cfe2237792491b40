//! What `assert_ownership!` evaluates.

use crate::{Facts, Field};

/// Whether `names` is the whole drop plan. An enum's field is named `Variant.field`.
#[must_use]
pub const fn drops(facts: &Facts, names: &[&str]) -> bool {
    let mut step = 0;
    while step < names.len() {
        match facts.dropped_at(step) {
            Some(field) if is_named(field, names[step].as_bytes()) => step += 1,
            _ => return false,
        }
    }
    facts.dropped_at(step).is_none()
}

const fn is_named(field: &Field, name: &[u8]) -> bool {
    let rest = match field.variant() {
        None => name,
        Some(variant) => match after(name, variant) {
            Some([b'.', rest @ ..]) => rest,
            _ => return false,
        },
    };
    matches!(after(rest, field.name()), Some([]))
}

/// `strip_prefix`, for constants.
const fn after<'a>(mut text: &'a [u8], prefix: &str) -> Option<&'a [u8]> {
    let mut prefix = prefix.as_bytes();
    while let [wanted, others @ ..] = prefix {
        match text {
            [found, rest @ ..] if *found == *wanted => (text, prefix) = (rest, others),
            _ => return None,
        }
    }
    Some(text)
}
