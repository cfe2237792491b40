//! The `Ownership` impl: the one place where fields are classified.

use super::super::attributes::FieldOption;
use super::super::model::Field;
use super::{Target, binding, call_at, classified, field_of};
use crate::tokens;
use proc_macro2::{Ident, Literal, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::GenericParam;
use syn::ext::IdentExt as _;

impl Target<'_> {
    pub(super) fn ownership(&self) -> TokenStream {
        let options = &self.model.options;
        let header = self.impl_of(quote!(__secretbuf::Ownership));
        let fields = self.field_list();
        let style = match (&options.on_drop, &options.unordered) {
            (Some(_), _) => quote!(Hooked),
            (None, Some(_)) => quote!(Native),
            (None, None) => quote!(Reverse),
        };
        // A type with a hook keeps the default, which releases nothing: only its `Drop` may.
        let release = options.on_drop.is_none().then(|| {
            let body = self.release_fields();
            quote! {
                #[inline]
                unsafe fn release_secrets(__secretbuf_this: &mut Self) { #body }
            }
        });
        let report = self.match_on(&quote!(__secretbuf_this), |variant| {
            let entries = variant.fields.iter().map(field_of);
            let bindings = variant.fields.iter().map(binding);
            quote!(#(#entries::report(#bindings, __secretbuf_found);)*)
        });
        let (custody, early_checks) = match self.custody() {
            Some(custody) => (custody, None),
            None => (quote!(Loose), Some(self.early_checks())),
        };
        quote! {
            unsafe #header {
                type Kind = __secretbuf::kind::Secret;
                type Custody = __secretbuf::custody::#custody;
                const FACTS: __secretbuf::Facts =
                    __secretbuf::Facts::of_fields(const { &#fields }, __secretbuf::DropStyle::#style);

                #release

                fn each_live_field(__secretbuf_this: &Self, __secretbuf_found: __secretbuf::Found<'_>) {
                    unsafe { #report }
                }
            }

            #early_checks
        }
    }

    /// The array of `Field`s, in the order of their indices.
    fn field_list(&self) -> TokenStream {
        let count = Literal::usize_unsuffixed(self.model.field_count());
        let mut steps = vec![quote!(__secretbuf::Fields::<Self, #count, _>::NONE)];
        for variant in &self.model.variants {
            if let Some(name) = variant.name {
                let name = name.unraw().to_string();
                steps.push(quote!(__secretbuf_fields.variant(#name)));
            }
            steps.extend(variant.fields.iter().map(|field| self.add_field(field)));
        }
        let fields = Ident::new(
            "__secretbuf_fields",
            Span::call_site().located_at(self.model.name.span()),
        );
        let finish = call_at(self.model.name, "finish", fields.into_token_stream());
        quote!({ #(let __secretbuf_fields = #steps;)* #finish })
    }

    fn add_field(&self, field: &Field<'_>) -> TokenStream {
        let function = match field.option {
            None => "add_field",
            Some(FieldOption::Plain) => "add_plain",
            Some(FieldOption::Collection) => "add_collection",
            Some(FieldOption::Zeroize) if self.model.options.unordered.is_some() => {
                "add_zeroize_unordered"
            }
            Some(FieldOption::Zeroize) => "add_zeroize",
        };
        let (label, class) = (field.label(), classified(field));
        call_at(
            field.ty,
            function,
            quote!(__secretbuf_fields, #label, #class),
        )
    }

    /// The custody of a type with no type or const parameter.
    ///
    /// It makes `cargo check` evaluate the facts, which refuses recursion and a misplaced hook.
    fn custody(&self) -> Option<TokenStream> {
        let (name, parameters) = (self.model.name, &self.model.generics.params);
        let is_lifetime = |parameter| matches!(parameter, &GenericParam::Lifetime(_));
        let lifetimes = parameters.iter().map(|_| quote!('_));
        parameters.iter().all(is_lifetime).then(|| {
            quote!(Coded<{ <#name<#(#lifetimes),*> as __secretbuf::Ownership>::FACTS.custody_code() }>)
        })
    }

    /// The facts of a generic type wait for its arguments, but some of its fields' need not.
    fn early_checks(&self) -> TokenStream {
        let checks = self
            .model
            .fields()
            .filter(|field| field.option.is_none() && !self.may_be_generic(field))
            .map(|field| {
                let class = classified(field);
                call_at(field.ty, "require_in_order", quote!(&#class.facts()))
            });
        quote!(const _: () = { #(#checks;)* };)
    }

    fn may_be_generic(&self, field: &Field<'_>) -> bool {
        let generics = self.model.generics;
        tokens::any(field.ty.to_token_stream(), &|token| match token {
            TokenTree::Ident(word) => {
                word == "Self"
                    || generics.type_params().any(|type_| type_.ident == *word)
                    || generics.const_params().any(|value| value.ident == *word)
            }
            // A lifetime, or a macro that could name a parameter.
            TokenTree::Punct(mark) => matches!(mark.as_char(), '\'' | '!'),
            _ => false,
        })
    }
}
