//! The numbers in a value, each with a bit of its own.

use std::cell::RefCell;
use std::ops::Range;
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use semantics::ir::{Ir, LocalId, LocalKind, NodeId, NodeKind};
use semantics::resource::StageArray;
use semantics::{Def, DefRef, Known, Scope, Shape, Ty};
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

/// Positions among the numbers of a value.
type Bits = SmallVec<[u32; 16]>;

/// Scalars, vectors and the user's structs are taken apart. Any other type has no bits.
pub(super) struct Parts<'a> {
    scope: Scope<'a>,
    ir: &'a Ir,
    /// Of structs, by their depth.
    fields: RefCell<FxHashMap<(Ty, u32), Fields>>,
}

/// The fields that are looked into, each with its type and its bits.
type Fields = Rc<[(Def, Ty, Range<u32>)]>;

impl<'a> Parts<'a> {
    pub(super) fn new(scope: Scope<'a>, ir: &'a Ir) -> Self {
        Parts { scope, ir, fields: RefCell::default() }
    }

    pub(super) fn count(&self, ty: Ty) -> u32 {
        self.count_at(ty, 0)
    }

    /// For a value that lies so many fields deep.
    fn count_at(&self, ty: Ty, depth: u32) -> u32 {
        match (ty.element_scalar(), ty.shape().1) {
            (Some(Scalar::Bool), _) | (Some(_), Shape::Matrix { .. }) => 0,
            (Some(_), Shape::Scalar) => 1,
            (Some(_), Shape::Vector(count)) => count.as_int().unwrap_or(0).clamp(0, 4) as u32,
            (None, _) => self.fields_at(ty, depth).last().map_or(0, |(.., bits)| bits.end),
        }
    }

    fn fields_at(&self, ty: Ty, depth: u32) -> Fields {
        if let Some(known) = self.fields.borrow().get(&(ty, depth)) {
            return known.clone();
        }
        let is_open = depth < DEEPEST_FIELD && self.is_users_struct(ty);
        let (declared, mut end) = (if is_open { self.scope.fields(ty) } else { Arc::default() }, 0u32);
        let with_bits = |&(field, ty): &(DefRef, Ty)| {
            let start = end;
            end = end.saturating_add(self.count_at(ty, depth + 1));
            (field.def, ty, start..end)
        };
        let fields: Fields = declared.iter().map(with_bits).collect();
        self.fields.borrow_mut().insert((ty, depth), fields.clone());
        fields
    }

    fn is_users_struct(&self, ty: Ty) -> bool {
        ty.as_named().is_some_and(|it| !it.def.is_builtin()) && self.scope.kind_of(ty) == Some(ItemKind::Struct)
    }

    /// A variable that is declared with no value.
    pub(super) fn fresh(&self, ty: Ty) -> Marks {
        Marks { unset: self.unset_at(ty, 0), spoilt: 0 }
    }

    /// A constructor or an initialiser may give a field a value.
    fn unset_at(&self, ty: Ty, depth: u32) -> u64 {
        let scope = self.scope;
        if !self.is_users_struct(ty) {
            return bit(self.count_at(ty, depth)) - 1;
        }
        if scope.declares_constructor(ty) || scope.starts_zeroed(ty) {
            return 0;
        }
        let mut unset = 0;
        for &(field, ty, ref bits) in self.fields_at(ty, depth).iter().take_while(|(.., bits)| bits.start < u64::BITS) {
            if !bits.is_empty() && scope.item(field).value.is_none() {
                unset |= self.unset_at(ty, depth + 1) << bits.start;
            }
        }
        unset
    }

    /// The first bit of the field that is `SV_Position`.
    pub(super) fn position(&self, ty: Ty) -> Option<u32> {
        self.position_at(ty, 0)
    }

    fn position_at(&self, ty: Ty, depth: u32) -> Option<u32> {
        self.fields_at(ty, depth).iter().filter(|(.., bits)| !bits.is_empty()).find_map(|&(field, ty, ref bits)| {
            if self.is_users_struct(ty) {
                return Some(bits.start.saturating_add(self.position_at(ty, depth + 1)?));
            }
            (self.scope.bindings(field).system_value()? == "sv_position").then_some(bits.start)
        })
    }

    /// The bits of its operand that a field, a swizzle or a constant index selects.
    pub(super) fn selected(&self, node: NodeId) -> Option<Bits> {
        let ir = self.ir;
        let whole = ir[*ir.operands(node).first()?].ty;
        match (ir[node].kind, ir.operands(node)) {
            (NodeKind::Field(field), _) => {
                let fields = self.fields_at(whole, 0);
                let own = fields.iter().find(|(def, ..)| *def == field.def);
                Some(own.map_or(0..0, |(.., bits)| bits.clone()).collect())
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
