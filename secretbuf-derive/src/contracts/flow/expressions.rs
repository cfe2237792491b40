//! The value of each kind of expression.

use super::bytes::{bytes_in, lent};
use super::*;
use crate::contracts::syntax::is_plain;
use syn::{BinOp, ExprBinary, ExprCast, ExprStruct, ExprTry, Type};

impl<'a> Flow<'a> {
    pub(super) fn operand(&mut self, expr: &'a Expr) -> Value {
        self.value_in(expr, Position::Operand)
    }

    /// Evaluates each in turn. An `.await` in one finds those before it live.
    pub(super) fn operands(
        &mut self,
        exprs: impl IntoIterator<Item = &'a Expr>,
        position: Position,
    ) -> Vec<Value> {
        let count = self.operands.len();
        let values = exprs.into_iter().map(|expr| {
            let value = self.value_in(expr, position);
            self.operands.push(value.all());
            value
        });
        let values = values.collect();
        self.operands.truncate(count);
        values
    }

    /// The value of `expr` where it may be coerced, as its type allows it to be.
    pub(super) fn coerced(&mut self, expr: &'a Expr, position: Position) -> (Value, Site) {
        let (mut value, site) = match ungrouped(expr) {
            Expr::Reference(_) => {
                let place = self.place(expr);
                (self.reference(&place), place.site)
            }
            _ => {
                let (value, site) = self.unrestricted(expr);
                (self.restricted(value, site), site)
            }
        };
        if position != Position::Element {
            value.facts |= self.coercion(expr, site);
        } else if self.needs.no_declassify {
            self.report_if("Coerced", expr, site.is(CanCoerce));
        }
        (value, site)
    }

    /// Checks the coercion of `expr`, and returns what that shows of it.
    pub(super) fn coercion(&mut self, expr: &'a Expr, site: Site) -> Facts {
        self.check_coerced(expr, site);
        // Another crate's guard passes as plain, until it is coerced to the secret behind it.
        let coerced = self.found.sites.find(Node::of(expr), Aspect::Coerced);
        let coerced = coerced.filter(|_| matches!(ungrouped(expr), Expr::Reference(_)));
        coerced.map_or(NONE, |site| {
            self.needs.owns(Access, move || site.is(LeadsToSecret))
        })
    }

    /// An operand that has no expected type.
    pub(super) fn uncoerced(&mut self, expr: &'a Expr) -> Value {
        let (value, site) = self.unrestricted(expr);
        self.restricted(value, site)
    }

    fn reference(&mut self, place: &Place) -> Value {
        self.roots[place.root].is_borrowed = true;
        self.borrow(place)
    }

