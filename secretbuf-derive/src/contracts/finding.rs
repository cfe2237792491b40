//! What the analysis finds, and the words in which the compiler reports it.

use super::condition::Condition;
use quote::ToTokens;

/// An error that the compiler reports, at these tokens, if the condition holds.
pub(super) struct Finding<'a> {
    pub problem: Problem,
    pub at: &'a dyn ToTokens,
    pub when: Condition,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Problem {
    /// One of the traits in the module `messages` of `ownership-lints`.
    Fixed(&'static str),
    /// A problem with the parameter, field or variable of this name.
    With(Fault, String),
    /// The same, with the input that a fact turns out to be about.
    OfFact(Fault),
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Fault {
    NotFresh,
    NotForwarded,
    NotKept,
    NotRetired,
    LeftBehind,
    LiveAtAwait,
}

impl Fault {
    /// The error's message, its label and its note.
    pub fn words(self, name: &str) -> (String, String, &'static str) {
        match self {
            Self::NotFresh => (
                format!("SB0922: `fresh` is broken: `{name}` reaches the result"),
                format!("this may hold or borrow `{name}`"),
                "a callee is assumed to return what it is handed, or what has escaped before, unless it promises `fresh`; \
                 return a new secret on every path, or name a parameter that holds none in `plain(..)`",
            ),
            Self::NotForwarded => (
                format!("SB0923: `forwards({name})` is broken: the result may be another owner"),
                format!("not known to own all of `{name}` and no other secret"),
                "return that value on every path, replace no secret in it, and hand it only to functions that promise `forwards` or `keeps`",
            ),
            Self::NotKept => (
                format!("SB0923: `keeps({name})` is broken: another owner may be left there"),
                format!("this may move a secret into `{name}` or out of it"),
                "a callee that is lent a `&mut` is assumed to do so unless it promises `keeps`",
            ),
            Self::NotRetired => (
                format!(
                    "SB0924: `retires({name})` is broken: `{name}`, or a copy of it, may outlive the call"
                ),
                "it may be returned, stored or kept here".into(),
                "a callee is assumed to keep what it is handed unless it promises `retires`, `forwards` or `keeps`, and to copy what it is lent unless it has `#[ownership]`",
            ),
            Self::LeftBehind => (
                format!("SB0924: `retires({name})` is broken: `{name}` is left behind its `&mut`"),
                "it may still be there when the function ends here".into(),
                "on every path assign over it, take it out, or lend it to a function that promises `retires`; a macro that is not known is assumed to return early",
            ),
            Self::LiveAtAwait => (
                format!("SB0926: `no_secret_across_await` is broken: {name} owns a live secret"),
                "the task may be suspended here".into(),
                "retire the secret before this point, or make it afterwards; a macro that is not known is assumed to await",
            ),
        }
    }
}
