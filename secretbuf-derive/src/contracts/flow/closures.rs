//! Closures and async blocks.
//!
//! A body is followed where it is written. What it does to the variables around it counts from
//! there on, which is sound because nothing else may touch those variables while it can run.

use super::*;

/// A closure or an async block that is kept as a value.
pub struct Closure {
    /// Each has open sets, which every call feeds.
    parameters: Vec<Value>,
    result: Value,
    /// What it captures, in words.
    pub captures: Vec<String>,
}

impl<'a> Flow<'a> {
    /// Follows a body that runs any number of times or, if `once` holds, exactly once.
    ///
    /// Returns its result, and what the closure itself holds.
    pub(super) fn run(
        &mut self,
        expr: &'a Expr,
        given: impl Fn(usize) -> Value,
        once: Condition,
    ) -> (Value, Facts) {
        let is_inline = once == ALWAYS && matches!(expr, Expr::Async(_));
        let before = self.state.clone();
        let start = self.start_rounds();
        self.frames.push(Frame {
            is_async: !matches!(expr, Expr::Closure(it) if it.asyncness.is_none()),
            is_inline,
            outside: [
                self.variables.len(),
                self.temporaries.len(),
                self.operands.len(),
            ],
            ..Frame::default()
        });
        self.as_statement(|flow| flow.scoped(|flow| flow.body(expr, &given)));
        let mut frame = self.frames.pop().expect("it was just pushed");
        for (state, at) in &frame.suspensions {
            frame
                .captures
                .keys()
                .for_each(|&root| self.check_suspended(state, root, *at));
        }
        frame
            .at_exit
            .roots
            .retain(|root, _| before.roots.contains_key(root));
        start.come_round(&frame.at_exit, !once & !frame.is_consumed);
        self.state = frame.at_exit;
        match self.state.is_reachable {
            true => self.state.join_if(&before, !once),
            false => self.state = before.clone(),
        }

        let (mut captured, mut variables) = (frame.taken, Vec::new());
        for (root, as_a_whole) in frame.captures {
            variables.extend(
                self.roots[root]
                    .name
                    .as_ref()
                    .map(|it| (it.0.clone(), it.2)),
            );
            let place = self.place_of_variable(root);
            if is_move(expr) && place.grip == Owned {
                captured |= self.restricted(before.get(root), place.site).all();
                self.move_out(&place, move || Condition::known(as_a_whole), || ALWAYS);
            } else if self.needs.borrows {
                captured |= viewed(self.contents(&place).all(), Shared);
            }
        }
        self.found.captures.insert(Node::of(expr), variables);
        (
            frame.result.unwrap_or_default(),
            hide(captured.only(|it| it.is_secret() || it.is_bytes())),
        )
    }

    fn body(&mut self, expr: &'a Expr, given: &impl Fn(usize) -> Value) {
        let rest = match expr {
            Expr::Closure(closure) => {
                for (index, pat) in closure.inputs.iter().enumerate() {
                    let argument = self.temporary(given(index), Site::CARRIER);
                    self.bind_parameter(pat, &argument);
                }
                self.value_in(&closure.body, Position::Result)
            }
            Expr::Async(block) => self.block(&block.block, Position::Result),
            _ => unreachable!("only these have a body"),
        };
        self.exit(rest, expr);
    }

    /// A closure that is not written as an argument. It may have callers that are never seen.
    pub(super) fn stored_closure(&mut self, expr: &'a Expr) -> Value {
        let count = if let Expr::Closure(it) = expr {
            it.inputs.len()
        } else {
            0
        };
        let mut parameters = vec![Value::default(); count];
        for parameter in parameters.iter_mut().filter(|_| self.needs.effects) {
            *parameter = Value::of(Facts::open(), Facts::open());
        }
        let unseen = self.needs.made() | self.escaped();
        let given =
            |index: usize| Value::of(parameters[index].facts | unseen, parameters[index].writes);
        let (result, captured) = self.run(expr, given, NEVER);

        let how = if is_move(expr) { " by move" } else { "" };
        let names = self.found.captures[&Node::of(expr)].iter();
        let mut captures: Vec<String> = names
            .map(|it| format!("captures `{}`{how}", it.0))
            .collect();
        captures.sort();
        let facts = captured | hide(result.all().only(|it| it.is_secret() && it.item != Live));
        self.closures.push(Closure {
            parameters,
            result,
            captures,
        });
        Value {
            closure: Some(self.closures.len() - 1),
            ..Value::of(facts, NONE)
        }
    }

    /// Feeds a stored closure its arguments. Its result is that of all its calls together.
    pub(super) fn call_closure<'v>(
        &self,
        number: usize,
        given: impl Fn(usize) -> Option<&'v Value>,
    ) -> Value {
        for (index, parameter) in self.closures[number].parameters.iter().enumerate() {
            let argument = given(index).map(Value::flattened).unwrap_or_default();
            parameter.facts.feed(argument.facts);
            argument.writes.feed(parameter.writes);
        }
        // It runs later than it was followed, so more may have escaped.
        let mut result = self.closures[number].result.clone();
        result.add(&Value::of(self.escaped(), NONE));
        result
    }
}

const fn is_move(expr: &Expr) -> bool {
    match expr {
        Expr::Closure(closure) => closure.capture.is_some(),
        Expr::Async(block) => block.capture.is_some(),
        _ => false,
    }
}
