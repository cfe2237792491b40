//! Size classes: steps of 16 bytes up to 256, then four to each doubling.

#![forbid(unsafe_code)]

use crate::storage::GRANULE;

/// The largest capacity whose class is one division away.
const LINEAR_LIMIT: usize = 256;
const LINEAR_CLASSES: usize = LINEAR_LIMIT / GRANULE;
/// Above this, a secret's mapping is cut to its size and never kept for reuse.
const CLASS_LIMIT: usize = 4 << 20;

/// The set of capacities that share one slot size.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Class(usize);

impl Class {
    /// Holds every capacity above [`CLASS_LIMIT`].
    pub(super) const OVERSIZE: Self = Self(Self::of(CLASS_LIMIT).0 + 1);
    pub(super) const COUNT: usize = Self::OVERSIZE.0 + 1;

    /// The class of a capacity, which is not zero.
    #[inline]
    pub(super) const fn of(capacity: usize) -> Self {
        let last = capacity - 1;
        if last < LINEAR_LIMIT {
            return Self(last / GRANULE);
        }
        let last = if last < CLASS_LIMIT {
            last
        } else {
            CLASS_LIMIT
        };
        let doubling = (last.ilog2() - LINEAR_LIMIT.ilog2()) as usize;
        let quarter = (last >> (last.ilog2() - 2)) % 4;
        Self(LINEAR_CLASSES + 4 * doubling + quarter)
    }

    pub(super) fn all() -> impl Iterator<Item = Self> {
        (0..Self::COUNT).map(Self)
    }

    #[inline]
    pub(super) const fn index(self) -> usize {
        self.0
    }

    /// The largest capacity in the class. Has no meaning for [`Class::OVERSIZE`].
    pub(super) const fn slot_len(self) -> usize {
        match self.0.checked_sub(LINEAR_CLASSES) {
            None => (self.0 + 1) * GRANULE,
            Some(step) => (LINEAR_LIMIT / 4 * (5 + step % 4)) << (step / 4),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_capacity_gets_the_smallest_class_that_holds_it() {
        for capacity in (GRANULE..=CLASS_LIMIT).step_by(GRANULE) {
            let class = Class::of(capacity);
            assert!(class != Class::OVERSIZE);
            assert!(class.slot_len() >= capacity && class.slot_len() % GRANULE == 0);
            assert!(class.0 == 0 || Class(class.0 - 1).slot_len() < capacity);
        }
        assert!(Class::of(CLASS_LIMIT + 1) == Class::OVERSIZE);
        assert!(Class::of(isize::MAX as usize) == Class::OVERSIZE);
    }
}
