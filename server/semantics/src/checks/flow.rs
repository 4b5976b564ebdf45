//! What follows from the order of statements: missing returns, dead code, and reads before any write.
//!
//! One pass over the tree. As in the compiler, writing any part of a variable counts as writing it.

use syntax::Name;
use syntax::ast::{ItemKind, Keyword, Modifiers};

use super::Checker;
use super::contents::{Handle, innermost};
use crate::ir::{LocalId, LocalKind, NodeId, NodeKind};
use crate::memo::with_stack;
use crate::solve::Direction;
use crate::ty::Ty;

/// A set of the variables that are followed. Those beyond its width are not, which keeps the pass linear.
type Variables = u128;

/// What has been written on some path to a point; none if no path leads there.
type State = Option<Variables>;

fn join(left: State, right: State) -> State {
    left.zip(right).map(|(left, right)| left | right).or(left).or(right)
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
    /// Reads and returns that no write precedes, unless a later turn of a loop shows one.
    suspects: Vec<(NodeId, LocalId)>,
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
        state: Some(0),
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
        checker.warning(
            41010,
            checker.def,
            format!("`{}` can reach its end without returning a value", checker.name()),
        );
    }
    for (node, local) in suspects {
        let name = ir[local].name;
        match (ir[local].kind, ir[node].kind) {
            (LocalKind::Variable, _) => {
                checker.warning(41016, node, format!("`{name}` is read before it is given a value"))
            }
            (_, NodeKind::Local(_)) => {
                checker.warning(41015, node, format!("the `out` parameter `{name}` is read before it is given a value"))
            }
            (_, NodeKind::Return) => {
                checker.warning(41018, node, format!("this returns without giving `{name}` a value"))
            }
            _ => checker.warning(
                41018,
                checker.def,
                format!("`{}` ends without giving `{name}` a value", checker.name()),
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
        if is_data(local_ty) || is_plain_struct {
            self.bits[local.0 as usize] = self.unused_bit;
            self.unused_bit <<= 1;
        }
        self.bits[local.0 as usize] != 0
    }

    fn read(&mut self, node: NodeId, local: LocalId) {
        let bit = self.bits[local.0 as usize];
        if bit != 0 && self.state.is_some_and(|written| written & bit == 0) {
            self.suspects.push((node, local));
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
                NodeKind::Local(local) => self.state = self.state.map(|written| written | self.bits[local.0 as usize]),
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
        Some(self.checker.scope.fold(ir, condition)?.as_int()? != 0)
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
                    NodeKind::Throw | NodeKind::Discard => self.state = None,
                    _ => {}
                }
            }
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
            } else if has_jumped && !matches!(kind, NodeKind::Break(_)) {
                self.checker.warning(41000, statement, "this can never run");
            }
            self.visit(statement);
            has_jumped = matches!(kind, NodeKind::Return | NodeKind::Break(_) | NodeKind::Continue);
        }
    }

    fn repeat(&mut self, before: Option<NodeId>, body: NodeId, step: NodeId, after: Option<NodeId>) {
        let (first_suspect, outer) = (self.suspects.len(), self.unused_bit.wrapping_sub(1));
        self.exits.push(Exit { label: self.label.take(), is_loop: true, broken: None, continued: None });
        before.into_iter().for_each(|condition| self.visit(condition));
        let entered = self.state.filter(|_| before.is_some());
        self.visit(body);
        let Some(exit) = self.exits.pop() else { return };
        self.state = join(self.state, exit.continued);
        self.visit(step);
        let carried = self.state.unwrap_or(0) & outer;
        let inside = self.suspects.split_off(first_suspect);
        self.suspects.extend(inside.into_iter().filter(|(_, local)| self.bits[local.0 as usize] & carried == 0));
        let is_endless = before.or(after).is_some_and(|condition| self.truth(condition) == Some(true));
        let ended = join(entered, self.state).filter(|_| !is_endless);
        self.state = join(ended, exit.broken).map(|written| written | carried);
    }

    fn switch(&mut self, value: NodeId, body: NodeId) {
        let ir = self.checker.ir;
        self.visit(value);
        let (dispatch, statements) = (self.state.take(), ir.operands(body));
        self.exits.push(Exit { label: self.label.take(), is_loop: false, broken: None, continued: None });
        self.block(statements, dispatch);
        let has_default =
            statements.iter().any(|case| ir[*case].kind == NodeKind::Case && ir.operands(*case).is_empty());
        let is_decided = has_default || self.checker.scope.fold(ir, value).and_then(Ty::as_int).is_some();
        let broken = self.exits.pop().and_then(|exit| exit.broken);
        self.state = join(join(self.state, broken), dispatch.filter(|_| !is_decided));
    }
}
