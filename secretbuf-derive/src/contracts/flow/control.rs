//! Blocks, branches, loops, and the ways out of them.

use super::Flow;
use super::carried::Route;
use super::events::{Cause, Exit};
use super::patterns::is_binding;
use super::places::ungrouped;
use super::state::State;
use super::value::{Fact, Identity, Root, Value, Via};
use crate::contracts::guard::Guard;
use crate::contracts::questions::Node;
use syn::{
    BinOp, Block, Expr, ExprForLoop, ExprIf, ExprLoop, ExprMatch, ExprWhile, Label, Lifetime,
    Local, Pat, Stmt,
};

/// Where a value goes. Each arm is kept apart, so that an error can point at the one at fault.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Position {
    Operand,
    Arm,
    Result,
}

/// A loop or a labelled block.
pub struct Breakable<'a> {
    label: Option<&'a Lifetime>,
    is_loop: bool,
    value: Value,
    at_break: State,
    at_continue: State,
}

impl<'a> Flow<'a> {
    pub(super) fn value_in(&mut self, expr: &'a Expr, position: Position) -> Value {
        let in_arm = if position == Position::Result {
            position
        } else {
            Position::Arm
        };
        match ungrouped(expr) {
            Expr::Block(block) if block.label.is_none() => self.block(&block.block, position),
            Expr::Unsafe(block) => {
                let outside = std::mem::replace(&mut self.in_unsafe, true);
                let value = self.block(&block.block, position);
                self.in_unsafe = outside;
                value
            }
            Expr::If(branch) => self.branch(branch, in_arm),
            Expr::Match(arms) => self.arms(arms, in_arm),
            leaf => {
                let value = self.leaf(expr, leaf);
                match position {
                    Position::Operand => value,
                    Position::Arm => value.blamed(self.via(expr, Cause::Arm)),
                    Position::Result => {
                        let via = self.via(expr, Cause::Exit);
                        self.exit(value, via)
                    }
                }
            }
        }
    }

    pub(super) fn block(&mut self, block: &'a Block, position: Position) -> Value {
        self.scoped(|flow| {
            for (index, stmt) in block.stmts.iter().enumerate() {
                match stmt {
                    Stmt::Expr(tail, None) if index + 1 == block.stmts.len() => {
                        return flow.value_in(tail, position);
                    }
                    Stmt::Expr(expr, _) => _ = flow.as_statement(|flow| flow.expr(expr)),
                    Stmt::Macro(call) => _ = flow.opaque_macro(&call.mac, None),
                    Stmt::Local(local) => flow.local(local),
                    Stmt::Item(_) => {}
                }
            }
            if flow.state.is_reachable {
                Value::plain()
            } else {
                Value::default()
            }
        })
    }

    fn local(&mut self, local: &'a Local) {
        let (variables, temporaries) = (self.variables.len(), self.temporaries.len());
        match (&local.init, &local.pat) {
            (None, pat) => {
                let unset = self.root(Node::of(local), None);
                self.state.set(unset, Value::plain());
                self.temporaries.push(unset);
                self.bind(pat, vec![super::state::Target::of(unset)]);
                for &root in &self.variables[variables..] {
                    self.state
                        .set(root, Value::of(Fact::Vacant, Via::NONE, Guard::ALWAYS));
                }
            }
            // The call's own site has the variable's type.
            (Some(init), Pat::Ident(name))
                if is_binding(name)
                    && name.by_ref.is_none()
                    && name.subpat.is_none()
                    && matches!(
                        *init.expr,
                        Expr::Call(_) | Expr::MethodCall(_) | Expr::Try(_) | Expr::Await(_)
                    ) =>
            {
                let (value, site) = (self.expr(&init.expr), self.sites.type_of(&*init.expr));
                self.declare(name, value, Some(site));
            }
            (Some(init), pat) => {
                let targets = self.place(&init.expr);
                if let Some((_, otherwise)) = &init.diverge {
                    let matched = self.state.clone();
                    self.expr(otherwise);
                    self.state = matched;
                }
                self.bind(pat, targets);
            }
        }
        // A temporary that a new variable points to lives as long as the variable.
        let values = self.variables[variables..]
            .iter()
            .filter_map(|&root| self.state.get(root));
        let reached: Vec<_> = values.flat_map(|value| self.state.reach(value)).collect();
        for root in self.temporaries.split_off(temporaries) {
            match reached.iter().any(|(target, _)| target.root == root) && extends(local) {
                true => self.variables.push(root),
                false => self.state.remove(root),
            }
        }
    }

