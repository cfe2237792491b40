//! What a function does with one parameter.
//!
//! "Behind it" is what a `&mut` in the parameter leads to. Where an alias takes `Carried`, that says
//! whether the result may hold anything of the parameter.

use super::{No, Yes};

/// The answers about one parameter. Each alias below is a combination that makes sense.
pub struct Role<
    ByValue,
    Shared,
    Carried,
    Forwarded = No,
    Escapes = No,
    Stored = No,
    Emptied = No,
    Filled = No,
    Invents = No,
    Succeeds = No,
    Passed = No,
    Called = No,
> {
    /// It is certainly not a reference.
    pub by_value: ByValue,
    /// It is certainly a `&`.
    pub shared: Shared,
    /// The result may hold it, point to it, or hold what was behind it.
    pub carried: Carried,
    /// The result is exactly it or, if it is emptied or called, what that gives.
    pub forwarded: Forwarded,
    /// It, and what is behind it, may go anywhere.
    pub escapes: Escapes,
    /// It may be put behind another parameter.
    pub stored: Stored,
    /// What was behind it is no longer there.
    pub emptied: Emptied,
    /// A stored parameter may be put behind it.
    pub filled: Filled,
    /// So may any other secret.
    pub invents: Invents,
    /// Only its `Err` can reach the result's `Err`, or be passed.
    pub succeeds: Succeeds,
    /// Its value is passed to the called parameter, and its `Err` is carried.
    pub passed: Passed,
    /// It is a closure that is called and then dropped. The result may hold the closure's.
    pub called: Called,
}

/// Anything may happen to it and to what is behind it.
pub type Unpromised<Carried> = Role<No, No, Carried, No, Yes, Yes, No, Yes, Yes>;
/// The same, for a parameter that is taken by value.
pub type Given<Carried> = Role<Yes, No, Carried, No, Yes, Yes, No, Yes, Yes>;

/// A `&`.
pub type Lent<Carried> = Role<No, Yes, Carried>;
/// A `&mut` with the same owners behind it afterwards.
pub type Kept<Carried> = Role<No, No, Carried>;
/// Taken by value, and wiped unless it is in the result.
pub type Consumed<Carried> = Role<Yes, No, Carried>;
/// It is the result.
pub type Forwarded = Role<Yes, No, Yes, Yes>;
/// It is put behind another parameter, or wiped.
pub type Stored = Role<Yes, No, No, No, No, Yes>;

/// What was behind it is wiped, and any other secret may take its place.
pub type Renewed = Role<No, No, No, No, No, No, Yes, Yes, Yes>;
/// What was behind it is wiped or in the result, and a stored parameter may take its place.
pub type Emptied<Carried> = Role<No, No, Carried, No, No, No, Yes, Yes>;
/// What was behind it is the result, and a stored parameter may take its place.
pub type Taken = Role<No, No, Yes, Yes, No, No, Yes, Yes>;
/// What is behind it stays, and a stored parameter may join it.
pub type Filled = Role<No, No, No, No, No, No, No, Yes>;
/// What is behind it changes places with what is behind another.
pub type Swapped = Role<No, No, No, No, No, Yes, Yes, Yes>;

/// Its value goes to the result's `Ok`. Its `Err` may be `Passed` to the called parameter.
pub type Succeeds<Passed> = Role<Yes, No, Yes, No, No, No, No, No, No, Yes, Passed>;
/// Its value is passed to the called parameter.
pub type Passed = Role<Yes, No, No, No, No, No, No, No, No, No, Yes>;
/// It is called. With `Forwarded`, what it returns is the result.
pub type Called<Forwarded> = Role<Yes, No, No, Forwarded, No, No, No, No, No, No, No, Yes>;
