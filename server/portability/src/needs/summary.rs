//! From a declaration's IR to its steps. Nothing here depends on the target or on generic arguments.

mod assembly;
mod atomics;
mod bit_fields;
mod bounds;
mod checked;
mod choice;
mod constants;
mod control;
mod copies;
mod counters;
mod declaration;
mod expression;
mod forms;
mod indexing;
mod inlining;
mod memory;
mod packing;
mod padded_arrays;
mod pointers;
mod specialised;
mod static_constants;
mod temporaries;
mod texels;
mod unrolling;
mod variables;
mod vectors;

use std::cell::OnceCell;

use rustc_hash::FxHashSet;
use semantics::ir::{CallStyle, Callee, Ir, NodeId};
use semantics::{Db, Def, DefKey, Direction, Part, Scope, Ty};
use smallvec::SmallVec;
use syntax::ast::ItemKind;

pub(crate) use self::choice::{choices_of_entry_point, choices_of_function};
pub(crate) use self::declaration::{integer_argument, is_inlined};
use super::liveness::Liveness;
use super::step::{Access, Effect, Place, Step};
use super::{index, primitive};

pub(crate) fn summary(db: &dyn Db, def: Def) -> &[Step] {
    index::recorded(def).unwrap_or_else(|| summarise(db, DefKey::new(db, def)))
}

semantics::query!(fn summarise(DefKey) -> Vec<Step> = build_steps);

fn build_steps(db: &dyn Db, key: DefKey) -> Vec<Step> {
    let def = key.def(db);
    let scope = Scope::of(db, def);
    if def.is_builtin()
        && let Some(steps) = primitive::steps(scope, def)
    {
        return steps;
    }
    let mut builder = Builder::new(scope, def);
    builder.declaration();
    if let Some(root) = builder.ir.root {
        builder.statement(root);
        builder.missing_return();
        builder.packed_values();
    }
    syntax::compact(&mut builder.block.steps);
    builder.block.steps
}

/// A variable that was last named before so many others is noted again, which costs only time.
const RECENT_VARIABLES: usize = 8;

struct Builder<'db> {
    scope: Scope<'db>,
    def: Def,
    part: Part,
    ir: &'db Ir,
    liveness: Liveness<'db>,
    block: Block,
    /// Inside a case that only SPIR-V takes.
    is_for_spirv: bool,
    /// Those that need no noting.
    known_types: FxHashSet<Ty>,
    /// Those of the variables that were found to stay whole.
    kept_types: SmallVec<[Ty; 2]>,
    /// By node: the one that it is an operand of.
    users: OnceCell<Vec<Option<NodeId>>>,
}

#[derive(Default)]
struct Block {
    steps: Vec<Step>,
    /// A type is noted where it first appears.
    types: FxHashSet<Ty>,
    /// So is a variable of the user's that runs no code. These are the latest.
    variables: SmallVec<[Def; RECENT_VARIABLES]>,
}

impl<'db> Builder<'db> {
    fn new(scope: Scope<'db>, def: Def) -> Self {
        let part = if scope.kind(def) == ItemKind::Variable { Part::Header } else { Part::Body };
        let liveness = Liveness::of(scope.db, def, part);
        Builder {
            scope,
            def,
            part,
            ir: liveness.ir(),
            liveness,
            block: Block::default(),
            is_for_spirv: false,
            known_types: FxHashSet::default(),
            kept_types: SmallVec::new(),
            users: OnceCell::new(),
        }
    }

    /// The nodes around one, from the inside out.
    fn ancestors(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        let users = self.users.get_or_init(|| {
            let mut users = vec![None; self.ir.nodes.len()];
            for user in self.ir.ids() {
                self.ir.operands(user).iter().for_each(|operand| users[operand.0 as usize] = Some(user));
            }
            users
        });
        std::iter::successors(users[node.0 as usize], |inner| users[inner.0 as usize])
    }

    /// As far as its attributes show.
    fn is_entry_point(&self) -> bool {
        let decorations = &self.scope.item(self.def).decorations;
        ["shader", "numthreads"].iter().any(|name| decorations.attribute(name).is_some())
    }

    fn place(&self, node: NodeId) -> Place {
        Place { site: self.ir[node].site(self.def, self.part), node: Some(node) }
    }

    fn push_at(&mut self, place: Place, step: Step) {
        if !self.def.is_builtin() {
            self.block.steps.push(Step::At(place));
        }
        self.block.steps.push(step);
    }

    fn push(&mut self, node: NodeId, step: Step) {
        self.push_at(self.place(node), step);
    }

    fn effect(&mut self, node: NodeId, effect: Effect) {
        self.push(node, Step::Has(effect));
    }

    /// The steps that `fill` adds, apart from those so far.
    fn nested(&mut self, fill: impl FnOnce(&mut Self)) -> Vec<Step> {
        let outer = std::mem::take(&mut self.block);
        crate::requires::deeper(|| fill(self));
        std::mem::replace(&mut self.block, outer).steps
    }
}

/// How a call uses each of its operands. It never ends.
pub(crate) fn accesses(scope: Scope<'_>, callee: Callee) -> impl Iterator<Item = Access> {
    let has = |name| scope.item(callee.target.def).decorations.attribute(name).is_some();
    let receiver = match callee.style {
        CallStyle::Free | CallStyle::Static => None,
        CallStyle::Method if has("__ref") => Some(Access::Ref),
        CallStyle::Method if has("mutating") => Some(Access::Update),
        CallStyle::Method => Some(Access::Get),
    };
    let signature = scope.signature(callee.target.def);
    let params = (0..signature.params.len()).map(move |index| match signature.params[index].direction {
        Direction::In | Direction::ConstRef => Access::Get,
        Direction::Out => Access::Set,
        Direction::InOut => Access::Update,
        Direction::Ref => Access::Ref,
    });
    receiver.into_iter().chain(params).chain(std::iter::repeat(Access::Get))
}
