//! Which nodes of a body survive the removal of dead code, and the folding of constants.

mod analysis;
mod control;
mod folding;
mod propagation;
mod removable;

use rustc_hash::{FxBuildHasher, FxHashMap};
use semantics::ir::{Ir, LocalId, NodeId, NodeKind};
use semantics::{Db, Def, DefKey, Part, Scope, Ty};
use smallvec::SmallVec;

use self::analysis::Analysis;
pub(crate) use self::removable::{assigned_variable, is_removable};

#[derive(Clone, Copy)]
pub(crate) struct Liveness<'db> {
    ir: &'db Ir,
    found: &'db Found,
}

#[derive(PartialEq)]
struct Found {
    nodes: Vec<Life>,
    locals: Vec<Local>,
    /// For a read of a local, the constant that it is sure to see. For `+=` and its like, the one that it leaves.
    constants: FxHashMap<NodeId, Constant>,
}

impl Found {
    fn fold(&self, scope: Scope<'_>, ir: &Ir, node: NodeId) -> Option<Ty> {
        scope.fold_reads(ir, node, &|read| self.constants.get(&read)?.number.map(Ty::int))
    }

    fn set_constant(&mut self, node: NodeId, constant: Option<Constant>) {
        match constant {
            Some(constant) => self.constants.insert(node, constant),
            None => self.constants.remove(&node),
        };
    }
}

/// A local's declaration and the assignments to it, in order.
type Stores = SmallVec<[NodeId; 4]>;

#[derive(Clone, Copy, PartialEq, Eq)]
struct Constant {
    /// The expression that was stored, or the `+=` or its like that computed it.
    source: NodeId,
    /// For an integer, a `bool` or an enum.
    number: Option<i64>,
}

impl Constant {
    fn new(source: NodeId, number: Option<i64>, ty: Ty) -> Constant {
        // Folding is signed, so it would misread the upper half of a `uint64_t`.
        let is_unsigned = ty.as_scalar().is_some_and(|scalar| !scalar.is_signed());
        Constant { source, number: number.filter(|&number| number >= 0 || !is_unsigned) }
    }
}

#[derive(Clone, Copy, Default, PartialEq)]
struct Life {
    is_visited: bool,
    is_live: bool,
    is_constant: bool,
    /// The value of a condition that constants decide.
    truth: Option<bool>,
    /// It names the variable that its user changes.
    is_target: bool,
}

#[derive(Clone, Copy, Default, PartialEq)]
struct Local {
    is_read: bool,
    initialiser: Option<NodeId>,
    is_changed: bool,
    /// Something other than an assignment may change it, such as a call or a pointer.
    escapes: bool,
    /// It is changed, but only to constants, and each read is sure which one it sees.
    is_always_constant: bool,
}

impl Local {
    fn only_value(self) -> Option<NodeId> {
        if self.is_changed { None } else { self.initialiser }
    }
}

impl<'db> Liveness<'db> {
    pub(crate) fn of(db: &'db dyn Db, def: Def, part: Part) -> Self {
        static NOTHING: Found =
            Found { nodes: Vec::new(), locals: Vec::new(), constants: FxHashMap::with_hasher(FxBuildHasher) };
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

    /// The compiler keeps no variable for it.
    pub(crate) fn folds_away(&self, local: LocalId) -> bool {
        match self.only_value(local) {
            Some(value) => self.is_constant(value),
            None => self.found.locals[local.0 as usize].is_always_constant,
        }
    }

    /// As [`Scope::fold`], also through the variables that hold constants.
    pub(crate) fn fold(&self, scope: Scope<'_>, node: NodeId) -> Option<Ty> {
        self.found.fold(scope, self.ir, node)
    }

    /// The value that a node names, through the locals whose value is known.
    pub(crate) fn source(&self, mut node: NodeId) -> NodeId {
        loop {
            node = self.ir.written(node);
            match self.value_of(node) {
                Some(value) => node = value,
                None => return node,
            }
        }
    }

    /// What a read of a local gives, if that is its only value or a constant that it was last assigned.
    pub(crate) fn value_of(&self, read: NodeId) -> Option<NodeId> {
        let NodeKind::Local(local) = self.ir[read].kind else { return None };
        match self.only_value(local) {
            Some(value) => (value < read).then_some(value),
            None => {
                let source = self.found.constants.get(&read)?.source;
                // An update such as `i++` is no expression for what it leaves.
                let is_update = self.found.constants.contains_key(&source) && self.ir.callee(source).is_some();
                (!is_update).then_some(source)
            }
        }
    }

    /// What it is declared with, whether or not it changes later.
    pub(crate) fn first_value(&self, local: LocalId) -> Option<NodeId> {
        self.found.locals[local.0 as usize].initialiser
    }

    /// It names the variable that its user changes.
    pub(crate) fn is_target(&self, node: NodeId) -> bool {
        self.found.nodes[node.0 as usize].is_target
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
