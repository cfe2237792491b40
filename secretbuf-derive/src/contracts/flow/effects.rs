//! What a call does to its arguments and gives back, by the callee's summary.
//!
//! A reference that passes through a call is not followed, since each call could then reach every
//! variable. A `&` becomes a view. What is behind a `&mut` counts as lost from sight.

use super::Flow;
use super::arguments::{Argument, anonymous};
use super::callee::Callee;
use super::events::Handoff;
use super::state::Target;
use super::value::{Aim, Fact, Key, OTHER, Value, Via};
use crate::contracts::guard::Guard;
use crate::contracts::questions::RoleFact::*;
use crate::contracts::questions::{CallFact, Site, TypeFact};

pub struct Call {
    pub callee: Callee,
    /// The type of the result.
    pub result: Option<Site>,
    pub via: Via,
    /// The references in the first argument are followed into the result after all.
    pub is_accessor: bool,
}

impl Call {
    pub const fn new(callee: Callee, result: Option<Site>, via: Via) -> Self {
        Self {
            callee,
            result,
            via,
            is_accessor: false,
        }
    }

    /// When a `&mut` in this argument goes on to where it is not followed.
    fn loses(&self, index: usize) -> Guard {
        let role = |fact| self.callee.role(index, fact);
        let is_returned = match self.result {
            _ if self.is_accessor && index == 0 => Guard::NEVER,
            Some(result) => role(Carried) & result.matters(),
            None => role(Carried),
        };
        match self.callee {
            Callee::Closure(_) | Callee::Value | Callee::Unknown => Guard::NEVER,
            Callee::Asked(_) => (is_returned | role(Stored)) & !role(Emptied),
            Callee::MayTellOutcomes(..) => {
                (is_returned | role(Stored) | role(Passed)) & !role(Emptied)
            }
        }
    }
}

