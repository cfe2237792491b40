//! One path through a case, and the search that takes every path.
//!
//! The size of the secret and its address are known numbers. The state of the pool is not, so each
//! question about it is answered both ways, by running the case again from the start.

use crate::ledger::Fault;
use crate::memory::Memory;
use crate::value::{Operator, Value};

const MAX_STEPS: u32 = 1_000_000;
const MAX_GUESSES: usize = 48;
const MAX_PATHS: u32 = 20_000;

/// Why evaluation does not go on to the next instruction.
pub enum Stop {
    Unwind,
    Abort,
    /// The compiler holds this point to be unreachable.
    Unreachable,
    Fault(Fault),
}

pub type Flow<T> = Result<T, Stop>;

impl From<Fault> for Stop {
    fn from(fault: Fault) -> Self {
        Self::Fault(fault)
    }
}

pub fn not_understood<T>(what: impl Into<String>) -> Flow<T> {
    Err(Fault::NotUnderstood(what.into()).into())
}

#[derive(Clone, Copy, Debug)]
pub struct Size {
    pub len: u64,
    pub capacity: u64,
}

/// What differs between the runs of one case.
#[derive(Clone, Copy)]
pub struct Setting {
    pub size: Size,
    pub pointer_width: u32,
    pub can_unwind: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Relation {
    Equal,
    Below,
    Above,
    Less,
    Greater,
}

/// A relation, or with `false` its opposite.
pub type Condition = (Relation, bool);

pub struct Path {
    pub size: Size,
    pub memory: Memory,
    /// False once a panic is under way: a second one ends the process.
    pub can_unwind: bool,
    /// The instruction being evaluated, for the report.
    pub place: std::rc::Rc<str>,
    guesses: Vec<bool>,
    guesses_used: usize,
    answers: Vec<((Relation, Value, Value), bool)>,
    steps: u32,
}

impl Path {
    pub fn step(&mut self) -> Flow<()> {
        self.steps += 1;
        if self.steps > MAX_STEPS {
            return not_understood("a path that does not end");
        }
        Ok(())
    }

    /// Returns false on one path and true on another.
    pub fn guess(&mut self) -> Flow<bool> {
        if self.guesses_used == MAX_GUESSES {
            return not_understood("a loop whose length is unknown");
        }
        if self.guesses_used == self.guesses.len() {
            self.guesses.push(false);
        }
        self.guesses_used += 1;
        Ok(self.guesses[self.guesses_used - 1])
    }

    pub fn compute(&self, a: Value, operator: Operator, b: Value, width: u32) -> Flow<Value> {
        let result = a.apply(operator, b, width);
        if !result.is_known() && (self.memory.follows(a) || self.memory.follows(b)) {
            return not_understood("an address mixed with an unknown");
        }
        Ok(result)
    }

    pub fn is_zero(&mut self, value: Value, width: u32) -> Flow<bool> {
        self.holds(value, (Relation::Equal, true), Value::ZERO, width)
    }

    pub fn holds(&mut self, a: Value, condition: Condition, b: Value, width: u32) -> Flow<bool> {
        let (a, b) = (a.low(width), b.low(width));
        // Flipping the sign bit turns signed order into unsigned order.
        let unsigned =
            |value: Value| value.apply(Operator::Xor, Value::of(1 << (width - 1)), width);
        let answer = match condition.0 {
            Relation::Equal => self.equal(a, b)?,
            Relation::Below => self.below(a, b)?,
            Relation::Above => self.below(b, a)?,
            Relation::Less => self.below(unsigned(a), unsigned(b))?,
            Relation::Greater => self.below(unsigned(b), unsigned(a))?,
        };
        Ok(answer == condition.1)
    }

    fn equal(&mut self, a: Value, b: Value) -> Flow<bool> {
        match a.known & b.known {
            both if (a.bits ^ b.bits) & both != 0 => Ok(false),
            u128::MAX => Ok(true),
            _ => self.ask(Relation::Equal, a, b),
        }
    }

    fn below(&mut self, a: Value, b: Value) -> Flow<bool> {
        let most = |value: Value| value.bits | !value.known;
        if most(a) < b.bits || a.bits >= most(b) {
            Ok(a.bits < b.bits)
        } else if a.is_known() {
            // `14 < b` and `b < 15` are one question.
            let next = Value::new(a.bits + 1, u128::MAX, 0);
            Ok(!self.ask(Relation::Below, b, next)?)
        } else {
            self.ask(Relation::Below, a, b)
        }
    }

    fn ask(&mut self, relation: Relation, a: Value, b: Value) -> Flow<bool> {
        let question = (relation, a, b);
        if let Some(&(_, answer)) = self.answers.iter().find(|(asked, _)| *asked == question) {
            return Ok(answer);
        }
        let answer = self.guess()?;
        if !a.is_nameless() && !b.is_nameless() {
            self.answers.push((question, answer));
        }
        Ok(answer)
    }
}

/// How many paths were taken, and how many of them released storage.
#[derive(Clone, Copy, Default)]
pub struct Tally {
    pub paths: u32,
    pub releasing: u32,
}

/// A fault, and the last instruction before it.
pub struct Rejection {
    pub fault: Fault,
    pub place: String,
}

/// Runs `case` once for each path, and adds them to `tally`.
pub fn explore(
    setting: Setting,
    tally: &mut Tally,
    case: impl Fn(&mut Path) -> Flow<()>,
) -> Result<(), Rejection> {
    let mut guesses = Vec::new();
    let mut has_returned = false;
    for _ in 0..MAX_PATHS {
        let mut path = Path {
            size: setting.size,
            memory: Memory::new(setting.pointer_width),
            can_unwind: setting.can_unwind,
            place: "".into(),
            guesses,
            guesses_used: 0,
            answers: Vec::new(),
            steps: 0,
        };
        let end = case(&mut path);
        has_returned |= end.is_ok();
        let released = match end {
            Ok(()) | Err(Stop::Unwind) => path.memory.settle(),
            Err(Stop::Abort) => Ok(false),
            // A guess may give the pool a state that it never has.
            Err(Stop::Unreachable) if path.guesses_used > 0 => Ok(false),
            Err(Stop::Unreachable) => Err(Fault::NotUnderstood("unreachable code".into())),
            Err(Stop::Fault(fault)) => Err(fault),
        };
        let place = path.place.to_string();
        tally.releasing += u32::from(released.map_err(|fault| Rejection { fault, place })?);
        tally.paths += 1;

        guesses = path.guesses;
        match guesses.iter().rposition(|&guess| !guess) {
            Some(last_untried) => guesses.splice(last_untried.., [true]),
            None if has_returned => return Ok(()),
            None => return Err(Rejection::unclear("a case that never returns")),
        };
    }
    Err(Rejection::unclear("too many paths"))
}

impl Rejection {
    pub fn unclear(what: &str) -> Self {
        Self {
            fault: Fault::NotUnderstood(what.into()),
            place: "the end".into(),
        }
    }
}
