//! Applies the attribute of an impl block to each method.
//!
//! A method with a `cfg` or a `cfg_attr` gets a copy of the attribute, so that the compiler resolves
//! those first.

use super::attribute::Attribute;
use super::function::{Function, after_inner_attrs, is_group, is_mark, unwrapped};
use super::{item, options};
use crate::errors::Errors;
use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};
use quote::quote;
use std::collections::BTreeSet;
use syn::ItemImpl;

/// `None` if the tokens are no impl block.
pub(super) fn expand(
    attribute: &Attribute,
    tokens: TokenStream,
    errors: &mut Errors,
) -> Option<TokenStream> {
    let mut head = unwrapped(tokens.into_iter().collect());
    let TokenTree::Group(body) = head.pop()? else {
        return None;
    };
    let empty: ItemImpl = syn::parse2(quote!(#(#head)* {})).ok()?;
    let place = if empty.trait_.is_some() {
        quote!(__of_trait_impl)
    } else {
        quote!(__of_impl)
    };
    let placed: Attribute = syn::parse2(place.clone()).ok()?;

    let tokens: Vec<TokenTree> = body.stream().into_iter().collect();
    let (inner_attrs, items) = tokens.split_at(after_inner_attrs(&tokens));
    let (mut inside, mut all) = (quote!(#(#inner_attrs)*), BTreeSet::new());
    for item in items.split_inclusive(ends_item) {
        let item_tokens = || TokenStream::from_iter(item.iter().cloned());
        if !starts_function(&unwrapped(item.to_vec())) {
            inside.extend(item_tokens());
            continue;
        }
        let (mut own, function) = (attribute.clone(), Function::of(item_tokens()));
        if attribute.clauses.iter().any(options::names_variable) {
            let names = function
                .as_ref()
                .map(options::bound_names)
                .unwrap_or_default();
            own.clauses
                .retain(|it| !options::names_variable(it) || options::is_bound(it, &names));
            all.extend(names);
        }
        match function.filter(|it| !it.is_conditional()) {
            Some(function) => {
                own.clauses.extend(placed.clauses.clone());
                inside.extend(item::expand(own, function, errors));
            }
            None => inside.extend([own.repeated(&place), item_tokens()]),
        }
    }
    options::check_variables(attribute, &all, errors);
    let mut group = Group::new(Delimiter::Brace, inside);
    group.set_span(body.span());
    Some(quote!(#(#head)* #group))
}

/// Braces inside an item split it too, which does no harm: only its start is looked for.
fn ends_item(token: &TokenTree) -> bool {
    unwrapped(vec![token.clone()])
        .last()
        .is_some_and(|last| is_group(last, Delimiter::Brace) || is_mark(Some(last), ';'))
}

fn starts_function(tokens: &[TokenTree]) -> bool {
    let is_name = |token: &TokenTree| {
        matches!(token, TokenTree::Ident(_)) || is_group(token, Delimiter::None)
    };
    tokens
        .windows(2)
        .any(|pair| matches!(&pair[0], TokenTree::Ident(word) if word == "fn") && is_name(&pair[1]))
}
