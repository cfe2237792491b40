//! What may be in the result of a call.

use super::effects::Handed;
use super::*;

impl<'a> Flow<'a> {
    /// Adds to the result what does not come from the arguments.
    pub(super) fn add_new(&mut self, call: Call<'a, '_>, arity: usize, result: &mut Value) {
        let (callee, site, needs) = (call.callee, call.result, self.needs);
        let forwards = move || Condition::any((0..arity).map(|index| callee.does(index, Forwards)));
        let made = needs.made().when(move || !forwards() & !site.is(IsCarrier));
        let shared = needs.owns(Owner(Elsewhere), move || {
            site.is(IsSecret) & site.is_loose()
        });
        let borrowed = needs.owns(Owner(Elsewhere), move || site.is_aliased());
        let borrowed = viewed(borrowed, Unique).when(move || !site.is(IsShared));
        let old = (self.escaped() | shared | borrowed).when(move || callee.is_foreign());
        let leads_out = move || callee.is_foreign() & !site.is(IsShared) & site.may_borrow();
        let outward = self.outward(call.at);
        result.add(&Value::of(made | old, link(outward, leads_out)));
    }

    /// Adds to the result what comes from one argument.
    pub(super) fn give_back(
        &mut self,
        call: Call<'a, '_>,
        index: usize,
        argument: &Argument<'a>,
        handed: &Handed,
        result: &mut Value,
    ) {
        let (callee, site, outcomes) = (call.callee, call.result, argument.outcomes);
        let does = move |effect| callee.does(index, effect);
        let has_fields = !argument.value.fields.is_empty()
            && (argument.body.is_some() || names::may_rebuild(call.name));
        let is_exact = move || Condition::known(has_fields).and_then(|| does(KeepsFields));
        let returns = move || {
            let parts = outcomes.iter().flatten().zip([ReturnsOk, ReturnsErr]);
            let in_part = parts.map(|(site, effect)| does(effect) & site.is(Reaches));
            (does(Returns) | Condition::any(in_part)) & !is_exact()
        };
        let mut lent = self.lend(argument, move || does(LendsMut) & !site.is(IsShared));
        lent.facts = lent
            .facts
            .only(Fact::is_secret)
            .when(move || does(Lends) & site.may_borrow());
        lent.writes = link(lent.writes, move || site.may_borrow());
        lent.facts |= handed.owners.when(returns) | handed.copies;
        if let Some(place) = argument.place.as_ref().filter(|_| self.needs.fresh) {
            // A type that passes as plain may come out of another, with any secret that it hides.
            let inputs = self
                .read(place)
                .all()
                .only(|it| matches!(it.item, Owner(Input(_))) && it.grip == Owned);
            lent.facts |=
                inputs.when(move || does(Returns) & callee.is(IsFresh) & !site.is(Reaches));
        }
        if names::is_way_out(call.name) {
            lent.add(&self.exposed(callee, argument));
        }
        result.add(&lent);

        let is_lost = self.needs.owns(Change, move || !does(Forwards));
        let mut exact = argument.value.clone();
        exact.each_part(&mut |part| part.doubt(is_lost));
        result.whole.extend(exact.wholes());
        if has_fields {
            let grip = argument.grip();
            let moves = move || is_exact() & callee.can_move(index, grip);
            let exact =
                exact.edited(|all| all.only(|it| it.is_owner() || it.is_bytes()).when(moves));
            add_fields(result, &exact, self.needs.owns(Change, move || !is_exact()));
        }
    }
}

/// Adds the facts of `from` to the same fields of `to`.
fn add_fields(to: &mut Value, from: &Value, doubt: Facts) {
    from.fields.keys().for_each(|key| _ = to.field_mut(key));
    for (key, field) in &mut to.fields {
        let theirs = from.stored(key);
        field
            .whole
            .extend(theirs.whole.iter().map(|it| (it.0, it.1 | doubt)));
        add_fields(field, &theirs, doubt);
    }
    to.facts |= from.facts;
}
