//! Putting values into stores.
//!
//! Past a list's length its arrays are vacant, so that equal lists are equal states to the exact engine.

use std::sync::Arc;

use oddsmith_check::{Constant, ITEM_LIMIT};
use oddsmith_program::{Binary, Block, Expr, Kind, Operand, Range, Slot, Stmt};
use oddsmith_syntax::ast::Name;

use super::choices::{Choices, as_pick, one_of};
use super::layout::{Part, vacate};
use super::parts::{self, at_view, class, encode};
use super::shape::{Lists, Shape};
use super::store::Stores;
use super::value::{StoreId, Value, View};
use crate::lower::code::{Emitter, Lowered, ONE, ZERO, reached};

/// A list with room for up to this many is copied item by item, which leaves the rest vacant.
const COPIED_BY_ITEM: usize = 64;

/// A deck as a count of each card.
#[derive(Clone)]
pub struct Counts {
    pub cards: Choices,
    pub len: Operand,
    source: CountSource,
}

#[derive(Clone)]
enum CountSource {
    /// A row for each of some constant decks, and which row it is.
    Known(Vec<i64>, Operand),
    /// With where its counts start.
    Array(Slot, Operand),
}

impl Counts {
    /// `None` for a deck that keeps its cards in order, or that is a choice between stores.
    pub fn of(emit: &mut Emitter, stores: &Stores, deck: &Value) -> Option<Self> {
        if let Value::Stored(view) = deck {
            return at_view(emit, stores, view, Self::at).flatten();
        }
        let (decks, which) = as_pick(deck)?;
        let cards = Choices::distinct(decks.items.iter().flat_map(Constant::parts)).sorted();
        let (kinds, mut counts) = (cards.all().len(), vec![0; cards.all().len() * decks.items.len()]);
        for (row, deck) in decks.items.iter().enumerate() {
            deck.parts()
                .iter()
                .filter_map(|card| cards.position(card))
                .for_each(|kind| counts[row * kinds + kind] += 1);
        }
        let len = emit.look_up(decks.items.iter().map(|deck| deck.parts().len() as i64), which);
        Some(Self {
            cards,
            len,
            source: CountSource::Known(counts, emit.op(Binary::Mul, which, Operand::Const(kinds as i64))),
        })
    }

    pub fn at(emit: &mut Emitter, part: Part) -> Option<Self> {
        let Shape::Deck { cards, .. } = part.shape else { return None };
        let start = part.index(emit, cards.all().len().max(1), ZERO);
        Some(Self { cards: cards.clone(), len: part.read(emit, 0), source: CountSource::Array(part.slots[1], start) })
    }

    pub fn kinds(&self) -> Operand {
        Operand::Const(self.cards.all().len() as i64)
    }

    pub fn card(&self, emit: &mut Emitter, kind: Operand) -> Value {
        one_of(emit, &self.cards.list, kind)
    }

    pub fn copies(&self, emit: &mut Emitter, kind: Operand) -> Operand {
        let (CountSource::Known(_, start) | CountSource::Array(_, start)) = self.source;
        let at = emit.op(Binary::Add, start, kind);
        match &self.source {
            CountSource::Known(counts, _) => emit.look_up(counts.iter().copied(), at),
            CountSource::Array(array, _) => {
                emit.whole_in(emit.range((*array).into()), Expr::Load { array: *array, at })
            }
        }
    }

    /// An array of its counts and nothing else.
    pub fn weights(&self, emit: &mut Emitter) -> Lowered<Slot> {
        let kind = Kind::Array { len: self.cards.all().len().max(1), real: false };
        let most = match &self.source {
            CountSource::Array(array, _) if emit.program.slot(*array).kind == kind => return Ok(*array),
            CountSource::Known(counts, ZERO) if counts.len() == self.cards.all().len() => {
                return Ok(emit.slot(
                    kind,
                    Range::spanning(counts.iter().copied()),
                    Expr::Array(counts.as_slice().into()),
                ));
            }
            CountSource::Array(array, _) => emit.range((*array).into()).high,
            CountSource::Known(..) => emit.range(self.len).high,
        };
        let array = emit.slot(kind, Range::new(0, most), Expr::Vacant(0));
        emit.repeat(self.kinds(), |emit, at| {
            let value = self.copies(emit, at);
            emit.emit(Stmt::Let(array, Expr::Store { array, at, value }));
            Ok(())
        })?;
        Ok(array)
    }
}

