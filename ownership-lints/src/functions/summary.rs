//! A function's summary, as a type.
//!
//! A method `step` publishes it as the return type of a hidden method `__ownership_step`, and a
//! free function through a macro of its own name. It holds what the function declares, never what
//! its body happens to do, so recursion makes no cycle.

use super::role::Unpromised;
use super::{No, Yes};

/// What holds for the call as a whole.
pub struct Call<Accounted, Discreet, Known = Yes> {
    /// The result holds only new secrets and what the parameters' roles let through.
    pub accounted: Accounted,
    /// `no_declassify`.
    pub discreet: Discreet,
    /// The callee has a summary.
    pub known: Known,
}

macro_rules! summary {
    ($($field:ident: $role:ident),+) => {
        /// A [`Call`], and a [`Role`](super::role::Role) for each of the first twelve parameters.
        pub struct Summary<Whole, $($role = Unpromised<Yes>),+> {
            /// The [`Call`].
            pub call: Whole,
            $(
                /// The role of the parameter with this number.
                pub $field: $role,
            )+
        }
    };
}

summary!(p0: P0, p1: P1, p2: P2, p3: P3, p4: P4, p5: P5, p6: P6, p7: P7, p8: P8, p9: P9, p10: P10, p11: P11);

/// A summary as callers find it. Each call reads one of the three.
pub struct Published<Now, WithClosure, Awaited> {
    /// What holds once the call returns. An `async fn` has done nothing by then.
    pub now: Now,
    /// The same, when the last argument is a closure whose body the caller's check can see.
    pub with_closure: WithClosure,
    /// What holds once the result has been awaited.
    pub awaited: Awaited,
}

type Nothing = Summary<Call<No, No, No>>;

/// The summary of a function that is not `async`.
pub type Immediate<Facts> = Published<Facts, Facts, Nothing>;

/// The summary of an `async fn`.
pub type Deferred<Facts> = Published<Nothing, Nothing, Facts>;

/// The summary of a function that calls its last argument.
pub type Calling<WithClosure, Otherwise = Nothing> = Published<Otherwise, WithClosure, Nothing>;

/// Stands in for a missing summary, and promises nothing.
pub type NoSummary = Immediate<Nothing>;
