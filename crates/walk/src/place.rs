//! Variables, and the names that stand for parts of them.

use std::cell::{Cell, RefCell};
use std::rc::{Rc, Weak};

use oddsmith_check::Constant;

use crate::arithmetic::Checked;
use crate::complaint;
use crate::values::{self, part_mut};

#[derive(Clone)]
pub enum Value {
    Plain(Constant),
    Place(Place),
    /// A list that was made on the spot, some of whose items are places.
    Places(Rc<[Value]>),
}

/// A variable, or a part of one.
#[derive(Clone)]
pub struct Place {
    root: Rc<Root>,
    steps: Vec<usize>,
    /// How many of the steps it takes to get to the last item of a list among them.
    to_item: usize,
}

struct Root {
    variable: oddsmith_check::VariableId,
    value: RefCell<Constant>,
    /// Giving a new value to these steps, or to what they lie in, sets the flag.
    watchers: RefCell<Vec<Watcher>>,
}

type Watcher = (Vec<usize>, Weak<Cell<bool>>);

/// Whether what a name stood for has been replaced since.
pub type Flag = Rc<Cell<bool>>;

impl From<Constant> for Value {
    fn from(value: Constant) -> Self {
        Self::Plain(value)
    }
}

impl Value {
    pub fn list(items: Vec<Value>) -> Self {
        let plain = |item: &Value| if let Value::Plain(item) = item { Some(item.clone()) } else { None };
        items
            .iter()
            .map(plain)
            .collect::<Option<_>>()
            .map_or_else(|| Self::Places(items.into()), |all| Constant::list(all).into())
    }

    /// What it holds now.
    pub fn read(&self) -> Checked<Constant> {
        match self {
            Self::Plain(value) => Ok(value.clone()),
            Self::Place(place) => place.read(),
            Self::Places(items) => items.iter().map(Self::read).collect::<Checked<_>>().map(Constant::list),
        }
    }

    /// Sets `flag` once the list that holds one of its places is replaced. With `is_record`, the item will do too.
    pub fn watch(&self, flag: &Flag, is_record: bool) {
        match self {
            Self::Place(Place { root, steps, to_item: to_item @ 1.. }) => {
                let mut watchers = root.watchers.borrow_mut();
                watchers.retain(|(_, flag)| flag.strong_count() > 0);
                watchers.push((steps[..to_item - usize::from(!is_record)].to_vec(), Rc::downgrade(flag)));
            }
            Self::Places(items) => items.iter().for_each(|item| item.watch(flag, is_record)),
            _ => {}
        }
    }

    /// Parted from every variable but those that it `keeps`.
    pub fn copied(self, keeps: &[oddsmith_check::VariableId]) -> Checked<Value> {
        match &self {
            Self::Place(place) if keeps.contains(&place.root.variable) => Ok(self),
            Self::Places(items) => {
                items.iter().map(|item| item.clone().copied(keeps)).collect::<Checked<_>>().map(Self::list)
            }
            _ => self.read().map(Self::Plain),
        }
    }
}

/// `at` is counted from 0, and lies inside the list.
pub fn item_at(list: &Value, at: usize) -> Checked<Value> {
    match list {
        Value::Plain(list) => values::item(list, at as i64).map(Value::Plain),
        Value::Place(place) => Ok(Value::Place(place.clone().item(at))),
        Value::Places(items) => Ok(items[at].clone()),
    }
}

impl Place {
    pub fn new(variable: oddsmith_check::VariableId, value: Constant) -> Self {
        let root = Root { variable, value: value.into(), watchers: RefCell::default() };
        Self { root: Rc::new(root), steps: Vec::new(), to_item: 0 }
    }

    pub fn field(mut self, field: usize) -> Self {
        self.steps.push(field);
        self
    }

    pub fn item(self, at: usize) -> Self {
        Self { to_item: self.steps.len() + 1, ..self.field(at) }
    }

    pub fn read(&self) -> Checked<Constant> {
        let whole = self.root.value.borrow();
        let part = self.steps.iter().try_fold(&*whole, |whole, &step| whole.parts().get(step));
        part.cloned().ok_or_else(|| complaint::replaced(""))
    }

    /// Changes what is here, whose items stay what they were.
    pub fn change<T>(&self, change: impl FnOnce(&mut Constant) -> Checked<T>) -> Checked<T> {
        let mut whole = self.root.value.borrow_mut();
        change(
            self.steps
                .iter()
                .try_fold(&mut *whole, |whole, &step| part_mut(whole, step))
                .ok_or_else(|| complaint::replaced(""))?,
        )
    }

    pub fn replace(&self, value: Constant) -> Checked<()> {
        for (_, flag) in self.root.watchers.borrow().iter().filter(|(steps, _)| steps.starts_with(&self.steps)) {
            flag.upgrade().inspect(|flag| flag.set(true));
        }
        self.change(|old| Ok(std::mem::replace(old, value))).map(drop)
    }
}
