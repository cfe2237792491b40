//! A function's tokens, parsed no further than is needed. An unoptimized macro parses slowly.

use super::signature::has_word;
use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::parse::{ParseStream, Parser as _};
use syn::{Attribute, Block, Signature, Stmt, Visibility};

/// A function, a method, or a trait's method, which may have no body.
pub(super) struct Function {
    /// The inside of each outer attribute.
    pub attrs: Vec<Group>,
    /// From the visibility to the end of the signature.
    head: TokenStream,
    pub vis: Visibility,
    pub sig: Signature,
    pub body: Option<Group>,
}

/// The group inside those that `macro_rules!` puts around a fragment.
pub(super) fn unwrapped(mut tokens: Vec<TokenTree>) -> Vec<TokenTree> {
    while let Some(TokenTree::Group(last)) =
        tokens.last().filter(|it| is_group(it, Delimiter::None))
    {
        let inside = last.stream();
        tokens.pop();
        tokens.extend(inside);
    }
    tokens
}

pub(super) fn is_group(token: &TokenTree, delimiter: Delimiter) -> bool {
    matches!(token, TokenTree::Group(group) if group.delimiter() == delimiter)
}

pub(super) fn is_mark(token: Option<&TokenTree>, mark: char) -> bool {
    matches!(token, Some(TokenTree::Punct(it)) if it.as_char() == mark)
}

/// Where the inner attributes at the start of a block end.
pub(super) fn after_inner_attrs(tokens: &[TokenTree]) -> usize {
    let is_inner = |it: &&[TokenTree]| is_mark(it.first(), '#') && is_mark(it.get(1), '!');
    3 * tokens.chunks(3).take_while(is_inner).count()
}

impl Function {
    /// `None` if the tokens are no function.
    pub fn of(tokens: TokenStream) -> Option<Self> {
        let mut tokens = unwrapped(tokens.into_iter().collect());
        let body = match tokens.pop()? {
            TokenTree::Group(body) if body.delimiter() == Delimiter::Brace => Some(body),
            last => is_mark(Some(&last), ';').then_some(None)?,
        };
        let (mut attrs, mut rest) = (Vec::new(), &tokens[..]);
        while let (true, [_, TokenTree::Group(attr), after @ ..]) =
            (is_mark(rest.first(), '#'), rest)
        {
            attrs.push(attr.clone());
            rest = after;
        }
        let head: TokenStream = rest.iter().cloned().collect();
        let parser = |input: ParseStream<'_>| Ok((input.parse()?, input.parse()?));
        let (vis, sig) = parser.parse2(head.clone()).ok()?;
        Some(Self {
            attrs,
            head,
            vis,
            sig,
            body,
        })
    }

    pub fn parse_body(&self) -> Option<syn::Result<Block>> {
        let body = self.body.as_ref()?;
        let parser = |input: ParseStream<'_>| {
            input.call(Attribute::parse_inner)?;
            let brace_token = syn::token::Brace(body.delim_span());
            Ok(Block {
                brace_token,
                stmts: input.call(Block::parse_within)?,
            })
        };
        Some(parser.parse2(body.stream()))
    }

    /// The function, with `first` before the statements of its body.
    pub fn starting_with(&self, first: TokenStream) -> TokenStream {
        let (attrs, head) = (&self.attrs, &self.head);
        let body = match &self.body {
            None => quote!(;),
            Some(body) if first.is_empty() => body.to_token_stream(),
            Some(body) => {
                let mut tokens: Vec<TokenTree> = body.stream().into_iter().collect();
                let stmts = tokens.split_off(after_inner_attrs(&tokens));
                let mut group = Group::new(Delimiter::Brace, quote!(#(#tokens)* #first #(#stmts)*));
                group.set_span(body.span());
                group.into_token_stream()
            }
        };
        quote!(#(# #attrs)* #head #body)
    }

    /// Whether it can only stand in an impl block or a trait. `text` is that of its body.
    pub fn names_self(&self, text: &str) -> bool {
        let names_it = |stmt: &Stmt| !matches!(stmt, Stmt::Item(_)) && has_word(stmt, "Self");
        let body_does = || {
            self.parse_body()
                .is_some_and(|it| it.is_ok_and(|it| it.stmts.iter().any(names_it)))
        };
        self.body.is_none()
            || self.sig.receiver().is_some()
            || has_word(&self.head, "Self")
            || text.contains("Self") && body_does()
    }

    /// Its `#[cfg]` attributes, for the items that go with it.
    pub fn conditions(&self) -> TokenStream {
        let conditions = self.attrs.iter().filter(|attr| first_word(attr) == "cfg");
        quote!(#(# #conditions)*)
    }

    pub fn is_conditional(&self) -> bool {
        self.attrs
            .iter()
            .any(|attr| matches!(&*first_word(attr), "cfg" | "cfg_attr" | ""))
    }
}

/// Empty if the attribute starts with no name, as one that a macro has passed on does.
fn first_word(attr: &Group) -> String {
    match attr.stream().into_iter().next() {
        Some(TokenTree::Ident(word)) => word.to_string(),
        _ => String::new(),
    }
}
