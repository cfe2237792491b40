//! What a call does to the secrets that it is handed.
//!
//! Every effect that is followed makes the conditions longer, so the rare ones are not followed.
//! Whatever can be changed through a `&`, and whatever a callee stores where it likes, counts as
//! having escaped, and any callee that does not promise `fresh` may bring it back.

use super::*;

/// What the callee gets through one argument.
pub struct Handed {
    /// The secrets that it can move.
    pub owners: Facts,
    /// The copies that it may make of retired secrets.
    pub copies: Facts,
}

impl<'a> Flow<'a> {
    /// Applies the callee's summary to the state, and returns the result.
    pub(super) fn apply(&mut self, call: Call<'a, '_>, mut arguments: Vec<Argument<'a>>) -> Value {
        let (callee, needs) = (call.callee, self.needs);
        if needs.effects || needs.handles {
            arguments
                .iter_mut()
                .enumerate()
                .for_each(|(index, it)| self.load(callee, index, it));
        }
        let mut result = Value::default();
        for index in 0..arguments.len() {
            self.call_back(call, index, &mut arguments, &mut result);
        }
        for item in [Access, Handle] {
            let handed = arguments
                .iter()
                .fold(NONE, |all, it| all | it.hands_on(item));
            result.facts |= handed.map(move |_| (Fact::new(item, Owned), ALWAYS));
            if item == Access && needs.no_declassify {
                let may_read = handed.when(move || !callee.is(NoDeclassify));
                self.report(Problem::Fixed("Declassifies"), call.at, may_read);
            }
        }
        if needs.effects {
            self.move_bytes(call, &arguments, &mut result);
            let hand = |(index, it)| hand(callee, index, it);
            let handed: Vec<Handed> = arguments.iter().enumerate().map(hand).collect();
            for (index, argument) in arguments.iter().enumerate() {
                self.take_from(call, index, argument, &handed[index]);
            }
            for index in 0..arguments.len() {
                self.put_behind(call, index, &arguments, &handed);
            }
            self.add_new(call, arguments.len(), &mut result);
            for (index, argument) in arguments.iter().enumerate() {
                self.give_back(call, index, argument, &handed[index], &mut result);
            }
        }
        for (index, argument) in arguments.iter().enumerate() {
            if let Some(place) = argument.place.as_ref().filter(|it| it.grip == Owned) {
                let does = |effect| move || callee.does(index, effect);
                self.move_out(place, does(Moves), does(MayMove));
            }
        }
        result
    }

    /// Reads an argument's place. A field that the callee promises to retire is as good as gone.
    fn load(&mut self, callee: Callee, index: usize, argument: &mut Argument<'a>) {
        let is_retired = |path: &[Key]| callee.promises(Word::Retires, index, path);
        if let Some(place) = &argument.place {
            if self.needs.retires && place.is_exact && place.grip != Shared {
                retire_fields(self.at(place, |_| {}), &mut Vec::new(), &is_retired);
            }
            let told = argument.value.facts;
            argument.value = self.contents(place);
            argument.value.facts |= told;
        } else if self.needs.retires {
            retire_fields(&mut argument.value, &mut Vec::new(), &is_retired);
        }
    }

