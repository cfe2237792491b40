//! The memory that a path can see.
//!
//! The stack is followed byte by byte, and each secret has its entry in the ledger. All the rest,
//! the pool included, reads as unknown. So **a secret is released when its address is written
//! anywhere but the stack**: from then on other code can reach it.

use crate::ledger::{Fault, Secret, Written};
use crate::path::{Flow, not_understood};
use crate::value::Value;

pub const STACK_TOP: u64 = 0x0700_0000;
/// The caller's frame, where Windows lets a function save its arguments.
const STACK_END: u64 = STACK_TOP + 64;
const STACK_BOTTOM: u64 = STACK_TOP - (64 << 10);

/// Byte `index` of the value `name`.
#[derive(Clone, Copy, Default)]
struct StackByte {
    bits: u8,
    known: u8,
    name: u64,
    index: u64,
}

enum Place<'a> {
    /// Counted down from `STACK_END`.
    Stack(usize),
    /// With an offset that wraps when it is before the start.
    Secret(&'a mut Secret, u64),
    Elsewhere,
}

pub struct Memory {
    pub pointer_width: u32,
    stack: Vec<StackByte>,
    /// Each allocation lies in the middle of its own zone of addresses, so an overrun stays there.
    zones: Vec<Option<Secret>>,
    zone_len: u64,
    unknowns: u64,
}

impl Memory {
    pub fn new(pointer_width: u32) -> Self {
        Self {
            pointer_width,
            stack: Vec::new(),
            // The first zone holds the stack.
            zones: vec![None],
            zone_len: if pointer_width == 64 {
                1 << 40
            } else {
                1 << 27
            },
            unknowns: 0,
        }
    }

    /// An unknown that differs from all before it.
    pub fn unknown(&mut self) -> Value {
        self.unknowns += 1;
        Value::new(0, 0, self.unknowns)
    }

    pub fn allocate(&mut self) -> Value {
        let start = self.zones.len() as u64 * self.zone_len + self.zone_len / 2;
        self.zones.push(None);
        Value::of(start)
    }

    pub fn make_secret(&mut self, start: Value, capacity: u64) -> Flow<()> {
        let zone = start.number().map(|start| start / self.zone_len);
        match zone.and_then(|zone| self.zones.get_mut(zone as usize)) {
            Some(zone @ None) => *zone = Some(Secret::new(capacity)),
            _ => return not_understood("a secret in storage that the gate did not hand out"),
        }
        Ok(())
    }

    /// The secret that `address` points into or next to.
    pub fn secret(&mut self, address: Value) -> Option<&mut Secret> {
        let zone = address.number()? / self.zone_len;
        self.zones.get_mut(zone as usize)?.as_mut()
    }

    /// Whether `address` is that of a secret or of the stack.
    pub fn follows(&self, address: Value) -> bool {
        address.number().is_some_and(|address| {
            let zone = self.zones.get((address / self.zone_len) as usize);
            (STACK_BOTTOM..STACK_END).contains(&address) || matches!(zone, Some(Some(_)))
        })
    }

    /// At the end of a case: whether any secret was released.
    pub fn settle(&self) -> Result<bool, Fault> {
        let mut secrets = self.zones.iter().flatten();
        secrets.try_fold(false, |any, secret| Ok(secret.settle()? || any))
    }

    pub fn load(&mut self, address: Value, len: u64) -> Flow<Value> {
        let Place::Stack(depth) = self.place(address, len)? else {
            self.read(address, len)?;
            return Ok(self.unknown().low(8 * len as u32));
        };
        let (mut value, mut name) = (Value::ZERO, self.stack[depth].name);
        for index in 0..len {
            let byte = self.stack[depth - index as usize];
            value.bits |= u128::from(byte.bits) << (8 * index);
            value.known ^= u128::from(!byte.known) << (8 * index);
            if byte.known != u8::MAX && (byte.name, byte.index) != (name, index) {
                name = 0;
            }
        }
        Ok(Value::new(value.bits, value.known, name))
    }

