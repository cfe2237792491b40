//! What the flow analysis cannot see, and leaves for the compiler to answer.

use super::condition::{ALWAYS, Condition, NEVER};
use proc_macro2::{Ident, TokenStream};
use std::collections::BTreeMap;

/// A node of the function's syntax tree, by its address.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Node(usize);

impl Node {
    pub fn of<T: ?Sized>(node: &T) -> Self {
        Self(std::ptr::from_ref(node).addr())
    }
}

/// A type or a callee that questions are asked about. The default is plain.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Site(pub usize);

/// A question whose answer is yes or no.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Question {
    Type(Site, TypeFact),
    /// Whether the first type is a secret and the second is bytes.
    Coerces(Site, Site),
    AreSame(Site, Site),
    /// Whether a function with so many arguments is a safe one, written in Rust.
    IsSafe(Site, usize),
    Call(Site, CallFact),
    /// About the parameter with this number.
    Role(Site, usize, Effect),
    /// Whether the callee has the contract on a field that has this hash.
    Promises(Site, u64),
}

/// Declares an enum of questions, each with the fields that lead to its answer.
macro_rules! facts {
    ($(#[$doc:meta])* $name:ident { $($variant:ident = $fields:literal,)+ }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, Hash)]
        #[repr(usize)]
        pub(super) enum $name { $($variant,)+ }

        impl $name {
            pub const fn fields(self) -> &'static str {
                match self { $(Self::$variant => $fields,)+ }
            }
        }
    };
}

facts! {
    /// Described under the same names in `shape.rs` and `bytes.rs` of `ownership-lints`.
    TypeFact {
        Owns = "owns", Reaches = "reaches", IsView = "is_view", IsSecret = "is_secret",
        IsCollection = "is_collection()", LeadsToSecret = "leads_to_secret",
        BorrowsSecret = "borrows_secret", IsCarrier = "is_carrier", IsExclusive = "is_exclusive.settled()",
        IsAlwaysLive = "is_always_live.settled()", IsShared = "is_shared", HasDrop = "has_drop()",
        CopiesBytes = "copies_bytes", HoldsBytes = "holds_bytes", CanCoerce = "can_coerce()",
    }
}

facts! {
    /// Described at `Summary` in `ownership-lints`, but for `NamesCopy`: whether a method's body
    /// names a way to copy a secret.
    CallFact {
        IsKnown = "is_known", IsKit = "is_kit", IsFresh = "is_fresh",
        NoDeclassify = "no_declassify", NamesCopy = "",
    }
}

facts! {
    /// Described in the module `role` of `ownership-lints`.
    Effect {
        Moves = "passing.moves", MayMove = "passing.may_move", Writes = "passing.writes",
        Returns = "fate.returns", ReturnsOk = "fate.returns_ok", ReturnsErr = "fate.returns_err",
        Forwards = "fate.forwards", KeepsFields = "fate.keeps_fields",
        Escapes = "fate.escapes", Stores = "fate.stores", Empties = "fate.empties",
        Wipes = "fate.wipes", Changes = "fate.changes", Invents = "fate.invents",
        Passes = "fate.passes", IsCalled = "fate.is_called", IsCalledOnce = "fate.is_called_once",
        Lends = "loan.lends", LendsMut = "loan.lends_mut",
        Copies = "bytes.copies", CopiesIfNamed = "bytes.copies_if_named",
        Exposes = "bytes.exposes", Sends = "bytes.sends",
    }
}

use TypeFact::*;

impl Site {
    /// A type that is known to hold no secret.
    pub const PLAIN: Self = Self(0);
    /// A type that is not asked about. It holds whatever has flowed into it.
    pub const CARRIER: Self = Self(1);

    /// Whether the compiler is asked about it. The constants above have their answers built in.
    pub const fn is_asked(self) -> bool {
        self.0 > Self::CARRIER.0
    }

    pub fn is(self, fact: TypeFact) -> Condition {
        match (self, fact) {
            _ if self.is_asked() => Condition::ask(Question::Type(self, fact)),
            (Self::PLAIN, IsExclusive | CopiesBytes | HoldsBytes)
            | (Self::CARRIER, Owns | Reaches | IsCarrier | HoldsBytes) => ALWAYS,
            _ => NEVER,
        }
    }

    /// A `&` is enough to move a secret out of it, or to make a second handle to one.
    pub fn is_loose(self) -> Condition {
        !self.is(IsExclusive)
    }

    /// It is known to lead to a secret that something else may lead to as well.
    pub fn is_aliased(self) -> Condition {
        self.is(IsView) & self.is(Reaches) | self.is(IsSecret) & self.is_loose()
    }