/// A new store that holds `value`, with its outermost list or deck in arrays.
pub fn stored(
    emit: &mut Emitter,
    stores: &mut Stores,
    key: u64,
    name: &Name,
    owner: Option<usize>,
    value: &Value,
) -> Lowered<StoreId> {
    let shape = expanded_shape(emit, stores, value);
    let store = stores.add(emit, key, name, owner, &shape)?;
    put(emit, stores, stores.get(store).whole(), value).map(|()| store)
}

pub fn expanded_shape(emit: &Emitter, stores: &Stores, value: &Value) -> Shape {
    let mut shape = stores.shape_of(emit, value);
    shape.expand();
    shape
}

/// Puts `value` at `view`, where nothing in it may lie. With `is_total`, it is the old value added to.
pub fn save(emit: &mut Emitter, stores: &mut Stores, view: &View, value: &Value, is_total: bool) -> Lowered<()> {
    let shape = if view.steps.is_empty() { expanded_shape(emit, stores, value) } else { stores.shape_of(emit, value) };
    stores.admit(emit, view, &shape, is_total)?;
    let part = view.steps.iter().try_fold(stores.get(view.store).whole(), |part, &step| part.then(emit, step));
    part.map_or(Ok(()), |part| put(emit, stores, part, value))
}

fn put(emit: &mut Emitter, stores: &Stores, part: Part, value: &Value) -> Lowered<()> {
    if part.shape.is_flat() {
        let mut words = Vec::new();
        encode(emit, stores, part.shape, value, &mut words)?;
        words.into_iter().enumerate().for_each(|(leaf, word)| part.write(emit, leaf, word));
        return Ok(());
    }
    let mut options = match (part.shape, value) {
        (Shape::Either(_), _) | (Shape::Deck { .. } | Shape::List(Lists { is_deck: true, .. }), Value::Either(..)) => {
            parts::options(emit, value)
        }
        _ => Vec::new(),
    };
    if options.len() > 1 || options.first().is_some_and(|(_, only)| only != value) {
        let last = options.pop().map(|(_, last)| last).unwrap_or_default();
        let mut block = block_of(emit, |emit| put(emit, stores, part, &last))?;
        for (test, option) in options.into_iter().rev() {
            block = vec![Stmt::If {
                test,
                then: block_of(emit, |emit| put(emit, stores, part, &option))?,
                otherwise: block,
            }];
        }
        block.into_iter().for_each(|stmt| emit.emit(stmt));
        return Ok(());
    }
    match part.shape {
        Shape::Either(options) => {
            let taken = options.iter().position(|option| option.class() == class(value));
            part.write(emit, 0, Operand::Const(taken.unwrap_or(0) as i64));
            let given = |at| if Some(at) == taken { value } else { &Value::Unset };
            (0..options.len()).try_for_each(|at| put(emit, stores, part.nth(options, 1, at), given(at)))
        }
        Shape::Record(of, fields) => (0..fields.len()).try_for_each(|at| {
            parts::field(emit, stores, value, of.id, at)
                .and_then(|field| put(emit, stores, part.nth(fields, 0, at), &field))
        }),
        Shape::List(list) => put_list(emit, stores, part, list, value),
        _ => put_counts(emit, stores, part, value),
    }
}

fn block_of(emit: &mut Emitter, work: impl FnOnce(&mut Emitter) -> Lowered<()>) -> Lowered<Block> {
    let (block, lowered) = emit.in_block(Block::new(), work);
    reached(lowered).map(|_| block)
}

/// Gives the list at `part` this length, and vacates the items that it loses. At the top of a store it loses them all.
pub fn resize(emit: &mut Emitter, stores: &Stores, part: Part, list: &Lists, len: Operand) -> Lowered<()> {
    match part.row {
        None => vacate(emit, &part.slots[1..part.shape.width()]),
        Some(_) => {
            let old = part.read(emit, 0);
            let lost = emit.op(Binary::Sub, old, len);
            let lost = emit.op(Binary::Max, lost, ZERO);
            emit.repeat(lost, |emit, at| {
                let at = emit.op(Binary::Add, len, at);
                let item = part.item(emit, list, at);
                put(emit, stores, item, &Value::Unset)
            })?;
        }
    }
    set_len(emit, part, len);
    Ok(())
}

fn set_len(emit: &mut Emitter, part: Part, len: Operand) {
    // Where there is no list at all, the length is vacant too.
    let len = if len == ZERO { Operand::Const(emit.range(part.slots[0].into()).filler()) } else { len };
    part.write(emit, 0, len);
}

