//! Changes to a Program that leave the lifter less to know about.

use oddsmith_program::{Binary, Block, Expr, Kind, MetricId, Operand, Program, Range, Stmt};

pub fn is_decision(stmt: &Stmt) -> bool {
    matches!(stmt, Stmt::Let(_, Expr::Choose(_)))
}

/// Replaces each statement, inner ones first, by those that `change` pushes.
pub fn rewrite(program: &mut Program, change: &mut impl FnMut(&mut Program, Stmt, &mut Block)) {
    fn block(program: &mut Program, old: Block, change: &mut impl FnMut(&mut Program, Stmt, &mut Block)) -> Block {
        let mut new = Vec::with_capacity(old.len());
        for mut stmt in old {
            stmt.blocks_mut().for_each(|inner| *inner = block(program, std::mem::take(inner), change));
            change(program, stmt, &mut new);
        }
        new
    }
    let body = std::mem::take(&mut program.body);
    program.body = block(program, body, change);
}

/// The slice of a Program that some of its metrics need (Weiser, 1981). It keeps every check and every way out.
pub fn slice(program: &Program, metrics: &[MetricId]) -> Program {
    let mut sliced = program.clone();
    rewrite(&mut sliced, &mut |_, stmt, block| match stmt {
        Stmt::Record { metric, .. } if !metrics.contains(&metric) => {}
        Stmt::Say(_) => {}
        stmt => block.push(stmt),
    });
    sliced.remove_dead_code();
    sliced
}

/// The Program in which only the first check that a trial fails counts, whatever order they are worked out in.
pub fn first_failures(program: &Program) -> Program {
    let mut program = program.clone();
    let [sound, passed] = [(); 2].map(|()| program.add_slot(Kind::Whole, Range::TRUTH));
    let set = |slot, op, a, b| Stmt::Let(slot, Expr::Binary(op, a, b));
    rewrite(&mut program, &mut |program, stmt, block| match stmt {
        Stmt::Check { value, range, .. } if !range.covers(program.range(value)) => {
            block.push(Stmt::If { test: sound.into(), then: vec![stmt], otherwise: Vec::new() });
            for (low, high) in [(Operand::Const(range.low), value), (value, Operand::Const(range.high))] {
                block
                    .extend([set(passed, Binary::Le, low, high), set(sound, Binary::And, sound.into(), passed.into())]);
            }
        }
        Stmt::Record { .. } => {}
        stmt => block.push(stmt),
    });
    program.body.insert(0, Stmt::Let(sound, Expr::Copy(Operand::Const(1))));
    program
}
