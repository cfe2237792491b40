//! Writes the code with which the compiler evaluates guards and reports findings.
//!
//! Each answer is a value of type `Yes` or `No`, and each gate a call of `pick`.

use super::checks::{Finding, Message};
use super::guard::{Gate, Guard};
use super::questions::{
    CallFact, Callee, Question, RoleFact, Site, Sites, Subject, Timing, TypeFact,
};
use proc_macro2::{Ident, Literal, Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use std::collections::{BTreeMap, BTreeSet};

/// What a variable that is tied to the shadow stands for.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Slot {
    /// The type of a value, or of a callee.
    Type(Site),
    /// A free function's summary, or the type that an associated function belongs to.
    Lookup(Site),
}

impl Slot {
    pub fn name(self) -> Ident {
        match self {
            Self::Type(site) => format_ident!("__type_{}", site.0),
            Self::Lookup(site) => format_ident!("__lookup_{}", site.0),
        }
    }
}

pub(super) struct Answers<'s> {
    sites: &'s Sites,
    /// Those that the shadow must tie.
    pub slots: BTreeSet<Slot>,
    /// Statements, to follow the shadow.
    pub code: TokenStream,
    defined: BTreeSet<Ident>,
    /// By gate: whether its variable holds the negation.
    gates: BTreeMap<usize, bool>,
    messages: BTreeMap<Message, Ident>,
    companions: BTreeSet<Ident>,
}

