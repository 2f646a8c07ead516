//! Rust counts a text in bytes. Browsers and language servers count it in UTF-16 units.

use std::ops::Range;

pub struct Utf16 {
    /// The start of the text and the end of each letter that is not ASCII, in bytes and in units.
    marks: Vec<(usize, usize)>,
}

impl Utf16 {
    pub fn of(text: &str) -> Self {
        let (mut marks, mut units) = (vec![(0, 0)], 0);
        for (at, letter) in text.char_indices() {
            units += letter.len_utf16();
            marks.extend((!letter.is_ascii()).then_some((at + letter.len_utf8(), units)));
        }
        Self { marks }
    }

    pub fn units(&self, byte: usize) -> usize {
        let (bytes, units) = self.marks[self.marks.partition_point(|mark| mark.0 <= byte) - 1];
        units + (byte - bytes)
    }

    pub fn ends(&self, bytes: &Range<usize>) -> (usize, usize) {
        (self.units(bytes.start), self.units(bytes.end))
    }

    /// Between the halves of a surrogate pair, this is a byte inside that letter.
    pub fn byte(&self, unit: usize) -> usize {
        let (bytes, units) = self.marks[self.marks.partition_point(|mark| mark.1 <= unit) - 1];
        bytes.saturating_add(unit - units)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_agrees_with_encoding_the_text() {
        let text = "é🎲a\r\n€€ b🎲";
        let offsets = Utf16::of(text);
        for byte in (0..=text.len()).filter(|at| text.is_char_boundary(*at)) {
            let unit = text[..byte].encode_utf16().count();
            assert_eq!((offsets.units(byte), offsets.byte(unit)), (unit, byte));
        }
    }
}
