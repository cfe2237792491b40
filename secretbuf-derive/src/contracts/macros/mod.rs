//! Rewrites the macros that it knows as the code that they amount to, in the copy of the body.
//!
//! `tracing::debug!(len = key.len(), "{n}")` becomes
//!
//! ```text
//! { if maybe() { show((&(key.len()), "n",)); } tracing::debug!(len = key.len(), "{n}") }
//! ```
//!
//! A bare string in the tuple names a variable that the format string may capture. The macro itself
//! stays where only it can give the right type, as tokens that the analysis passes over.

mod arguments;
mod meanings;

use super::paths::{last_name, starts_in_std};
use crate::errors::Errors;
use meanings::{of_other_crate, of_std};
use proc_macro2::{TokenStream, TokenTree};
use quote::ToTokens;
use syn::parse::{ParseStream, Parser as _};
use syn::visit_mut::{self, VisitMut};
use syn::{Block, Expr, ExprMacro, Ident, Macro, Stmt};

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

/// The name of the stand-in that `call` calls.
pub(super) fn called_stand_in(call: &syn::ExprCall) -> Option<&Ident> {
    let Expr::Path(function) = &*call.func else {
        return None;
    };
    let is_ours = function.path.segments.len() == 3 && function.path.segments[0].ident == "__own";
    is_ours.then(|| last_name(&function.path))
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

    /// `with_secret(Vec::from)` is judged as `with_secret(|bytes| Vec::from(bytes))`, and so is
    /// `map_err`, which would otherwise have no summary.
    fn visit_expr_method_call_mut(&mut self, call: &mut syn::ExprMethodCall) {
        if let (1, Some(function @ Expr::Path(_))) = (call.args.len(), call.args.first_mut()) {
            if super::names::is_lender(&call.method.to_string()) || call.method == "map_err" {
                let span = crate::tokens::ends(&function).0;
                *function = syn::parse_quote_spanned!(span=> |__given| #function(__given));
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
