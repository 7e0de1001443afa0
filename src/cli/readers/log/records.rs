//! Cuts a stream of blocks into records: lines, or JSON objects.

/// Far above any real record. It bounds memory on a file with no line ends.
pub const LONGEST: usize = 1 << 20;

pub struct Record<'a> {
    /// Where it starts, from 1.
    pub line: usize,
    /// `None` if it is too long.
    pub text: Option<&'a [u8]>,
}

impl<'a> Record<'a> {
    fn new(lines_before: usize, text: &'a [u8]) -> Self {
        Self { line: lines_before + 1, text: (text.len() <= LONGEST).then(|| text.trim_ascii()) }
    }
}

/// The lines of a block that ends with a line end.
pub fn lines(block: &[u8], mut lines_before: usize, mut each: impl FnMut(Record<'_>)) {
    let mut start = 0;
    for end in memchr::memchr2_iter(b'\n', b'\r', block) {
        let record = Record::new(lines_before, &block[start..end]);
        if record.text.is_none_or(|text| !text.is_empty()) {
            each(record);
        }
        lines_before += usize::from(block[end] == b'\n');
        start = end + 1;
    }
}

/// Where a scan of JSON stands.
#[derive(Default)]
struct Nesting {
    depth: usize,
    is_in_string: bool,
    is_escaped: bool,
}

/// Finds JSON objects, which may span blocks.
#[derive(Default)]
pub struct Objects {
    /// The start of a record that the last block cut off. It grows to just past the limit.
    unfinished: Vec<u8>,

    /// How many lines had ended when the present record began.
    lines_before_record: usize,
    nesting: Nesting,
}

impl Objects {
    /// The outermost objects, whatever lies between them. An empty block ends the text.
    pub fn split(&mut self, block: &[u8], lines_before: usize, mut each: impl FnMut(Record<'_>)) {
        let (mut start, mut lines_ended) = (0, lines_before);
        for (at, &byte) in block.iter().enumerate() {
            let nesting = &mut self.nesting;
            match byte {
                b'\n' => lines_ended += 1,
                _ if nesting.is_escaped => nesting.is_escaped = false,
                b'\\' => nesting.is_escaped = nesting.is_in_string,
                b'"' => nesting.is_in_string = !nesting.is_in_string,
                _ if nesting.is_in_string => {}
                b'{' if nesting.depth == 0 => {
                    (start, nesting.depth, self.lines_before_record) = (at, 1, lines_ended);
                }
                b'{' => nesting.depth += 1,
                b'}' if nesting.depth == 1 => {
                    nesting.depth = 0;
                    self.finish(&block[start..=at], &mut each);
                }
                b'}' => nesting.depth = nesting.depth.saturating_sub(1),
                _ => {}
            }
        }
        if self.nesting.depth > 0 {
            self.keep(&block[start..]);
        }
        if block.is_empty() && self.nesting.depth > 0 {
            self.finish(b"", &mut each);
        }
    }

    fn keep(&mut self, part: &[u8]) {
        let room = LONGEST + 1 - self.unfinished.len();
        self.unfinished.extend_from_slice(&part[..part.len().min(room)]);
    }

    fn finish(&mut self, last_part: &[u8], each: &mut impl FnMut(Record<'_>)) {
        self.keep(last_part);
        each(Record::new(self.lines_before_record, &self.unfinished));
        self.unfinished.clear();
    }
}
