//! The one table of built-in functions, which the checker and an editor read, and which a test holds the manual to.
//!
//! No built-in falls back on another's meaning. A new one stops the build, or else its first call, at each place
//! that needs it.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Builtin {
    Math(Math),
    Min,
    Max,
    Len,
    Sum,
    Count,
    Any,
    All,
    Argmin,
    Argmax,
    Sorted,
    Argsort,
    Join,
    Copy,
    Blank,
    Highest,
    Lowest,
    Pool,
    Roll,
    Chance,
    Pick,
    Uniform,
    Normal,
    Deck,
    Draw,
    Put,
    Take,
    Peek,
    PutTop,
    PutBottom,
    Shuffle,
    Shuffled,
    Remove,
    Best,
    /// So many copies of a value. Only the checker writes it.
    Copies,
    Choose,
    Oppose,
    /// From the player's options and the opponent's, the list of the position that each takes. Only the checker writes it.
    AtOnce,
}

/// Takes numbers and gives one, with no roll. It works on a study's figures too.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Math {
    Abs,
    Floor,
    Ceil,
    Trunc,
    Round,
    Sqrt,
    Exp,
    Ln,
    Clamp,
}

#[derive(Debug, PartialEq)]
pub struct Signature {
    pub name: &'static str,
    /// A last one named `...` stands for any number more.
    pub params: &'static [&'static str],
    pub required: usize,
    pub help: &'static str,
}

const fn takes(name: &'static str, params: &'static [&'static str], required: usize, help: &'static str) -> Signature {
    Signature { name, params, required, help }
}

#[rustfmt::skip]
pub const BUILTINS: &[(Builtin, Signature)] = &[
    (Builtin::Math(Math::Abs), takes("abs", &["x"], 1, "The size of a number, without its sign.")),
    (Builtin::Min, takes("min", &["list", "..."], 1,
        "The lowest of several values, of a list's items, or of a roll's dice.")),
    (Builtin::Max, takes("max", &["list", "..."], 1,
        "The highest of several values, of a list's items, or of a roll's dice.")),
    (Builtin::Math(Math::Clamp), takes("clamp", &["x", "low", "high"], 3,
        "`x`, but no less than `low` and no more than `high`.")),
    (Builtin::Math(Math::Sqrt), takes("sqrt", &["x"], 1, "The square root.")),
    (Builtin::Math(Math::Exp), takes("exp", &["x"], 1, "The number e to the power of `x`.")),
    (Builtin::Math(Math::Ln), takes("ln", &["x"], 1, "The natural logarithm.")),
    (Builtin::Math(Math::Floor), takes("floor", &["x"], 1, "Rounds down.")),
    (Builtin::Math(Math::Ceil), takes("ceil", &["x"], 1, "Rounds up.")),
    (Builtin::Math(Math::Round), takes("round", &["x"], 1,
        "Rounds to the nearest whole number, and halves away from zero.")),
    (Builtin::Math(Math::Trunc), takes("trunc", &["x"], 1, "Rounds towards zero.")),
    (Builtin::Len, takes("len", &["list"], 1, "How many items, dice or cards there are.")),
    (Builtin::Sum, takes("sum", &["list"], 1, "The total of a list or a roll.")),
    (Builtin::Count, takes("count", &["tests"], 1, "How many dice or items pass a test, as in `count(5d10 >= 8)`.")),
    (Builtin::Any, takes("any", &["tests"], 1, "Whether at least one die or item passes a test.")),
    (Builtin::All, takes("all", &["tests"], 1, "Whether every die or item passes a test.")),
    (Builtin::Argmin, takes("argmin", &["list"], 1, "The position of the lowest item, and the first on a tie.")),
    (Builtin::Argmax, takes("argmax", &["list"], 1, "The position of the highest item, and the first on a tie.")),
    (Builtin::Sorted, takes("sorted", &["list", "by"], 1,
        "The items from highest to lowest, by a score if one is given.")),
    (Builtin::Best, takes("best", &["list", "by"], 2,
        "The item with the highest score, as in `best(foe for foe in foes, by: foe.hp)`.")),
    (Builtin::Argsort, takes("argsort", &["list"], 1, "The positions of the items, from highest to lowest.")),
    (Builtin::Join, takes("join", &["list", "..."], 1, "One list with the items of several.")),
    (Builtin::Blank, takes("blank", &["cell"], 1, "Whether a table's cell is empty.")),
    (Builtin::Copy, takes("copy", &["value"], 1,
        "A record, list or deck of its own, which changes apart from the original.")),
    (Builtin::Highest, takes("highest", &["roll", "count"], 1, "The highest dice of a roll, or just one.")),
    (Builtin::Lowest, takes("lowest", &["roll", "count"], 1, "The lowest dice of a roll, or just one.")),
    (Builtin::Pool, takes("pool", &["..."], 0, "Several rolls as one, as in `pool(2d6, d8)`.")),
    (Builtin::Roll, takes("roll", &["label"], 1, "Rolls a label that spells dice, such as `\"2d6+4\"`.")),
    (Builtin::Chance, takes("chance", &["probability"], 1, "True that share of the time, as in `chance(30%)`.")),
    (Builtin::Pick, takes("pick", &["list", "weights"], 1, "One item at random, by weight if weights are given.")),
    (Builtin::Uniform, takes("uniform", &["low", "high"], 2, "Any number between the two, each as likely as another.")),
    (Builtin::Normal, takes("normal", &["mean", "sd"], 2, "A number from a bell curve.")),
    (Builtin::Deck, takes("deck", &["cards"], 1, "A shuffled deck, as in `deck([Land: 24, Spell: 36])`.")),
    (Builtin::Draw, takes("draw", &["pile", "count"], 1, "Takes the top card of a deck, or a list of that many.")),
    (Builtin::Put, takes("put", &["pile", "card"], 2, "Adds to the end of a list, or shuffles into a deck.")),
    (Builtin::Take, takes("take", &["pile", "card"], 2, "Removes one copy from a list or a deck, which must hold it.")),
    (Builtin::Peek, takes("peek", &["pile", "count"], 1,
        "The top card of a deck, or a list of that many, left where they are.")),
    (Builtin::PutTop, takes("put_top", &["pile", "card"], 2, "Puts a card, or a list of them, on top of a deck.")),
    (Builtin::PutBottom, takes("put_bottom", &["pile", "card"], 2, "Puts a card, or a list of them, under a deck.")),
    (Builtin::Shuffle, takes("shuffle", &["pile"], 1, "Shuffles a deck or a list where it is.")),
    (Builtin::Shuffled, takes("shuffled", &["list"], 1, "A list with the same items in a random order.")),
    (Builtin::Remove, takes("remove", &["list", "position"], 2,
        "Takes the item at that position out of a list, and gives it.")),
    (Builtin::Choose, takes("choose", &["options", "..."], 1, "The option that is best for the goal of `play to`.")),
    (Builtin::Oppose, takes("oppose", &["options", "..."], 1, "The option that is worst for the goal of `play to`.")),
];

/// What a study can ask of many trials.
pub const FIGURES: &[Signature] = &[
    takes("prob", &["test"], 1, "In a study: the chance that a test on metrics is true."),
    takes("mean", &["x"], 1, "In a study: the average over all trials, or as `mean(x if test)` over some."),
    takes("sd", &["x"], 1, "In a study: the standard deviation."),
    takes("median", &["x"], 1, "In a study: the lowest value that half of the trials do not pass."),
    takes(
        "percentile",
        &["x", "level"],
        2,
        "In a study: the lowest value that `level` trials in a hundred do not pass.",
    ),
];

pub fn find(name: &str) -> Option<&'static (Builtin, Signature)> {
    BUILTINS.iter().find(|(_, signature)| signature.name == name)
}

