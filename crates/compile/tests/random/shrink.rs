//! Makes a failing scenario as small as it can be by deleting lines and the insides of brackets.

/// The smallest form of `text` that still `fails`.
pub fn shrink(text: &str, fails: impl Fn(&str) -> bool) -> String {
    let mut text = text.to_owned();
    loop {
        let before = text.len();
        for cuts in [without_line, without_bracket] {
            // From the end, so that a name's uses go before it does.
            for at in (0..text.len()).rev() {
                text = cuts(&text, at).into_iter().find(|smaller| fails(smaller)).unwrap_or(text);
            }
        }
        if text.len() == before {
            return text;
        }
    }
}

/// Where the brackets that open in `text` are all closed again, and a letter of `ends` follows.
fn end_of(text: &str, ends: impl Fn(char) -> bool) -> usize {
    let mut open = 0;
    let is_end = |letter: char| {
        open += i32::from("([{".contains(letter)) - i32::from(")]}".contains(letter));
        open <= 0 && ends(letter)
    };
    text.find(is_end).map_or(text.len(), |at| at + 1)
}

/// Without the statement that starts at `at`, or with only the lines inside it.
fn without_line(text: &str, at: usize) -> Vec<String> {
    let Some((before, rest)) = text.split_at_checked(at).filter(|(before, _)| at == 0 || before.ends_with('\n')) else {
        return Vec::new();
    };
    let (statement, after) = rest.split_at(end_of(rest, |letter| letter == '\n'));
    let inside = statement.trim_end().split_once('\n').and_then(|(_, rest)| rest.rsplit_once('\n'));
    let inside = inside.map(|(inside, _)| format!("{before}{inside}\n{after}"));
    (!statement.is_empty()).then(|| format!("{before}{after}")).into_iter().chain(inside).collect()
}

/// With something short for the round bracket at `at`, and the name before it.
fn without_bracket(text: &str, at: usize) -> Vec<String> {
    let Some((before, rest)) = text.split_at_checked(at).filter(|(_, rest)| rest.starts_with('(')) else {
        return Vec::new();
    };
    let (before, after) = (before.trim_end_matches(char::is_alphanumeric), &rest[end_of(rest, |_| true)..]);
    let forms = ["1", "a", "true", "false", "[1]", "party[1]"].map(|short| format!("{before}{short}{after}"));
    forms.into_iter().filter(|smaller| smaller.len() < text.len()).collect()
}
