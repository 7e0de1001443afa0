//! How far a plain glob has got through a text.

/// A glob does best by taking each literal at its first place, so one position says all.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Progress {
    /// It can no longer match.
    Lost,
    /// `glob[start..at]` is the part of the current literal that the text ends with.
    At { start: u32, at: u32 },
}

impl Progress {
    pub const START: Self = Self::At { start: 0, at: 0 };

    /// The progress after `byte`. A `*` there is a gap, which no literal matches.
    /// `spend` is told of work beyond one step, and can stop it.
    pub fn step<E>(
        self,
        glob: &[u8],
        byte: u8,
        mut spend: impl FnMut(usize) -> Result<(), E>,
    ) -> Result<Self, E> {
        let Self::At { start, at } = self else { return Ok(self) };
        let (from, to) = (start as usize, at as usize);
        if glob.get(to) == Some(&byte) {
            let past_star = glob.get(to + 1) == Some(&b'*');
            return Ok(if past_star {
                Self::At { start: at + 2, at: at + 2 }
            } else {
                Self::At { start, at: at + 1 }
            });
        }
        if start == 0 {
            return Ok(Self::Lost);
        }
        // The literal starts again, and keeps the longest start of it that the text still ends with.
        let seen = &glob[from..to];
        for kept in (0..seen.len()).rev() {
            spend(1 + kept / 32)?;
            if seen[kept] == byte && seen.ends_with(&seen[..kept]) {
                return Ok(Self::At { start, at: start + kept as u32 + 1 });
            }
        }
        Ok(Self::At { start, at: start })
    }

    /// Whether the glob matches if the text ends here.
    pub fn matches_now(self, glob: &[u8]) -> bool {
        matches!(self, Self::At { at, .. } if at as usize == glob.len())
    }

    /// Whether the glob matches however the text goes on.
    pub fn matches_always(self, glob: &[u8]) -> bool {
        matches!(self, Self::At { start, .. } if start as usize == glob.len())
    }

    /// Whether every ending that escapes the glob from `other` escapes it from here too.
    ///
    /// Once `other` has passed a star at or after this position, that star takes whatever this one has
    /// yet to match before it.
    pub fn is_no_further_than(self, other: Self) -> bool {
        match (self, other) {
            (Self::Lost, _) => true,
            (Self::At { at, .. }, Self::At { start, .. }) => self == other || (start > 0 && at <= start),
            (Self::At { .. }, Self::Lost) => false,
        }
    }
}
