//! Finds pieces of the watched secrets in bytes, wherever those bytes came from.

#![forbid(unsafe_code)]

use std::hint::black_box;
use std::string::String;
use std::vec::Vec;

/// The shortest run of a secret's bytes that counts as a copy.
///
/// A run this long covers a whole word at any alignment, so only words need looking up.
pub(super) const PIECE: usize = 2 * WORD;
const WORD: usize = 8;

/// Secrets are held XORed with this, so the matcher is no copy of them. It is neither of HMAC's pads.
const MASK: u8 = 0xa7;
const WORD_MASK: u64 = u64::from_ne_bytes([MASK; WORD]);

const FILTER_BITS: u32 = 16;

/// A run of bytes that equals part of a watched secret.
#[derive(Clone, Copy)]
pub(super) struct Piece {
    /// The index of the secret.
    pub(super) secret: usize,
    /// Where in the secret the run starts.
    pub(super) offset: usize,
    pub(super) address: u64,
    pub(super) len: usize,
}

impl Piece {
    fn end(&self) -> u64 {
        self.address + self.len as u64
    }
}

#[derive(Clone)]
struct Watched {
    label: String,
    masked: Vec<u8>,
}

/// One word-long window of a masked secret.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Window {
    masked: u64,
    secret: usize,
    offset: usize,
}

#[derive(Clone, Default)]
pub(super) struct Matcher {
    secrets: Vec<Watched>,
    /// Every window of every secret, sorted.
    windows: Vec<Window>,
    /// Whether any window has a given hash. Most words stop here.
    filter: Vec<bool>,
}

impl Matcher {
    #[track_caller]
    pub(super) fn watch(&mut self, label: &str, secret: &[u8]) {
        let len = secret.len();
        assert!(
            len >= PIECE,
            "`{label}` has {len} bytes; to be told from chance it needs {PIECE}"
        );
        // One byte at a time, so that no vector register or stack slot gathers the secret.
        let masked: Vec<u8> = secret.iter().map(|byte| black_box(*byte) ^ MASK).collect();

        self.filter.resize(1 << FILTER_BITS, false);
        for offset in 0..=len - WORD {
            let window = word_at(&masked, offset);
            assert!(
                window != WORD_MASK,
                "`{label}` holds {WORD} zero bytes in a row, which wiped memory would match; \
                 watch the part without them"
            );
            self.filter[hash(window)] = true;
            self.windows.push(Window {
                masked: window,
                secret: self.secrets.len(),
                offset,
            });
        }
        self.windows.sort_unstable();
        self.secrets.push(Watched {
            label: label.into(),
            masked,
        });
    }

    pub(super) fn labels(&self) -> impl Iterator<Item = &str> {
        self.secrets.iter().map(|secret| secret.label.as_str())
    }

    /// Appends the pieces in `bytes`, which lie at `address`.
    ///
    /// A source that comes in blocks must overlap them by [`PIECE`] bytes, and [`join`] the result.
    pub(super) fn search(&self, bytes: &[u8], address: u64, pieces: &mut Vec<Piece>) {
        static ZEROS: [u8; 512] = [0; 512];

        let first_new = pieces.len();
        let filter = self.filter.as_slice();
        for (index, stretch) in bytes.chunks(ZEROS.len()).enumerate() {
            if *stretch == ZEROS {
                continue;
            }
            // Tests run this unoptimized, where an iterator would cost more than the search.
            let mut rest = stretch;
            while let [a, b, c, d, e, f, g, h, tail @ ..] = rest {
                let masked = u64::from_ne_bytes([*a, *b, *c, *d, *e, *f, *g, *h]) ^ WORD_MASK;
                if masked != WORD_MASK && filter[hash(masked)] {
                    let at = index * ZEROS.len() + stretch.len() - rest.len();
                    self.record_pieces_around(bytes, at, address, pieces, first_new);
                }
                rest = tail;
            }
        }
    }

    /// Records, for each secret, the longest piece through the word at `at`.
    fn record_pieces_around(
        &self,
        bytes: &[u8],
        at: usize,
        address: u64,
        pieces: &mut Vec<Piece>,
        first_new: usize,
    ) {
        let masked = word_at(bytes, at) ^ WORD_MASK;
        let candidates = &self.windows[self
            .windows
            .partition_point(|window| window.masked < masked)..];
        let candidates =
            &candidates[..candidates.partition_point(|window| window.masked == masked)];
        for windows in candidates.chunk_by(|a, b| a.secret == b.secret) {
            let latest = pieces[first_new..]
                .iter()
                .rfind(|piece| piece.secret == windows[0].secret);
            if latest.is_some_and(|piece| piece.end() >= address + (at + WORD) as u64) {
                continue;
            }
            let grown = windows
                .iter()
                .map(|window| self.grow(window, bytes, at, address));
            pieces.extend(
                grown
                    .max_by_key(|piece| piece.len)
                    .filter(|piece| piece.len >= PIECE),
            );
        }
    }

    /// Extends the match of `window` at `at` as far as it goes in both directions.
    fn grow(&self, window: &Window, bytes: &[u8], at: usize, address: u64) -> Piece {
        let (secret_before, secret_after) =
            self.secrets[window.secret].masked.split_at(window.offset);
        let (before, after) = bytes.split_at(at);
        let same = |(byte, masked): &(&u8, &u8)| **byte ^ MASK == **masked;
        let back = before
            .iter()
            .rev()
            .zip(secret_before.iter().rev())
            .take_while(same)
            .count();
        let forward = after.iter().zip(secret_after).take_while(same).count();
        Piece {
            secret: window.secret,
            offset: window.offset - back,
            address: address + (at - back) as u64,
            len: back + forward,
        }
    }
}

/// Sorts `pieces` and joins those of one secret that overlap, as the parts of a copy that lay across
/// two blocks do.
pub(super) fn join(pieces: &mut Vec<Piece>) {
    pieces.sort_unstable_by_key(|piece| (piece.secret, piece.address));
    pieces.dedup_by(|next, kept| {
        let overlaps = next.secret == kept.secret && next.address + WORD as u64 <= kept.end();
        if overlaps {
            kept.len = (next.end().max(kept.end()) - kept.address) as usize;
        }
        overlaps
    });
}

fn word_at(bytes: &[u8], at: usize) -> u64 {
    u64::from_ne_bytes(
        *bytes[at..]
            .first_chunk()
            .expect("a whole word lies at `at`"),
    )
}

#[inline(always)]
fn hash(word: u64) -> usize {
    (word.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (u64::BITS - FILTER_BITS)) as usize
}
