//! Conditions: formulas over the questions that the compiler will answer.
//!
//! Equal formulas are one node, and a node's parts always have lower numbers than the node.

use super::questions::Question;
use std::cell::RefCell;
use std::collections::HashMap;
use std::hash::{BuildHasherDefault, Hasher};
use std::ops::{BitAnd, BitOr, BitOrAssign, Not};

/// A node in the formulas of the function that is being checked. The default never holds.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Condition(usize);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Gate {
    Constant(bool),
    Ask(Question),
    Not(Condition),
    And(Condition, Condition),
    Or(Condition, Condition),
}

#[derive(Default)]
struct Formulas {
    gates: Vec<Gate>,
    known: HashMap<Gate, Condition, BuildHasherDefault<WordHasher>>,
}

thread_local! {
    /// Kept here so that conditions can be combined with `&`, `|` and `!`.
    static FORMULAS: RefCell<Formulas> = RefCell::default();
}

pub(super) const NEVER: Condition = Condition(0);
pub(super) const ALWAYS: Condition = Condition(1);

impl Condition {
    /// Forgets the conditions of the previous function.
    pub fn start_function() {
        FORMULAS.take();
        Self::of(Gate::Constant(false));
        Self::of(Gate::Constant(true));
    }

    /// How many conditions there are.
    pub fn count() -> usize {
        FORMULAS.with_borrow(|formulas| formulas.gates.len())
    }

    pub const fn known(holds: bool) -> Self {
        Self(holds as usize)
    }

    pub fn ask(question: Question) -> Self {
        Self::of(Gate::Ask(question))
    }

    /// From now on the question has this answer, because any other is reported.
    pub fn assume(question: Question, holds: bool) {
        let answer = Self::known(holds);
        FORMULAS.with_borrow_mut(|it| it.known.insert(Gate::Ask(question), answer));
    }

    pub fn any(conditions: impl IntoIterator<Item = Self>) -> Self {
        conditions.into_iter().fold(NEVER, BitOr::bitor)
    }

    pub const fn is_possible(self) -> bool {
        self.0 != NEVER.0
    }

    /// `self & other()`, where `other` is not worked out if it cannot matter.
    pub fn and_then(self, other: impl FnOnce() -> Self) -> Self {
        if self.is_possible() {
            self & other()
        } else {
            self
        }
    }

    pub const fn index(self) -> usize {
        self.0
    }

    pub fn gate(self) -> Gate {
        Self::gate_at(self.0)
    }

    pub fn gate_at(index: usize) -> Gate {
        FORMULAS.with_borrow(|formulas| formulas.gates[index])
    }

    const fn by_age(self, other: Self) -> (Self, Self) {
        if self.0 < other.0 {
            (self, other)
        } else {
            (other, self)
        }
    }

    fn of(gate: Gate) -> Self {
        FORMULAS.with_borrow_mut(|Formulas { gates, known }| {
            *known.entry(gate).or_insert_with(|| {
                gates.push(gate);
                Self(gates.len() - 1)
            })
        })
    }
}

impl BitAnd for Condition {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        let (older, newer) = self.by_age(other);
        match older.0 {
            0 => NEVER,
            _ if older.0 == 1 || older.0 == newer.0 => newer,
            _ => match newer.gate() {
                Gate::And(a, b) if a.0 == older.0 || b.0 == older.0 => newer,
                Gate::Or(a, b) if a.0 == older.0 || b.0 == older.0 => older,
                Gate::Not(a) if a.0 == older.0 => NEVER,
                _ => Self::of(Gate::And(older, newer)),
            },
        }
    }
}

impl BitOr for Condition {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        let (older, newer) = self.by_age(other);
        match older.0 {
            1 => ALWAYS,
            _ if older.0 == 0 || older.0 == newer.0 => newer,
            _ => match newer.gate() {
                Gate::Or(a, b) if a.0 == older.0 || b.0 == older.0 => newer,
                Gate::And(a, b) if a.0 == older.0 || b.0 == older.0 => older,
                Gate::Not(a) if a.0 == older.0 => ALWAYS,
                _ => Self::of(Gate::Or(older, newer)),
            },
        }
    }
}

impl BitOrAssign for Condition {
    fn bitor_assign(&mut self, other: Self) {
        *self = *self | other;
    }
}

impl Not for Condition {
    type Output = Self;

    fn not(self) -> Self {
        match self.gate() {
            Gate::Constant(holds) => Self::known(!holds),
            Gate::Not(inner) => inner,
            _ => Self::of(Gate::Not(self)),
        }
    }
}

/// A macro is built without optimization, where std's hasher would take most of the check's time.
#[derive(Default)]
struct WordHasher(u64);

impl Hasher for WordHasher {
    fn write(&mut self, bytes: &[u8]) {
        bytes.iter().for_each(|&byte| self.write_u64(byte.into()));
    }

    fn write_u64(&mut self, word: u64) {
        self.0 = (self.0 ^ word)
            .wrapping_mul(0x9e37_79b9_7f4a_7c15)
            .rotate_left(26);
    }

    fn write_usize(&mut self, word: usize) {
        self.write_u64(word as u64);
    }

    fn finish(&self) -> u64 {
        self.0
    }
}
