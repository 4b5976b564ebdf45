//! Which uses of variables in a body may write them.
//!
//! It errs towards writing: a method may change its receiver, and inline SPIR-V any of its operands.

use syntax::ast::{Keyword, Modifiers};

use crate::ir::{CallStyle, Callee, Ir, LocalId, NodeId, NodeKind};
use crate::scope::Scope;
use crate::solve::Direction;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Access {
    Read,
    /// Of the whole or of a part.
    Write,
    /// Certainly read, and then written, as by `+=`.
    Update,
}

pub(crate) struct Accesses {
    nodes: Vec<Access>,
    only_values: Vec<Option<NodeId>>,
}

impl Accesses {
    pub(crate) fn new(scope: Scope<'_>, ir: &Ir) -> Accesses {
        let mut this = Accesses { nodes: vec![Access::Read; ir.nodes.len()], only_values: vec![None; ir.locals.len()] };
        // Users follow their operands, so this goes from each whole expression to its parts.
        for node in (0..ir.nodes.len() as u32).rev().map(NodeId) {
            let operands = ir.operands(node);
            match (ir[node].kind, operands) {
                (NodeKind::Assign, [target, _]) => this.set(&[*target], Access::Write),
                (NodeKind::Call(callee), _) => this.call(scope, callee, operands),
                (
                    NodeKind::DerivativeCall(..)
                    | NodeKind::IndirectCall
                    | NodeKind::Keyword(Keyword::GetAddress)
                    | NodeKind::Property(_)
                    | NodeKind::AsmInstruction(_)
                    | NodeKind::AsmFunction(_)
                    | NodeKind::IntrinsicAsm(_),
                    _,
                ) => this.set(operands, Access::Write),
                (NodeKind::Index, [base, _]) => this.set(&[*base], this.of(node)),
                (
                    NodeKind::Field(_)
                    | NodeKind::Swizzle(_)
                    | NodeKind::Convert { .. }
                    | NodeKind::Deref
                    | NodeKind::Aggregate
                    | NodeKind::Keyword(_),
                    _,
                ) => this.set(operands, this.of(node)),
                _ => {}
            }
        }
        for node in ir.ids() {
            match ir[node].kind {
                NodeKind::Declare(local) if !ir[local].modifiers.contains(Modifiers::STATIC) => {
                    this.only_values[local.0 as usize] = ir.operands(node).first().copied();
                }
                NodeKind::Local(local) if this.of(node) != Access::Read => this.only_values[local.0 as usize] = None,
                _ => {}
            }
        }
        this
    }

    pub(crate) fn of(&self, node: NodeId) -> Access {
        self.nodes[node.0 as usize]
    }

    /// The initialiser of a variable that nothing writes.
    pub(crate) fn only_value(&self, local: LocalId) -> Option<NodeId> {
        self.only_values[local.0 as usize]
    }

    fn set(&mut self, nodes: &[NodeId], access: Access) {
        for node in nodes {
            self.nodes[node.0 as usize] = access;
        }
    }

    fn call(&mut self, scope: Scope<'_>, callee: Callee, operands: &[NodeId]) {
        let def = callee.target.def;
        let receivers = usize::from(callee.style == CallStyle::Method).min(operands.len());
        let (receiver, arguments) = operands.split_at(receivers);
        self.set(receiver, Access::Write);

        let name = scope.item(def).name.name.as_str();
        let is_update =
            def.is_builtin() && matches!(name, "+=" | "-=" | "*=" | "/=" | "|=" | "&=" | "^=" | "++" | "--");
        let signature = scope.signature(def);
        for (position, &argument) in arguments.iter().enumerate() {
            if signature.params.get(position).is_none_or(|param| param.direction != Direction::In) {
                self.set(&[argument], if is_update { Access::Update } else { Access::Write });
            }
        }
    }
}
