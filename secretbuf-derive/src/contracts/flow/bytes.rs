//! Follows bytes that have left a secret, such as those that `with_secret` lends.
//!
//! Indexing, operators and std's functions copy them. Any other function uses them up: what it
//! returns is taken to be computed from them, as a MAC or a signature is.

use super::*;

pub fn bytes_in(value: &Value) -> Facts {
    value.all().only(Fact::is_bytes)
}

/// The retired bytes among `facts`, once they are in a secret.
pub fn as_content(facts: Facts) -> Facts {
    facts
        .only(|fact| fact.is_bytes() && matches!(fact.item, Content(_)))
        .with(Owned)
}

/// The facts that `no_declassify` follows.
pub fn lent(facts: Facts) -> Facts {
    facts.only(|fact| matches!(fact.item, Lent(_)))
}

impl<'a> Flow<'a> {
    /// Follows a closure that `call` lends a secret's bytes to. It has been `given` any secrets in that.
    pub(super) fn run_with_bytes(
        &mut self,
        call: Call<'a, '_>,
        closure: &'a Expr,
        arguments: &[Argument<'a>],
        given: Value,
        once: Condition,
        result: &mut Value,
    ) -> (Value, Facts) {
        let (callee, item, writes) = (call.callee, Lent(self.roots.len()), Facts::open());
        let mut bytes = self.needs.owns(item, || ALWAYS).with(Bytes);
        match arguments
            .first()
            .filter(|it| it.body.is_none() && !names::is_initializer(call.name))
        {
            Some(lender) => {
                let written = as_content(writes).when(move || callee.does(0, Writes));
                self.store_behind(lender, &Value::of(written, NONE), call.at);
                let later = lender
                    .place
                    .as_ref()
                    .map_or(NONE, |it| self.contents(it).all());
                bytes |= (lender.value.all() | later)
                    .only(Fact::is_content)
                    .with(Bytes);
            }
            None => result.facts |= as_content(writes),
        }
        // Only a secret that holds other secrets passes on more than its bytes.
        let first = if let Expr::Closure(it) = closure {
            it.inputs.first()
        } else {
            None
        };
        let site = match first {
            Some(syn::Pat::Ident(name)) => self.type_of(name),
            _ => Site::CARRIER,
        };
        let passes = move |it: Fact| {
            Condition::known(!it.is_bytes()).and_then(|| callee.does(0, Passes) & site.is(Reaches))
        };
        given.writes.feed(writes.each_if(passes));
        let given = Value::of(given.facts.each_if(passes) | bytes, writes);
        let (returned, captured) = self.run(closure, |_| given.clone(), once);

        if self.needs.no_declassify {
            let left = self
                .state
                .roots
                .values()
                .fold(returned.all(), |all, it| all | it.all());
            self.report(
                Problem::Fixed("CopiedOut"),
                call.at,
                left.only(move |it| it.item == item),
            );
        }
        (
            returned.edited(|facts| facts.only(move |fact| fact.item != item)),
            captured,
        )
    }

    /// What `expose_secret` and its kin may return of their receiver.
    pub(super) fn exposed(&mut self, callee: Callee, receiver: &Argument<'a>) -> Value {
        let Some(place) = receiver.place.as_ref().filter(|_| receiver.is_receiver) else {
            return Value::default();
        };
        let (exposes, writes) = (move || callee.does(0, Exposes), Facts::open());
        let written = as_content(writes).when(move || exposes() & callee.does(0, Writes));
        self.store_behind(receiver, &Value::of(written, NONE), &self.sig.ident);
        Value::of(
            self.contents(place)
                .all()
                .only(Fact::is_content)
                .with(Bytes)
                .when(exposes),
            writes,
        )
    }

    /// Moves the bytes among a call's arguments to where the callee may copy them.
    pub(super) fn move_bytes(
        &mut self,
        call: Call<'a, '_>,
        arguments: &[Argument<'a>],
        result: &mut Value,
    ) {
        let (callee, site, is_std) = (call.callee, call.result, call.is_std());
        let is_alone = Condition::known(arguments.len() == 1);
        for (from, argument) in arguments.iter().enumerate() {
            let (needs, bytes) = (self.needs, bytes_in(&argument.value));
            let is_counted = argument.is_receiver && names::is_counter(call.name);
            if is_counted || !needs.no_declassify && !needs.retires {
                continue;
            }
            let is_conversion = Condition::known(from == 0 && names::is_conversion(call.name));
            result.facts |= bytes.when(move || {
                // An accessor such as `as_bytes` computes nothing.
                let is_viewed = is_alone.and_then(|| site.is(IsView));
                let is_copied = is_std() & site.is(HoldsBytes) | is_conversion;
                is_copied & !site.is(IsSecret) | is_viewed | callee.does(from, Forwards)
            });
            result.facts |= as_content(bytes)
                .when(move || (is_std() | callee.is(IsKit) | is_conversion) & site.is(IsSecret));

            if names::is_writer(call.name) {
                self.report(
                    Problem::Fixed("Formatted"),
                    call.at,
                    lent(bytes).when(move || !callee.is(IsKit)),
                );
            } else if names::is_sender(call.name) && !argument.is_receiver {
                self.report(
                    Problem::Fixed("Formatted"),
                    call.at,
                    lent(bytes).when(is_std),
                );
            }
            for (to, other) in arguments.iter().enumerate().filter(|it| it.0 != from) {
                let (site, is_place) = (other.site, Condition::known(other.place.is_some()));
                let is_output =
                    move || (is_place | site.is(IsView) | site.is(Reaches)) & !site.is(IsShared);
                // An iterator that is zipped with the bytes is not written by that.
                let copied = bytes.when(move || is_std() & !callee.does(to, Moves) & is_output());
                let content =
                    as_content(bytes).when(move || callee.is(IsKit) & callee.does(to, Writes));
                self.store_behind(other, &Value::of(copied | content, NONE), call.at);
            }
        }
    }

    /// Asks whether `expr`, in which a value of the type `from` is used, coerces a secret to bytes.
    pub(super) fn check_coerced(&mut self, expr: &'a Expr, from: Site) {
        // To ask for a call's own type takes its expected type away, which its arguments may need.
        let can_ask = match ungrouped(expr) {
            Expr::MethodCall(call) => call.args.iter().all(|it| self.needs_no_hint(it)),
            Expr::Call(call) => {
                calls::is_free(call) && call.args.iter().all(|it| self.needs_no_hint(it))
            }
            other => is_place(other) || matches!(other, Expr::Try(_) | Expr::Reference(_)),
        };
        if can_ask {
            self.check_coercion(expr, from, |flow| {
                flow.found.sites.at(expr, Aspect::Coerced)
            });
        }
    }

    /// Whether an argument is one that is seldom coerced to suit the call's result.
    fn needs_no_hint(&mut self, argument: &Expr) -> bool {
        match ungrouped(argument) {
            Expr::Reference(it) => is_place(&it.expr),
            Expr::Path(_) => self.local(argument, false).is_some(),
            Expr::Lit(it) => !matches!(it.lit, syn::Lit::ByteStr(_)),
            other => is_place(other),
        }
    }

    pub(super) fn check_coercion(
        &mut self,
        at: &'a Expr,
        from: Site,
        to: impl FnOnce(&mut Self) -> Site,
    ) {
        if self.needs.no_declassify && from.is_asked() {
            let coerces = Condition::ask(Question::Coerces(from, to(self)));
            self.report_if("Coerced", at, coerces);
        }
    }
}
