//! What each value of a function, and the running of each of its blocks, depends on.

use std::collections::hash_map::Entry;

use rustc_hash::{FxBuildHasher, FxHashMap};
use semantics::cfg::{BlockId, Cfg};
use semantics::dataflow::solve;
use semantics::ir::NodeId;
use semantics::{Db, Def, DefRef, Scope, Ty};
use smallvec::SmallVec;
use syntax::Name;

use super::values::Values;
use super::{Collective, OriginKind, control};
use crate::needs::instance::Key;

/// A function as the compiler generates it.
// SAFETY: with `revisions = usize::MAX` salsa never frees a key, so none can outlive its slot.
#[salsa::interned(unsafe(no_lifetime), revisions = usize::MAX, debug)]
pub(super) struct Function {
    #[returns(copy)]
    pub(super) key: Key,
    /// For an entry point or an inlined function: each argument that is a known integer, by position.
    #[returns(ref)]
    pub(super) inlined: Option<Vec<Option<i64>>>,
    /// By position. The compiler generates a function anew for each combination.
    #[returns(ref)]
    pub(super) held: Vec<(usize, Held)>,
    /// It is this lambda of the body, whose receiver holds what it captures.
    #[returns(copy)]
    pub(super) lambda: Option<NodeId>,
}

/// What a value of an interface, or one that can be called, may turn out to be.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Held {
    Type(Ty),
    Lambda(Key, NodeId),
}

impl Function {
    pub(super) fn entry_point(db: &dyn Db, key: Key) -> Function {
        Function::new(db, key, Some(Vec::new()), Vec::new(), None)
    }

    pub(super) fn def(self, db: &dyn Db) -> Def {
        self.key(db).instance(db).target.def
    }
}

/// The position of the receiver among a call's arguments. The declared parameters follow, even if there is none.
pub(super) const RECEIVER: usize = 0;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct VertexId(u32);

/// Most have a few, which then need no allocation.
pub(super) type Vertices = SmallVec<[VertexId; 4]>;

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Vertex {
    pub(super) kind: Kind,
    pub(super) operands: Vertices,
    /// The first expression that gave it.
    pub(super) node: Option<NodeId>,
    /// The compiler can compute it, though we may not.
    pub(super) is_constant: bool,
}

