//! `oddsmith rules`.

use oddsmith::Error;
use oddsmith_rules::RULE_SETS;

use super::{Status, print};

pub fn rules(name: Option<&str>) -> Result<Status, Error> {
    match name {
        None => print::styled(&list()),
        Some(name) => print::data(text(name)?),
    }?;
    Ok(Status::Done)
}

fn list() -> String {
    let about = |text: &'static str| text.lines().next().unwrap_or_default().trim_start_matches('#').trim();
    let advice =
        "\nWrite `use NAME` in a scenario. To change a param or a function of it: use NAME { its_name = yours }\n";
    print::menu(RULE_SETS.iter().map(|&(name, text)| (name, about(text)))) + advice
}

fn text(name: &str) -> Result<&'static str, Error> {
    let names = || RULE_SETS.iter().map(|(name, _)| *name);
    RULE_SETS.iter().find(|(known, _)| *known == name).map(|(_, text)| *text).ok_or_else(|| {
        let help = match oddsmith_syntax::closest(name, names()) {
            Some(closest) => format!("did you mean `{closest}`?"),
            None => format!("the rule sets are {}", names().collect::<Vec<_>>().join(", ")),
        };
        Error::new(format!("there is no built-in rule set called `{name}`"), help)
    })
}
