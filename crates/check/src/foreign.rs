//! What to write for the functions and names that other languages have.

use crate::builtin;

pub fn function(name: &str) -> Option<&'static str> {
    Some(match name {
        "push" | "append" | "add" | "extend" => "to add to a list or a deck, write put(list, item)",
        "pop" => "write remove(list, len(list)) to take the last item off a list, or draw(pile) for a deck's top card",
        "shift" | "popleft" => "to take the first item off a list, write remove(list, 1)",
        "unshift" | "insert" | "prepend" => "write list = join([item], list), or put_top(pile, card) for a deck",
        "remove" | "delete" | "splice" | "discard" => {
            "write take(list, item) to remove an item that equals it, or remove(list, 2) to go by position"
        }
        "clear" => "give it a new value: list = [], or pile = deck([])",
        "length" | "size" => "write len(list)",
        "is_empty" | "isEmpty" | "empty" => "write len(list) == 0, or blank(foe.ward) for a table's cell",
        "is_blank" | "ISBLANK" | "isna" | "isnull" | "is_null" | "isnan" => "write blank(foe.ward)",
        "slice" => "write list[2..4], or list[2..] to go to the end; positions start at 1",
        "concat" => "write join(a, b)",
        "contains" | "includes" | "has" => "write item in list",
        "index" | "indexOf" => "the position of the first item that equals x is argmax(item == x for item in list)",
        "filter" | "map" | "where" => "write a generator: [foe.hp for foe in foes if foe.hp > 0]",
        "some" | "every" => "write any(foe.hp > 0 for foe in foes), or all(...)",
        "sort" => "write list = sorted(list), which is highest first; or sorted(foe for foe in foes, by: foe.speed)",
        "reverse" | "reversed" => "write [list[i] for i in len(list)..1 step -1]",
        "worst" | "min_by" | "max_by" => "write best(foe for foe in foes, by: foe.hp), with by: -foe.hp for the lowest",
        "range" | "enumerate" | "zip" => "write for i in 1..len(list), which takes in both ends",
        "choice" | "choices" => "write pick(list), or pick(list, weights: [5, 1])",
        "sample" => "for three different items, write shuffled(list)[1..3]",
        "random" | "rand" | "randint" => "write dice, as d20; chance(30%); pick(3..8); or uniform(0, 1)",
        "int" => "write floor(x), or trunc(x) to round towards zero",
        "pow" => "write x ^ y",
        "print" => "write say \"{hp} left\", which `oddsmith trace` shows",
        _ if builtin::figure(name).is_some() => {
            "it is a figure over many trials, so it belongs in a study: stat average = mean(damage)"
        }
        _ => return None,
    })
}

pub fn name(name: &str) -> Option<&'static str> {
    Some(match name {
        "None" | "none" | "null" | "nil" | "undefined" | "NaN" => {
            "write `never` for a time that does not come, blank(foe.ward) to test for an empty cell, or len(list) == 0; \
             for no item, keep its position, with 0 for none"
        }
        "Infinity" | "infinity" | "inf" | "Never" => "write `never`, which ranks above every number",
        "blank" | "empty" => "to test for an empty cell, write blank(foe.ward)",
        "True" | "False" => "write true or false",
        _ => return None,
    })
}
