//! A hand whose order is never read is a count for each class of card.
//!
//! Drawing a card at a time keeps the whole deck in the state. Deciding how many cards there are of each class in
//! turn keeps only the number still to come. What the deck has lost of a class is itself a total over the cards that
//! were drawn before, so earlier hands can be counted in their turn.

use std::sync::Arc;

use oddsmith_dice::Meter;
use oddsmith_program::{Binary, Odds, Range};

use super::alike::are_alike;
use super::colours::groups;
use super::counting::Counting;
use super::parts::multisets;
use super::symmetry::{Item, Symmetry};
use crate::graph::{Draw, Fragment, Graph, ListOp, Op, Pure, Source, Term, Value};
use crate::stop::Result;

/// Cards that are drawn after a hand are drawn before it instead, if they can fall in no more than so many ways.
const MOST_MOVED: usize = 3_000;

/// A deck that can be left in no more than so many ways is quicker to draw from in the order written than to move
/// several cards for.
const FEW_DECKS: f64 = 50_000.0;

#[derive(Clone, Copy)]
struct Card {
    kind: Value,
    source: Value,
    guard: Value,
    deck: Value,
    kinds: usize,
}

/// A card that is drawn from `deck`, if that is given. From a deck that is known ahead, it may be a plain draw.
fn card(graph: &Graph, kind: Value, deck: Option<Value>) -> Option<Card> {
    let &source = graph[kind].args.first().filter(|_| matches!(graph[kind].op, Op::Out(_)))?;
    let Op::Random(Source::Draw(draw)) = &graph[source].op else { return None };
    let (deck, kinds) = match (draw, deck.and_then(|deck| graph.pure_op(deck))) {
        (Draw::Weighted(kinds), _) => {
            (Some(graph[source].args[1]).filter(|&own| deck.is_none_or(|deck| deck == own))?, *kinds)
        }
        (Draw::Odds(odds), Some(Pure::List(ListOp::Array(counts)))) => {
            let of_deck = Odds::from_weights((0..).zip(counts.iter().map(|&count| count as f64)));
            (deck.filter(|_| are_alike(&of_deck, odds))?, counts.len())
        }
        _ => return None,
    };
    Some(Card { kind, source, guard: graph[source].args[0], deck, kinds })
}

/// The card that was drawn just before this one.
fn previous(graph: &Graph, later: &Card) -> Option<Card> {
    let (Some(Pure::List(ListOp::Adjust)), &[deck, kind, by]) =
        (graph.pure_op(later.deck), &graph[later.deck].args[..])
    else {
        return None;
    };
    card(graph, kind, Some(deck)).filter(|card| card.guard == later.guard && graph.constant(by) == Some(-1))
}

/// Rewrites some of the last cards drawn from one deck, if it finds some that are all read alike.
pub fn count_a_hand(fragment: &Fragment, meter: &mut Meter) -> Result<Option<Fragment>> {
    let graph = &fragment.graph;
    let cards: Vec<Card> = graph.values().filter_map(|value| card(graph, value, None)).collect();
    if cards.is_empty() {
        return Ok(None);
    }
    let mut uses = graph.uses();
    fragment.outputs.iter().for_each(|arg| uses[arg.index()] += 1);
    for &last in cards.iter().filter(|card| uses[card.deck.index()] == 1) {
        // A deck that anything else reads has to be kept.
        let only_drawn_from = |card: &&Card| uses[card.deck.index()] == if card.kind == last.kind { 1 } else { 2 };
        let earlier = |card: &Card| previous(graph, Some(card).filter(only_drawn_from)?);
        let mut drawn: Vec<Card> = std::iter::successors(Some(last), earlier).collect();
        drawn.reverse();
        if drawn.len() > 1
            && let Some(counted) = count_among(fragment, &drawn, meter)?
        {
            return Ok(Some(counted));
        }
    }
    Ok(None)
}

