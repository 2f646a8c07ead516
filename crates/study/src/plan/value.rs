//! Constants as studies reckon with them, and as results show them.

use oddsmith_check::Number;
use oddsmith_compile::{Constant, Param};
use oddsmith_results::Value;

pub type Setting = (Param, Constant);

pub fn number(constant: &Constant) -> Option<f64> {
    constant.number().map(Number::approximate)
}

/// The number at 12 significant digits, exactly.
pub fn decimal(number: f64) -> Constant {
    Number::from_decimal(number).into()
}

pub fn value_of(constant: &Constant) -> Value {
    let plain = constant.truth().map(Value::Truth).or_else(|| number(constant).map(Value::Number));
    plain.unwrap_or_else(|| Value::label(&constant.to_string()))
}

pub fn shown((param, value): &Setting) -> oddsmith_results::Setting {
    oddsmith_results::Setting { name: param.to_string().into(), value: value_of(value) }
}
