//! What a function does with one parameter.
//!
//! A [`Role`] has four parts. Each part is a struct with one answer for each effect, and each named
//! value of a part lists the effects that it has.

#![allow(non_camel_case_types, reason = "each alias is named for its field")]

/// What a function does with one parameter.
pub struct Role<Passing, Fate, Loan = Unlent, Bytes = Uncopied> {
    /// How it is passed.
    pub passing: Passing,
    /// What becomes of the secrets that it owns, or that lie behind it.
    pub fate: Fate,
    /// Whether the result may borrow from it.
    pub loan: Loan,
    /// Whether the bytes of its secrets are copied.
    pub bytes: Bytes,
}

/// Declares one part. In each value's module, an alias for a listed effect hides that of `absent`.
macro_rules! part {
    ($part:ident $effects:tt $($(#[$doc:meta])* $value:ident: $($listed:ident)*;)+) => {
        mod $part {
            part!(@absent $effects);
            $(part!(@value $effects $(#[$doc])* $value: $($listed)*);)+
        }
        pub use $part::{$($value::$value),+};
    };
    (@absent { $($(#[$doc:meta])* $effect:ident,)+ }) => {
        mod absent {
            $(pub type $effect = crate::custody::No;)+
        }
    };
    (@value { $($(#[$about:meta])* $effect:ident,)+ } $(#[$doc:meta])* $value:ident: $($listed:ident)*) => {
        #[allow(non_snake_case, unused_imports)]
        pub mod $value {
            use super::absent::*;
            $(type $listed = crate::custody::Yes;)*

            $(#[$doc])*
            pub struct $value {
                $($(#[$about])* pub $effect: $effect,)+
            }
        }
    };
}

part! {
    passing {
        /// A method takes its receiver.
        moves,
        /// A method may take its receiver.
        may_move,
        /// The callee may write to it.
        writes,
    }
    /// `T`.
    ByValue: moves may_move writes;
    /// `&T`.
    ByRef: ;
    /// `&mut T`.
    ByMut: writes;
    /// The signature is not known.
    ByAnyMeans: may_move writes;
}

part! {
    fate {
        /// The result may own them.
        returns,
        /// The result may own those in its `Ok`.
        returns_ok,
        /// The result may own those in its `Err`.
        returns_err,
        /// The result owns all of them.
        forwards,
        /// They are in the same fields of the result.
        keeps_fields,
        /// They may outlive the call anywhere.
        escapes,
        /// They may be put behind another parameter.
        stores,
        /// They are no longer behind the reference.
        empties,
        /// Their bytes are wiped where they lie.
        wipes,
        /// Owners may come or go behind the reference, and a stored parameter may land there.
        changes,
        /// The callee may store a secret of its own behind the reference.
        invents,
        /// A closure among the arguments may be given them.
        passes,
        /// It is a closure that is called and dropped, so the other effects are about its result.
        is_called,
        /// That happens exactly once.
        is_called_once,
    }
    /// Anything may happen.
    Unpromised: returns escapes stores changes invents passes;
    /// Anything, except that the result is `fresh`.
    Unreturned: escapes stores changes invents passes;
    /// They stay behind the reference or, if passed by value, are dropped.
    Kept: ;
    /// They are dropped, and any other secret may take their place.
    Renewed: empties changes invents;
    /// They are dropped, and their place is left empty.
    Emptied: empties changes;
    /// The owners stay, and hold nothing.
    Wiped: wipes;
    /// They are dropped, or go to the result.
    Returned: returns;
    /// They are the result's only secrets.
    Forwarded: returns forwards;
    /// They are the result, field for field.
    Identical: returns forwards keeps_fields;
    /// They leave their place, and are the result.
    Taken: returns forwards keeps_fields empties changes;
    /// Some may leave their place for the result.
    Removed: returns changes;
    /// Some may be dropped, and a stored parameter may join them.
    Filled: changes;
    /// They go behind another parameter, or are dropped.
    Stored: stores;
    /// They change places with those behind another parameter.
    Swapped: stores empties changes;
    /// They go to the closure, or are dropped.
    Passed: passes;
    /// They go to the closure or to the result.
    Filtered: passes returns;
    /// Those in its `Ok` go to the closure, and those in its `Err` to the result.
    OkPassed: passes returns_err;
    /// Those in its `Err` go to the closure, and those in its `Ok` to the result.
    ErrPassed: passes returns_ok;
    /// The closure sees them, and some may be dropped.
    Sifted: passes changes;
    /// The result may hold what the closure returns.
    Called: returns is_called;
    /// The same, and it is called exactly once.
    Consulted: returns is_called is_called_once;
    /// The result is what the closure returns.
    CalledOnce: returns forwards keeps_fields is_called is_called_once;
}

part! {
    loan {
        /// The result may hold a `&` to it, or to what it borrows.
        lends,
        /// The result may hold a `&mut` to it, or to what it borrows.
        lends_mut,
    }
    /// The result borrows nothing.
    Unlent: ;
    /// The result may read it.
    Lent: lends;
    /// The result may write to it.
    LentMut: lends lends_mut;
}

part! {
    bytes {
        /// A secret in the result, or behind another parameter, may get a copy.
        copies,
        /// The same, if the method's body names a way to copy a secret.
        copies_if_named,
        /// The result may hold them unprotected.
        exposes,
        /// They may be written to a file or a stream.
        sends,
    }
    /// No copy outlives the call.
    Uncopied: ;
    /// It depends on the method's body, in which a trait and its impls may differ.
    MaybeCopied: copies_if_named;
    /// Another secret may get a copy.
    Copied: copies;
    /// They leave the secret.
    Exposed: copies exposes;
    /// They leave the program.
    Sent: copies sends;
}

/// The parameter of a function with no summary.
pub type Unknown = Role<ByAnyMeans, Unpromised, LentMut, Copied>;
/// A `&` that is only read.
pub type Read = Role<ByRef, Kept>;
/// A `&` that the result may borrow from.
pub type Viewed = Role<ByRef, Kept, Lent>;
/// A `&mut` that the result may borrow from.
pub type Opened = Role<ByMut, Kept, LentMut>;
/// A `&mut` whose secrets meet this fate.
pub type Changed<Fate> = Role<ByMut, Fate, LentMut>;
/// A value whose secrets meet this fate, and whose references may go to the result.
pub type Moved<Fate> = Role<ByValue, Fate, LentMut>;
/// A value that is dropped.
pub type Dropped = Role<ByValue, Kept>;
