//! The words inside `#[ownership(..)]`.

use crate::crate_path::CratePath;
use proc_macro2::{Ident, Span, TokenStream};
use quote::ToTokens;
use std::fmt;
use syn::ext::IdentExt as _;
use syn::parse::{Parse, ParseStream};
use syn::punctuated::Punctuated;
use syn::{Member, Token, parenthesized};

/// What a word says.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Word {
    Fresh,
    Forwards,
    Retires,
    Keeps,
    NoDeclassify,
    NoSecretAcrossAwait,
    /// Vouches that a value holds no secret.
    Plain,
    /// Allows a variable-length container of secrets.
    Collection,
    /// Checks the body and gives callers no summary.
    Unpublished,
    /// Says that this is no free function, where nothing in it shows that.
    Associated,
    /// The attribute of an inherent impl block has handed this down.
    OfImpl,
    /// The attribute of a trait impl has handed this down.
    OfTraitImpl,
    /// The compiler has been asked about each `#[cfg]` of the body.
    Configured,
    /// The `#[cfg]` with this number holds.
    Holds,
}

impl Word {
    const ALL: [(Self, &str); 14] = [
        (Self::Fresh, "fresh"),
        (Self::Forwards, "forwards"),
        (Self::Retires, "retires"),
        (Self::Keeps, "keeps"),
        (Self::NoDeclassify, "no_declassify"),
        (Self::NoSecretAcrossAwait, "no_secret_across_await"),
        (Self::Plain, "plain"),
        (Self::Collection, "collection"),
        (Self::Unpublished, "unpublished"),
        (Self::Associated, "associated"),
        (Self::OfImpl, "__of_impl"),
        (Self::OfTraitImpl, "__of_trait_impl"),
        (Self::Configured, "__configured"),
        (Self::Holds, "__holds"),
    ];

    const fn names_values(self) -> bool {
        matches!(
            self,
            Self::Forwards
                | Self::Retires
                | Self::Keeps
                | Self::Plain
                | Self::Collection
                | Self::Holds
        )
    }

    /// Whether it promises something of the function, rather than guiding the check.
    pub const fn is_contract(self) -> bool {
        matches!(
            self,
            Self::Fresh
                | Self::Forwards
                | Self::Retires
                | Self::Keeps
                | Self::NoDeclassify
                | Self::NoSecretAcrossAwait
        )
    }
}

/// A parameter or a variable, or a field in one: `self.traffic.key`.
#[derive(Clone, PartialEq, Eq)]
pub(super) struct ValuePath {
    pub root: Ident,
    pub members: Vec<Member>,
}

/// One word, with one of the values that it names.
#[derive(Clone)]
pub(super) struct Clause {
    pub word: Word,
    pub keyword: Ident,
    pub value: Option<ValuePath>,
}

impl Clause {
    /// Whether it names a whole parameter or variable, and no field.
    pub fn names_whole(&self) -> bool {
        self.value
            .as_ref()
            .is_some_and(|value| value.members.is_empty())
    }
}

/// Everything inside the attribute.
#[derive(Clone, Default)]
pub(super) struct Attribute {
    pub clauses: Vec<Clause>,
    pub crate_path: Option<CratePath>,
}

impl Parse for Attribute {
    fn parse(input: ParseStream<'_>) -> syn::Result<Self> {
        let mut attribute = Self::default();
        while !input.is_empty() {
            let keyword = input
                .call(Ident::parse_any)
                .map_err(|error| unknown(error.span()))?;
            if keyword == "crate" {
                input.parse::<Token![=]>()?;
                attribute.crate_path = Some(input.parse()?);
            } else {
                let (word, _) = Word::ALL
                    .into_iter()
                    .find(|(_, name)| keyword == name)
                    .ok_or_else(|| unknown(keyword.span()))?;
                for value in parse_values(input, word, &keyword)? {
                    let keyword = keyword.clone();
                    attribute.add(Clause {
                        word,
                        keyword,
                        value,
                    });
                }
            }
            if !input.is_empty() {
                input.parse::<Token![,]>()?;
            }
        }
        Ok(attribute)
    }
}

impl Attribute {
    /// A clause may come twice: from an impl block and from its method. The later one stays.
    pub fn add(&mut self, clause: Clause) {
        let is_same = |other: &Clause| other.word == clause.word && other.value == clause.value;
        self.clauses.retain(|other| !is_same(other));
        self.clauses.push(clause);
    }

