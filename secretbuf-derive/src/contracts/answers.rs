//! Writes the code with which the compiler answers the questions and reports the findings.
//!
//! ```text
//! let __s4 = __t2.receiver().__ownership_retire().now;
//! &&(__s4.roles.0.fate.escapes) as &dyn Contract0;
//! ```
//!
//! It is written as text, which the compiler lexes faster than an unoptimized macro builds tokens.

use super::condition::{Condition, Gate};
use super::finding::{Finding, Problem};
use super::publish::{companion_name, copy_mark_name};
use super::questions::{CallFact, Lookup, Question, Site, Sites, Subject, Timing, TypeFact};
use crate::tokens::{self, hash};
use proc_macro2::TokenStream;
use quote::quote_spanned;
use std::collections::{BTreeMap, BTreeSet};

/// Longer chains of calls get a variable, so that the compiler's stack stays small.
const MAX_CHAIN: usize = 200;

/// The methods whose fallbacks `secretbuf` defines once, so that no function has to.
pub(super) const COMMON_NAMES: &str = "as_mut as_ref clone copy_from_slice default duplicate_secret \
    expect expose_secret from get into into_iter is_empty iter len map map_err new ok_or push random \
    retire take try_from unwrap with_secret with_secret_mut zeroed";

/// A companion that promises nothing.
pub(super) fn no_summary(method: &str) -> String {
    format!(
        "fn {}(&self) -> __own::NoSummary {{ loop {{}} }}",
        companion_name(method)
    )
}

/// What stands in for the mark of a method that copies a secret.
pub(super) fn no_copy(method: &str) -> String {
    format!(
        "fn {}(&self) -> __own::No {{ loop {{}} }}",
        copy_mark_name(method)
    )
}

/// The variable that stands for a site's type, once the shadow has tied it.
pub(super) fn slot_name(site: Site) -> String {
    format!("__t{}", site.0)
}

pub(super) struct Answers {
    /// The sites whose variables the code uses.
    pub slots: BTreeSet<Site>,
    pub code: TokenStream,
}

/// `proc_macro2` would lex the text itself first, and slowly.
pub(super) fn lex(text: &str) -> TokenStream {
    let tokens: proc_macro::TokenStream = text.parse().expect("generated text is valid Rust");
    tokens.into()
}

