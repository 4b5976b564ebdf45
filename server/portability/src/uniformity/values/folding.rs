//! The operations that the compiler works out by itself (`slang-ir-sccp.cpp`, `slang-ir-peephole.cpp`).

use semantics::ir::NodeId;
use semantics::{DefRef, Shape, Ty, TyKind, fold_integers};
use syntax::Name;
use syntax::ast::Scalar;

use super::Values;
use crate::needs::liveness::component;
use crate::uniformity::graph::{Kind, Selector, VertexId};

impl Values<'_> {
    /// `declaration` tells constants apart whose values we do not know.
    pub(super) fn constant(&mut self, node: NodeId, declaration: Option<DefRef>) -> VertexId {
        let value = self.scope.fold(self.ir, node).map(|value| self.specialised(value));
        // A constant may be made of one that the host sets when it creates the pipeline.
        let specialisation = value.into_iter().flat_map(Ty::walk).find_map(|part| match part.kind() {
            TyKind::Constant(it) if self.scope.bindings(it.def).specialization_constant().is_some() => Some(it.def),
            _ => None,
        });
        let kind = match (value.and_then(Ty::as_int), specialisation) {
            (Some(value), _) => Kind::Integer(value),
            (None, Some(_)) => Kind::Mixture(node),
            (None, None) => Kind::Constant(declaration),
        };
        self.arena.add(kind, &[])
    }

    pub(super) fn type_test(&mut self, node: NodeId, tested: Ty) -> VertexId {
        let subject = self.ir.operands(node).first().map_or(Ty::error(), |value| self.ir[*value].ty);
        let (subject, tested) = (self.specialised(subject), self.specialised(tested));
        let kind = if subject.has_params() || tested.has_params() || self.scope.is_interface(subject) {
            Kind::Constant(None)
        } else {
            Kind::Integer(i64::from(subject == tested || self.scope.conforms(subject, tested)))
        };
        self.arena.add(kind, &[])
    }

    /// The scalar by which a type holds an integer, a `bool` or an enum's case.
    fn integral(&self, ty: Ty) -> Option<Scalar> {
        let scalar = self.scope.enum_tag(ty).unwrap_or(ty).as_scalar()?;
        (scalar.is_integer() || scalar == Scalar::Bool).then_some(scalar)
    }

    pub(super) fn operator(&mut self, operator: Name, operands: &[VertexId], ty: Ty) -> VertexId {
        let ty = self.specialised(ty);
        if let (",", Some(&last)) = (operator.as_str(), operands.last()) {
            return last;
        }
        if let Some(scalar) = self.integral(ty)
            && let Some(value) = self.fold(&operator, operands, scalar)
        {
            return self.arena.add(Kind::Integer(value), &[]);
        }
        self.arena.add(Kind::Operator(operator, ty), operands)
    }

    fn fold(&self, operator: &str, operands: &[VertexId], scalar: Scalar) -> Option<i64> {
        let integers: Vec<Option<i64>> = operands.iter().map(|operand| self.arena.integer(*operand)).collect();
        match (operator, &integers[..]) {
            ("&&" | "&" | "*", [Some(0), _] | [_, Some(0)]) => Some(0),
            ("||", [Some(1), _] | [_, Some(1)]) => Some(1),
            ("-", [_, _]) if operands[0] == operands[1] => Some(0),
            _ => fold_integers(operator, &integers.into_iter().collect::<Option<Vec<_>>>()?, scalar),
        }
    }

    pub(super) fn convert(&mut self, value: VertexId, ty: Ty) -> VertexId {
        let ty = self.specialised(ty);
        match self.integral(ty).and_then(|scalar| self.fold("+", &[value], scalar)) {
            Some(value) => self.arena.add(Kind::Integer(value), &[]),
            None => self.arena.add(Kind::Convert(ty), &[value]),
        }
    }

    pub(super) fn select(
        &mut self,
        node: NodeId,
        condition: VertexId,
        then: VertexId,
        otherwise: VertexId,
    ) -> VertexId {
        match self.arena.integer(condition) {
            Some(0) => otherwise,
            Some(_) => then,
            None if then == otherwise => then,
            None if self.arena[condition].is_constant => self.arena.add(Kind::Opaque(node), &[then, otherwise]),
            None => self.arena.add(Kind::Mixture(node), &[condition, then, otherwise]),
        }
    }

    pub(super) fn composite(&mut self, elements: &[VertexId], ty: Ty) -> VertexId {
        let ty = self.specialised(ty);
        match elements {
            [] if self.integral(ty).is_some() => self.arena.add(Kind::Integer(0), &[]),
            &[value] if ty.as_scalar().is_some() => value,
            _ => self.arena.add(Kind::Composite(ty), elements),
        }
    }

    /// A call of a vector's constructor.
    pub(super) fn vector(&mut self, arguments: &[NodeId], ty: Ty) -> VertexId {
        let mut components = Vec::new();
        for &argument in arguments {
            let value = self.value(argument);
            match self.specialised(self.ir[argument].ty).shape().1 {
                Shape::Vector(count) => {
                    for position in 0..count.as_int().unwrap_or(1).min(4) {
                        let index = self.arena.add(Kind::Integer(position), &[]);
                        components.push(self.part(value, Selector::Element(index)));
                    }
                }
                _ => components.push(value),
            }
        }
        self.composite(&components, ty)
    }

    pub(super) fn part(&mut self, whole: VertexId, selector: Selector) -> VertexId {
        if let Some(part) = self.part_of_composite(whole, selector) {
            return part;
        }
        match selector {
            Selector::Element(index) => self.arena.add(Kind::Part(selector), &[whole, index]),
            Selector::Field(_) | Selector::Swizzle(_) => self.arena.add(Kind::Part(selector), &[whole]),
        }
    }

    fn part_of_composite(&mut self, whole: VertexId, selector: Selector) -> Option<VertexId> {
        let Kind::Composite(ty) = self.arena[whole].kind else { return None };
        let positions = match selector {
            Selector::Field(field) => vec![self.scope.fields(ty).iter().position(|(it, _)| it.def == field)?],
            Selector::Element(index) => vec![usize::try_from(self.arena.integer(index)?).ok()?],
            Selector::Swizzle(letters) => letters.chars().map(component).collect::<Option<_>>()?,
        };
        let elements = &self.arena[whole].operands;
        let parts: Vec<VertexId> = positions.iter().map(|it| elements.get(*it).copied()).collect::<Option<_>>()?;
        match parts[..] {
            [part] => Some(part),
            _ => Some(self.arena.add(Kind::Composite(ty), &parts)),
        }
    }
}
