//! Ties the questions to a copy of the body, in which the compiler infers each type.
//!
//! The copy follows a `loop {}`, so it is type-checked and then dropped: it is never borrow-checked,
//! adds nothing to a future and makes no instruction. The user's own statements stay as they are.

mod closures;
mod ties;

use super::answers::{Answers, lex, slot_name};
use super::flow::Analysis;
use super::paths::{self, last_name};
use super::questions::{Aspect, Node, Site, Sites, Subject};
use super::syntax::{has_body, ungrouped};
use proc_macro2::{Ident, Span, TokenStream};
use quote::quote;
use std::collections::{BTreeMap, BTreeSet};
use syn::visit::Visit;
use syn::visit_mut::{self, VisitMut};
use syn::{BinOp, Block, Expr, ExprCall, FnArg, Item, Pat, Signature, Stmt};

/// The copy stands in the body's own block, where it sees the original's items but not its macros.
pub(super) fn drop_item(stmt: &mut Stmt) {
    match stmt {
        Stmt::Item(Item::Macro(item)) if item.ident.is_some() => {}
        Stmt::Item(item) => *item = Item::Verbatim(TokenStream::new()),
        _ => {}
    }
}

/// Writes the shadow of one function. It knows the nodes of the copy by their addresses.
pub(super) struct Shadow {
    sites: Sites,
    /// The sites that the answers use.
    slots: BTreeSet<Site>,
    captures: BTreeMap<Node, Vec<(Ident, Site)>>,
    redeclared: BTreeMap<Node, Vec<(Ident, Site)>>,
    /// Whether the classifier may come across a closure's type.
    classifies_closures: bool,
    answers: TokenStream,
    /// The expressions whose expected type is only a hint, which `tie` would insist on.
    hinted: BTreeSet<Node>,
    /// The closures that are arguments: whether each may be made a `fn`, and the later argument
    /// that its parameters' types may depend on.
    arguments: BTreeMap<Node, (bool, Option<Node>)>,
    /// The statements that are to follow such a later argument.
    postponed: BTreeMap<Node, TokenStream>,
    /// How many closures and async blocks with variables of their own are around the current point.
    closures: usize,
    /// The slots that have been named so far, in order.
    ties: Vec<Site>,
    /// Those that are named in code which a macro may leave out.
    optional: BTreeSet<Site>,
}

impl Shadow {
    pub fn new(analysis: Analysis<'_>, answers: Answers, classifies_closures: bool) -> Self {
        let (mut slots, captures) = (answers.slots, analysis.captures);
        if classifies_closures {
            slots.extend(captures.values().flatten().map(|it| it.1));
        }
        Self {
            sites: analysis.sites,
            slots,
            captures,
            redeclared: analysis.redeclared,
            classifies_closures,
            answers: answers.code,
            hinted: BTreeSet::new(),
            arguments: BTreeMap::new(),
            postponed: BTreeMap::new(),
            closures: 0,
            ties: Vec::new(),
            optional: BTreeSet::new(),
        }
    }

