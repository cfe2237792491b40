//! Applies `#[ownership]` to one item, and drives the stages that check a function.

use super::attribute::{Attribute, Word};
use super::conditional::{self, Configuration};
use super::function::Function;
use super::publish::Summary;
use super::shadow::Shadow;
use super::{answers, block, flow, macros, options, shadow, signature};
use crate::errors::Errors;
use proc_macro2::{Group, Span, TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote};
use syn::{Block, Safety, Signature};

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
    let expanded = match Function::of(item.clone()) {
        Some(function) => Some(expand(attribute, function, &mut errors)),
        None => block::expand(&attribute, item.clone(), &mut errors),
    };
    let mut output = expanded.unwrap_or_else(|| {
        let message = "SB0929: `#[ownership]` goes on a function, a method or an impl block";
        errors.push(syn::Error::new(Span::call_site(), message));
        item
    });
    output.extend(errors.into_compile_errors());
    output
}

pub(super) fn expand(
    mut attribute: Attribute,
    mut function: Function,
    errors: &mut Errors,
) -> TokenStream {
    let text = function
        .body
        .as_ref()
        .map(Group::to_string)
        .unwrap_or_default();
    let mut predicates = Vec::new();
    if function.sig.inputs.iter().any(signature::has_attributes) {
        conditional::predicates(function.sig.inputs.to_token_stream(), &mut predicates);
    }
    if let Some(body) = function.body.as_ref().filter(|_| text.contains("cfg")) {
        conditional::predicates(body.stream(), &mut predicates);
    }
    // On the second call, the words that the first one passed on stand for any further attribute.
    let is_first_call = !attribute.has(Word::Configured);
    let has_more = absorb(&mut attribute, &mut function.attrs, errors);
    let has_own = if is_first_call {
        has_more
    } else {
        attribute.has(Word::OfImpl)
    };
    if is_first_call {
        options::check(&attribute, &function, errors);
    }
    if is_first_call && !predicates.is_empty() {
        let own = (has_own && attribute.has(Word::OfTraitImpl)).then(|| quote!(__of_impl,));
        let (again, function) = (
            attribute.repeated(&quote!(#own __configured)),
            function.starting_with(TokenStream::new()),
        );
        let numbers = (0..predicates.len()).map(|number| format_ident!("_{number}"));
        return quote!(#again #(#[cfg_attr(#predicates, ownership(__holds(#numbers)))])* #function);
    }
    let holding = attribute
        .values(Word::Holds)
        .filter_map(|it| it.root.to_string()[1..].parse().ok());
    let configuration = Configuration {
        holding: holding.collect(),
        predicates,
    };
    configuration.strip_signature(&mut function.sig);
    attribute
        .clauses
        .retain(|clause| options::fits(clause, &function.sig, errors));

    let is_published = !attribute.has(Word::Unpublished);
    let place = match attribute.has(Word::OfTraitImpl) {
        true if has_own && is_published => Place::Method,
        true => Place::Alone,
        false if attribute.has(Word::OfImpl) || attribute.has(Word::Associated) => Place::Method,
        false if !function.names_self(&text) => Place::Free,
        false if is_published => Place::Method,
        false => Place::Alone,
    };
    let checked =
        check(&attribute, &function, &text, &configuration, place, errors).unwrap_or_default();
    // A trait's impl publishes what the trait does, and not what its block adds.
    let own = attribute
        .clauses
        .iter()
        .position(|it| it.word == Word::OfTraitImpl);
    attribute.clauses.drain(..own.unwrap_or(0));
    let summary = || Summary::new(&attribute, &function, &text, checked.captured);
    let published = match place {
        Place::Method if is_published => summary().of_method(),
        Place::Free if is_published => summary().of_free_function(),
        _ => TokenStream::new(),
    };
    TokenStream::from_iter([
        function.starting_with(checked.inside),
        checked.beside,
        published,
    ])
}

/// Takes further `#[ownership]` attributes out of `attrs`. Returns whether there was one.
fn absorb(attribute: &mut Attribute, attrs: &mut Vec<Group>, errors: &mut Errors) -> bool {
    let count = attrs.len();
    attrs.retain(|attr| {
        let mut tokens: Vec<TokenTree> = attr.stream().into_iter().collect();
        let arguments = match tokens.last() {
            Some(TokenTree::Group(arguments)) => Some(arguments.stream()),
            _ => None,
        };
        tokens.truncate(tokens.len() - usize::from(arguments.is_some()));
        let is_ours = matches!(tokens.last(), Some(TokenTree::Ident(name)) if name == "ownership");
        match arguments.filter(|_| is_ours).map(syn::parse2::<Attribute>) {
            Some(Ok(more)) => more
                .clauses
                .into_iter()
                .for_each(|clause| attribute.add(clause)),
            Some(Err(error)) => errors.push(error),
            None => {}
        }
        !is_ours
    });
    attrs.len() < count
}

#[derive(Default)]
struct Checked {
    /// The first statement of the body.
    inside: TokenStream,
    /// An item after the function.
    beside: TokenStream,
    /// What a returned closure captures.
    captured: Vec<String>,
}

fn check(
    attribute: &Attribute,
    function: &Function,
    text: &str,
    configuration: &Configuration,
    place: Place,
    errors: &mut Errors,
) -> Option<Checked> {
    let (sig, has_contracts) = (&function.sig, attribute.contracts().next().is_some());
    let has_unsafe = text.contains("unsafe") || matches!(sig.safety, Safety::Unsafe(_));
    // The lints of a bare attribute are about bindings and assignments.
    let is_dull = !has_contracts
        && !has_unsafe
        && !text.contains(['=', '|'])
        && !signature::has_words(text, "for");
    let parsed = match function.body.as_ref()? {
        _ if is_dull => Ok(Block {
            brace_token: Default::default(),
            stmts: Vec::new(),
        }),
        _ => function.parse_body()?,
    };
    let refuse = |error: syn::Error| {
        let message = format!("SB0928: `#[ownership]` cannot read this: {error}");
        errors.push(syn::Error::new(error.span(), message));
    };
    let mut copy = parsed.map_err(refuse).ok()?;
    if text.contains('#') || text.contains("/**") || text.contains("///") {
        configuration.strip(&mut copy, errors);
    }
    let follows_calls = has_contracts || has_unsafe;
    let defined_macros = macros::rewrite(&mut copy, follows_calls, errors);
    if !configuration.predicates.is_empty() {
        // The arguments of macros are code now.
        configuration.strip(&mut copy, errors);
    }

    let has_glob = ["::*", ":: *"].iter().any(|it| text.contains(it));
    let mut analysis = flow::analyse(attribute, sig, &copy, &defined_macros, has_unsafe, has_glob);
    let mut checked = Checked {
        captured: std::mem::take(&mut analysis.returned_captures),
        ..Checked::default()
    };
    if analysis.findings.is_empty() {
        return Some(checked);
    }
    let answers = answers::answers(&analysis.sites, &analysis.casts, &analysis.findings);
    let shadow = Shadow::new(analysis, answers, follows_calls);
    // A second copy of a closure would be a second type for the one `impl Trait`.
    let needs_own_function = signature::has_word(&sig.output, "impl");
    if !needs_own_function {
        copy.stmts.iter_mut().for_each(shadow::drop_item);
    }
    let shadow = shadow.write(
        &attribute.support_path(),
        sig,
        &mut copy,
        needs_own_function,
    );
    match (needs_own_function, place) {
        (false, _) => checked.inside = quietly(quote!(if false { #shadow })),
        (true, Place::Alone) if has_contracts => errors.at(
            &sig.output,
            "SB0928: `#[ownership]` cannot follow a trait impl's method that returns `impl Trait`; move its body to an inherent method",
        ),
        // Nothing may stand beside it, and the lints of a bare attribute are not worth an error.
        (true, Place::Alone) => {}
        (true, _) if is_dull => {}
        (true, _) => {
            let sig = Signature { ident: format_ident!("__shadow_of_{}", sig.ident), ..sig.clone() };
            checked.beside = quietly(quote!(#[doc(hidden)] #sig { #shadow loop {} }));
        }
    }
    Some(checked)
}

/// The lints are listed one by one, since a crate that forbids one of a group cannot allow the group.
fn quietly(code: TokenStream) -> TokenStream {
    let allow = answers::lex(
        "#[allow(warnings, static_mut_refs, unreachable_code, unused_assignments, unused_braces, \
         unused_parens, unused_mut, unused_variables, clippy::redundant_field_names)]",
    );
    TokenStream::from_iter([allow, code])
}
