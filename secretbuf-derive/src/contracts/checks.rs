//! The contracts. Each reads the analysis's events, and says under which condition it is broken.

use super::attribute::{Attribute, Clause, Word};
use super::flow::events::{Cause, Events, Input};
use super::flow::key_of;
use super::flow::value::{Fact, Identity, Origin, Value, Via};
use super::guard::{Guard, Unroller};
use super::questions::TypeFact;
use super::signature;
use crate::tokens;
use proc_macro2::Span;
use std::collections::BTreeMap;
use syn::Signature;

/// An error that the compiler reports if `guard` holds.
pub(super) struct Finding {
    pub guard: Guard,
    /// The first and the last token to underline.
    pub ends: (Span, Span),
    pub message: Message,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Message {
    /// One of the traits in `ownership-lints`.
    Fixed(&'static str),
    Written {
        message: String,
        label: String,
        note: &'static str,
    },
}

pub(super) fn findings(
    attribute: &Attribute,
    sig: &Signature,
    events: &Events<'_>,
) -> Vec<Finding> {
    let mut checks = Checks {
        sig,
        events,
        found: Vec::new(),
        reported: BTreeMap::new(),
        unroller: Unroller::default(),
        findings: Vec::new(),
    };
    checks.every_body(attribute);
    checks.report();
    for clause in attribute.contracts() {
        match clause.word {
            Word::Fresh => checks.fresh(),
            Word::Forwards => checks.forwards(clause),
            Word::Keeps => checks.keeps(clause),
            Word::Retires => checks.retires(clause),
            Word::NoDeclassify => checks.no_declassify(),
            _ => checks.no_secret_across_await(),
        }
        checks.report();
    }
    checks.findings
}

struct Checks<'e> {
    sig: &'e Signature,
    events: &'e Events<'e>,
    /// By the current check.
    found: Vec<Found>,
    /// When each place already has an error. One mistake gets one.
    reported: BTreeMap<Via, Guard>,
    unroller: Unroller,
    findings: Vec<Finding>,
}

struct Found {
    via: Via,
    rank: Rank,
    message: Message,
    guard: Guard,
}

/// A check reports only its findings of the first rank that has any: the others follow from them.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    Cause,
    Effect,
    /// No arm or call is known to be at fault.
    Vague,
    Doubt,
}

