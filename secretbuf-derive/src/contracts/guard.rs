//! Conditions on what only the compiler knows.
//!
//! The flow analysis cannot see types or summaries, so each of its facts holds under a [`Guard`]: a
//! Boolean function of [`Question`]s. Guards are reduced, ordered binary decision diagrams. Equal
//! functions are then equal values, which lets a loop's analysis see that it has settled.

use super::questions::Question;
use std::cell::RefCell;
use std::collections::HashMap;
use std::hash::{BuildHasherDefault, Hasher};
use std::ops::{BitAnd, BitOr, BitOrAssign, Not};

/// A condition. It belongs to the diagram of the function that this thread is checking.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Guard(u32);

/// `if question { yes } else { no }`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Decision {
    /// Later questions have higher numbers and stand nearer the root, where adding one is cheap.
    rank: u32,
    pub yes: Guard,
    pub no: Guard,
}

/// Past this many steps every new guard is wrong, and the function is refused.
const STEP_LIMIT: usize = 400_000;

#[derive(Default)]
struct Diagram {
    questions: Vec<Question>,
    ranks: Map<Question, u32>,
    decisions: Vec<Decision>,
    guards: Map<Decision, Guard>,
    choices: Map<[Guard; 3], Guard>,
}

thread_local! {
    static DIAGRAM: RefCell<Diagram> = RefCell::default();
}

impl Guard {
    pub const NEVER: Self = Self(0);
    pub const ALWAYS: Self = Self(1);

    /// Starts a new diagram. No earlier guard may be used again.
    pub fn forget_all() {
        DIAGRAM.take();
    }

    /// Whether the diagram has outgrown its limit.
    pub fn overflowed() -> bool {
        DIAGRAM.with_borrow(Diagram::is_full)
    }

    /// Holds if the answer is yes.
    pub fn ask(question: Question) -> Self {
        DIAGRAM.with_borrow_mut(|diagram| {
            let rank = *diagram.ranks.entry(question).or_insert_with(|| {
                diagram.questions.push(question);
                diagram.questions.len() as u32
            });
            diagram.decide(rank, Self::ALWAYS, Self::NEVER)
        })
    }

    pub const fn known(holds: bool) -> Self {
        if holds { Self::ALWAYS } else { Self::NEVER }
    }

    pub const fn is_possible(self) -> bool {
        self.0 != Self::NEVER.0
    }

    /// The first question and what follows from it, unless the guard is a constant.
    pub fn decision(self) -> Option<(Question, Decision)> {
        DIAGRAM.with_borrow(|diagram| {
            let decision = *diagram.decisions.get((self.0 as usize).checked_sub(2)?)?;
            Some((diagram.questions[decision.rank as usize - 1], decision))
        })
    }

    fn choose(self, yes: Self, no: Self) -> Self {
        self.choose_at_once(yes, no)
            .unwrap_or_else(|| DIAGRAM.with_borrow_mut(|diagram| diagram.choose(self, yes, no)))
    }

    const fn choose_at_once(self, yes: Self, no: Self) -> Option<Self> {
        match (self.0, yes.0, no.0) {
            (1, _, _) => Some(yes),
            (0, _, _) => Some(no),
            (_, 1, 0) => Some(self),
            _ if yes.0 == no.0 => Some(yes),
            _ => None,
        }
    }
}

impl Diagram {
    fn is_full(&self) -> bool {
        self.choices.len() > STEP_LIMIT
    }

    fn choose(&mut self, test: Guard, yes: Guard, no: Guard) -> Guard {
        if let Some(chosen) = test.choose_at_once(yes, no) {
            return chosen;
        }
        if let Some(&chosen) = self.choices.get(&[test, yes, no]) {
            return chosen;
        }
        if self.is_full() {
            return Guard::ALWAYS;
        }
        let rank = self.rank(test).max(self.rank(yes)).max(self.rank(no));
        let [a, b, c] = [
            self.split(test, rank),
            self.split(yes, rank),
            self.split(no, rank),
        ];
        let if_yes = self.choose(a.0, b.0, c.0);
        let if_no = self.choose(a.1, b.1, c.1);
        let chosen = self.decide(rank, if_yes, if_no);
        self.choices.insert([test, yes, no], chosen);
        chosen
    }

    fn rank(&self, guard: Guard) -> u32 {
        match guard.0 {
            0 | 1 => 0,
            index => self.decisions[index as usize - 2].rank,
        }
    }

    /// The guard if the question of this rank is answered yes, and if it is answered no.
    fn split(&self, guard: Guard, rank: u32) -> (Guard, Guard) {
        if self.rank(guard) != rank {
            return (guard, guard);
        }
        let decision = self.decisions[guard.0 as usize - 2];
        (decision.yes, decision.no)
    }

    fn decide(&mut self, rank: u32, yes: Guard, no: Guard) -> Guard {
        if yes.0 == no.0 {
            return yes;
        }
        let decision = Decision { rank, yes, no };
        *self.guards.entry(decision).or_insert_with(|| {
            self.decisions.push(decision);
            Guard(self.decisions.len() as u32 + 1)
        })
    }
}

impl Default for Guard {
    fn default() -> Self {
        Self::NEVER
    }
}

impl BitAnd for Guard {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        self.choose(other, Self::NEVER)
    }
}

impl BitOr for Guard {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        self.choose(Self::ALWAYS, other)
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
        self.choose(Self::NEVER, Self::ALWAYS)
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

    fn variable(number: u32) -> Guard {
        Site(number).is(TypeFact::Plain)
    }

    #[test]
    fn equal_functions_are_equal_guards() {
        let [a, b, c] = [0, 1, 2].map(variable);
        assert_eq!(a & (b | c), (c & a) | (a & b));
        assert_eq!(!(a | b), !b & !a);
        assert_eq!(a | !a, Guard::ALWAYS);
        assert_eq!((a & b) & !a, Guard::NEVER);
        assert_ne!(a & b, a | b);
    }

    #[test]
    fn a_diagram_that_explodes_says_so() {
        let variables: Vec<Guard> = (0..48).map(variable).collect();
        let (left, right) = variables.split_at(24);
        assert!(!Guard::overflowed());
        let pairs = left.iter().zip(right);
        let _ = pairs.fold(Guard::NEVER, |any, (&a, &b)| any | (a & b));
        assert!(Guard::overflowed());
    }
}
