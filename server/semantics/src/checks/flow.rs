//! What follows from the order of statements: missing returns, dead code, reads before a write,
//! and divisions by zero that are reached.
//!
//! One pass over the tree. As in the compiler, writing any part of a variable counts as writing it.

use syntax::ast::{ItemKind, Keyword, Literal, Modifiers, Scalar};
use syntax::{Name, Span};

use super::Checker;
use super::contents::innermost;
use crate::codes;
use crate::handle::Handle;
use crate::ir::{Ir, LocalId, LocalKind, NodeId, NodeKind};
use crate::memo::with_stack;
use crate::solve::Direction;
use crate::ty::Ty;

/// A set of the variables that are followed. Those beyond its width are not, which keeps the pass linear.
type Variables = u128;

/// What has been written on the paths to a point.
#[derive(Clone, Copy, Default)]
struct Written {
    on_some: Variables,
    on_all: Variables,
}

impl Written {
    fn with(self, variables: Variables) -> Written {
        Written { on_some: self.on_some | variables, on_all: self.on_all | variables }
    }
}

/// None if no path leads there.
type State = Option<Written>;

fn join(left: State, right: State) -> State {
    let both = |(left, right): (Written, Written)| Written {
        on_some: left.on_some | right.on_some,
        on_all: left.on_all & right.on_all,
    };
    left.zip(right).map(both).or(left).or(right)
}

/// A read, or a return that hands over an `out` parameter, which a write may not precede.
struct Suspect {
    node: NodeId,
    local: LocalId,
    is_certain: bool,
}

/// The closing brace of a body.
fn end_of(ir: &Ir, root: NodeId) -> Span {
    Span::token(ir[root].span.end.saturating_sub(1))
}

/// A loop or a switch.
struct Exit {
    label: Option<Name>,
    is_loop: bool,
    broken: State,
    continued: State,
}

struct Flow<'a, 'db> {
    checker: &'a mut Checker<'db>,
    state: State,
    bits: Vec<Variables>,
    unused_bit: Variables,
    exits: Vec<Exit>,
    label: Option<Name>,
    suspects: Vec<Suspect>,
    outputs: Vec<LocalId>,
}

pub(super) fn check(checker: &mut Checker<'_>, root: NodeId) {
    let (scope, ir) = (checker.scope, checker.ir);
    let is_opaque = |kind| {
        matches!(
            kind,
            NodeKind::IntrinsicAsm(_)
                | NodeKind::TargetSwitch { .. }
                | NodeKind::Catch(_)
                | NodeKind::Defer
                | NodeKind::SpirvAsm
                | NodeKind::Keyword(Keyword::ReturnVal)
        )
    };
    if ir.nodes.iter().any(|node| is_opaque(node.kind)) {
        return;
    }
    let bits = vec![0; ir.locals.len()];
    let mut flow = Flow {
        checker,
        state: Some(Written::default()),
        bits,
        unused_bit: 1,
        exits: Vec::new(),
        label: None,
        suspects: Vec::new(),
        outputs: Vec::new(),
    };
    for (local, id) in ir.locals.iter().zip((0..).map(LocalId)) {
        if matches!(local.kind, LocalKind::Param(..))
            && Direction::of(local.modifiers) == Direction::Out
            && flow.follow(id)
        {
            flow.outputs.push(id);
        }
    }
    flow.visit(root);
    let reaches_end = flow.state.is_some();
    flow.leave(root);
    let Flow { checker, suspects, .. } = flow;
    let result = scope.signature(checker.def).result;
    if reaches_end && !result.is_void() && !result.has_errors() && checker.item.kind != ItemKind::Constructor {
        let message = format!("`{}` can reach its end without returning a value", checker.name());
        checker.warning(codes::MISSING_RETURN, checker.def, message);
    }
    for Suspect { node, local, is_certain } in suspects {
        let name = ir[local].name;
        match (ir[local].kind, ir[node].kind) {
            (LocalKind::Variable, _) if is_certain => checker.warning(
                codes::VARIABLE_READ_UNSET,
                node,
                format!("`{name}` is read before it is given a value"),
            ),
            (LocalKind::Variable, _) => {
                checker.warning(codes::VARIABLE_MAY_BE_UNSET, node, format!("on some paths `{name}` has no value here"))
            }
            _ if !is_certain => {}
            (_, NodeKind::Local(_)) => checker.warning(
                codes::OUT_PARAMETER_READ_UNSET,
                node,
                format!("the `out` parameter `{name}` is read before it is given a value"),
            ),
            (_, NodeKind::Return) => checker.warning(
                codes::OUT_PARAMETER_LEFT_UNSET,
                node,
                format!("this returns without giving `{name}` a value"),
            ),
            _ => checker.warning(
                codes::OUT_PARAMETER_LEFT_UNSET,
                end_of(ir, root),
                format!("this returns without giving `{name}` a value"),
            ),
        }
    }
}

