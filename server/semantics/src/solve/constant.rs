//! Folding integer constants, as far as generic parameters allow.

use std::hash::{DefaultHasher, Hash, Hasher};

use syntax::ast::{ExprKind, ItemKind, Keyword, Literal, Modifiers, Scalar};
use syntax::{Name, name};

use super::subst::elements;
use crate::def::{Def, DefRef};
use crate::ir::{CallStyle, Ir, NodeId, NodeKind};
use crate::known::Known;
use crate::lower;
use crate::memo::with_stack;
use crate::scope::Scope;
use crate::ty::{List, Shape, Ty, TyKind};

/// Longer constant arrays are tables of data, not sources of generic arguments.
const MAX_FOLDED_ELEMENTS: usize = 256;

/// The value as a variable of that type would hold it.
fn wrap(value: i64, scalar: Scalar) -> i64 {
    let unused = 64 - scalar.bits().max(1);
    match scalar {
        Scalar::Bool => i64::from(value != 0),
        _ if scalar.is_signed() => value << unused >> unused,
        _ if scalar.is_integer() => ((value as u64) << unused >> unused) as i64,
        _ => value,
    }
}

/// An operator applied to integers, with a result of that type.
pub fn fold_integers(operator: &str, operands: &[i64], result: Scalar) -> Option<i64> {
    let value = match *operands {
        [value] => unary(operator, value)?,
        [left, right] => binary(operator, left, right)?,
        _ => return None,
    };
    Some(wrap(value, result))
}

pub(crate) fn unary(operator: &str, value: i64) -> Option<i64> {
    Some(match operator {
        "+" => value,
        "-" => value.wrapping_neg(),
        "~" => !value,
        "!" => i64::from(value == 0),
        _ => return None,
    })
}

pub(crate) fn binary(operator: &str, left: i64, right: i64) -> Option<i64> {
    Some(match operator {
        "+" => left.wrapping_add(right),
        "-" => left.wrapping_sub(right),
        "*" => left.wrapping_mul(right),
        "/" => left.checked_div(right)?,
        "%" => left.checked_rem(right)?,
        "<<" => left.wrapping_shl(right as u32),
        ">>" => left.wrapping_shr(right as u32),
        "&" => left & right,
        "|" => left | right,
        "^" => left ^ right,
        "&&" => i64::from(left != 0 && right != 0),
        "||" => i64::from(left != 0 || right != 0),
        "==" => i64::from(left == right),
        "!=" => i64::from(left != right),
        "<" => i64::from(left < right),
        "<=" => i64::from(left <= right),
        ">" => i64::from(left > right),
        ">=" => i64::from(left >= right),
        "min" => left.min(right),
        "max" => left.max(right),
        _ => return None,
    })
}

/// An operator applied to values, folded if they are known.
pub(super) fn operation(operator: Name, operands: &[Ty]) -> Ty {
    if operands.iter().any(|operand| operand.is_error()) {
        return Ty::error();
    }
    let folded = match *operands {
        _ if operator == "{}" => None,
        [value] => value.as_int().and_then(|value| unary(&operator, value)).map(Ty::int),
        [left, right] => match (left.as_int(), operator.as_str(), right.as_int()) {
            (Some(left), _, Some(right)) => binary(&operator, left, right).map(Ty::int),
            (_, "+" | "-", Some(0)) | (_, "*" | "/", Some(1)) => Some(left),
            (Some(0), "+", _) | (Some(1), "*", _) => Some(right),
            _ => None,
        },
        [condition, then, otherwise] => {
            condition.as_int().map(|condition| if condition != 0 { then } else { otherwise })
        }
        _ => None,
    };
    folded.unwrap_or_else(|| Ty::new(TyKind::Operation(operator, List::new(operands))))
}

