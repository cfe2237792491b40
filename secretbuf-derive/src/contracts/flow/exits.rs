//! Where contracts are judged: at each way out of the function, each escape and each `.await`.

use super::solve::Solver;
use super::*;

impl<'a> Flow<'a> {
    /// Leaves the function or the closure.
    pub(super) fn exit(&mut self, result: Value, at: At<'a>) {
        self.may_exit(result, at);
        self.state.is_reachable = false;
    }

    pub(super) fn may_exit(&mut self, mut result: Value, at: At<'a>) {
        if !self.state.is_reachable {
            return;
        }
        if self.frames.len() > 1 {
            if self.needs.no_declassify {
                result.each_part(&mut |part| part.facts = self.blamed(part.facts, at));
            }
            let frame = self.frames.last_mut().expect("the closure's frame");
            frame.result = Value::either(frame.result.take(), Some(result));
            return frame.at_exit.join(&self.state);
        }
        if let Some(closure) = result.closure {
            self.found.returned_captures = self.closures[closure].captures.clone();
        }
        if self.needs.fresh && (self.needs.borrows || self.result != Site::PLAIN) {
            self.check_fresh(result.all(), at);
        }
        self.check_forwards(&result, at);
        if self.needs.retires {
            self.report(
                Problem::OfFact(Fault::NotRetired),
                at,
                surviving(result.all()),
            );
            let outside = self
                .state
                .roots
                .iter()
                .filter(|it| self.roots[*it.0].is_outside);
            let left = surviving(outside.fold(NONE, |all, it| all | it.1.all()));
            self.report(
                Problem::OfFact(Fault::NotRetired),
                at,
                left.only(|it| it.blame.is_some()),
            );
            self.report(
                Problem::OfFact(Fault::LeftBehind),
                at,
                left.only(|it| it.blame.is_none()),
            );
        }
    }

    fn check_fresh(&mut self, facts: Facts, at: At<'a>) {
        let site = self.result;
        let inputs = facts.only(|fact| matches!(fact.item, Owner(Input(_))));
        self.report(Problem::OfFact(Fault::NotFresh), at, inputs);
        let mut others = facts.only(|fact| fact.item == Owner(Elsewhere));
        if facts != NONE {
            // A borrowed secret was not made here, even if it has not been followed to its origin.
            others |= self
                .needs
                .owns(Owner(Elsewhere), move || site.is(BorrowsSecret))
                .given(inputs, false);
        }
        self.report(Problem::Fixed("FromElsewhere"), at, others);
    }

    fn check_forwards(&mut self, result: &Value, at: At<'a>) {
        let forwarded: Rc<[usize]> = self
            .named_by(Word::Forwards)
            .iter()
            .map(|it| it.0)
            .collect();
        for &input in forwarded.iter() {
            let doubts = result.wholes().into_iter().filter(|it| it.0 == input);
            let is_lacking = doubts.fold(change(|| ALWAYS), |all, it| all.given(it.1, true));
            let forwarded = forwarded.clone();
            let others = result.all().only(move |fact| match fact.item {
                Owner(Input(it)) if forwarded.contains(&it) => false,
                item => matches!(item, Owner(_)) && fact.grip == Owned,
            });
            let broken = change(|| ALWAYS).given(is_lacking | others, true);
            self.report(self.about(Fault::NotForwarded, input), at, broken);
        }
    }

    /// Lets the facts outlive the call.
    pub(super) fn escape(&mut self, facts: Facts, at: At<'a>) {
        self.leave(facts.map(|fact| (fact.blaming(None), ALWAYS)), at);
    }

    /// A set for `Value::writes` that leads out of the function. Each write takes its own blame.
    pub(super) fn outward(&mut self, at: At<'a>) -> Facts {
        let writes = self.needs.open();
        self.leave(writes, at);
        writes
    }

