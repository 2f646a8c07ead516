//! Numbers as spreadsheets spell them: `1,200.5`, `1.200,5`, `1 200`, `60%`, `$5`, `1E+06`.

use num_integer::Integer;

use crate::cell::Cell;
use crate::words::narrowed;

/// What stands between a number's whole part and its fraction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Mark {
    Point,
    Comma,
}

/// `digits` times ten to the `power`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Decimal {
    digits: String,
    power: i32,
}

impl Decimal {
    pub fn from_float(number: f64) -> Option<Self> {
        parse(&format!("{number:e}"), Mark::Point)
    }

    pub fn approximate(&self) -> f64 {
        format!("{}e{}", self.digits, self.power).parse().unwrap_or(f64::NAN)
    }

    /// `None` if it has too many digits to hold.
    pub fn cell(&self) -> Option<Cell> {
        let (digits, scale) = (self.digits.parse::<i128>().ok()?, 10i128.checked_pow(self.power.unsigned_abs())?);
        if self.power >= 0 {
            return Some(ratio(digits.checked_mul(scale)?, 1));
        }
        // A spreadsheet keeps 15 digits. Any more are the binary noise of its formulas.
        let length = digits.unsigned_abs().checked_ilog10().map_or(0, |log| log + 1);
        let noise = 10i128.pow(length.saturating_sub(KEPT_DIGITS)).min(scale);
        let simple = (length >= LONG).then(|| simple_fraction(digits.abs(), scale, noise)).flatten();
        let rounded = || Some((digits.abs().checked_add(noise / 2)? / noise, scale / noise));
        simple.or_else(rounded).map(|(top, bottom)| ratio(top * digits.signum(), bottom))
    }
}

const KEPT_DIGITS: u32 = 15;
/// The fewest digits of a decimal that may be a fraction cut short. Excel saves a third in a CSV file with nine.
const LONG: u32 = 9;

/// The fraction that `digits / scale` was rounded from, if one is too simple to be so near by chance. `last_place`
/// is the worth of the last digit that counts. Such a fraction is a convergent of the continued fraction, and the
/// remainders in Euclid's algorithm are the convergents' errors.
fn simple_fraction(digits: i128, scale: i128, last_place: i128) -> Option<(i128, i128)> {
    const CHANCE: i128 = 100_000;
    // A decimal of full length has been rounded twice, the first time in binary.
    let slack = if digits < 10i128.pow(KEPT_DIGITS - 1) { 2 } else { 1 };
    let (mut before, mut fraction, mut remainders) = ((0, 1), (1, 0), (digits, scale));
    loop {
        let (whole, error) = remainders.0.div_rem(&remainders.1);
        let next = |now: i128, before: i128| whole.checked_mul(now)?.checked_add(before);
        (before, fraction) = (fraction, (next(fraction.0, before.0)?, next(fraction.1, before.1)?));
        if fraction.1.checked_pow(2)? > scale / last_place / CHANCE {
            return None;
        } else if error <= fraction.1 * last_place / slack {
            return Some(fraction);
        }
        remainders = (remainders.1, error);
    }
}

pub fn ratio(numerator: i128, denominator: i128) -> Cell {
    let common = numerator.gcd(&denominator);
    Cell::Number { numerator: numerator / common, denominator: denominator / common }
}

pub fn either_way(text: &str) -> Option<Decimal> {
    parse(text, Mark::Point).or_else(|| parse(text, Mark::Comma))
}

fn parse(text: &str, mark: Mark) -> Option<Decimal> {
    let text = &narrowed(text);
    let is_ornament = |letter| matches!(letter, ' ' | '$' | '€' | '£' | '¥' | '₹');
    // A leading apostrophe is how a spreadsheet is told to keep a number as text.
    let text = text.strip_prefix('\'').unwrap_or(text).trim_matches(is_ornament);
    let (sign, text) = match text.strip_prefix(['-', '−', '–', '‐', '‑']) {
        Some(rest) => ("-", rest),
        None => ("", text.strip_prefix('+').unwrap_or(text)),
    };
    let (text, shift) = text.strip_suffix('%').map_or((text, 0), |rest| (rest, -2));
    let text = text.trim_matches(is_ornament);
    let (text, exponent) = match text.split_once(['e', 'E']) {
        Some((rest, exponent)) => (rest, i32::from(exponent.parse::<i16>().ok()?)),
        None => (text, 0),
    };
    let (point, thousands) = if mark == Mark::Point { ('.', ',') } else { (',', '.') };
    let (whole, fraction) = text.split_once(point).unwrap_or((text, ""));
    let digits = ungrouped(whole, thousands)? + fraction;
    let power = shift + exponent - i32::try_from(fraction.len()).ok()?;
    (!digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit()))
        .then(|| Decimal { digits: format!("{sign}{digits}"), power })
}

/// Takes out thousands marks, if they stand where thousands marks do.
fn ungrouped(whole: &str, thousands: char) -> Option<String> {
    let groups: Vec<_> = whole.split([thousands, ' ', '\'', '’', '_']).collect();
    let fits = match &groups[..] {
        [first, middle @ .., last] => {
            // India groups in twos above the thousands.
            let even = [2, 3].iter().any(|&size| first.len() <= size && middle.iter().all(|group| group.len() == size));
            even && last.len() == 3 && !first.is_empty() && !first.starts_with('0')
        }
        _ => true,
    };
    fits.then(|| groups.concat())
}

/// The decimal marks of the numbers that can be read only one way, such as `1,5`. They settle those that can be read
/// two ways, such as `1,500`.
#[derive(Clone, Copy, Default)]
pub struct Marks {
    point: bool,
    comma: bool,
}

impl Marks {
    pub fn among<'a>(texts: impl Iterator<Item = &'a str>) -> Self {
        let mut marks = Self::default();
        for text in texts.filter(|text| text.contains(['.', ',', '．', '，'])) {
            let (point, comma) = (parse(text, Mark::Point).is_some(), parse(text, Mark::Comma).is_some());
            marks.point |= point && !comma;
            marks.comma |= comma && !point;
        }
        marks
    }

    fn only(self) -> Option<Mark> {
        (self.point != self.comma).then_some(if self.point { Mark::Point } else { Mark::Comma })
    }

    /// The number in `text`, in a column with these marks. An error has the cause and the fix.
    pub fn read(
        self,
        text: &str,
        table: Marks,
        separator: Option<char>,
    ) -> Result<Option<Decimal>, (&'static str, &'static str)> {
        match (parse(text, Mark::Point), parse(text, Mark::Comma)) {
            (None, Some(_)) if self.point => Err((
                "but its column has decimal points too, so it mixes the two marks",
                "write all its numbers one way; if the cell is a list, put a space after each comma",
            )),
            (Some(point), Some(comma)) if point != comma => {
                // With nothing to go by, the mark that the file's separator calls for is taken as it stands.
                let has_point = text.contains(['.', '．']);
                let usual = match separator {
                    _ if table.point && table.comma => None,
                    Some(',') => Some(Mark::Point),
                    Some(';') => (!has_point).then_some(Mark::Comma),
                    _ => has_point.then_some(Mark::Point),
                };
                match self.only().or(table.only()).or(usual) {
                    Some(mark) => Ok(Some(if mark == Mark::Point { point } else { comma })),
                    None => Err((
                        "where the mark could be for thousands or decimals",
                        "write it with no thousands mark (1500), or with other than three decimals (1.5 or 1.5000)",
                    )),
                }
            }
            (point, comma) => Ok(point.or(comma)),
        }
    }
}
