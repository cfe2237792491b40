//! The value of each kind of expression.

use super::Flow;
use super::callee::Callee;
use super::control::Position;
use super::effects::Call;
use super::events::Cause;
use super::places::{is_place, key_of, retyped, ungrouped};
use super::value::{Fact, Key, OTHER, Value, Via};
use crate::contracts::guard::Guard;
use crate::contracts::questions::{Aspect, Node, Site, Subject, TypeFact};
use proc_macro2::{TokenStream, TokenTree};
use syn::{BinOp, Expr, ExprBinary, ExprStruct, ExprTry, Macro};

impl<'a> Flow<'a> {
    pub(super) fn expr(&mut self, expr: &'a Expr) -> Value {
        self.value_in(expr, Position::Operand)
    }

    /// Evaluates each in turn. An `.await` in one finds those before it live.
    pub(super) fn operands(&mut self, exprs: impl IntoIterator<Item = &'a Expr>) -> Vec<Value> {
        let count = self.operands.len();
        let mut values = Vec::new();
        for expr in exprs {
            let value = self.expr(expr);
            self.operands.push(value.contents().guard_of(&Fact::Secret));
            values.push(value);
        }
        self.operands.truncate(count);
        values
    }

    /// An expression that has no arms. `whole` is the same with its parentheses.
    pub(super) fn leaf(&mut self, whole: &'a Expr, expr: &'a Expr) -> Value {
        let plain = Value::plain();
        match expr {
            _ if is_place(expr) => self.moved(whole),
            Expr::Reference(it) => self.reference(whole, &it.expr, it.mutability.is_some()),
            Expr::RawAddr(it) => self.reference(whole, &it.expr, true),
            Expr::Assign(assign) => {
                let value = self.expr(&assign.right);
                self.assign(&assign.left, &value);
                plain
            }
            Expr::Cast(cast) => self.expr(&cast.expr),
            Expr::Unary(unary) => {
                let operand = self.expr(&unary.expr);
                self.operator(expr, vec![operand])
            }
            Expr::Binary(binary) => self.binary(expr, binary),

            Expr::Tuple(tuple) => composed(self.operands(&tuple.elems), Key::Index),
            Expr::Array(array) => composed(self.operands(&array.elems), Key::Element),
            Expr::Repeat(repeat) => self.expr(&repeat.expr).flattened(),
            Expr::Range(range) => {
                let ends = range.start.iter().chain(&range.end).map(|end| &**end);
                composed(self.operands(ends), Key::Index).flattened()
            }
            Expr::Struct(literal) => self.struct_literal(whole, literal),

            Expr::Call(call) => self.call(whole, call, None),
            Expr::MethodCall(call) => self.method_call(whole, call, None),
            Expr::Await(it) => {
                let via = Some(self.via(&it.await_token, Cause::Await));
                match ungrouped(&it.base) {
                    Expr::Call(call) => self.call(whole, call, via),
                    Expr::MethodCall(call) => self.method_call(whole, call, via),
                    _ => self.await_value(whole, it),
                }
            }
            Expr::Macro(call) => {
                let site = self.sites.type_of(whole);
                self.opaque_macro(&call.mac, Some(site))
            }
            Expr::Closure(closure) => self.closure(closure),
            Expr::Async(block) => self.async_block(block),

            Expr::Try(it) => self.question_mark(whole, it),
            Expr::Return(it) => match &it.expr {
                Some(result) => {
                    let rest = self.value_in(result, Position::Result);
                    let via = self.via(expr, Cause::Exit);
                    self.exit(rest, via)
                }
                None => {
                    let via = self.via(expr, Cause::Exit);
                    self.exit(plain, via)
                }
            },
            Expr::Break(it) => {
                let value = it
                    .expr
                    .as_ref()
                    .map_or(plain, |it| self.value_in(it, Position::Arm));
                self.jump(it.label.as_ref(), Some(value))
            }
            Expr::Continue(it) => self.jump(it.label.as_ref(), None),
            Expr::Block(it) => self.labelled_block(it.label.as_ref(), &it.block),
            Expr::Loop(it) => self.endless_loop(it),
            Expr::While(it) => self.while_loop(it),
            Expr::ForLoop(it) => self.for_loop(expr, it),
            // Literals and constants. `desugar` has refused all that is not listed.
            _ => plain,
        }
    }

    fn moved(&mut self, expr: &'a Expr) -> Value {
        let (targets, site) = (self.place(expr), self.sites.type_of(expr));
        self.take(&targets, site, Guard::ALWAYS)
    }

    fn reference(&mut self, whole: &'a Expr, expr: &'a Expr, mutable: bool) -> Value {
        if let Expr::Lit(_) = ungrouped(expr) {
            return Value::plain();
        }
        // Asking for the type of the array in `&[a, b]` would keep its elements from being coerced.
        let asked = if is_place(expr) { expr } else { whole };
        let (targets, site) = (self.place(expr), self.sites.type_of(asked));
        self.borrow(&targets, site, Guard::known(mutable))
    }

