//! Pools, with the sizes that their counts of dice now allow. One of a single die is plain arithmetic.

use oddsmith_program::{Binary, Expr, Kind, Operand, Range, Slot, SlotInfo};

use super::writer::{Origin, Writer};

/// How many dice `pool` can have.
fn sizes(writer: &Writer, pool: Slot) -> Range {
    let least = match writer.origin(pool.into()) {
        Some(Origin::Dice(least)) => *least,
        Some(Origin::Single(_)) => 1,
        _ => 0,
    };
    Range::new(clipped(least), most(writer.program.slot(pool)))
}

fn most(info: &SlotInfo) -> i64 {
    let Kind::Pool { most } = info.kind else { unreachable!("only pools have dice") };
    clipped(most)
}

fn clipped(count: u64) -> i64 {
    count.try_into().unwrap_or(i64::MAX)
}

/// The kind and the range of a slot that can take any of `pools`, and the fewest dice that it then has.
pub fn any_of(writer: &Writer, pools: &[Slot]) -> (Kind, Range, u64) {
    let all = pools.iter().fold(Range::EMPTY, |all, &pool| all.union(sizes(writer, pool)));
    let with_dice = pools.iter().filter(|&&pool| all.high == 0 || sizes(writer, pool).high > 0);
    let faces = with_dice.fold(Range::EMPTY, |faces, &pool| faces.union(writer.range(pool.into())));
    (Kind::Pool { most: all.high as u64 }, faces, all.low as u64)
}

/// The pool that `expr` gives to a slot like `info`. It is one of the operands only if `may_share` says so of that.
pub fn make(writer: &mut Writer, info: &SlotInfo, expr: Expr, may_share: impl Fn(Slot) -> bool) -> Slot {
    let natural = |count: Operand| Binary::Max.range(writer.range(count), Range::only(0));
    let size = match expr {
        Expr::Roll { dice: Operand::Const(1), die } if die.explosion.is_none() => {
            let face = writer.whole(info.range, Expr::Draw(die.first.clone().into()));
            writer.name(face, info);
            return make(writer, info, Expr::Single(face), may_share);
        }
        Expr::Roll { dice, ref die } => Binary::Mul.range(natural(dice), Range::new(1, clipped(die.most()))),
        Expr::Single(_) => Range::only(1),
        Expr::Join(none, pool) | Expr::Join(pool, none) if sizes(writer, none).high == 0 && may_share(pool) => {
            return pool;
        }
        Expr::Join(a, b) => Binary::Add.range(sizes(writer, a), sizes(writer, b)),
        Expr::Keep { pool, dice, .. } if natural(dice).low >= sizes(writer, pool).high && may_share(pool) => {
            return pool;
        }
        Expr::Keep { pool, dice, .. } => Binary::Min.range(natural(dice), sizes(writer, pool)),
        Expr::Copy(Operand::Slot(pool)) if may_share(pool) => return pool,
        Expr::Copy(Operand::Slot(pool)) => sizes(writer, pool),
        _ => unreachable!("{expr:?} gives no pool"),
    };
    let most = size.high.min(most(info));
    let origin =
        if let Expr::Single(face) = expr { Origin::Single(face) } else { Origin::Dice(size.low.min(most) as u64) };
    let faces = expr.range(&writer.program, |operand| writer.range(operand)).intersect(info.range);
    let pool =
        writer.emit_let(Kind::Pool { most: most as u64 }, if faces.is_empty() { info.range } else { faces }, expr);
    writer.origins.insert(pool, origin);
    pool
}

/// The whole number in `bounds` that `expr` reads from `pool`.
pub fn read(writer: &mut Writer, bounds: Range, pool: Slot, expr: Expr) -> Operand {
    let (size, faces) = (sizes(writer, pool), writer.range(pool.into()));
    let single = if let Some(&Origin::Single(face)) = writer.origin(pool.into()) { Some(face) } else { None };
    let (reach, expr) = match (&expr, single) {
        _ if size.high == 0 => (Range::ANY, Expr::Copy(Operand::Const(0))),
        (Expr::Sum(_), Some(face)) => (Range::ANY, Expr::Copy(face)),
        (&Expr::Nth { at, .. }, Some(face)) => {
            (Range::ANY, Expr::Select(writer.op(Binary::Eq, at, Operand::Const(0)), face, Operand::Const(0)))
        }
        (&Expr::Count { low, high, .. }, Some(face)) => {
            let (above, below) = (writer.op(Binary::Le, low, face), writer.op(Binary::Le, face, high));
            (Range::ANY, Expr::Binary(Binary::And, above, below))
        }
        (Expr::Sum(_), _) => (Binary::Mul.range(faces, size), expr),
        (&Expr::Nth { at, .. }, _) if Range::new(0, size.low - 1).covers(writer.range(at)) => (faces, expr),
        (&Expr::Count { low, high, .. }, _) => match [low, high].map(|end| writer.range(end)) {
            [from, to] if Range::new(from.high, to.low).covers(faces) => (size, Expr::Len(pool)),
            [from, to] if Range::new(from.low, to.high).intersect(faces).is_empty() => (Range::only(0), expr),
            _ => (Range::ANY, expr),
        },
        (Expr::Len(_), _) => (size, expr),
        _ => (Range::ANY, expr),
    };
    let range = reach.intersect(bounds);
    if range.is_empty() { Operand::Const(bounds.filler()) } else { writer.whole(range, expr) }
}
