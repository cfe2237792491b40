//! `assert_ownership!`.

use super::explain::spelling;
use crate::crate_path::CratePath;
use proc_macro2::{Ident, TokenStream};
use quote::{quote, quote_spanned};
use syn::parse::{Parse, ParseStream, Parser as _};
use syn::punctuated::Punctuated;
use syn::spanned::Spanned as _;
use syn::{Member, Path, Token, Type};

const CLASSES: [(&str, &str); 4] = [
    ("copy", "Copy"),
    ("owned", "Owned"),
    ("secret", "Secret"),
    ("view", "View"),
];

struct Claim {
    is_denied: bool,
    name: Path,
    /// The fields in `drops(..)`.
    fields: Option<Vec<String>>,
}

impl Parse for Claim {
    fn parse(input: ParseStream<'_>) -> syn::Result<Self> {
        let is_denied = input.parse::<Option<Token![!]>>()?.is_some();
        let name: Path = input.parse()?;
        let mut fields = None;
        if name.is_ident("drops") {
            let inside;
            syn::parenthesized!(inside in input);
            let names = inside.parse_terminated(field_name, Token![,])?;
            fields = Some(names.into_iter().collect());
        }
        Ok(Self {
            is_denied,
            name,
            fields,
        })
    }
}

/// `field`, `0` or `Variant.field`.
fn field_name(input: ParseStream<'_>) -> syn::Result<String> {
    let members = Punctuated::<Member, Token![.]>::parse_separated_nonempty(input)?;
    let names = members
        .iter()
        .map(|member| spelling(member).replace("r#", ""));
    Ok(names.collect::<Vec<_>>().join("."))
}

pub(crate) fn assert_ownership(input: TokenStream) -> syn::Result<TokenStream> {
    let parser = |input: ParseStream<'_>| {
        let (crate_path, ty) = (CratePath::parse_leading(input)?, input.parse::<Type>()?);
        input.parse::<Token![:]>()?;
        Ok((
            crate_path,
            ty,
            input.parse_terminated(Claim::parse, Token![,])?,
        ))
    };
    let (crate_path, ty, claims) = parser.parse2(input)?;
    let checks = claims
        .iter()
        .map(|claim| check(claim, &ty))
        .collect::<syn::Result<Vec<_>>>()?;
    Ok(quote! {
        const _: () = {
            #[allow(unused_imports)]
            use #crate_path::ownership::__private as __own;
            #(const _: () = #checks;)*
        };
    })
}

fn check(claim: &Claim, ty: &Type) -> syn::Result<TokenStream> {
    let (name, word) = (&claim.name, spelling(&claim.name));
    let class = CLASSES.iter().find(|(it, _)| *it == word);
    let holds = match (&claim.fields, class) {
        (Some(fields), _) => quote!(__own::drops(&__own::facts_of!(#ty), &[#(#fields),*])),
        (_, Some((_, class))) => {
            let class = Ident::new(class, proc_macro2::Span::call_site());
            quote!(::core::matches!(__own::facts_of!(#ty).class(), __own::Class::#class))
        }
        _ if word == "thread_bound" => quote!(__own::facts_of!(#ty).is_thread_bound()),
        _ if word == "collection" => quote!(__own::facts_of!(#ty).holds_collection()),
        _ if !word.contains(char::is_uppercase) => {
            let message = "SB0929: expected `secret`, `owned`, `copy`, `view`, `thread_bound`, `collection`, `drops(..)` or a trait";
            return Err(syn::Error::new_spanned(name, message));
        }
        // An inherent constant comes before a trait's, where its bounds hold.
        _ => quote!({
            struct Ask<__T: ?::core::marker::Sized>(::core::marker::PhantomData<__T>);
            #[allow(dead_code)]
            impl<__T: ?::core::marker::Sized + #name> Ask<__T> { const HOLDS: bool = true; }
            #[allow(dead_code)]
            trait Otherwise { const HOLDS: bool = false; }
            impl<__T: ?::core::marker::Sized> Otherwise for Ask<__T> {}
            Ask::<#ty>::HOLDS
        }),
    };
    let not = if claim.is_denied { "!" } else { "" };
    let fields = claim
        .fields
        .as_ref()
        .map_or_else(String::new, |fields| format!("({})", fields.join(", ")));
    let ty = spelling(ty);
    let message = format!(
        "SB0927: `{ty}: {not}{word}{fields}` does not hold; `explain!({ty})` shows what does"
    );
    let (is_denied, failure) = (
        claim.is_denied,
        quote_spanned!(name.span()=> ::core::panic!("{}", #message)),
    );
    Ok(quote!({ let holds = #holds; if holds == #is_denied { #failure } }))
}
