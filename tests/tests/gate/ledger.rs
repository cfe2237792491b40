//! The rule that the gate enforces. All its other parts only report events to this one.

use std::ops::Range;

/// Why a path is rejected.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Fault {
    /// Released while some byte of the capacity still held the secret.
    Unwiped,
    /// Released after a fill that neither is volatile nor has a barrier behind it.
    Unheld,
    /// Touched outside its capacity, or released with a capacity of 0.
    OutOfBounds,
    /// Read or kept once it was wiped, or touched or released again once it was released.
    UsedAfterWipe,
    /// Neither released nor kept by an owner when the case ended.
    Lost,
    /// The gate cannot tell.
    NotUnderstood(String),
}

/// What a write leaves in the bytes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Written {
    Anything,
    /// Zeros that the optimizer would be free to drop.
    PlainZeros,
    /// Zeros from a volatile store, or from machine code.
    LastingZeros,
}

#[derive(PartialEq, Eq)]
enum Fate {
    Live,
    Kept,
    Released,
}

/// The storage of one secret. Every byte of the capacity starts out secret.
pub struct Secret {
    pub capacity: u64,
    zero: ByteSet,
    /// The part of `zero` that the optimizer may not remove.
    held: ByteSet,
    fate: Fate,
}

impl Secret {
    pub fn new(capacity: u64) -> Self {
        Self {
            capacity,
            zero: ByteSet::default(),
            held: ByteSet::default(),
            fate: Fate::Live,
        }
    }

    pub fn read(&self, offset: u64, len: u64) -> Result<(), Fault> {
        if self.zero.meets(&self.bytes(offset, len)?) {
            return Err(Fault::UsedAfterWipe);
        }
        Ok(())
    }

    pub fn write(&mut self, offset: u64, len: u64, written: Written) -> Result<(), Fault> {
        let bytes = self.bytes(offset, len)?;
        match written {
            Written::Anything => (self.zero, self.held) = Default::default(),
            Written::PlainZeros => self.zero.add(bytes),
            Written::LastingZeros => {
                self.zero.add(bytes.clone());
                self.held.add(bytes);
            }
        }
        Ok(())
    }

    /// Code that the optimizer cannot see into may read the storage here.
    pub fn barrier(&mut self) {
        self.held = self.zero.clone();
    }

    pub fn release(&mut self) -> Result<(), Fault> {
        if self.capacity == 0 {
            return Err(Fault::OutOfBounds);
        }
        let whole = self.bytes(0, self.capacity)?;
        if !self.zero.covers(&whole) {
            return Err(Fault::Unwiped);
        }
        if !self.held.covers(&whole) {
            return Err(Fault::Unheld);
        }
        self.fate = Fate::Released;
        Ok(())
    }

    pub fn keep(&mut self) -> Result<(), Fault> {
        self.read(0, self.capacity)?;
        self.fate = Fate::Kept;
        Ok(())
    }

    /// At the end of a case: whether the storage was released.
    pub fn settle(&self) -> Result<bool, Fault> {
        if self.fate == Fate::Live && self.capacity != 0 {
            return Err(Fault::Lost);
        }
        Ok(self.fate == Fate::Released)
    }

    fn bytes(&self, offset: u64, len: u64) -> Result<Range<u64>, Fault> {
        match offset.checked_add(len) {
            _ if self.fate != Fate::Live => Err(Fault::UsedAfterWipe),
            Some(end) if end <= self.capacity => Ok(offset..end),
            _ => Err(Fault::OutOfBounds),
        }
    }
}

/// Runs of offsets, no two of which touch.
#[derive(Clone, Default)]
struct ByteSet(Vec<Range<u64>>);

impl ByteSet {
    fn add(&mut self, mut added: Range<u64>) {
        self.0.retain(|run| {
            let apart = run.end < added.start || added.end < run.start;
            if !apart {
                added = run.start.min(added.start)..run.end.max(added.end);
            }
            apart
        });
        self.0.push(added);
    }

    fn covers(&self, bytes: &Range<u64>) -> bool {
        let holds = |run: &Range<u64>| run.start <= bytes.start && bytes.end <= run.end;
        self.0.iter().any(holds)
    }

    fn meets(&self, bytes: &Range<u64>) -> bool {
        let overlaps = |run: &Range<u64>| run.start < bytes.end && bytes.start < run.end;
        self.0.iter().any(overlaps)
    }
}

#[test]
fn a_gap_of_one_byte_anywhere_is_unwiped() {
    for gap in 0..32 {
        let mut secret = Secret::new(32);
        secret
            .write(gap + 1, 31 - gap, Written::LastingZeros)
            .unwrap();
        secret.write(0, gap, Written::LastingZeros).unwrap();
        assert_eq!(secret.release(), Err(Fault::Unwiped));
        secret.write(gap, 1, Written::PlainZeros).unwrap();
        assert_eq!(secret.release(), Err(Fault::Unheld));
        secret.barrier();
        assert_eq!(secret.release(), Ok(()));
    }
}