pub fn figure(name: &str) -> Option<&'static Signature> {
    FIGURES.iter().find(|signature| signature.name == name)
}

impl Builtin {
    pub fn name(self) -> &'static str {
        BUILTINS.iter().find(|(builtin, _)| *builtin == self).map_or("", |(_, signature)| signature.name)
    }

    fn effect(self) -> Effect {
        use Builtin::*;
        match self {
            Math(_) | Min | Max | Len | Sum | Count | Any | All | Argmin | Argmax | Sorted | Argsort | Best => {
                Effect::None
            }
            Join | Copy | Copies | Blank | Highest | Lowest | Pool | Deck => Effect::None,
            Roll | Chance | Pick | Uniform | Normal | Shuffled => Effect::Rolls,
            Put | Take | Remove | PutTop | PutBottom | Shuffle => Effect::Changes,
            Draw | Peek => Effect::RollsAndChanges,
            Choose | Oppose | AtOnce => Effect::Decides,
        }
    }

    /// Whether it changes a deck or a list, so that a call is worth making when nothing reads its result.
    pub fn changes(self) -> bool {
        matches!(self.effect(), Effect::Changes | Effect::RollsAndChanges)
    }

    pub fn decides(self) -> bool {
        matches!(self.effect(), Effect::Decides)
    }

    pub fn rolls(self) -> bool {
        matches!(self.effect(), Effect::Rolls | Effect::RollsAndChanges | Effect::Decides)
    }

    /// Whether a deck must keep track of its top and its bottom for this.
    pub fn needs_order(self) -> bool {
        matches!(self, Builtin::Peek | Builtin::PutTop | Builtin::PutBottom)
    }
}

/// What a call does beside giving a value.
enum Effect {
    None,
    Rolls,
    Changes,
    RollsAndChanges,
    Decides,
}