/// Cards that are `drawn` one after another are exchangeable: any of them can be taken to be the last.
fn count_among(fragment: &Fragment, drawn: &[Card], meter: &mut Meter) -> Result<Option<Fragment>> {
    let (graph, first) = (&fragment.graph, drawn[0]);
    let mut ignored = vec![false; graph.len()];
    drawn[1..].iter().flat_map(|card| [card.source, card.deck]).for_each(|value| ignored[value.index()] = true);
    meter.spend(60 * graph.len() as u64)?;
    let colours: Vec<(Value, u64)> = drawn.iter().map(|card| (card.kind, 0)).collect();
    let kinds: Vec<i64> = (0..first.kinds as i64).collect();
    let groups = groups(graph, &colours, &ignored);
    let is_alone = |at: &usize| groups.iter().all(|group| group.len() == 1 || !group.contains(at));
    for hand in groups.iter().filter(|hand| hand.len() > 1) {
        meter.spend(30 * graph.len() as u64)?;
        let moved = (hand[0]..drawn.len()).filter(is_alone).count();
        let items = hand.iter().map(|&at| Item { value: drawn[at].kind, guard: first.guard }).collect();
        if first.kinds.saturating_pow(moved as u32) <= MOST_MOVED
            && let Some(symmetry) = Symmetry::find(fragment, items, &ignored)
            && let Some(mut counting) = Counting::new(fragment, &symmetry, &kinds, meter)?
            && (moved < 2 || counting.is_nested || multisets(first.kinds, drawn.len()) > FEW_DECKS)
        {
            meter.spend(
                counting.classes.len() as u64 * (first.kinds as u64 + 200) * (1 + drawn.len() - hand.len()) as u64,
            )?;
            let graph = &mut counting.fragment.graph;
            let others = Vec::from_iter((0..drawn.len()).filter(|at| !hand.contains(at)));
            let alone = others.iter().take_while(|at| is_alone(at)).count();
            let others = Vec::from_iter(others.into_iter().map(|at| drawn[at].kind));
            let deck = draw_first(graph, first, &others[..alone]);
            draw_first(graph, Card { deck, ..first }, &others[alone..]);
            let counts = deal(graph, Card { deck, ..first }, &others[alone..], &counting.classes, hand.len() as i64);
            return Ok(Some(counting.finish(counts, None)));
        }
    }
    Ok(None)
}

/// Draws `cards` again from the deck of the `first`, and gives what is left of that.
fn draw_first(graph: &mut Graph, first: Card, cards: &[Value]) -> Value {
    let less = graph.word(-1);
    cards.iter().fold(first.deck, |deck, &card| {
        let kind = graph.draw(Draw::Weighted(first.kinds), vec![first.guard, deck], graph[card].range);
        graph.replace(card, kind);
        graph.list(ListOp::Adjust, &[deck, kind, less])
    })
}

/// How many of a hand of `size` are of each class, from the deck of the `first` card once the `others` have left it.
fn deal(graph: &mut Graph, first: Card, others: &[Value], classes: &[Vec<usize>], size: i64) -> Vec<Value> {
    let mut class_of = vec![0; first.kinds];
    classes.iter().enumerate().for_each(|(class, kinds)| kinds.iter().for_each(|&kind| class_of[kind] = class));
    let class_of: Arc<[usize]> = class_of.into();
    let (mut later, mut left) = (graph.word(others.len() as i64), graph.word(size));
    let count = |class: usize| {
        let is_in = Pure::Table(class_of.iter().map(|&own| i64::from(own == class)).collect());
        let gone = others.iter().map(|&card| Term::of(graph.pure(is_in.clone(), vec![card]), 1)).collect();
        let gone = graph.sum(0, gone);
        later = graph.binary(Binary::Sub, later, gone);
        graph.describe(later, Range::new(0, others.len() as i64), None);
        let (share, args) =
            (Draw::Share { classes: class_of.clone(), class }, vec![first.guard, first.deck, left, gone, later]);
        let count = graph.draw(share, args, Range::new(0, size));
        left = graph.binary(Binary::Sub, left, count);
        graph.describe(left, Range::new(0, size), graph[first.kind].name);
        count
    };
    (0..classes.len()).map(count).collect()
}
