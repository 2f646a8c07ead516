//! A variant, with its params looked up.

use oddsmith_check::study;
use oddsmith_check::tree::{Expr, Node};
use oddsmith_compile::{Param, Setup};
use oddsmith_results::Name;
use oddsmith_syntax::{Diagnostic, Span};

use super::value::Setting;
use crate::Result;

pub struct Variant<'s> {
    pub name: Name,
    pub span: Span,
    pub settings: Vec<Setting>,
    pub followers: Vec<Follower<'s>>,
}

/// A setting that may read other params, and so follows them through a study.
pub struct Follower<'s> {
    pub param: Param,
    pub value: &'s Expr,
    /// As `skill = skill + 2` does.
    reads_itself: bool,
}

impl<'s> Variant<'s> {
    pub fn new(setup: &Setup, written: &'s study::Variant) -> Result<Self> {
        let (mut settings, mut followers) = (Vec::new(), Vec::<Follower>::new());
        for (param, value) in params_once_each(setup, &written.settings)? {
            if is_fixed_value(value) {
                settings.push((param.clone(), setup.setting(&param, value)?));
            } else if let Some(earlier) = followers.iter().find(|earlier| names(setup, earlier.value, &param)) {
                let message = format!("this reads `{param}`, which the variant works out further on");
                return Err(Diagnostic::new(earlier.value.span, message).help(format!("set `{param}` first")).into());
            } else {
                let reads_itself = setup.params_read(value).iter().any(|read| read.overlaps(&param));
                followers.push(Follower { param, value, reads_itself });
            }
        }
        Ok(Self { name: written.name.clone(), span: written.span, settings, followers })
    }

    pub fn sets(&self, param: &Param) -> bool {
        self.settings.iter().any(|(own, _)| own == param) || self.followers.iter().any(|own| own.param == *param)
    }

    /// Whether it gives `param` one value whatever a study says.
    pub fn pins(&self, param: &Param) -> bool {
        self.sets(param) && !self.followers.iter().any(|own| own.param == *param && own.reads_itself)
    }
}

/// The defaults of a record's other fields may read params.
fn is_fixed_value(value: &Expr) -> bool {
    let mut has_record = false;
    value.visit(&mut |part| has_record |= matches!(part.node, Node::Record(..)));
    value.is_literal() && !has_record
}

/// Whether `value` names `param` or a part of it.
pub fn names(setup: &Setup, value: &Expr, param: &Param) -> bool {
    setup.params_named(value).iter().any(|named| param.contains(named))
}

pub fn params_once_each<'s>(setup: &Setup, settings: &'s [study::Setting]) -> Result<Vec<(Param, &'s Expr)>> {
    let mut found: Vec<(Param, &Expr)> = Vec::new();
    for setting in settings {
        let param = setup.param(&setting.param)?;
        if found.iter().any(|(earlier, _)| *earlier == param) {
            let error = Diagnostic::new(setting.param.span, format!("`{param}` is given twice"));
            return Err(error.help("keep one of them").into());
        }
        found.push((param, &setting.value));
    }
    Ok(found)
}