    /// If this argument is a closure, follows it with what the callee may give it. It then stands
    /// for what it returns.
    fn call_back(
        &mut self,
        call: Call<'a, '_>,
        index: usize,
        arguments: &mut [Argument<'a>],
        result: &mut Value,
    ) {
        let (callee, needs) = (call.callee, self.needs);
        if arguments[index].body.is_none() && arguments[index].value.closure.is_none() {
            return;
        }
        let mut given = Value::of(self.escaped().when(move || callee.is_foreign()), NONE);
        let outward = self.outward(call.at);
        given.writes = link(outward, move || callee.is_foreign());
        for (from, argument) in arguments.iter().enumerate().filter(|it| it.0 != index) {
            let passes = move || callee.does(from, Passes);
            let mut borrow = self.lend(argument, passes);
            borrow.facts = borrow.facts.only(|fact| !fact.is_bytes());
            given.add(&borrow);
            given.facts |= hand(callee, from, argument).owners.when(passes);
            given.facts |= argument
                .value
                .all()
                .only(Fact::is_bytes)
                .when(call.is_std());
        }
        let (once, own) = (
            move || callee.does(index, IsCalledOnce),
            &arguments[index].value,
        );
        let (mut returned, captured) = match (arguments[index].body, own.closure) {
            (Some(body), _) if needs.effects && names::is_lender(call.name) => {
                self.run_with_bytes(call, body, arguments, given, once(), result)
            }
            (Some(body), _) => self.run(
                body,
                |_| given.clone(),
                Condition::known(needs.effects).and_then(once),
            ),
            (None, number) => (
                self.call_closure(number.expect("it is one or the other"), |_| Some(&given)),
                own.all(),
            ),
        };
        returned.add(&Value::of(
            captured.when(move || !callee.does(index, IsCalled)),
            NONE,
        ));
        arguments[index].value = returned;
    }

    /// A reference to what an argument has, which can be written through if `is_mutable` holds.
    pub(super) fn lend(
        &mut self,
        argument: &Argument<'a>,
        is_mutable: impl Fn() -> Condition + Copy + 'static,
    ) -> Value {
        let mut all = argument.value.flattened();
        match &argument.place {
            Some(place) => {
                // The reference shows what is written through it, too.
                all.writes = self.inward(place);
                all.facts |= self.contents(place).all();
            }
            None => all.facts = all.facts.only(|fact| !fact.is_owner()),
        }
        let (facts, writes) = (all.facts, all.writes);
        let unique = viewed(facts, argument.grip().max(Unique)).when(is_mutable);
        // A `&` that a callee returns matters to `fresh` only if the function's own result may borrow.
        let borrows = self.needs.borrows;
        let shared = viewed(facts, Shared).only(move |it| borrows || !matches!(it.item, Owner(_)));
        Value::of(unique | shared, link(writes, is_mutable))
    }

    /// Removes what the callee takes, and notes what it may keep for good.
    fn take_from(
        &mut self,
        call: Call<'a, '_>,
        index: usize,
        argument: &Argument<'a>,
        handed: &Handed,
    ) {
        let (callee, grip, facts) = (call.callee, argument.grip(), argument.value.all());
        let does = move |effect| callee.does(index, effect);
        let escapes = if names::may_store(call.name) {
            Escapes
        } else {
            Stores
        };
        let sent = facts.only(Fact::is_content).when(move || does(Sends));
        self.escape(handed.owners.when(move || does(escapes)) | sent, call.at);

        let Some(place) = &argument.place else {
            let changes = self.needs.owns(Change, move || {
                callee.can_move(index, Unique) & does(Changes)
            });
            let changes = self.blamed(changes, call.at);
            return argument.value.flattened().writes.feed(changes);
        };
        let site = place.site;
        let pries = move || site.is_loose() & (callee.is_foreign() | does(Escapes) | does(Lends));
        let changes = self.needs.owns(Change, move || {
            let is_read = Condition::known(grip == Shared) | !does(Writes);
            callee.can_move(index, grip) & does(Changes)
                | pries() & (callee.is_foreign() | does(Changes)) & is_read
        });
        let changes = self.blamed(changes, call.at);
        self.pry(facts, pries);
        self.alter(place, changes, Some((callee, index)));
        self.write_through(place, changes, true);
        if grip != Shared {
            self.vacate(place, move || does(Empties));
            if names::may_wipe(call.name) {
                self.edit(place, |facts| without_content(facts, move || does(Wipes)));
            }
        }
    }

    /// Adds what the callee may store behind one argument.
    fn put_behind(
        &mut self,
        call: Call<'a, '_>,
        index: usize,
        arguments: &[Argument<'a>],
        handed: &[Handed],
    ) {
        let (callee, target) = (call.callee, &arguments[index]);
        let (mut stored, mut copies) = (Value::default(), NONE);
        for (from, argument) in arguments.iter().enumerate().filter(|it| it.0 != index) {
            copies |= handed[from].copies;
            if names::may_store(call.name) && !argument.is_receiver {
                let stores = move || callee.does(from, Stores);
                // What is swapped is what lies behind the argument, and not the argument.
                let value = match &argument.place {
                    Some(place) if call.name != "swap" => self.borrow(place),
                    _ => argument.value.flattened(),
                };
                let views = value
                    .facts
                    .only(|fact| matches!(fact.grip, Unique | Shared));
                stored.add(&Value::of(
                    (handed[from].owners | views).when(stores),
                    value.writes,
                ));
            }
        }
        // A user's function that keeps its owners may still copy one field into another.
        if target.place.is_some() && !target.value.fields.is_empty() {
            copies |= handed[index]
                .copies
                .when(move || !(callee.is(IsKit) | callee.does(index, Escapes)));
        }
        let (site, grip, is_outside) = match &target.place {
            Some(place) => (place.site, place.grip, self.roots[place.root].is_outside),
            None => (Site::CARRIER, Unique, false),
        };
        let does = move |effect| callee.does(index, effect);
        let can_move = move || callee.can_move(index, grip);
        let mut new = copies;
        if !is_outside {
            new |= (self.needs.made() | self.escaped()).when(move || does(Invents));
        }
        stored.facts = stored.facts.when(move || can_move() & does(Changes));
        stored.facts |= new.when(move || can_move() & site.is(Reaches));
        self.store_behind(target, &stored, call.at);
        let is_pried = move || site.is(IsSecret) & site.is_loose() & !callee.is(IsKit);
        let may_keep = move || is_pried() & (callee.is_foreign() | does(Escapes));
        self.escape(copies.when(may_keep), call.at);
    }

    /// Adds `value` to what an argument leads to.
    pub(super) fn store_behind(&mut self, argument: &Argument<'a>, value: &Value, at: At<'a>) {
        match &argument.place {
            Some(place) if place.grip == Shared => {}
            Some(place) => self.store(place, value, at),
            None => argument
                .value
                .flattened()
                .writes
                .feed(self.blamed(value.facts, at)),
        }
    }
}

fn hand(callee: Callee, index: usize, argument: &Argument<'_>) -> Handed {
    let (facts, grip, is_value) = (
        argument.value.all(),
        argument.grip(),
        argument.place.is_none(),
    );
    let owners = facts.map(move |fact| match fact.grip.max(grip) {
        _ if !fact.is_secret() => (fact, NEVER),
        Owned if is_value => (fact, ALWAYS),
        grip => (fact.with(Owned), callee.can_move(index, grip)),
    });
    let copy = move |fact: Fact| match fact.is_content() {
        true => (
            Fact::new(fact.item, Owned).blaming(fact.blame),
            callee.copies(index),
        ),
        false => (fact, NEVER),
    };
    Handed {
        owners,
        copies: facts.map(copy),
    }
}

fn without_content(facts: Facts, when: impl Fn() -> Condition + 'static) -> Facts {
    facts.limit(|fact| fact.is_content() && fact.is_owner(), move || !when())
}

fn retire_fields(
    value: &mut Value,
    path: &mut Vec<Key>,
    is_retired: &impl Fn(&[Key]) -> Condition,
) {
    for (key, field) in &mut value.fields {
        path.push(key.clone());
        let when = is_retired(path);
        field.each_part(&mut |part| part.facts = without_content(part.facts, move || when));
        retire_fields(field, path, is_retired);
        path.pop();
    }
}