    /// The value of `expr`, and the type that is yet to restrict it. A variable keeps the value as
    /// it is, so that a secret is found again in a field of a type that passes as plain.
    ///
    /// The type is [`Site::CARRIER`] if the value is built from parts that have been restricted.
    pub(super) fn unrestricted(&mut self, whole: &'a Expr) -> (Value, Site) {
        let (expr, nothing) = (ungrouped(whole), (Value::default(), Site::PLAIN));
        let value = match expr {
            // A constant, a unit variant or a function, unless a macro has declared it.
            Expr::Path(path) if self.local(expr, true).is_none() => {
                if !self.may_come_from_macro("", &path.path) {
                    return (Value::default(), Site::CARRIER);
                }
                return (
                    Value::of(self.needs.made() | self.escaped(), NONE),
                    self.type_of(whole),
                );
            }
            _ if is_place(expr) => {
                let place = self.place(whole);
                return (self.take(&place), place.site);
            }
            Expr::Reference(_) => {
                let place = self.place(whole);
                self.reference(&place)
            }
            Expr::RawAddr(it) => {
                let place = self.place(&it.expr).borrowed(true);
                self.reference(&place)
            }
            Expr::Assign(assign) if matches!(*assign.left, Expr::Infer(_)) => {
                self.place(&assign.right);
                return nothing;
            }
            Expr::Assign(assign) => {
                let value = self.operand(&assign.right);
                self.assign(
                    &assign.left,
                    value,
                    !is_plain(&assign.right) && !is_option(&assign.right),
                );
                return nothing;
            }
            Expr::Cast(cast) if matches!(*cast.ty, Type::Path(_)) && is_plain(expr) => {
                return (self.cast(whole, cast), Site::PLAIN);
            }
            Expr::Cast(cast) => self.cast(whole, cast),
            Expr::Unary(unary) => {
                let operand = self.uncoerced(&unary.expr);
                self.operator(expr, &[operand])
            }
            Expr::Binary(binary) => return self.binary(expr, binary),

            Expr::Tuple(tuple) => Value::numbered(self.operands(&tuple.elems, Position::Operand)),
            Expr::Array(array) => Value::numbered(self.operands(&array.elems, Position::Element)),
            Expr::Repeat(repeat) => self.operand(&repeat.expr).flattened(),
            Expr::Range(range) => {
                let ends = range.start.iter().chain(&range.end);
                Value::numbered(ends.map(|end| self.uncoerced(end)).collect()).flattened()
            }
            Expr::Struct(literal) => self.struct_literal(whole, literal),

            Expr::Call(call) => return self.call(whole, call, None),
            Expr::MethodCall(call) => return self.method_call(whole, call, None),
            Expr::Await(it) => return self.awaited(whole, it),
            Expr::Macro(call) => {
                let mut value = self.unknown_macro(&call.mac);
                value.facts |= self.needs.made();
                return (value, self.type_of(whole));
            }
            Expr::Closure(_) | Expr::Async(_) => self.stored_closure(expr),
            Expr::Try(it) => return self.question_mark(whole, it),

            Expr::Return(it) => {
                let rest = it
                    .expr
                    .as_ref()
                    .map(|it| self.value_in(it, Position::Result));
                self.exit(rest.unwrap_or_default(), expr);
                return nothing;
            }
            Expr::Break(it) => {
                let value = it.expr.as_ref().map(|it| self.value_in(it, Position::Arm));
                self.jump(it.label.as_ref(), Some(value.unwrap_or_default()));
                return nothing;
            }
            Expr::Continue(it) => {
                self.jump(it.label.as_ref(), None);
                return nothing;
            }
            Expr::Block(it) if it.label.is_some() => {
                self.labelled_block(it.label.as_ref(), &it.block)
            }
            Expr::Block(_) | Expr::Unsafe(_) | Expr::If(_) | Expr::Match(_) => self.operand(expr),
            Expr::Loop(it) => self.repeat(it.label.as_ref(), |flow| {
                _ = flow.block(&it.body, Position::Operand)
            }),
            Expr::While(it) => self.repeat(it.label.as_ref(), |flow| {
                let otherwise = flow.condition(&it.cond);
                flow.may_break(otherwise);
                flow.block(&it.body, Position::Operand);
            }),
            Expr::ForLoop(it) => self.for_loop(it),
            // Literals, constants, and the macros that have been read as code.
            _ => return nothing,
        };
        (value, Site::CARRIER)
    }

    fn cast(&mut self, whole: &'a Expr, cast: &'a ExprCast) -> Value {
        let (value, site) = self.unrestricted(&cast.expr);
        let is_open = matches!(&*cast.ty, Type::Ptr(it) if matches!(*it.elem, Type::Infer(_)));
        if is_open || matches!(*cast.ty, Type::Reference(_)) {
            let types = (self.asked(site, &cast.expr), self.type_of(whole));
            match is_open {
                true => self.found.casts.push(types),
                false => self.check_coercion(whole, types.0, |_| types.1),
            }
        }
        // A raw pointer passes as plain.
        self.restricted(value, site)
            .edited(|facts| facts.map(|it| (it.hidden(it.is_hidden || it.item == Handle), ALWAYS)))
    }

