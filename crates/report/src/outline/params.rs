//! The tables of settings and assumptions.

use oddsmith_results::{Param, Results, Run};

use crate::data::table::Table;
use crate::text;

/// The assumptions, the scenario's params, its variants, and the other params of its rule sets.
/// Names and values are as `--set` spells them.
pub fn tables(results: &Results) -> Vec<Table> {
    let row = |param: &Param| {
        let value = format!("{}{}", param.value, if param.fixed { " (set)" } else { "" });
        let about =
            param.description.strip_prefix("Assumed: ").map_or_else(|| param.description.clone(), text::capital);
        let meaning =
            param.title.as_ref().map_or_else(|| about.clone(), |title| format!("{}. {about}", text::capital(title)));
        vec![param.name.to_string(), value, param.range.clone().unwrap_or_default(), meaning.trim().to_owned()]
    };
    let params = |title: &str, wanted: fn(&Param) -> bool| {
        let rows = results.params.iter().filter(|param| wanted(param)).map(row);
        Table::new(&["param", "value", "range", "meaning"], rows).titled(title)
    };
    let variant = |run: &Run| Some(vec![run.variant.as_ref()?.to_string(), text::settings(&run.settings)]);
    let tables = [
        params("Assumptions", |param| param.matters)
            .noted("The game's text leaves these open, so they are our choice."),
        params("Params", |param| !param.matters && !param.from_rule_set),
        Table::new(&["variant", "settings"], results.base.iter().filter_map(variant)).titled("Variants"),
        params("From rule sets", |param| !param.assumed && param.from_rule_set),
    ];
    tables.into_iter().filter(|table| !table.rows.is_empty()).map(Table::without_empty_columns).collect()
}
