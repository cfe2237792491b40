//! Closures and async blocks in the copy, whose types must come out as the originals' do.

use super::*;
use quote::format_ident;
use syn::ExprClosure;

impl Shadow {
    /// Notes which of a call's arguments are closures.
    pub(super) fn note_closures<'e>(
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

    /// Ties a closure or an async block. Its body would be borrow-checked, so it gets a `loop {}` too.
    pub(super) fn tie_body(&mut self, expr: &mut Expr) {
        let (node, before) = (Node::of(expr), self.ties.len());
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
                if may_be_pointer && self.ties.len() > before && closure.asyncness.is_none() {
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
        self.ties.push(site);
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