/// Whether two polynomials are equal for all values of their unknowns, as `N - N + 1` and `1` are. Two arbitrary
/// points decide that.
pub(super) fn always_equal(left: Ty, right: Ty) -> bool {
    fn at(term: Ty, unknowns: &mut Vec<Ty>, point: u64) -> Option<i64> {
        match (*term.kind(), term.kind().children().count()) {
            (TyKind::Int(value), _) => Some(value),
            (TyKind::Operation(operator, sides), 2) if matches!(operator.as_str(), "+" | "-" | "*") => {
                binary(&operator, at(sides[0], unknowns, point)?, at(sides[1], unknowns, point)?)
            }
            (TyKind::Operation(operator, sides), 1) if operator == "-" => {
                unary(&operator, at(sides[0], unknowns, point)?)
            }
            _ => {
                if !unknowns.contains(&term) {
                    unknowns.push(term);
                }
                // No polynomial may relate the coordinates, as one does powers or multiples of a number.
                let mut hasher = DefaultHasher::new();
                (point, unknowns.iter().position(|known| *known == term)?).hash(&mut hasher);
                Some(hasher.finish() as i64)
            }
        }
    }
    let mut unknowns = Vec::new();
    (0..2).all(|point| at(left, &mut unknowns, point) == at(right, &mut unknowns, point))
}

/// It is made of generic parameters and numbers by `+`, `-` and `*` alone.
pub(super) fn is_polynomial(value: Ty) -> bool {
    value.walk().all(|part| match part.kind() {
        TyKind::Operation(operator, _) => matches!(operator.as_str(), "+" | "-" | "*"),
        TyKind::Param(param) => !param.is_pack,
        kind => matches!(kind, TyKind::Int(_)),
    })
}

/// Whether it could not be folded because a divisor in it is zero.
pub(crate) fn divides_by_zero(value: Ty) -> bool {
    value.walk().any(|part| match *part.kind() {
        TyKind::Operation(operator, operands) if operator == "/" || operator == "%" => {
            matches!(*operands, [dividend, divisor] if dividend.as_int().is_some() && divisor.as_int() == Some(0))
        }
        _ => false,
    })
}

/// When a constant gets its value.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Moment {
    Declaration,
    /// With the arguments of a generic.
    Instantiation,
    Linking,
    /// It is a specialisation constant.
    PipelineCreation,
}

impl Moment {
    /// Why a constant of this moment cannot stand where one is needed by `latest`.
    pub(crate) fn too_late_for(self, latest: Moment) -> Option<&'static str> {
        match self {
            _ if self <= latest => None,
            Moment::PipelineCreation => Some("a specialisation constant gets its value too late to be used here"),
            Moment::Linking => Some("an `extern` constant gets its value too late to be used here"),
            _ => Some("this cannot depend on a generic parameter"),
        }
    }
}

