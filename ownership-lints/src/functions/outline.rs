//! What `explain!` is told of a function.
//!
//! Each annotated function publishes an [`Outline`], which costs the compiler next to nothing. The
//! types in it are classified only where `explain!` is written.

use super::Ty;
use crate::Facts;
use crate::classifier::Quick;
use crate::explanation::{Explanation, Parameter, explain_function};
use alloc::vec::Vec;

/// A function's contracts as text, and the list `(A, (B, (Result, ())))` of its types.
///
/// The text has a line for the function, `name;word;..`, and one for each parameter and for the
/// result, `name;passing;promise;..`. A generic function has the empty list.
pub struct Outline<Types>(&'static str, Ty<Types>);

/// The outline with this text.
#[must_use]
pub fn outline<Types>(text: &'static str) -> Outline<Types> {
    Outline(text, Ty::NEW)
}

impl<Types> Outline<Types> {
    /// The outline with one more type at the start of its list.
    pub fn with<First>(self, _first: Ty<First>) -> Outline<(First, Types)> {
        Outline(self.0, Ty::NEW)
    }

    /// The tree, given the facts of the types in the list.
    #[must_use]
    pub fn explain(self, facts: &[Option<Facts>]) -> Explanation {
        let lines: Vec<Vec<&str>> = self.0.lines().map(|it| it.split(';').collect()).collect();
        let parameters = lines[1..].iter().enumerate().map(|(at, words)| Parameter {
            name: words[0],
            facts: facts.get(at).copied().flatten(),
            passing: words[1],
            promises: &words[2..],
        });
        explain_function(lines[0][0], &Vec::from_iter(parameters), &lines[0][1..])
    }
}

impl<First, Rest> Outline<(First, Rest)> {
    /// The first type, whether there is one, and the outline without it.
    pub fn split(self) -> (Ty<First>, bool, Outline<Rest>) {
        (Ty::NEW, true, Outline(self.0, Ty::NEW))
    }
}

impl<T> Ty<T> {
    /// Starts the classifier. As a method, it adds no error to one that left `T` unknown.
    #[must_use]
    pub fn ask<Proof>(self) -> Quick<T, Proof> {
        Quick::ASK
    }
}

impl Outline<()> {
    /// The same, past the end of the list.
    pub fn split(self) -> (Ty<()>, bool, Self) {
        (Ty::NEW, false, self)
    }
}

/// The [`Outline`] of a free function, whose types come from a call that is never made.
#[doc(hidden)]
#[macro_export]
macro_rules! __outline_of_call {
    ($text:literal, $function:path, [$($parameter:ident)*], [$($reversed:ident)*] $($wait:tt)*) => {{
        use $crate::functions::{Ty, outline, tie, value};
        let (result, $($parameter,)*) = (Ty::NEW, $({ let $parameter = Ty::NEW; $parameter },)*);
        let _ = async || { let _ = tie(result, $function($(value($parameter)),*) $($wait)*); };
        outline::<()>($text).with(result)$(.with($reversed))*
    }};
}

/// The [`Explanation`] of an [`Outline`], with the facts of twelve parameters and the result.
#[doc(hidden)]
#[macro_export]
macro_rules! __explain_outline {
    ($outline:expr) => { $crate::__explain_outline!($outline, a b c d e f g h i j k l m) };
    ($outline:expr, $($facts:ident)+) => {{
        let rest = $outline;
        $(
            let (first, is_listed, rest) = rest.split();
            let $facts = is_listed.then(|| first.ask().begin().classify().facts());
        )+
        rest.explain(&[$($facts),+])
    }};
}