impl Flow<'_, '_> {
    fn follow(&mut self, local: LocalId) -> bool {
        let (scope, local_ty) = (self.checker.scope, innermost(self.checker.ir[local].ty));
        let is_data = |ty: Ty| innermost(ty).element_scalar().is_some();
        let is_plain_struct = !local_ty.is_builtin()
            && Handle::of(scope, local_ty).is_none()
            && scope.fields(local_ty).iter().any(|(_, ty)| is_data(*ty));
        if is_data(local_ty)
            || is_plain_struct && !scope.conforms(local_ty, crate::Known::IDefaultInitializable.of(&[]))
        {
            self.bits[local.0 as usize] = self.unused_bit;
            self.unused_bit <<= 1;
        }
        self.bits[local.0 as usize] != 0
    }

    fn read(&mut self, node: NodeId, local: LocalId) {
        let bit = self.bits[local.0 as usize];
        if let Some(written) = self.state.filter(|written| bit != 0 && written.on_all & bit == 0) {
            self.suspects.push(Suspect { node, local, is_certain: written.on_some & bit == 0 });
        }
    }

    fn leave(&mut self, node: NodeId) {
        for position in 0..self.outputs.len() {
            self.read(node, self.outputs[position]);
        }
        self.state = None;
    }

    fn write(&mut self, place: NodeId) {
        let ir = self.checker.ir;
        for part in self.checker.wholes(place) {
            match ir[part].kind {
                NodeKind::Local(local) => {
                    self.state = self.state.map(|written| written.with(self.bits[local.0 as usize]))
                }
                NodeKind::Index => self.visit(ir.operands(part)[1]),
                NodeKind::Field(_) | NodeKind::Swizzle(_) | NodeKind::Convert { .. } => {}
                _ => ir.operands(part).iter().for_each(|operand| with_stack(|| self.write(*operand))),
            }
        }
    }

    fn truth(&self, condition: NodeId) -> Option<bool> {
        let ir = self.checker.ir;
        if ir[condition].kind == NodeKind::Absent {
            return Some(true);
        }
        Some(self.checker.constant(condition)? != 0)
    }

    fn visit(&mut self, node: NodeId) {
        with_stack(|| self.step(node));
    }

    fn step(&mut self, node: NodeId) {
        let ir = self.checker.ir;
        match (ir[node].kind, ir.operands(node)) {
            (NodeKind::Local(local), _) => self.read(node, local),
            (NodeKind::Declare(local), []) if !ir[local].modifiers.contains(Modifiers::STATIC) => {
                _ = self.follow(local)
            }
            (NodeKind::Assign, &[target, value]) => {
                self.visit(value);
                self.write(target);
            }
            (NodeKind::Call(callee), _) => self.call(node, callee.target.def),
            (
                NodeKind::DerivativeCall(..)
                | NodeKind::IndirectCall
                | NodeKind::Keyword(Keyword::GetAddress)
                | NodeKind::Property(_),
                operands,
            ) => {
                operands.iter().for_each(|operand| self.write(*operand));
            }
            (NodeKind::Measure(..) | NodeKind::Lambda | NodeKind::Is(_), _) => {}
            (NodeKind::Operator(operator), &[left, right]) if matches!(operator.as_str(), "&&" | "||") => {
                self.visit(left);
                if self.truth(left) != Some(operator == "||") {
                    self.visit(right);
                }
            }
            (NodeKind::Block, statements) => self.block(statements, None),
            (NodeKind::If | NodeKind::IfLet(_) | NodeKind::Select, &[condition, then, otherwise]) => {
                self.visit(condition);
                let (before, truth) = (self.state, self.truth(condition));
                self.state = before.filter(|_| truth != Some(false));
                self.visit(then);
                let after = std::mem::replace(&mut self.state, before.filter(|_| truth != Some(true)));
                self.visit(otherwise);
                self.state = join(self.state, after);
            }
            (NodeKind::Loop, &[start, condition, step, body]) => {
                self.visit(start);
                self.repeat(Some(condition), body, step, None);
            }
            (NodeKind::DoWhile, &[body, condition]) => self.repeat(None, body, condition, Some(condition)),
            (NodeKind::Switch, &[value, body]) => self.switch(value, body),
            (NodeKind::Labelled(label), &[statement]) => {
                self.label = Some(label);
                self.visit(statement);
            }
            (NodeKind::Break(label), _) => {
                let state = self.state.take();
                let exit = self.exits.iter_mut().rfind(|exit| label.is_none() || exit.label == label);
                exit.into_iter().for_each(|exit| exit.broken = join(exit.broken, state));
            }
            (NodeKind::Continue, _) => {
                let state = self.state.take();
                self.exits
                    .iter_mut()
                    .rfind(|exit| exit.is_loop)
                    .into_iter()
                    .for_each(|exit| exit.continued = join(exit.continued, state));
            }
            (kind, operands) => {
                operands.iter().for_each(|operand| self.visit(*operand));
                match kind {
                    NodeKind::Return => self.leave(node),
                    NodeKind::Operator(operator) if matches!(operator.as_str(), "/" | "%") => self.check_division(node),
                    NodeKind::Throw | NodeKind::Discard => self.state = None,
                    _ => {}
                }
            }
        }
    }