impl Scope<'_> {
    pub(crate) fn moment_of(self, value: Ty) -> Moment {
        match *value.kind() {
            TyKind::Param(_) => Moment::Instantiation,
            TyKind::Constant(constant) if self.is_extern(constant.def) => Moment::Linking,
            TyKind::Constant(_) => Moment::PipelineCreation,
            TyKind::Operation(_, operands) => {
                operands.iter().map(|operand| self.moment_of(*operand)).max().unwrap_or(Moment::Declaration)
            }
            _ => Moment::Declaration,
        }
    }
    /// The value of a constant or enum case: an `Int`, or a form that stands for one.
    pub fn value_of(self, target: DefRef) -> Option<Ty> {
        let DefRef { def, args } = target;
        let item = self.item(def);
        let modifiers = item.decorations.modifiers;
        if item.kind == ItemKind::Variable && self.is_requirement(def) {
            return Some(self.reduce_associated(target));
        }
        let is_constant = modifiers.intersects(Modifiers::CONSTANT | Modifiers::LET);
        if item.kind != ItemKind::EnumCase && !(item.kind == ItemKind::Variable && is_constant) {
            return None;
        }
        if modifiers.contains(Modifiers::EXTERN) || self.bindings(def).specialization_constant().is_some() {
            return Some(Ty::new(TyKind::Constant(target)));
        }
        let value = self.rare_facts(def).value.get_or(Some(Ty::error()), || match item.value {
            Some(_) => lower::constant_value(self.inside(def)),
            None if item.kind == ItemKind::EnumCase => self.implicit_case_value(def),
            None => None,
        });
        Some(self.subst(value?, &args))
    }

    fn implicit_case_value(self, case: Def) -> Option<Ty> {
        let parent = self.parent(case)?;
        let is_flags = self.item(parent).decorations.attribute("Flags").is_some();
        let previous = Def { index: case.index - 1, ..case };
        if previous == parent {
            return Some(Ty::int(i64::from(is_flags)));
        }
        let previous = self.value_of(self.identity(previous))?;
        Some(match previous.as_int() {
            Some(0) if is_flags => Ty::int(1),
            _ => operation(if is_flags { name!("<<") } else { name!("+") }, &[previous, Ty::int(1)]),
        })
    }

    /// The value of an integer, `bool` or enum expression, if it is a constant.
    pub fn fold(self, ir: &Ir, id: NodeId) -> Option<Ty> {
        self.fold_reads(ir, id, &|_| None)
    }

    /// As [`Scope::fold`], where `held` may know what a read of a local variable gives.
    pub fn fold_reads(self, ir: &Ir, id: NodeId, held: &dyn Fn(NodeId) -> Option<Ty>) -> Option<Ty> {
        let node = ir[id];
        let operands = ir.operands(id);
        let folded = |id: &NodeId| with_stack(|| self.fold_reads(ir, *id, held));
        let apply =
            |operator: Name| Some(operation(operator, &operands.iter().map(folded).collect::<Option<Vec<_>>>()?));
        let scalar = self.enum_tag(node.ty).unwrap_or(node.ty).as_scalar();
        if scalar.is_some_and(Scalar::is_float) || node.ty.shape().1 != Shape::Scalar {
            return None;
        }
        let value = match node.kind {
            _ if node.ty.is_error() => node.ty,
            NodeKind::Literal(Literal::Int(value, _)) => Ty::int(value as i64),
            NodeKind::Literal(Literal::Bool(value)) => Ty::int(i64::from(value)),
            NodeKind::GenericValue(value) => value,
            NodeKind::Local(local) => ir[local].value.or_else(|| held(id))?,
            NodeKind::Variable(target) | NodeKind::Field(target) => self.value_of(target)?,
            NodeKind::Operator(operator) if operator == "," => folded(operands.last()?)?,
            NodeKind::Operator(operator) => apply(operator)?,
            NodeKind::Select => apply(name!("?:"))?,
            NodeKind::Convert { .. } => match ir[operands[0]].kind {
                NodeKind::Literal(Literal::Float(value, _)) if scalar == Some(Scalar::Bool) => {
                    Ty::int(i64::from(value != 0.0))
                }
                NodeKind::Literal(Literal::Float(value, _)) => Ty::int(value as i64),
                _ => folded(&operands[0])?,
            },
            NodeKind::Aggregate if scalar.is_some() => operands.first().map_or(Some(Ty::int(0)), folded)?,
            NodeKind::Aggregate if node.ty.as_array().is_some() && operands.len() <= MAX_FOLDED_ELEMENTS => {
                apply(name!("{}"))?
            }
            NodeKind::Index => match (*folded(&operands[0])?.kind(), folded(&operands[1])?.as_int()) {
                (TyKind::Operation(operator, elements), Some(index)) if operator == "{}" => {
                    *elements.get(usize::try_from(index).ok()?)?
                }
                _ => return None,
            },
            NodeKind::Measure(keyword, ty) => self.query(keyword, &[ty]),
            NodeKind::Keyword(Keyword::Each) => Ty::each(folded(&operands[0])?),
            NodeKind::Keyword(Keyword::Expand) => self.expand(folded(&operands[0])?, &[]),
            NodeKind::Keyword(Keyword::FloatAsInt) => match ir[ir.written(*operands.first()?)].kind {
                NodeKind::Literal(Literal::Float(value, Scalar::Double)) => Ty::int(value.to_bits() as i64),
                NodeKind::Literal(Literal::Float(value, Scalar::Float)) => Ty::int((value as f32).to_bits().into()),
                _ => Ty::error(),
            },
            NodeKind::Call(callee) if callee.target.def.is_builtin() => {
                let item = self.item(callee.target.def);
                match (item.name.name.as_str(), operands) {
                    ("getCount", [array]) if callee.style == CallStyle::Method => ir[*array].ty.as_array()?.1,
                    ("__init", [value]) if scalar.is_some() => folded(value)?,
                    (name, [_, ..]) if unary(name, 1).or(binary(name, 1, 1)).is_some() || name == "?:" => {
                        apply(item.name.name)?
                    }
                    _ => return None,
                }
            }
            _ => return None,
        };
        Some(match (value.as_int(), scalar) {
            (Some(value), Some(scalar)) => Ty::int(wrap(value, scalar)),
            _ => value,
        })
    }

    /// As [`Scope::fold`], where the compiler needs the value at once: in a type, a label or an attribute. Of floats,
    /// it takes only a literal there.
    pub(crate) fn fold_at_once(self, ir: &Ir, node: NodeId) -> Option<Ty> {
        match ir[node].kind {
            NodeKind::Literal(Literal::Float(value, _)) => Some(Ty::int(value as i64)),
            _ => self.fold(ir, node).filter(|_| !self.calls_what_folds_late(ir, node)),
        }
    }

    /// The compiler folds `min`, `max` and an array's `getCount` only in generated code.
    fn calls_what_folds_late(self, ir: &Ir, node: NodeId) -> bool {
        let is_extreme = |name: Name| name == "min" || name == "max";
        let names_one = |def: Def| {
            let code = &self.item(def).code;
            code.exprs.iter().any(|expr| match expr.kind {
                ExprKind::Call { callee, .. } => matches!(code[callee].kind, ExprKind::Name(name) if is_extreme(name)),
                _ => false,
            })
        };
        !matches!(ir[node].kind, NodeKind::Literal(_))
            && ir.descendants(node).any(|part| match ir[part].kind {
                NodeKind::Call(callee) => {
                    let name = self.name(callee.target.def);
                    callee.target.def.is_builtin() && (is_extreme(name) || name == "getCount")
                }
                NodeKind::Variable(constant) => {
                    names_one(constant.def) && self.value_of(constant).is_some_and(|value| value.as_int().is_some())
                }
                _ => false,
            })
    }

    /// A keyword applied to types or packs, reduced if they are known.
    pub(crate) fn query(self, keyword: Keyword, operands: &[Ty]) -> Ty {
        if operands.is_empty() || operands.iter().any(|operand| operand.is_error()) {
            return Ty::error();
        }
        self.reduce_query(keyword, operands).unwrap_or_else(|| Ty::new(TyKind::Query(keyword, List::new(operands))))
    }

    fn reduce_query(self, keyword: Keyword, operands: &[Ty]) -> Option<Ty> {
        let known = |pack: Ty| match pack.args_of(Known::Tuple).map_or(pack, |args| args[0]).kind() {
            TyKind::Pack(parts) if !parts.iter().any(|part| part.is_pack()) => Some(parts.as_slice()),
            _ => None,
        };
        let position = |value: Ty| usize::try_from(value.as_int()?).ok();
        let like_first = |parts: &[Ty]| match operands[0].is(Known::Tuple) {
            true => Known::Tuple.of(&[Ty::pack(parts)]),
            false => Ty::pack(parts),
        };
        let edited = |pack: Ty, edit: &dyn Fn(&mut Vec<Ty>) -> Option<()>| {
            let mut parts = known(pack)?.to_vec();
            edit(&mut parts).map(|()| Ty::pack(&parts))
        };
        // It stays as it is, and is reported where it is used.
        if super::shape_fault(keyword, operands).is_some() {
            return None;
        }
        match (keyword, operands) {
            (Keyword::CountOf, &[ty]) => match (ty.as_array(), ty.shape().1, *ty.kind()) {
                (Some((_, count)), ..) | (_, Shape::Vector(count), _) => Some(count),
                (.., TyKind::Expand(pattern)) => pattern.walk().find_map(|part| match *part.kind() {
                    TyKind::Each(pack) => Some(self.query(keyword, &[pack])),
                    _ => None,
                }),
                _ => known(ty).map(|parts| Ty::int(parts.len() as i64)),
            },
            (Keyword::SizeOf, &[ty]) => self.natural_layout(ty).map(|(size, _)| Ty::int(size)),
            (Keyword::AlignOf, &[ty]) => self.natural_layout(ty).map(|(_, alignment)| Ty::int(alignment)),
            (Keyword::First, &[pack]) => known(pack)?.first().copied(),
            (Keyword::Last, &[pack]) => known(pack)?.last().copied(),
            (Keyword::TrimFirst, &[pack]) => Some(like_first(known(pack)?.get(1..).unwrap_or_default())),
            (Keyword::TrimLast, &[pack]) => Some(like_first(known(pack)?.split_last().map_or(&[], |split| split.1))),
            (Keyword::PackBranch, &[pack, empty, other]) => match elements(&pack) {
                [] => Some(empty),
                parts => parts.iter().any(|part| !part.is_pack()).then_some(other),
            },
            (Keyword::ShapeConcat, &[left, right, axis]) => edited(left, &|parts| {
                let part = parts.get_mut(position(axis)?)?;
                *part = operation(name!("+"), &[*part, *known(right)?.get(position(axis)?)?]);
                Some(())
            }),
            (Keyword::ShapePermute, &[pack, order]) => {
                let pick = |index: &Ty| known(pack)?.get(position(*index)?).copied();
                Some(Ty::pack(&known(order)?.iter().map(pick).collect::<Option<Vec<_>>>()?))
            }
            (Keyword::ShapeSwap, &[pack, a, b]) => edited(pack, &|parts| {
                let (a, b) = (position(a)?, position(b)?);
                (a.max(b) < parts.len()).then(|| parts.swap(a, b))
            }),
            (Keyword::ShapeReduce, &[pack, axis]) => {
                edited(pack, &|parts| parts.get_mut(position(axis)?).map(|part| *part = Ty::int(1)))
            }
            _ => None,
        }
    }

    /// Size and alignment with no padding but what alignment demands.
    pub fn natural_layout(self, ty: Ty) -> Option<(i64, i64)> {
        self.module.caches.natural_layouts.get_or_default((ty, self.owner), || self.measure_naturally(ty))
    }

    fn measure_naturally(self, ty: Ty) -> Option<(i64, i64)> {
        let aligned = |offset: i64, alignment: i64| Some(offset.checked_add(alignment - 1)? / alignment * alignment);
        let repeated = |element: Ty, count: i64| {
            let (size, alignment) = self.natural_layout(element)?;
            Some((aligned(size, alignment)?.checked_mul(count.checked_sub(1)?)?.checked_add(size)?, alignment))
        };
        if let Some(scalar) = self.enum_tag(ty).unwrap_or(ty).as_scalar() {
            let size = i64::from(scalar.bits() / 8);
            return Some((size, size.max(1)));
        }
        match (ty.as_array(), ty.shape()) {
            (Some((element, count)), _) | (_, (element, Shape::Vector(count))) => repeated(element, count.as_int()?),
            (_, (element, Shape::Matrix { rows, columns, .. })) => {
                repeated(element, rows.as_int()?.checked_mul(columns.as_int()?)?)
            }
            _ if ty.as_named()?.def.is_builtin() || self.kind_of(ty) != Some(ItemKind::Struct) => None,
            _ => self.fields(ty).iter().copied().try_fold((0, 1), |(offset, widest), (def, field)| {
                // Bit fields share their integers.
                if self.bindings(def.def).bit_width().is_some() {
                    return None;
                }
                let (size, alignment) = self.natural_layout(field)?;
                Some((aligned(offset, alignment)?.checked_add(size)?, widest.max(alignment)))
            }),
        }
    }
}
