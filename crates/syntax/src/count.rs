//! Counts of trials, as people write them.

/// Counts stay exact in an f64 up to here.
const MOST_TRIALS: f64 = 1e15;

/// Reads `20k`, `1.5M`, `1e6` and their like. The error says what to write.
pub fn trial_count(text: &str) -> Result<u64, &'static str> {
    let digits = text.trim().to_lowercase().replace('_', "");
    // Commas are thousands only in groups of three: `1,5M` may mean one and a half million.
    let is_grouped = digits.split(',').skip(1).all(|group| group.len() == 3 && group.parse::<u16>().is_ok());
    let digits = if is_grouped { digits.replace(',', "") } else { digits };
    let scaled = [('k', "e3"), ('m', "e6"), ('b', "e9"), ('g', "e9")]
        .iter()
        .find_map(|(suffix, power)| Some(format!("{}{power}", digits.strip_suffix(*suffix)?)));
    match scaled.unwrap_or(digits).parse::<f64>() {
        Ok(count) if (1.0..=MOST_TRIALS).contains(&count) && count.fract() == 0.0 => Ok(count as u64),
        _ => Err("write a whole number from 1 to 1e15, such as 1000000, 1e6 or 10M"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{FileId, parse};

    #[test]
    fn trials_are_read_as_people_write_them() {
        for text in ["1100000", "1.1e6", "1.1M", "1100k", "1_100_000", "1,100,000"] {
            assert_eq!(trial_count(text), Ok(1_100_000), "{text}");
            let (file, errors) = parse(FileId(0), &format!("trials {text}# enough\nrecord x = d6"));
            assert_eq!((file.trials.map(|(count, _)| count), file.trial.len(), errors), (Some(1_100_000), 1, vec![]));
        }
        for text in ["0", "-5", "1.5", "1,5M", "many", "inf", "1e16", "20 k", "2 * 500", ""] {
            assert!(trial_count(text).is_err(), "{text}");
        }
    }

    #[test]
    fn trials_is_still_a_name_and_is_given_once() {
        let errors = |text: &str| parse(FileId(0), text).1.into_iter().map(|error| error.message).collect::<Vec<_>>();
        assert!(errors("var trials = 3; trials += 1; trials = 2; trials 5; record trials").is_empty());
        assert_eq!(errors("trials 5\ntrials 6"), ["this is a second `trials`"]);
        assert_eq!(errors("trials 2 * 500\nrecord x = d6"), ["this is not a count of trials"]);
    }
}