    /// Leaves the state in which `test` holds, with its bindings, and returns the other.
    fn condition(&mut self, test: &'a Expr) -> State {
        match ungrouped(test) {
            Expr::Let(binding) => {
                let targets = self.place(&binding.expr);
                let otherwise = self.state.clone();
                self.bind(&binding.pat, targets);
                otherwise
            }
            Expr::Binary(both) if matches!(both.op, BinOp::And(_)) => {
                let mut otherwise = self.condition(&both.left);
                otherwise.join(&self.condition(&both.right));
                otherwise
            }
            _ => {
                self.as_statement(|flow| flow.expr(test));
                self.state.clone()
            }
        }
    }

    fn branch(&mut self, branch: &'a ExprIf, position: Position) -> Value {
        let (otherwise, value) = self.scoped(|flow| {
            let otherwise = flow.condition(&branch.cond);
            (
                otherwise,
                flow.as_statement(|flow| flow.block(&branch.then_branch, position)),
            )
        });
        let after_then = std::mem::replace(&mut self.state, otherwise);
        let other = match &branch.else_branch {
            Some((_, expr)) => self.as_statement(|flow| flow.value_in(expr, position)),
            None => Value::plain(),
        };
        let value = finished(value, &after_then).join(&finished(other, &self.state));
        self.state.join(&after_then);
        value
    }

    fn arms(&mut self, arms: &'a ExprMatch, position: Position) -> Value {
        let targets = self.place(&arms.expr);
        let mut unmatched = self.state.clone();
        let (mut value, mut after) = (Value::default(), State::default());
        for arm in &arms.arms {
            self.state = unmatched.clone();
            let result = self.scoped(|flow| {
                flow.bind(&arm.pat, targets.clone());
                if let Pat::Guard(guarded) = &arm.pat {
                    let mut failed = flow.condition(&guarded.guard);
                    failed.leave_to(&unmatched);
                    unmatched.join(&failed);
                }
                flow.as_statement(|flow| flow.value_in(&arm.body, position))
            });
            value = value.join(&finished(result, &self.state));
            after.join(&self.state);
        }
        self.become_(after);
        value
    }

    /// An unreachable state keeps its roots, so that dead code can still be walked.
    fn become_(&mut self, state: State) {
        match state.is_reachable {
            true => self.state = state,
            false => self.state.is_reachable = false,
        }
    }

    /// Follows `body` as a loop, from any state in which it may start. Returns what `break` gives.
    pub(super) fn repeat(
        &mut self,
        node: Node,
        via: Via,
        label: Option<&'a Label>,
        body: impl FnOnce(&mut Self),
    ) -> Value {
        let route = |root: Root| Route::Loop(node, root.0);
        for (root, on_entry) in self.state.clone().roots() {
            if let Some(carried) = self.carried.get(route(root)) {
                self.state.set(root, on_entry.join(carried));
            }
        }
        let head = self.state.clone();
        let done = self.breakable(label, true, |flow| {
            flow.as_statement(|flow| flow.scoped(body))
        });
        self.state.join(&done.at_continue);
        for (root, at_head) in head.roots().filter(|_| self.state.is_reachable) {
            let is_carried = self.carried.get(route(root)).is_some();
            if let Some(value) = self
                .state
                .get(root)
                .filter(|&value| is_carried || value != at_head)
            {
                self.carried.add(route(root), value, via);
            }
        }
        self.become_(done.at_break);
        self.state.leave_to(&head);
        done.value
    }

