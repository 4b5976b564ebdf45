//! The numbers in a value, each with a bit of its own.

use std::cell::RefCell;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use semantics::ir::{Ir, LocalId, LocalKind, NodeId, NodeKind};
use semantics::resource::StageArray;
use semantics::{Def, Known, Scope, Shape, Ty};
use smallvec::{SmallVec, smallvec};
use syntax::ast::{ItemKind, Scalar};

use crate::needs::interface::stage_array;

/// A struct that contains itself is looked into this far.
const DEEPEST_FIELD: u32 = 4;

/// What is wrong with each number of a value, on every path. Those past the 64th count as set.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Marks {
    pub(super) unset: u64,
    /// It is computed from one that is unset.
    pub(super) spoilt: u64,
}

fn bit(position: u32) -> u64 {
    1u64.checked_shl(position).unwrap_or(0)
}

impl Marks {
    pub(super) const SET: Marks = Marks { unset: 0, spoilt: 0 };

    pub(super) fn common(self, other: Marks) -> Marks {
        Marks { unset: self.unset & other.unset, spoilt: self.spoilt & other.spoilt }
    }

    /// The value that is made of these numbers.
    pub(super) fn pick(self, bits: &[u32]) -> Marks {
        (0..).zip(bits).fold(Marks::SET, |part, (to, &from)| part.copy(to, self, from))
    }

    /// With these numbers replaced by those of `part`.
    pub(super) fn put(self, bits: &[u32], part: Marks) -> Marks {
        (0..).zip(bits).fold(self, |whole, (from, &to)| whole.copy(to, part, from))
    }

    fn copy(self, to: u32, source: Marks, from: u32) -> Marks {
        let copy = |own: u64, other: u64| if other & bit(from) == 0 { own & !bit(to) } else { own | bit(to) };
        Marks { unset: copy(self.unset, source.unset), spoilt: copy(self.spoilt, source.spoilt) }
    }
}

/// The fields that lead to a number.
type Path = SmallVec<[Def; 2]>;

/// Positions among the numbers of a value.
type Bits = SmallVec<[u32; 16]>;

/// Scalars, vectors and the user's structs are taken apart. Any other type has no bits.
pub(super) struct Parts<'a> {
    scope: Scope<'a>,
    ir: &'a Ir,
    numbers: RefCell<FxHashMap<Ty, Rc<[Path]>>>,
}

impl<'a> Parts<'a> {
    pub(super) fn new(scope: Scope<'a>, ir: &'a Ir) -> Self {
        Parts { scope, ir, numbers: RefCell::default() }
    }

    /// In order.
    fn numbers(&self, ty: Ty) -> Rc<[Path]> {
        self.numbers.borrow_mut().entry(ty).or_insert_with(|| self.find_numbers(ty, 0).into()).clone()
    }

    fn find_numbers(&self, ty: Ty, depth: u32) -> Vec<Path> {
        match (ty.element_scalar(), ty.shape().1) {
            (Some(Scalar::Bool), _) | (Some(_), Shape::Matrix { .. }) => return Vec::new(),
            (Some(_), Shape::Scalar) => return vec![Path::new()],
            (Some(_), Shape::Vector(count)) => {
                return vec![Path::new(); count.as_int().unwrap_or(0).clamp(0, 4) as usize];
            }
            (None, _) => {}
        }
        let mut numbers = Vec::new();
        if depth < DEEPEST_FIELD && self.is_users_struct(ty) {
            for (field, ty) in self.scope.fields(ty) {
                for mut path in self.find_numbers(ty, depth + 1) {
                    path.insert(0, field.def);
                    numbers.push(path);
                }
            }
        }
        numbers
    }

    fn is_users_struct(&self, ty: Ty) -> bool {
        self.scope.kind_of(ty) == Some(ItemKind::Struct) && ty.as_named().is_some_and(|it| !it.def.is_builtin())
    }

