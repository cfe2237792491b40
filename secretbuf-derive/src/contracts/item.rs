//! Applies `#[ownership]` to a function or to each method of an impl block.

use super::attribute::{Attribute, Clause, Word};
use super::guard::Guard;
use super::publish::Summary;
use super::signature::{self, Body, Function, Passing};
use super::{answers, checks, desugar, flow, shadow};
use crate::errors::Errors;
use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote};
use syn::{ImplItem, ItemImpl, Meta};

/// Where a function stands.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Place {
    Free,
    Method,
    /// In a trait impl that declares no summary for it, so nothing may be added beside it.
    Alone,
}

pub(crate) fn ownership(arguments: TokenStream, item: TokenStream) -> TokenStream {
    let mut errors = Errors::default();
    let attribute = syn::parse2(arguments).unwrap_or_else(|error| {
        errors.push(error);
        Attribute::default()
    });
    let mut output = if let Ok(function) = syn::parse2::<Function>(item.clone()) {
        expand_function(attribute, function, &mut errors)
    } else if let Ok(block) = syn::parse2::<ItemImpl>(item.clone()) {
        expand_block(&attribute, block)
    } else {
        // A syntax error is the compiler's to report.
        if syn::parse2::<syn::Item>(item.clone()).is_ok() {
            let message = "SB0929: `#[ownership]` goes on a function, a method or an impl block";
            errors.push(syn::Error::new(proc_macro2::Span::call_site(), message));
        }
        item
    };
    output.extend(errors.into_compile_errors());
    output
}

