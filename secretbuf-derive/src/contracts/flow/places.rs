//! Expressions that name a place: moving out of one, borrowing it and assigning to it.

use super::Flow;
use super::events::Cause;
use super::state::Target;
use super::value::{Aim, Fact, Identity, Key, OTHER, Value, Via};
use crate::contracts::guard::Guard;
use crate::contracts::questions::{Node, Site, TypeFact};
use syn::ext::IdentExt as _;
use syn::{Expr, Lit, Member, UnOp};

pub fn key_of(member: &Member) -> Key {
    match member {
        Member::Unnamed(number) => Key::Index(number.index),
        Member::Named(name) => {
            let name = name.unraw().to_string();
            // A `Parts` type calls a tuple's fields `_0`, `_1`.
            let number = name
                .strip_prefix('_')
                .and_then(|digits| digits.parse().ok());
            number.map_or_else(|| Key::Name(name.into()), Key::Index)
        }
    }
}

pub fn ungrouped(expr: &Expr) -> &Expr {
    match expr {
        Expr::Group(group) => ungrouped(&group.expr),
        Expr::Paren(inner) => ungrouped(&inner.expr),
        _ => expr,
    }
}

pub fn is_place(expr: &Expr) -> bool {
    match ungrouped(expr) {
        Expr::Unary(unary) => matches!(unary.op, UnOp::Deref(_)),
        other => matches!(other, Expr::Path(_) | Expr::Field(_) | Expr::Index(_)),
    }
}

/// Adds what its type says to a value that was taken from inside another.
pub fn retyped(value: &Value, site: Site) -> Value {
    // The compiler cannot yet answer questions about a closure's type.
    let nodes = value.nodes();
    if nodes
        .iter()
        .flat_map(|node| node.identities())
        .any(|it| matches!(it.0, Identity::Closure(_)))
    {
        return value.clone();
    }
    let mut value = value.filtered(site.matters());
    if !value.has_fields() && !value.is_reference() {
        let was_secret = value.guard_of(&Fact::Secret);
        let sees = site.is(TypeFact::Sees);
        value = value.limited(|fact| Guard::known(!matches!(fact, Fact::Secret | Fact::Loose)));
        let secret = site.is(TypeFact::Secret) | was_secret & site.is(TypeFact::Unproven);
        value.add(Fact::Secret, Via::NONE, secret);
        value.add(Fact::View, Via::NONE, sees);
        value.add(Fact::Loose, Via::NONE, site.is(TypeFact::Loose));
    }
    value
}

impl<'a> Flow<'a> {
    /// The places that `expr` may name. Any other expression is put in a temporary.
    pub(super) fn place(&mut self, expr: &'a Expr) -> Vec<Target> {
        self.place_or_part(expr, true)
    }

    fn place_or_part(&mut self, expr: &'a Expr, as_a_whole: bool) -> Vec<Target> {
        let (base, key) = match ungrouped(expr) {
            Expr::Path(path) => {
                let name = path.path.get_ident().filter(|_| path.qself.is_none());
                return match name.and_then(|name| self.variable(name, as_a_whole)) {
                    Some(root) => vec![Target::of(root)],
                    None => self.temporary(expr, Value::plain()),
                };
            }
            Expr::Unary(unary) if matches!(unary.op, UnOp::Deref(_)) => {
                let pointer = self.place_or_part(&unary.expr, false);
                let mut targets = self.state.deref(pointer);
                // What is still a whole variable is a box or a guard, and this is what it holds.
                for target in targets.iter_mut().filter(|it| it.is_whole_variable()) {
                    if self.state.read(target).guard_of(&Fact::Loose).is_possible() {
                        target.aim = Aim::Maybe;
                    }
                }
                return targets;
            }
            Expr::Field(field) => (
                self.place_or_part(&field.base, false),
                Some(key_of(&field.member)),
            ),
            Expr::Index(index) => {
                let base = self.place(&index.expr);
                self.expr(&index.index);
                let number = match ungrouped(&index.index) {
                    Expr::Lit(syn::ExprLit {
                        lit: Lit::Int(number),
                        ..
                    }) => number.base10_parse().ok(),
                    _ => None,
                };
                (base, number.map(Key::Element))
            }
            _ => {
                let value = self.expr(expr);
                return self.temporary(expr, value);
            }
        };
        let mut targets = self.state.deref_fully(base);
        targets
            .iter_mut()
            .for_each(|target| target.step(key.as_ref()));
        targets
    }

    pub(super) fn temporary(&mut self, expr: &'a Expr, value: Value) -> Vec<Target> {
        let root = self.root(Node::of(expr), None);
        self.temporaries.push(root);
        self.state.set(root, value);
        vec![Target::of(root)]
    }