impl<'s> Answers<'s> {
    pub fn new(sites: &'s Sites, findings: &[Finding]) -> Self {
        let mut answers = Self {
            sites,
            slots: BTreeSet::new(),
            code: TokenStream::new(),
            defined: BTreeSet::new(),
            gates: BTreeMap::new(),
            messages: BTreeMap::new(),
            companions: BTreeSet::new(),
        };
        for (index, finding) in findings.iter().enumerate() {
            let earlier = findings[..index]
                .iter()
                .filter(|it| it.message == finding.message);
            answers.report(finding, &Literal::usize_unsuffixed(earlier.count()));
        }
        if !answers.companions.is_empty() {
            // Lookup tries `&T`'s methods after `T`'s own, and before those of its `Deref` target.
            let companions = answers.companions.iter();
            answers.code.extend(quote! {
                use __own::lookups::*;
                trait __Unsummarized { #(fn #companions(&self) -> __own::NoSummary { loop {} })* }
                impl<__T: ?::core::marker::Sized> __Unsummarized for &__T {}
            });
        }
        answers
    }

    fn report(&mut self, finding: &Finding, number: &Literal) {
        let (mut answer, is_negated) = self.guard(finding.guard);
        if is_negated {
            answer.extend(quote!(.pick(__own::No, __own::Yes)));
        }
        let message = self.message(&finding.message);
        let (first, last) = finding.ends;
        let (start, end) = (quote_spanned!(first=> (#answer)), quote_spanned!(last=> ()));
        self.code
            .extend(quote!(#start.report::<dyn #message, #number> #end as &dyn #message;));
    }

    fn message(&mut self, wanted: &Message) -> TokenStream {
        let (message, label, note) = match wanted {
            Message::Written {
                message,
                label,
                note,
            } => (message, label, note),
            Message::Fixed(name) => {
                let name = Ident::new(name, Span::call_site());
                return quote!(__own::messages::#name);
            }
        };
        let count = self.messages.len();
        let name = self.messages.entry(wanted.clone()).or_insert_with(|| {
            let name = format_ident!("Contract{count}");
            // A pattern in a parameter's label may hold braces.
            let [message, label] =
                [message, label].map(|text| text.replace('{', "{{").replace('}', "}}"));
            self.code.extend(quote! {
                #[diagnostic::on_unimplemented(message = #message, label = #label, note = #note)]
                trait #name {}
 #[diagnostic::do_not_recommend]
 impl #name for __own::No {}
            });
            name
        });
        quote!(#name)
    }

    /// An expression for `guard` or, if the flag is set, for its negation.
    fn guard(&mut self, guard: Guard) -> (TokenStream, bool) {
        let (answer, is_negated) = match guard.gate() {
            Gate::Ask(question) => (self.question(question), false),
            Gate::Both(left, right) => {
                let name = format_ident!("__gate_{}", guard.index());
                if !self.gates.contains_key(&guard.index()) {
                    let (pick, is_negated) = match (self.guard(left), self.guard(right)) {
                        ((a, false), (b, false)) => (quote!(#a.pick(#b, __own::No)), false),
                        ((a, true), (b, false)) | ((b, false), (a, true)) => {
                            (quote!(#a.pick(__own::No, #b)), false)
                        }
                        ((a, true), (b, true)) => (quote!(#a.pick(__own::Yes, #b)), true),
                    };
                    self.code.extend(quote!(let #name = #pick;));
                    self.gates.insert(guard.index(), is_negated);
                }
                (quote!(#name), self.gates[&guard.index()])
            }
            Gate::Never => (quote!(__own::No), false),
            Gate::Carried(_) => unreachable!("findings are unrolled"),
        };
        (answer, is_negated != guard.is_negated())
    }

    /// A variable that holds `value`, which is worked out once.
    fn once(
        &mut self,
        kind: &str,
        site: Site,
        value: impl FnOnce(&mut Self) -> TokenStream,
    ) -> Ident {
        let name = format_ident!("__{kind}_{}", site.0);
        if self.defined.insert(name.clone()) {
            let value = value(self);
            self.code.extend(quote!(let #name = #value;));
        }
        name
    }

    fn question(&mut self, question: Question) -> TokenStream {
        match question {
            Question::Type(site, fact) => self.type_fact(site, fact),
            Question::Call(site, CallFact::Safe) => {
                let name = self.once("safe", site, |answers| {
                    let callee = answers.slot(Slot::Type(site));
                    let units = (0..answers.sites.arity(site)).map(|_| quote!(()));
                    quote!(__own::callable(#callee, (#(#units,)*)).answer())
                });
                quote!(#name)
            }
            Question::Call(site, fact) => {
                let summary = self.summary(site);
                match fact {
                    CallFact::Accounted => quote!(#summary.call.accounted),
                    CallFact::Discreet => quote!(#summary.call.discreet),
                    _ => quote!(#summary.call.known),
                }
            }
            Question::Role(site, index, fact) => {
                let (summary, parameter) = (self.summary(site), format_ident!("p{index}"));
                let field = Ident::new(role_field(fact), Span::call_site());
                quote!(#summary.#parameter.#field)
            }
        }
    }

    fn type_fact(&mut self, site: Site, fact: TypeFact) -> TokenStream {
        let ty = self.type_of(site);
        let shape = |answers: &mut Self| {
            answers.once("shape", site, |_| quote!(__own::shape(#ty).answer()))
        };
        let field = match fact {
            TypeFact::Plain => quote!(plain),
            TypeFact::Secret => quote!(secret),
            TypeFact::Sees => quote!(sees),
            TypeFact::Collection => quote!(collection),
            TypeFact::Hooked => quote!(hooked),
            TypeFact::Loose | TypeFact::AlwaysLive => {
                let kind = if fact == TypeFact::Loose {
                    "exclusive"
                } else {
                    "may_be_empty"
                };
                let (shape, field) = (shape(self), Ident::new(kind, Span::call_site()));
                let name = self.once(
                    kind,
                    site,
                    |_| quote!(__own::denied(#shape.#field).answer()),
                );
                return quote!(#name);
            }
            TypeFact::Unproven => {
                let name = self.once(
                    "unproven",
                    site,
                    |_| quote!(__own::thorough(#ty).classify().is_unproven()),
                );
                return quote!(#name);
            }
        };
        let shape = shape(self);
        quote!(#shape.#field)
    }

    fn slot(&mut self, slot: Slot) -> Ident {
        self.slots.insert(slot);
        slot.name()
    }

    fn type_of(&mut self, site: Site) -> Ident {
        match *self.sites.subject(site) {
            Subject::Residual(operand) => self.once("residual", site, |answers| {
                let operand = answers.type_of(operand);
                quote!(__own::residual(#operand).answer())
            }),
            _ => self.slot(Slot::Type(site)),
        }
    }

    fn summary(&mut self, site: Site) -> Ident {
        let Subject::Callee(callee, timing) = self.sites.subject(site) else {
            unreachable!("only a callee has a summary");
        };
        self.once("summary", site, |answers| {
            let published = match callee {
                Callee::Other { .. } => quote!(__own::never::<__own::NoSummary>()),
                Callee::Free { .. } => {
                    answers.slot(Slot::Type(site));
                    let lookup = answers.slot(Slot::Lookup(site));
                    quote!(__own::value(#lookup))
                }
                Callee::Method { receiver, name } => {
                    let (receiver, companion) = (answers.type_of(*receiver), answers.companion(name));
                    quote!(__own::receiver(#receiver).answer().#companion())
                }
                Callee::Associated { name, result, first, .. } => {
                    let (owner, result) = (answers.slot(Slot::Lookup(site)), answers.type_of(*result));
                    let first = first.map(|first| answers.type_of(first));
                    let first = first.map_or(quote!(__own::Ty::<()>::NEW), |first| quote!(#first));
                    let companion = answers.companion(name);
                    quote!(__own::settle(__own::value(#owner), #result, #first).answer().#companion())
                }
            };
            match timing {
                Timing::Now => quote!(#published.now),
                Timing::WithClosure => quote!(#published.with_closure),
                Timing::Awaited => quote!(#published.awaited),
            }
        })
    }

    fn companion(&mut self, method: &Ident) -> Ident {
        let name = super::publish::companion_name(method);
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
