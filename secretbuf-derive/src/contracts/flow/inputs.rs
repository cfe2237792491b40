//! The state in which a function starts.

use super::*;
use crate::contracts::attribute::Clause;
use crate::contracts::signature::{self, Parameter, Passing};
use quote::quote;
use syn::{FnArg, ReturnType, Type};

/// A parameter, or what one contract names.
pub struct Input {
    pub label: String,
    /// The contract, and the place where its subject lies at the start.
    contract: Option<(Word, Place)>,
}

impl<'a> Flow<'a> {
    pub(super) fn enter(&mut self) {
        self.state.is_reachable = true;
        self.root(Value::default(), Site::PLAIN);
        if let (ReturnType::Type(_, ty), true) = (&self.sig.output, self.needs.effects) {
            self.result = self.written_type(ty);
        }
        signature::parameters(self.sig)
            .iter()
            .for_each(|it| self.parameter(it));
    }

    fn written_type(&mut self, ty: &Type) -> Site {
        if signature::is_built_in(ty) {
            Site::PLAIN
        } else if signature::has_word(ty, "impl") {
            Site::CARRIER
        } else {
            self.found.sites.written(quote!(__own::Ty::<#ty>::NEW))
        }
    }

    fn parameter(&mut self, parameter: &Parameter<'a>) {
        let (attribute, needs) = (self.attribute, self.needs);
        let names_it = |it: &&Clause| {
            it.value
                .as_ref()
                .is_some_and(|it| parameter.is_named(&it.root))
        };
        let contracts: Vec<&Clause> = attribute.contracts().filter(names_it).collect();
        let declared = match (&parameter.name, parameter.input) {
            (Some(name), _) => self.found.sites.variable(name),
            (None, FnArg::Typed(typed)) => self.written_type(&typed.ty),
            (None, FnArg::Receiver(_)) => unreachable!("a receiver is named `self`"),
        };
        let is_vouched = parameter
            .name
            .as_ref()
            .is_some_and(|it| attribute.names(Word::Plain, it, &[]));
        let is_built_in = parameter.target.is_some_and(signature::is_built_in);
        let site = if is_vouched || is_built_in && contracts.is_empty() {
            Site::PLAIN
        } else {
            declared
        };

        let number = self.inputs.len();
        self.inputs.push(Input {
            label: parameter.label(),
            contract: None,
        });
        let items = [Owner(Input(number)), Live, Access]
            .into_iter()
            .filter(|_| site != Site::PLAIN);
        let facts = items.fold(NONE, |all, item| all | needs.owns(item, || ALWAYS));
        let root = self.root(Value::of(facts, NONE), site);
        let mut place = Place::of(root, site);
        contracts
            .iter()
            .for_each(|clause| self.named(clause, parameter, number, &place));

        if parameter.passing != Passing::Value {
            self.roots[root].is_outside = true;
            place = place.borrowed(parameter.passing == Passing::Unique);
        } else if needs.effects {
            // An alias or a wrapper may hide a reference.
            let behind =
                viewed(facts.only(Fact::is_secret), Unique).when(move || site.is_aliased());
            let outward = self.outward(parameter.input);
            let writes = link(outward, move || site.may_borrow());
            self.state.get_mut(root).add(&Value::of(behind, writes));
        }
        match (&parameter.name, parameter.input) {
            (Some(name), _) => {
                if !place.is_reference {
                    self.check_collection(name, parameter.input, site);
                }
                let binding = self.binding(&place, parameter.is_mutable());
                self.declare(name, binding, parameter.is_mutable(), site, declared);
                // What is passed by value has moved to the variable.
                let contracts = self.inputs[number..]
                    .iter_mut()
                    .filter_map(|it| it.contract.as_mut());
                contracts
                    .filter(|_| !place.is_reference)
                    .for_each(|it| it.1.root = self.roots.len() - 1);
            }
            (None, FnArg::Typed(typed)) => {
                self.variables.extend((!place.is_reference).then_some(root));
                self.bind(&typed.pat, &place);
            }
            (None, FnArg::Receiver(_)) => {}
        }
    }

    /// Marks the part of a parameter that a contract names.
    fn named(
        &mut self,
        clause: &'a Clause,
        parameter: &Parameter<'a>,
        number: usize,
        home: &Place,
    ) {
        let Some(named) = &clause.value else { return };
        let place = Place {
            path: named.members.iter().map(key_of).collect(),
            ..home.clone()
        };
        let (input, is_whole) = (self.inputs.len(), clause.names_whole());
        let contract = Some((clause.word, place.clone()));
        self.inputs.push(Input {
            label: named.to_string(),
            contract,
        });
        // The type around a field may pass as plain.
        let owns = move |item| Fact::new(item, Owned).hidden(!is_whole);
        let part = self.at(&place, |_| {});
        if clause.word == Word::Forwards {
            let rename = move |it: Fact| {
                if it.item == Owner(Input(number)) {
                    owns(Owner(Input(input)))
                } else {
                    it
                }
            };
            part.facts = part.facts.map(move |fact| (rename(fact), ALWAYS));
            part.whole.push((input, NONE));
        } else if clause.word == Word::Retires {
            part.add(&Value::of(
                Facts::one(owns(Content(input)), || ALWAYS),
                NONE,
            ));
            let (is_value, ty) = (parameter.passing == Passing::Value, parameter.target);
            if !is_whole || !ty.is_some_and(|ty| signature::is_generic(ty, self.sig)) {
                let (site, is_borrowed) = match (is_whole, is_value) {
                    (true, true) => (home.site, NEVER),
                    (true, false) => (self.found.sites.written(quote!(__own::of(&*#named))), NEVER),
                    // An alias may hide a reference.
                    (false, _) => (
                        self.found.sites.written(quote!(__own::of(&#named))),
                        Condition::known(is_value) & home.site.is(IsView),
                    ),
                };
                self.report_if(
                    "NotRetirable",
                    named,
                    !site.is(IsSecret) | site.is(IsView) | site.is_loose() | is_borrowed,
                );
                for fact in [IsSecret, Owns, Reaches, IsExclusive, IsView, IsCarrier] {
                    Condition::assume(
                        Question::Type(site, fact),
                        !matches!(fact, IsView | IsCarrier),
                    );
                }
            }
        }
    }

    /// Each input that `word` names, with its number and its place.
    pub(super) fn named_by(&self, word: Word) -> Vec<(usize, Place)> {
        let named = self
            .inputs
            .iter()
            .enumerate()
            .filter_map(|(number, input)| {
                let (_, place) = input.contract.as_ref().filter(|it| it.0 == word)?;
                Some((number, place.clone()))
            });
        named.collect()
    }
}
