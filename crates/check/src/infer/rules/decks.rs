//! Making a deck, and changing one.

use oddsmith_syntax::Span;

use super::convert::{self, copied, narrowed, plain};
use super::places::{after, changeable, hidden};
use super::{cells, lists};
use crate::infer::context::Context;
use crate::tree::{Expr, Holds, Node};
use crate::{Builtin, Constant, Kind, Order};

fn refuse_card(cx: &mut Context, card: &Kind, span: Span) -> Option<Expr> {
    matches!(card, Kind::List(..) | Kind::Deck(..) | Kind::Mixed(_) | Kind::Range { .. }).then(|| {
        let fix = "the cards are all numbers, all labels, or all of one enum or type";
        cx.error(span, format!("{card} cannot be a card of this deck"), fix)
    })
}

pub fn deck(cx: &mut Context, cards: Expr, span: Span) -> Expr {
    let (cards, card) = convert::list(cx, cells::as_numbers(cx, cards));
    if let Some(refused) = refuse_card(cx, &card, span) {
        return refused;
    }
    let deck = Expr::new(Node::Builtin(Builtin::Deck, vec![cards]), Kind::Deck(card.clone().into(), false), span);
    if !cx.survey.orders_decks {
        return deck;
    }
    let none = convert::constant(Constant::list(Vec::new()), span);
    let fields = [deck, none.clone(), none].into_iter().enumerate().collect();
    Expr::new(Node::Record(Order::record_type().clone(), fields), Kind::Deck(card.into(), true), span)
}

/// For several dice where `one` is wanted, or a list of them.
pub fn refuse_dice(cx: &mut Context, dice: &Expr, one: &str) -> Expr {
    let roll = cx.text(dice.span);
    let fix = format!("write sorted({roll}) for {one} for each die, or sum({roll}) for their total");
    cx.error(dice.span, format!("this could be {one} for each die, or just one for their total"), fix)
}

/// A deck that is made on the spot gets a variable to be changed in.
pub fn change(cx: &mut Context, builtin: Builtin, pile: Expr, other: Option<Expr>, span: Span) -> Expr {
    let pile = narrowed(pile, |kind| matches!(kind, Kind::Deck(..)));
    if !matches!(pile.kind, Kind::Deck(..) | Kind::Bottom) {
        let wanted = if builtin == Builtin::Remove { "a list" } else { "a deck" };
        let fix = match (builtin, &pile.kind) {
            (Builtin::Remove, _) => "declare one with var list = [1, 2, 3]",
            (_, Kind::List(..)) => {
                "make one with var pile = deck(cards); a list has list[1], remove(list, 1) and put(list, x)"
            }
            _ => "make one with var pile = deck(cards)",
        };
        return cx.error(pile.span, format!("{wanted} is needed here, but this is {}", pile.kind), fix);
    }
    if builtin == Builtin::Remove && pile.kind != Kind::Bottom {
        return cx.error(
            span,
            "a deck has no positions",
            "write take(pile, card) for that card, or draw(pile) for the top one",
        );
    }
    cx.scoped(|cx| {
        let mut stmts = Vec::new();
        let mut named = |cx: &mut Context, deck: Expr, is_watched: bool| {
            let is_fresh = deck.origins.whole().any(|source| *source == crate::origin::Source::Fresh);
            if !matches!(deck.kind, Kind::Deck(..)) || deck.origins.lock().is_some() || !(is_fresh || is_watched) {
                return deck;
            }
            let (stmt, deck) = hidden(cx, "(deck)", Holds::Argument, deck);
            stmts.push(stmt);
            deck
        };
        let is_watched = other.as_ref().is_some_and(|other| !other.effects.writes.is_empty());
        let pile = named(cx, pile, is_watched && looks(builtin));
        let other = other.map(|other| named(cx, other, false));
        let changed = of_places(cx, builtin, pile, other, span);
        if stmts.is_empty() { changed } else { after(cx, stmts, changed) }
    })
}

/// Whether it gives cards from the top.
fn looks(builtin: Builtin) -> bool {
    matches!(builtin, Builtin::Draw | Builtin::Peek)
}

fn of_places(cx: &mut Context, builtin: Builtin, pile: Expr, other: Option<Expr>, span: Span) -> Expr {
    let (places, held) = (changeable(cx, &pile), pile.kind.item().unwrap_or_default());
    let (other, card, kind) = match other {
        None => (None, Kind::Bottom, if looks(builtin) { held.clone() } else { Kind::Nothing }),
        // Nothing is known of the list yet.
        position if builtin == Builtin::Remove => (position, Kind::Bottom, Kind::Bottom),
        Some(count) if looks(builtin) => (Some(convert::number(cx, count)), Kind::Bottom, Kind::list_of(held.clone())),
        Some(dice @ Expr { kind: Kind::Pool { several: true }, .. }) => return refuse_dice(cx, &dice, "a card"),
        Some(deck @ Expr { kind: Kind::Deck(..), .. }) if builtin == Builtin::Put => {
            changeable(cx, &deck).iter().for_each(|place| cx.write(place, &deck.kind, deck.span));
            let card = deck.kind.item().unwrap_or_default();
            (Some(deck), card, Kind::Nothing)
        }
        Some(Expr { kind: Kind::Deck(..), span, .. }) if builtin.needs_order() => {
            let fix = format!("deal them out first: draw({0}, len({0}))", cx.text(span));
            return cx.error(span, "this takes a card or a list of them, and a deck has no order to keep", fix);
        }
        Some(cards) => {
            let cards = narrowed(plain(cells::meet(cx, cards, &held)), |kind| held.join(kind).is_some());
            let cards = if let Kind::Deck(..) = cards.kind { convert::list(cx, cards).0 } else { copied(cards) };
            let card = if let Kind::List(card, _) = &cards.kind { (**card).clone() } else { cards.kind.clone() };
            let is_one = builtin.needs_order() && !matches!(cards.kind, Kind::List(..));
            (Some(if is_one { lists::list(vec![cards], span) } else { cards }), card, Kind::Nothing)
        }
    };
    if let Some(refused) = refuse_card(cx, &card, span) {
        return refused;
    }
    if held.join(&card).is_none() {
        return cx.error(
            span,
            format!("each card of this deck is {held}, and this is {card}"),
            "use a card of its kind",
        );
    }
    let is_added = builtin != Builtin::Take && pile.kind != Kind::Bottom;
    let added = if is_added { Kind::Deck(card.into(), false) } else { Kind::Bottom };
    places.iter().for_each(|place| cx.write(place, &added, pile.span));
    Expr::new(Node::Builtin(builtin, [pile].into_iter().chain(other).collect()), kind, span)
}
