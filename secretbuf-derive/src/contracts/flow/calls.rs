//! Works out what a call calls, and what its arguments are.

use super::Flow;
use super::callee::Callee;
use super::effects::Call;
use super::events::Cause;
use super::expressions::composed;
use super::patterns::{is_capitalized, outcome_key};
use super::places::{is_place, retyped, ungrouped};
use super::value::{Fact, Key, Value, Via};
use crate::contracts::guard::Guard;
use crate::contracts::questions::{self, Aspect, CallFact, Node, RoleFact, Subject, Timing};
use crate::contracts::{desugar, signature};
use proc_macro2::{Ident, Span};
use syn::{Expr, ExprAwait, ExprCall, ExprMethodCall, ExprPath};

/// What the path in `path(..)` names, going by Rust's naming rules.
#[derive(PartialEq, Eq)]
pub enum PathKind {
    Constructor,
    Free,
    Associated,
    /// A constant, or a function of a trait or of a primitive type.
    Other,
}

/// Nothing tells a trait from a type in a path, and only a type can be asked for a summary.
const COMMON_TRAITS: &str = "AsMut AsRef Borrow BorrowMut BufRead Clone Debug Default Deref \
    DerefMut Deserialize Deserializer Digest Display Error Extend From \
    FromIterator FromStr Future Hash Into IntoFuture IntoIterator Iterator \
    KeyInit Mac Ord PartialEq PartialOrd Read Seek Serialize Serializer \
    ToOwned ToString TryFrom TryInto Write Zeroize";

pub fn path_kind(path: &ExprPath) -> PathKind {
    let mut names = path
        .path
        .segments
        .iter()
        .rev()
        .map(|segment| &segment.ident);
    let (name, owner) = (names.next().expect("a path has a name"), names.next());
    let text = name.to_string();
    match (owner, &path.qself) {
        (_, Some(qself)) if qself.position > 0 || is_capitalized(name) => PathKind::Other,
        _ if is_capitalized(name) && text.trim_matches('_').contains('_') => PathKind::Other,
        _ if is_capitalized(name) => PathKind::Constructor,
        (Some(owner), _) if COMMON_TRAITS.split(' ').any(|it| owner == it) => PathKind::Other,
        (Some(owner), _) if is_capitalized(owner) => PathKind::Associated,
        (_, Some(_)) => PathKind::Associated,
        (Some(owner), _) if signature::is_primitive(owner) || is_c_type(owner) => PathKind::Other,
        _ if desugar::is_std_macro(name) => PathKind::Other,
        _ => PathKind::Free,
    }
}

fn is_c_type(name: &Ident) -> bool {
    let name = name.to_string();
    name.starts_with("c_") || name.ends_with("_t")
}

/// A guess that decides only how closely a `&mut` in the result is followed.
fn looks_like_accessor(method: &Ident) -> bool {
    let name = method.to_string();
    name.ends_with("_mut") && name.matches('_').count() == 1
}

fn timing(awaited: Option<Via>, arguments: &[Value]) -> Timing {
    match (awaited, arguments.last().and_then(Value::closure)) {
        (Some(_), _) => Timing::Awaited,
        (None, Some(_)) => Timing::WithClosure,
        (None, None) => Timing::Now,
    }
}

