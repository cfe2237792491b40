//! The condition flags of x86-64 and aarch64, kept as the operation that set them.

use crate::path::{Condition, Flow, Path, Relation, not_understood};
use crate::value::{Operator, Value};

#[derive(Clone, Copy)]
pub enum Flags {
    Unknown,
    /// Of `a - b`, at a width.
    Difference(Value, Value, u32),
    /// Of `a + b`. "Below" means a carry on x86-64, and no carry on aarch64.
    Sum {
        a: Value,
        b: Value,
        width: u32,
        carry_is_below: bool,
    },
    /// Only zero and sign are known.
    Result(Value, u32),
    /// aarch64's four bits, given as a literal.
    Nzcv(u64),
    /// Whether a product overflowed.
    Product(bool),
}

#[derive(Clone, Copy)]
pub enum Test {
    Order(Condition),
    Negative(bool),
    Overflow(bool),
}

impl Test {
    /// Reads a condition code of either processor. None means one thing here and another there.
    pub fn parse(code: &str) -> Option<Self> {
        Some(Self::Order(match code {
            "e" | "eq" => (Relation::Equal, true),
            "ne" => (Relation::Equal, false),
            "b" | "lo" => (Relation::Below, true),
            "ae" | "hs" => (Relation::Below, false),
            "a" | "hi" => (Relation::Above, true),
            "be" | "ls" => (Relation::Above, false),
            "l" | "lt" => (Relation::Less, true),
            "ge" => (Relation::Less, false),
            "g" | "gt" => (Relation::Greater, true),
            "le" => (Relation::Greater, false),
            "s" | "mi" => return Some(Self::Negative(true)),
            "ns" | "pl" => return Some(Self::Negative(false)),
            "o" | "no" => return Some(Self::Overflow(code == "o")),
            _ => return None,
        }))
    }
}

impl Flags {
    pub fn pass(self, test: Test, path: &mut Path) -> Flow<bool> {
        let (relation, wanted) = match test {
            Test::Order(condition) => condition,
            Test::Overflow(wanted) => match self {
                Self::Product(overflowed) => return Ok(overflowed == wanted),
                _ => return not_understood("a flag that the gate does not follow"),
            },
            Test::Negative(wanted) => return Ok(self.is_negative(path)? == wanted),
        };
        let holds = match (self, relation) {
            (Self::Difference(a, b, width), _) => path.holds(a, (relation, true), b, width)?,
            (Self::Nzcv(bits), Relation::Equal) => bits & 0b0100 != 0,
            (Self::Nzcv(bits), Relation::Below) => bits & 0b0010 == 0,
            (Self::Nzcv(bits), Relation::Less) => (bits >> 3 ^ bits) & 1 != 0,
            (_, Relation::Equal) => {
                let (result, width) = self.result()?;
                path.is_zero(result, width)?
            }
            (
                Self::Sum {
                    a,
                    width,
                    carry_is_below,
                    ..
                },
                Relation::Below,
            ) => path.holds(self.result()?.0, (relation, carry_is_below), a, width)?,
            (Self::Sum { a, b, width, .. }, Relation::Less) => {
                let exact = a.signed(width).apply(Operator::Add, b.signed(width), 128);
                !path.is_zero(exact.field(127, 1), 1)?
            }
            (_, Relation::Above) => self.neither_equal_nor(Relation::Below, path)?,
            (_, Relation::Greater) => self.neither_equal_nor(Relation::Less, path)?,
            _ => return not_understood("a flag that the gate does not follow"),
        };
        Ok(holds == wanted)
    }

    fn neither_equal_nor(self, relation: Relation, path: &mut Path) -> Flow<bool> {
        Ok(self.pass(Test::Order((relation, false)), path)?
            && self.pass(Test::Order((Relation::Equal, false)), path)?)
    }

    fn is_negative(self, path: &mut Path) -> Flow<bool> {
        if let Self::Nzcv(bits) = self {
            return Ok(bits & 0b1000 != 0);
        }
        let (result, width) = self.result()?;
        path.holds(result, (Relation::Less, true), Value::ZERO, width)
    }

    fn result(self) -> Flow<(Value, u32)> {
        match self {
            Self::Difference(a, b, width) => Ok((a.apply(Operator::Subtract, b, width), width)),
            Self::Sum { a, b, width, .. } => Ok((a.apply(Operator::Add, b, width), width)),
            Self::Result(result, width) => Ok((result, width)),
            Self::Unknown | Self::Nzcv(_) | Self::Product(_) => {
                not_understood("a flag that the gate does not follow")
            }
        }
    }
}
