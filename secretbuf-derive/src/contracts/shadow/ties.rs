//! Walks the copy, and ties each slot to the node whose type it stands for.

use super::*;
use crate::contracts::syntax::is_place;
use crate::contracts::{macros, names};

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
        let (node, before) = (Node::of(expr), self.ties.len());
        let (slot, coerced) = (
            self.slot(node, Aspect::Type),
            self.slot(node, Aspect::Coerced),
        );
        // `tie` would see the type after a coercion.
        let is_exact = is_place(expr) || self.hinted.remove(&node) || coerced.is_some();
        let casts_closure = matches!(&*expr, Expr::Cast(it) if has_body(&it.expr));
        let may_be_packed = is_field_of_variable(expr);
        let (mut ties, mut takes_closure) = (TokenStream::new(), false);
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
                takes_closure = call.args.iter().any(has_body);
            }
            Expr::Const(_) => return,
            _ => {}
        }
        match expr {
            Expr::Closure(_) | Expr::Async(_) => self.tie_body(expr),
            _ => visit_mut::visit_expr_mut(self, expr),
        }
        let mut rewritten = None;
        match &mut *expr {
            Expr::Path(path) if self.closures > 0 && path.path.is_ident("self") => {
                path.path = without_self(last_name(&path.path)).into();
            }
            Expr::If(it) => _ = it.then_branch.stmts.splice(..0, statements(ties)),
            Expr::While(it) => _ = it.body.stmts.splice(..0, statements(ties)),
            Expr::ForLoop(it) => _ = it.body.stmts.splice(..0, statements(ties)),
            Expr::Binary(syn::ExprBinary { left, .. }) if !ties.is_empty() => {
                **left = Expr::Verbatim(quote!(#left && { #ties true }));
            }
            Expr::Call(call) if macros::called_stand_in(call).is_some_and(|it| it == "logged") => {
                let (path, shown) = (&call.args[0], &call.args[1]);
                self.optional.extend(&self.ties[before..]);
                rewritten = Some(quote!(({ #path!("{:?}", #shown); })));
            }
            Expr::Call(call) => rewritten = self.tied_call(call, takes_closure),
            // A cast's type would not reach a closure inside a block.
            Expr::Cast(syn::ExprCast { expr, ty, .. }) if casts_closure => {
                rewritten = Some(quote!(__own::tie::<#ty>(__own::Ty::NEW, #expr)));
            }
            // Only as a statement may it expand to statements.
            Expr::Macro(call) if matches!(call.mac.delimiter, syn::MacroDelimiter::Brace(_)) => {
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