impl Flow<'_> {
    /// Returns the call's result.
    pub(super) fn apply(&mut self, call: &Call, values: Vec<Value>) -> Value {
        let arguments: Vec<Argument> = values
            .into_iter()
            .map(|it| self.state.argument(it))
            .collect();
        self.note_handoff(call, &arguments);
        for (index, argument) in arguments.iter().enumerate() {
            let escapes = call.callee.role(index, Escapes);
            self.escape(&argument.own, call.via, escapes);
            if !argument.places.is_empty() {
                self.escape(&argument.behind, call.via, escapes | call.loses(index));
            }
        }
        let returned = self.call_closures(call, &arguments);
        let result = self.result(call, &arguments, returned);
        for index in 0..arguments.len() {
            self.write_behind(call, &arguments, index);
        }
        result
    }

    fn note_handoff(&mut self, call: &Call, arguments: &[Argument]) {
        let reaches_secret = |own: &Value| own.guard_of(&Fact::Secret) | own.guard_of(&Fact::View);
        let mut has_secret = Guard::NEVER;
        for argument in &arguments[usize::from(call.callee == Callee::Value)..] {
            // A closure gives no access to what it captures, only to what it returns.
            has_secret |= match argument.value.closure() {
                Some(node) => {
                    reaches_secret(&self.state.argument(self.closures[&node].result.clone()).own)
                }
                None => reaches_secret(&argument.own),
            };
        }
        if self.state.is_reachable && has_secret.is_possible() {
            let (is_discreet, is_foreign) = (call.callee.is(CallFact::Discreet), Guard::NEVER);
            self.events.handoffs.insert(
                call.via,
                Handoff {
                    has_secret,
                    is_discreet,
                    is_foreign,
                },
            );
        }
    }

    /// Tells each closure among the arguments what it may be given. Returns what the called one gives.
    fn call_closures(&mut self, call: &Call, arguments: &[Argument]) -> Option<(usize, Value)> {
        let (callee, via) = (call.callee, call.via);
        for (index, argument) in arguments.iter().enumerate() {
            for (fact, _, guard) in argument.own.facts() {
                if let Fact::Holds(node) = *fact {
                    // Code that is not known to call it with its other arguments may give it anything.
                    let is_unseen = *guard & !callee.role(index, Called);
                    self.give(node, None, &Value::of(Fact::Unaccounted, via, is_unseen));
                }
            }
        }
        let index = if matches!(callee, Callee::Closure(_)) {
            0
        } else {
            arguments.len().checked_sub(1)?
        };
        let called = arguments[index]
            .value
            .closure()
            .filter(|_| !matches!(callee, Callee::Value | Callee::Unknown));
        match (callee, called) {
            (Callee::Closure(node), _) => {
                for (at, argument) in arguments[1..].iter().enumerate() {
                    self.give(
                        node,
                        Some(at),
                        &anonymous(&self.state.unpointed(&argument.value)),
                    );
                }
            }
            (Callee::MayTellOutcomes(_, error), None) => {
                let error = self.error_in(&arguments[0], error);
                self.escape(&error, via, callee.role(0, Passed));
            }
            (Callee::MayTellOutcomes(_, error), Some(node)) => {
                let good = self.state.unpointed(&arguments[0].value).field(&Key::Ok);
                let (succeeds, error) = (
                    callee.role(0, Succeeds),
                    self.error_in(&arguments[0], error),
                );
                let passed = good
                    .under(!succeeds)
                    .join(&error.flattened().under(succeeds));
                self.give(
                    node,
                    None,
                    &anonymous(&passed).filtered(callee.role(0, Passed)),
                );
            }
            // `Option::map(value, closure)` is not followed.
            (Callee::Asked(_), Some(node)) if index == 1 => {
                let passed = arguments[0]
                    .own
                    .flattened()
                    .filtered(callee.role(0, Passed));
                self.give(node, None, &passed);
                self.escape(&passed, via, Guard::ALWAYS);
            }
            _ => {}
        }
        Some((index, self.closures[&called?].result.clone()))
    }

    /// What the `Err` of `outcome` holds, which has the type `error`.
    fn error_in(&self, outcome: &Argument, error: Site) -> Value {
        let field = self.state.unpointed(&outcome.value).field(&Key::Err);
        field.contents().under(error.matters())
    }

    fn result(
        &self,
        call: &Call,
        arguments: &[Argument],
        returned: Option<(usize, Value)>,
    ) -> Value {
        let (callee, via) = (call.callee, call.via);
        // `exact` is the result where the callee forwards something, and `made` is it otherwise.
        let (mut exact, mut forwards) = (Value::default(), Guard::NEVER);
        let (mut made, mut only_in_ok) = (Value::default(), Value::default());
        for (index, argument) in arguments.iter().enumerate() {
            if argument.own.facts().is_empty() && argument.places.is_empty() {
                continue;
            }
            let role = |fact| callee.role(index, fact);
            let mut given = argument.own.without(&Fact::Vacant, Guard::ALWAYS);
            if call.is_accessor && index == 0 {
                for (target, site) in &argument.places {
                    let inside = Target {
                        aim: Aim::Within,
                        ..target.clone()
                    };
                    given.add(
                        inside.pointer(true, *site),
                        Via::NONE,
                        target.guard & !role(Emptied),
                    );
                }
                given.add_all(&argument.behind, role(Emptied) | role(Invents));
            } else {
                given.add_all(&argument.behind, Guard::ALWAYS);
            }

            if let (Callee::MayTellOutcomes(_, error), 0) = (callee, index) {
                let is_mapped = role(Succeeds) & role(Passed) & Guard::known(returned.is_some());
                made.add_all(
                    &self.error_in(argument, error),
                    (role(Succeeds) | role(Passed)) & !is_mapped,
                );
                made.add_all(&given, role(Carried) & !role(Succeeds));
                only_in_ok.add_all(&given, role(Succeeds));
            } else {
                // In `Result::map(value, closure)` the `Err` is carried.
                made.add_all(&given, role(Carried) | role(Passed));
            }
            let is_forwarded = role(Carried) & role(Forwarded);
            exact = exact.join(
                &self
                    .forwarded(argument, role(Emptied), via)
                    .under(is_forwarded),
            );
            forwards |= is_forwarded;
        }
        if let Some((index, returned)) = returned {
            let called = callee.role(index, Called);
            let is_forwarded = called & callee.role(index, Forwarded);
            made.add_all(&returned.contents(), called);
            exact = exact.join(&returned.under(is_forwarded));
            forwards |= is_forwarded;
        }

        made.add(OTHER, via, Guard::ALWAYS);
        made.add(Fact::Unaccounted, via, !callee.is(CallFact::Accounted));
        if let Some(site) = call.result {
            made.add(Fact::Secret, Via::NONE, site.is(TypeFact::Secret));
            made.add(Fact::View, Via::NONE, site.is(TypeFact::Sees));
            made.add(Fact::Loose, Via::NONE, site.is(TypeFact::Loose));
        }
        if !only_in_ok.facts().is_empty() {
            made.field_mut(&Key::Ok).add_all(&only_in_ok, Guard::ALWAYS);
        }
        let result = anonymous(&exact).join(&made.blamed(via).under(!forwards));
        call.result
            .map_or_else(|| result.clone(), |site| result.filtered(site.matters()))
    }

    /// The result if the callee gives back this argument or, when it is `emptied`, what is behind it.
    fn forwarded(&self, argument: &Argument, emptied: Guard, via: Via) -> Value {
        let value = &argument.value;
        let mut whole = self.state.unpointed(value).under(!emptied);
        for (pointer, guard) in value.pointers().filter(|(it, _)| it.mutable) {
            let there = self.state.read(&Target::behind(pointer, guard));
            whole = whole.join(&self.state.unpointed(&there).under(emptied & guard));
        }
        // A `&mut` that is not followed.
        let is_unfollowed = emptied & value.guard_of(&Fact::Loose);
        if is_unfollowed.is_possible() {
            let mut unknown = value.without_pointers().flattened();
            unknown.add(Fact::Unaccounted, via, Guard::ALWAYS);
            whole = whole.join(&unknown.under(is_unfollowed));
        }
        whole.without(&Fact::Vacant, Guard::ALWAYS)
    }

    /// Applies what the callee may do behind the `&mut` references of one argument.
    fn write_behind(&mut self, call: &Call, arguments: &[Argument], index: usize) {
        let (argument, via) = (&arguments[index], call.via);
        let role = |fact| call.callee.role(index, fact);
        let is_unfollowed = argument.value.contents().guard_of(&Fact::Loose);
        if argument.places.is_empty() && !is_unfollowed.is_possible() {
            return;
        }
        let mut stored = Value::default();
        for (other, source) in arguments
            .iter()
            .enumerate()
            .filter(|(other, _)| *other != index)
        {
            let is_stored = role(Filled) & call.callee.role(other, Stored);
            stored.add_all(&source.own, is_stored);
            stored.add_all(&source.behind, is_stored);
        }
        self.escape(&stored, via, is_unfollowed);

        let (emptied, invents) = (role(Emptied), role(Invents) | call.loses(index));
        for (target, site) in &argument.places {
            let changes = target.guard & (emptied | role(Filled) | invents);
            let loose = self.state.disturb(target, via, changes);
            self.escape(&stored, via, loose & target.guard);

            let mut added = stored.clone();
            // It may also move what is there from one field to another.
            added.add_all(&argument.behind, invents & !emptied);
            added.add(Fact::Unaccounted, via, invents);
            added.add(
                Fact::Secret,
                Via::NONE,
                invents & (site.is(TypeFact::Secret) | site.is(TypeFact::Sees)),
            );
            let mut added = added.blamed(via).under(target.guard);
            added.add(OTHER, via, changes);
            // With a plain type the reference's own guard is false, and so are the old facts.
            let is_gone = Guard::known(target.aim == Aim::Surely)
                & emptied
                & (target.guard | !site.matters());
            self.state.change(target, |place| {
                let is_reference = place.is_reference();
                *place = place.limited(|fact| !is_gone | Guard::known(*fact == Fact::Loose));
                place.each_node(&mut |node| node.add_all(&added, Guard::ALWAYS));
                if is_reference {
                    *place = place.without(&OTHER, Guard::ALWAYS);
                }
            });
        }
    }

    /// Notes that the place may have been moved out, but may also still be live.
    pub(super) fn may_vacate(&mut self, target: &Target, guard: Guard) {
        self.state.vacate(
            &Target {
                aim: Aim::Maybe,
                ..target.clone()
            },
            guard,
        );
    }

    /// Notes that anything may have been put in the variable.
    pub(super) fn scramble(&mut self, target: &Target, via: Via) {
        self.state.change(target, |place| {
            if !place.is_reference() {
                let mut added = place.contents();
                let matters = added.guard_of(&Fact::Secret);
                added.add(Fact::Unaccounted, via, matters);
                added.add(OTHER, via, Guard::ALWAYS);
                place.each_node(&mut |node| node.add_all(&added, Guard::ALWAYS));
            }
        });
    }
}
