//! The parts of an expression, for code that looks through a tree without caring for each kind of node.

use oddsmith_syntax::Span;

use super::{Action, Block, Claim, Clause, Effects, Expr, Faces, Generator, Holds, Node, Part, Stmt};
use crate::{Builtin, GlobalId, Kind, Origins, VariableId};

impl Expr {
    /// A fresh value, with the effects of its parts and its own.
    pub(crate) fn new(node: Node, kind: Kind, span: Span) -> Self {
        let mut expr = Self { node, kind, span, origins: Origins::default(), effects: Effects::default() };
        let mut effects = Effects::default();
        expr.children(&mut |child| effects.add(&child.effects));
        expr.blocks().for_each(|block| effects.add(&block.effects()));
        match &expr.node {
            Node::Dice(_) | Node::Roll(..) => effects.rolls = true,
            Node::Builtin(builtin, args) => {
                (effects.rolls, effects.decides) =
                    (effects.rolls || builtin.rolls(), effects.decides || builtin.decides());
                changed(*builtin, args).for_each(|arg| effects.write(arg.origins.roots()));
            }
            _ => {}
        }
        expr.effects = effects;
        expr
    }

    pub(crate) fn broken(span: Span) -> Self {
        Self::new(Node::Broken, Kind::Bottom, span)
    }

    pub(crate) fn from(self, origins: Origins) -> Self {
        Self { origins, ..self }
    }

    /// Calls `each` on the expressions directly inside this one, in order, leaving out those in blocks.
    pub fn children<'e>(&'e self, each: &mut dyn FnMut(&'e Expr)) {
        match &self.node {
            Node::Broken | Node::Number { .. } | Node::Constant(_) | Node::Global(_) | Node::Variable(_) => {}
            Node::Block(_) | Node::NoResult => {}
            Node::Field(inner, _) | Node::As(inner) | Node::Copy(inner, _) | Node::Cell(_, inner) => each(inner),
            Node::Negate(inner) | Node::Not(inner) | Node::Unmatched(inner) => each(inner),
            Node::Item(a, b) | Node::Compare(_, a, b) | Node::CountDice(_, a, b) => {
                [&**a, b].into_iter().for_each(each)
            }
            Node::Metric(_, parts) | Node::Builtin(_, parts) => parts.iter().for_each(each),
            Node::List(parts) | Node::Record(_, parts) => parts.iter().for_each(|(_, part)| each(part)),
            Node::Range { low, high, step } => [low, high].into_iter().chain(step).for_each(|end| each(end)),
            Node::Chain(first, rest) => [&**first].into_iter().chain(rest.iter().map(|(_, next)| next)).for_each(each),
            Node::If(arms, _) => arms.iter().for_each(|(test, _)| each(test)),
            Node::Call(_, args) => args.iter().for_each(|arg| each(&arg.value)),
            Node::Roll(label, named) => [&**label].into_iter().chain(named.iter().map(|(_, it)| it)).for_each(each),
            Node::Dice(dice) => {
                let (Faces::Sides(faces) | Faces::Listed(faces)) = &dice.faces;
                let reroll = dice.reroll.iter().map(|((_, faces), _)| faces);
                let explode = dice.explode.iter().flat_map(|(faces, _)| faces).map(|(_, faces)| faces);
                let keep = dice.keep.iter().map(|keep| &keep.count);
                [&dice.count, faces].into_iter().chain(reroll).chain(explode).chain(keep).for_each(each);
            }
            Node::Fold(_, generator) => {
                generator.clauses.iter().for_each(|(Clause::For(_, part) | Clause::If(part))| each(part));
                [&generator.item].into_iter().chain(&generator.by).for_each(each);
            }
        }
    }

    /// The blocks directly inside this expression.
    pub fn blocks(&self) -> impl Iterator<Item = &Block> {
        let (arms, last) = match &self.node {
            Node::If(arms, otherwise) => (&arms[..], Some(&**otherwise)),
            Node::Block(block) => (&[][..], Some(&**block)),
            _ => (&[][..], None),
        };
        arms.iter().map(|(_, block)| block).chain(last)
    }

    /// Calls `each` on this expression and on all inside it, but not on those in the functions that it calls.
    pub fn visit<'e>(&'e self, each: &mut dyn FnMut(&'e Expr)) {
        each(self);
        self.children(&mut |child| child.visit(each));
        self.blocks().for_each(|block| block.visit(each));
    }

    /// The expression without the copies and conversions round it.
    pub fn bare(&self) -> &Expr {
        match &self.node {
            Node::As(inner) | Node::Copy(inner, _) => inner.bare(),
            _ => self,
        }
    }

