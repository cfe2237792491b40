//! `#[declare]`: the summaries of `secretbuf`'s own functions. They are trusted, not checked.
//!
//! Each public function of the block makes only new secrets, keeps nothing and lets no bytes out.
//! Its roles follow from its signature. The attribute lists the exceptions:
//!
//! - `name(Role, ..)` gives the roles, also of a trait's method that stands in another block.
//! - `declassifies(name, ..)` names those that let bytes out.

use super::publish::{answer, companion_name, facts, same_named_macro, timed};
use super::signature::{self, Function, Passing};
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote};
use syn::parse::{Parse, ParseStream, Parser as _};
use syn::punctuated::Punctuated;
use syn::{ImplItem, ItemImpl, Token, TypePath, Visibility};

struct Exception {
    name: Ident,
    list: Vec<TypePath>,
}

impl Parse for Exception {
    fn parse(input: ParseStream<'_>) -> syn::Result<Self> {
        let (name, inside);
        name = input.parse()?;
        syn::parenthesized!(inside in input);
        let list = Punctuated::<TypePath, Token![,]>::parse_terminated(&inside)?;
        Ok(Self {
            name,
            list: list.into_iter().collect(),
        })
    }
}

pub(crate) fn declare(arguments: TokenStream, item: TokenStream) -> syn::Result<TokenStream> {
    let exceptions = Punctuated::<Exception, Token![,]>::parse_terminated.parse2(arguments)?;
    let (declassifying, mut exceptions): (Vec<_>, Vec<_>) = exceptions
        .into_iter()
        .partition(|it| it.name == "declassifies");
    let mut declassifying: Vec<TypePath> =
        declassifying.into_iter().flat_map(|it| it.list).collect();

    if let Ok(function) = syn::parse2::<Function>(item.clone()) {
        let ty = summary(&quote!($own), &function, None, true);
        let published = same_named_macro(&function, &ty, &quote!($own::std_function!(explain)));
        return Ok(quote!(#item #published));
    }

    let block: ItemImpl = syn::parse2(item.clone())?;
    let own = quote!(::ownership_lints::functions);
    let mut companions = TokenStream::new();
    let methods = block
        .items
        .iter()
        .filter(|item| matches!(item, ImplItem::Fn(it) if matches!(it.vis, Visibility::Public(_))));
    for method in methods {
        let method: Function = syn::parse2(method.to_token_stream())?;
        let name = &method.sig.ident;
        let listed = exceptions
            .iter()
            .position(|it| it.name == *name)
            .map(|at| exceptions.remove(at));
        let exposes = declassifying
            .iter()
            .position(|it| it.path.is_ident(name))
            .map(|at| declassifying.remove(at));
        let ty = summary(&own, &method, listed.map(|it| it.list), exposes.is_none());
        companions.extend([method.conditions(), companion(name, &ty)]);
    }
    if let Some(unknown) = declassifying.first() {
        return Err(syn::Error::new_spanned(
            unknown,
            "no public method of this block",
        ));
    }
    for Exception { name, list } in &exceptions {
        let ty = timed(&own, false, &facts(&own, true, true, list));
        companions.extend(companion(name, &ty));
    }
    let (ty, (generics, _, bounds)) = (&block.self_ty, block.generics.split_for_impl());
    Ok(quote! {
        #item
        const _: () = {
            #[allow(unused_imports)]
            use #own::{No, Yes};

            impl #generics #ty #bounds { #companions }
        };
    })
}

fn companion(method: &Ident, ty: &TokenStream) -> TokenStream {
    let name = companion_name(method);
    quote!(#[doc(hidden)] pub fn #name(&self) -> #ty { ::ownership_lints::functions::never() })
}

fn summary(
    own: &TokenStream,
    function: &Function,
    listed: Option<Vec<TypePath>>,
    is_discreet: bool,
) -> TokenStream {
    let sig = &function.sig;
    let (parameters, borrows) = (
        signature::parameters(sig),
        answer(own, signature::result_may_borrow(sig)),
    );
    let by_signature = parameters.iter().map(|parameter| match parameter.passing {
        Passing::Shared => quote!(Lent<#borrows>),
        Passing::Unique => quote!(Kept<#borrows>),
        // A source of bytes, such as a path or a reader.
        Passing::Value if signature::has_word(parameter.input, "impl") => {
            quote!(Consumed<#own::No>)
        }
        Passing::Value => quote!(Consumed<#own::Yes>),
    });
    let roles: Vec<TokenStream> = match listed {
        Some(listed) => listed.iter().map(ToTokens::to_token_stream).collect(),
        None => by_signature.collect(),
    };
    if sig
        .inputs
        .last()
        .is_some_and(|last| signature::has_word(last, "FnOnce"))
    {
        let others = &roles[..roles.len() - 1];
        let [seen, unseen] = [
            (true, quote!(Called<#own::Yes>)),
            (false, quote!(Given<#own::Yes>)),
        ]
        .map(|(is_accounted, last)| {
            facts(own, is_accounted, is_discreet, others.iter().chain([&last]))
        });
        return quote!(#own::Calling<#seen, #unseen>);
    }
    timed(
        own,
        sig.asyncness.is_some(),
        &facts(own, true, is_discreet, roles),
    )
}
