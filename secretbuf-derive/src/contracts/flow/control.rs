//! Blocks, branches, loops, and the ways out of them.

use super::*;
use syn::{BinOp, ExprForLoop, ExprIf, ExprMatch, Label, Lifetime, Pat, Stmt};

/// Where a value goes. Each arm is kept apart, so that an error can point at the one at fault.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Position {
    Operand,
    /// In an array, whose first element may decide what the others are coerced to.
    Element,
    Arm,
    Result,
}

/// A loop or a labelled block.
#[derive(Default)]
pub struct Breakable<'a> {
    label: Option<&'a Lifetime>,
    is_loop: bool,
    value: Option<Value>,
    at_break: State,
    at_continue: State,
}

impl<'a> Flow<'a> {
    /// The value of `expr`, as its type allows it to be.
    pub(super) fn value_in(&mut self, expr: &'a Expr, position: Position) -> Value {
        let in_arm = if position == Position::Operand {
            Position::Arm
        } else {
            position
        };
        match ungrouped(expr) {
            Expr::Block(block) if block.label.is_none() => self.block(&block.block, position),
            Expr::Unsafe(block) => {
                let outside = std::mem::replace(&mut self.is_unsafe, true);
                let value = self.block(&block.block, position);
                self.is_unsafe = outside;
                value
            }
            Expr::If(branch) => self.branch(branch, in_arm),
            Expr::Match(arms) => self.arms(arms, in_arm),
            _ => {
                let (mut value, _) = self.coerced(expr, position);
                if position == Position::Result {
                    self.exit(std::mem::take(&mut value), expr);
                } else if position == Position::Arm && self.needs.fresh && is_place(expr) {
                    self.blames.push(expr);
                    let blame = Some(self.blames.len() - 1);
                    value = value.edited(|facts| {
                        facts.map(move |fact| match fact.item {
                            Owner(Input(_)) => (fact.blaming(fact.blame.or(blame)), ALWAYS),
                            _ => (fact, ALWAYS),
                        })
                    });
                }
                value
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
                    Stmt::Expr(expr, _) => _ = flow.as_statement(|flow| flow.unrestricted(expr)),
                    Stmt::Macro(call) => flow.statement_macro(call),
                    Stmt::Local(local) => flow.let_statement(local),
                    Stmt::Item(_) => {}
                }
            }
            Value::default()
        })
    }

    /// Leaves the state in which `test` holds, with its bindings, and returns the other.
    pub(super) fn condition(&mut self, test: &'a Expr) -> State {
        match ungrouped(test) {
            Expr::Let(binding) => {
                let place = self.place(&binding.expr);
                let otherwise = self.state.clone();
                self.bind(&binding.pat, &place);
                otherwise
            }
            Expr::Binary(both) if matches!(both.op, BinOp::And(_)) => {
                let mut otherwise = self.condition(&both.left);
                otherwise.join(&self.condition(&both.right));
                otherwise
            }
            _ => {
                self.as_statement(|flow| flow.unrestricted(test));
                self.state.clone()
            }
        }
    }

    /// `None` if the current path does not finish.
    fn finished(&self, value: Value) -> Option<Value> {
        self.state.is_reachable.then_some(value)
    }

    fn branch(&mut self, branch: &'a ExprIf, position: Position) -> Value {
        let (otherwise, value) = self.scoped(|flow| {
            let otherwise = flow.condition(&branch.cond);
            (
                otherwise,
                flow.as_statement(|flow| flow.block(&branch.then_branch, position)),
            )
        });
        let value = self.finished(value);
        let after_then = std::mem::replace(&mut self.state, otherwise);
        let other = (branch.else_branch.as_ref())
            .map(|it| self.as_statement(|flow| flow.value_in(&it.1, position)));
        let other = self.finished(other.unwrap_or_default());
        self.state.join(&after_then);
        Value::either(value, other).unwrap_or_default()
    }

    fn arms(&mut self, arms: &'a ExprMatch, position: Position) -> Value {
        let place = self.place(&arms.expr);
        let mut unmatched = self.state.clone();
        let (mut value, mut after) = (None, State::default());
        for arm in &arms.arms {
            self.state = unmatched.clone();
            let result = self.scoped(|flow| {
                flow.bind(&arm.pat, &place);
                if let Pat::Guard(guarded) = &arm.pat {
                    unmatched.join(&flow.condition(&guarded.guard));
                }
                flow.as_statement(|flow| flow.value_in(&arm.body, position))
            });
            value = Value::either(value, self.finished(result));
            after.join(&self.state);
        }
        self.continue_in(after);
        value.unwrap_or_default()
    }

    /// An unreachable state keeps its roots, so that dead code can still be walked.
    pub(super) fn continue_in(&mut self, state: State) {
        match state.is_reachable {
            true => self.state = state,
            false => self.state.is_reachable = false,
        }
    }

    /// Starts code that may run again. Returns what `State::come_round` needs.
    pub(super) fn start_rounds(&mut self) -> State {
        let (roots, has_contracts) = (&self.roots, self.needs.effects);
        self.state
            .open(|root| has_contracts && roots[root].is_mutable)
    }

    /// Follows `body` as a loop. Returns what `break` gives.
    pub(super) fn repeat(
        &mut self,
        label: Option<&'a Label>,
        body: impl FnOnce(&mut Self),
    ) -> Value {
        let start = self.start_rounds();
        let done = self.breakable(label, true, |flow| {
            flow.as_statement(|flow| flow.scoped(body))
        });
        start.come_round(&self.state, ALWAYS);
        start.come_round(&done.at_continue, ALWAYS);
        self.continue_in(done.at_break);
        done.value.unwrap_or_default()
    }

    fn breakable(
        &mut self,
        label: Option<&'a Label>,
        is_loop: bool,
        inside: impl FnOnce(&mut Self),
    ) -> Breakable<'a> {
        let label = label.map(|label| &label.name);
        self.frame().breakables.push(Breakable {
            label,
            is_loop,
            ..Breakable::default()
        });
        inside(self);
        self.frame().breakables.pop().expect("it was just pushed")
    }

    pub(super) fn labelled_block(&mut self, label: Option<&'a Label>, block: &'a Block) -> Value {
        let done = self.breakable(label, false, |flow| {
            let value = flow.block(block, Position::Arm);
            flow.jump(label.map(|label| &label.name), Some(value));
        });
        self.continue_in(done.at_break);
        done.value.unwrap_or_default()
    }

    pub(super) fn for_loop(&mut self, it: &'a ExprForLoop) -> Value {
        self.as_statement(|flow| {
            let elements = flow.iterate(it);
            let mut element = flow.temporary(elements, Site::CARRIER);
            element.step(None);
            flow.repeat(it.label.as_ref(), |flow| {
                flow.may_break(flow.state.clone());
                flow.bind(&it.pat, &element);
                flow.block(&it.body, Position::Operand);
            })
        })
    }

    /// The innermost loop may end here, in `state`.
    pub(super) fn may_break(&mut self, state: State) {
        let going_on = std::mem::replace(&mut self.state, state);
        self.jump(None, Some(Value::default()));
        self.state = going_on;
    }

    /// `break` with a value, or `continue` with none.
    pub(super) fn jump(&mut self, label: Option<&Lifetime>, value: Option<Value>) {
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
            (Some(target), Some(value)) if self.state.is_reachable => {
                target.value = Value::either(target.value.take(), Some(value));
                target.at_break.join(&self.state);
            }
            (Some(target), None) => target.at_continue.join(&self.state),
            _ => {}
        }
        self.state.is_reachable = false;
    }

    /// Any loop or labelled block may be left here, with `value`.
    pub(super) fn may_jump_anywhere(&mut self, value: &Value) {
        let frame = self.frames.last_mut().expect("the function's own frame");
        for target in frame
            .breakables
            .iter_mut()
            .filter(|_| self.state.is_reachable)
        {
            target.value = Value::either(target.value.take(), Some(value.clone()));
            target.at_break.join(&self.state);
            target.at_continue.join(&self.state);
        }
    }
}