impl Checks<'_> {
    fn add(&mut self, via: Via, guard: Guard, message: impl FnOnce() -> Message) {
        self.add_ranked(via, Rank::Cause, guard, message);
    }

    /// A finding at what last passed a value on or, if nothing did, at the `exit`.
    fn add_on_way_out(
        &mut self,
        via: Via,
        exit: Via,
        guard: Guard,
        message: impl FnOnce() -> Message,
    ) {
        let is_vague = via == Via::NONE || self.events.blames[via.0].cause == Cause::Loop;
        self.add_ranked(
            via.or(exit),
            if is_vague { Rank::Vague } else { Rank::Effect },
            guard,
            message,
        );
    }

    fn add_ranked(
        &mut self,
        via: Via,
        rank: Rank,
        guard: Guard,
        message: impl FnOnce() -> Message,
    ) {
        if guard.is_possible() {
            let message = message();
            match self
                .found
                .iter_mut()
                .find(|it| (it.via, it.rank, &it.message) == (via, rank, &message))
            {
                Some(same) => same.guard |= guard,
                None => self.found.push(Found {
                    via,
                    rank,
                    message,
                    guard,
                }),
            }
        }
    }

    fn report(&mut self) {
        self.found.sort_by_key(|found| found.rank);
        let mut any = Guard::NEVER;
        for same_rank in std::mem::take(&mut self.found).chunk_by(|a, b| a.rank == b.rank) {
            let outranked = any;
            for Found {
                via,
                message,
                guard,
                ..
            } in same_rank
            {
                let (guard, reported) = (
                    self.unroller.unroll(*guard),
                    self.reported.entry(*via).or_default(),
                );
                any |= guard;
                let guard = guard & !outranked & !*reported;
                *reported |= guard;
                if guard.is_possible() {
                    let ends = tokens::ends(self.events.blames[via.0].tokens);
                    self.findings.push(Finding {
                        guard,
                        ends,
                        message: message.clone(),
                    });
                }
            }
        }
    }

    /// SB0906, SB0917 and SB0918.
    fn every_body(&mut self, attribute: &Attribute) {
        for (&via, call) in &self.events.handoffs {
            self.add(via, call.has_secret & call.is_foreign, || {
                Message::Fixed("ForeignCall")
            });
        }
        for (&via, (name, site)) in &self.events.owners {
            if !attribute.names(Word::Collection, name, &[]) {
                self.add(via, site.is(TypeFact::Collection), || {
                    Message::Fixed("Collection")
                });
            }
        }
        for (&via, &guard) in &self.events.overwrites {
            self.add(via, guard, || Message::Fixed("Overwrite"));
        }
    }

    fn fresh(&mut self) {
        let events = self.events;
        // An alias or an elided lifetime hides a borrow from the spelling.
        let is_view = events
            .result
            .map_or(Guard::NEVER, |result| result.is(TypeFact::Sees));
        let type_borrows = is_view | Guard::known(signature::result_may_borrow(self.sig));
        let any_escaped = events
            .escaped
            .facts()
            .iter()
            .fold(Guard::NEVER, |any, it| any | it.2);
        for (&way_out, exit) in &events.exits {
            for node in exit.result.nodes() {
                let may_borrow = node
                    .pointers()
                    .fold(type_borrows, |any, (_, guard)| any | guard);
                let mut may_be_old = node.guard_of(&Fact::Secret) | any_escaped;
                for (origin, via, guard) in node.owned() {
                    self.passes_through(origin, via, way_out, guard, "reaches the result");
                }
                for (fact, _, guard) in exit.state.argument(node.without_fields()).own.facts() {
                    let Fact::Borrows(origin) = *fact else {
                        continue;
                    };
                    let site = events.inputs[origin.0].site;
                    let is_secret = *guard & site.is(TypeFact::Secret);
                    // A second handle to a shared secret can be made through a `&`.
                    may_be_old |= is_secret & site.is(TypeFact::Loose);
                    self.passes_through(
                        origin,
                        Via::NONE,
                        way_out,
                        is_secret & may_borrow,
                        "is borrowed by the result",
                    );
                }
                for &(_, via, guard) in node.facts().iter().filter(|it| it.0 == Fact::Unaccounted) {
                    self.add_ranked(via.or(way_out), Rank::Doubt, guard & may_be_old, || Message::Written {
                        message: "SB0922: `fresh` cannot be shown: the result may hold a secret of unknown origin".into(),
                        label: "this does not promise `fresh`".into(),
                        note: "put `#[ownership(fresh)]` on the callee, or make the secret here",
                    });
                }
            }
        }
    }

    fn passes_through(&mut self, origin: Origin, via: Via, exit: Via, guard: Guard, how: &str) {
        let name = &self.events.inputs[origin.0].label;
        let label = self.label(via.or(exit), name);
        self.add_on_way_out(via, exit, guard, || Message::Written {
            message: format!("SB0922: `fresh` is broken: `{name}` {how}"),
            label,
            note: "return a new secret on every path; a parameter that holds no secret can be named in `plain(..)`",
        });
    }

    fn label(&self, via: Via, name: &str) -> String {
        match self.events.blames[via.0].cause {
            Cause::Arm => format!("this arm passes `{name}` on"),
            Cause::Call => format!("this call may keep `{name}` or pass it on"),
            Cause::Macro => format!("this macro may do anything with `{name}`"),
            Cause::Loop => format!("this loop may carry `{name}` round"),
            Cause::Write => format!("`{name}` is stored here"),
            Cause::Literal => format!("this type's own drop code may keep `{name}`"),
            Cause::Exit | Cause::Await | Cause::Binding => format!("`{name}` leaves here"),
        }
    }

    /// The input that a contract names.
    fn named(&self, clause: &Clause) -> Origin {
        let label = clause.value.as_ref().map(ToString::to_string);
        let is_named = |input: &Input| Some(&input.label) == label.as_ref();
        Origin(
            self.events
                .inputs
                .iter()
                .position(is_named)
                .expect("each named value is an input"),
        )
    }

    fn forwards(&mut self, clause: &Clause) {
        let origin = self.named(clause);
        for (&via, exit) in &self.events.exits {
            let note = "return that value itself on every path, and replace no secret in it";
            self.require_same(clause, origin, &exit.result, via, "the result", note);
        }
    }

    fn keeps(&mut self, clause: &Clause) {
        let events = self.events;
        let origin = self.named(clause);
        let input = &events.inputs[origin.0];
        for (&via, exit) in &events.exits {
            let whole = input
                .behind
                .and_then(|root| exit.state.get(root))
                .cloned()
                .unwrap_or_default();
            let value = input
                .members
                .iter()
                .fold(whole, |value, member| value.field(&key_of(member)));
            let note = "move no secret into it or out of it, and lend it only to functions that promise `keeps`";
            self.require_same(clause, origin, &value, via, "what it leaves there", note);
        }
    }

    fn require_same(
        &mut self,
        clause: &Clause,
        origin: Origin,
        value: &Value,
        exit: Via,
        what: &str,
        note: &'static str,
    ) {
        let name = &self.events.inputs[origin.0].label;
        let is_lost = Guard::known(value.is_reference());
        for (identity, via, guard) in value.identities().chain([(Identity::Other, exit, is_lost)]) {
            let (via, label) = match identity {
                Identity::Input(same) if same == origin => continue,
                Identity::Input(other) => {
                    let arm = value
                        .owned()
                        .find(|it| it.0 == other)
                        .map_or(via, |it| it.1);
                    (
                        arm,
                        format!("this is `{}`", self.events.inputs[other.0].label),
                    )
                }
                _ => (
                    via,
                    format!("after this, it is not known to be `{name}` as it came in"),
                ),
            };
            self.add_on_way_out(via, exit, guard, || Message::Written {
                message: format!("SB0923: `{clause}` is broken: {what} may be another owner"),
                label,
                note,
            });
        }
    }

    fn retires(&mut self, clause: &Clause) {
        let events = self.events;
        let named = &events.inputs[self.named(clause).0];
        let name = &named.label;
        let parameter = &signature::parameters(self.sig)[named.parameter];
        let is_generic = named.members.is_empty()
            && parameter
                .target
                .is_some_and(|ty| signature::is_generic(ty, self.sig));
        if !is_generic {
            let is_secret = named.site.is(TypeFact::Secret);
            self.add(named.via, !is_secret, || Message::Written {
                message: format!("SB0924: `{clause}` cannot be shown: `{name}` is not known to own a secret"),
                label: "neither a secret type nor a derived one".into(),
                note: "put `#[derive(SecretBearing)]` on its type, or name the field that holds the secret",
            });
            self.add(
                named.via,
                is_secret & named.site.is(TypeFact::Loose),
                || Message::Written {
                    message: format!(
                        "SB0924: `{clause}` cannot be shown: dropping `{name}` may not wipe it"
                    ),
                    label:
                        "is or holds a shared handle, a cell, an `on_drop` hook or a generic type"
                            .into(),
                    note: "name the field that holds the secret, as in `retires(self.key)`",
                },
            );
        }

        let surviving = |value: &Value| -> Vec<(Via, Guard)> {
            let is_named = |input: &Input| {
                input.parameter == named.parameter && input.members.starts_with(&named.members)
            };
            let owned = value.owned().filter(|it| is_named(&events.inputs[it.0.0]));
            owned.map(|(_, via, guard)| (via, guard)).collect()
        };
        let broken = |how: &str, label: String| Message::Written {
            message: format!("SB0924: `{clause}` is broken: `{name}` {how}"),
            label,
            note: "on every path let it drop, call `retire`, or hand it to a function that promises `retires`",
        };
        for (via, guard) in surviving(&events.escaped) {
            let label = self.label(via, name);
            self.add(via, guard, || broken("may outlive the call", label));
        }
        let mut outer: Vec<_> = events
            .inputs
            .iter()
            .filter_map(|input| input.behind)
            .collect();
        outer.dedup();
        for (&way_out, exit) in &events.exits {
            for (via, guard) in surviving(&exit.result.contents()) {
                let label = self.label(via.or(way_out), name);
                self.add_on_way_out(via, way_out, guard, || broken("is returned", label));
            }
            let left = outer.iter().filter_map(|&root| exit.state.get(root));
            for (via, guard) in left.flat_map(|value| surviving(&value.contents())) {
                let label = match via {
                    Via::NONE => format!("`{name}` may still be there when the function ends here"),
                    _ => self.label(via, name),
                };
                self.add_on_way_out(via, way_out, guard, || {
                    broken("is left behind a `&mut`", label)
                });
            }
        }
    }

    fn no_declassify(&mut self) {
        for (&via, call) in &self.events.handoffs {
            self.add(via, call.has_secret & !call.is_discreet, || {
                Message::Fixed("Declassifies")
            });
        }
    }

    fn no_secret_across_await(&mut self) {
        for (&via, holders) in &self.events.suspensions {
            let is_macro = self.events.blames[via.0].cause == Cause::Macro;
            for (name, guard) in holders {
                let holder = name
                    .as_ref()
                    .map_or("a temporary or an argument".into(), |name| {
                        format!("`{name}`")
                    });
                self.add(via, *guard, || Message::Written {
                    message: format!(
                        "SB0926: `no_secret_across_await` is broken: {holder} owns a live secret"
                    ),
                    label: if is_macro {
                        "this macro may hide an `.await`"
                    } else {
                        "the task may be suspended here"
                    }
                    .into(),
                    note: "retire the secret before this point, or make it afterwards",
                });
            }
        }
    }
}
