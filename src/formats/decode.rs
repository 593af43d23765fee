//! A file's bytes as text, in one encoding from start to end. `chardetng` chooses it and `encoding_rs` decodes it.

use std::io::{self, Cursor, Read};

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Decoder, Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

use super::source::Bytes;

const CHUNK: usize = 1 << 17;

/// A table has too few words to tell the Latin encodings apart. This hint makes Windows-1252 the one among them.
const WESTERN_DOMAIN: &[u8] = b"uk";

/// What is known of a file's encoding before it is read.
#[derive(Debug, Clone, Copy, PartialEq, Default)]
pub enum Charset {
    #[default]
    Unknown,
    /// That of the training file. It gives way to bytes that are UTF-8, and UTF-8 to bytes that have none of it.
    Likely(&'static Encoding),
    Given(&'static Encoding),
}

pub struct Decoding {
    bytes: Bytes,
    raw: Vec<u8>,
    /// Absent while all has been ASCII, which says nothing about the encoding.
    decoder: Option<Decoder>,
    likely: Option<&'static Encoding>,
    pub is_guessed: bool,
    /// Whether any bytes so far did not decode. Each such place holds U+FFFD.
    pub has_faults: bool,
    pub has_ended: bool,
    checksum: crc32fast::Hasher,
}

impl Decoding {
    /// `start` is the file's first bytes, and `rest` the others.
    pub fn new(start: &[u8], rest: Bytes, charset: Charset) -> Self {
        let marked = Encoding::for_bom(start);
        let known = marked.map(|(encoding, _)| encoding).or(match charset {
            Charset::Given(encoding) => Some(encoding),
            Charset::Likely(encoding) if is_utf16(encoding) && start.contains(&0) => {
                unmarked_utf16(start).or(Some(encoding))
            }
            Charset::Likely(_) | Charset::Unknown => unmarked_utf16(start),
        });
        let after_mark = start[marked.map_or(0, |(_, length)| length)..].to_vec();
        Self {
            bytes: Box::new(Cursor::new(after_mark).chain(rest)),
            raw: Vec::new(),
            decoder: known.map(Encoding::new_decoder_without_bom_handling),
            likely: if let Charset::Likely(encoding) = charset { Some(encoding) } else { None },
            is_guessed: known.is_none(),
            has_faults: false,
            has_ended: false,
            checksum: crc32fast::Hasher::new(),
        }
    }

    pub fn encoding(&self) -> &'static Encoding {
        self.decoder.as_ref().map_or(UTF_8, Decoder::encoding)
    }

    /// Of the bytes so far.
    pub fn checksum(&self) -> u32 {
        self.checksum.clone().finalize()
    }

    /// Adds the file's next stretch to `text`.
    pub fn decode_more(&mut self, text: &mut String) -> io::Result<()> {
        self.raw.clear();
        self.read_chunk()?;
        if self.decoder.is_none() && !self.raw.is_ascii() {
            // The first telling byte may have been the chunk's last.
            self.read_chunk()?;
            self.decoder = Some(self.choose().new_decoder_without_bom_handling());
        }
        match &mut self.decoder {
            Some(decoder) => {
                text.reserve(decoder.max_utf8_buffer_length(self.raw.len()).unwrap_or_default());
                let (_, _, has_faults) = decoder.decode_to_string(&self.raw, text, self.has_ended);
                self.has_faults |= has_faults;
            }
            None => text.push_str(&UTF_8.decode_without_bom_handling(&self.raw).0),
        }
        Ok(())
    }

    fn read_chunk(&mut self) -> io::Result<()> {
        let before = self.raw.len();
        self.has_ended = (&mut self.bytes).take(CHUNK as u64).read_to_end(&mut self.raw)? < CHUNK;
        self.checksum.update(&self.raw[before..]);
        Ok(())
    }

    fn choose(&self) -> &'static Encoding {
        let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
        detector.feed(&self.raw, self.has_ended);
        let guess = detector.guess(Some(WESTERN_DOMAIN), Utf8Detection::Allow);
        let has_utf8 = || self.raw.utf8_chunks().any(|chunk| !chunk.valid().is_ascii());
        match self.likely.filter(|&likely| !is_utf16(likely)) {
            _ if guess == UTF_8 => UTF_8,
            Some(likely) if likely != UTF_8 || has_utf8() => likely,
            // The detector is made for prose. Given only lone signs, it takes µg for Big5 and £ for Shift_JIS.
            Some(_) | None if is_in_words(&self.raw) => guess,
            Some(_) | None => WINDOWS_1252,
        }
    }
}

/// Whether the bytes beyond ASCII mostly follow one another, as the letters of another script do.
fn is_in_words(bytes: &[u8]) -> bool {
    let beyond_ascii = bytes.iter().filter(|byte| !byte.is_ascii()).count();
    let joined = bytes.windows(2).filter(|pair| !pair[0].is_ascii() && !pair[1].is_ascii() && pair[0] != pair[1]);
    2 * joined.count() > beyond_ascii
}

pub fn is_utf16(encoding: &Encoding) -> bool {
    encoding == UTF_16LE || encoding == UTF_16BE
}

/// Without a byte order mark, UTF-16 shows as a zero in every other byte.
fn unmarked_utf16(start: &[u8]) -> Option<&'static Encoding> {
    let zeros = |first: usize| start.iter().skip(first).step_by(2).filter(|&&byte| byte == 0).count();
    match (zeros(0), zeros(1)) {
        (even, odd) if 4 * odd > start.len() && 10 * even < odd => Some(UTF_16LE),
        (even, odd) if 4 * even > start.len() && 10 * odd < even => Some(UTF_16BE),
        _ => None,
    }
}
