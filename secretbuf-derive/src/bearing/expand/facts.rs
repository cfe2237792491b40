//! The list of fields, from which the type's facts are computed.
//!
//! For `struct Keys { id: u8, key: SecretBuf }`, with `__secretbuf::` left out:
//!
//! ```text
//! impl<D: Depth> FieldList<D> for Keys {
//!     const FIELDS: &'static [Field] = &[
//!         unmarked::<D, _, _>("id", Quick::<u8, _>::ASK.begin().classify()),
//!         unmarked::<D, _, _>("key", Quick::<SecretBuf, _>::ASK.begin().classify()),
//!     ];
//! }
//! ```

use super::super::attributes::FieldOption;
use super::super::model::Field;
use super::{Target, classified, generic_call_at, tree};
use crate::tokens;
use proc_macro2::{TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::GenericParam;
use syn::ext::IdentExt as _;

impl Target<'_> {
    pub(super) fn field_list(&self) -> TokenStream {
        let Self {
            model,
            ty,
            parameters,
            predicates,
            ..
        } = self;
        let style = match (&model.options.on_drop, &model.options.unordered) {
            (Some(_), _) => Some(quote!(Hooked)),
            (None, Some(_)) => Some(quote!(Native)),
            (None, None) => None,
        };
        let style = style.into_iter();
        let fields = self.entries();
        // Contracts ask for these. A variant's fields cannot be named in an expression.
        let is_marked =
            |it: &&Field<'_>| !model.is_enum && matches!(it.option, Some(FieldOption::Plain));
        let plain_marks = model.fields().filter(is_marked).map(|field| {
            let hash = tokens::hash(&field.label());
            let header = self.impl_of(quote!(__secretbuf::HasPlainField<#hash>));
            quote!(#[doc(hidden)] #header)
        });
        let early_checks = self.is_generic().then(|| self.early_checks());
        quote! {
            #[doc(hidden)]
            impl<#parameters __Depth: __secretbuf::Depth> __secretbuf::FieldList<__Depth> for #ty
            where #predicates
            {
                const FIELDS: &'static [__secretbuf::Field] = #fields;
                #(const STYLE: __secretbuf::DropStyle = __secretbuf::DropStyle::#style;)*
            }

            #(#plain_marks {})*
            #early_checks
        }
    }

    /// The slice of `Field`s, in the order of their indices.
    fn entries(&self) -> TokenStream {
        let mut entries = TokenStream::new();
        for variant in &self.model.variants {
            let name = variant.name.map(|name| name.unraw().to_string());
            let in_variant = name.map(|name| quote!(.in_variant(#name)));
            for field in &variant.fields {
                let entry = self.new_entry(field, &quote!(__Depth));
                entries.extend(quote!(#entry #in_variant,));
            }
        }
        // `&[..]` would be promoted to a constant of its own, whose errors lose their field's span.
        let check = self.require_secret().into_iter();
        quote!(&{ #(#check;)* let __secretbuf_fields = [#entries]; __secretbuf_fields })
    }

    fn new_entry(&self, field: &Field<'_>, depth: &TokenStream) -> TokenStream {
        let (ty, label, class) = (field.ty, field.label(), classified(field));
        let (function, destructor) = match field.option {
            None => ("unmarked", None),
            Some(FieldOption::Plain) => ("plain", None),
            Some(FieldOption::Collection) => ("collection", None),
            Some(FieldOption::Zeroize { before_drop }) => (
                match self.model.options.unordered {
                    Some(_) => "foreign_in_unordered",
                    None => "foreign",
                },
                Some(match before_drop {
                    true => quote!(__secretbuf::Destructor::NeedsNoKey),
                    false => quote!(__secretbuf::DropProbe::<#ty, _>::start().destructor()),
                }),
            ),
        };
        let generics = quote!(#depth, _, _);
        generic_call_at(ty, function, generics, quote!(#label, #class, #destructor))
    }

    /// The check that a generic type has a secret, unless an attribute says so.
    fn require_secret(&self) -> Option<TokenStream> {
        let is_marked_secret =
            |field: &Field<'_>| !matches!(field.option, None | Some(FieldOption::Plain));
        if !self.is_generic() || self.model.fields().any(is_marked_secret) {
            return None;
        }
        let unmarked = self.model.fields().filter(|field| field.option.is_none());
        let classes: Vec<_> = unmarked.map(classified).collect();
        let classes = tree(&classes).unwrap_or(quote!(__secretbuf::Quick::<(), _>::ASK.begin()));
        let (name, generics) = (self.model.name, quote!(Self, _));
        Some(generic_call_at(name, "require_secret", generics, classes))
    }

    /// Whether the type has a type or const parameter, for which its facts must wait.
    pub(super) fn is_generic(&self) -> bool {
        let is_lifetime = |parameter| matches!(parameter, &GenericParam::Lifetime(_));
        !self.model.generics.params.iter().all(is_lifetime)
    }

    /// The type's custody. Naming it makes `cargo check` evaluate the facts, and report their mistakes.
    pub(super) fn custody(&self) -> TokenStream {
        if self.is_generic() {
            return quote!(Loose);
        }
        let name = self.model.name;
        let lifetimes = self.model.generics.params.iter().map(|_| quote!('_));
        let generics = quote!(#name<#(#lifetimes),*>);
        let code = generic_call_at(name, "custody_of", generics, TokenStream::new());
        quote!(Coded<{ #code }>)
    }

    /// The facts of a generic type wait for its arguments, but some of its fields' need not.
    fn early_checks(&self) -> TokenStream {
        let checks = self
            .model
            .fields()
            .filter(|field| !self.may_be_generic(field))
            .map(|field| self.new_entry(field, &quote!(__secretbuf::Full)));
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
