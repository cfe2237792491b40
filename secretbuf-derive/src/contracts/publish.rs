//! Writes the summary that callers and `explain!` read. It holds what the function declares.

use super::attribute::{Attribute, Word};
use super::desugar;
use super::signature::{self, Function, Parameter, Passing};
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, format_ident, quote};
use std::sync::atomic::{AtomicUsize, Ordering};
use syn::{ReturnType, Safety, Type, Visibility};

/// A summary has roles for this many parameters.
pub(super) const MAX_ROLES: usize = 12;

/// The hidden method whose return type is the summary of `method`.
pub(super) fn companion_name(method: &Ident) -> Ident {
    format_ident!("__ownership_{}", method, span = Span::call_site())
}

pub(super) fn explainer_name(method: &Ident) -> Ident {
    format_ident!("__explanation_of_{}", method)
}

pub(super) fn answer(own: &TokenStream, yes: bool) -> TokenStream {
    if yes {
        quote!(#own::Yes)
    } else {
        quote!(#own::No)
    }
}

/// The type that holds what a call does as a whole, and each parameter's role.
pub(super) fn facts(
    own: &TokenStream,
    is_accounted: bool,
    is_discreet: bool,
    roles: impl IntoIterator<Item: ToTokens>,
) -> TokenStream {
    let (accounted, discreet, roles) = (
        answer(own, is_accounted),
        answer(own, is_discreet),
        roles.into_iter(),
    );
    quote!(#own::Summary<#own::Call<#accounted, #discreet>, #(#own::role::#roles),*>)
}

/// Those facts, as they hold when the call returns or once it is awaited.
pub(super) fn timed(own: &TokenStream, is_async: bool, facts: &TokenStream) -> TokenStream {
    if is_async {
        quote!(#own::Deferred<#facts>)
    } else {
        quote!(#own::Immediate<#facts>)
    }
}

/// A macro of the function's name, which each `use` of the function brings along.
///
/// `ty` and `explanation` may use `$own`, and the second also `$function`.
pub(super) fn same_named_macro(
    function: &Function,
    ty: &TokenStream,
    explanation: &TokenStream,
) -> TokenStream {
    // Exported macros share one namespace for each crate.
    static COUNT: AtomicUsize = AtomicUsize::new(0);

    let (vis, name) = (&function.vis, &function.sig.ident);
    let unique = format_ident!(
        "__summary_{}_of_{}",
        COUNT.fetch_add(1, Ordering::Relaxed),
        name
    );
    let export = matches!(vis, Visibility::Public(_)).then(|| quote!(#[macro_export]));
    quote! {
        #[doc(hidden)] #[allow(unused_macros, unknown_lints, non_local_definitions)] #export
        macro_rules! #unique {
            (explain $own:ident $function:path) => { #explanation };
            ($own:ident $name:ident $callee:ident) => { $own::never::<#ty>() };
        }
        #[doc(hidden)] #[allow(unused_imports, clippy::pub_use)]
        #vis use #unique as #name;
    }
}

pub(super) struct Summary<'a> {
    attribute: &'a Attribute,
    function: &'a Function,
    /// What a returned closure captures.
    captured: Vec<String>,
}

impl<'a> Summary<'a> {
    pub fn new(
        attribute: &'a Attribute,
        function: &'a Function,
        mut captured: Vec<String>,
    ) -> Self {
        captured.sort();
        captured.dedup();
        Self {
            attribute,
            function,
            captured,
        }
    }

    /// Without a body the companion has none either, so each impl of the trait must declare the same.
    pub fn of_method(&self) -> TokenStream {
        let Function { vis, sig, body, .. } = self.function;
        let (own, name) = (self.attribute.support_path(), &sig.ident);
        let (mut companion, explainer) = (companion_name(name), explainer_name(name));
        companion.set_span(Span::call_site().located_at(name.span()));
        let (ty, explanation) = (
            self.ty(&own),
            self.explanation(&quote!(__own), &quote!(Self::#name)),
        );
        let (inline, body) = match body {
            Some(_) => (quote!(#[inline]), quote!({ #own::never() })),
            None => (quote!(), quote!(;)),
        };
        quote! {
            #[doc(hidden)] #inline
            #vis fn #companion(&self) -> #ty #body

            #[doc(hidden)] #[inline] #[allow(deprecated)]
            #vis fn #explainer() -> #own::Explanation where for<'__any> Self: ::core::marker::Sized {
                use #own as __own;
                #explanation
            }
        }
    }

    pub fn of_free_function(&self) -> TokenStream {
        if desugar::is_std_macro(&self.function.sig.ident) {
            return TokenStream::new();
        }
        let own = quote!($own);
        same_named_macro(
            self.function,
            &self.ty(&own),
            &self.explanation(&own, &quote!($function)),
        )
    }

    fn says(&self, word: Word, parameter: &Parameter<'_>) -> bool {
        parameter
            .name
            .as_ref()
            .is_some_and(|name| self.attribute.names(word, name, &[]))
    }

    fn ty(&self, own: &TokenStream) -> TokenStream {
        let parameters = signature::parameters(&self.function.sig);
        let forwards = parameters
            .iter()
            .any(|parameter| self.says(Word::Forwards, parameter));
        let is_accounted = forwards || self.attribute.has(Word::Fresh);
        let carried = answer(own, !is_accounted);
        let roles = parameters
            .iter()
            .take(MAX_ROLES)
            .map(|parameter| match parameter.passing {
                Passing::Value if self.says(Word::Forwards, parameter) => quote!(Forwarded),
                Passing::Value if self.says(Word::Retires, parameter) => quote!(Consumed<#own::No>),
                Passing::Value => quote!(Given<#carried>),
                Passing::Shared => quote!(Lent<#carried>),
                Passing::Unique if self.says(Word::Keeps, parameter) => quote!(Kept<#carried>),
                Passing::Unique if self.says(Word::Retires, parameter) => quote!(Renewed),
                Passing::Unique => quote!(Unpromised<#carried>),
            });
        let facts = facts(
            own,
            is_accounted,
            self.attribute.has(Word::NoDeclassify),
            roles,
        );
        timed(own, self.function.sig.asyncness.is_some(), &facts)
    }

    /// An expression for the function's tree. The types come from a call that is never made.
    fn explanation(&self, own: &TokenStream, callee: &TokenStream) -> TokenStream {
        let sig = &self.function.sig;
        let parameters = signature::parameters(sig);
        let has_own_types = sig.generics.params.len() > sig.generics.lifetimes().count()
            || sig.generics.where_clause.is_some()
            || signature::has_word(&sig.inputs, "impl");
        let never_returns =
            matches!(&sig.output, ReturnType::Type(_, ty) if matches!(**ty, Type::Never(_)));
        let can_call = !has_own_types && !never_returns && !matches!(sig.safety, Safety::Unsafe(_));
        let types: Vec<Ident> = (0..=parameters.len())
            .map(|index| format_ident!("__type_{index}"))
            .collect();
        let (result, arguments) = types.split_last().expect("the result has a type");
        let wait = sig.asyncness.map(|_| quote!(.await));
        let call = can_call.then(|| {
            quote! {
                #(let #types = #own::Ty::NEW;)*
                let _ = async || { let _ = #own::tie(#result, #callee(#(#own::value(#arguments)),*) #wait); };
            }
        });
        let entry = |name: String, ty: &Ident, passing: &str, promises: Vec<String>| {
            let facts = match can_call {
                true => {
                    quote!(::core::option::Option::Some(#own::thorough(#ty).classify().facts()))
                }
                false => quote!(::core::option::Option::None),
            };
            quote!(#own::Parameter { name: #name, facts: #facts, passing: #passing, promises: &[#(#promises),*] })
        };

        let mut entries = Vec::new();
        for (parameter, ty) in parameters.iter().zip(arguments) {
            let passing = match parameter.passing {
                Passing::Value => "consumed",
                Passing::Shared => "borrowed",
                Passing::Unique => "uniquely borrowed",
            };
            let contracts = self.attribute.contracts();
            let own_contracts = contracts.filter(|it| {
                it.value
                    .as_ref()
                    .is_some_and(|value| parameter.is_named(&value.root))
            });
            entries.push(entry(
                parameter.label(),
                ty,
                passing,
                own_contracts.map(ToString::to_string).collect(),
            ));
        }
        let words = |wanted: [Word; 2]| {
            let contracts = self.attribute.contracts();
            contracts
                .filter(move |it| wanted.contains(&it.word))
                .map(ToString::to_string)
        };
        let promises = words([Word::Fresh, Word::Forwards]).chain(self.captured.iter().cloned());
        entries.push(entry("result".into(), result, "", promises.collect()));
        let (name, whole) = (
            sig.ident.to_string(),
            words([Word::NoDeclassify, Word::NoSecretAcrossAwait]),
        );
        quote!({ #call #own::explain_function(#name, &[#(#entries),*], &[#(#whole),*]) })
    }
}
