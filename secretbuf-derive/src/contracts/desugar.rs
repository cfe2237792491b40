//! Rewrites std's macros as the expressions that they amount to, and refuses what has no meaning
//! before it is expanded. The result is analysed and type-checked, but never run.

use crate::errors::Errors;
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens as _, quote, quote_spanned};
use syn::parse::{ParseStream, Parser as _};
use syn::punctuated::Punctuated;
use syn::visit_mut::{self, VisitMut};
use syn::{Attribute, Block, Expr, ExprMacro, Item, Macro, Pat, Stmt, Token};

/// Macros that make a constant and run nothing.
const CONSTANT: [&str; 11] = [
    "cfg",
    "column",
    "concat",
    "env",
    "file",
    "include_bytes",
    "include_str",
    "line",
    "module_path",
    "option_env",
    "stringify",
];

/// The macros that every crate has in scope, other than those in `CONSTANT`.
const OTHER_STD: [&str; 24] = [
    "assert",
    "assert_eq",
    "assert_ne",
    "compile_error",
    "dbg",
    "debug_assert",
    "debug_assert_eq",
    "debug_assert_ne",
    "eprint",
    "eprintln",
    "format",
    "format_args",
    "include",
    "matches",
    "panic",
    "print",
    "println",
    "thread_local",
    "todo",
    "unimplemented",
    "unreachable",
    "vec",
    "write",
    "writeln",
];

pub(super) fn is_std_macro(name: &Ident) -> bool {
    let name = name.to_string();
    CONSTANT.contains(&&*name) || OTHER_STD.contains(&&*name)
}

pub(super) fn desugar(block: &mut Block, errors: &mut Errors) {
    Desugar(errors).visit_block_mut(block);
}

/// Whether `call` stands for `vec!` or `format!`. Its result holds its arguments.
pub(super) fn is_stand_in(call: &syn::ExprCall) -> bool {
    matches!(*call.func, Expr::Verbatim(_))
}

struct Desugar<'e>(&'e mut Errors);

impl VisitMut for Desugar<'_> {
    fn visit_block_mut(&mut self, block: &mut Block) {
        let count = block.stmts.len();
        for (index, stmt) in block.stmts.iter_mut().enumerate() {
            let Stmt::Macro(call) = stmt else { continue };
            let is_value = index + 1 == count && call.semi_token.is_none();
            // Another crate's macro may declare something, so it stays a statement.
            if is_value || std_name(&call.mac).is_some_and(|name| name != "thread_local") {
                let (attrs, mac) = (call.attrs.clone(), call.mac.clone());
                let semi = (!is_value).then(Default::default);
                *stmt = Stmt::Expr(Expr::Macro(ExprMacro { attrs, mac }), semi);
            }
        }
        visit_mut::visit_block_mut(self, block);
    }

    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        match expr {
            Expr::Macro(call) => {
                call.attrs
                    .iter_mut()
                    .for_each(|attr| self.visit_attribute_mut(attr));
                let name = std_name(&call.mac).map(Ident::to_string);
                let is_constant = |name: &String| {
                    CONSTANT.contains(&&**name)
                        || name == "format_args" && call.mac.parse_body::<syn::LitStr>().is_ok()
                };
                if name.as_ref().is_some_and(is_constant) {
                    *expr = Expr::Verbatim(call.to_token_stream());
                } else if let Some(mut meaning) = name.and_then(|name| meaning(&name, &call.mac)) {
                    self.visit_expr_mut(&mut meaning);
                    *expr = meaning;
                }
            }
            Expr::Verbatim(_) | Expr::Yield(_) | Expr::TryBlock(_) => {
                self.0.at(expr, "SB0928: `#[ownership]` cannot follow this syntax; move it to a function of its own");
            }
            Expr::Call(call) if is_stand_in(call) => {
                call.args
                    .iter_mut()
                    .for_each(|argument| self.visit_expr_mut(argument));
            }
            Expr::Const(_) => {}
            _ => visit_mut::visit_expr_mut(self, expr),
        }
    }

    fn visit_pat_mut(&mut self, pat: &mut Pat) {
        match pat {
            Pat::Macro(_) | Pat::Verbatim(_) => {
                self.0.at(
                    pat,
                    "SB0928: `#[ownership]` cannot see what this pattern binds; write it out",
                );
            }
            _ => visit_mut::visit_pat_mut(self, pat),
        }
    }

    fn visit_item_mut(&mut self, item: &mut Item) {
        if let Item::Macro(definition) = item {
            self.0.at(
                &definition.mac.path,
                "SB0928: `#[ownership]` cannot follow a macro that may name the function's variables; define it outside the function",
            );
        }
    }

    fn visit_attribute_mut(&mut self, attr: &mut Attribute) {
        if attr.path().is_ident("cfg") {
            self.0.at(
                attr,
                "SB0928: `#[ownership]` cannot tell whether this code is compiled; use `if cfg!(..)`, or put the `#[cfg]` on a whole function",
            );
        }
    }

    fn visit_type_mut(&mut self, _: &mut syn::Type) {}
}

