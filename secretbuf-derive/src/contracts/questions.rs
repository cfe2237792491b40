//! What the flow analysis cannot see, and leaves for the compiler to answer.

use super::guard::Guard;
use proc_macro2::{Ident, TokenStream};
use std::collections::BTreeMap;

/// A node of the function's syntax tree, by its address.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Node(usize);

impl Node {
    pub fn of<T>(node: &T) -> Self {
        Self(std::ptr::from_ref(node).addr())
    }
}

/// A type or a callee that questions are asked about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Site(pub u32);

/// A question whose answer is yes or no.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Question {
    Type(Site, TypeFact),
    Call(Site, CallFact),
    /// About the parameter with this number.
    Role(Site, usize, RoleFact),
}

/// See `Shape` in `ownership-lints`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum TypeFact {
    Plain,
    Secret,
    Sees,
    Collection,
    Hooked,
    /// It may share what it holds, so its drop may wipe nothing and a write may land elsewhere.
    Loose,
    AlwaysLive,
    /// The classifier can show neither that it holds a secret nor that it holds none.
    Unproven,
}

/// See `Call` in `ownership-lints`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum CallFact {
    Accounted,
    Discreet,
    Known,
    /// The callee is a safe Rust function.
    Safe,
}

/// See `Role` in `ownership-lints`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum RoleFact {
    ByValue,
    Shared,
    Carried,
    Forwarded,
    Escapes,
    Stored,
    Emptied,
    Filled,
    Invents,
    Succeeds,
    Passed,
    Called,
}

/// Which of a callee's three summaries applies.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Timing {
    Now,
    WithClosure,
    Awaited,
}

/// What a site stands for.
#[derive(Clone)]
pub(super) enum Subject {
    /// The type of an expression or of a binding.
    Node,
    /// The type of the result, a parameter or a field in one. The tokens tie it to the slot `__slot`.
    Input(TokenStream),
    /// The type that `?` returns early with, from an operand of this type.
    Residual(Site),
    Callee(Callee, Timing),
}

/// How a call names its callee.
#[derive(Clone)]
pub(super) enum Callee {
    Method {
        receiver: Site,
        name: Ident,
    },
    /// `module::function(..)`.
    Free {
        arity: usize,
    },
    /// `Type::function(..)`. The other two sites help to infer the type's arguments.
    Associated {
        arity: usize,
        name: Ident,
        result: Site,
        first: Option<Site>,
    },
    /// A path through which no summary can be found.
    Other {
        arity: usize,
    },
}

/// Every site of one function.
#[derive(Default)]
pub(super) struct Sites {
    subjects: Vec<Subject>,
    by_node: BTreeMap<(Node, Aspect), Site>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Aspect {
    Type,
    Residual,
    Callee,
}

impl Sites {
    pub fn add(&mut self, subject: Subject) -> Site {
        self.subjects.push(subject);
        Site(self.subjects.len() as u32 - 1)
    }

    /// The same site each time that the analysis comes by `node`.
    pub fn at(&mut self, node: Node, aspect: Aspect, subject: Subject) -> Site {
        if let Some(site) = self.find(node, aspect) {
            return site;
        }
        let site = self.add(subject);
        self.by_node.insert((node, aspect), site);
        site
    }

    pub fn type_of<T>(&mut self, node: &T) -> Site {
        self.at(Node::of(node), Aspect::Type, Subject::Node)
    }

    pub fn find(&self, node: Node, aspect: Aspect) -> Option<Site> {
        self.by_node.get(&(node, aspect)).copied()
    }

    /// How many arguments a function that is named by a path is given.
    pub fn arity(&self, site: Site) -> usize {
        match self.subject(site) {
            Subject::Callee(
                Callee::Free { arity } | Callee::Associated { arity, .. } | Callee::Other { arity },
                _,
            ) => *arity,
            _ => 0,
        }
    }

    pub fn subject(&self, site: Site) -> &Subject {
        &self.subjects[site.0 as usize]
    }
}

impl Site {
    pub fn is(self, fact: TypeFact) -> Guard {
        Guard::ask(Question::Type(self, fact))
    }

    /// Whether the type may hold a secret or a view of one.
    pub fn matters(self) -> Guard {
        !self.is(TypeFact::Plain)
    }
}