    fn leave(&mut self, facts: Facts, at: At<'a>) {
        if self.needs.retires {
            self.report(Problem::OfFact(Fault::NotRetired), at, surviving(facts));
        }
        if self.needs.no_declassify {
            self.report(Problem::Fixed("CopiedOut"), at, bytes::lent(facts));
        }
        self.pry(facts.only(|fact| fact.grip == Owned), || ALWAYS);
    }

    /// Any later callee may get at the inputs among the facts, if `when` holds.
    pub(super) fn pry(&mut self, facts: Facts, when: impl Fn() -> Condition + 'static) {
        if self.needs.fresh || self.needs.forwards {
            self.state.get_mut(ELSEWHERE).facts |= facts.map(move |fact| match fact.item {
                Owner(Input(_)) => (Fact::new(Owner(Elsewhere), Owned), when()),
                _ => (fact, NEVER),
            });
        }
    }

    /// An input that has escaped by now.
    pub(super) fn escaped(&self) -> Facts {
        self.state.roots.get(&ELSEWHERE).map_or(NONE, |it| it.facts)
    }

    /// Reports all that owns a live secret while the current future is suspended.
    pub(super) fn suspend(&mut self, at: At<'a>, awaited: Facts) {
        let frame = self
            .frames
            .iter_mut()
            .rfind(|it| !it.is_inline)
            .expect("the function's frame");
        if !self.needs.live || !frame.is_async || !self.state.is_reachable {
            return;
        }
        // It may capture a variable that is first named further on.
        frame.suspensions.push((self.state.clone(), at));
        let ([variables, temporaries, operands], state) = (frame.outside, self.state.clone());
        for root in [
            &self.variables[variables..],
            &self.temporaries[temporaries..],
        ]
        .concat()
        {
            self.check_suspended(&state, root, at);
        }
        let waiting = self.operands[operands..]
            .iter()
            .fold(awaited, |all, it| all | *it);
        self.check_not_live(waiting, None, at);
    }

    pub(super) fn check_suspended(&mut self, state: &State, root: Root, at: At<'a>) {
        let RootInfo { name, site, .. } = &self.roots[root];
        let name = name.as_ref().map(|it| format!("`{}`", it.1));
        self.check_not_live(self.restricted(state.get(root), *site).all(), name, at);
    }

    fn check_not_live(&mut self, facts: Facts, name: Option<String>, at: At<'a>) {
        let name = name.unwrap_or_else(|| "a temporary or an argument".into());
        let live = facts.only(|fact| fact.item == Live);
        self.checks
            .push((Problem::With(Fault::LiveAtAwait, name), at, live));
    }

    pub(super) fn about(&self, fault: Fault, input: usize) -> Problem {
        Problem::With(fault, self.inputs[input].label.clone())
    }

    /// Turns the checks into findings, one for each problem and place.
    pub(super) fn judge(&mut self) {
        let (mut solver, mut known) = (Solver::new(), BTreeMap::new());
        for (problem, at, facts) in std::mem::take(&mut self.checks) {
            for &(fact, when) in solver.entries(facts) {
                let problem = match (&problem, fact.item) {
                    (Problem::OfFact(fault), Owner(Input(it)) | Content(it)) => {
                        self.about(*fault, it)
                    }
                    _ => problem.clone(),
                };
                let (at, findings) = (
                    fact.blame.map_or(at, |it| self.blames[it]),
                    &mut self.found.findings,
                );
                let index = *known
                    .entry((Node::of(at), problem.clone()))
                    .or_insert_with(|| {
                        findings.push(Finding {
                            problem,
                            at,
                            when: NEVER,
                        });
                        findings.len() - 1
                    });
                findings[index].when |= when;
            }
        }
        self.state.is_reachable = true;
        self.report_if("Tangled", &self.sig.ident, solver.is_unsettled);
    }
}

/// The facts that keep a retired input's bytes alive.
fn surviving(facts: Facts) -> Facts {
    facts.only(|fact| matches!((fact.item, fact.grip), (Content(_), Owned | Bytes)))
}
