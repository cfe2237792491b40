//! The state in which a function starts.

use super::Flow;
use super::events::{Cause, Input};
use super::places::key_of;
use super::state::Target;
use super::value::{Fact, Identity, Origin, Root, Value, Via};
use crate::contracts::attribute::Word;
use crate::contracts::guard::Guard;
use crate::contracts::questions::{Site, Subject, TypeFact};
use crate::contracts::signature::{self, Parameter, Passing};
use proc_macro2::TokenStream;
use quote::{ToTokens as _, quote};
use syn::{FnArg, Member, ReturnType, Signature, Type};

impl<'a> Flow<'a> {
    pub(super) fn enter(&mut self, sig: &'a Signature) {
        if let ReturnType::Type(_, ty) = &sig.output {
            let can_be_named = !matches!(**ty, Type::Never(_)) && !signature::has_word(ty, "impl");
            self.events.result = can_be_named.then(|| self.sites.add(Subject::Input(tie_to(ty))));
        }
        for (index, parameter) in signature::parameters(sig).iter().enumerate() {
            let value = self.parameter(index, parameter);
            let root = self.new_root(parameter.name.as_ref());
            self.variables.push(root);
            self.state.set(root, value);
            if let (None, FnArg::Typed(typed)) = (&parameter.name, parameter.input) {
                self.bind(&typed.pat, vec![Target::of(root)]);
            }
        }
    }

    fn parameter(&mut self, index: usize, parameter: &Parameter<'a>) -> Value {
        let name = parameter.name.as_ref();
        let named = |word| name.is_some_and(|name| self.attribute.names(word, name, &[]));
        let is_in_a_contract = |name: &syn::Ident| {
            let mut values = self
                .attribute
                .contracts()
                .filter_map(|it| it.value.as_ref());
            values.any(|value| value.root == *name)
        };
        let is_plain = named(Word::Plain) || parameter.target.is_some_and(signature::is_built_in);
        if is_plain && !name.is_some_and(is_in_a_contract) {
            return Value::plain();
        }
        let behind = (parameter.passing != Passing::Value).then(|| self.new_root(None));
        let (mut value, site) = self.input(index, parameter, &[], behind);

        // Each field that a contract names is an origin of its own, and so is each on the way to it.
        let values = self
            .attribute
            .contracts()
            .filter_map(|it| it.value.as_ref());
        let paths = values.filter(|path| parameter.is_named(&path.root));
        let mut paths: Vec<&[Member]> = paths
            .flat_map(|path| (1..=path.members.len()).map(|len| &path.members[..len]))
            .collect();
        paths.sort_by_key(|members| members.len());
        for (at, members) in paths.iter().enumerate() {
            if !paths[..at].contains(members) {
                let keys = members.iter().map(key_of);
                *keys.fold(&mut value, |value, key| value.field_mut(&key)) =
                    self.input(index, parameter, members, behind).0;
            }
        }

        let Some(behind) = behind else {
            if let Some(name) = name {
                let via = self.via(parameter.input, Cause::Binding);
                self.events.owners.insert(via, (name.clone(), site));
            }
            return value;
        };
        if name.is_some_and(|name| name == "self") {
            // Its type may keep `sync` secrets without the derive.
            value.add(Fact::Secret, Via::NONE, site.matters());
        }
        self.state.set(behind, value);
        let pointer = Target::of(behind).pointer(parameter.passing == Passing::Unique, site);
        Value::of(pointer, Via::NONE, site.matters())
    }

    fn input(
        &mut self,
        index: usize,
        parameter: &Parameter<'a>,
        members: &[Member],
        behind: Option<Root>,
    ) -> (Value, Site) {
        let star = (behind.is_some() && members.is_empty()).then(|| quote!(*));
        let tie = match (&parameter.name, parameter.target) {
            (Some(name), _) => quote!(__own::at(__slot, &#star #name #(.#members)*)),
            (None, Some(ty)) if !signature::has_word(ty, "impl") => tie_to(ty),
            (None, _) => quote!(__own::at::<dyn ::core::any::Any>(__slot, __own::never())),
        };
        let site = self.sites.add(Subject::Input(tie));
        let origin = Origin(self.events.inputs.len());
        let fields = members
            .iter()
            .map(|member| format!(".{}", member.to_token_stream()));
        let via = self.via(parameter.input, Cause::Binding);
        self.events.inputs.push(Input {
            via,
            parameter: index,
            members: members.to_vec(),
            label: parameter.label() + &fields.collect::<String>(),
            site,
            behind,
        });

        let mut value = Value::of(Fact::Is(Identity::Input(origin)), Via::NONE, Guard::ALWAYS);
        value.add(Fact::Owns(origin), Via::NONE, site.matters());
        value.add(
            Fact::Secret,
            Via::NONE,
            site.is(TypeFact::Secret) | site.is(TypeFact::Unproven),
        );
        value.add(Fact::View, Via::NONE, site.is(TypeFact::Sees));
        value.add(Fact::Loose, Via::NONE, site.is(TypeFact::Loose));
        (value, site)
    }
}

fn tie_to(ty: &Type) -> TokenStream {
    quote!(__own::at::<#ty>(__slot, __own::never()))
}