    fn breakable(
        &mut self,
        label: Option<&'a Label>,
        is_loop: bool,
        inside: impl FnOnce(&mut Self),
    ) -> Breakable<'a> {
        self.frame().breakables.push(Breakable {
            label: label.map(|label| &label.name),
            is_loop,
            value: Value::default(),
            at_break: State::default(),
            at_continue: State::default(),
        });
        inside(self);
        self.frame().breakables.pop().expect("it was just pushed")
    }

    pub(super) fn labelled_block(&mut self, label: Option<&'a Label>, block: &'a Block) -> Value {
        let outer = self.state.clone();
        let done = self.breakable(label, false, |flow| {
            let value = flow.block(block, Position::Arm);
            flow.jump(label.map(|label| &label.name), Some(value));
        });
        self.become_(done.at_break);
        self.state.leave_to(&outer);
        done.value
    }

    pub(super) fn endless_loop(&mut self, it: &'a ExprLoop) -> Value {
        let via = self.via(&it.loop_token, Cause::Loop);
        self.repeat(Node::of(&it.body), via, it.label.as_ref(), |flow| {
            flow.block(&it.body, Position::Operand);
        })
    }

    pub(super) fn while_loop(&mut self, it: &'a ExprWhile) -> Value {
        let via = self.via(&it.while_token, Cause::Loop);
        self.repeat(Node::of(&it.body), via, it.label.as_ref(), |flow| {
            let otherwise = flow.condition(&it.cond);
            flow.may_break(otherwise);
            flow.block(&it.body, Position::Operand);
        })
    }

    pub(super) fn for_loop(&mut self, whole: &'a Expr, it: &'a ExprForLoop) -> Value {
        self.as_statement(|flow| {
            let elements = flow.iterate(whole, &it.expr);
            let mut targets = flow.temporary(whole, elements);
            targets[0].step(None);
            let via = flow.via(&it.for_token, Cause::Loop);
            flow.repeat(Node::of(&it.body), via, it.label.as_ref(), |flow| {
                flow.may_break(flow.state.clone());
                flow.bind(&it.pat, targets.clone());
                flow.block(&it.body, Position::Operand);
            })
        })
    }

    /// The innermost loop may end here, in `state`.
    pub(super) fn may_break(&mut self, state: State) {
        let going_on = std::mem::replace(&mut self.state, state);
        self.jump(None, Some(Value::plain()));
        self.state = going_on;
    }

    /// `break` with a value, or `continue` with none.
    pub(super) fn jump(&mut self, label: Option<&Lifetime>, value: Option<Value>) -> Value {
        let frame = self.frames.last_mut().expect("the function's own frame");
        let mut outward = frame.breakables.iter_mut().rev();
        let target = outward.find(|it| {
            if label.is_some() {
                it.label == label
            } else {
                it.is_loop
            }
        });
        match (target, value) {
            (Some(target), Some(value)) => {
                target.value = target.value.join(&finished(value, &self.state));
                target.at_break.join(&self.state);
            }
            (Some(target), None) => target.at_continue.join(&self.state),
            (None, _) => {}
        }
        self.state.is_reachable = false;
        Value::default()
    }

    /// A macro may leave the function or any loop, with `value`.
    pub(super) fn may_jump_anywhere(&mut self, value: &Value, via: Via) {
        let frame = self.frames.last_mut().expect("the function's own frame");
        for target in &mut frame.breakables {
            target.value = target.value.join(value);
            target.at_break.join(&self.state);
            target.at_continue.join(&self.state);
        }
        self.may_exit(value.clone(), via);
    }

    pub(super) fn may_exit(&mut self, result: Value, via: Via) {
        let is_reachable = self.state.is_reachable;
        self.exit(result, via);
        self.state.is_reachable = is_reachable;
    }

    /// Leaves the function or the closure.
    pub(super) fn exit(&mut self, result: Value, via: Via) -> Value {
        if !self.state.is_reachable {
            return Value::default();
        }
        if let [_, .., frame] = &mut self.frames[..] {
            frame.result = frame.result.join(&result.blamed(via));
            frame.at_exit.join(&self.state);
        } else {
            for (identity, ..) in result.nodes().into_iter().flat_map(Value::identities) {
                if let Identity::Closure(node) = identity {
                    self.events
                        .captured
                        .extend_from_slice(&self.closures[&node].captured);
                }
            }
            let state = self.state.clone();
            self.events.exits.insert(via, Exit { result, state });
        }
        self.state.is_reachable = false;
        Value::default()
    }
}

/// A path that does not finish gives no value.
fn finished(value: Value, state: &State) -> Value {
    if state.is_reachable {
        value
    } else {
        Value::default()
    }
}

/// Whether the statement's form can make a temporary outlive it. A call's arguments never do.
fn extends(local: &Local) -> bool {
    let init = local.init.as_ref().map(|init| ungrouped(&init.expr));
    !matches!(
        init,
        Some(Expr::MethodCall(_) | Expr::Try(_) | Expr::Await(_))
    ) || !matches!(local.pat, Pat::Ident(syn::PatIdent { by_ref: None, .. }))
}