    /// Whether it names no param, const, variable or function.
    pub fn is_literal(&self) -> bool {
        let mut is_literal = true;
        self.visit(&mut |part| {
            is_literal &= !matches!(part.node, Node::Global(_) | Node::Variable(_) | Node::Call(..))
        });
        is_literal
    }

    /// The const or param that this is, or is a part of.
    pub fn param(&self) -> Option<GlobalId> {
        match &self.node {
            Node::Global(id) => Some(*id),
            Node::Field(whole, _) | Node::Item(whole, _) | Node::As(whole) => whole.param(),
            _ => None,
        }
    }

    pub fn is_percent(&self) -> bool {
        matches!(self.bare().node, Node::Number { percent: true, .. })
    }
}

impl Block {
    pub fn visit<'e>(&'e self, each: &mut dyn FnMut(&'e Expr)) {
        for stmt in &self.stmts {
            stmt.exprs(&mut |expr| expr.visit(each));
            stmt.body().into_iter().for_each(|body| body.visit(each));
        }
        self.value.iter().for_each(|value| value.visit(each));
    }

    /// Calls `each` on every statement at any depth, in no set order, but not on those in the functions that it calls.
    pub fn visit_stmts<'e>(&'e self, each: &mut dyn FnMut(&'e Stmt)) {
        let mut blocks = vec![self];
        self.visit(&mut |part| blocks.extend(part.blocks()));
        while let Some(block) = blocks.pop() {
            blocks.extend(block.stmts.iter().filter_map(Stmt::body));
            block.stmts.iter().for_each(&mut *each);
        }
    }

    pub fn effects(&self) -> Effects {
        let (mut effects, mut own) = (Effects::default(), Vec::new());
        for stmt in &self.stmts {
            stmt.exprs(&mut |expr| effects.add(&expr.effects));
            stmt.body().into_iter().for_each(|body| effects.add(&body.effects()));
            match &stmt.action {
                Action::Bind(binding) if binding.holds != Holds::Value => own.push(binding.variable),
                Action::Rebind(variable, _) => effects.write([*variable]),
                Action::Assign { target, .. } | Action::Append { target, .. } => effects.write(target.origins.roots()),
                Action::Break | Action::Continue | Action::Return(_) => effects.leaves = true,
                Action::Record { .. } => effects.records = true,
                Action::Say(_) => effects.says = true,
                _ => {}
            }
        }
        self.value.iter().for_each(|value| effects.add(&value.effects));
        own.sort_unstable();
        effects.writes.retain(|variable| own.binary_search(variable).is_err());
        effects
    }
}

impl Generator {
    /// The variable and the list of each `for`.
    pub fn loops(&self) -> impl Iterator<Item = (VariableId, &Expr)> {
        self.clauses
            .iter()
            .filter_map(|it| if let Clause::For(variable, list) = it { Some((*variable, list)) } else { None })
    }
}

impl Stmt {
    /// Calls `each` on the expressions directly inside this statement, in order.
    pub fn exprs<'e>(&'e self, each: &mut dyn FnMut(&'e Expr)) {
        match &self.action {
            Action::Break | Action::Continue | Action::Return(None) => {}
            Action::Bind(binding) => each(&binding.value),
            Action::Rebind(_, expr) | Action::While(expr, _) | Action::Repeat(expr, _) => each(expr),
            Action::For(_, expr, _) | Action::Return(Some(expr)) | Action::Expr(expr) => each(expr),
            Action::Assign { target, value, .. } | Action::Append { target, items: value } => {
                [target, value].into_iter().for_each(each)
            }
            Action::Record { keys, value, .. } => keys.iter().chain([value]).for_each(each),
            Action::Assert(Claim { test, message }) => [test].into_iter().chain(holes(message)).for_each(each),
            Action::Say(parts) => holes(parts).for_each(each),
        }
    }

    /// The body, if this is a loop.
    pub fn body(&self) -> Option<&Block> {
        match &self.action {
            Action::While(_, body) | Action::Repeat(_, body) | Action::For(_, _, body) => Some(body),
            _ => None,
        }
    }
}

fn holes(parts: &[Part]) -> impl Iterator<Item = &Expr> {
    parts.iter().filter_map(|part| if let Part::Hole(expr) = part { Some(expr) } else { None })
}

/// Those of its `args` that `builtin` changes. A deck that is put into another is left empty.
pub(crate) fn changed(builtin: Builtin, args: &[Expr]) -> impl Iterator<Item = &Expr> {
    let is_changed = |(at, arg): &(usize, &Expr)| *at == 0 || matches!(arg.kind, Kind::Deck(..));
    args.iter().filter(move |_| builtin.changes()).enumerate().filter(is_changed).map(|(_, arg)| arg)
}