    /// It may hold a reference. Only a secret that owns all its parts is known not to.
    pub fn may_borrow(self) -> Condition {
        self.is(IsView) | !self.is(IsSecret) | self.is_loose()
    }

    /// Its drop runs code that may do anything with its fields.
    pub fn has_own_drop(self) -> Condition {
        self.is(HasDrop) & (!self.is(IsSecret) | self.is_loose())
    }
}

/// What a site stands for.
pub(super) enum Subject {
    /// The type of an expression or of a binding, which the shadow ties.
    Node,
    /// The type that these tokens give a `Ty` of, at the start of the function.
    Written(TokenStream),
    /// The type of the parameter of this name.
    Parameter(Ident),
    /// The `residual` or the `success` of another type.
    Part(Site, &'static str),
    Callee(Lookup, Timing),
}

/// How a callee's summary is found.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Lookup {
    /// By name, on the receiver's type.
    Method(Site, String),
    /// By name, on this very type.
    OfType(Site, String),
    /// Through the macro of the function's name, which the shadow calls.
    Free,
}

/// Which field of `Published` applies.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Timing {
    Now,
    WithClosure,
    Awaited,
    Constructed,
}

/// What a site says of its node.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Aspect {
    Type,
    /// Its type after any coercion.
    Coerced,
    /// The type of the function that it calls.
    Function,
    /// The struct or the enum that its callee's name stands for.
    Constructor,
    /// The summary of the free function that it calls.
    Summary,
}

/// What makes two sites one.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Identity {
    Node(Node, Aspect),
    Text(String),
    Part(Site, String),
    Callee(Lookup, Timing),
}

/// Every site of one function.
pub(super) struct Sites {
    subjects: Vec<Subject>,
    known: BTreeMap<Identity, Site>,
    /// The type that each field lies in, and its name.
    pub fields: BTreeMap<Site, (Site, String)>,
    /// The analysis is in code that a macro may leave out, so its types cannot stand for others.
    pub is_optional: bool,
}

impl Sites {
    pub fn new() -> Self {
        let subjects = vec![Subject::Node, Subject::Node];
        Self {
            subjects,
            known: BTreeMap::new(),
            fields: BTreeMap::new(),
            is_optional: false,
        }
    }

    fn site(&mut self, identity: Identity, subject: Subject) -> Site {
        *self.known.entry(identity).or_insert_with(|| {
            self.subjects.push(subject);
            Site(self.subjects.len() - 1)
        })
    }

    /// The type that `tokens` give a `Ty` of.
    pub fn written(&mut self, tokens: TokenStream) -> Site {
        self.site(Identity::Text(tokens.to_string()), Subject::Written(tokens))
    }

    /// The type of a parameter.
    pub fn variable(&mut self, name: &Ident) -> Site {
        self.site(
            Identity::Text(name.to_string()),
            Subject::Parameter(name.clone()),
        )
    }

    /// A type that belongs to no node.
    pub fn unnamed(&mut self) -> Site {
        self.subjects.push(Subject::Node);
        Site(self.subjects.len() - 1)
    }

    pub fn at<T>(&mut self, node: &T, aspect: Aspect) -> Site {
        self.site(Identity::Node(Node::of(node), aspect), Subject::Node)
    }

    /// The type of `node`, which is a field of `base`. Each such field is asked about once.
    pub fn field<T>(&mut self, node: &T, base: Site, key: &str) -> Site {
        let own = self.at(node, Aspect::Type);
        let shared = Identity::Part(base, format!(".{key}"));
        if base.is_asked() && !self.is_optional {
            *self.known.entry(shared).or_insert(own)
        } else {
            own
        }
    }

    pub fn part(&mut self, whole: Site, part: &'static str) -> Site {
        self.site(
            Identity::Part(whole, part.into()),
            Subject::Part(whole, part),
        )
    }

    pub fn callee<T>(&mut self, call: &T, lookup: Lookup, timing: Timing) -> Site {
        let identity = match lookup {
            Lookup::Free => Identity::Node(Node::of(call), Aspect::Summary),
            _ => Identity::Callee(lookup.clone(), timing),
        };
        self.site(identity, Subject::Callee(lookup, timing))
    }

    pub fn find(&self, node: Node, aspect: Aspect) -> Option<Site> {
        self.known.get(&Identity::Node(node, aspect)).copied()
    }

    pub fn subject(&self, site: Site) -> &Subject {
        &self.subjects[site.0]
    }
}