impl<'a> Flow<'a> {
    /// `whole` is the call or, if it is `awaited`, the `.await`.
    pub(super) fn call(
        &mut self,
        whole: &'a Expr,
        call: &'a ExprCall,
        awaited: Option<Via>,
    ) -> Value {
        let (result, via) = (self.sites.type_of(whole), self.via(&call.func, Cause::Call));
        if desugar::is_stand_in(call) {
            let parts = composed(self.operands(&call.args), Key::Index);
            return retyped(&parts.flattened(), result);
        }
        let path = match ungrouped(&call.func) {
            Expr::Path(path) => {
                let name = path.path.get_ident().filter(|_| path.qself.is_none());
                name.and_then(|name| self.variable(name, true))
                    .is_none()
                    .then_some(path)
            }
            _ => None,
        };
        let Some(path) = path else {
            return self.call_value(whole, call, awaited);
        };
        let arguments = self.operands(&call.args);
        let arity = arguments.len();
        let callee = match path_kind(path) {
            // C functions are often named like constructors.
            PathKind::Constructor if self.in_unsafe && outcome_key(&path.path).is_none() => {
                questions::Callee::Other { arity }
            }
            PathKind::Constructor if awaited.is_none() => {
                return match outcome_key(&path.path) {
                    Some(key) => composed(arguments, |_| key.clone()),
                    None => self.constructed(whole, &path.path, composed(arguments, Key::Index)),
                };
            }
            PathKind::Constructor => {
                return self.finish(
                    Call::new(Callee::Unknown, None, via),
                    arguments,
                    whole,
                    awaited,
                );
            }
            PathKind::Other => questions::Callee::Other { arity },
            PathKind::Free => questions::Callee::Free { arity },
            PathKind::Associated => {
                let first = call.args.first().and_then(|first| match ungrouped(first) {
                    Expr::Reference(reference) if is_place(&reference.expr) => {
                        Some(&*reference.expr)
                    }
                    Expr::Reference(_)
                    | Expr::Path(_)
                    | Expr::Field(_)
                    | Expr::Call(_)
                    | Expr::MethodCall(_) => Some(first),
                    _ => None,
                });
                questions::Callee::Associated {
                    arity,
                    name: path
                        .path
                        .segments
                        .last()
                        .expect("a path has a name")
                        .ident
                        .clone(),
                    result,
                    first: first.map(|first| self.sites.type_of(first)),
                }
            }
        };
        let may_be_foreign = self.in_unsafe || matches!(callee, questions::Callee::Free { .. });
        let subject = Subject::Callee(callee, timing(awaited, &arguments));
        let site = self.sites.at(Node::of(call), Aspect::Callee, subject);
        let callee = Callee::Asked(site);
        let value = self.finish(Call::new(callee, None, via), arguments, whole, awaited);
        if may_be_foreign && (1..=16).contains(&arity) {
            self.note_foreign(
                via,
                !callee.is(CallFact::Safe) & !callee.is(CallFact::Known),
            );
        }
        value
    }

    /// A call of a variable, a field or any other value.
    fn call_value(&mut self, whole: &'a Expr, call: &'a ExprCall, awaited: Option<Via>) -> Value {
        let via = self.via(&call.func, Cause::Call);
        let (targets, site) = (self.place(&call.func), self.sites.type_of(&*call.func));
        let mut arguments = vec![self.take(&targets, site, Guard::NEVER)];
        targets
            .iter()
            .for_each(|target| self.may_vacate(target, Guard::ALWAYS));
        arguments.extend(self.operands(&call.args));
        let callee = match (arguments[0].closure(), awaited) {
            (Some(node), None) => Callee::Closure(node),
            _ => Callee::Value,
        };
        let value = self.finish(Call::new(callee, None, via), arguments, whole, awaited);
        self.note_foreign(via, Guard::known(self.in_unsafe && callee == Callee::Value));
        value
    }

