//! Reads a log in blocks that can be parsed apart.

use std::io::{self, BufRead, BufReader, Read};

use super::Format;
use super::parser::Batch;
use super::records::LONGEST;

const BLOCK: usize = 512 << 10;

pub struct Blocks<R> {
    text: BufReader<R>,
    format: Format,
    lines_read: usize,
}

impl<R: Read> Blocks<R> {
    pub fn new(text: R, format: Format) -> Self {
        Self { text: BufReader::new(text), format, lines_read: 0 }
    }

    /// Puts the next block in `batch`. It is empty at the end of the log.
    pub fn fill(&mut self, batch: &mut Batch) -> io::Result<()> {
        self.read_exactly(&mut batch.block)?;
        if self.format != Format::JsonObjects {
            self.finish_line(&mut batch.block)?;
        }
        batch.lines_before = self.lines_read;
        self.lines_read += memchr::memchr_iter(b'\n', &batch.block).count();
        Ok(())
    }

    /// Unlike `read_to_end`, this does not fill a block that is used again with zeros.
    fn read_exactly(&mut self, block: &mut Vec<u8>) -> io::Result<()> {
        block.resize(BLOCK, 0);
        let mut filled = 0;
        while filled < BLOCK {
            match self.text.read(&mut block[filled..]) {
                Ok(0) => break,
                Ok(length) => filled += length,
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => return Err(error),
            }
        }
        block.truncate(filled);
        Ok(())
    }

    /// Of a line past the limit, enough is kept to show that it is.
    fn finish_line(&mut self, block: &mut Vec<u8>) -> io::Result<()> {
        let added = self.text.by_ref().take(LONGEST as u64 + 1).read_until(b'\n', block)?;
        if !block.is_empty() && !block.ends_with(b"\n") {
            if added > LONGEST {
                self.text.skip_until(b'\n')?;
            }
            block.push(b'\n');
        }
        Ok(())
    }
}
