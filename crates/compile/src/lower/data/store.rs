//! Stores: slots and arrays that hold a value of one shape, and are changed in place.
//!
//! A store's shape must hold all that is ever put in it, which is only known once the whole trial has been lowered.
//! So shapes are kept from pass to pass, and a pass in which one grows after it was used is done again.

use std::sync::Arc;

use oddsmith_check::Constant;
use oddsmith_program::{Kind, Operand, Range, Slot};
use oddsmith_syntax::ast::Name;
use rustc_hash::FxHashMap;

use super::choices::Choices;
use super::layout::Part;
use super::shape::{Class, Feedback, Growth, Lists, Numbers, Route, Shape};
use super::value::{Pool, Step, StoreId, Value, View};
use crate::lower::code::number::{Number, Unit};
use crate::lower::code::{Emitter, Lowered};

/// The most items in one array: those of a list, times those of each list inside it.
const ARRAY_LIMIT: usize = 1 << 24;

/// By the key of each store: its shape, and in how many passes that has grown.
#[derive(Default)]
pub struct Shapes(FxHashMap<u64, (Arc<Shape>, u8)>);

#[derive(Clone)]
pub struct Store {
    pub shape: Arc<Shape>,
    pub slots: Arc<[Slot]>,
    /// The cell whose own it is, if it can change after it is made.
    pub owner: Option<usize>,
    /// Names it from one pass to the next.
    pub key: u64,
    name: Name,
    has_grown: bool,
}

#[derive(Default)]
pub struct Stores {
    pub shapes: Shapes,
    stores: Vec<Store>,
    /// For a list that was made by filtering, every item that was tried and whether it passed.
    pub sieves: FxHashMap<StoreId, [View; 2]>,
    /// Whether code has been written for a shape that has grown since.
    pub is_stale: bool,
    /// The greatest capacity of a list that fills a store.
    pub longest: i64,
}

impl Store {
    pub fn whole(&self) -> Part<'_> {
        Part { shape: &self.shape, slots: &self.slots, row: None }
    }
}

impl Stores {
    pub fn new(shapes: Shapes) -> Self {
        Self { shapes, ..Self::default() }
    }

    pub fn get(&self, id: StoreId) -> &Store {
        &self.stores[id.0]
    }

    /// One with room for `first`, and for all that earlier passes have put in it. Its slots have no values yet.
    pub fn add(
        &mut self,
        emit: &mut Emitter,
        key: u64,
        name: &Name,
        owner: Option<usize>,
        first: &Shape,
    ) -> Lowered<StoreId> {
        let shape = self.shapes.0.get(&key).map(|(shape, _)| shape.clone()).unwrap_or_default();
        self.stores.push(Store { shape, slots: Arc::default(), owner, name: name.clone(), key, has_grown: false });
        let id = StoreId(self.stores.len() - 1);
        self.grow(emit, &View::whole(id, false), first, false);
        self.allocate(emit, id).map(|()| id)
    }

    /// Makes room at `view` for values of `shape`, which with `is_total` have been added to.
    pub fn admit(&mut self, emit: &mut Emitter, view: &View, shape: &Shape, is_total: bool) -> Lowered<()> {
        if !self.grow(emit, view, shape, is_total) {
            return Ok(());
        }
        self.is_stale = true;
        self.allocate(emit, view.store)
    }

    fn grow(&mut self, emit: &Emitter, view: &View, new: &Shape, is_total: bool) -> bool {
        let store = &mut self.stores[view.store.0];
        let passes = self.shapes.0.get(&store.key).map_or(0, |(_, passes)| *passes);
        let feedback = Feedback { widens: passes > 1, is_total, compounded: Unit::Fraction };
        let (mut shape, mut grew) = (Arc::make_mut(&mut store.shape), false);
        for step in &view.steps {
            grew |= shape.expand();
            match part_mut(shape, *step) {
                Some(part) => shape = part,
                // No trial has such a part here yet.
                None => return self.keep(view.store, passes, grew),
            }
        }
        grew |= shape.absorb(new, Growth { feedback: Some(feedback), guess: emit.guess() });
        self.keep(view.store, passes, grew)
    }

    fn keep(&mut self, id: StoreId, passes: u8, grew: bool) -> bool {
        let store = &mut self.stores[id.0];
        let is_first = grew && !std::mem::replace(&mut store.has_grown, true);
        if grew {
            self.shapes.0.insert(store.key, (store.shape.clone(), passes.saturating_add(is_first.into())));
        }
        grew
    }

