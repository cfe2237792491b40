//! What is known of a callee, as guards.

use crate::contracts::guard::Guard;
use crate::contracts::publish::MAX_ROLES;
use crate::contracts::questions::{CallFact, Node, Question, RoleFact, Site};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Callee {
    /// The compiler finds its summary, if it has one.
    Asked(Site),
    /// The same, for a method with one argument, such as `ok_or` or `map_err`. The second site is
    /// the type of its receiver's `Err`.
    MayTellOutcomes(Site, Site),
    /// A closure or an async block of this function. It is its own first argument.
    Closure(Node),
    /// Any other value that is called. It too is its own first argument.
    Value,
    Unknown,
}

impl Callee {
    pub fn is(self, fact: CallFact) -> Guard {
        match self {
            Self::Asked(site) | Self::MayTellOutcomes(site, _) => {
                Guard::ask(Question::Call(site, fact))
            }
            Self::Closure(_) => Guard::ALWAYS,
            Self::Value | Self::Unknown => Guard::NEVER,
        }
    }

    pub fn role(self, index: usize, fact: RoleFact) -> Guard {
        use RoleFact::*;

        match self {
            Self::Asked(_) if matches!(fact, Succeeds | Passed) && index > 0 => Guard::NEVER,
            Self::Asked(site) | Self::MayTellOutcomes(site, _) if index < MAX_ROLES => {
                Guard::ask(Question::Role(site, index, fact))
            }
            // The body has been followed with these arguments, but not what it writes through them.
            Self::Closure(_) if index == 0 => {
                Guard::known(matches!(fact, Called | Forwarded | Stored))
            }
            Self::Closure(_) => Guard::known(matches!(fact, Stored | Filled | Invents)),
            _ => Guard::known(matches!(
                fact,
                Carried | Escapes | Stored | Filled | Invents
            )),
        }
    }
}
