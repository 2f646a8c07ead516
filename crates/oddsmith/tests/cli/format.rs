//! The keys of `results.json`. `format_1.txt` lists those of each kind of object, and none may ever go.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::Desk;

/// A finding goes by its study, and `*` stands for a name of the scenario's own.
fn note_keys(value: &Value, place: &str, keys: &mut BTreeSet<String>) {
    match value {
        Value::Array(items) => items.iter().for_each(|item| note_keys(item, place, keys)),
        Value::Object(members) => {
            let place = if place == "file.findings" { members["study"].as_str().unwrap() } else { place };
            let is_by_name = [".metrics", ".stats", ".when"].iter().any(|end| place.ends_with(end));
            for (key, member) in members {
                let key = format!("{place}.{}", if is_by_name { "*" } else { key });
                note_keys(member, &key, keys);
                keys.insert(key);
            }
        }
        _ => {}
    }
}

#[test]
fn format_1_keeps_every_key() {
    let (desk, mut keys) = (Desk::with(&[("all.odds", include_str!("format_1.odds"))]), BTreeSet::new());
    note_keys(&desk.json(&["run", "all.odds", "--engine", "exact"]), "file", &mut keys);
    for (place, wanted) in include_str!("format_1.txt").lines().map(|line| line.split_once(": ").unwrap()) {
        wanted.split(' ').for_each(|key| assert!(keys.contains(&format!("{place}.{key}")), "{place} has no {key}"));
    }
}
