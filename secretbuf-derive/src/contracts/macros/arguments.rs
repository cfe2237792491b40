//! Parses the arguments that formatting and logging macros take.

use super::captured_names;
use proc_macro2::{TokenStream, TokenTree};
use quote::quote;
use syn::ext::IdentExt as _;
use syn::parse::ParseStream;
use syn::{Expr, ExprLit, Ident, Lit, Pat, Token};

/// An expression, and the comma after it.
pub(super) fn leading(input: ParseStream<'_>) -> syn::Result<Expr> {
    let expr = input.parse()?;
    input.parse::<Option<Token![,]>>()?;
    Ok(expr)
}

pub(super) fn pattern_and_guard(input: ParseStream<'_>) -> syn::Result<TokenStream> {
    let pattern = input.call(Pat::parse_multi_with_leading_vert)?;
    let guard = input
        .parse::<Option<Token![if]>>()?
        .map(|_| input.parse::<Expr>());
    let guard = guard.transpose()?.into_iter();
    input.parse::<Option<Token![,]>>()?;
    Ok(quote!(#pattern #(if #guard)*))
}

/// A tuple that borrows each value in a list of format arguments or of log fields, such as
/// `target: "x", peer.id = %id, key:? = key; "{n} of {}", total`.
pub(super) fn values(input: ParseStream<'_>) -> syn::Result<TokenStream> {
    let mut values = TokenStream::new();
    while !input.is_empty() {
        if input.peek(syn::token::Brace) && input.peek2(Token![,]) {
            let fields;
            syn::braced!(fields in input);
            values.extend(self::values(&fields)?);
            values.extend(quote!(,));
        } else {
            let shorthand = skip_key(input)?;
            if input.peek(Token![%]) || input.peek(Token![?]) {
                input.parse::<TokenTree>()?;
            }
            values.extend(match shorthand.map_or_else(|| input.parse(), Ok)? {
                Expr::Lit(ExprLit {
                    lit: Lit::Str(text),
                    ..
                }) => {
                    let names = captured_names(&text.value());
                    quote!(#(#names,)*)
                }
                value => quote!(&(#value),),
            });
        }
        if input.parse::<Option<Token![;]>>()?.is_none() && !input.is_empty() {
            input.parse::<Token![,]>()?;
        }
    }
    Ok(quote!((#values)))
}

/// Skips `target:`, `key =` or `key:? =`. Where the key is also the value, as in `key:?`, returns it.
fn skip_key(input: ParseStream<'_>) -> syn::Result<Option<Expr>> {
    let is_assignment = |at: ParseStream<'_>| at.peek(Token![=]) && !at.peek(Token![==]);
    let ahead = input.fork();
    let first: TokenTree = ahead.parse()?;
    while ahead.peek(Token![.]) && ahead.peek2(Ident::peek_any) {
        ahead.parse::<Token![.]>()?;
        ahead.call(Ident::parse_any)?;
    }
    let mut shorthand = None;
    if ahead.peek(Token![:]) && !ahead.peek(Token![::]) {
        ahead.parse::<Token![:]>()?;
        if !["target", "parent", "name", "logger"].contains(&&*first.to_string())
            || ahead.peek(Token![?])
            || ahead.peek(Token![%])
        {
            ahead.parse::<TokenTree>()?;
            shorthand = (!is_assignment(&ahead))
                .then(|| syn::parse2(first.into()))
                .transpose()?;
        }
    } else if !is_assignment(&ahead) {
        return Ok(None);
    }
    ahead.parse::<Option<Token![=]>>()?;
    syn::parse::discouraged::Speculative::advance_to(input, &ahead);
    Ok(shorthand)
}