    fn binary(&mut self, expr: &'a Expr, binary: &'a ExprBinary) -> (Value, Site) {
        use BinOp::*;

        match binary.op {
            And(_) | Or(_) => {
                self.as_statement(|flow| flow.unrestricted(&binary.left));
                let skipped = self.state.clone();
                self.as_statement(|flow| flow.unrestricted(&binary.right));
                self.state.join(&skipped);
            }
            Eq(_) | Ne(_) | Lt(_) | Le(_) | Gt(_) | Ge(_) => {
                self.place(&binary.left);
                self.place(&binary.right);
            }
            Add(_) | Sub(_) | Mul(_) | Div(_) | Rem(_) | BitXor(_) | BitAnd(_) | BitOr(_)
            | Shl(_) | Shr(_) => {
                let operands = [&*binary.left, &*binary.right].map(|it| self.uncoerced(it));
                return (self.operator(expr, &operands), Site::CARRIER);
            }
            _ => {
                let (right, place) = (self.uncoerced(&binary.right), self.place(&binary.left));
                let (left, site) = (viewed(self.contents(&place).all(), Shared), place.site);
                let mut value = self.operator(expr, &[right, Value::of(left, NONE)]);
                value.facts |= self.needs.owns(Change, move || site.is(Reaches));
                self.store(&place, &value, expr);
            }
        }
        (Value::default(), Site::PLAIN)
    }

    /// On a type that holds a secret, an operator is a call with no summary.
    fn operator(&mut self, expr: &'a Expr, operands: &[Value]) -> Value {
        let facts = operands.iter().fold(NONE, |all, it| all | it.all());
        self.report(
            Problem::Fixed("Declassifies"),
            expr,
            facts.only(|fact| fact.item == Access),
        );
        let owners = facts.only(Fact::is_owner);
        self.escape(owners, expr);
        // What is computed from a retired secret is no copy of it, but it is as secret.
        Value::of(owners.only(|fact| !fact.is_content()) | lent(facts), NONE)
    }

    fn struct_literal(&mut self, whole: &'a Expr, literal: &'a ExprStruct) -> Value {
        let fields = self.operands(literal.fields.iter().map(|it| &it.expr), Position::Operand);
        // Only the other fields leave the base, so all of it stays live.
        let mut value = literal.rest.as_ref().map_or_else(Value::default, |base| {
            let (place, before) = (self.place(base), self.state.clone());
            let mut rest = self.take(&place);
            self.state.join(&before);
            rest.each_part(&mut |part| part.whole.clear());
            self.restricted(rest, place.site)
        });
        value.fields.extend(
            literal
                .fields
                .iter()
                .map(|it| key_of(&it.member))
                .zip(fields),
        );
        self.constructed(whole, &literal.path, value)
    }

    /// A value of a user's type, which may pass as plain or have drop code of its own.
    pub(super) fn constructed(&mut self, whole: &'a Expr, at: At<'a>, mut value: Value) -> Value {
        let site = self.type_of(whole);
        if self.needs.retires {
            let written = Facts::open();
            self.escape(
                (value.all() | written)
                    .only(Fact::is_content)
                    .when(move || site.has_own_drop()),
                at,
            );
            value.writes = to_both(value.writes, written);
        }
        let is_plain = move || !site.is(Reaches);
        value.edited(|facts| facts | hide(facts.limit(|it| it.grip == Owned, is_plain)))
    }

    fn question_mark(&mut self, whole: &'a Expr, it: &'a ExprTry) -> (Value, Site) {
        let (outcome, site) = self.unrestricted(&it.expr);
        let site = self.asked(site, &it.expr);
        let residual = self.found.sites.part(site, "residual");
        let secrets = outcome.all().only(|it| !it.is_bytes());
        let mut early = self.restricted(Value::of(secrets, NONE), residual);
        // The bytes that a function was reading are no part of its error.
        early.facts = early
            .facts
            .limit(|it| it.grip != Owned, move || residual.is(Reaches));
        early.facts |= bytes_in(&outcome).when(move || residual.is(HoldsBytes));
        self.may_exit(early, &it.question_token);
        (outcome.field(&numbered(0)), self.type_of(whole))
    }
}

/// Whether it is `None` or `Some(..)`, so that the place which gets it may be empty.
fn is_option(expr: &Expr) -> bool {
    match ungrouped(expr) {
        Expr::Call(call) => matches!(&*call.func, Expr::Path(it) if it.path.is_ident("Some")),
        other => matches!(other, Expr::Path(it) if it.path.is_ident("None")),
    }
}
