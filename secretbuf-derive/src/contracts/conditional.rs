//! Judges `#[cfg]` as it is compiled.
//!
//! An attribute macro is given a body's `#[cfg]`s unevaluated, but the compiler evaluates each
//! `#[cfg_attr]` on the function itself first. So the attribute calls itself once more:
//!
//! ```text
//! #[ownership(fresh, __configured)]
//! #[cfg_attr(unix, ownership(__holds(_0)))]
//! fn step() -> Key { #[cfg(unix)] let .. }
//! ```

use crate::errors::Errors;
use proc_macro2::{Delimiter, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::parse::{ParseStream, Parser as _};
use syn::punctuated::Punctuated;
use syn::visit_mut::{self, VisitMut};
use syn::{Attribute, Block, Expr, Meta, Signature, Token};

/// The distinct predicates of each `#[cfg]` in `tokens`, in order.
pub(super) fn predicates(tokens: TokenStream, found: &mut Vec<TokenStream>) {
    let mut follows_hash = false;
    for token in tokens {
        if let TokenTree::Group(group) = &token {
            let is_attribute = follows_hash && group.delimiter() == Delimiter::Bracket;
            let meta = is_attribute
                .then(|| syn::parse2(group.stream()).ok())
                .flatten();
            match meta.as_ref().and_then(predicate) {
                Some(new) if position(found, &new).is_none() => found.push(new),
                _ => predicates(group.stream(), found),
            }
        }
        follows_hash = matches!(&token, TokenTree::Punct(mark) if mark.as_char() == '#');
    }
}

fn position(predicates: &[TokenStream], wanted: &TokenStream) -> Option<usize> {
    let wanted = wanted.to_string();
    predicates.iter().position(|it| it.to_string() == wanted)
}

/// What must hold for the code under this attribute to be compiled.
fn predicate(meta: &Meta) -> Option<TokenStream> {
    let list = meta.require_list().ok()?;
    // One with a `$` belongs to a macro's definition.
    let is_template =
        |token: &TokenTree| matches!(token, TokenTree::Punct(it) if it.as_char() == '$');
    if crate::tokens::any(list.tokens.clone(), &is_template) {
        return None;
    }
    if list.path.is_ident("cfg") {
        let inside = &list.tokens;
        return Some(quote!(all(#inside)));
    }
    let parts = list
        .parse_args_with(Punctuated::<Meta, Token![,]>::parse_terminated)
        .ok()?;
    let outer = parts.first().filter(|_| list.path.is_ident("cfg_attr"))?;
    let inner: Vec<TokenStream> = parts.iter().skip(1).filter_map(predicate).collect();
    (!inner.is_empty()).then(|| quote!(any(not(#outer), all(#(#inner),*))))
}

/// Which predicates hold.
pub(super) struct Configuration {
    pub predicates: Vec<TokenStream>,
    pub holding: Vec<usize>,
}

impl Configuration {
    /// Removes the parameters that are not compiled.
    pub fn strip_signature(&self, sig: &mut Signature) {
        if !self.predicates.is_empty() {
            self.retain(&mut sig.inputs);
        }
    }

    /// Removes the code that is not compiled, and the attributes of the rest.
    pub fn strip(&self, block: &mut Block, errors: &mut Errors) {
        Stripper(self, errors).visit_block_mut(block);
    }

    fn is_compiled(&self, attrs: &[Attribute]) -> bool {
        let mut predicates = attrs.iter().filter_map(|attr| predicate(&attr.meta));
        predicates
            .all(|it| position(&self.predicates, &it).is_none_or(|at| self.holding.contains(&at)))
    }

    /// The parser hangs a statement's attributes on one of several nodes, but they are printed first.
    fn keeps(&self, node: &impl ToTokens) -> bool {
        let leading = |input: ParseStream<'_>| {
            let attrs = input.call(Attribute::parse_outer)?;
            input.parse::<TokenStream>().map(|_| attrs)
        };
        self.predicates.is_empty()
            || self.is_compiled(&leading.parse2(node.to_token_stream()).unwrap_or_default())
    }

    fn retain<T: ToTokens>(&self, list: &mut Punctuated<T, Token![,]>) {
        let pairs = std::mem::take(list).into_pairs();
        *list = pairs.filter(|pair| self.keeps(pair.value())).collect();
    }
}

struct Stripper<'c>(&'c Configuration, &'c mut Errors);

impl VisitMut for Stripper<'_> {
    fn visit_block_mut(&mut self, block: &mut Block) {
        block.stmts.retain(|stmt| self.0.keeps(stmt));
        visit_mut::visit_block_mut(self, block);
    }

    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        match expr {
            Expr::Match(it) => it.arms.retain(|arm| self.0.keeps(arm)),
            Expr::Struct(it) => self.0.retain(&mut it.fields),
            Expr::Array(it) => self.0.retain(&mut it.elems),
            Expr::Tuple(it) => self.0.retain(&mut it.elems),
            Expr::Call(it) => self.0.retain(&mut it.args),
            Expr::MethodCall(it) => self.0.retain(&mut it.args),
            Expr::Closure(it) => self.0.retain(&mut it.inputs),
            _ => {}
        }
        visit_mut::visit_expr_mut(self, expr);
    }

    fn visit_pat_struct_mut(&mut self, pat: &mut syn::PatStruct) {
        self.0.retain(&mut pat.fields);
        visit_mut::visit_pat_struct_mut(self, pat);
    }

    fn visit_attributes_mut(&mut self, attrs: &mut Vec<Attribute>) {
        if !self.0.is_compiled(attrs) {
            let message =
                "SB0928: `#[ownership]` cannot follow a `#[cfg]` here; put it on a statement";
            self.1.at(&attrs[0], message);
        }
        attrs.clear();
    }

    fn visit_item_mut(&mut self, _: &mut syn::Item) {}

    fn visit_type_mut(&mut self, _: &mut syn::Type) {}
}
