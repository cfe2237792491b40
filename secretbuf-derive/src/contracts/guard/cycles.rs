//! Takes the cycles out of guards, since the compiler evaluates each gate once.

use super::{Gate, Guard, Map};
use std::collections::BTreeSet;

#[derive(Default)]
pub struct Unroller {
    /// By gate: the same guard with no carried one in it.
    unrolled: Map<usize, Guard>,
    /// By carried guard: those that its definition uses.
    uses: Map<Guard, BTreeSet<Guard>>,
}

impl Unroller {
    pub fn unroll(&mut self, guard: Guard) -> Guard {
        let gate = guard.negated_if(guard.is_negated());
        if !self.unrolled.contains_key(&gate.index()) {
            match gate.gate() {
                Gate::Both(left, right) => {
                    let both = self.unroll(left) & self.unroll(right);
                    self.unrolled.insert(gate.index(), both);
                }
                Gate::Carried(_) => self.solve(gate),
                Gate::Never | Gate::Ask(_) => return guard,
            }
        }
        self.unrolled[&gate.index()].negated_if(guard.is_negated())
    }

    /// Starts the guards of one cycle at "never". Each round turns one more on, or none ever will.
    fn solve(&mut self, carried: Guard) {
        let mut cycle = self.reachable(carried);
        cycle.retain(|&other| self.reachable(other).contains(&carried));
        let mut values: Map<usize, Guard> =
            cycle.iter().map(|it| (it.index(), Guard::NEVER)).collect();
        for _ in &cycle {
            for member in cycle.iter().take_while(|_| !Guard::overflowed()) {
                // A guard cannot be what turns itself on.
                let mut known = values.clone();
                known.insert(member.index(), Guard::NEVER);
                let value = self.substitute(definition(*member), &mut known);
                values.insert(member.index(), value);
            }
        }
        self.unrolled.extend(values);
    }

    fn substitute(&mut self, guard: Guard, known: &mut Map<usize, Guard>) -> Guard {
        let found = known
            .get(&guard.index())
            .or_else(|| self.unrolled.get(&guard.index()));
        let value = match (found, guard.gate()) {
            (Some(&value), _) => value,
            (None, Gate::Both(left, right)) => {
                self.substitute(left, known) & self.substitute(right, known)
            }
            (None, _) => return self.unroll(guard),
        };
        known.insert(guard.index(), value);
        value.negated_if(guard.is_negated())
    }

    /// `start`, and each carried guard that it depends on.
    fn reachable(&mut self, start: Guard) -> BTreeSet<Guard> {
        let (mut found, mut next) = (BTreeSet::from([start]), vec![start]);
        while let Some(carried) = next.pop() {
            let uses = self
                .uses
                .entry(carried)
                .or_insert_with(|| carried_in(definition(carried)));
            next.extend(uses.iter().filter(|&&other| found.insert(other)));
        }
        found
    }
}

fn definition(carried: Guard) -> Guard {
    match carried.gate() {
        Gate::Carried(definition) => definition,
        _ => unreachable!("only carried guards form cycles"),
    }
}

fn carried_in(guard: Guard) -> BTreeSet<Guard> {
    let (mut found, mut seen, mut next) = (BTreeSet::new(), Map::default(), vec![guard]);
    while let Some(guard) = next.pop() {
        match guard.gate() {
            Gate::Both(left, right) if seen.insert(guard.index(), ()).is_none() => {
                next.extend([left, right])
            }
            Gate::Carried(_) => _ = found.insert(guard.negated_if(guard.is_negated())),
            _ => {}
        }
    }
    found
}
