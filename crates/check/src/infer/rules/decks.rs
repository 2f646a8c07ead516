//! `deck`, `draw`, `put` and `take`.

use oddsmith_syntax::Span;

use super::convert::{self, copied, narrowed, plain};
use super::places::{after, changeable, hidden};
use crate::infer::context::Context;
use crate::tree::{Expr, Holds, Node};
use crate::{Builtin, Kind};

fn refuse_card(cx: &mut Context, card: &Kind, span: Span) -> Option<Expr> {
    matches!(card, Kind::List(..) | Kind::Deck(_) | Kind::Mixed(_) | Kind::Range { .. }).then(|| {
        let fix = "the cards are all numbers, all labels, or all of one enum or type";
        cx.error(span, format!("{card} cannot be a card of this deck"), fix)
    })
}

pub fn deck(cx: &mut Context, cards: Expr, span: Span) -> Expr {
    let (cards, card) = convert::list(cx, cards);
    refuse_card(cx, &card, span)
        .unwrap_or_else(|| Expr::new(Node::Builtin(Builtin::Deck, vec![cards]), Kind::Deck(card.into()), span))
}

/// `draw`, `put` or `take`. A deck that is made on the spot gets a variable to be changed in.
pub fn change(cx: &mut Context, builtin: Builtin, pile: Expr, other: Option<Expr>, span: Span) -> Expr {
    let pile = narrowed(pile, |kind| matches!(kind, Kind::Deck(_)));
    if !matches!(pile.kind, Kind::Deck(_) | Kind::Never) {
        let message = format!("a deck is needed here, but this is {}", pile.kind);
        return cx.error(pile.span, message, "make one with var pile = deck(cards)");
    }
    cx.scoped(|cx| {
        let mut stmts = Vec::new();
        let mut named = |cx: &mut Context, deck: Expr, is_watched: bool| {
            let is_fresh = deck.origins.whole().any(|source| *source == crate::origin::Source::Fresh);
            if !matches!(deck.kind, Kind::Deck(_)) || deck.origins.lock().is_some() || !(is_fresh || is_watched) {
                return deck;
            }
            let (stmt, deck) = hidden(cx, "(deck)", Holds::Argument, deck);
            stmts.push(stmt);
            deck
        };
        let is_watched = other.as_ref().is_some_and(|other| !other.effects.writes.is_empty());
        let pile = named(cx, pile, is_watched && builtin == Builtin::Draw);
        let other = other.map(|other| named(cx, other, false));
        let changed = of_places(cx, builtin, pile, other, span);
        if stmts.is_empty() { changed } else { after(cx, stmts, changed) }
    })
}

fn of_places(cx: &mut Context, builtin: Builtin, pile: Expr, other: Option<Expr>, span: Span) -> Expr {
    let (places, held) = (changeable(cx, &pile), pile.kind.item().unwrap_or_default());
    let (other, card, kind) = match other {
        None => (None, Kind::Never, held.clone()),
        Some(count) if builtin == Builtin::Draw => {
            (Some(convert::number(cx, count)), Kind::Never, Kind::list_of(held.clone()))
        }
        Some(dice @ Expr { kind: Kind::Pool { several: true }, .. }) => {
            let roll = cx.text(dice.span);
            let fix = format!("write sorted({roll}) for a card for each die, or sum({roll}) for one card");
            return cx.error(dice.span, "this could be a card for each die, or one card for their total", fix);
        }
        Some(deck @ Expr { kind: Kind::Deck(_), .. }) if builtin == Builtin::Put => {
            changeable(cx, &deck).iter().for_each(|place| cx.write(place, &deck.kind, deck.span));
            let card = deck.kind.item().unwrap_or_default();
            (Some(deck), card, Kind::Nothing)
        }
        Some(cards) => {
            let cards = narrowed(plain(cards), |kind| held.join(kind).is_some());
            let cards = if let Kind::Deck(_) = cards.kind { convert::list(cx, cards).0 } else { copied(cards) };
            let card = if let Kind::List(card, _) = &cards.kind { (**card).clone() } else { cards.kind.clone() };
            (Some(cards), card, Kind::Nothing)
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
    let added = Kind::Deck(if builtin == Builtin::Put { card } else { Kind::Never }.into());
    places.iter().for_each(|place| cx.write(place, &added, pile.span));
    Expr::new(Node::Builtin(builtin, [pile].into_iter().chain(other).collect()), kind, span)
}