    fn check_division(&mut self, node: NodeId) {
        let ir = self.checker.ir;
        let is_integer = ir[node].ty.as_scalar().is_some_and(Scalar::is_integer);
        let is_zero = |divisor: &NodeId| matches!(ir[ir.written(*divisor)].kind, NodeKind::Literal(Literal::Int(0, _)));
        if is_integer && self.state.is_some() && ir.operands(node).last().is_some_and(is_zero) {
            self.checker.error(codes::DIVISION_BY_ZERO, node, "this divides an integer by zero");
        }
    }

    fn call(&mut self, node: NodeId, callee: crate::Def) {
        let scope = self.checker.scope;
        let signature = scope.signature(callee);
        let is_update = callee.is_builtin()
            && matches!(
                self.checker.name_of(callee).as_str(),
                "+=" | "-=" | "*=" | "/=" | "|=" | "&=" | "^=" | "++" | "--"
            );
        let writes =
            |position: usize| signature.params.get(position).is_none_or(|param| param.direction != Direction::In);
        for (_, argument) in self.checker.arguments(node).filter(|(position, _)| is_update || !writes(*position)) {
            self.visit(argument);
        }
        let written =
            self.checker.arguments(node).filter(|(position, _)| writes(*position)).map(|(_, argument)| argument);
        for place in written.chain(self.checker.receiver(node)) {
            self.write(place);
        }
    }

    /// In a switch, `dispatch` is the state with which each label is reached.
    fn block(&mut self, statements: &[NodeId], dispatch: State) {
        let ir = self.checker.ir;
        let mut has_jumped = false;
        for &statement in statements {
            let kind = ir[statement].kind;
            if kind == NodeKind::Case {
                self.state = join(self.state, dispatch);
            } else if kind == NodeKind::Block && ir.operands(statement).is_empty() {
                continue;
            } else if has_jumped {
                self.checker.warning(codes::UNREACHABLE_CODE, statement, "this can never run");
            }
            self.visit(statement);
            has_jumped = matches!(kind, NodeKind::Return | NodeKind::Break(_) | NodeKind::Continue);
        }
    }

    fn repeat(&mut self, before: Option<NodeId>, body: NodeId, step: NodeId, after: Option<NodeId>) {
        let (first_suspect, outer) = (self.suspects.len(), self.unused_bit.wrapping_sub(1));
        let before_loop = self.state.map_or(0, |written| written.on_some);
        self.exits.push(Exit { label: self.label.take(), is_loop: true, broken: None, continued: None });
        before.into_iter().for_each(|condition| self.visit(condition));
        let entered = self.state.filter(|_| before.is_some());
        self.visit(body);
        let Some(exit) = self.exits.pop() else { return };
        self.state = join(self.state, exit.continued);
        self.visit(step);
        let carried = self.state.map_or(0, |written| written.on_some) & outer;
        for suspect in &mut self.suspects[first_suspect..] {
            suspect.is_certain &= self.bits[suspect.local.0 as usize] & carried == 0;
        }
        let is_endless = before.or(after).is_some_and(|condition| self.truth(condition) == Some(true));
        let ended = join(entered, self.state).filter(|_| !is_endless);
        // Like the compiler, we trust a loop to write what it can write.
        self.state = join(ended, exit.broken).map(|written| written.with(carried | written.on_some & !before_loop));
    }

    fn switch(&mut self, value: NodeId, body: NodeId) {
        let ir = self.checker.ir;
        self.visit(value);
        let (dispatch, statements) = (self.state.take(), ir.operands(body));
        self.exits.push(Exit { label: self.label.take(), is_loop: false, broken: None, continued: None });
        self.block(statements, dispatch);
        let has_default =
            statements.iter().any(|case| ir[*case].kind == NodeKind::Case && ir.operands(*case).is_empty());
        let is_decided = has_default || self.checker.constant(value).is_some();
        let broken = self.exits.pop().and_then(|exit| exit.broken);
        self.state = join(join(self.state, broken), dispatch.filter(|_| !is_decided));
    }
}
