//! The words of the language, each with where it can stand, an example and a line of help.

#[derive(Debug, PartialEq)]
pub struct Keyword {
    pub word: &'static str,
    pub stands: Stands,
    pub example: &'static str,
    pub help: &'static str,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Stands {
    /// At the start of a line, outside any braces.
    Top,
    /// At the start of any statement.
    Statement,
    /// At the start of a statement inside braces.
    Inside,
    /// Wherever a value can.
    Value,
    /// After any value.
    After,
    /// Further on in a line that starts with one of these.
    Within(&'static [&'static str]),
}

use Stands::{After, Inside, Statement, Top, Value, Within};

const STUDIES: Stands =
    Within(&["stat", "sweep", "expect", "sensitivity", "balance", "metagame", "conclude", "robustness"]);

const fn word(word: &'static str, stands: Stands, example: &'static str, help: &'static str) -> Keyword {
    Keyword { word, stands, example, help }
}

/// A word with two uses has the commoner first.
#[rustfmt::skip]
pub const KEYWORDS: &[Keyword] = &[
    word("record", Statement, "record wins = hp > 0",
        "Measures something in each trial, for the report. With a key, as `hp[round]`, it is a series; with `+=`, a total."),
    word("let", Statement, "let roll = 3d6", "Names a value, which is worked out once and never changes."),
    word("var", Statement, "var hp = 10", "Names a value that can change, with `=`, `+=` or `-=`."),
    word("const", Statement, "const cost = 20", "Names a value that is known before any roll."),
    word("if", Value, "if hit { d8 } else { 0 }", "Does one thing or another, and can give a value."),
    word("if", After, "sum(foe.hp for foe in foes if foe.hp > 0)", "Keeps only what passes a test."),
    word("else", Statement, "if hit { d8 } else { 0 }", "What happens otherwise."),
    word("else", After, "if hit { d8 } else { 0 }", "What happens otherwise."),
    word("match", Value, "match 2d6 { ..6 => Miss, 7..9 => Partial, else => Hit }", "Takes the first arm that fits a value."),
    word("while", Statement, "while hp > 0 { hp -= d6 }", "Goes round for as long as a test is true."),
    word("repeat", Statement, "repeat 3 { hp -= d6 }", "Goes round so many times."),
    word("for", Statement, "for foe in foes { foe.hp -= 1 }", "Goes through each item of a list or a range."),
    word("for", After, "sum(foe.hp for foe in foes)", "Goes through each item of a list or a range."),
    word("break", Inside, "if hp <= 0 { break }", "Leaves the loop."),
    word("continue", Inside, "if stunned { continue }", "Goes on to the loop's next round."),
    word("return", Inside, "if dead { return 0 }", "Leaves the function, with its result."),
    word("assert", Statement, "assert hp >= 0, \"hp fell too far\"", "Stops with an error if this is false in any trial."),
    word("say", Statement, "say \"{hp} hit points left\"", "Adds a line to the story of a trial."),
    word("at", Statement, "at once { let ours = choose(Move); let theirs = oppose(Move) }",
        "Both sides decide, and neither sees the other's pick."),
    word("once", Within(&["at"]), "at once { let ours = choose(Move); let theirs = oppose(Move) }",
        "Both sides decide, and neither sees the other's pick."),
    word("param", Top, "param skill = 12 in 3..18", "A setting to try at other values, with its default and its range."),
    word("fn", Top, "fn hits(penalty = 0) { 3d6 <= skill + penalty }", "A rule of your own. Its last value is its result."),
    word("type", Top, "type Mage { skill = 12, mana = 4 }", "A kind of record, with a default for each field."),
    word("enum", Top, "enum Suit { Cups, Wands }", "A set of named values, in order."),
    word("table", Top, "table units = \"units.csv\"", "Reads a spreadsheet as a list of records."),
    word("sheet", Within(&["table"]), "table units = \"army.xlsx\" sheet \"Infantry\"", "Picks one sheet of a workbook."),
    word("use", Top, "use gieden { target = 7 }", "Brings in a rule set: a built-in one, or `\"house.odds\" as house`."),
    word("title", Top, "title \"Tug of war\"", "The heading of the report."),
    word("require", Top, "require skill > 3, \"too clumsy\"", "Rules out some settings of params, which studies then skip."),
    word("test", Top, "test \"a save halves\" { assert half(7) == 3 }", "Holds the model to an example from your rulebook."),
    word("trials", Top, "trials 20k", "How many trials each sampled run has."),
    word("play", Top, "play to maximize wins", "The goal that each `choose` is made for."),
    word("to", Within(&["play"]), "play to maximize wins", "The goal that each `choose` is made for."),
    word("maximize", Within(&["play"]), "play to maximize wins", "Plays for the highest mean of a metric."),
    word("minimize", Within(&["play"]), "play to minimize rounds", "Plays for the lowest mean of a metric."),
    word("stat", Top, "stat big_hit = prob(damage >= 7)", "How often, and how much? Names a figure over all trials."),
    word("variant", Top, "variant \"Veteran\" { skill = 16 }", "Which build is better? Names some settings to compare."),
    word("sweep", Top, "sweep skill in 8..18", "How does it change? Runs at each value of a param, and charts that."),
    word("show", Within(&["sweep"]), "sweep skill in 8..18 show wins, rounds", "Names what a sweep is about."),
    word("sensitivity", Top, "sensitivity prob(wins)", "What is one point worth? Moves each param a step each way."),
    word("balance", Top, "balance cost in 1..20 until prob(wins) == 50%", "What should this cost? Finds where a goal is met."),
    word("until", Within(&["balance"]), "balance cost in 1..20 until prob(wins) == 50%", "The goal to meet."),
    word("metagame", Top, "metagame prob(a_wins) for a in Build against b",
        "Which builds would see play? Sets each against every other."),
    word("against", Within(&["metagame"]), "metagame prob(a_wins) for a in Build against b", "Names the rival's param."),
    word("conclude", Top, "conclude \"A recruit hits {prob(hit)} of the time.\"", "A sentence to open the report."),
    word("robustness", Top, "robustness prob(wins) > 50%", "What if my assumptions are wrong? Finds those that turn a verdict."),
    word("expect", Top, "expect prob(wins) in 45%..55%", "Did my change break anything? Says whether a goal still holds."),
    word("of", STUDIES, "mean(damage) of \"Veteran\"", "Reads a figure in another variant."),
    word("with", STUDIES, "prob(wins) with (skill = 12)", "Reads a figure at other settings."),
    word("each", Within(&["record"]), "record each hit = damage", "Measures every event, and not one value a trial."),
    word("as", Within(&["record", "param", "stat", "use"]), "record saved as \"Lives saved\"", "Gives it the name that people read."),
    word("true", Value, "var alive = true", "Counts as 1 in a sum."),
    word("false", Value, "var stunned = false", "Counts as 0 in a sum."),
    word("never", Value, "var fell = never", "A time that does not come. It ranks above every number."),
    word("not", Value, "not stunned", "True where a test is false."),
    word("not", After, "roll not in [1, 20]", "Whether a value is missing from a list or a range."),
    word("and", After, "hit and not blocked", "True if both are. The right side is skipped if the left is false."),
    word("or", After, "roll == 20 or helpless", "True if either is. The right side is skipped if the left is true."),
    word("in", After, "roll in 7..9", "Whether a value is in a list or a range. After `for` or a param: the values that it takes."),
    word("mod", After, "round mod 2 == 0", "The remainder after dividing."),
    word("step", After, "0%..100% step 10%", "The gap between the numbers of a range."),
];

pub fn find(word: &str) -> Option<&'static Keyword> {
    let word = match word {
        "maximise" => "maximize",
        "minimise" => "minimize",
        word => word,
    };
    KEYWORDS.iter().find(|keyword| keyword.word == word)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_example_uses_its_word_and_parses() {
        for Keyword { word, example, .. } in KEYWORDS {
            assert!(example.split(' ').any(|it| it == *word), "{word}: {example}");
            assert_eq!(oddsmith_syntax::parse(Default::default(), example).1, [], "{example}");
        }
    }
}
