//! Writes the outline of a function, which `explain!` reads.

use super::attribute::{Clause, Word};
use super::publish::Summary;
use super::signature::{self, Passing};
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::{FnArg, ReturnType, Safety, Type};

pub(super) fn outline_name(method: &Ident) -> Ident {
    format_ident!("__outline_of_{}", method)
}

impl Summary<'_> {
    /// A hidden function, from its name on. `own` is the path of the support module.
    pub fn outline_of_method(&self, own: &TokenStream) -> TokenStream {
        let (name, types, text) = (outline_name(&self.sig.ident), self.types(), self.outline());
        // The bound lets a trait be used as `dyn`.
        let may_be_in_trait = !self.attribute.has(Word::OfImpl);
        let bound = may_be_in_trait.then(|| quote!(where for<'__any> Self: ::core::marker::Sized));
        quote!(#name(_: &()) -> #own::Outline<#types> #bound { #own::outline(#text) })
    }

    /// An expression, for the macro of the function's name.
    pub fn outline_of_function(&self) -> String {
        let text = self.outline();
        if self.is_generic() || matches!(self.sig.safety, Safety::Unsafe(_)) {
            return format!("$own::outline::<()>({text:?})");
        }
        let names = (0..self.parameters.len()).map(|it| format!("t{it} "));
        let listed: String = names.clone().collect();
        let reversed: String = names.rev().collect();
        let wait = self.sig.asyncness.map_or("", |_| ".await");
        format!("$own::outline_of_call!({text:?}, $function, [{listed}], [{reversed}] {wait})")
    }

    /// The list of types in a method's outline.
    fn types(&self) -> TokenStream {
        if self.is_generic()
            || !self.sig.generics.params.is_empty()
            || signature::has_word(&self.sig.output, "impl")
        {
            return quote!(());
        }
        let result = match &self.sig.output {
            ReturnType::Default => quote!(((), ())),
            ReturnType::Type(_, ty) => quote!((#ty, ())),
        };
        self.parameters.iter().rfold(result, |rest, parameter| {
            match (parameter.input, parameter.target) {
                (FnArg::Typed(syn::PatType { ty, .. }), _) => quote!((#ty, #rest)),
                (_, target) => {
                    let target = target.map_or_else(|| quote!(Self), ToTokens::to_token_stream);
                    let reference = (parameter.passing != Passing::Value).then(|| quote!(&));
                    quote!((#reference #target, #rest))
                }
            }
        })
    }

    /// Whether its types cannot be named from outside.
    fn is_generic(&self) -> bool {
        let generics = &self.sig.generics;
        generics.params.len() > generics.lifetimes().count()
            || generics.where_clause.is_some()
            || signature::has_word(&self.sig.inputs, "impl")
            || matches!(&self.sig.output, ReturnType::Type(_, ty) if matches!(**ty, Type::Never(_)))
    }

    /// The text of an `Outline`.
    fn outline(&self) -> String {
        let words = |wanted: &dyn Fn(&Clause) -> bool| -> String {
            self.attribute
                .contracts()
                .filter(|it| wanted(it))
                .map(|it| format!(";{it}"))
                .collect()
        };
        let mut text = self.sig.ident.to_string()
            + &words(&|it| matches!(it.word, Word::NoDeclassify | Word::NoSecretAcrossAwait));
        for parameter in &self.parameters {
            let passing = match parameter.passing {
                Passing::Value => "consumed",
                Passing::Shared => "borrowed",
                Passing::Unique => "uniquely borrowed",
            };
            let contracts = words(&|it| {
                it.value
                    .as_ref()
                    .is_some_and(|value| parameter.is_named(&value.root))
            });
            text += &format!("\n{};{passing}{contracts}", parameter.label());
        }
        text += &format!(
            "\nresult;{}",
            words(&|it| matches!(it.word, Word::Fresh | Word::Forwards))
        );
        self.captured
            .iter()
            .fold(text, |text, words| text + ";" + words)
    }
}
