//! Numbers of which some bits may be unknown. Addresses are numbers too.

use std::hash::{DefaultHasher, Hash, Hasher};

/// Up to 128 bits. Those that are not in `known` are 0 in `bits`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Value {
    pub bits: u128,
    pub known: u128,
    /// Shared by copies of one unknown, so that a path answers each question about it one way.
    /// 0 is no name.
    pub name: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    And,
    Or,
    Xor,
    ShiftLeft,
    ShiftRight,
    ShiftRightSigned,
}

const fn ones(width: u32) -> u128 {
    match u128::MAX.checked_shl(width) {
        Some(above) => !above,
        None => u128::MAX,
    }
}

impl Value {
    pub const ZERO: Self = Self::of(0);
    pub const UNKNOWN: Self = Self::new(0, 0, 0);

    pub const fn new(bits: u128, known: u128, name: u64) -> Self {
        Self {
            bits: bits & known,
            known,
            name: if known == u128::MAX { 0 } else { name },
        }
    }

    pub const fn of(number: u64) -> Self {
        Self::new(number as u128, u128::MAX, 0)
    }

    /// Reads a decimal or hexadecimal literal, which may be negative.
    pub fn parse(text: &str) -> Option<Self> {
        let number = match text.strip_prefix("0x") {
            Some(digits) => i128::from_str_radix(digits, 16).ok()?,
            None => text.parse().ok()?,
        };
        Some(Self::new(number as u128, u128::MAX, 0))
    }

    /// The unknown that `origin` stands for, such as the address of a symbol.
    pub fn named(origin: impl Hash) -> Self {
        let mut hasher = DefaultHasher::new();
        origin.hash(&mut hasher);
        Self::new(0, 0, hasher.finish())
    }

    /// The low 64 bits, if they are known.
    pub const fn number(self) -> Option<u64> {
        match self.known as u64 {
            u64::MAX => Some(self.bits as u64),
            _ => None,
        }
    }

    pub const fn is_known(self) -> bool {
        self.known == u128::MAX
    }

    pub const fn is_nameless(self) -> bool {
        !self.is_known() && self.name == 0
    }

    /// The low `width` bits, with zeros above.
    pub const fn low(self, width: u32) -> Self {
        let mask = ones(width);
        Self::new(self.bits & mask, self.known | !mask, self.name)
    }

    pub const fn field(self, offset: u32, width: u32) -> Self {
        match offset {
            0 => self.low(width),
            1..128 => Self::new(self.bits >> offset, self.known >> offset, 0).low(width),
            _ => Self::UNKNOWN.low(width),
        }
    }

    pub const fn with_field(self, offset: u32, width: u32, field: Self) -> Self {
        if offset >= 128 {
            return self;
        }
        let (field, mask) = (field.low(width), ones(width) << offset);
        let name = match offset {
            _ if field.is_known() => self.name,
            0 => field.name,
            _ => 0,
        };
        Self::new(
            self.bits & !mask | field.bits << offset,
            self.known & !mask | field.known << offset & mask,
            name,
        )
    }

    /// The low `width` bits, with copies of the top one above.
    pub const fn signed(self, width: u32) -> Self {
        let above = 128 - width;
        let known = ((self.known << above) as i128 >> above) as u128;
        let bits = ((self.bits << above) as i128 >> above) as u128;
        Self::new(bits, known, if self.name == 0 { 0 } else { !self.name })
    }

    pub fn leading_zeros(self, width: u32) -> Self {
        match self.low(width) {
            value if value.is_known() => {
                Self::of(u64::from(value.bits.leading_zeros() - (128 - width)))
            }
            _ => Self::UNKNOWN.low(width),
        }
    }

    pub fn apply(self, operator: Operator, other: Self, width: u32) -> Self {
        use Operator::*;

        let (a, b) = (self.low(width), other.low(width));
        let both = a.known & b.known;
        // Carries run upward, so a sum is known below its operands' first unknown bit.
        let below_unknown = ones(both.trailing_ones());
        let by = b.bits as u32;
        let shifts = b.is_known() && b.bits < u128::from(width);
        let divides = both == u128::MAX && b.bits != 0;
        let (bits, known) = match operator {
            Add => (a.bits.wrapping_add(b.bits), below_unknown),
            Subtract => (a.bits.wrapping_sub(b.bits), below_unknown),
            Multiply => (a.bits.wrapping_mul(b.bits), below_unknown),
            Divide if divides => (a.bits / b.bits, both),
            Remainder if divides => (a.bits % b.bits, both),
            And => (
                a.bits & b.bits,
                both | a.known & !a.bits | b.known & !b.bits,
            ),
            Or => (a.bits | b.bits, both | a.bits | b.bits),
            Xor => (a.bits ^ b.bits, both),
            ShiftLeft if shifts => (a.bits << by, a.known << by | ones(by)),
            ShiftRight if shifts => (a.bits >> by, !(!a.known >> by)),
            ShiftRightSigned if shifts => {
                let a = a.signed(width);
                (
                    (a.bits as i128 >> by) as u128,
                    (a.known as i128 >> by) as u128,
                )
            }
            _ => (0, 0),
        };
        let mut result = Self::new(bits, known, 0).low(width);
        if !(result.is_known() || a.is_nameless() || b.is_nameless()) {
            result.name = Self::named((operator, a, b)).name;
        }
        result
    }
}
