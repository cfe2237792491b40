//! What a call does to its arguments and gives back, by the callee's summary.

use super::Flow;
use super::events::Handoff;
use super::state::Target;
use super::value::{Aim, Fact, Identity, Key, OTHER, Pointer, Value, Via};
use crate::contracts::guard::Guard;
use crate::contracts::publish::MAX_ROLES;
use crate::contracts::questions::{CallFact, Node, Question, RoleFact, Site, TypeFact};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Callee {
    /// The compiler finds its summary, if it has one.
    Asked(Site),
    /// The same, for a method with one argument, such as `ok_or` or `map_err`.
    MayTellOutcomes(Site),
    /// A closure or an async block of this function. It is its own first argument.
    Closure(Node),
    Unknown,
}

impl Callee {
    pub fn is(self, fact: CallFact) -> Guard {
        match self {
            Self::Asked(site) | Self::MayTellOutcomes(site) => {
                Guard::ask(Question::Call(site, fact))
            }
            Self::Closure(_) => Guard::ALWAYS,
            Self::Unknown => Guard::NEVER,
        }
    }

    pub fn role(self, index: usize, fact: RoleFact) -> Guard {
        use RoleFact::*;

        match self {
            Self::Asked(_) if matches!(fact, Succeeds | Passed) && index > 0 => Guard::NEVER,
            Self::Asked(site) | Self::MayTellOutcomes(site) if index < MAX_ROLES => {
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

/// An argument, and all that the callee can reach through it.
struct Argument {
    value: Value,
    /// What the value holds, its references included.
    own: Value,
    places: Vec<(Target, Site)>,
    /// What is behind its `&mut` references.
    behind: Value,
}

impl Argument {
    /// All that the callee could move.
    fn movable(&self) -> Value {
        let mut all = self.own.clone();
        all.add_all(&self.behind, Guard::ALWAYS);
        all
    }
}

impl Flow<'_> {
    /// Returns the call's result, which has the type `site`.
    pub(super) fn apply(
        &mut self,
        callee: Callee,
        values: Vec<Value>,
        site: Option<Site>,
        via: Via,
    ) -> Value {
        let arguments: Vec<Argument> = values.into_iter().map(|it| self.argument(it)).collect();
        self.note_handoff(callee, &arguments, via);
        for (index, argument) in arguments.iter().enumerate() {
            let movable = argument.movable();
            if !movable.facts().is_empty() {
                self.escape(&movable, via, callee.role(index, RoleFact::Escapes));
            }
        }
        let returned = self.call_closures(callee, &arguments, via);
        let result = self.result(callee, &arguments, returned, site, via);
        for index in 0..arguments.len() {
            self.write_behind(callee, &arguments, index, via);
        }
        result
    }

    fn argument(&self, value: Value) -> Argument {
        let (own, places) = (value.contents(), self.state.reach(&value));
        let mut behind = Value::default();
        for (target, _) in places.iter().filter(|(target, _)| target.mutable) {
            behind.add_all(&self.state.read(target).contents(), target.guard);
        }
        let behind = behind.without(&Fact::Vacant, Guard::ALWAYS);
        Argument {
            value,
            own,
            places,
            behind,
        }
    }

    /// All that can be read through `argument`.
    fn visible(&self, argument: &Argument) -> Value {
        let mut all = argument.own.clone();
        for (target, _) in &argument.places {
            all.add_all(&self.state.read(target).contents(), target.guard);
        }
        all
    }

    fn note_handoff(&mut self, callee: Callee, arguments: &[Argument], via: Via) {
        let mut has_secret = Guard::NEVER;
        for argument in arguments {
            // A closure gives no access to what it captures, only to what it returns.
            let seen = match argument.value.closure() {
                Some(node) => self.visible(&self.argument(self.closures[&node].result.clone())),
                None => self.visible(argument),
            };
            has_secret |= seen.guard_of(&Fact::Secret) | seen.guard_of(&Fact::View);
        }
        if self.state.is_reachable && has_secret.is_possible() {
            let (is_discreet, is_foreign) = (callee.is(CallFact::Discreet), Guard::NEVER);
            self.events.handoffs.insert(
                via,
                Handoff {
                    has_secret,
                    is_discreet,
                    is_foreign,
                },
            );
        }
    }

    /// Tells each closure among the arguments what it may be given. Returns what the called one gives.
    fn call_closures(
        &mut self,
        callee: Callee,
        arguments: &[Argument],
        via: Via,
    ) -> Option<(usize, Value)> {
        let index = if matches!(callee, Callee::Closure(_)) {
            0
        } else {
            arguments.len().checked_sub(1)?
        };
        let called = arguments[index]
            .value
            .closure()
            .filter(|_| callee != Callee::Unknown);
        for (at, argument) in arguments.iter().enumerate() {
            for (fact, _, guard) in self.visible(argument).facts() {
                let Fact::Holds(node) = *fact else { continue };
                // Code that may keep the closure may also call it, with anything.
                let unaccounted =
                    Value::of(Fact::Unaccounted, via, *guard & !callee.is(CallFact::Known));
                let escapes = *guard & callee.role(at, RoleFact::Escapes);
                self.give(
                    node,
                    None,
                    &unaccounted.join(&Value::of(Fact::Unaccounted, via, escapes)),
                );
            }
        }
        if let (Callee::MayTellOutcomes(_), None) = (callee, called) {
            let error = arguments[0].value.field(&Key::Err).contents();
            self.escape(&error, via, callee.role(0, RoleFact::Passed));
        }
        let node = called?;
        match callee {
            Callee::Closure(_) => {
                for (at, argument) in arguments[1..].iter().enumerate() {
                    self.give(node, Some(at), &lent(&argument.value, &argument.behind));
                }
            }
            Callee::MayTellOutcomes(_) | Callee::Asked(_) if index == 1 => {
                let (outcome, succeeds) = (&arguments[0].value, callee.role(0, RoleFact::Succeeds));
                let good = outcome.field(&Key::Ok).under(!succeeds);
                let passed = good.join(&outcome.field(&Key::Err).under(succeeds));
                let passed =
                    lent(&passed, &arguments[0].behind).filtered(callee.role(0, RoleFact::Passed));
                self.give(node, None, &passed);
            }
            _ => {}
        }
        Some((index, self.closures[&node].result.clone()))
    }

    fn result(
        &self,
        callee: Callee,
        arguments: &[Argument],
        returned: Option<(usize, Value)>,
        site: Option<Site>,
        via: Via,
    ) -> Value {
        use RoleFact::*;

        // `exact` is the result where the callee forwards something, and `made` is it otherwise.
        let (mut exact, mut forwards) = (Value::default(), Guard::NEVER);
        let (mut made, mut only_in_ok) = (Value::default(), Value::default());
        for (index, argument) in arguments.iter().enumerate() {
            if argument.own.facts().is_empty() {
                continue;
            }
            let role = |fact| callee.role(index, fact);
            let (carried, emptied) = (role(Carried), role(Emptied));
            let mut given = argument.own.limited(|fact| match fact {
                Fact::Points(_) => !emptied,
                _ => Guard::ALWAYS,
            });
            for (target, site) in &argument.places {
                let inside = Target {
                    aim: Aim::Within,
                    ..target.clone()
                };
                given.add(inside.pointer(true, *site), via, target.guard & !emptied);
            }
            given.add_all(&argument.behind, emptied | role(Invents));

            if let (Callee::MayTellOutcomes(_), 0) = (callee, index) {
                let error = argument.value.field(&Key::Err).contents();
                made.add_all(&error, role(Succeeds) | role(Passed));
                made.add_all(&given, carried & !role(Succeeds));
                only_in_ok.add_all(&given, carried & role(Succeeds));
            } else {
                made.add_all(&given, carried);
            }

            let is_forwarded = carried & role(Forwarded);
            let mut whole = argument.value.under(!emptied);
            for (pointer, guard) in argument.value.pointers().filter(|(it, _)| it.mutable) {
                whole = whole.join(
                    &self
                        .state
                        .read(&Target::behind(pointer, guard))
                        .under(emptied & guard),
                );
            }
            exact = exact.join(
                &whole
                    .without(&Fact::Vacant, Guard::ALWAYS)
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
        if let Some(site) = site {
            made.add(Fact::Secret, Via::NONE, site.is(TypeFact::Secret));
            made.add(Fact::View, Via::NONE, site.is(TypeFact::Sees));
            made.add(Fact::Loose, Via::NONE, site.is(TypeFact::Loose));
        }
        if !only_in_ok.facts().is_empty() {
            made.field_mut(&Key::Ok).add_all(&only_in_ok, Guard::ALWAYS);
        }
        // Outside this function's own text, a closure is no longer known to be that closure.
        let exact = exact.map(&|fact, before, guard| match fact {
            Fact::Is(Identity::Closure(_)) => (OTHER, before, guard),
            _ => (fact.clone(), before, guard),
        });
        let result = exact.join(&made.blamed(via).under(!forwards));
        site.map_or_else(|| result.clone(), |site| result.filtered(site.matters()))
    }

    /// Applies what the callee may do behind the `&mut` references of one argument.
    fn write_behind(&mut self, callee: Callee, arguments: &[Argument], index: usize, via: Via) {
        let argument = &arguments[index];
        let mut places = argument
            .places
            .iter()
            .filter(|(target, _)| target.mutable)
            .peekable();
        if places.peek().is_none() {
            return;
        }
        let role = |fact| callee.role(index, fact);
        let (emptied, filled, invents) = (
            role(RoleFact::Emptied),
            role(RoleFact::Filled),
            role(RoleFact::Invents),
        );
        let mut stored = Value::default();
        for (other, source) in arguments
            .iter()
            .enumerate()
            .filter(|(other, _)| *other != index)
        {
            if !source.own.facts().is_empty() {
                let is_moved = !callee.role(other, RoleFact::Emptied);
                let own = source.own.limited(|it| {
                    if matches!(it, Fact::Points(_)) {
                        is_moved
                    } else {
                        Guard::ALWAYS
                    }
                });
                let is_stored = filled & callee.role(other, RoleFact::Stored);
                stored.add_all(&own, is_stored);
                stored.add_all(&source.behind, is_stored);
            }
        }
        for (target, site) in places {
            let changes = target.guard & (emptied | filled);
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
            let is_gone = if target.aim == Aim::Surely {
                emptied & (target.guard | !site.matters())
            } else {
                Guard::NEVER
            };
            self.state.change(target, |place| {
                let is_reference = place.is_reference();
                *place = place.limited(|fact| {
                    if *fact == Fact::Loose {
                        Guard::ALWAYS
                    } else {
                        !is_gone
                    }
                });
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

/// An argument as a closure's body sees it. The body is followed before the call, so a `&mut` there
/// stands for what is behind it, and a write through it goes out of sight.
fn lent(value: &Value, behind: &Value) -> Value {
    let mut lent = value.map(&|fact, via, guard| match fact {
        Fact::Points(pointer) => {
            let pointer = Pointer {
                mutable: false,
                aim: Aim::Within,
                ..pointer.clone()
            };
            (Fact::Points(pointer), via, guard)
        }
        Fact::Is(Identity::Closure(_)) => (OTHER, via, guard),
        _ => (fact.clone(), via, guard),
    });
    let mutable = value
        .contents()
        .pointers()
        .filter(|(it, _)| it.mutable)
        .fold(Guard::NEVER, |any, (_, guard)| any | guard);
    let owned = behind.without(&Fact::Secret, Guard::ALWAYS);
    lent.each_node(&mut |node| {
        node.add_all(&owned, Guard::ALWAYS);
        node.add(Fact::Loose, Via::NONE, mutable);
        if node.is_reference() {
            node.add(OTHER, Via::NONE, Guard::ALWAYS);
        }
    });
    lent
}