fn put_list(emit: &mut Emitter, stores: &Stores, part: Part, list: &Lists, value: &Value) -> Lowered<()> {
    let len = parts::len(emit, stores, value).and_then(|len| emit.check_length(len, list.len.high))?;
    if part.row.is_none() && put_columns(emit, stores, part, list, value)? {
        set_len(emit, part, len);
        return Ok(());
    }
    resize(emit, stores, part, list, len)?;
    let put_at = |emit: &mut Emitter, at: Operand, item: &Value| {
        let place = part.item(emit, list, at);
        put(emit, stores, place, item)
    };
    match (value, Counts::of(emit, stores, value).filter(|_| list.is_deck)) {
        (_, Some(counts)) => {
            let next = emit.slot(Kind::Whole, Range::new(0, list.len.high), Expr::Copy(ZERO));
            emit.repeat(counts.kinds(), |emit, kind| {
                let (card, copies) = (counts.card(emit, kind), counts.copies(emit, kind));
                emit.repeat(copies, |emit, _| {
                    let at = emit.copy(next.into(), Range::new(0, list.capacity() as i64 - 1));
                    emit.emit(Stmt::Let(next, Expr::Binary(Binary::Add, at, ONE)));
                    put_at(emit, at, &card)
                })
            })
        }
        (Value::Items(items), _) => {
            (0..).zip(items.iter()).try_for_each(|(at, item)| put_at(emit, Operand::Const(at), item))
        }
        _ => emit.repeat(len, |emit, at| parts::item(emit, stores, value, at).and_then(|item| put_at(emit, at, &item))),
    }
}

/// Fills whole arrays at once, from a constant or from a long list that is laid out alike. Says whether it could.
fn put_columns(emit: &mut Emitter, stores: &Stores, part: Part, list: &Lists, value: &Value) -> Lowered<bool> {
    let columns = &part.slots[1..part.shape.width()];
    if let (Value::Stored(view), true) = (value, list.capacity() > COPIED_BY_ITEM) {
        let sources = at_view(emit, stores, view, |_, from| {
            (from.row.is_none() && from.shape.is_laid_out_like(part.shape)).then(|| from.slots[1..].to_vec())
        });
        let Some(sources) = sources.flatten() else { return Ok(false) };
        columns.iter().zip(sources).for_each(|(&column, from)| emit.emit(Stmt::Let(column, Expr::Copy(from.into()))));
        return Ok(true);
    }
    let (Value::Const(constant), true) = (value, list.item.is_flat()) else { return Ok(false) };
    let mut words = Vec::new();
    constant.parts().iter().try_for_each(|item| encode(emit, stores, &list.item, &item.clone().into(), &mut words))?;
    for (at, &column) in columns.iter().enumerate() {
        let own = words.iter().skip(at).step_by(columns.len()).filter_map(|word| word.constant());
        let items: Arc<[i64]> =
            own.chain(std::iter::repeat(emit.range(column.into()).filler())).take(list.capacity()).collect();
        emit.written += items.len() / 64;
        emit.emit(Stmt::Let(column, Expr::Array(items)));
    }
    Ok(true)
}

fn put_counts(emit: &mut Emitter, stores: &Stores, part: Part, value: &Value) -> Lowered<()> {
    let (Shape::Deck { cards, .. }, array) = (part.shape, part.slots[1]) else { return Ok(()) };
    let kinds = cards.all().len().max(1);
    let store = |emit: &mut Emitter, kind: Operand, value: Operand| {
        let at = part.index(emit, kinds, kind);
        emit.emit(Stmt::Let(array, Expr::Store { array, at, value }));
        Ok(())
    };
    let given = Counts::of(emit, stores, value);
    let len = emit.check_length(given.as_ref().map_or(ZERO, |given| given.len), ITEM_LIMIT)?;
    set_len(emit, part, len);
    if let (None, Value::Const(_) | Value::Unset) = (part.row, value) {
        let mut counts = vec![0; kinds];
        value
            .constant()
            .iter()
            .flat_map(|deck| deck.parts())
            .filter_map(|card| cards.position(card))
            .for_each(|kind| counts[kind] += 1);
        emit.emit(Stmt::Let(array, Expr::Array(counts.into())));
        return Ok(());
    }
    match part.row {
        None => emit.emit(Stmt::Let(array, Expr::Array(vec![0; kinds].into()))),
        Some(_) => emit.repeat(Operand::Const(kinds as i64), |emit, kind| store(emit, kind, ZERO))?,
    }
    let Some(given) = given else { return Ok(()) };
    emit.repeat(given.kinds(), |emit, kind| {
        let (to, copies) = (cards.find(emit, &given.cards.list, kind, 0), given.copies(emit, kind));
        let copies = emit.narrowed(copies, emit.range(array.into()));
        store(emit, to, copies)
    })
}
