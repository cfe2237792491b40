//! What stands for a macro in the copy of a body. Each has the macro's type and is never run.

use super::never;
use alloc::string::String;
use alloc::vec::Vec;
use core::fmt::Arguments;

/// A condition that may or may not hold.
#[must_use]
pub fn maybe() -> bool {
    never()
}

/// A value of any type, which holds nothing.
#[must_use]
pub fn nothing<T>() -> T {
    never()
}

/// Stands for `format!`.
pub fn format<Values>(_values: Values) -> String {
    never()
}

/// Stands for each macro that prints its arguments.
pub fn show<Values>(_values: Values) {}

/// Stands for `format_args!`.
pub fn arguments<Values>(_values: Values) -> Arguments<'static> {
    never()
}

/// Stands for `format_secret!`, whose own expansion is `secret`.
pub fn format_secret<Values, Secret>(_values: Values, secret: Secret) -> Secret {
    secret
}

/// Stands for a macro that may keep `_value` for ever.
pub fn keep<T>(_value: T) {}

/// Stands for `vec![a, b]`.
pub fn vec<T, const N: usize>(_elements: [T; N]) -> Vec<T> {
    never()
}

/// Stands for `vec![element; count]`.
pub fn vec_of<T>(_element: T, _count: usize) -> Vec<T> {
    never()
}
