//! A macro that is not known may do anything with the variables that it is shown.

use super::bytes::lent;
use super::*;
use crate::contracts::function::is_mark;
use crate::contracts::macros::captured_names;
use crate::contracts::paths::{is_capitalized, last_name};
use crate::contracts::signature::{has_word, has_words};
use proc_macro2::{Delimiter, TokenTree};
use quote::quote;
use syn::{Macro, Path, StmtMacro};

fn is_arguments(token: Option<&TokenTree>) -> bool {
    matches!(token, Some(TokenTree::Group(it)) if it.delimiter() == Delimiter::Parenthesis)
}

/// The most calls and awaits in any one item of a list. A way out of a secret counts twice.
fn longest_chain(tokens: TokenStream) -> usize {
    let tokens: Vec<TokenTree> = tokens.into_iter().collect();
    let items = tokens.split(|token| is_mark(Some(token), ','));
    let count = |item: &[TokenTree]| {
        let steps = item.iter().enumerate().map(|(at, token)| match token {
            TokenTree::Group(group) => longest_chain(group.stream()),
            TokenTree::Ident(name) if names::is_way_out(&name.to_string()) => 2,
            TokenTree::Ident(name) => {
                let is_call = is_arguments(item.get(at + 1))
                    || is_mark(item.get(at + 1), ':') && is_mark(item.get(at + 3), '<');
                usize::from(name == "await" || is_call && !is_capitalized(name))
            }
            _ => 0,
        });
        steps.sum()
    };
    items.map(count).max().unwrap_or(0)
}

impl<'a> Flow<'a> {
    pub(super) fn statement_macro(&mut self, statement: &'a StmtMacro) {
        self.unknown_macro(&statement.mac);
        self.statement_macros
            .push(statement.mac.tokens.to_string().replace('\n', " "));
        // As `pin!` does, it may declare a variable again, with another type.
        let mut redeclared = Vec::new();
        for token in statement.mac.tokens.clone() {
            let TokenTree::Ident(name) = token else {
                continue;
            };
            if let Some(root) = self
                .variable(&name.to_string(), false)
                .filter(|_| name != "self")
            {
                let site = self.found.sites.unnamed();
                let variable = self.roots[root]
                    .name
                    .as_mut()
                    .expect("a variable has a name");
                variable.2 = site;
                redeclared.push((variable.0.clone(), site));
            }
        }
        self.found
            .redeclared
            .insert(Node::of(statement), redeclared);
    }

    /// Whether `path` is one name, which a macro of the body may have declared with this keyword.
    pub(super) fn may_come_from_macro(&self, keyword: &str, path: &Path) -> bool {
        let is_in = |name: &Ident, text: &String| has_words(text, &format!("{keyword}{name}"));
        let is_named = |name: &Ident| self.statement_macros.iter().any(|text| is_in(name, text));
        path.get_ident()
            .is_some_and(|name| is_named(name) && name != "None")
    }

    pub(super) fn unknown_macro(&mut self, call: &'a Macro) -> Value {
        let mut tokens = call.tokens.clone();
        // A macro that is defined in the body may name the body's variables itself.
        if self
            .defined_macros
            .iter()
            .any(|it| it.0 == *last_name(&call.path))
        {
            tokens.extend(self.defined_macros.iter().map(|it| it.1.clone()));
        }
        if self.needs.no_declassify || self.needs.live && self.frame().is_async {
            self.report_if(
                "UnreadMacro",
                &call.path,
                Condition::known(longest_chain(tokens.clone()) > 1),
            );
        }
        let mut places = Vec::new();
        let follows_fields = self.needs.effects && !has_word(&tokens, "cfg");
        self.mentions(tokens, follows_fields, &mut places);
        self.suspend(&call.path, NONE);

        let shown = places
            .iter()
            .fold(NONE, |all, place| all | self.read(place).all());
        self.report(Problem::Fixed("Formatted"), &call.path, lent(shown));
        let arguments = places.into_iter().map(Argument::receiver).collect();
        let value = self.apply(Call::unknown(&call.path, Site::CARRIER), arguments);
        self.may_jump_anywhere(&value);
        let site = if self.frames.len() == 1 {
            self.result
        } else {
            Site::CARRIER
        };
        self.may_exit(self.restricted(value.clone(), site), &call.path);
        value
    }

    /// The variables that the tokens name, and the fields of `self` if those are sure to exist.
    fn mentions(&mut self, tokens: TokenStream, follows_fields: bool, places: &mut Vec<Place>) {
        let tokens: Vec<TokenTree> = tokens.into_iter().collect();
        for (at, token) in tokens.iter().enumerate() {
            // After one dot comes a field or a method, and after two an expression.
            let dots = tokens[..at]
                .iter()
                .rev()
                .take_while(|it| is_mark(Some(it), '.'))
                .count();
            let names = match token {
                TokenTree::Group(group) => {
                    self.mentions(group.stream(), follows_fields, places);
                    continue;
                }
                TokenTree::Ident(name) if name == "self" && follows_fields => {
                    places.extend(self.field_of_self(name, &tokens[at + 1..]));
                    continue;
                }
                TokenTree::Ident(name) if dots != 1 => vec![name.to_string()],
                TokenTree::Literal(text) => captured_names(&text.to_string()),
                _ => continue,
            };
            for name in names {
                let place = self
                    .variable(&name, false)
                    .map(|root| self.place_of_variable(root));
                let is_new = |new: &Place| {
                    !places
                        .iter()
                        .any(|it| (it.root, &it.path, it.site) == (new.root, &new.path, new.site))
                };
                places.extend(place.filter(is_new));
            }
        }
    }

    fn field_of_self(&mut self, name: &Ident, mut rest: &[TokenTree]) -> Option<Place> {
        let root = self.variable("self", false)?;
        let (mut place, mut fields) = (self.place_of_variable(root), Vec::new());
        while let [dot, TokenTree::Ident(field), after @ ..] = rest {
            let is_call = is_arguments(after.first()) || is_mark(after.first(), ':');
            if !is_mark(Some(dot), '.') || field == "await" || is_call {
                break;
            }
            place.step(Some(field.to_string().into()));
            fields.push(field);
            rest = after;
        }
        place.retype(
            self.found
                .sites
                .written(quote!(__own::of(&#name #(.#fields)*))),
        );
        Some(place)
    }
}
