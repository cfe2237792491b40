//! Finds the words of an attribute that do not fit its function.

use super::attribute::{Attribute, Clause, Word};
use super::function::Function;
use super::macros;
use super::signature::{self, Passing};
use crate::errors::Errors;
use proc_macro2::Ident;
use std::collections::BTreeSet;
use syn::visit::{self, Visit};

pub(super) fn names_variable(clause: &Clause) -> bool {
    matches!(clause.word, Word::Plain | Word::Collection)
}

pub(super) fn is_bound(clause: &Clause, names: &BTreeSet<Ident>) -> bool {
    clause
        .value
        .as_ref()
        .is_some_and(|value| names.contains(&value.root))
}

/// The parameters and variables of a function, whether they are compiled or not.
pub(super) fn bound_names(function: &Function) -> BTreeSet<Ident> {
    struct Names(BTreeSet<Ident>);

    impl Visit<'_> for Names {
        fn visit_pat_ident(&mut self, name: &syn::PatIdent) {
            self.0.insert(name.ident.clone());
            visit::visit_pat_ident(self, name);
        }
    }

    let parameters = signature::parameters(&function.sig).into_iter();
    let mut names = Names(parameters.filter_map(|it| it.name).collect());
    names.visit_signature(&function.sig);
    if let Some(Ok(mut body)) = function.parse_body() {
        macros::rewrite(&mut body, true, &mut Errors::default());
        names.visit_block(&body);
    }
    names.0
}

/// Reports each option that can have no effect.
pub(super) fn check(attribute: &Attribute, function: &Function, errors: &mut Errors) {
    if attribute.clauses.iter().any(names_variable) {
        check_variables(attribute, &bound_names(function), errors);
    }
    let associated = attribute
        .clauses
        .iter()
        .find(|it| it.word == Word::Associated);
    if let Some(clause) = associated.filter(|_| function.sig.receiver().is_some()) {
        errors.at(
            clause,
            "SB0929: `associated` has no effect on a method that takes `self`",
        );
    }
}

/// Reports each `plain` and `collection` that can have no effect on the variables called `names`.
pub(super) fn check_variables(attribute: &Attribute, names: &BTreeSet<Ident>, errors: &mut Errors) {
    for clause in attribute.clauses.iter().filter(|it| names_variable(it)) {
        let Some(value) = &clause.value else { continue };
        let (word, name) = (&clause.keyword, &value.root);
        let is_promised = attribute
            .contracts()
            .any(|it| it.value.as_ref().is_some_and(|it| it.root == *name));
        let mistake = if !clause.names_whole() {
            format!(
                "`{word}` has no effect on a field; put `#[secret({word})]` on it, or name a variable that borrows it"
            )
        } else if !is_bound(clause, names) {
            format!("`{clause}` has no effect: there is no parameter or variable `{name}`")
        } else if clause.word == Word::Plain && is_promised {
            format!("`{clause}` contradicts the contract on `{name}`")
        } else {
            continue;
        };
        errors.at(value, format!("SB0929: {mistake}"));
    }
}

/// Whether a contract can be said of the parameter that it names.
pub(super) fn fits(clause: &Clause, sig: &syn::Signature, errors: &mut Errors) -> bool {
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
