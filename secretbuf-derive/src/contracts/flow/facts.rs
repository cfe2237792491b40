//! Sets of facts, and the graph of how each set follows from others.
//!
//! The walk over a body only builds this graph. A set may be left open and be fed later, as at the
//! top of a loop, so no code is walked twice. `solve` then works out what is in each set.

use super::*;
use std::cell::RefCell;
use std::ops::{BitOr, BitOrAssign};

/// Something that may be true of a value.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Fact {
    pub item: Item,
    pub grip: Grip,
    /// It lies in a type that may pass as plain: a closure, or a struct with no derive.
    pub is_hidden: bool,
    /// The tokens that an error about it should point at, by their number in `Flow::blames`.
    pub blame: Option<usize>,
}

/// What a fact is about. An input is a parameter or a field, by its number in `Flow::inputs`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Item {
    /// That very secret, for `fresh` and `forwards`.
    Owner(Origin),
    /// The bytes of an input, be they in its owner or in a copy, for `retires`.
    Content(usize),
    /// The bytes that the `with_secret` with this number lends, for `no_declassify`.
    Lent(usize),
    /// Any secret, for `no_secret_across_await`.
    Live,
    /// Whatever may be a secret or a view of one, for `no_declassify`.
    Access,
    /// Whatever is known to be one, for SB0906.
    Handle,
    /// The variable has been moved out of, or has not been assigned yet, for SB0918.
    Vacancy,
    /// A write that moves an owner in or out, for `keeps` and `forwards`.
    Change,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Origin {
    Input(usize),
    /// It was made during the call.
    New,
    /// It existed before the call, and comes from a static or has escaped.
    Elsewhere,
}

/// How a value has an item, or how an expression reaches a place.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Grip {
    Owned,
    /// Through `&mut` alone.
    Unique,
    /// Through a `&`.
    Shared,
    /// As bytes that are in no secret.
    Bytes,
}

impl Fact {
    pub const fn new(item: Item, grip: Grip) -> Self {
        Self {
            item,
            grip,
            is_hidden: false,
            blame: None,
        }
    }

    pub const fn with(self, grip: Grip) -> Self {
        Self { grip, ..self }
    }

    pub const fn blaming(self, blame: Option<usize>) -> Self {
        Self { blame, ..self }
    }

    pub const fn hidden(self, is_hidden: bool) -> Self {
        Self { is_hidden, ..self }
    }

    /// Whether it is about particular secrets, rather than about their bytes or about a type.
    pub const fn is_secret(self) -> bool {
        matches!(self.item, Owner(_) | Content(_) | Live) && !matches!(self.grip, Bytes)
    }

    /// Whether it is about secrets that go where the value goes.
    pub const fn is_owner(self) -> bool {
        self.is_secret() && matches!(self.grip, Owned)
    }

    pub const fn is_bytes(self) -> bool {
        matches!(self.grip, Bytes)
    }

    /// Whether it is about a secret with the bytes of a retired input.
    pub const fn is_content(self) -> bool {
        matches!(self.item, Content(_)) && self.is_secret()
    }
}

/// A set of facts, each of which holds under a condition. The default is empty.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Facts(pub usize);

pub const NONE: Facts = Facts(0);

/// How a set follows from its inputs.
pub enum Rule {
    Source(Box<dyn Fn() -> (Fact, Condition)>),
    Union,
    /// Each fact becomes this one, under one more condition.
    Map(Box<dyn Fn(Fact) -> (Fact, Condition)>),
    /// The first input, if whether the second has any fact is this.
    Given(bool),
}

thread_local! {
    /// Kept here so that sets can be combined with `|`.
    pub static GRAPH: RefCell<Vec<(Rule, Vec<Facts>)>> = RefCell::default();
}

impl Facts {
    /// Forgets the sets of the previous function.
    pub fn start_function() {
        GRAPH.set(vec![(Rule::Union, Vec::new())]);
    }

    fn new(rule: Rule, inputs: Vec<Self>) -> Self {
        GRAPH.with_borrow_mut(|graph| {
            graph.push((rule, inputs));
            Self(graph.len() - 1)
        })
    }

    /// One fact. Like every condition here, `when` is worked out only if a check depends on it.
    pub fn one(fact: Fact, when: impl Fn() -> Condition + 'static) -> Self {
        Self::new(Rule::Source(Box::new(move || (fact, when()))), Vec::new())
    }

    /// A set that has all that it is ever fed.
    pub fn open() -> Self {
        Self::new(Rule::Union, Vec::new())
    }

    /// Adds `more` to an open set. Feeding `NONE` does nothing.
    pub fn feed(self, more: Self) {
        if self.0 != 0 && more.0 != 0 {
            GRAPH.with_borrow_mut(|graph| graph[self.0].1.push(more));
        }
    }

    pub fn map(self, change: impl Fn(Fact) -> (Fact, Condition) + 'static) -> Self {
        if self.0 == 0 {
            self
        } else {
            Self::new(Rule::Map(Box::new(change)), vec![self])
        }
    }

    /// Each fact, under one more condition.
    pub fn each_if(self, when: impl Fn(Fact) -> Condition + 'static) -> Self {
        self.map(move |fact| (fact, when(fact)))
    }

    /// All its facts, but those that are `affected` only if `when` holds.
    pub fn limit(self, affected: fn(Fact) -> bool, when: impl Fn() -> Condition + 'static) -> Self {
        self.each_if(move |fact| if affected(fact) { when() } else { ALWAYS })
    }

    pub fn when(self, when: impl Fn() -> Condition + 'static) -> Self {
        self.map(move |fact| (fact, when()))
    }

    pub fn only(self, is_wanted: impl Fn(Fact) -> bool + 'static) -> Self {
        self.map(move |fact| (fact, Condition::known(is_wanted(fact))))
    }

    /// The same facts, held in another way.
    pub fn with(self, grip: Grip) -> Self {
        self.map(move |fact| (fact.with(grip), ALWAYS))
    }

    /// Its facts, if `other` has some or, for `false`, none. The result must feed no open set.
    pub fn given(self, other: Self, has_some: bool) -> Self {
        Self::new(Rule::Given(has_some), vec![self, other])
    }
}

impl BitOr for Facts {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        match (self.0, other.0) {
            (0, _) => other,
            (first, second) if second == 0 || first == second => self,
            _ => Self::new(Rule::Union, vec![self, other]),
        }
    }
}

impl BitOrAssign for Facts {
    fn bitor_assign(&mut self, other: Self) {
        *self = *self | other;
    }
}
