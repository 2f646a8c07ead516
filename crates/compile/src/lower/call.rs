//! Calls: functions are written out where they are called.

use std::sync::Arc;

use oddsmith_program::{Side, Unary};
use oddsmith_syntax::ast::{Arg, Comparison, Expr, ExprKind, Function, Ident};

use super::iterate::Beside;
use super::names::{Bound, Frame, Lock};
use super::place::Place;
use super::{Built, Compiler};
use crate::builtin::Builtin;
use crate::module::{Callee, Global};
use crate::value::{Number, Value};

impl Compiler<'_> {
    pub(super) fn call(&mut self, within: Option<&Ident>, name: &Ident, args: &[Arg], wanted: bool) -> Built<Value> {
        let placed = |error| {
            if name.span.file == super::dice::SPELT {
                oddsmith_syntax::Diagnostic { span: Some(self.span), ..error }
            } else {
                error
            }
        };
        let callee = self.setup.scenario.modules.callee(self.frame.module, within, name).map_err(placed)?;
        let given = callee.arrange(name, args).map_err(placed)?;
        self.scoped(|compiler| match callee {
            Callee::Function(global, function) => compiler.inline(global, function, args, &given, wanted),
            Callee::Constructor(global, _) => compiler.construct(global, &given),
            Callee::Builtin(signature) => {
                let value = compiler.builtin(signature.builtin, &given)?;
                if !signature.builtin.is_pure() && signature.builtin != Builtin::Roll && value != Value::Nothing {
                    compiler.tell_roll(&value)?;
                }
                Ok(value)
            }
        })
    }

    /// What a function is given for `expr`: the original of a list, record or deck, and else the value.
    pub(super) fn argument(&mut self, expr: &Expr) -> Built<Bound> {
        self.copied = None;
        let bound = self.at(expr.span, |compiler| compiler.locate(expr))?;
        let value = if let Bound::Place(place) = &bound { self.load(place)? } else { self.value_at(&bound)? };
        if !value.has_parts() {
            return Ok(Bound::Fixed(self.at(expr.span, |compiler| compiler.filled(value))?, Lock::Argument));
        }
        Ok(match bound {
            Bound::Place(place) => match place.steps.iter().rposition(|step| matches!(step, super::Step::Item(_))) {
                Some(depth) => Bound::Place(self.in_use(place, depth)),
                None => Bound::Place(place),
            },
            Bound::Fixed(_, Lock::Given(_)) => bound,
            _ if self.is_made_on_the_spot(expr, &value) => self.own_cell(value)?,
            _ => Bound::Fixed(value, Lock::Given(expr.span)),
        })
    }

    fn own_cell(&mut self, value: Value) -> Built<Bound> {
        let value = self.written_out(value)?;
        Ok(Bound::Place(Place::whole(self.cell(&"an argument".into(), value))))
    }

    fn is_made_on_the_spot(&self, expr: &Expr, value: &Value) -> bool {
        let ExprKind::Call { within, name, .. } = &expr.kind else {
            let is_new = matches!(expr.kind, ExprKind::List(_) | ExprKind::KeyedList(_) | ExprKind::Generator(..));
            return is_new && self.is_copy(value).is_none();
        };
        match self.setup.scenario.modules.callee(self.frame.module, within.as_ref(), name) {
            Ok(Callee::Builtin(it)) => matches!(it.builtin, Builtin::Copy | Builtin::Deck | Builtin::Draw),
            _ => self.is_copy(value).is_none(),
        }
    }

    fn inline(
        &mut self,
        global: Global,
        function: &Function,
        args: &[Arg],
        given: &[Option<&Expr>],
        wanted: bool,
    ) -> Built<Value> {
        if self.frame.functions.contains(&global) {
            let name = &self.setup.scenario.modules.declaration(global).name.name;
            return self.mistake(
                format!("`{name}` calls itself"),
                "write a loop in its place: while test { ... }; a die that rolls again on its top face is d6!",
            );
        }
        // Arguments are worked out in the order that they are written.
        let mut bounds = vec![None; given.len()];
        for arg in args {
            let param = given.iter().position(|it| it.is_some_and(|it| std::ptr::eq(it, &arg.value))).unwrap_or(0);
            bounds[param] = Some(self.argument(&arg.value)?);
        }
        let (outer_calls, functions) = (self.calls.clone(), [&self.frame.functions[..], &[global]].concat());
        self.calls = [&outer_calls[..], &[self.span]].concat().into();
        let value = self.in_frame(Frame { functions, wanted, ..Frame::top(global.module) }, |compiler| {
            for ((param, default), bound) in function.params.iter().zip(bounds) {
                let bound =
                    bound.map(Ok).or_else(|| default.as_ref().map(|default| compiler.argument(default))).transpose()?;
                bound.into_iter().for_each(|bound| compiler.bind(&param.name, bound));
            }
            compiler.scope(&mut |compiler, end| {
                compiler.frame.returns = Some(end);
                compiler.block(&function.body, wanted)
            })
        });
        self.calls = outer_calls;
        value
    }

    fn construct(&mut self, global: Global, given: &[Option<&Expr>]) -> Built<Value> {
        let mut record = self.declared(global)?;
        let mut set: Vec<(usize, &Expr)> =
            given.iter().enumerate().filter_map(|(field, expr)| Some((field, (*expr)?))).collect();
        set.sort_by_key(|(_, expr)| expr.span);
        for (field, expr) in set {
            let value = self.item(expr)?;
            record = self.at(expr.span, |compiler| compiler.replaced(record, &[super::Step::Field(field)], value))?;
        }
        self.copied = None;
        Ok(record)
    }

    fn builtin(&mut self, builtin: Builtin, given: &[Option<&Expr>]) -> Built<Value> {
        let args: Vec<&Expr> = given.iter().flatten().copied().collect();
        let (Some(&first), second) = (args.first(), args.get(1).copied()) else {
            return self.pool_of(&[]).map(Value::Pool);
        };
        if matches!(builtin, Builtin::Chance | Builtin::Pick | Builtin::Uniform | Builtin::Normal) {
            self.may_roll()?;
        }
        match builtin {
            Builtin::Chance if let Some(drawn) = self.open_chance(first) => Ok(Value::Truth(drawn)),
            Builtin::Min | Builtin::Max => self.min_or_max(builtin == Builtin::Max, &args),
            Builtin::Len => self.len(first).map(Value::Number),
            Builtin::Sum => self.sum(first).map(Value::Number),
            Builtin::Count | Builtin::Any | Builtin::All => self.tally(builtin, first),
            Builtin::Argmin | Builtin::Argmax => self.best(builtin == Builtin::Argmax, first, true),
            Builtin::Sorted => self.sorted(first),
            Builtin::Argsort => self.argsort(first),
            Builtin::Join => self.join(&args),
            Builtin::Copy => self.value(first).inspect(|_| self.copied = None),
            Builtin::Highest | Builtin::Lowest => self.highest_or_lowest(builtin == Builtin::Highest, first, second),
            Builtin::Pool => {
                let parts = args.iter().map(|arg| self.value(arg)).collect::<Built<Vec<_>>>()?;
                self.may_roll().and_then(|()| self.pool_of(&parts)).map(Value::Pool)
            }
            Builtin::Roll => self.value(first).and_then(|label| self.roll_label(&label)),
            Builtin::Chance => self.number_of(first).and_then(|probability| self.chance(probability)).map(Value::Truth),
            Builtin::Pick => self.pick(first, second),
            Builtin::Deck => self.value(first).and_then(|cards| self.new_deck(cards)),
            Builtin::Draw => self.draw(first, second),
            Builtin::Put => self.put(first, args[1]).map(|()| Value::Nothing),
            Builtin::Take => self.take(first, args[1]).map(|()| Value::Nothing),
            Builtin::Choose => self.decide(Side::Player, &args),
            Builtin::Oppose => self.decide(Side::Opponent, &args),
            _ => {
                let numbers = args.iter().map(|arg| self.number_of(arg)).collect::<Built<Vec<_>>>()?;
                self.of_numbers(builtin, &numbers).map(Value::Number)
            }
        }
    }

    fn of_numbers(&mut self, builtin: Builtin, numbers: &[Number]) -> Built<Number> {
        let x = numbers[0];
        match builtin {
            Builtin::Floor => self.floor(x),
            Builtin::Ceil => self.ceil(x),
            Builtin::Trunc => self.trunc(x),
            Builtin::Round => self.round(x),
            Builtin::Sqrt => self.function(Unary::Sqrt, "sqrt", x),
            Builtin::Exp => self.function(Unary::Exp, "exp", x),
            Builtin::Ln => self.function(Unary::Ln, "ln", x),
            Builtin::Uniform => self.uniform(x, numbers[1]),
            Builtin::Normal => self.normal(x, numbers[1]),
            Builtin::Clamp => {
                let ordered = self.compare(Comparison::AtMost, numbers[1], numbers[2])?;
                self.demand(ordered, || {
                    let [low, high] = [numbers[1], numbers[2]].map(super::number::shown);
                    (
                        oddsmith_program::Message::new("the low end, ")
                            .value(low)
                            .text(", is above the high end, ")
                            .value(high),
                        "it goes like this: clamp(x, low, high)".into(),
                    )
                })?;
                self.extreme(true, x, numbers[1]).and_then(|raised| self.extreme(false, raised, numbers[2]))
            }
            _ => Ok(self.absolute(x)),
        }
    }

    fn join(&mut self, args: &[&Expr]) -> Built<Value> {
        let mut lists = Vec::new();
        for arg in args {
            let value = self.value(arg)?;
            if let Value::Pool(_) = value {
                return self.at(arg.span, |it| {
                    it.mistake(
                        "`join` takes lists, and this is a roll of dice",
                        "write sorted(roll) for its dice, or [roll] for its sum",
                    )
                });
            }
            lists.push(self.at(arg.span, |compiler| compiler.list(value))?);
        }
        let first = self.written_out(Value::List(lists.remove(0)))?;
        let joined = self.gather(first, &mut |compiler, joined| {
            let push = &mut |compiler: &mut Self, item, _| compiler.push(joined, item);
            lists.iter().try_for_each(|list| compiler.each_in(&Value::List(list.clone()), Beside::Position, push))
        })?;
        self.copied = None;
        self.list(joined).and_then(|list| self.packed(Arc::unwrap_or_clone(list)))
    }
}
