//! Conditions on what only the compiler knows.
//!
//! The flow analysis cannot see types or summaries, so each of its facts holds under a [`Guard`]: a
//! Boolean function of [`Question`]s. Guards share one circuit of `and` gates and negations, which
//! grows in step with the function that is checked.

mod cycles;

use super::questions::Question;
use std::cell::RefCell;
use std::collections::HashMap;
use std::hash::{BuildHasherDefault, Hasher};
use std::ops::{BitAnd, BitOr, BitOrAssign, Not};

pub(super) use cycles::Unroller;

/// A gate of the function that this thread is checking. The lowest bit negates it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Guard(u32);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Gate {
    Never,
    Ask(Question),
    Both(Guard, Guard),
    /// What a loop carries round. It is the least solution of its definition, which may use it.
    Carried(Guard),
}

/// Past this many gates the function is refused.
const GATE_LIMIT: usize = 200_000;

#[derive(Default)]
struct Circuit {
    gates: Vec<Gate>,
    guards: Map<Gate, Guard>,
}

thread_local! {
    static CIRCUIT: RefCell<Circuit> = RefCell::default();
}

impl Guard {
    pub const NEVER: Self = Self(0);
    pub const ALWAYS: Self = Self(1);

    /// Starts a new circuit. No earlier guard may be used again.
    pub fn forget_all() {
        CIRCUIT.set(Circuit {
            gates: vec![Gate::Never],
            ..Circuit::default()
        });
    }

    /// Whether the circuit has outgrown its limit.
    pub fn overflowed() -> bool {
        CIRCUIT.with_borrow(|circuit| circuit.gates.len() > GATE_LIMIT)
    }

    /// Holds if the answer is yes.
    pub fn ask(question: Question) -> Self {
        CIRCUIT.with_borrow_mut(|circuit| circuit.shared(Gate::Ask(question)))
    }

    /// A guard that can be used before [`define`](Self::define) says when it holds.
    pub fn carried() -> Self {
        CIRCUIT.with_borrow_mut(|circuit| circuit.push(Gate::Carried(Self::NEVER)))
    }

    pub fn define(self, definition: Self) {
        CIRCUIT.with_borrow_mut(|circuit| circuit.gates[self.index()] = Gate::Carried(definition));
    }

    pub const fn known(holds: bool) -> Self {
        if holds { Self::ALWAYS } else { Self::NEVER }
    }

    /// False only if it certainly never holds.
    pub const fn is_possible(self) -> bool {
        self.0 != Self::NEVER.0
    }

    /// Its gate, whether or not it negates that.
    pub fn gate(self) -> Gate {
        CIRCUIT.with_borrow(|circuit| circuit.gates[self.index()])
    }

    pub const fn is_negated(self) -> bool {
        self.0 & 1 == 1
    }

    pub const fn negated_if(self, negate: bool) -> Self {
        Self(self.0 ^ negate as u32)
    }

    pub const fn index(self) -> usize {
        (self.0 >> 1) as usize
    }

    const fn and_at_once(self, other: Self) -> Option<Self> {
        match (self.0, other.0) {
            (0, _) | (_, 1) => Some(self),
            (1, _) | (_, 0) => Some(other),
            (a, b) if a == b => Some(self),
            (a, b) if a == b ^ 1 => Some(Self::NEVER),
            _ => None,
        }
    }
}

impl Circuit {
    fn push(&mut self, gate: Gate) -> Guard {
        self.gates.push(gate);
        Guard((self.gates.len() as u32 - 1) << 1)
    }

    fn shared(&mut self, gate: Gate) -> Guard {
        if let Some(&guard) = self.guards.get(&gate) {
            return guard;
        }
        let guard = self.push(gate);
        self.guards.insert(gate, guard);
        guard
    }

    fn and(&mut self, a: Guard, b: Guard) -> Guard {
        if let Some(result) = a.and_at_once(b) {
            return result;
        }
        // Each gate costs the compiler a call, so look a little way for what one settles of the other.
        for (given, other) in [(a, b), (b, a)] {
            match self.given(given, other, 3) {
                simpler if simpler == other => {}
                simpler => return self.and(given, simpler),
            }
        }
        self.shared(Gate::Both(a.min(b), a.max(b)))
    }

    /// A guard that equals `other` wherever `given` holds, and has no more gates.
    fn given(&self, given: Guard, other: Guard, depth: u32) -> Guard {
        if let Some(holds) = self.settles(given, other, 3) {
            return Guard::known(holds);
        }
        let (Gate::Both(left, right), 1..) = (self.gates[other.index()], depth) else {
            return other;
        };
        let (left, right) = (
            self.given(given, left, depth - 1),
            self.given(given, right, depth - 1),
        );
        left.and_at_once(right)
            .map_or(other, |gate| gate.negated_if(other.is_negated()))
    }