/// Operands are listed in brackets.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Kind {
    Undefined,
    /// Also a `bool` or an enum's case.
    Integer(i64),
    /// By its bits.
    Float(u64),
    /// A constant of another type, or one that is set at link time.
    Constant(Option<DefRef>),
    /// A shader parameter.
    Uniform(Def),
    /// By position.
    Parameter(usize),
    /// [operands]: a value that is never uniform.
    Varying(OriginKind, NodeId),
    /// [operands], with the type of the result.
    Operator(Name, Ty),
    /// [value]
    Convert(Ty),
    /// [whole], and the index of an element.
    Part(Selector),
    /// [elements]: a vector, array or struct that the compiler can take apart again.
    Composite(Ty),
    /// [arguments]
    Builtin(DefRef),
    /// [arguments]
    Collective(Collective, DefRef),
    /// [operands]: some other value that depends on them all.
    Mixture(NodeId),
    /// [operands]: a value that we cannot follow, and so take to be uniform.
    Opaque(NodeId),
    /// [arguments]: a call of the user's function. Only its outputs are values.
    Call(Function),
    /// [call]
    Output(Output),
    /// [control, value], and for a store to a part also the place and the variable as it was.
    Stored,
    /// [what each predecessor leaves in this slot, with the control there]
    Phi(BlockId, usize),

    /// [what decides whether the block runs]
    Control(BlockId),
    /// [control, condition]
    Branch {
        construct: NodeId,
        condition: NodeId,
    },
    /// [control]: the end of a construct that this jump, and maybe others, can leave.
    Exit {
        construct: NodeId,
        jump: NodeId,
    },
    /// [control at each jump]: those to one target.
    Jumps,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Selector {
    Field(Def),
    Swizzle(Name),
    Element(VertexId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Output {
    Result,
    /// What is left in the argument at this position.
    Argument(usize),
}

/// A call of the user's function, or a collective one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct CallSite {
    pub(super) node: NodeId,
    pub(super) vertex: VertexId,
    pub(super) control: VertexId,
    /// The same call, with the same arguments, precedes it on every path.
    pub(super) is_repeated: bool,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Graph {
    pub(super) vertices: Vec<Vertex>,
    /// By vertex. Only the users that matter to a call, an output, an effect or a branch.
    pub(super) users: Vec<Vertices>,
    pub(super) calls: Vec<CallSite>,
    pub(super) outputs: Vec<(Output, VertexId)>,
    /// What is written outside the function, and the control there.
    pub(super) effects: Vec<VertexId>,
    /// The `Branch` vertices.
    pub(super) branches: Vec<VertexId>,
}

#[salsa::tracked(returns(ref))]
pub(super) fn graph(db: &dyn Db, function: Function) -> Graph {
    let def = function.def(db);
    let ir = def.body_ir(db);
    let cfg = match function.lambda(db) {
        Some(lambda) => {
            let mut own = ir.clone();
            own.root = ir.operands(lambda).first().copied();
            Cfg::new(Scope::of(db, def), &own)
        }
        None => Cfg::new(Scope::of(db, def), ir),
    };
    if cfg.omits_deferred || def.body(db).is_none_or(|body| body.has_errors) {
        return Graph::default();
    }
    let mut values = Values::new(db, function, &cfg);
    let solution = solve(&cfg, &mut values);
    control::complete(&cfg, &solution, values)
}

impl Kind {
    pub(super) fn is_control(self) -> bool {
        matches!(self, Kind::Control(_) | Kind::Branch { .. } | Kind::Exit { .. } | Kind::Jumps)
    }
}

impl VertexId {
    /// Every graph starts with it.
    pub(super) const UNDEFINED: VertexId = VertexId(0);

    pub(super) fn index(self) -> usize {
        self.0 as usize
    }
}

impl Graph {
    pub(super) fn find(&self, kind: Kind) -> Option<VertexId> {
        self.all().find(|(_, vertex)| vertex.kind == kind).map(|(id, _)| id)
    }

    pub(super) fn all(&self) -> impl Iterator<Item = (VertexId, &Vertex)> {
        (0..).map(VertexId).zip(&self.vertices)
    }
}

impl std::ops::Index<VertexId> for Graph {
    type Output = Vertex;

    fn index(&self, id: VertexId) -> &Vertex {
        &self.vertices[id.index()]
    }
}

/// Gives equal computations one vertex.
pub(super) struct Arena {
    pub(super) vertices: Vec<Vertex>,
    known: FxHashMap<(Kind, Vertices), VertexId>,
    /// The expression that is being evaluated.
    pub(super) node: Option<NodeId>,
}

impl Arena {
    /// A body has about as many vertices as nodes.
    pub(super) fn with_capacity(vertices: usize) -> Arena {
        let known = FxHashMap::with_capacity_and_hasher(vertices, FxBuildHasher);
        let mut arena = Arena { vertices: Vec::with_capacity(vertices), known, node: None };
        arena.add(Kind::Undefined, &[]);
        arena
    }

    pub(super) fn add(&mut self, kind: Kind, operands: &[VertexId]) -> VertexId {
        let entry = match self.known.entry((kind, Vertices::from_slice(operands))) {
            Entry::Occupied(entry) => return *entry.get(),
            Entry::Vacant(entry) => entry,
        };
        let is_constant = match kind {
            Kind::Integer(_) | Kind::Float(_) | Kind::Constant(_) => true,
            Kind::Operator(..) | Kind::Convert(_) | Kind::Part(_) | Kind::Composite(_) => {
                operands.iter().all(|operand| self.vertices[operand.index()].is_constant)
            }
            _ => false,
        };
        self.vertices.push(Vertex { kind, operands: Vertices::from_slice(operands), node: self.node, is_constant });
        *entry.insert(VertexId(self.vertices.len() as u32 - 1))
    }

    pub(super) fn integer(&self, id: VertexId) -> Option<i64> {
        match self[id].kind {
            Kind::Integer(value) => Some(value),
            _ => None,
        }
    }
}

impl std::ops::Index<VertexId> for Arena {
    type Output = Vertex;

    fn index(&self, id: VertexId) -> &Vertex {
        &self.vertices[id.index()]
    }
}
