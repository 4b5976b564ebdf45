//! Which nodes of a body survive the removal of dead code, and the folding of constants.

mod analysis;
mod control;
mod removable;

use semantics::ir::{Ir, LocalId, NodeId, NodeKind};
use semantics::{Db, Def, DefKey, Part};

use self::analysis::Analysis;

#[derive(Clone, Copy)]
pub(crate) struct Liveness<'db> {
    ir: &'db Ir,
    found: &'db Found,
}

#[derive(PartialEq)]
struct Found {
    nodes: Vec<Life>,
    locals: Vec<Local>,
}

#[derive(Clone, Copy, Default, PartialEq)]
struct Life {
    is_visited: bool,
    is_live: bool,
    is_constant: bool,
}

#[derive(Clone, Copy, Default, PartialEq)]
struct Local {
    is_read: bool,
    initialiser: Option<NodeId>,
    is_changed: bool,
}

impl Local {
    fn only_value(self) -> Option<NodeId> {
        if self.is_changed { None } else { self.initialiser }
    }
}

impl<'db> Liveness<'db> {
    pub(crate) fn of(db: &'db dyn Db, def: Def, part: Part) -> Self {
        static NOTHING: Found = Found { nodes: Vec::new(), locals: Vec::new() };
        let ir = def.ir(db, part);
        let found = match part {
            _ if ir.nodes.is_empty() && ir.locals.is_empty() => &NOTHING,
            Part::Header => of_header(db, DefKey::new(db, def)),
            Part::Body => of_body(db, DefKey::new(db, def)),
        };
        Liveness { ir, found }
    }

    pub(crate) fn ir(&self) -> &'db Ir {
        self.ir
    }

    pub(crate) fn is_live(&self, node: NodeId) -> bool {
        self.found.nodes[node.0 as usize].is_live
    }

    pub(crate) fn is_constant(&self, node: NodeId) -> bool {
        self.found.nodes[node.0 as usize].is_constant
    }

    pub(crate) fn is_read(&self, local: LocalId) -> bool {
        self.found.locals[local.0 as usize].is_read
    }

    /// It is assigned, or given to a parameter that is written. An assignment that replaces its first value unread
    /// does not count.
    pub(crate) fn is_changed(&self, local: LocalId) -> bool {
        self.found.locals[local.0 as usize].is_changed
    }

    /// The value that a node names, through the locals that are given one value only.
    pub(crate) fn source(&self, mut node: NodeId) -> NodeId {
        loop {
            node = self.ir.written(node);
            let NodeKind::Local(local) = self.ir[node].kind else { return node };
            match self.only_value(local).filter(|value| *value < node) {
                Some(value) => node = value,
                None => return node,
            }
        }
    }

    pub(crate) fn only_value(&self, local: LocalId) -> Option<NodeId> {
        self.found.locals[local.0 as usize].only_value()
    }
}

semantics::query!(fn of_header(DefKey) -> Found = analyse_header);

fn analyse_header(db: &dyn Db, key: DefKey) -> Found {
    Analysis::run(db, key.def(db), key.def(db).header_ir(db))
}

semantics::query!(fn of_body(DefKey) -> Found = analyse_body);

fn analyse_body(db: &dyn Db, key: DefKey) -> Found {
    Analysis::run(db, key.def(db), key.def(db).body_ir(db))
}

/// The value that a node is a field, element or swizzle of.
pub(crate) fn root(ir: &Ir, mut node: NodeId) -> NodeId {
    while let (NodeKind::Field(_) | NodeKind::Index | NodeKind::Swizzle(_), [base, ..]) =
        (ir[node].kind, ir.operands(node))
    {
        node = *base;
    }
    node
}

/// The position that a swizzle's letter names.
pub(crate) fn component(letter: char) -> Option<usize> {
    "xyzw".find(letter).or_else(|| "rgba".find(letter))
}
