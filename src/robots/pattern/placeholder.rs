//! `<slug>` and its kin, which say more narrowly than a star what may stand in a part of a URL.

/// In a glob, each is one control byte. URLs and rules hold such bytes only as escapes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Placeholder {
    /// ASCII letters, digits, `-`, `_`, and the escapes from `%80` up, which spell all other scripts.
    Slug = 1,
    /// ASCII digits.
    Number,
    /// Anything but `/` and `?`.
    Segment,
    /// Slugs joined by `/`, with or without a final one.
    Path,
}

/// How far a placeholder has read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Phase {
    Start,
    AfterCharacter,
    AfterSlash,
    /// An escape lacks both digits.
    AfterPercent,
    /// An escape lacks its second digit.
    InEscape,
}

impl Phase {
    pub fn may_end(self) -> bool {
        matches!(self, Self::AfterCharacter | Self::AfterSlash)
    }
}

/// Every byte that a URL can hold, in classes whose members no placeholder tells apart.
pub const BYTE_CLASSES: [&[u8]; 8] = [
    b"xyzabcdefghijklmnopqrstuvwGHIJKLMNOPQRSTUVWXYZ-_",
    b"12345670",
    b"/",
    b".~+,=&:;@!'()[]^`{|}\\<>\"$\x7F",
    b"?",
    b"ABCDEF",
    b"89",
    b"%",
];

impl Placeholder {
    pub const ALL: [Self; 4] = [Self::Slug, Self::Number, Self::Segment, Self::Path];

    pub fn of(byte: u8) -> Option<Self> {
        Self::ALL.into_iter().find(|&placeholder| placeholder as u8 == byte)
    }

    /// As it is typed.
    pub fn name(self) -> &'static str {
        match self {
            Self::Slug => "<slug>",
            Self::Number => "<number>",
            Self::Segment => "<segment>",
            Self::Path => "<path>",
        }
    }

    pub(super) fn in_glob(self) -> String {
        char::from(self as u8).into()
    }

    pub(super) fn can_hold(self, byte: u8) -> bool {
        self.after_byte(Phase::AfterCharacter, byte).is_some()
    }

    /// The phase after `byte`, if it takes that. It takes a wildcard if it takes all that stands for.
    pub(super) fn step(self, phase: Phase, byte: u8) -> Option<Phase> {
        match phase {
            Phase::AfterPercent => matches!(byte, b'8' | b'9' | b'A'..=b'F').then_some(Phase::InEscape),
            Phase::InEscape => matches!(byte, b'0'..=b'9' | b'A'..=b'F').then_some(Phase::AfterCharacter),
            _ => match Self::of(byte) {
                Some(inner) => self.after_placeholder(inner),
                None => self.after_byte(phase, byte),
            },
        }
    }

    fn after_byte(self, phase: Phase, byte: u8) -> Option<Phase> {
        match (self, byte) {
            (Self::Segment, b'/' | b'?' | b'*') => None,
            (Self::Segment, _) | (_, b'0'..=b'9') => Some(Phase::AfterCharacter),
            (Self::Number, _) => None,
            (_, b'a'..=b'z' | b'A'..=b'Z' | b'-' | b'_') => Some(Phase::AfterCharacter),
            (_, b'%') => Some(Phase::AfterPercent),
            (Self::Path, b'/') if phase == Phase::AfterCharacter => Some(Phase::AfterSlash),
            _ => None,
        }
    }

    fn after_placeholder(self, inner: Self) -> Option<Phase> {
        match (self, inner) {
            (_, Self::Number)
            | (Self::Slug | Self::Segment | Self::Path, Self::Slug)
            | (Self::Segment, Self::Segment) => Some(Phase::AfterCharacter),
            // The inner path may have ended in a slash, after which less may follow.
            (Self::Path, Self::Path) => Some(Phase::AfterSlash),
            _ => None,
        }
    }
}
