//! What a function's signature shows by its spelling.

use super::paths::is_primitive;
use crate::tokens;
use proc_macro2::{Ident, TokenTree};
use quote::ToTokens;
use syn::visit::{self, Visit};
use syn::{FnArg, Pat, ReceiverKind, Signature, Type};

/// How a parameter is passed, going by its spelling. An alias may still hide a reference.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Passing {
    Value,
    Shared,
    Unique,
}

pub(super) struct Parameter<'a> {
    pub input: &'a FnArg,
    /// `None` for a pattern.
    pub name: Option<Ident>,
    pub passing: Passing,
    /// The type, or what it refers to. `None` for a bare receiver.
    pub target: Option<&'a Type>,
}

impl Parameter<'_> {
    pub fn label(&self) -> String {
        match (&self.name, self.input) {
            (Some(name), _) => name.to_string(),
            (None, FnArg::Typed(typed)) => typed.pat.to_token_stream().to_string().replace(' ', ""),
            (None, FnArg::Receiver(_)) => "self".to_owned(),
        }
    }

    /// Whether its name is bound with `mut`.
    pub fn is_mutable(&self) -> bool {
        match self.input {
            FnArg::Receiver(receiver) => receiver.mutability.is_some(),
            FnArg::Typed(typed) => {
                matches!(&*typed.pat, Pat::Ident(name) if name.mutability.is_some())
            }
        }
    }

    pub fn is_named(&self, name: &Ident) -> bool {
        self.name.as_ref() == Some(name)
    }
}

pub(super) fn parameters(sig: &Signature) -> Vec<Parameter<'_>> {
    let parameters = sig.inputs.iter().map(|input| {
        let (name, (passing, target)) = match input {
            FnArg::Receiver(receiver) => {
                let passing = match &receiver.kind {
                    ReceiverKind::Reference(_, _, None) => (Passing::Shared, None),
                    ReceiverKind::Reference(..) => (Passing::Unique, None),
                    ReceiverKind::Typed(_, ty) => passing(ty),
                    _ => (Passing::Value, None),
                };
                (Some(Ident::new("self", receiver.self_token.span)), passing)
            }
            FnArg::Typed(typed) => match &*typed.pat {
                Pat::Ident(name) if name.by_ref.is_none() && name.subpat.is_none() => {
                    (Some(name.ident.clone()), passing(&typed.ty))
                }
                _ => (None, passing(&typed.ty)),
            },
        };
        Parameter {
            input,
            name,
            passing,
            target,
        }
    });
    parameters.collect()
}

pub(super) fn has_attributes(input: &FnArg) -> bool {
    let (FnArg::Receiver(syn::Receiver { attrs, .. }) | FnArg::Typed(syn::PatType { attrs, .. })) =
        input;
    !attrs.is_empty()
}

fn passing(ty: &Type) -> (Passing, Option<&Type>) {
    match ungrouped(ty) {
        Type::Reference(to) if to.mutability.is_some() => (Passing::Unique, Some(&to.elem)),
        Type::Reference(to) => (Passing::Shared, Some(&to.elem)),
        _ => (Passing::Value, Some(ty)),
    }
}

fn ungrouped(ty: &Type) -> &Type {
    match ty {
        Type::Group(group) => ungrouped(&group.elem),
        Type::Paren(inner) => ungrouped(&inner.elem),
        _ => ty,
    }
}

/// Whether `ty` is built from the language's own types alone, so that no question is needed.
pub(super) fn is_built_in(ty: &Type) -> bool {
    match ungrouped(ty) {
        Type::Array(array) => is_built_in(&array.elem),
        Type::Slice(slice) => is_built_in(&slice.elem),
        Type::Reference(reference) => is_built_in(&reference.elem),
        Type::Tuple(tuple) => tuple.elems.iter().all(is_built_in),
        Type::Never(_) => true,
        Type::Path(path) => path.path.get_ident().is_some_and(is_primitive),
        _ => false,
    }
}

pub(super) fn has_word(tokens: impl ToTokens, word: &str) -> bool {
    let is_word = |token: &TokenTree| matches!(token, TokenTree::Ident(ident) if ident == word);
    tokens::any(tokens.into_token_stream(), &is_word)
}

/// Whether `words` stand in `text`, and not as part of a longer name.
pub(super) fn has_words(text: &str, words: &str) -> bool {
    let is_in_name = |it: char| it.is_alphanumeric() || it == '_';
    let is_whole = |(at, _): (usize, _)| {
        !text[..at].ends_with(is_in_name) && !text[at + words.len()..].starts_with(is_in_name)
    };
    text.contains(words) && text.match_indices(words).any(is_whole)
}

/// Whether `ty` is an `impl Trait`, or one of the function's own type parameters.
pub(super) fn is_generic(ty: &Type, sig: &Signature) -> bool {
    match ungrouped(ty) {
        Type::ImplTrait(_) => true,
        Type::Path(path) => sig
            .generics
            .type_params()
            .any(|it| path.path.is_ident(&it.ident)),
        _ => false,
    }
}

/// Whether the text spells a reference or a lifetime that is not `'static`, or an `impl Trait`.
pub(super) fn spells_borrow(text: &str) -> bool {
    let text = text
        .replace("& 'static", "")
        .replace("&'static", "")
        .replace("'static", "");
    text.contains(['&', '\'']) || text.contains("impl ")
}

/// Whether the signature allows the result to borrow from `parameter`.
pub(super) fn may_lend(sig: &Signature, parameter: &Parameter<'_>) -> bool {
    let generics = &sig.generics;
    let (output, input) = (
        sig.output.to_token_stream().to_string(),
        parameter.input.to_token_stream().to_string(),
    );
    // A lifetime of the function's own that the parameter does not name is another parameter's.
    let has_bounds =
        generics.where_clause.is_some() || generics.lifetimes().any(|it| !it.bounds.is_empty());
    let lifetimes = generics.lifetimes().map(|it| it.lifetime.to_string());
    let unrelated = lifetimes.filter(|it| !has_bounds && !input.contains(it));
    let rest = unrelated.fold(output, |rest, lifetime| rest.replace(&lifetime, "'static"));
    spells_borrow(&rest)
        || input.contains('\'')
        || generics
            .type_params()
            .any(|it| has_word(&sig.output, &it.ident.to_string()))
}

/// Whether the signature shows that `name`, with no arguments, is a type.
pub(super) fn names_type(sig: &Signature, name: &Ident) -> bool {
    struct Search<'n>(&'n Ident, bool);

    impl Visit<'_> for Search<'_> {
        fn visit_type_path(&mut self, ty: &syn::TypePath) {
            self.1 |= ty.qself.is_none() && ty.path.is_ident(self.0);
            visit::visit_type_path(self, ty);
        }
    }

    let mut search = Search(name, sig.generics.type_params().any(|it| it.ident == *name));
    search.visit_signature(sig);
    search.1
}
