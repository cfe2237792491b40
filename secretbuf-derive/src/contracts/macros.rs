//! Rewrites the macros that it knows as the code that they amount to, in the copy of the body.
//!
//! `log::debug!("{n} of {}", key.len())` becomes
//!
//! ```text
//! { __own::stand_ins::show(("n", &(key.len()),)); log::debug!("{n} of {}", key.len()) }
//! ```
//!
//! A bare string in the tuple names a variable that the format string may capture. The macro itself
//! stays where only it can give the right type, as tokens that the analysis passes over.

use super::paths::{last_name, starts_in_std};
use crate::errors::Errors;
use proc_macro2::{Span, TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::ext::IdentExt as _;
use syn::parse::{ParseStream, Parser as _};
use syn::punctuated::Punctuated;
use syn::visit_mut::{self, VisitMut};
use syn::{Block, Expr, ExprLit, ExprMacro, Ident, Lit, Macro, Pat, Stmt, Token};

/// The macros of the prelude that make a constant and run nothing.
fn is_constant(name: &str) -> bool {
    matches!(
        name,
        "cfg" | "column" | "compile_error" | "concat" | "env" | "file" | "line"
    ) || matches!(
        name,
        "include_bytes" | "include_str" | "module_path" | "option_env" | "stringify"
    )
}

pub(super) fn is_in_prelude(name: &str) -> bool {
    is_constant(name)
        || matches!(
            name.trim_start_matches("debug_"),
            "assert" | "assert_eq" | "assert_ne"
        )
        || matches!(
            name,
            "print" | "println" | "eprint" | "eprintln" | "write" | "writeln" | "dbg"
        )
        || matches!(
            name,
            "panic" | "todo" | "unimplemented" | "unreachable" | "matches" | "vec"
        )
        || matches!(name, "format" | "format_args" | "include" | "thread_local")
}

/// Returns the tokens of each macro that the body defines, by name.
///
/// Unless it `reads_all`, it leaves the macros in which nothing is bound or assigned.
pub(super) fn rewrite(
    block: &mut Block,
    reads_all: bool,
    errors: &mut Errors,
) -> Vec<(Ident, TokenStream)> {
    let mut rewriter = Rewriter {
        errors,
        reads_all,
        defined: Vec::new(),
    };
    rewriter.visit_block_mut(block);
    rewriter.defined
}

/// The name of the stand-in that `path` names.
pub(super) fn stand_in(path: &syn::Path) -> Option<String> {
    (path.segments.len() == 3 && path.segments[0].ident == "__own")
        .then(|| last_name(path).to_string())
}

/// The names that a format string takes from its surroundings, and maybe some more.
pub(super) fn captured_names(text: &str) -> Vec<String> {
    let is_in_name = |it: char| it.is_alphanumeric() || it == '_';
    let text = text.replace("{{", "");
    let names = text
        .split('{')
        .skip(1)
        .filter_map(|rest| rest.split(|it| !is_in_name(it)).next());
    names
        .filter(|name| !name.is_empty())
        .map(str::to_owned)
        .collect()
}

struct Rewriter<'e> {
    errors: &'e mut Errors,
    reads_all: bool,
    defined: Vec<(Ident, TokenStream)>,
}

impl Rewriter<'_> {
    /// `None` if the macro is not known, or its arguments are not understood.
    fn meaning(&self, call: &Macro, is_statement: bool) -> Option<Expr> {
        let name = last_name(&call.path);
        if name == "__original" {
            return Some(Expr::Verbatim(call.tokens.clone()));
        }
        let may_bind = |token: &TokenTree| match token {
            TokenTree::Ident(word) => word == "for",
            _ => super::function::is_mark(Some(token), '='),
        };
        let is_dull = !self.reads_all && !crate::tokens::any(call.tokens.clone(), &may_bind);
        if is_dull || self.defined.iter().any(|(defined, _)| defined == name) {
            return None;
        }
        let (span, name) = (name.span(), name.to_string());
        let is_std =
            is_in_prelude(&name) && (call.path.segments.len() == 1 || starts_in_std(&call.path));
        if is_std && is_constant(&name) {
            return Some(Expr::Verbatim(call.to_token_stream()));
        }
        let parser = |input: ParseStream<'_>| match is_std {
            true => of_std(&name, span, input),
            false => of_other_crate(&name, call, is_statement, input),
        };
        syn::parse2(parser.parse2(call.tokens.clone()).ok()?).ok()
    }
}

impl VisitMut for Rewriter<'_> {
    fn visit_block_mut(&mut self, block: &mut Block) {
        let count = block.stmts.len();
        for (index, stmt) in block.stmts.iter_mut().enumerate() {
            if let Stmt::Macro(call) = stmt {
                let is_value = index + 1 == count && call.semi_token.is_none();
                let semicolon = (!is_value).then(Default::default);
                // A macro that is not known may declare something, so it stays a statement.
                match self.meaning(&call.mac, !is_value) {
                    Some(meaning) => *stmt = Stmt::Expr(meaning, semicolon),
                    None if is_value => {
                        let (attrs, mac) = (Vec::new(), call.mac.clone());
                        *stmt = Stmt::Expr(Expr::Macro(ExprMacro { attrs, mac }), None);
                    }
                    None => {}
                }
            }
            self.visit_stmt_mut(stmt);
        }
    }

    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        match expr {
            Expr::Macro(call) => {
                if let Some(meaning) = self.meaning(&call.mac, false) {
                    *expr = meaning;
                    self.visit_expr_mut(expr);
                }
            }
            Expr::Yield(_) | Expr::TryBlock(_) => {
                let message = "SB0928: `#[ownership]` cannot follow this syntax; move it to a function of its own";
                self.errors.at(expr, message);
            }
            Expr::Const(_) => {}
            _ => visit_mut::visit_expr_mut(self, expr),
        }
    }

    /// `with_secret(Vec::from)` is judged as `with_secret(|bytes| Vec::from(bytes))`.
    fn visit_expr_method_call_mut(&mut self, call: &mut syn::ExprMethodCall) {
        if let (1, Some(function @ Expr::Path(_))) = (call.args.len(), call.args.first_mut()) {
            if super::names::is_lender(&call.method.to_string()) {
                let span = crate::tokens::ends(&function).0;
                *function = syn::parse_quote_spanned!(span=> |__bytes| #function(__bytes));
            }
        }
        visit_mut::visit_expr_method_call_mut(self, call);
    }

    fn visit_item_mut(&mut self, item: &mut syn::Item) {
        if let syn::Item::Macro(syn::ItemMacro {
            ident: Some(name),
            mac,
            ..
        }) = item
        {
            self.defined.push((name.clone(), mac.tokens.clone()));
        }
    }

    fn visit_type_mut(&mut self, _: &mut syn::Type) {}
}

fn of_std(name: &str, span: Span, input: ParseStream<'_>) -> syn::Result<TokenStream> {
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
fn of_other_crate(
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

/// An expression, and the comma after it.
fn leading(input: ParseStream<'_>) -> syn::Result<Expr> {
    let expr = input.parse()?;
    input.parse::<Option<Token![,]>>()?;
    Ok(expr)
}

fn pattern_and_guard(input: ParseStream<'_>) -> syn::Result<TokenStream> {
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
fn values(input: ParseStream<'_>) -> syn::Result<TokenStream> {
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
                // A constant holds no bytes, and may exist only where logging is compiled.
                Expr::Path(it) if it.path.segments.len() > 1 => TokenStream::new(),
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
