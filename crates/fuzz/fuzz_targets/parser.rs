//! No text may make the parser panic or hang, or give a mistake that cannot be shown.
#![no_main]

use oddsmith_syntax::{Sources, parse, parse_draft, parse_expression, parse_setting, pieces};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let mut sources = Sources::default();
    let file = sources.add("fuzz.odds", text.into());
    let options = [parse_expression(file, text).err(), parse_setting(file, text, text.len() % 2 == 0).err()];
    for mistake in parse(file, text).1.into_iter().chain(options.into_iter().flatten()) {
        assert!(!mistake.render(&sources, false).is_empty());
        assert!(mistake.edits(&sources).is_none_or(|(span, _)| text.get(span.range()).is_some()));
    }
    drop((parse_draft(file, text), pieces(text)));
});
