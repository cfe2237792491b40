//! Writes the summary that callers read.

use super::answers::lex;
use super::attribute::{Attribute, Word};
use super::function::Function;
use super::signature::{self, Parameter, Passing};
use super::{macros, names};
use proc_macro2::{Group, Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote};
use std::rc::Rc;
use std::sync::atomic::{AtomicUsize, Ordering};
use syn::{Signature, Visibility};

/// The hidden method whose return type is the summary of `method`.
pub(super) fn companion_name(method: &str) -> String {
    format!("__ownership_{}", method.trim_start_matches("r#"))
}

/// The hidden method that only those methods have which may copy a secret.
pub(super) fn copy_mark_name(method: &str) -> String {
    format!("__copies_{}", method.trim_start_matches("r#"))
}

/// Stands for a contract on a field of the parameter with this number.
pub(super) fn promise_hash(word: Word, parameter: usize, path: &[Rc<str>]) -> u64 {
    crate::tokens::hash(&format!("{} {parameter} {}", word as u8, path.join(".")))
}

/// A `Summary`, as text in which `@` stands for the path of the support module.
pub(super) struct Facts {
    pub author: &'static str,
    pub is_fresh: bool,
    pub no_declassify: bool,
    pub promises: Vec<u64>,
    /// The four parts of each `Role`.
    pub roles: Vec<[&'static str; 4]>,
}

impl Facts {
    pub fn text(&self) -> String {
        let answer = |holds| if holds { "@::Yes" } else { "@::No" };
        let promises = self.promises.iter().fold("()".to_owned(), |rest, it| {
            format!("(@::Promise<{it}>, {rest})")
        });
        let roles = self
            .roles
            .iter()
            .rfold("@::Unknowns".to_owned(), |rest, parts| {
                format!("@::Roles<@::Role<@::{}>, {rest}>", parts.join(", @::"))
            });
        let (fresh, no_declassify) = (answer(self.is_fresh), answer(self.no_declassify));
        format!(
            "@::Summary<@::{}, {fresh}, {no_declassify}, {roles}, {promises}>",
            self.author
        )
    }

    /// The `Published` type of a function with these facts.
    pub fn published(&self, sig: &Signature, is_deferred: bool, is_free: bool) -> String {
        let timing = if is_deferred { "Deferred" } else { "Immediate" };
        let kind = if is_free || sig.receiver().is_some() {
            ""
        } else {
            "Associated"
        };
        format!("@::{timing}{kind}<{}>", self.text())
    }
}

/// The tokens of `text`, with the path `own` for each `@`.
pub(super) fn with_path(text: &str, own: &TokenStream) -> TokenStream {
    fn replaced(tokens: TokenStream, own: &TokenStream) -> TokenStream {
        let each = tokens.into_iter().map(|token| match token {
            TokenTree::Punct(mark) if mark.as_char() == '@' => own.clone(),
            TokenTree::Group(group) => {
                Group::new(group.delimiter(), replaced(group.stream(), own)).into_token_stream()
            }
            other => other.into(),
        });
        each.collect()
    }

    // Text is much the faster, but `$crate` cannot be lexed again.
    match own.to_string() {
        spelled if spelled.contains('$') => replaced(lex(text), own),
        spelled => lex(&text.replace('@', &spelled)),
    }
}

pub(super) const fn passing_name(passing: Passing) -> &'static str {
    match passing {
        Passing::Value => "ByValue",
        Passing::Shared => "ByRef",
        Passing::Unique => "ByMut",
    }
}

/// A macro of the function's name, which each `use` of the function brings along.
///
/// In `summary` and `outline`, `@` is the support module. The second may also use `$function`.
pub(super) fn same_named_macro(function: &Function, summary: &str, outline: &str) -> TokenStream {
    // Exported macros share one namespace for each crate.
    static COUNT: AtomicUsize = AtomicUsize::new(0);

    let (vis, name) = (&function.vis, &function.sig.ident);
    let unique = format_ident!(
        "__summary_{}_of_{}",
        COUNT.fetch_add(1, Ordering::Relaxed),
        name
    );
    let export = if matches!(vis, Visibility::Public(_)) {
        "#[macro_export]"
    } else {
        ""
    };
    let summary = summary.replace('@', "$own");
    let definition = lex(&format!(
        "#[doc(hidden)] #[allow(unused_macros, unknown_lints, non_local_definitions)] {export}
        macro_rules! {unique} {{
            (explain $own:ident $function:path) => {{ {outline} }};
            ($own:ident $name:ident $callee:ident) => {{ $own::never::<{summary}>() }};
        }}
        #[doc(hidden)] #[allow(unused_imports, clippy::pub_use)]"
    ));
    quote!(#definition #vis use #unique as #name;)
}

pub(super) struct Summary<'a> {
    pub attribute: &'a Attribute,
    function: &'a Function,
    pub sig: &'a Signature,
    pub parameters: Vec<Parameter<'a>>,
    /// The body names a method that copies a secret, or is not known.
    may_copy: bool,
    /// What a returned closure captures.
    pub captured: Vec<String>,
}

