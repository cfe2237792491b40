//! Small questions about expressions.

use std::rc::Rc;
use syn::{Expr, Member, UnOp};

pub(super) fn ungrouped(expr: &Expr) -> &Expr {
    match expr {
        Expr::Group(group) => ungrouped(&group.expr),
        Expr::Paren(inner) => ungrouped(&inner.expr),
        _ => expr,
    }
}

pub(super) fn is_place(expr: &Expr) -> bool {
    match ungrouped(expr) {
        Expr::Path(_) | Expr::Field(_) | Expr::Index(_) => true,
        Expr::Unary(unary) => matches!(unary.op, UnOp::Deref(_)),
        _ => false,
    }
}

/// Whether it is a closure or an async block.
pub(super) fn has_body(expr: &Expr) -> bool {
    matches!(ungrouped(expr), Expr::Closure(_) | Expr::Async(_))
}

/// Whether its form shows that it owns no secret.
pub(super) fn is_plain(expr: &Expr) -> bool {
    match ungrouped(expr) {
        Expr::Lit(_) | Expr::Reference(_) | Expr::Range(_) | Expr::Closure(_) => true,
        Expr::Cast(cast) => super::signature::is_built_in(&cast.ty),
        Expr::Binary(binary) => is_plain(&binary.left) || is_plain(&binary.right),
        Expr::Repeat(repeat) => is_plain(&repeat.expr),
        Expr::Array(array) => array.elems.iter().all(is_plain),
        Expr::Tuple(tuple) => tuple.elems.iter().all(is_plain),
        _ => false,
    }
}

pub(super) fn key_of(member: &Member) -> Rc<str> {
    match member {
        Member::Named(name) => name.to_string().trim_start_matches("r#").into(),
        Member::Unnamed(number) => numbered(number.index as usize),
    }
}

pub(super) fn numbered(index: usize) -> Rc<str> {
    index.to_string().into()
}