    pub fn read(&mut self, address: Value, len: u64) -> Flow<()> {
        match self.place(address, len)? {
            Place::Secret(secret, offset) => Ok(secret.read(offset, len)?),
            _ => Ok(()),
        }
    }

    /// Stores up to 16 bytes. A store is `lasting` if no optimizer can still remove it.
    pub fn store(&mut self, address: Value, len: u64, value: Value, lasting: bool) -> Flow<()> {
        let (value, word) = (value.low(8 * len as u32), self.pointer_width);
        match self.place(address, len)? {
            Place::Stack(depth) => {
                for index in 0..len {
                    self.stack[depth - index as usize] = StackByte {
                        bits: (value.bits >> (8 * index)) as u8,
                        known: (value.known >> (8 * index)) as u8,
                        name: value.name,
                        index,
                    };
                }
                return Ok(());
            }
            Place::Secret(secret, offset) => secret.write(offset, len, written(value, lasting))?,
            Place::Elsewhere => {}
        }
        for offset in (0..8 * len as u32).step_by(word as usize) {
            self.publish(value.field(offset, word))?;
        }
        Ok(())
    }

    /// Hands `value` to code that the gate does not follow.
    pub fn publish(&mut self, value: Value) -> Flow<()> {
        if let Some(secret) = self.secret(value) {
            Ok(secret.release()?)
        } else if self.follows(value) {
            not_understood("a stack address that leaves the stack")
        } else {
            Ok(())
        }
    }

    pub fn fill(&mut self, address: Value, len: Value, byte: Value, lasting: bool) -> Flow<()> {
        if !self.follows(address) {
            return Ok(());
        }
        let len = known_len(len)?;
        match self.place(address, len)? {
            Place::Stack(_) => {
                (0..len).try_for_each(|offset| self.store(after(address, offset), 1, byte, lasting))
            }
            Place::Secret(secret, offset) => {
                Ok(secret.write(offset, len, written(byte.low(8), lasting))?)
            }
            Place::Elsewhere => Ok(()),
        }
    }

    pub fn copy(&mut self, target: Value, source: Value, len: Value, lasting: bool) -> Flow<()> {
        if !self.follows(source) {
            return self.fill(target, len, Value::UNKNOWN, lasting);
        }
        let count = known_len(len)?;
        if self.secret(source).is_some() {
            self.read(source, count)?;
            return self.fill(target, len, Value::UNKNOWN, lasting);
        }
        let mut words = Vec::new();
        for offset in (0..count).step_by(8) {
            let len = (count - offset).min(8);
            words.push((offset, len, self.load(after(source, offset), len)?));
        }
        let mut words = words.into_iter();
        words.try_for_each(|(offset, len, word)| {
            self.store(after(target, offset), len, word, lasting)
        })
    }

    fn place(&mut self, address: Value, len: u64) -> Flow<Place<'_>> {
        let zone_len = self.zone_len;
        match address.number() {
            _ if len == 0 => Ok(Place::Elsewhere),
            Some(start @ STACK_BOTTOM..STACK_END) => {
                if len > STACK_END - start {
                    return not_understood("an access past the top of the stack");
                }
                let depth = (STACK_END - 1 - start) as usize;
                if depth >= self.stack.len() {
                    self.stack.resize(depth + 1, StackByte::default());
                }
                Ok(Place::Stack(depth))
            }
            Some(start) => Ok(match self.secret(address) {
                Some(secret) => {
                    Place::Secret(secret, (start % zone_len).wrapping_sub(zone_len / 2))
                }
                None => Place::Elsewhere,
            }),
            None => Ok(Place::Elsewhere),
        }
    }
}

pub fn after(address: Value, offset: u64) -> Value {
    match address.number() {
        Some(start) => Value::of(start.wrapping_add(offset)),
        None => Value::UNKNOWN,
    }
}

pub fn known_len(len: Value) -> Flow<u64> {
    len.number()
        .map_or_else(|| not_understood("a length that is unknown"), Ok)
}

fn written(value: Value, lasting: bool) -> Written {
    match (value == Value::ZERO, lasting) {
        (false, _) => Written::Anything,
        (true, false) => Written::PlainZeros,
        (true, true) => Written::LastingZeros,
    }
}