fn std_name(call: &Macro) -> Option<&Ident> {
    let segments = &call.path.segments;
    let (first, last) = (&segments.first()?.ident, &segments.last()?.ident);
    let is_from_std = segments.len() == 1 || ["std", "core", "alloc"].iter().any(|it| first == it);
    (is_from_std && is_std_macro(last)).then_some(last)
}

/// `None` if the macro is not understood, or its arguments are wrong: the compiler will say so.
fn meaning(name: &str, call: &Macro) -> Option<Expr> {
    if name == "matches" {
        return syn::parse2(as_match.parse2(call.tokens.clone()).ok()?).ok();
    }
    if name == "vec" {
        let inside = &call.tokens;
        let span = call.path.segments.last()?.ident.span();
        let (function, arguments) = match syn::parse2(quote!([#inside])).ok()? {
            Expr::Repeat(repeat) => (quote!(vec_of), vec![*repeat.expr, *repeat.len]),
            array => (quote!(vec), vec![array]),
        };
        let mut call: syn::ExprCall = syn::parse2(quote_spanned!(span=> f())).ok()?;
        *call.func = Expr::Verbatim(quote!(__own::#function));
        call.args.extend(arguments);
        return Some(Expr::Call(call));
    }
    let arguments = call
        .parse_body_with(Punctuated::<Expr, Token![,]>::parse_terminated)
        .ok()?;
    let arguments: Vec<Expr> = arguments.into_iter().collect();
    let (name, is_optional) = match name.strip_prefix("debug_") {
        Some(name) => (name, true),
        None => (name, false),
    };
    let check = |test: TokenStream, message: &[Expr]| {
        let shown = shown(message);
        quote!(match (#test) { true => {} _ => { #shown loop {} } })
    };
    let tokens = match (name, &arguments[..]) {
        ("panic" | "todo" | "unimplemented" | "unreachable", all) => {
            let shown = shown(all);
            quote!({ #shown loop {} })
        }
        ("assert", [test, rest @ ..]) => check(quote!((#test)), rest),
        ("assert_eq" | "assert_ne", [a, b, rest @ ..]) => check(quote!((#a) == (#b)), rest),
        ("print" | "println" | "eprint" | "eprintln" | "format", all) => {
            let shown = shown(all);
            quote!({ #shown })
        }
        ("write" | "writeln", [target, rest @ ..]) => {
            let shown = shown(rest);
            quote!((#target).write_fmt({ #shown ::core::format_args!("") }))
        }
        _ => return None,
    };
    let mut expr = syn::parse2(if is_optional {
        quote!(if true { #tokens })
    } else {
        tokens
    })
    .ok()?;
    if let ("format", Expr::Block(block)) = (name, &mut expr) {
        let text = syn::ExprCall {
            attrs: Vec::new(),
            func: Box::new(Expr::Verbatim(quote!(__own::text))),
            paren_token: Default::default(),
            args: Punctuated::new(),
        };
        block.block.stmts.push(Stmt::Expr(Expr::Call(text), None));
    }
    Some(expr)
}

/// A statement that borrows each value after the format string.
fn shown(arguments: &[Expr]) -> TokenStream {
    let values = arguments.iter().skip(1).map(|argument| match argument {
        Expr::Assign(named) => &*named.right,
        _ => argument,
    });
    quote!((#(&(#values),)*);)
}

fn as_match(input: ParseStream<'_>) -> syn::Result<TokenStream> {
    let value: Expr = input.parse()?;
    input.parse::<Token![,]>()?;
    let mut arm: Vec<proc_macro2::TokenTree> = input.parse::<TokenStream>()?.into_iter().collect();
    if arm.last().is_some_and(|last| last.to_string() == ",") {
        arm.pop();
    }
    Ok(quote!(match (#value) { #(#arm)* => true, _ => false }))
}
