//! Writes the code that puts each question to the compiler.

use super::questions::{
    CallFact, Callee, Question, RoleFact, Site, Sites, Subject, Timing, TypeFact,
};
use proc_macro2::Ident;
use std::collections::BTreeSet;
use std::fmt;

/// A variable that is tied to the shadow.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Slot {
    /// The type of a value, or of a callee.
    Type(Site),
    /// A free function's summary, or the type that an associated function belongs to.
    Lookup(Site),
}

impl fmt::Display for Slot {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Type(site) => write!(formatter, "__type_{}", site.0),
            Self::Lookup(site) => write!(formatter, "__lookup_{}", site.0),
        }
    }
}

pub(super) struct Lookups<'s> {
    sites: &'s Sites,
    slots: BTreeSet<Slot>,
    text: String,
    defined: BTreeSet<String>,
    companions: BTreeSet<String>,
}

impl<'s> Lookups<'s> {
    pub const fn new(sites: &'s Sites) -> Self {
        Self {
            sites,
            slots: BTreeSet::new(),
            text: String::new(),
            defined: BTreeSet::new(),
            companions: BTreeSet::new(),
        }
    }

    /// The slots that were used, and the statements that the answers need.
    pub fn finish(mut self) -> (BTreeSet<Slot>, String) {
        if !self.companions.is_empty() {
            // Lookup tries `&T`'s methods after `T`'s own, and before those of its `Deref` target.
            let method = |name| format!("fn {name}(&self) -> __own::NoSummary {{ loop {{}} }}");
            let methods: String = self.companions.iter().map(method).collect();
            self.text += &format!(
                "use __own::lookups::*; trait __Unsummarized {{ {methods} }} \
                 impl<__T: ?::core::marker::Sized> __Unsummarized for &__T {{}}"
            );
        }
        (self.slots, self.text)
    }

    /// An expression of type `Yes` or `No`.
    pub fn ask(&mut self, question: Question) -> String {
        match question {
            Question::Type(site, fact) => self.type_fact(site, fact),
            Question::Call(site, CallFact::Safe) => self.once("safe", site, |this| {
                let (callee, units) = (
                    this.slot(Slot::Type(site)),
                    "(),".repeat(this.sites.arity(site)),
                );
                format!("__own::callable({callee}, ({units})).answer()")
            }),
            Question::Call(site, CallFact::Accounted) => self.summary(site) + ".call.accounted",
            Question::Call(site, CallFact::Discreet) => self.summary(site) + ".call.discreet",
            Question::Call(site, CallFact::Known) => self.summary(site) + ".call.known",
            Question::Role(site, index, fact) => {
                format!("{}.p{index}.{}", self.summary(site), role_field(fact))
            }
        }
    }

    /// A variable that holds `value`, which is worked out once.
    fn once(&mut self, kind: &str, site: Site, value: impl FnOnce(&mut Self) -> String) -> String {
        let name = format!("__{kind}_{}", site.0);
        if self.defined.insert(name.clone()) {
            let value = value(self);
            self.text += &format!("let {name} = {value};");
        }
        name
    }

    fn type_fact(&mut self, site: Site, fact: TypeFact) -> String {
        match fact {
            TypeFact::Plain => self.shape(site) + ".plain",
            TypeFact::Secret => self.shape(site) + ".secret",
            TypeFact::Sees => self.shape(site) + ".sees",
            TypeFact::Collection => self.shape(site) + ".collection",
            TypeFact::Hooked => self.shape(site) + ".hooked",
            TypeFact::Loose => self.denied(site, "exclusive"),
            TypeFact::AlwaysLive => self.denied(site, "may_be_empty"),
            TypeFact::Unproven => self.once("unproven", site, |this| {
                format!(
                    "__own::doubt({}).classify().is_unproven()",
                    this.type_of(site)
                )
            }),
        }
    }

    fn shape(&mut self, site: Site) -> String {
        self.once("shape", site, |this| {
            format!("__own::shape({}).answer()", this.type_of(site))
        })
    }

    fn denied(&mut self, site: Site, field: &str) -> String {
        self.once(field, site, |this| {
            format!("__own::denied({}.{field}).answer()", this.shape(site))
        })
    }

    fn slot(&mut self, slot: Slot) -> String {
        self.slots.insert(slot);
        slot.to_string()
    }

    fn type_of(&mut self, site: Site) -> String {
        match *self.sites.subject(site) {
            Subject::Residual(operand) => self.once("residual", site, |this| {
                format!("__own::residual({}).answer()", this.type_of(operand))
            }),
            _ => self.slot(Slot::Type(site)),
        }
    }

    fn summary(&mut self, site: Site) -> String {
        let Subject::Callee(callee, timing) = self.sites.subject(site) else {
            unreachable!("only a callee has a summary");
        };
        let field = match timing {
            Timing::Now => ".now",
            Timing::WithClosure => ".with_closure",
            Timing::Awaited => ".awaited",
        };
        self.once("summary", site, |this| this.published(site, callee) + field)
    }

    fn published(&mut self, site: Site, callee: &Callee) -> String {
        match callee {
            Callee::Other { .. } => "__own::never::<__own::NoSummary>()".into(),
            Callee::Free { .. } => {
                self.slot(Slot::Type(site));
                format!("__own::value({})", self.slot(Slot::Lookup(site)))
            }
            Callee::Method { receiver, name } => format!(
                "__own::receiver({}).answer().{}()",
                self.type_of(*receiver),
                self.companion(name)
            ),
            Callee::Associated {
                name,
                result,
                first,
                ..
            } => {
                let (owner, result) = (self.slot(Slot::Lookup(site)), self.type_of(*result));
                let first =
                    first.map_or("__own::Ty::<()>::NEW".into(), |first| self.type_of(first));
                format!(
                    "__own::settle(__own::value({owner}), {result}, {first}).answer().{}()",
                    self.companion(name)
                )
            }
        }
    }

    fn companion(&mut self, method: &Ident) -> String {
        let name = super::publish::companion_name(method).to_string();
        self.companions.insert(name.clone());
        name
    }
}

const fn role_field(fact: RoleFact) -> &'static str {
    match fact {
        RoleFact::ByValue => "by_value",
        RoleFact::Shared => "shared",
        RoleFact::Carried => "carried",
        RoleFact::Forwarded => "forwarded",
        RoleFact::Escapes => "escapes",
        RoleFact::Stored => "stored",
        RoleFact::Emptied => "emptied",
        RoleFact::Filled => "filled",
        RoleFact::Invents => "invents",
        RoleFact::Succeeds => "succeeds",
        RoleFact::Passed => "passed",
        RoleFact::Called => "called",
    }
}
