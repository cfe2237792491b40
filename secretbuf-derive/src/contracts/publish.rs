//! Writes the summary that callers read, and the outline that `explain!` reads.

use super::answers::lex;
use super::attribute::{Attribute, Word};
use super::function::Function;
use super::signature::{self, Parameter, Passing};
use super::{macros, names};
use proc_macro2::{Group, Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote};
use std::sync::atomic::{AtomicUsize, Ordering};
use syn::{FnArg, ReturnType, Safety, Signature, Type, Visibility};

/// The hidden method whose return type is the summary of `method`.
pub(super) fn companion_name(method: &str) -> String {
    format!("__ownership_{}", method.trim_start_matches("r#"))
}

/// The hidden method that only those methods have which may copy a secret.
pub(super) fn copy_mark_name(method: &str) -> String {
    format!("__copies_{}", method.trim_start_matches("r#"))
}

pub(super) fn outline_name(method: &Ident) -> Ident {
    format_ident!("__outline_of_{}", method)
}

/// Stands for a contract on a field of the parameter with this number. The hash is FNV-1a.
pub(super) fn promise_hash(word: Word, parameter: usize, path: &[impl AsRef<str>]) -> u64 {
    let fields: Vec<&str> = path.iter().map(AsRef::as_ref).collect();
    let text = format!("{} {parameter} {}", word as u8, fields.join("."));
    text.bytes().fold(0xcbf2_9ce4_8422_2325, |hash, byte| {
        (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3)
    })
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
    attribute: &'a Attribute,
    function: &'a Function,
    sig: &'a Signature,
    parameters: Vec<Parameter<'a>>,
    /// The body names a method that copies a secret, or is not known.
    may_copy: bool,
    /// What a returned closure captures.
    captured: Vec<String>,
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
        let companion = Ident::new(
            &companion_name(&name),
            Span::call_site().located_at(sig.ident.span()),
        );
        let summary = self
            .facts(false)
            .published(sig, sig.asyncness.is_some(), false);
        // `inline` keeps them out of the binary. A trait's methods are as public as the trait.
        let is_private = self.attribute.has(Word::OfTraitImpl)
            || self.attribute.has(Word::OfImpl) && !matches!(vis, Visibility::Public(_));
        let (hidden, inline) = (if is_private { "" } else { "#[doc(hidden)]" }, "#[inline]");
        let start = format!("{hidden} {inline}");
        let (first, end) = if body.is_some() {
            (&*start, "{ loop {} }")
        } else {
            (hidden, ";")
        };
        let mut parts = vec![
            lex(first),
            quote!(#vis fn #companion),
            with_path(&format!("(&self) -> {summary} {end}"), &own),
        ];
        // A trait's own mark stands for all its impls.
        if self.may_copy && !self.attribute.has(Word::OfTraitImpl) {
            let mark = format!("fn {}(&self) -> @::Yes {{ @::Yes }}", copy_mark_name(&name));
            parts.extend([lex(&start), vis.to_token_stream(), with_path(&mark, &own)]);
        }
        // The bound lets a trait be used as `dyn`.
        let bound = if self.attribute.has(Word::OfImpl) {
            ""
        } else {
            "where for<'__any> Self: ::core::marker::Sized"
        };
        let (outline, types) = (outline_name(&sig.ident), self.types());
        parts.extend([
            lex(&start),
            quote!(#vis fn #outline(_: &()) -> #own::Outline<#types>),
        ]);
        parts.extend([lex(bound), {
            let text = self.outline();
            quote!({ #own::outline(#text) })
        }]);
        parts.into_iter().collect()
    }

    /// The list of types in a method's outline.
    fn types(&self) -> TokenStream {
        if self.is_generic()
            || !self.sig.generics.params.is_empty()
            || signature::has_word(&self.sig.output, "impl")
        {
            return quote!(());
        }
        let result = match &self.sig.output {
            ReturnType::Default => quote!(((), ())),
            ReturnType::Type(_, ty) => quote!((#ty, ())),
        };
        self.parameters.iter().rfold(result, |rest, parameter| {
            match (parameter.input, parameter.target) {
                (FnArg::Typed(syn::PatType { ty, .. }), _) => quote!((#ty, #rest)),
                (_, target) => {
                    let target = target.map_or_else(|| quote!(Self), ToTokens::to_token_stream);
                    let reference = (parameter.passing != Passing::Value).then(|| quote!(&));
                    quote!((#reference #target, #rest))
                }
            }
        })
    }

    pub fn of_free_function(&self) -> TokenStream {
        if macros::is_in_prelude(&self.sig.ident.to_string()) {
            return TokenStream::new();
        }
        let (text, is_async) = (self.outline(), self.sig.asyncness.is_some());
        let outline = if self.is_generic() || matches!(self.sig.safety, Safety::Unsafe(_)) {
            format!("$own::outline::<()>({text:?})")
        } else {
            let names = (0..self.parameters.len()).map(|it| format!("t{it} "));
            let (listed, reversed): (String, String) =
                (names.clone().collect(), names.rev().collect());
            let wait = if is_async { ".await" } else { "" };
            format!("$own::outline_of_call!({text:?}, $function, [{listed}], [{reversed}] {wait})")
        };
        same_named_macro(
            self.function,
            &self.facts(true).published(self.sig, is_async, true),
            &outline,
        )
    }

    /// Whether its types cannot be named from outside.
    fn is_generic(&self) -> bool {
        let generics = &self.sig.generics;
        generics.params.len() > generics.lifetimes().count()
            || generics.where_clause.is_some()
            || signature::has_word(&self.sig.inputs, "impl")
            || matches!(&self.sig.output, ReturnType::Type(_, ty) if matches!(**ty, Type::Never(_)))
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

    /// The text of an `Outline`.
    fn outline(&self) -> String {
        let words = |wanted: &dyn Fn(&super::attribute::Clause) -> bool| -> String {
            self.attribute
                .contracts()
                .filter(|it| wanted(it))
                .map(|it| format!(";{it}"))
                .collect()
        };
        let mut text = self.sig.ident.to_string()
            + &words(&|it| matches!(it.word, Word::NoDeclassify | Word::NoSecretAcrossAwait));
        for parameter in &self.parameters {
            let passing = match parameter.passing {
                Passing::Value => "consumed",
                Passing::Shared => "borrowed",
                Passing::Unique => "uniquely borrowed",
            };
            let contracts = words(&|it| {
                it.value
                    .as_ref()
                    .is_some_and(|value| parameter.is_named(&value.root))
            });
            text += &format!("\n{};{passing}{contracts}", parameter.label());
        }
        text += &format!(
            "\nresult;{}",
            words(&|it| matches!(it.word, Word::Fresh | Word::Forwards))
        );
        self.captured
            .iter()
            .fold(text, |text, words| text + ";" + words)
    }
}
