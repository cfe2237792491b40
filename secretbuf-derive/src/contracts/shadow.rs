//! Ties the questions to a copy of the body, in which the compiler infers each type.
//!
//! The copy follows a `loop {}`, so it is type-checked and then dropped: it is never borrow-checked,
//! adds nothing to a future and makes no instruction. The user's own statements stay as they are.

use super::answers::{Answers, lex, slot_name};
use super::flow::Analysis;
use super::names;
use super::paths::{self, last_name};
use super::questions::{Aspect, Node, Site, Sites, Subject};
use super::syntax::{has_body, is_place, ungrouped};
use proc_macro2::{Ident, Span, TokenStream};
use quote::{format_ident, quote};
use std::collections::{BTreeMap, BTreeSet};
use syn::visit::Visit;
use syn::visit_mut::{self, VisitMut};
use syn::{BinOp, Block, Expr, ExprCall, ExprClosure, FnArg, Item, Pat, Signature, Stmt};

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
    /// How often a slot has been named so far.
    ties: usize,
}

impl Shadow {
    pub fn new(analysis: Analysis<'_>, answers: Answers, classifies_closures: bool) -> Self {
        let Analysis {
            sites,
            captures,
            redeclared,
            ..
        } = analysis;
        let mut slots = answers.slots;
        slots.extend(
            captures
                .values()
                .flatten()
                .map(|it| it.1)
                .filter(|_| classifies_closures),
        );
        Self {
            sites,
            slots,
            captures,
            redeclared,
            classifies_closures,
            answers: answers.code,
            hinted: BTreeSet::new(),
            arguments: BTreeMap::new(),
            postponed: BTreeMap::new(),
            closures: 0,
            ties: 0,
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
        let is_needed = is_needed || self.slots.iter().filter(is_in_body).count() > self.ties;
        let copy = is_needed.then(|| {
            self.visit_block_mut(copy);
            quote!(return #copy;)
        });
        let (mut declared, mut written) = (String::new(), TokenStream::new());
        for &site in &self.slots {
            let name = || variable(site);
            match self.sites.subject(site) {
                Subject::Written(ty) => written.extend([quote!(let), name(), quote!(= #ty;)]),
                Subject::Parameter(it) => {
                    written.extend([quote!(let), name(), quote!(= __own::of(&#it);)])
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
        let start = quote!(loop {}; use #support as __own;);
        [
            start,
            lex(&declared),
            written,
            inputs,
            copy.unwrap_or_default(),
            self.answers,
        ]
        .into_iter()
        .collect()
    }

    fn used(&mut self, site: Site) -> Option<TokenStream> {
        self.ties += usize::from(self.slots.contains(&site));
        self.slots.contains(&site).then(|| variable(site))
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
    fn tied_call(
        &mut self,
        node: Node,
        call: &ExprCall,
        takes_closure: bool,
    ) -> Option<TokenStream> {
        let Expr::Path(path) = ungrouped(&call.func) else {
            return None;
        };
        let (arguments, name) = (&call.args, last_name(&path.path));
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

    fn note_closures<'e>(
        &mut self,
        arguments: impl IntoIterator<Item = &'e Expr, IntoIter: DoubleEndedIterator>,
        may_be_pointers: bool,
    ) {
        let mut later = None;
        for argument in arguments.into_iter().rev() {
            match has_body(argument) {
                true => {
                    _ = self
                        .arguments
                        .insert(Node::of(ungrouped(argument)), (may_be_pointers, later))
                }
                false => later = later.or(Some(Node::of(argument))),
            }
        }
    }

    /// Ties a closure or an async block. Its body would be borrow-checked, so that starts with a `loop {}` too.
    fn tie_body(&mut self, expr: &mut Expr) {
        let (node, before) = (Node::of(expr), self.ties);
        let captures = self.captures.remove(&node);
        let (may_be_pointer, later) = self.arguments.remove(&node).unwrap_or((true, None));
        let may_be_pointer = may_be_pointer && captures.as_ref().is_some_and(Vec::is_empty);
        // With variables of its own it captures only slots, so it is `Copy` and `Send`. The classifier
        // asks that before the compiler has settled it, and would be told yes first and no afterwards.
        let own = self.each_variable(
            captures.filter(|_| self.classifies_closures),
            |name, slot| {
                let name = without_self(&name);
                quote!(let mut #name = __own::value(#slot);)
            },
        );
        let inputs = if let Expr::Closure(it) = &*expr {
            it.inputs.iter().map(|pat| self.bindings(pat)).collect()
        } else {
            TokenStream::new()
        };
        self.closures += usize::from(self.classifies_closures);
        visit_mut::visit_expr_mut(self, expr);
        self.closures -= usize::from(self.classifies_closures);
        match expr {
            Expr::Async(syn::ExprAsync { block, .. }) => {
                block.stmts = Vec::from_iter(statements(quote!(loop {}; #own #block)))
            }
            Expr::Closure(closure) => {
                let body = &closure.body;
                *closure.body = Expr::Verbatim(quote!({ loop {}; #inputs #own #body }));
                if may_be_pointer && self.ties > before && closure.asyncness.is_none() {
                    *expr = Expr::Verbatim(self.without_captures(closure, later));
                }
            }
            _ => {}
        }
    }

    /// A closure that names a slot could not be made a `fn`. So one with no body takes its place,
    /// and the real one follows with the same signature.
    fn without_captures(&mut self, closure: &ExprClosure, later: Option<Node>) -> TokenStream {
        let ExprClosure {
            inputs,
            output,
            body,
            lifetimes,
            ..
        } = closure;
        let site = self.sites.unnamed();
        self.slots.insert(site);
        let (slot, patterns) = (variable(site), inputs.iter());
        let names: Vec<Ident> = (0..inputs.len())
            .map(|it| format_ident!("__argument{it}"))
            .collect();
        let blanks = inputs.iter().map(|it| {
            if let Pat::Type(syn::PatType { ty, .. }) = it {
                quote!(_: #ty)
            } else {
                quote!(_)
            }
        });
        let mut real = quote!({
            let (#(#names,)*) = __own::never();
            __own::returning(__own::value(#slot)(#(#names),*), || { loop {}; #(let #patterns = #names;)* #body });
        });
        if let Some(later) = later {
            let others = self.postponed.remove(&later).unwrap_or_default();
            real.extend(others);
            self.postponed.insert(later, std::mem::take(&mut real));
        }
        let blank = quote!(#lifetimes |#(#blanks),*| #output { __own::never() });
        quote!(('__blank: { break '__blank #blank; break '__blank __own::value(#slot); #real loop {} }))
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

impl VisitMut for Shadow {
    fn visit_block_mut(&mut self, block: &mut Block) {
        // No node may move before it has been visited.
        let ties = block.stmts.iter().map(|stmt| match stmt {
            Stmt::Local(local) => self.bindings(&local.pat),
            Stmt::Macro(call) => {
                let variables = self.redeclared.remove(&Node::of(call));
                self.each_variable(variables, |name, slot| quote!(__own::at(#slot, &#name);))
            }
            _ => TokenStream::new(),
        });
        let ties: Vec<TokenStream> = ties.collect();
        visit_mut::visit_block_mut(self, block);
        let stmts = block.stmts.drain(..).zip(ties);
        block.stmts = stmts
            .flat_map(|(stmt, ties)| [Some(stmt), statements(ties)])
            .flatten()
            .collect();
    }

    fn visit_arm_mut(&mut self, arm: &mut syn::Arm) {
        let (ties, guard_ties) = match &arm.pat {
            Pat::Guard(guarded) => (
                self.bindings(&guarded.pat),
                self.bindings_of(&guarded.guard),
            ),
            pat => (self.bindings(pat), TokenStream::new()),
        };
        visit_mut::visit_arm_mut(self, arm);
        if let (Pat::Guard(syn::PatGuard { guard, .. }), false) = (&mut arm.pat, ties.is_empty()) {
            if self.classifies_closures && guard_ties.is_empty() && !matches!(**guard, Expr::Let(_))
            {
                **guard = Expr::Verbatim(quote!(({ #ties true }) && (#guard)));
            }
        }
        if !ties.is_empty() || !guard_ties.is_empty() {
            let body = &arm.body;
            *arm.body = Expr::Verbatim(quote!({ #ties #guard_ties #body }));
        }
    }

    fn visit_field_value_mut(&mut self, field: &mut syn::FieldValue) {
        field.colon_token.get_or_insert_default();
        self.visit_expr_mut(&mut field.expr);
    }

    fn visit_item_mut(&mut self, _: &mut Item) {}

    fn visit_type_mut(&mut self, _: &mut syn::Type) {}

    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        let node = Node::of(expr);
        let (slot, coerced) = (
            self.slot(node, Aspect::Type),
            self.slot(node, Aspect::Coerced),
        );
        // `tie` would see the type after a coercion.
        let is_exact = is_place(expr) || self.hinted.remove(&node) || coerced.is_some();
        let casts_closure = matches!(&*expr, Expr::Cast(it) if has_body(&it.expr));
        let may_be_packed = is_field_of_variable(expr);
        let (mut ties, mut called) = (TokenStream::new(), None);
        match &*expr {
            Expr::Reference(it) => {
                self.hinted.insert(Node::of(&*it.expr));
                self.note_closures([&*it.expr], false);
            }
            Expr::Unary(it) => self.hinted.extend([Node::of(&*it.expr)]),
            Expr::Array(it) => self.hinted.extend(it.elems.iter().skip(1).map(Node::of)),
            Expr::If(it) => ties = self.bindings_of(&it.cond),
            Expr::While(it) => ties = self.bindings_of(&it.cond),
            Expr::Binary(it) => ties = self.bindings_of(&it.left),
            Expr::ForLoop(it) => ties = self.bindings(&it.pat),
            Expr::MethodCall(it) if it.args.iter().any(has_body) => {
                self.note_closures(&it.args, !names::is_lender(&it.method.to_string()));
            }
            Expr::Call(call) => {
                self.note_closures(&call.args, !paths::makes_pointer(&call.func));
                called = Some((Node::of(call), call.args.iter().any(has_body)));
            }
            Expr::Const(_) => return,
            _ => {}
        }
        match expr {
            Expr::Closure(_) | Expr::Async(_) => self.tie_body(expr),
            _ => visit_mut::visit_expr_mut(self, expr),
        }
        let mut rewritten = None;
        match (&mut *expr, called) {
            (Expr::Path(path), _) if self.closures > 0 && path.path.is_ident("self") => {
                path.path = without_self(last_name(&path.path)).into();
            }
            (
                Expr::If(syn::ExprIf {
                    then_branch: body, ..
                }),
                _,
            )
            | (
                Expr::While(syn::ExprWhile { body, .. })
                | Expr::ForLoop(syn::ExprForLoop { body, .. }),
                _,
            ) => {
                body.stmts.splice(..0, statements(ties));
            }
            (Expr::Binary(syn::ExprBinary { left, .. }), _) if !ties.is_empty() => {
                **left = Expr::Verbatim(quote!(#left && { #ties true }));
            }
            (Expr::Call(call), Some((node, takes_closure))) => {
                rewritten = self.tied_call(node, call, takes_closure)
            }
            // A cast's type would not reach a closure inside a block.
            (Expr::Cast(syn::ExprCast { expr, ty, .. }), _) if casts_closure => {
                rewritten = Some(quote!(__own::tie::<#ty>(__own::Ty::NEW, #expr)));
            }
            // Only as a statement may it expand to statements.
            (Expr::Macro(call), _)
                if slot.is_some()
                    && matches!(call.mac.delimiter, syn::MacroDelimiter::Brace(_)) =>
            {
                rewritten = Some(quote!(({ #call })));
            }
            _ => {}
        }
        replace(expr, rewritten);
        let tied = slot.map(|slot| match is_exact {
            true if may_be_packed => quote!((*__own::at(#slot, &raw const #expr))),
            true => quote!((*__own::at(#slot, &(#expr)))),
            false => quote!(__own::tie(#slot, #expr)),
        });
        replace(expr, tied);
        let tied = coerced.map(|slot| quote!(__own::tie(#slot, #expr)));
        replace(expr, tied);
        let followed = self
            .postponed
            .remove(&node)
            .map(|it| quote!(('__first: { break '__first #expr; #it loop {} })));
        replace(expr, followed);
    }
}

fn replace(expr: &mut Expr, tokens: Option<TokenStream>) {
    if let Some(tokens) = tokens {
        *expr = Expr::Verbatim(tokens);
    }
}

/// Whether it is a part of a place that has an address, and not of a constant or a call's result.
fn is_field_of_variable(expr: &Expr) -> bool {
    let base = match ungrouped(expr) {
        Expr::Field(field) => ungrouped(&field.base),
        Expr::Index(index) => ungrouped(&index.expr),
        _ => return false,
    };
    match base {
        Expr::Path(path) => !paths::is_capitalized(last_name(&path.path)),
        Expr::Unary(_) => is_place(base),
        _ => is_field_of_variable(base),
    }
}

fn statements(tokens: TokenStream) -> Option<Stmt> {
    (!tokens.is_empty()).then_some(Stmt::Item(Item::Verbatim(tokens)))
}