    fn allocate(&mut self, emit: &mut Emitter, id: StoreId) -> Lowered<()> {
        let store = &mut self.stores[id.0];
        if let Shape::List(list) = &*store.shape {
            self.longest = self.longest.max(list.len.high);
        }
        let leaves = store.shape.leaves();
        if leaves.iter().any(|(kind, _)| matches!(kind, Kind::Array { len, .. } if *len > ARRAY_LIMIT)) {
            let error = emit
                .site()
                .error("the lists inside this could hold more than 16 million items in all, which is the limit");
            return Err(error.help("keep a count or a total in place of every item").into());
        }
        store.slots = leaves.into_iter().map(|(kind, range)| emit.program.add_slot(kind, range)).collect();
        for slot in store.slots.iter().filter(|_| !store.name.is_empty()) {
            emit.program.slots[slot.index()].name = Some(store.name.clone());
        }
        Ok(())
    }

    /// The shape of the list or deck at `view`.
    pub fn shape_at(&self, view: &View) -> &Shape {
        let whole = view.steps.iter().try_fold(&*self.get(view.store).shape, |shape, step| {
            match (option(shape, &class_of(*step)), step) {
                (Shape::Record(_, fields), Step::Field(_, field)) => Some(&fields[*field]),
                (Shape::List(list), Step::Item(_)) => Some(&*list.item),
                _ => None,
            }
        });
        whole.map_or(&Shape::Never, |shape| option(shape, if view.is_deck { &Class::Deck } else { &Class::List }))
    }

    pub fn shape_of(&self, emit: &Emitter, value: &Value) -> Shape {
        let each = |parts: &[Value]| parts.iter().map(|part| self.shape_of(emit, part)).collect::<Vec<_>>();
        match value {
            Value::Unset => Shape::Never,
            Value::Const(constant) => Shape::OneOf(Choices::one(constant)),
            Value::OneOf(options, _) if matches!(options.items[0], Constant::Record(..)) => {
                Shape::OneOf(options.clone().into())
            }
            Value::OneOf(options, _) => Shape::of_all(&options.items),
            Value::Either(options, _) => self.shape_of_any(emit, options),
            Value::Number(number) => Shape::Number(numbers(emit, *number)),
            Value::Truth(_) => Shape::Truth,
            Value::Enum(of, _) => Shape::Enum(of.clone()),
            Value::Record(of, fields) => Shape::Record(of.clone(), each(fields)),
            Value::Range(ends) => Shape::Range(each(&ends.map(Value::from))),
            Value::Pool(pool) => {
                Shape::Pool { total: numbers(emit, pool.total), die: pool.faces(emit), len: pool.sizes(emit) }
            }
            Value::Items(items) => {
                Shape::List(Lists::new(Range::only(items.len() as i64), self.shape_of_any(emit, items), false))
            }
            &Value::Dice(pool @ Pool { total, len, .. }) => {
                let die = Shape::Number(Numbers::new(total.unit(), pool.faces(emit), None));
                Shape::List(Lists::new(emit.likely(emit.range(len), 0), die, false))
            }
            Value::Stored(view) => self.shape_at(view).clone(),
            Value::Ref(place) => {
                let route = place.steps.iter().map(|step| match *step {
                    Step::Field(of, field) => Route::Field(of, field),
                    Step::Item(at) => Route::Item(emit.range(at)),
                });
                Shape::Ref(place.variable, route.collect())
            }
        }
    }

    pub fn shape_of_any(&self, emit: &Emitter, values: &[Value]) -> Shape {
        let growth = Growth { feedback: None, guess: emit.guess() };
        let mut shape = Shape::of_all(values.iter().filter_map(Value::constant));
        for value in values.iter().filter(|value| value.constant().is_none()) {
            shape.absorb(&self.shape_of(emit, value), growth);
        }
        shape
    }
}

fn numbers(emit: &Emitter, number: Number) -> Numbers {
    let listed = match number.word {
        Operand::Const(word) => Some([word].into()),
        Operand::Slot(slot) => emit.listed.get(&slot).cloned(),
    };
    Numbers::new(number.unit(), emit.range(number.word), listed)
}

fn class_of(step: Step) -> Class {
    if let Step::Field(of, _) = step { Class::Record(of) } else { Class::List }
}

fn option<'s>(shape: &'s Shape, class: &Class) -> &'s Shape {
    let Shape::Either(options) = shape else { return shape };
    options.iter().find(|option| option.class() == *class).unwrap_or(shape)
}

fn part_mut(shape: &mut Shape, step: Step) -> Option<&mut Shape> {
    match (shape, step) {
        (Shape::Either(options), _) => {
            part_mut(options.iter_mut().find(|option| option.class() == class_of(step))?, step)
        }
        (Shape::Record(_, fields), Step::Field(_, field)) => Some(&mut fields[field]),
        (Shape::List(list), Step::Item(_)) => Some(&mut list.item),
        _ => None,
    }
}
