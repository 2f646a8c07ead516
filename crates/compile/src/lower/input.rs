//! What is to be lowered.

use std::rc::Rc;

use oddsmith_check::tree::Tree;
use oddsmith_check::{Constant, GlobalId};
use oddsmith_syntax::{Diagnostic, Sources};

use crate::Options;
use crate::bags::Bags;

pub struct Input<'a> {
    pub tree: &'a Tree,
    pub sources: &'a Sources,
    /// The value of each const and param.
    pub globals: &'a dyn Fn(GlobalId) -> Result<Constant, Diagnostic>,
    pub options: &'a Options<'a>,
    pub bags: Rc<Bags>,
}
