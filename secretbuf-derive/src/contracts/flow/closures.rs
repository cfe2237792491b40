//! Closures and async blocks.
//!
//! A body is followed where it is written, as a loop that may run any number of times. What it
//! borrows cannot be changed by other code until its last call, so that order loses nothing.

use super::arguments::shown;
use super::carried::Route;
use super::control::Position;
use super::state::{State, Target};
use super::value::{Aim, Fact, Identity, Root, Value, Via};
use super::{Flow, Frame};
use crate::contracts::guard::Guard;
use crate::contracts::questions::Node;
use std::collections::BTreeMap;
use syn::{ExprAsync, ExprClosure};

#[derive(Default)]
pub struct Closure {
    arity: usize,
    pub result: Value,
    /// The outer variables that it uses, and whether it names one as a whole.
    captures: BTreeMap<Root, bool>,
    /// The same, in words.
    pub captured: Vec<String>,
}

impl<'a> Flow<'a> {
    pub(super) fn closure(&mut self, closure: &'a ExprClosure) -> Value {
        let node = Node::of(closure);
        self.closures.entry(node).or_default().arity = closure.inputs.len();
        let is_async = closure.asyncness.is_some();
        let value = self.body(node, closure.capture.is_some(), is_async, |flow| {
            for (index, pat) in closure.inputs.iter().enumerate() {
                let root = flow.root(node, None);
                let given = flow.carried.get(Route::Call(node, index));
                flow.state.set(
                    root,
                    given.map_or_else(Value::plain, |given| given.join(&Value::plain())),
                );
                // Not the whole of a variable, so that each name gets the facts of its type.
                flow.bind(
                    pat,
                    vec![Target {
                        aim: Aim::Maybe,
                        ..Target::of(root)
                    }],
                );
                flow.state.remove(root);
            }
            flow.value_in(&closure.body, Position::Result)
        });
        // Calling an async closure gives a future, not the body's value.
        if is_async { value.flattened() } else { value }
    }

    pub(super) fn async_block(&mut self, block: &'a ExprAsync) -> Value {
        let node = Node::of(block);
        self.closures.entry(node).or_default();
        self.body(node, block.capture.is_some(), true, |flow| {
            flow.block(&block.block, Position::Result)
        })
    }

    /// Adds to what one parameter of a closure, or with `None` each, may be given.
    pub(super) fn give(&mut self, node: Node, parameter: Option<usize>, value: &Value) {
        for index in 0..self.closures[&node].arity {
            if parameter.is_none_or(|wanted| wanted == index) {
                self.carried.add(Route::Call(node, index), value, Via::NONE);
            }
        }
    }

    fn body(
        &mut self,
        node: Node,
        is_move: bool,
        is_async: bool,
        run: impl FnOnce(&mut Self) -> Value,
    ) -> Value {
        let before = self.state.clone();
        let (mut result, mut moved) = (Value::default(), BTreeMap::new());
        self.repeat(node, Via::NONE, None, |flow| {
            flow.may_break(flow.state.clone());
            flow.frames.push(Frame {
                is_async,
                outside: [
                    flow.variables.len(),
                    flow.temporaries.len(),
                    flow.operands.len(),
                ],
                captures: flow.closures[&node].captures.clone(),
                ..Frame::default()
            });
            let rest = flow.as_statement(|flow| flow.scoped(run));
            flow.exit(rest, Via::NONE);
            let frame = flow.frames.pop().expect("it was just pushed");
            let closure = flow.closures.get_mut(&node).expect("it has been seen");
            // An `.await` in it must know of the captures that come after it.
            flow.captures_grew |= is_async && closure.captures != frame.captures;
            closure.captures = frame.captures;
            (result, moved) = (frame.result, frame.moved);
            if frame.at_exit.is_reachable {
                flow.state = frame.at_exit;
            }
        });

        let mut value = Value::of(Fact::Is(Identity::Closure(node)), Via::NONE, Guard::ALWAYS);
        value.add(Fact::Holds(node), Via::NONE, Guard::ALWAYS);
        // It may move a secret out of what it borrows, and give that to its caller.
        let given = result
            .contents()
            .limited(|fact| Guard::known(matches!(fact, Fact::Owns(_))));
        value.add_all(&given, Guard::ALWAYS);
        let mut captured = Vec::new();
        for (root, as_a_whole) in self.closures[&node].captures.clone() {
            let is_taken =
                Guard::known(is_move && as_a_whole) | moved.get(&root).copied().unwrap_or_default();
            let moves = self.capture(&mut value, &before, root, is_move, is_taken);
            let name = self.names[root.0].as_ref().expect("a variable has a name");
            let how = if moves == Guard::ALWAYS {
                "by move"
            } else {
                "by reference"
            };
            captured.push(format!("captures `{name}` {how}"));
        }
        let closure = self.closures.get_mut(&node).expect("it has been seen");
        (closure.result, closure.captured) = (result, captured);
        value
    }

    /// Adds one captured variable to `closure`. Returns when any of it may be moved in.
    fn capture(
        &mut self,
        closure: &mut Value,
        before: &State,
        root: Root,
        is_move: bool,
        is_taken: Guard,
    ) -> Guard {
        let target = Target::of(root);
        let (old, new) = (before.read(&target), self.state.read(&target));
        let is_vacated =
            new.contents().guard_of(&Fact::Vacant) & !old.contents().guard_of(&Fact::Vacant);
        let moves = Guard::known(is_move) | is_taken | is_vacated;
        // The body's writes have been applied, so the references that it keeps need only be read.
        let contents = before
            .argument(old)
            .own
            .without(&Fact::Vacant, Guard::ALWAYS);
        closure.add_all(&contents, moves);
        closure.add_all(&shown(&contents), !moves);
        self.state.vacate(&target, is_taken);
        moves
    }
}