    pub(super) fn count(&self, ty: Ty) -> u32 {
        self.numbers(ty).len() as u32
    }

    /// A variable that is declared with no value. A constructor or an initialiser may give a field one.
    pub(super) fn fresh(&self, ty: Ty) -> Marks {
        let scope = self.scope;
        let is_constructed =
            |ty: Ty| self.is_users_struct(ty) && (scope.declares_constructor(ty) || scope.starts_zeroed(ty));
        let is_given = |field: &Def| {
            scope.item(*field).value.is_some() || is_constructed(self.scope.type_of(self.scope.identity(*field)))
        };
        let mut marks = Marks::SET;
        if !is_constructed(ty) {
            let mut position = 0;
            // The numbers of a vector share their path.
            for run in self.numbers(ty).chunk_by(|one, other| one == other) {
                let end = position + run.len() as u32;
                if !run[0].iter().any(is_given) {
                    (position..end).for_each(|number| marks.unset |= bit(number));
                }
                position = end;
            }
        }
        marks
    }

    /// The first bit of the field that is `SV_Position`.
    pub(super) fn position(&self, ty: Ty) -> Option<u32> {
        let is_position =
            |field: &Def| self.scope.bindings(*field).system_value().is_some_and(|it| it == "sv_position");
        self.numbers(ty).iter().position(|path| path.last().is_some_and(is_position)).map(|first| first as u32)
    }

    /// The bits of its operand that a field, a swizzle or a constant index selects.
    pub(super) fn selected(&self, node: NodeId) -> Option<Bits> {
        let ir = self.ir;
        let whole = ir[*ir.operands(node).first()?].ty;
        match (ir[node].kind, ir.operands(node)) {
            (NodeKind::Field(field), _) => {
                let numbers = self.numbers(whole);
                let own = (0..).zip(numbers.iter()).filter(|(_, path)| path.first() == Some(&field.def));
                Some(own.map(|(bit, _)| bit).collect())
            }
            _ if !whole.is(Known::Vector) => None,
            (NodeKind::Swizzle(letters), _) => {
                letters.chars().map(|letter| Some("xyzw".find(letter).or("rgba".find(letter))? as u32)).collect()
            }
            (NodeKind::Index, &[_, index]) => Some(smallvec![self.scope.fold(ir, index)?.as_int()?.try_into().ok()?]),
            _ => None,
        }
    }

    pub(super) fn is_vertices(&self, local: LocalId) -> bool {
        let LocalKind::Param(function, index) = self.ir[local].kind else { return false };
        let written = self.scope.item(function).params.get(index as usize);
        written.is_some_and(|it| stage_array(&it.decorations, self.ir[local].ty) == Some(StageArray::Vertices))
    }

    /// The variable and its bits that an expression names. All the vertices of a mesh share theirs.
    pub(super) fn place(&self, node: NodeId) -> Option<(LocalId, Bits)> {
        let ir = self.ir;
        if let NodeKind::Local(local) = ir[node].kind {
            let ty = if self.is_vertices(local) { ir[local].ty.element() } else { ir[local].ty };
            return Some((local, (0..self.count(ty)).collect()));
        }
        let whole = *ir.operands(node).first()?;
        let (local, bits) = crate::requires::deeper(|| self.place(whole))?;
        if self.is_vertices(local) && ir[whole].kind == NodeKind::Local(local) || ir[whole].ty.is(Known::Ref) {
            return Some((local, bits));
        }
        Some((local, self.selected(node)?.into_iter().map(|it| bits.get(it as usize).copied()).collect::<Option<_>>()?))
    }

    /// What a place is an element of, or else the place itself.
    pub(super) fn container(&self, mut node: NodeId) -> NodeId {
        while let (false, &[whole, ..]) = (self.ir[node].ty.is_resource(), self.ir.operands(node)) {
            node = whole;
        }
        node
    }
}