    /// Statements that never finish. The copy is left out if no question is about it, unless
    /// `is_needed` says otherwise.
    pub fn write(
        mut self,
        support: &TokenStream,
        sig: &Signature,
        copy: &mut Block,
        is_needed: bool,
    ) -> TokenStream {
        let mut inputs = TokenStream::new();
        for input in &sig.inputs {
            if let FnArg::Typed(typed) = input {
                inputs.extend(self.bindings(&typed.pat));
            }
        }
        let is_in_body = |it: &&Site| {
            matches!(
                self.sites.subject(**it),
                Subject::Node | Subject::Callee(..)
            )
        };
        let is_needed = is_needed || self.slots.iter().filter(is_in_body).count() > self.ties.len();
        let copy = is_needed.then(|| {
            self.visit_block_mut(copy);
            quote!(return #copy;)
        });
        let (mut declared, [mut written, mut defaults]): (String, [TokenStream; 2]) =
            Default::default();
        for &site in &self.slots {
            let name = variable(site);
            match self.sites.subject(site) {
                Subject::Written(ty) => written.extend(quote!(let #name = #ty;)),
                Subject::Parameter(it) => written.extend(quote!(let #name = __own::of(&#it);)),
                subject if self.optional.contains(&site) => {
                    let default = if let Subject::Node = subject {
                        quote!(peel)
                    } else {
                        quote!(or_no_summary)
                    };
                    written.extend(quote!(let #name = __own::Ty::NEW;));
                    defaults.extend(quote!(#name.#default();));
                }
                _ => declared += &format!("let {};", slot_name(site)),
            }
        }
        if self
            .slots
            .iter()
            .any(|it| matches!(self.sites.subject(*it), Subject::Callee(..)))
        {
            declared += "use __own::std_function as __callee;";
        }
        let (declared, answers) = (lex(&declared), self.answers);
        quote!(loop {}; use #support as __own; #declared #written #inputs #copy #defaults #answers)
    }

    fn used(&mut self, site: Site) -> Option<TokenStream> {
        self.ties.push(*self.slots.get(&site)?);
        Some(variable(site))
    }

    fn slot(&mut self, node: Node, aspect: Aspect) -> Option<TokenStream> {
        self.used(self.sites.find(node, aspect)?)
    }

    /// Statements that tie the names which `pat` binds.
    fn bindings(&mut self, pat: &Pat) -> TokenStream {
        struct Names<'s>(&'s mut Shadow, TokenStream);

        impl Visit<'_> for Names<'_> {
            fn visit_pat_ident(&mut self, binding: &syn::PatIdent) {
                if let Some(slot) = self.0.slot(Node::of(binding), Aspect::Type) {
                    let name = &binding.ident;
                    self.1.extend(quote!(__own::at(#slot, &#name);));
                }
                syn::visit::visit_pat_ident(self, binding);
            }

            fn visit_expr(&mut self, _: &Expr) {}
        }

        let mut names = Names(self, TokenStream::new());
        names.visit_pat(pat);
        names.1
    }

    /// The same for the last link of a condition.
    fn bindings_of(&mut self, condition: &Expr) -> TokenStream {
        match condition {
            Expr::Let(binding) => self.bindings(&binding.pat),
            Expr::Binary(both) if matches!(both.op, BinOp::And(_)) => self.bindings_of(&both.right),
            _ => TokenStream::new(),
        }
    }

    /// One statement for each variable that `variables` lists at `node`, if its slot is used.
    fn each_variable(
        &mut self,
        variables: Option<Vec<(Ident, Site)>>,
        write: fn(Ident, TokenStream) -> TokenStream,
    ) -> TokenStream {
        let each = variables
            .into_iter()
            .flatten()
            .filter_map(|(name, site)| Some(write(name, self.used(site)?)));
        each.collect()
    }

    /// The call, with what is asked about its callee tied.
    fn tied_call(&mut self, call: &ExprCall, takes_closure: bool) -> Option<TokenStream> {
        let Expr::Path(path) = ungrouped(&call.func) else {
            return None;
        };
        let (node, arguments, name) = (Node::of(call), &call.args, last_name(&path.path));
        if let Some(slot) = self.slot(node, Aspect::Constructor) {
            let import = paths::import(&path.path, &quote!(__made));
            let tie = quote!({ #import if let __made { .. } = __own::value(#slot) {} });
            return Some(quote!(({ use __own::NoType as __made; #tie #call })));
        }
        let ty = self.slot(node, Aspect::Function);
        let function = ty
            .as_ref()
            .map_or_else(|| quote!(#path), |ty| quote!(__own::tie(#ty, #path)));
        let Some(summary) = self.slot(node, Aspect::Summary) else {
            return ty.map(|_| quote!(#function(#arguments)));
        };
        let found = call_published(&path.path, &quote!(__own #name __function));
        // A function that has been through a variable no longer gives its closures their types.
        let (bound, called) = if takes_closure {
            (quote!(()), function)
        } else {
            (function, quote!(__function))
        };
        Some(
            quote!(({ let __function = #bound; __own::tie(#summary, #found); #called(#arguments) })),
        )
    }
}

fn variable(site: Site) -> TokenStream {
    proc_macro2::TokenTree::from(Ident::new(&slot_name(site), Span::call_site())).into()
}

/// The tokens that call the macro which a free function publishes. If it has none, the `use` brings
/// in no macro, and the `__callee` of the enclosing scope answers from std's table.
pub(super) fn call_published(function: &syn::Path, arguments: &TokenStream) -> TokenStream {
    let import = paths::import(function, &quote!(__callee));
    quote!({ #import __callee!(#arguments) })
}

/// A variable cannot be called `self`.
fn without_self(name: &Ident) -> Ident {
    if name == "self" {
        Ident::new("__self", name.span())
    } else {
        name.clone()
    }
}

fn statements(tokens: TokenStream) -> Option<Stmt> {
    (!tokens.is_empty()).then_some(Stmt::Item(Item::Verbatim(tokens)))
}