    /// Whether `other` holds, if `given` is a conjunction that has it or its negation.
    fn settles(&self, given: Guard, other: Guard, depth: u32) -> Option<bool> {
        match self.gates[given.index()] {
            _ if given.index() == other.index() => Some(given.0 == other.0),
            Gate::Both(left, right) if depth > 0 && !given.is_negated() && given.0 > other.0 => {
                self.settles(left, other, depth - 1)
                    .or_else(|| self.settles(right, other, depth - 1))
            }
            _ => None,
        }
    }
}

impl BitAnd for Guard {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        match self.and_at_once(other) {
            Some(result) => result,
            None => CIRCUIT.with_borrow_mut(|circuit| circuit.and(self, other)),
        }
    }
}

impl BitOr for Guard {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        !(!self & !other)
    }
}

impl BitOrAssign for Guard {
    fn bitor_assign(&mut self, other: Self) {
        *self = *self | other;
    }
}

impl Not for Guard {
    type Output = Self;

    fn not(self) -> Self {
        self.negated_if(true)
    }
}

/// Macros are built without optimization, where std's hasher would take most of the time.
type Map<Key, Value> = HashMap<Key, Value, BuildHasherDefault<Multiplying>>;

#[derive(Default)]
struct Multiplying(u64);

impl Hasher for Multiplying {
    fn write(&mut self, bytes: &[u8]) {
        for &byte in bytes {
            self.write_u32(byte.into());
        }
    }

    fn write_u32(&mut self, word: u32) {
        self.0 = (self.0 ^ word as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    }

    fn write_usize(&mut self, word: usize) {
        self.write_u32(word as u32);
    }

    fn finish(&self) -> u64 {
        self.0 ^ (self.0 >> 32)
    }
}

#[cfg(test)]
mod tests {
    use super::super::questions::{Site, TypeFact};
    use super::*;

    const QUESTIONS: u32 = 6;

    /// A guard, and its value for each of the 64 ways to answer the questions.
    type Sample = (Guard, u64);

    fn column(question: u32) -> u64 {
        (0..64)
            .filter(|row| row >> question & 1 == 1)
            .fold(0, |table, row| table | 1 << row)
    }

    fn table(guard: Guard) -> u64 {
        let plain = match guard.gate() {
            Gate::Never => 0,
            Gate::Ask(Question::Type(site, _)) => column(site.0),
            Gate::Both(left, right) => table(left) & table(right),
            _ => panic!("it was unrolled"),
        };
        if guard.is_negated() { !plain } else { plain }
    }

    fn samples(random: &mut fastrand::Rng) -> Vec<Sample> {
        Guard::forget_all();
        let mut all: Vec<Sample> = (0..QUESTIONS)
            .map(|it| (Site(it).is(TypeFact::Plain), column(it)))
            .collect();
        for _ in 0..40 {
            let [a, b] = [(); 2].map(|()| all[random.usize(..all.len())]);
            all.push(match random.u8(..3) {
                0 => (a.0 & b.0, a.1 & b.1),
                1 => (a.0 | b.0, a.1 | b.1),
                _ => (!a.0 & b.0, !a.1 & b.1),
            });
        }
        all
    }

    #[test]
    fn simplifying_keeps_the_meaning() {
        for seed in 0..500 {
            for (guard, expected) in samples(&mut fastrand::Rng::with_seed(seed)) {
                assert_eq!(table(guard), expected, "seed {seed}");
            }
        }
    }

    #[test]
    fn unrolling_gives_the_least_solution() {
        for seed in 0..300 {
            let mut random = fastrand::Rng::with_seed(seed);
            let samples = samples(&mut random);
            let carried = [(); 4].map(|()| Guard::carried());
            let rules = carried.map(|guard| {
                let [start, first, second] =
                    [(); 3].map(|()| samples[random.usize(..samples.len())]);
                let [a, b] = [(); 2].map(|()| random.usize(..carried.len()));
                guard.define(start.0 & first.0 | first.0 & carried[a] | second.0 & carried[b]);
                move |all: [u64; 4]| start.1 & first.1 | first.1 & all[a] | second.1 & all[b]
            });
            let expected = (0..8).fold([0; 4], |all, _| rules.map(|rule| rule(all)));
            let mut unroller = Unroller::default();
            assert_eq!(
                carried.map(|it| table(unroller.unroll(it))),
                expected,
                "seed {seed}"
            );
        }
    }
}
