//! Numbered lines of bounded length, from a stream in any encoding and with any line ends.

use std::io::{BufRead, BufReader, Cursor, Read};

use encoding_rs::UTF_8;
use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::error::{FormatError, Result};
use crate::text::{decode_narrow, encoding_of};

/// The longest line or row, in bytes. A move takes about 200.
pub(super) const LONGEST_ROW: usize = 1 << 20;

pub(super) struct Lines<'a> {
    input: BufReader<Box<dyn Read + 'a>>,
    bytes: Vec<u8>,
    text: String,
    number: u64,
    /// The byte that ended the current line, if one did.
    end: Option<u8>,
    repeats: bool,
}

impl<'a> Lines<'a> {
    pub(super) fn new(mut input: Box<dyn Read + 'a>) -> Result<Self> {
        let mut head = Vec::new();
        input.by_ref().take(3).read_to_end(&mut head).map_err(FormatError::unreadable)?;
        let encoding = encoding_of(&head);
        let whole = Cursor::new(head).chain(input);
        let input: Box<dyn Read> = if encoding == UTF_8 {
            Box::new(whole)
        } else {
            Box::new(DecodeReaderBytesBuilder::new().encoding(Some(encoding)).build(whole))
        };
        let (bytes, text) = Default::default();
        Ok(Self { input: BufReader::new(input), bytes, text, number: 0, end: None, repeats: false })
    }

    /// Goes to the next line. False if there is none.
    pub(super) fn advance(&mut self) -> Result<bool> {
        if std::mem::take(&mut self.repeats) {
            return Ok(true);
        }
        self.number += 1;
        self.bytes.clear();
        let mut after_return = self.end.take() == Some(b'\r');
        while self.end.is_none() {
            let ahead = self.input.fill_buf().map_err(FormatError::unreadable)?;
            let Some(&first) = ahead.first() else { break };
            if std::mem::take(&mut after_return) && first == b'\n' {
                self.input.consume(1);
                continue;
            }
            let length = ahead.iter().take_while(|byte| !matches!(byte, b'\r' | b'\n')).count();
            self.bytes.extend(&ahead[..length]);
            self.end = ahead.get(length).copied();
            self.input.consume(length + usize::from(self.end.is_some()));
            if self.bytes.len() > LONGEST_ROW {
                let message = "the line is over 1 MiB long; a move log has one move on each line";
                return Err(FormatError::new(message).on_line(self.number));
            }
        }
        // Logs that were joined together have a byte order mark at each seam.
        let bytes = self.bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&self.bytes);
        self.text.clear();
        self.text.push_str(&decode_narrow(bytes));
        Ok(self.end.is_some() || !self.text.is_empty())
    }

    /// Makes the next [`advance`](Self::advance) stay on this line.
    pub(super) fn repeat(&mut self) {
        self.repeats = true;
    }

    pub(super) fn text(&self) -> &str {
        &self.text
    }

    pub(super) fn number(&self) -> u64 {
        self.number
    }

    /// Whether the stream stopped in the middle of this line.
    pub(super) fn is_unfinished(&self) -> bool {
        self.end.is_none()
    }
}
