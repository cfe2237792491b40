//! `#[declare]`: the summaries of `secretbuf`'s own functions. They are trusted, not checked.
//!
//! The attribute takes no arguments, and reads each public function's summary off its signature.
//! Such a function makes only new secrets and keeps nothing. Where in doubt, it is taken to copy
//! each secret that it is handed into the others, and to let bytes out.
//!
//! On a trait, it writes the fallback companions of the most common method names.

use super::answers::{COMMON_NAMES, lex, no_copy, no_summary};
use super::function::Function;
use super::names::{is_lender, is_way_out};
use super::publish::{Facts, companion_name, passing_name, same_named_macro, with_path};
use super::signature::{self, Parameter, Passing, has_word};
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::{ImplItem, ItemImpl, ReturnType, Signature, Visibility};

const PLAIN_BYTES: [&str; 5] = ["u8", "str", "char", "String", "Vec"];

pub(crate) fn declare(arguments: TokenStream, item: TokenStream) -> syn::Result<TokenStream> {
    if !arguments.is_empty() {
        return Err(syn::Error::new_spanned(
            arguments,
            "the summaries follow from the signatures",
        ));
    }
    if let Some(function) = Function::of(item.clone()) {
        let published = same_named_macro(
            &function,
            &summary(&function.sig, true),
            "$own::std_function!(explain)",
        );
        return Ok(quote!(#item #published));
    }
    if let Ok(syn::ItemTrait { attrs, ident, .. }) = syn::parse2(item.clone()) {
        let methods = COMMON_NAMES
            .split(' ')
            .map(|name| no_summary(name) + &no_copy(name));
        let methods = lex(&methods.collect::<String>());
        return Ok(quote!(#(#attrs)* pub trait #ident { #methods }));
    }
    let block: ItemImpl = syn::parse2(item.clone())?;
    let mut companions = TokenStream::new();
    for item in &block.items {
        if matches!(item, ImplItem::Fn(it) if matches!(it.vis, Visibility::Public(_))) {
            let method = Function::of(item.to_token_stream()).expect("it has been parsed as one");
            let name = lex(&companion_name(&method.sig.ident.to_string()));
            let own = quote!(::ownership_lints::functions);
            let (conditions, ty) = (
                method.conditions(),
                with_path(&summary(&method.sig, false), &own),
            );
            companions.extend(
                quote!(#conditions #[doc(hidden)] pub fn #name(&self) -> #ty { #own::never() }),
            );
        }
    }
    let (ty, (generics, _, bounds)) = (&block.self_ty, block.generics.split_for_impl());
    Ok(quote!(#item impl #generics #ty #bounds { #companions }))
}

/// The parameter's type, with the bounds of the function's type parameters if it is one.
fn spelled(parameter: &Parameter<'_>, sig: &Signature) -> TokenStream {
    let (ty, generics) = (parameter.target, &sig.generics);
    let bounds = generics.where_clause.as_ref();
    match ty.is_some_and(|ty| signature::is_generic(ty, sig) && !has_word(ty, "impl")) {
        true => quote!(#generics #bounds),
        false => ty.to_token_stream(),
    }
}

fn summary(sig: &Signature, is_free: bool) -> String {
    let (name, parameters) = (sig.ident.to_string(), signature::parameters(sig));
    let output = sig.output.to_token_stream();
    let has_any =
        |tokens: &TokenStream, words: &[&str]| words.iter().any(|word| has_word(tokens, word));
    let last = parameters
        .last()
        .map(|it| spelled(it, sig))
        .unwrap_or_default();
    let (takes_closure, takes_future) = (
        has_any(&last, &["FnOnce", "FnMut", "Fn"]),
        has_any(&last, &["Future", "IntoFuture"]),
    );
    let is_lender = is_lender(&name);

    let receiver = parameters
        .first()
        .filter(|_| sig.receiver().is_some())
        .map(|it| it.passing);
    let is_empty_result =
        matches!(sig.output, ReturnType::Default) || output.to_string().contains("()");
    // A method that only reads a secret and returns nothing must be writing it somewhere.
    let writes_out = receiver == Some(Passing::Shared) && is_empty_result;
    let gives_bytes = has_any(&output, &PLAIN_BYTES) || has_word(&sig.inputs, "Write");
    let lends_unseen = takes_closure && !is_lender && !last.to_string().contains("()");
    let declassifies =
        receiver.is_some() && (is_way_out(&name) || writes_out || gives_bytes || lends_unseen);

    let borrows = signature::spells_borrow(&output.to_string());
    let mut roles: Vec<[&str; 4]> = (parameters.iter().enumerate())
        .map(|(index, parameter)| {
            let is_receiver = index == 0 && receiver.is_some();
            let fate = match parameter.passing {
                Passing::Value
                    if is_receiver
                        && name.starts_with("into_")
                        && !has_any(&output, &["Result", "Option"])
                        && !declassifies =>
                {
                    "Forwarded"
                }
                Passing::Value if !is_empty_result => "Returned",
                Passing::Unique if name == "clear" => "Wiped",
                // What is lent may itself hold secrets.
                _ if is_receiver && is_lender && !has_any(&last, &PLAIN_BYTES) => "Passed",
                _ => "Kept",
            };
            let loan = match (borrows, has_any(&output, &PLAIN_BYTES)) {
                (false, _) => "Unlent",
                (true, true) => "Lent",
                (true, false) => "LentMut",
            };
            let bytes = match () {
                () if is_receiver && is_way_out(&name) => "Exposed",
                () if is_receiver && (writes_out || has_word(&sig.inputs, "Write")) => "Sent",
                () if is_lender || is_receiver && is_empty_result && parameters.len() == 1 => {
                    "Uncopied"
                }
                () => "Copied",
            };
            [passing_name(parameter.passing), fate, loan, bytes]
        })
        .collect();
    let facts = |roles| Facts {
        author: "Kit",
        is_fresh: true,
        no_declassify: !declassifies,
        promises: Vec::new(),
        roles,
    };
    if !takes_closure && !takes_future {
        return facts(roles).published(sig, sig.asyncness.is_some(), is_free);
    }

    // The result is the closure's own if its type is nothing but a type parameter.
    let is_passed_on =
        matches!(&sig.output, ReturnType::Type(_, ty) if signature::is_generic(ty, sig));
    let mut unseen = facts(roles.clone());
    roles.pop();
    let fate = match is_passed_on || takes_future {
        true => "CalledOnce",
        false if has_word(&last, "FnOnce") => "Consulted",
        false => "Called",
    };
    roles.push(["ByValue", fate, "LentMut", "Uncopied"]);
    let seen = facts(roles);
    if takes_future {
        return seen.published(sig, true, is_free);
    }
    unseen.is_fresh = false;
    unseen.roles.pop();
    for role in unseen.roles.iter_mut().filter(|role| role[1] == "Passed") {
        role[1] = "Unpromised";
    }
    let constructed = if receiver.is_none() {
        seen.text()
    } else {
        "@::Nothing".into()
    };
    format!(
        "@::Calling<{}, {}, {constructed}>",
        seen.text(),
        unseen.text()
    )
}