impl<'a> Summary<'a> {
    pub fn new(
        attribute: &'a Attribute,
        function: &'a Function,
        body: &str,
        captured: Vec<String>,
    ) -> Self {
        let sig = &function.sig;
        // The impls of a trait's method may do anything.
        let may_copy = function.body.is_none()
            || names::COPIERS
                .iter()
                .any(|it| signature::has_words(body, it));
        Self {
            attribute,
            function,
            sig,
            parameters: signature::parameters(sig),
            may_copy,
            captured,
        }
    }

    /// Without a body the companion has none either, so each impl of the trait must declare the same.
    pub fn of_method(&self) -> TokenStream {
        let (Function { vis, body, .. }, sig) = (self.function, self.sig);
        let (own, name) = (self.attribute.support_path(), sig.ident.to_string());
        let at_name = Span::call_site().located_at(sig.ident.span());
        let companion = Ident::new(&companion_name(&name), at_name);
        let summary = self
            .facts(false)
            .published(sig, sig.asyncness.is_some(), false);
        let summary = with_path(&summary, &own);
        // `inline` keeps a method that nothing calls out of the binary.
        let start = TokenStream::from_iter([lex("#[doc(hidden)] #[inline]"), quote!(#vis fn)]);
        let mut items = match body {
            Some(_) => quote!(#start #companion(&self) -> #summary { loop {} }),
            None => quote!(#[doc(hidden)] fn #companion(&self) -> #summary;),
        };
        // A trait's own mark stands for all its impls.
        if self.may_copy && !self.attribute.has(Word::OfTraitImpl) {
            let mark = lex(&copy_mark_name(&name));
            items.extend(quote!(#start #mark(&self) -> #own::Yes { #own::Yes }));
        }
        items.extend([start, self.outline_of_method(&own)]);
        items
    }

    pub fn of_free_function(&self) -> TokenStream {
        if macros::is_in_prelude(&self.sig.ident.to_string()) {
            return TokenStream::new();
        }
        let summary = self
            .facts(true)
            .published(self.sig, self.sig.asyncness.is_some(), true);
        same_named_macro(self.function, &summary, &self.outline_of_function())
    }

    fn facts(&self, is_free: bool) -> Facts {
        let says = |word, parameter: &Parameter<'_>| {
            parameter
                .name
                .as_ref()
                .is_some_and(|name| self.attribute.names(word, name, &[]))
        };
        let is_fresh = self.attribute.has(Word::Fresh);
        let forwards = self.parameters.iter().any(|it| says(Word::Forwards, it));
        let unpromised = if is_fresh || forwards {
            "Unreturned"
        } else {
            "Unpromised"
        };
        let roles = self.parameters.iter().map(|parameter| {
            let (is_retired, is_value) = (
                says(Word::Retires, parameter),
                parameter.passing == Passing::Value,
            );
            let fate = match parameter.passing {
                Passing::Value if says(Word::Forwards, parameter) => "Forwarded",
                Passing::Value if is_retired => "Kept",
                Passing::Unique if is_retired => "Renewed",
                Passing::Unique if says(Word::Keeps, parameter) => "Kept",
                _ => unpromised,
            };
            let lends =
                !is_fresh && (is_value && !is_retired || signature::may_lend(self.sig, parameter));
            let bytes = match (is_free, self.may_copy) {
                _ if is_retired => "Uncopied",
                (false, _) => "MaybeCopied",
                (true, true) => "Copied",
                (true, false) => "Uncopied",
            };
            [
                passing_name(parameter.passing),
                fate,
                if lends { "LentMut" } else { "Unlent" },
                bytes,
            ]
        });
        let on_fields = self.attribute.contracts().filter_map(|clause| {
            let value = clause.value.as_ref().filter(|it| !it.members.is_empty())?;
            let parameter = self
                .parameters
                .iter()
                .position(|it| it.is_named(&value.root))?;
            let path: Vec<_> = value.members.iter().map(super::syntax::key_of).collect();
            Some(promise_hash(clause.word, parameter, &path))
        });
        let mut promises: Vec<u64> = on_fields.collect();
        promises.sort_unstable();
        Facts {
            author: "User",
            is_fresh: is_fresh || forwards,
            no_declassify: self.attribute.has(Word::NoDeclassify),
            promises,
            roles: roles.collect(),
        }
    }
}
