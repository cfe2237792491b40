//! Works out what a call calls, and what its arguments are.

use super::bytes::{as_content, bytes_in, lent};
use super::*;
use crate::contracts::paths::{self, PathKind};
use crate::contracts::questions::{Lookup, Timing};
use crate::contracts::syntax::has_body;
use crate::contracts::{macros, signature};
use quote::quote;
use syn::punctuated::Punctuated;
use syn::{ExprAwait, ExprCall, ExprForLoop, ExprMethodCall, ExprPath, Token};

/// The most arguments with which a function can be asked whether it is safe.
const MAX_ARITY: usize = 16;

/// The `.await` that follows a call, if one does.
type Awaited<'a> = Option<At<'a>>;
type Arguments = Punctuated<Expr, Token![,]>;

pub fn is_free(call: &ExprCall) -> bool {
    matches!(&*call.func, Expr::Path(it) if paths::path_kind(it) == PathKind::Free)
}

fn timing(awaited: Awaited<'_>, arguments: &[Argument<'_>]) -> Timing {
    match awaited {
        Some(_) => Timing::Awaited,
        None if arguments.last().is_some_and(Argument::is_closure) => Timing::WithClosure,
        None => Timing::Now,
    }
}

impl<'a> Flow<'a> {
    /// `whole` is the call or, if it is `awaited`, the `.await`.
    pub(super) fn call(
        &mut self,
        whole: &'a Expr,
        call: &'a ExprCall,
        awaited: Awaited<'a>,
    ) -> (Value, Site) {
        let path = match ungrouped(&call.func) {
            Expr::Path(path) if self.local(&call.func, true).is_none() => path,
            _ => return self.call_value(whole, call, awaited),
        };
        if let Some(name) = macros::called_stand_in(call) {
            return self.stand_in(&name.to_string(), &path.path.segments[0], whole, call);
        }
        let (kind, name) = (
            paths::path_kind(path),
            paths::last_name(&path.path).to_string(),
        );
        let is_outcome = matches!(&*name, "Some" | "Ok" | "Err");
        // C functions are often named like constructors.
        if kind == PathKind::Constructor && awaited.is_none() && (is_outcome || !self.is_unsafe) {
            let value = Value::numbered(self.operands(&call.args, Position::Operand));
            return (
                if is_outcome {
                    value
                } else {
                    self.construct(whole, call, path, value)
                },
                Site::CARRIER,
            );
        }
        let result = self.result_of(whole, &name, awaited);
        let mut arguments = self.arguments(Vec::new(), &call.args);
        let (made, timing) = (
            self.found.sites.part(result, "success"),
            timing(awaited, &arguments),
        );
        let owner = if kind == PathKind::Associated {
            self.owner(path)
        } else {
            None
        };
        let is_prelude = paths::owner_name(&path.path).is_some_and(paths::is_prelude_type);
        let of_type = |site| Lookup::OfType(site, name.clone());
        let found = match (kind, owner) {
            (PathKind::Free, _) if !self.may_come_from_macro("fn ", &path.path) => {
                Some((Lookup::Free, timing))
            }
            (_, Some(owner)) => Some((of_type(owner), timing)),
            (PathKind::Associated, _) if is_prelude => Some((of_type(result), timing)),
            (PathKind::Associated, _) => Some((of_type(made), Timing::Constructed)),
            _ => None,
        };
        let timing = found.as_ref().map_or(timing, |it| it.1);
        let callee = Callee(found.map(|(lookup, _)| self.found.sites.callee(call, lookup, timing)));
        if let ([first, _], Timing::WithClosure) = (&mut arguments[..], timing) {
            // `Result::map(outcome, ..)` may return what is in either half.
            first.outcomes = Some([Site::CARRIER; 2]);
        }
        if self.is_unsafe && call.args.len() <= MAX_ARITY {
            let is_safe =
                Question::IsSafe(self.found.sites.at(call, Aspect::Function), call.args.len());
            self.check_foreign(&call.func, &arguments, move || {
                !Condition::ask(is_safe) & !callee.is(IsKnown)
            });
        }
        let is_made =
            path.qself.is_some() || names::is_conversion(&name) || names::is_constructor(&name);
        let provider = if paths::is_in_std(&path.path) {
            Some(Site::PLAIN)
        } else {
            owner.or(is_made.then_some(made))
        };
        self.finish(
            Call {
                callee,
                name: &name,
                at: &call.func,
                result,
                provider,
            },
            arguments,
            awaited,
        )
    }

    /// `Name(..)`. Where it matters, the compiler is asked whether that is a struct or a variant.
    fn construct(
        &mut self,
        whole: &'a Expr,
        call: &'a ExprCall,
        path: &'a ExprPath,
        value: Value,
    ) -> Value {
        // An import may not choose between a name from a glob or a macro and one from outside the body.
        let is_ambiguous = self.has_glob || self.may_come_from_macro("struct ", &path.path);
        if self.needs.effects && !is_ambiguous && paths::can_import(&path.path) {
            let (named, site) = (
                self.found.sites.at(call, Aspect::Constructor),
                self.type_of(whole),
            );
            let is_function = move || !Condition::ask(Question::AreSame(named, site));
            let secrets = self
                .restricted(Value::of(self.escaped() | self.needs.made(), NONE), site)
                .facts;
            let found = change(is_function).given(value.all() | secrets, true);
            self.report(Problem::Fixed("NoConstructor"), path, found);
        }
        self.constructed(whole, path, value)
    }