    pub fn has(&self, word: Word) -> bool {
        self.clauses.iter().any(|clause| clause.word == word)
    }

    /// Whether `word` names exactly this value.
    pub fn names(&self, word: Word, root: &Ident, members: &[Member]) -> bool {
        self.values(word)
            .any(|value| value.root == *root && value.members == members)
    }

    pub fn values(&self, word: Word) -> impl Iterator<Item = &ValuePath> {
        let clauses = self
            .clauses
            .iter()
            .filter(move |clause| clause.word == word);
        clauses.filter_map(|clause| clause.value.as_ref())
    }

    pub fn contracts(&self) -> impl Iterator<Item = &Clause> {
        self.clauses
            .iter()
            .filter(|clause| clause.word.is_contract())
    }

    /// The attribute again, with more words.
    pub fn repeated(&self, more: &TokenStream) -> TokenStream {
        let (clauses, path) = (&self.clauses, self.crate_path.clone().unwrap_or_default());
        let renamed = self.crate_path.iter();
        quote::quote!(#[#path::ownership::ownership(#(#clauses,)* #more #(, crate = #renamed)*)])
    }

    /// The path of the module that generated code uses.
    pub fn support_path(&self) -> TokenStream {
        let crate_path = self.crate_path.clone().unwrap_or_default();
        quote::quote!(#crate_path::ownership::__private)
    }
}

fn parse_values(
    input: ParseStream<'_>,
    word: Word,
    keyword: &Ident,
) -> syn::Result<Vec<Option<ValuePath>>> {
    let error = |advice| {
        Err(syn::Error::new(
            keyword.span(),
            format!("SB0929: `{keyword}` {advice}"),
        ))
    };
    let has_list = input.peek(syn::token::Paren);
    if !word.names_values() {
        return if has_list {
            error("takes no arguments".to_owned())
        } else {
            Ok(vec![None])
        };
    }
    let mut values = Vec::new();
    if has_list {
        let list;
        parenthesized!(list in input);
        let paths = Punctuated::<ValuePath, Token![,]>::parse_terminated(&list)?;
        values.extend(paths.into_iter().map(Some));
    }
    if values.is_empty() {
        return error(format!("must name a value, as in `{keyword}(key)`"));
    }
    Ok(values)
}

fn unknown(span: Span) -> syn::Error {
    syn::Error::new(
        span,
        "SB0929: expected `fresh`, `forwards(..)`, `retires(..)`, `keeps(..)`, `no_declassify`, \
         `no_secret_across_await`, `plain(..)`, `collection(..)`, `unpublished`, `associated` or `crate = ..`",
    )
}

impl Parse for ValuePath {
    fn parse(input: ParseStream<'_>) -> syn::Result<Self> {
        let expr: syn::Expr = input.parse()?;
        Self::of(&expr).ok_or_else(|| {
            syn::Error::new_spanned(expr, "SB0929: expected a name such as `key` or `self.key`")
        })
    }
}

impl ValuePath {
    fn of(expr: &syn::Expr) -> Option<Self> {
        match expr {
            syn::Expr::Group(group) => Self::of(&group.expr),
            syn::Expr::Path(path) => Some(Self {
                root: path.path.get_ident()?.clone(),
                members: Vec::new(),
            }),
            syn::Expr::Field(field) => {
                let mut path = Self::of(&field.base)?;
                path.members.push(field.member.clone());
                Some(path)
            }
            _ => None,
        }
    }
}

impl ToTokens for ValuePath {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        let Self { root, members } = self;
        tokens.extend(quote::quote!(#root #(.#members)*));
    }
}

impl fmt::Display for ValuePath {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}", self.root)?;
        self.members
            .iter()
            .try_for_each(|member| write!(formatter, ".{}", member.to_token_stream()))
    }
}

impl ToTokens for Clause {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        let (keyword, value) = (&self.keyword, self.value.iter());
        tokens.extend(quote::quote!(#keyword #((#value))*));
    }
}

impl fmt::Display for Clause {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.value {
            Some(value) => write!(formatter, "{}({value})", self.keyword),
            None => write!(formatter, "{}", self.keyword),
        }
    }
}