    pub(super) fn method_call(
        &mut self,
        whole: &'a Expr,
        call: &'a ExprMethodCall,
        awaited: Option<Via>,
    ) -> Value {
        let via = self.via(&call.method, Cause::Call);
        let targets = self.place(&call.receiver);
        let mut arguments = self.operands(&call.args);
        let timing = timing(awaited, &arguments);
        let wraps_reference = |value: Value| {
            !value.is_reference() && value.contents().pointers().any(|it| it.0.mutable)
        };
        let is_accessor = looks_like_accessor(&call.method)
            || targets
                .iter()
                .any(|it| wraps_reference(self.state.read(it)));
        let (callee, receiver) = self.receiver(
            Node::of(call),
            &call.receiver,
            targets,
            call.method.clone(),
            timing,
        );
        arguments.insert(0, receiver);
        let callee = match (callee, arguments.len()) {
            (Callee::Asked(site), 2) => {
                let error = Subject::Residual(self.sites.type_of(&*call.receiver));
                Callee::MayTellOutcomes(
                    site,
                    self.sites.at(Node::of(call), Aspect::Residual, error),
                )
            }
            _ => callee,
        };
        let value = self.finish(
            Call {
                is_accessor,
                ..Call::new(callee, None, via)
            },
            arguments,
            whole,
            awaited,
        );
        self.note_foreign(
            via,
            Guard::known(self.in_unsafe) & !callee.is(CallFact::Known),
        );
        value
    }

    /// All that a `for` loop may get from `iterable`.
    pub(super) fn iterate(&mut self, whole: &'a Expr, iterable: &'a Expr) -> Value {
        let via = self.via(iterable, Cause::Call);
        let (targets, site) = (self.place(iterable), self.sites.type_of(iterable));
        let value = self.take(&targets, site, Guard::ALWAYS);
        let name = Ident::new("into_iter", Span::call_site());
        let method = questions::Callee::Method {
            receiver: site,
            name,
        };
        let callee = self.sites.at(
            Node::of(whole),
            Aspect::Callee,
            Subject::Callee(method, Timing::Now),
        );
        self.apply(
            &Call {
                is_accessor: true,
                ..Call::new(Callee::Asked(callee), None, via)
            },
            vec![value],
        )
        .flattened()
    }

    /// The summary says whether the method takes its receiver or borrows it.
    fn receiver(
        &mut self,
        call: Node,
        expr: &'a Expr,
        targets: Vec<super::state::Target>,
        name: Ident,
        timing: Timing,
    ) -> (Callee, Value) {
        let receiver = self.sites.type_of(expr);
        let subject = Subject::Callee(questions::Callee::Method { receiver, name }, timing);
        let callee = Callee::Asked(self.sites.at(call, Aspect::Callee, subject));
        let by_value = callee.role(0, RoleFact::ByValue);
        let behind = self.state.deref_fully(targets.clone());
        let borrowed = self.borrow(&behind, receiver, !callee.role(0, RoleFact::Shared));
        let mut value = self.take(&targets, receiver, by_value).under(by_value);
        // Not a join: at most one of the two holds, so the reference stays certain.
        value.add_all(&borrowed, !by_value);
        for target in &targets {
            self.may_vacate(target, !callee.is(CallFact::Known));
        }
        (callee, value)
    }

    pub(super) fn await_value(&mut self, whole: &'a Expr, it: &'a ExprAwait) -> Value {
        let (future, via) = (self.expr(&it.base), self.via(&it.await_token, Cause::Await));
        let callee = future.closure().map_or(Callee::Unknown, Callee::Closure);
        self.finish(Call::new(callee, None, via), vec![future], whole, Some(via))
    }

    fn finish(
        &mut self,
        mut call: Call,
        arguments: Vec<Value>,
        whole: &'a Expr,
        awaited: Option<Via>,
    ) -> Value {
        if let Some(awaited) = awaited {
            // An async block's own suspension points have been checked with its body.
            let held = arguments
                .iter()
                .filter(|_| !matches!(call.callee, Callee::Closure(_)));
            let held = held.map(|argument| argument.contents().guard_of(&Fact::Secret));
            self.suspend(awaited, held.fold(Guard::NEVER, |any, guard| any | guard));
        }
        call.result = Some(self.sites.type_of(whole));
        self.apply(&call, arguments)
    }

    fn note_foreign(&mut self, via: Via, guard: Guard) {
        if let Some(handoff) = self.events.handoffs.get_mut(&via) {
            handoff.is_foreign = guard;
        }
    }
}