    /// The value at `targets`, which have the type `site`. It is moved out where `moves` holds.
    pub(super) fn take(&mut self, targets: &[Target], site: Site, moves: Guard) -> Value {
        let mut all = Value::default();
        for target in targets {
            let mut value = self
                .state
                .read(target)
                .without(&Fact::Vacant, Guard::ALWAYS);
            if !target.is_whole_variable() {
                value = retyped(&value.filtered(target.guard), site);
            }
            all = all.join(&value);
            self.state.vacate(target, moves);
            for frame in self
                .frames
                .iter_mut()
                .skip(1)
                .filter(|_| target.is_whole_variable())
            {
                *frame.moved.entry(target.root).or_default() |= moves;
            }
        }
        if targets.is_empty() {
            Value::plain()
        } else {
            all
        }
    }

    /// A reference to `targets`, which have the type `site`.
    pub(super) fn borrow(&self, targets: &[Target], site: Site, mutable: Guard) -> Value {
        let mut reference = Value::default();
        for target in targets {
            let holds_closure = self.state.read(target).closure().is_some();
            let matters = target.guard
                & if holds_closure {
                    Guard::ALWAYS
                } else {
                    site.matters()
                };
            // What lies around the place may pass as plain, as a `Copy` view does.
            let is_secret = site.is(TypeFact::Secret) | site.is(TypeFact::Sees);
            reference.add(
                Fact::View,
                Via::NONE,
                is_secret & Guard::known(!holds_closure),
            );
            reference.add(target.pointer(true, site), Via::NONE, matters & mutable);
            reference.add(target.pointer(false, site), Via::NONE, matters & !mutable);
        }
        reference
    }

    /// `left = value`, where `left` may destructure.
    pub(super) fn assign(&mut self, left: &'a Expr, value: &Value) {
        let parts: Vec<&Expr> = match ungrouped(left) {
            Expr::Infer(_) | Expr::Range(_) => return,
            Expr::Tuple(tuple) if !tuple.elems.iter().any(|it| matches!(it, Expr::Range(_))) => {
                for (index, part) in (0..).zip(&tuple.elems) {
                    self.assign_part(part, &value.field(&Key::Index(index)));
                }
                return;
            }
            Expr::Tuple(tuple) => tuple.elems.iter().collect(),
            Expr::Array(array) => array.elems.iter().collect(),
            Expr::Call(call) => call.args.iter().collect(),
            Expr::Struct(literal) => literal.fields.iter().map(|field| &field.expr).collect(),
            _ => return self.write(left, value),
        };
        for part in parts {
            self.assign_part(part, &value.flattened());
        }
    }

    fn assign_part(&mut self, left: &'a Expr, value: &Value) {
        match ungrouped(left) {
            Expr::Path(_) | Expr::Field(_) | Expr::Index(_) | Expr::Unary(_) => {
                let site = self.sites.type_of(left);
                self.write(left, &retyped(value, site));
            }
            _ => self.assign(left, value),
        }
    }

    fn write(&mut self, left: &'a Expr, value: &Value) {
        let (site, via) = (self.sites.type_of(left), self.via(left, Cause::Write));
        let targets = self.place(left);
        let is_variable = matches!(ungrouped(left), Expr::Path(_))
            && targets.iter().all(|it| self.names[it.root.0].is_some());
        // It may be a `static mut`, or lie behind a raw pointer.
        self.escape(
            &value.contents(),
            via,
            Guard::known(self.in_unsafe && !is_variable),
        );
        let mut may_be_vacant = Guard::NEVER;
        for target in &targets {
            let old = self.state.read(target);
            may_be_vacant |= old.contents().guard_of(&Fact::Vacant);
            if target.is_whole_variable() {
                let value = value.map(&|fact, before, guard| match fact {
                    Fact::Is(Identity::Other) => (OTHER, before.or(via), guard),
                    _ => (fact.clone(), before, guard),
                });
                self.state.set(target.root, value);
                continue;
            }
            let changes = target.guard & site.matters();
            let loose = self.state.disturb(target, via, changes);
            self.escape(
                &value.contents(),
                via,
                loose & changes & Guard::known(!target.is_behind),
            );
            let value = value.blamed(via);
            self.state.change(target, |place| match target.aim {
                Aim::Surely => *place = value,
                Aim::Maybe => *place = place.join(&value),
                Aim::Within => {
                    let added = value.flattened().blamed(via);
                    place.each_node(&mut |node| node.add_all(&added, changes));
                }
            });
        }
        if self.state.is_reachable {
            let owns_secret = value.contents().guard_of(&Fact::Secret).is_possible();
            let is_live = Guard::known(owns_secret) & site.is(TypeFact::AlwaysLive);
            self.events.overwrites.insert(via, is_live & !may_be_vacant);
        }
    }
}
