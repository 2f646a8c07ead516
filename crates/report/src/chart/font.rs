//! The widths by which text is laid out: those of DejaVu Sans Condensed, so that charts need no font on the machine.

use unicode_width::UnicodeWidthChar;

/// What a browser is asked for. Each is about as wide as the built-in font, by which text is laid out.
pub const FAMILIES: &str = "Helvetica, Arial, 'Liberation Sans', 'DejaVu Sans Condensed', sans-serif";

/// For the regular and the bold face: each letter in order, with its advance in thousandths of the font's size.
static ADVANCES: [&[(u32, f32)]; 2] = include!(concat!(env!("OUT_DIR"), "/advances.rs"));

/// `None` if the font lacks the letter.
pub fn advance(letter: char, bold: bool) -> Option<f64> {
    let advances = ADVANCES[usize::from(bold)];
    let at = advances.binary_search_by_key(&u32::from(letter), |&(letter, _)| letter).ok()?;
    Some(f64::from(advances[at].1) / 1000.0)
}

/// The width of a text, in units of the font's size.
pub fn width(text: &str, bold: bool) -> f64 {
    text.chars().map(|letter| advance(letter, bold).unwrap_or_else(|| 0.55 * letter.width().unwrap_or(0) as f64)).sum()
}