pub(super) fn answers(sites: &Sites, casts: &[(Site, Site)], findings: &[Finding<'_>]) -> Answers {
    let mut writer = Writer {
        sites,
        text: String::new(),
        slots: BTreeSet::new(),
        defined: BTreeSet::new(),
        fallbacks: BTreeSet::new(),
        messages: BTreeMap::new(),
    };
    for &(from, to) in casts {
        let pair = writer.pair(from, to);
        writer.text += &format!("{pair}.settle_cast();");
    }
    let formulas = writer.formulas(findings);
    let mut reports = Vec::new();
    for finding in findings {
        // The compiler reports equal failures once, but each of these references has its own lifetime.
        let ((first, last), formula) = (
            tokens::ends(finding.at),
            lex(&formulas[finding.when.index()]),
        );
        let cast = lex(&format!("as &dyn {};", writer.message(&finding.problem)));
        reports.extend([
            quote_spanned!(first=> &&),
            quote_spanned!(last=> (#formula)),
            cast,
        ]);
    }
    writer.write_fallbacks();
    let code = [lex(&writer.text)].into_iter().chain(reports).collect();
    Answers {
        slots: writer.slots,
        code,
    }
}

struct Writer<'s> {
    sites: &'s Sites,
    text: String,
    slots: BTreeSet<Site>,
    defined: BTreeSet<String>,
    fallbacks: BTreeSet<String>,
    messages: BTreeMap<Problem, String>,
}

impl Writer<'_> {
    /// For each condition that a finding depends on, an expression of type `Yes` or `No`.
    fn formulas(&mut self, findings: &[Finding<'_>]) -> Vec<String> {
        let mut uses = vec![0; Condition::count()];
        findings
            .iter()
            .for_each(|finding| uses[finding.when.index()] += 1);
        for index in (0..uses.len()).rev() {
            match (uses[index] > 0).then(|| Condition::gate_at(index)) {
                Some(Gate::And(a, b) | Gate::Or(a, b)) => {
                    [a, b].iter().for_each(|it| uses[it.index()] += 1)
                }
                Some(Gate::Not(inner)) => uses[inner.index()] += 1,
                _ => {}
            }
        }
        let mut formulas = vec![String::new(); uses.len()];
        for index in (0..uses.len()).filter(|&index| uses[index] > 0) {
            let (gate, of) = (Condition::gate_at(index), |part: Condition| {
                &formulas[part.index()]
            });
            let formula = match gate {
                Gate::Constant(holds) => if holds { "__own::Yes" } else { "__own::No" }.into(),
                Gate::Ask(question) => self.ask(question),
                Gate::Not(inner) => format!("{}.negated()", of(inner)),
                Gate::And(a, b) => format!("{}.and({})", of(a), of(b)),
                Gate::Or(a, b) => format!("{}.or({})", of(a), of(b)),
            };
            let is_shared = uses[index] > 1 && (uses[index] > 2 || formula.contains('('));
            formulas[index] = match is_shared || formula.len() > MAX_CHAIN {
                true => self.variable(format!("__c{index}"), |_| formula),
                false => formula,
            };
        }
        formulas
    }

    /// Defines `name`, unless that has been done.
    fn variable(&mut self, name: String, value: impl FnOnce(&mut Self) -> String) -> String {
        if self.defined.insert(name.clone()) {
            let value = value(self);
            self.text += &format!("let {name} = {value};");
        }
        name
    }

    fn ask(&mut self, question: Question) -> String {
        match question {
            Question::Type(site, fact) => self.type_fact(site, fact),
            Question::Coerces(from, to) => format!("{}.coerces()", self.pair(from, to)),
            Question::AreSame(first, second) => format!("{}.are_same()", self.pair(first, second)),
            Question::IsSafe(site, arity) => {
                let (function, units) = (self.type_of(site), "(),".repeat(arity));
                format!("__own::open(__own::pair({function}, __own::of(&({units})))).is_safe()")
            }
            Question::Call(site, CallFact::NamesCopy) => match self.owner(site, no_copy) {
                Some((owner, method)) => format!("{owner}.{}()", copy_mark_name(&method)),
                None => "__own::No".into(),
            },
            Question::Call(site, fact) => format!("{}.{}", self.summary(site), fact.fields()),
            Question::Role(site, index, effect) => {
                let role = self.variable(format!("__p{}_{index}", site.0), |this| {
                    format!(
                        "{}.roles{}.0",
                        this.summary(site),
                        " .1".repeat(index) + " "
                    )
                });
                format!("{role}.{}", effect.fields())
            }
            Question::Promises(site, hash) => {
                let (summary, promise) = (
                    self.summary(site),
                    format!("__own::Ty::<__own::Promise<{hash}>>::NEW"),
                );
                format!("__own::open(__own::pair({summary}.fields, {promise})).promises()")
            }
        }
    }

    fn type_fact(&mut self, site: Site, fact: TypeFact) -> String {
        use TypeFact::*;

        let source = match fact {
            IsShared => self.peeled(site),
            IsCollection => format!("__own::open({}).unless_plain()", self.type_of(site)),
            LeadsToSecret | BorrowsSecret => {
                format!("{}.glance()", self.type_of(site))
            }
            HasDrop => self.type_of(site),
            CanCoerce => format!("{}.target", self.peeled(site)),
            CopiesBytes | HoldsBytes => self.variable(format!("__b{}", site.0), |this| {
                format!("{}.target.handling()", this.peeled(site))
            }),
            _ => self.variable(format!("__k{}", site.0), |this| {
                let (peeled, target) = (this.peeled(site), this.target(site));
                format!("__own::sift({target}).begin().classify().shape({peeled}.is_reference)")
            }),
        };
        format!("{source}.{}", fact.fields())
    }

    fn peeled(&mut self, site: Site) -> String {
        self.variable(format!("__r{}", site.0), |this| {
            format!("{}.peel()", this.type_of(site))
        })
    }

    /// The type to classify. A field that is marked `#[secret(plain)]` counts as plain.
    fn target(&mut self, site: Site) -> String {
        let target = self.peeled(site) + ".target";
        match self.sites.fields.get(&site).filter(|it| it.0.is_asked()) {
            Some((owner, name)) => {
                let (owner, hash) = (self.reference("receiver", *owner), hash(name));
                format!("__own::field::<{hash}, _, _>({owner}, {target}).as_marked()")
            }
            None => target,
        }
    }

    /// A reference to the type that `finder` makes of a site's.
    fn reference(&mut self, finder: &str, site: Site) -> String {
        self.variable(format!("__{finder}{}", site.0), |this| {
            format!("{}.{finder}()", this.type_of(site))
        })
    }

    fn pair(&mut self, first: Site, second: Site) -> String {
        format!(
            "__own::pair({}, {})",
            self.type_of(first),
            self.type_of(second)
        )
    }

    fn type_of(&mut self, site: Site) -> String {
        match *self.sites.subject(site) {
            _ if !site.is_asked() => "__own::Ty::<()>::NEW".into(),
            Subject::Part(whole, part) => self.variable(slot_name(site), |this| {
                format!("{}.{part}()", this.type_of(whole))
            }),
            _ => {
                self.slots.insert(site);
                slot_name(site)
            }
        }
    }

    /// For a method, a reference to the type that has it, and its name.
    fn owner(&mut self, callee: Site, fallback: fn(&str) -> String) -> Option<(String, String)> {
        let (finder, owner, method) = match self.sites.subject(callee) {
            Subject::Callee(Lookup::Method(owner, method), _) => ("receiver", *owner, method),
            Subject::Callee(Lookup::OfType(owner, method), _) => ("itself", *owner, method),
            _ => return None,
        };
        if !COMMON_NAMES.split(' ').any(|it| it == method) {
            self.fallbacks.insert(fallback(method));
        }
        Some((self.reference(finder, owner), method.clone()))
    }

    fn summary(&mut self, callee: Site) -> String {
        self.variable(format!("__s{}", callee.0), |this| {
            let timing = match this.sites.subject(callee) {
                Subject::Callee(_, Timing::WithClosure) => "with_closure",
                Subject::Callee(_, Timing::Awaited) => "awaited",
                Subject::Callee(_, Timing::Constructed) => "constructed",
                _ => "now",
            };
            match this.owner(callee, no_summary) {
                Some((owner, method)) => format!("{owner}.{}().{timing}", companion_name(&method)),
                None => format!("__own::value({}).{timing}", this.type_of(callee)),
            }
        })
    }

    /// Gives each method a companion that promises nothing. Lookup tries `&T`'s methods after
    /// `T`'s own, and before those of its `Deref` target.
    fn write_fallbacks(&mut self) {
        if self
            .defined
            .iter()
            .any(|name| name.starts_with("__receiver") || name.starts_with("__itself"))
        {
            self.text += "use __own::lookups::*;";
        }
        if !self.fallbacks.is_empty() {
            let methods: String = self.fallbacks.iter().map(String::as_str).collect();
            self.text += &format!("trait __Unsummarized {{ {methods} }}");
            self.text += "impl<__T: ?::core::marker::Sized> __Unsummarized for &__T {}";
        }
    }

    /// The trait that carries the words of `problem`.
    fn message(&mut self, problem: &Problem) -> String {
        let (fault, subject) = match problem {
            Problem::Fixed(name) => return format!("__own::messages::{name}"),
            Problem::With(fault, subject) => (fault, subject),
            Problem::OfFact(_) => unreachable!("the analysis has named the input"),
        };
        let count = self.messages.len();
        let name = self.messages.entry(problem.clone()).or_insert_with(|| {
            // A parameter's pattern may hold braces.
            let (message, label, note) = fault.words(&subject.replace('{', "{{").replace('}', "}}"));
            self.text += &format!(
                "#[diagnostic::on_unimplemented(message = {message:?}, label = {label:?}, note = {note:?})] \
                 trait Contract{count} {{}} #[diagnostic::do_not_recommend] impl Contract{count} for &__own::No {{}}"
            );
            format!("Contract{count}")
        });
        name.clone()
    }
}