    fn binary(&mut self, expr: &'a Expr, binary: &'a ExprBinary) -> Value {
        use BinOp::*;

        let operands = match binary.op {
            And(_) | Or(_) => {
                self.as_statement(|flow| flow.expr(&binary.left));
                let skipped = self.state.clone();
                self.as_statement(|flow| flow.expr(&binary.right));
                self.state.join(&skipped);
                return Value::plain();
            }
            Eq(_) | Ne(_) | Lt(_) | Le(_) | Gt(_) | Ge(_) => {
                self.place(&binary.left);
                self.place(&binary.right);
                return Value::plain();
            }
            Add(_) | Sub(_) | Mul(_) | Div(_) | Rem(_) | BitXor(_) | BitAnd(_) | BitOr(_)
            | Shl(_) | Shr(_) => self.operands([&*binary.left, &*binary.right]),
            _ => {
                let operands = vec![
                    self.expr(&binary.right),
                    self.reference(&binary.left, &binary.left, true),
                ];
                self.operator(expr, operands);
                return Value::plain();
            }
        };
        self.operator(expr, operands)
    }

    /// On a type that holds a secret, an operator is a call with no summary.
    fn operator(&mut self, expr: &'a Expr, operands: Vec<Value>) -> Value {
        if operands
            .iter()
            .all(|operand| operand.contents().facts().is_empty())
        {
            return Value::plain();
        }
        let (result, via) = (self.sites.type_of(expr), self.via(expr, Cause::Call));
        self.apply(&Call::new(Callee::Unknown, Some(result), via), operands)
    }

    fn struct_literal(&mut self, whole: &'a Expr, literal: &'a ExprStruct) -> Value {
        let fields = self.operands(literal.fields.iter().map(|field| &field.expr));
        // Only the other fields leave the base, so all of it stays live.
        let mut value = match &literal.rest {
            Some(base) => {
                let (targets, site) = (self.place(base), self.sites.type_of(&**base));
                let mut base = self.take(&targets, site, Guard::NEVER);
                targets
                    .iter()
                    .for_each(|it| self.may_vacate(it, Guard::ALWAYS));
                base.add(OTHER, Via::NONE, Guard::ALWAYS);
                base
            }
            None => Value::plain(),
        };
        for (field, part) in literal.fields.iter().zip(fields) {
            value.set_field(key_of(&field.member), part);
        }
        self.constructed(whole, &literal.path, value)
    }

    /// A type with a `Drop` that the analysis cannot see may do anything with its fields.
    pub(super) fn constructed(
        &mut self,
        whole: &'a Expr,
        path: &'a syn::Path,
        value: Value,
    ) -> Value {
        let (site, via) = (self.sites.type_of(whole), self.via(path, Cause::Literal));
        let contents = value.contents();
        if contents
            .facts()
            .iter()
            .any(|(fact, ..)| matches!(fact, Fact::Owns(_)))
        {
            let has_hook = site.is(TypeFact::Secret) & site.is(TypeFact::Loose);
            self.escape(&contents, via, site.is(TypeFact::Hooked) | has_hook);
        }
        value
    }

    fn question_mark(&mut self, whole: &'a Expr, it: &'a ExprTry) -> Value {
        let (outcome, operand) = (self.expr(&it.expr), self.sites.type_of(&*it.expr));
        let residual = self
            .sites
            .at(Node::of(it), Aspect::Residual, Subject::Residual(operand));
        let mut early = Value::plain();
        early.set_field(Key::Err, retyped(&outcome.field(&Key::Err), residual));
        let via = self.via(&it.question_token, Cause::Exit);
        self.may_exit(early, via);
        retyped(&outcome.field(&Key::Ok), self.sites.type_of(whole))
    }

    /// Another crate's macro may do anything with the variables that it is shown.
    pub(super) fn opaque_macro(&mut self, call: &'a Macro, result: Option<Site>) -> Value {
        let via = self.via(&call.path, Cause::Macro);
        let mut roots = Vec::new();
        self.mentions(call.tokens.clone(), &mut roots);
        self.suspend(via, Guard::NEVER);
        let mut arguments = Vec::new();
        for root in roots {
            let target = super::state::Target::of(root);
            let value = self
                .state
                .read(&target)
                .without(&Fact::Vacant, Guard::ALWAYS);
            self.may_vacate(&target, Guard::ALWAYS);
            arguments.push(value);
            self.scramble(&target, via);
        }
        let mut leaving = Value::of(OTHER, via, Guard::ALWAYS);
        for argument in &arguments {
            leaving.add_all(&argument.contents().blamed(via), Guard::ALWAYS);
        }
        let value = self.apply(&Call::new(Callee::Unknown, result, via), arguments);
        self.may_jump_anywhere(&leaving, via);
        value
    }

    fn mentions(&mut self, tokens: TokenStream, roots: &mut Vec<super::value::Root>) {
        let mut follows_dot = false;
        let mut dots = 0;
        for token in tokens {
            match &token {
                TokenTree::Group(group) => self.mentions(group.stream(), roots),
                TokenTree::Ident(name) if !follows_dot => {
                    roots.extend(
                        self.variable(name, false)
                            .filter(|root| !roots.contains(root)),
                    );
                }
                _ => {}
            }
            // After one dot comes a field or a method, and after two an expression.
            dots = if matches!(&token, TokenTree::Punct(it) if it.as_char() == '.') {
                dots + 1
            } else {
                0
            };
            follows_dot = dots == 1;
        }
    }
}

pub fn composed(parts: Vec<Value>, key: impl Fn(u32) -> Key) -> Value {
    let mut whole = Value::plain();
    for (index, part) in (0..).zip(parts) {
        whole.set_field(key(index), part);
    }
    whole
}