/// Hands the attribute down to each method, where the compiler has resolved any `cfg_attr`.
fn expand_block(attribute: &Attribute, mut block: ItemImpl) -> TokenStream {
    let (clauses, crate_path) = (
        &attribute.clauses,
        attribute.crate_path.clone().unwrap_or_default(),
    );
    let place = if block.trait_.is_some() {
        quote!(__of_trait_impl)
    } else {
        quote!(associated)
    };
    let handed: syn::Attribute = syn::parse_quote!(#[#crate_path::ownership::ownership(#(#clauses,)* #place, crate = #crate_path)]);
    for item in &mut block.items {
        if let ImplItem::Fn(method) = item {
            method.attrs.insert(0, handed.clone());
        }
    }
    block.into_token_stream()
}

fn expand_function(
    mut attribute: Attribute,
    mut function: Function,
    errors: &mut Errors,
) -> TokenStream {
    let has_own = absorb(&mut attribute, &mut function.attrs, errors);
    attribute
        .clauses
        .retain(|clause| fits(clause, &function.sig, errors));
    let place = match attribute.has(Word::OfTraitImpl) {
        true if has_own && !attribute.has(Word::Unpublished) => Place::Method,
        true => Place::Alone,
        false if attribute.has(Word::Associated) => Place::Method,
        false if !function.names_self() => Place::Free,
        false if attribute.has(Word::Unpublished) => Place::Alone,
        false => Place::Method,
    };

    let checked = (function.body.as_ref())
        .map(|body| check(&attribute, &function, body, place, errors))
        .unwrap_or_default();
    let summary = Summary::new(&attribute, &function, checked.captured);
    let published = match place {
        _ if attribute.has(Word::Unpublished) => TokenStream::new(),
        Place::Alone => TokenStream::new(),
        Place::Method => summary.of_method(),
        Place::Free => summary.of_free_function(),
    };

    let Function {
        attrs,
        vis,
        sig,
        body,
    } = &function;
    let mut output = quote!(#(#attrs)* #vis #sig);
    match body {
        None => output.extend(quote!(;)),
        Some(Body { inner_attrs, block }) => block.brace_token.surround(&mut output, |inside| {
            let (first, stmts) = (&checked.inside, &block.stmts);
            inside.extend(quote!(#(#inner_attrs)* #first #(#stmts)*));
        }),
    }
    output.extend([checked.beside, published]);
    output
}

/// Takes further `#[ownership]` attributes out of `attrs`. Returns whether there was one.
fn absorb(attribute: &mut Attribute, attrs: &mut Vec<syn::Attribute>, errors: &mut Errors) -> bool {
    let count = attrs.len();
    attrs.retain(|attr| {
        if attr
            .path()
            .segments
            .last()
            .is_none_or(|it| it.ident != "ownership")
        {
            return true;
        }
        if !matches!(attr.meta, Meta::Path(_)) {
            match attr.parse_args::<Attribute>() {
                Ok(more) => more
                    .clauses
                    .into_iter()
                    .for_each(|clause| attribute.add(clause)),
                Err(error) => errors.push(error),
            }
        }
        false
    });
    attrs.len() < count
}

/// Whether a contract can be said of the parameter that it names.
fn fits(clause: &Clause, sig: &syn::Signature, errors: &mut Errors) -> bool {
    let Some(value) = clause.value.as_ref().filter(|_| clause.word.is_contract()) else {
        return true;
    };
    let (name, parameters) = (&value.root, signature::parameters(sig));
    let passing = parameters
        .iter()
        .find(|it| it.is_named(name))
        .map(|it| it.passing);
    let mistake = match (clause.word, passing) {
        (_, None) => format!("`{}` has no parameter `{name}`", sig.ident),
        (Word::Forwards, Some(Passing::Shared | Passing::Unique)) => {
            format!("`forwards` needs an owner, and `{name}` is a reference; take it by value")
        }
        (Word::Retires, Some(Passing::Shared)) => {
            format!("nothing can be wiped through `&`; take `{name}` by value or by `&mut`")
        }
        (Word::Keeps, Some(Passing::Shared | Passing::Value)) => {
            format!("`keeps` is for a `&mut` parameter, and `{name}` is not one")
        }
        _ => return true,
    };
    errors.at(value, format!("SB0929: {mistake}"));
    false
}

#[derive(Default)]
struct Checked {
    /// The first statement of the body.
    inside: TokenStream,
    /// An item after the function.
    beside: TokenStream,
    captured: Vec<String>,
}

fn check(
    attribute: &Attribute,
    function: &Function,
    body: &Body,
    place: Place,
    errors: &mut Errors,
) -> Checked {
    let (sig, mut copy) = (&function.sig, body.block.clone());
    let earlier_errors = errors.len();
    desugar::desugar(&mut copy, errors);
    if errors.len() > earlier_errors {
        return Checked::default();
    }
    let analysed = flow::analyse(attribute, sig, &copy);
    let found =
        analysed.map(|(events, sites)| (checks::findings(attribute, sig, &events), events, sites));
    let Some((findings, events, sites)) = found.filter(|_| !Guard::overflowed()) else {
        errors.at(
            &sig.ident,
            "SB0928: this function is too tangled for `#[ownership]` to follow; split it",
        );
        return Checked::default();
    };
    let mut checked = Checked {
        captured: events.captured,
        ..Checked::default()
    };
    if findings.is_empty() {
        return checked;
    }

    // A second copy of a closure would be a second type for the one `impl Trait`.
    let needs_own_function = signature::has_word(&sig.output, "impl");
    if !needs_own_function {
        copy.stmts.iter_mut().for_each(shadow::drop_item);
    }
    let answers = answers::answers(&sites, &findings);
    let shadow = shadow::shadow(&attribute.support_path(), sig, &mut copy, &sites, &answers);
    // No wider, since a crate that forbids one lint of a group cannot allow the group.
    let quiet = quote! {
        #[allow(warnings, static_mut_refs, unreachable_code, unused_assignments, unused_braces, unused_parens)]
        #[allow(unused_mut, unused_variables, clippy::redundant_field_names)]
    };
    if !needs_own_function {
        checked.inside = quote!(#quiet if false { #shadow });
    } else if place == Place::Alone {
        errors.at(&sig.output, "SB0928: `#[ownership]` cannot follow a trait impl's method that returns `impl Trait`; move its body to an inherent method");
    } else {
        let mut sig = sig.clone();
        sig.ident = format_ident!("__shadow_of_{}", sig.ident);
        checked.beside = quote!(#quiet #[doc(hidden)] #sig { #shadow loop {} });
    }
    checked
}