    /// The type of a call. That of a function's own future cannot be asked about inside it.
    fn result_of(&mut self, whole: &'a Expr, name: &str, awaited: Awaited<'a>) -> Site {
        let is_own_future =
            self.sig.asyncness.is_some() && awaited.is_none() && self.sig.ident == name;
        if is_own_future {
            Site::CARRIER
        } else {
            self.type_of(whole)
        }
    }

    /// The type that an associated function belongs to, if its path is known to start with a type.
    ///
    /// It may start with a trait, which nothing in a path shows, and a trait cannot be asked.
    fn owner(&mut self, path: &'a ExprPath) -> Option<Site> {
        let segments = &path.path.segments;
        let ty = match &path.qself {
            _ if !self.needs.effects && !self.is_unsafe => return None,
            Some(qself) if !signature::has_word(&qself.ty, "_") => qself.ty.to_token_stream(),
            None if segments.len() == 2 && segments[0].arguments.is_none() => {
                let name = &segments[0].ident;
                (name == "Self" || signature::names_type(self.sig, name))
                    .then(|| name.to_token_stream())?
            }
            _ => return None,
        };
        Some(self.found.sites.written(quote!(__own::Ty::<#ty>::NEW)))
    }

    /// A call of a variable, a field or any other value.
    fn call_value(
        &mut self,
        whole: &'a Expr,
        call: &'a ExprCall,
        awaited: Awaited<'a>,
    ) -> (Value, Site) {
        let (place, result) = (self.place(&call.func), self.type_of(whole));
        if let (Some(closure), None) = (self.read(&place).closure, awaited) {
            let arguments = self.operands(&call.args, Position::Operand);
            return (
                self.call_closure(closure, |index| arguments.get(index)),
                result,
            );
        }
        // What a callback holds is its own.
        let function = Argument {
            is_opaque: true,
            ..Argument::receiver(place)
        };
        let arguments = self.arguments(vec![function], &call.args);
        self.check_foreign(&call.func, &arguments, || ALWAYS);
        self.finish(Call::unknown(&call.func, result), arguments, awaited)
    }

    pub(super) fn method_call(
        &mut self,
        whole: &'a Expr,
        call: &'a ExprMethodCall,
        awaited: Awaited<'a>,
    ) -> (Value, Site) {
        let (mut place, name) = (self.place(&call.receiver), call.method.to_string());
        // A variable that is vouched for, or of a built-in type, has no site of its own.
        let (owner, result) = (
            self.asked(place.site, &call.receiver),
            self.result_of(whole, &name, awaited),
        );
        if !is_place(&call.receiver) {
            place.site = owner;
        }
        let mut receiver = Argument::receiver(place.clone());
        // The receiver may be another crate's guard, which passes as plain.
        if place.site != Site::PLAIN && names::is_way_out(&name) {
            receiver.value.facts = self.needs.owns(Access, || ALWAYS);
        }
        if names::is_deref(&name) {
            self.check_coercion(whole, owner, |flow| {
                flow.found.sites.part(result, "success")
            });
        }
        let mut arguments = self.arguments(vec![receiver], &call.args);
        let (lookup, timing) = (
            Lookup::Method(owner, name.clone()),
            timing(awaited, &arguments),
        );
        let callee = Callee(Some(self.found.sites.callee(call, lookup, timing)));
        if timing == Timing::WithClosure {
            arguments[0].outcomes =
                Some(["success", "residual"].map(|it| self.found.sites.part(owner, it)));
        }
        self.check_foreign(&call.method, &arguments, move || !callee.is(IsKnown));
        self.wrappers
            .extend(names::is_wrapper(&name).then_some(result));
        let at = &call.method;
        let outcome = self.finish(
            Call {
                callee,
                name: &name,
                at,
                result,
                provider: Some(owner),
            },
            arguments,
            awaited,
        );
        if self.needs.effects && call.args.is_empty() && names::is_measure(&name) {
            self.report_if("NoMeasure", at, result.is(LeadsToSecret));
            return (Value::default(), Site::PLAIN);
        }
        outcome
    }

    /// All that a `for` loop may get from its iterable.
    pub(super) fn iterate(&mut self, it: &'a ExprForLoop) -> Value {
        let (value, site) = (self.uncoerced(&it.expr), self.type_of(&*it.expr));
        let callee =
            self.found
                .sites
                .callee(it, Lookup::Method(site, "into_iter".into()), Timing::Now);
        let (callee, provider) = (Callee(Some(callee)), Some(Site::PLAIN));
        let call = Call {
            callee,
            provider,
            ..Call::unknown(&it.expr, Site::CARRIER)
        };
        self.apply(call, vec![Argument::of((value, site))])
    }

    pub(super) fn awaited(&mut self, whole: &'a Expr, it: &'a ExprAwait) -> (Value, Site) {
        let at: At<'a> = &it.await_token;
        match ungrouped(&it.base) {
            Expr::Call(call) if macros::called_stand_in(call).is_none() => {
                self.call(whole, call, Some(at))
            }
            Expr::MethodCall(call) => self.method_call(whole, call, Some(at)),
            block @ Expr::Async(_) => (
                self.run(block, |_| Value::default(), ALWAYS).0,
                Site::CARRIER,
            ),
            future => {
                let (future, result) = (self.uncoerced(future), self.type_of(whole));
                if let Some(block) = future.closure {
                    self.suspend(at, NONE);
                    return (self.call_closure(block, |_| None), result);
                }
                // The call that made the future has been judged.
                let future = Argument {
                    is_opaque: true,
                    ..Argument::of((future, Site::CARRIER))
                };
                self.finish(Call::unknown(at, result), vec![future], Some(at))
            }
        }
    }

    /// Evaluates the arguments in turn. A closure is followed later, when its parameters are known.
    fn arguments(
        &mut self,
        mut arguments: Vec<Argument<'a>>,
        exprs: &'a Arguments,
    ) -> Vec<Argument<'a>> {
        let count = self.operands.len();
        for expr in exprs {
            let is_alias = self.local(expr, true).is_some_and(|it| it.is_reference);
            let argument = if has_body(expr) {
                Argument {
                    body: Some(ungrouped(expr)),
                    ..Argument::default()
                }
            } else if is_alias || matches!(ungrouped(expr), Expr::Reference(_)) {
                let place = self.place(expr);
                Argument {
                    value: Value::of(self.coercion(expr, place.site), NONE),
                    ..Argument::at(place)
                }
            } else {
                Argument::of(self.coerced(expr, Position::Operand))
            };
            self.operands.push(argument.value.all());
            arguments.push(argument);
        }
        self.operands.truncate(count);
        arguments
    }

    fn finish(
        &mut self,
        call: Call<'a, '_>,
        arguments: Vec<Argument<'a>>,
        awaited: Awaited<'a>,
    ) -> (Value, Site) {
        if let Some(at) = awaited {
            self.suspend(
                at,
                arguments.iter().fold(NONE, |all, it| all | it.value.all()),
            );
        }
        (self.apply(call, arguments), call.result)
    }

    /// SB0906.
    fn check_foreign(
        &mut self,
        at: At<'a>,
        arguments: &[Argument<'a>],
        is_foreign: impl Fn() -> Condition + 'static,
    ) {
        if self.is_unsafe {
            let handed = arguments
                .iter()
                .filter(|it| !it.is_opaque)
                .fold(NONE, |all, it| {
                    all | it
                        .place
                        .as_ref()
                        .map_or_else(|| it.value.all(), |place| self.contents(place).all())
                });
            self.report(
                Problem::Fixed("ForeignCall"),
                at,
                handed.only(|it| it.item == Handle).when(is_foreign),
            );
        }
    }

    /// A call that stands for the macro whose name is `at`.
    fn stand_in(
        &mut self,
        name: &str,
        at: At<'a>,
        whole: &'a Expr,
        call: &'a ExprCall,
    ) -> (Value, Site) {
        let was_optional = self.found.sites.is_optional;
        self.found.sites.is_optional |= name == "logged";
        let all = Value::numbered(self.operands(&call.args, Position::Operand));
        self.found.sites.is_optional = was_optional;
        let bytes = call
            .args
            .iter()
            .fold(bytes_in(&all), |bytes, it| bytes | self.captured_bytes(it));
        match name {
            "vec" | "vec_of" => return (all.flattened(), self.type_of(whole)),
            "format_secret" => {
                return (
                    Value::of(self.needs.made() | as_content(bytes), NONE),
                    self.type_of(whole),
                );
            }
            "arguments" => return (Value::of(bytes, NONE), Site::PLAIN),
            "format" | "show" => self.report(Problem::Fixed("Formatted"), at, lent(bytes)),
            "keep" => self.escape(all.all(), at),
            _ => return (Value::default(), Site::CARRIER),
        }
        (
            Value::of(bytes.only(|it| !matches!(it.item, Lent(_))), NONE),
            Site::PLAIN,
        )
    }

    /// The bytes of each variable that a format string captures.
    fn captured_bytes(&mut self, values: &Expr) -> Facts {
        match values {
            Expr::Tuple(tuple) => tuple
                .elems
                .iter()
                .fold(NONE, |all, it| all | self.captured_bytes(it)),
            Expr::Lit(syn::ExprLit {
                lit: syn::Lit::Str(name),
                ..
            }) => {
                let root = self.variable(&name.value(), true);
                root.map_or(NONE, |root| {
                    bytes_in(&self.read(&self.place_of_variable(root)))
                })
            }
            _ => NONE,
        }
    }
}
