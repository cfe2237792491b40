//! The code that each known macro amounts to.

use super::arguments::{leading, pattern_and_guard, values};
use crate::contracts::paths::last_name;
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::ext::IdentExt as _;
use syn::parse::ParseStream;
use syn::punctuated::Punctuated;
use syn::{Expr, Ident, Lit, Macro, Pat, Token};

pub(super) fn of_std(name: &str, span: Span, input: ParseStream<'_>) -> syn::Result<TokenStream> {
    let stand_ins = quote_spanned!(span=> __own::stand_ins);
    if let Some(name) = name.strip_prefix("debug_") {
        let check = of_std(name, span, input)?;
        return Ok(quote!(if #stand_ins::maybe() { #check }));
    }
    Ok(match name {
        "matches" => {
            let (value, pattern) = (leading(input)?, pattern_and_guard(input)?);
            quote!(match (#value) { #pattern => true, _ => false })
        }
        "vec" => {
            let inside: TokenStream = input.parse()?;
            match syn::parse2(quote!([#inside]))? {
                Expr::Repeat(syn::ExprRepeat { expr, len, .. }) => {
                    quote!(#stand_ins::vec_of(#expr, #len))
                }
                array => quote!(#stand_ins::vec(#array)),
            }
        }
        "dbg" => {
            let value = leading(input)?;
            quote_spanned!(span=> match (#value) { __value => { #stand_ins::show((&__value,)); __value } })
        }
        "assert" => {
            let (test, values) = (leading(input)?, values(input)?);
            quote!(match (#test) { true => {} _ => { #stand_ins::show(#values); loop {} } })
        }
        "assert_eq" | "assert_ne" => {
            let (left, right, values) = (leading(input)?, leading(input)?, values(input)?);
            quote_spanned!(span=> match (&(#left), &(#right)) {
                (__left, __right) => if *__left == *__right {
                    #stand_ins::show((__left, __right, #values));
                    loop {}
                }
            })
        }
        "write" | "writeln" => {
            let (target, values) = (leading(input)?, values(input)?);
            quote_spanned!(span=> (#target).write_fmt(#stand_ins::arguments(#values)))
        }
        "include" | "thread_local" => return Err(input.error("not code")),
        _ => {
            let values = values(input)?;
            match name {
                "format" => quote!(#stand_ins::format(#values)),
                "format_args" => quote!(#stand_ins::arguments(#values)),
                "print" | "println" | "eprint" | "eprintln" => {
                    quote!({ #stand_ins::show(#values); })
                }
                _ => quote!({ #stand_ins::show(#values); loop {} }),
            }
        }
    })
}

/// The macros of log, tracing, anyhow, tokio and futures, and our own.
pub(super) fn of_other_crate(
    name: &str,
    call: &Macro,
    is_statement: bool,
    input: ParseStream<'_>,
) -> syn::Result<TokenStream> {
    let span = last_name(&call.path).span();
    // As a statement it may expand to statements, or to nothing.
    let semicolon = is_statement.then(|| quote!(;));
    let (stand_ins, original) = (
        quote_spanned!(span=> __own::stand_ins),
        quote!(__original!(#call #semicolon)),
    );
    // An error that is not made from a format string keeps the value that it is made from.
    let error = |input: ParseStream<'_>| -> syn::Result<TokenStream> {
        let is_value = !input.is_empty() && !input.peek(Lit);
        let kept = is_value.then(|| leading(input)).transpose()?.into_iter();
        let values = values(input)?;
        Ok(
            quote!(#(#stand_ins::show(&(#kept)); #stand_ins::keep(#kept);)* #stand_ins::show(#values);),
        )
    };
    let leave = quote_spanned!(span=> return #stand_ins::nothing());
    Ok(match name {
        // Many crates make these drop their arguments when logging is off, and then the arguments may
        // not compile. So the shadow hands them to the macro itself.
        "error" | "warn" | "info" | "debug" | "trace"
            if input.peek(syn::LitStr) && !input.peek2(Token![=]) =>
        {
            let (values, path) = (values(input)?, &call.path);
            quote!(#stand_ins::logged(__original!(#path), if #stand_ins::maybe() { #stand_ins::show(#values); }))
        }
        "error" | "warn" | "info" | "debug" | "trace" | "log" | "log_enabled" | "event"
        | "enabled" | "span" | "error_span" | "warn_span" | "info_span" | "debug_span"
        | "trace_span" => {
            let values = values(input)?;
            quote!({ if #stand_ins::maybe() { #stand_ins::show(#values); } #original })
        }
        "anyhow" | "format_err" => {
            let error = error(input)?;
            quote!({ #error #original })
        }
        "bail" => {
            let error = error(input)?;
            quote!({ #error #original; #leave })
        }
        "ensure" => {
            let (test, error) = (leading(input)?, error(input)?);
            quote!(if !(#test) { #error #original; #leave })
        }
        "format_secret" => {
            let values = values(input)?;
            quote!(#stand_ins::format_secret(#values, __original!(#call)))
        }
        "join" | "try_join" => {
            skip_bias(input)?;
            let futures = Punctuated::<Expr, Token![,]>::parse_terminated(input)?.into_iter();
            let outputs = futures.map(|future| quote_spanned!(span=> (#future).await));
            let result = quote!(::core::result::Result);
            match name {
                "join" => quote!((#(#outputs,)*)),
                _ => quote!(('__join: {
                    #result::Ok((#(match #outputs {
                        #result::Ok(__value) => __value,
                        #result::Err(__error) => break '__join #result::Err(__error),
                    },)*))
                })),
            }
        }
        "ready" => {
            let (poll, path) = (leading(input)?, quote!(::core::task::Poll));
            quote_spanned!(span=> match (#poll) { #path::Ready(__value) => __value, _ => return #path::Pending })
        }
        "select" | "select_biased" => select(span, input)?,
        _ => return Err(input.error("not known")),
    })
}

/// Any of the futures may run, and then one of the handlers does.
fn select(span: Span, input: ParseStream<'_>) -> syn::Result<TokenStream> {
    skip_bias(input)?;
    let stand_ins = quote_spanned!(span=> __own::stand_ins);
    let (mut outputs, mut handlers) = (Vec::new(), Vec::new());
    while !input.is_empty() {
        let name = format_ident!("__output_{}", handlers.len());
        // `else`, `complete` and `default` wait for nothing.
        let pattern = if input.peek(Ident::peek_any) && input.peek2(Token![=>]) {
            input.call(Ident::parse_any)?;
            outputs.push(quote!(let #name = ();));
            quote!(_)
        } else {
            let pattern = input.call(Pat::parse_multi_with_leading_vert)?;
            input.parse::<Token![=]>()?;
            let future = leading(input)?;
            let test = input
                .parse::<Option<Token![if]>>()?
                .map(|_| input.parse::<Expr>());
            let test = test.transpose()?.into_iter();
            let output = quote_spanned!(span=> (#future).await);
            outputs.push(quote! {
                let #name = if #((#test) &&)* #stand_ins::maybe() { #output } else { #stand_ins::nothing() };
            });
            pattern.into_token_stream()
        };
        input.parse::<Token![=>]>()?;
        let handler = input.call(Expr::parse_with_earlier_boundary_rule)?;
        input.parse::<Option<Token![,]>>()?;
        handlers.push((name, pattern, handler));
    }
    let arms = handlers.iter().map(|(name, pattern, handler)| {
        let others = handlers.iter().map(|it| &it.0).filter(|other| *other != name);
        quote!(if #stand_ins::maybe() { #({ #others };)* match #name { #pattern => #handler, _ => loop {} } } else)
    });
    Ok(quote!({ #(#outputs)* #(#arms)* { loop {} } }))
}

fn skip_bias(input: ParseStream<'_>) -> syn::Result<()> {
    if input.peek(Ident) && input.peek2(Token![;]) {
        input.parse::<Ident>()?;
        input.parse::<Token![;]>()?;
    }
    Ok(())
}
