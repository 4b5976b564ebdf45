//! `TorchTensor`, which exists only on the host.

use syntax::ast::{ItemKind, Scalar};

use super::derivatives::{Modes, has_attached_derivative, is_differentiable};
use super::{Checker, any_attribute};
use crate::cfg::Cfg;
use crate::codes;
use crate::def::Def;
use crate::diagnostic::{Part, Site};
use crate::ir::NodeKind;
use crate::known::Known;
use crate::scope::Scope;
use crate::solve::Direction;
use crate::ty::Ty;

pub(super) fn check(checker: &mut Checker<'_>, cfg: &Cfg) {
    if let Some(site) = first_tensor(checker, cfg)
        && is_for_devices(checker)
        && deals_in_derivatives(checker.scope)
    {
        let message = "a `TorchTensor` exists only on the host; use a `TensorView`, or mark the function `[CudaHost]`";
        checker.error(codes::HOST_TENSOR_ON_DEVICE, site, message);
    }
}

/// A parameter that is passed by value, or else the result of a call.
fn first_tensor(checker: &Checker<'_>, cfg: &Cfg) -> Option<Site> {
    let (def, ir) = (checker.def, checker.ir);
    let is_tensor = |ty: Ty| ty.without_arrays().is(Known::TorchTensor);
    for (written, param) in checker.item.params.iter().zip(&checker.scope.signature(def).params) {
        if param.direction == Direction::In && is_tensor(param.ty) {
            return Some(Site::new(def, Part::Header, written.name.span()));
        }
    }
    let mut nodes = cfg.reachable().flat_map(|block| cfg.nodes(block)).map(|&node| &ir[node]);
    let call = nodes.find(|node| matches!(node.kind, NodeKind::Call(_)) && is_tensor(node.ty))?;
    Some(call.site(def, Part::Body))
}

fn is_for_devices(checker: &Checker<'_>) -> bool {
    checker.item.kind == ItemKind::Function
        && any_attribute(&checker.item.decorations, &["CudaHost", "CUDAHost", "TorchEntryPoint"]).is_none()
}

/// The compiler has this rule among those for derivatives, which it skips for a module that has no use for them.
fn deals_in_derivatives(scope: Scope<'_>) -> bool {
    scope.module.id.items(scope.db).any(|(def, item)| match item.kind {
        ItemKind::Struct => scope.self_type(def).is_some_and(|ty| is_differentiable(scope.inside(def), ty)),
        ItemKind::Function if item.has_body => is_about_derivatives(scope.inside(def), def),
        _ => false,
    })
}

/// It takes a value with a derivative, or calls a built-in that has one.
fn is_about_derivatives(scope: Scope<'_>, function: Def) -> bool {
    let is_marked = !Modes::marked(scope.item(function)).is_none();
    for param in &scope.signature(function).params {
        if param.ty.is(Known::DiffTensorView) || (is_marked && is_differentiable(scope, param.ty)) {
            return true;
        }
    }
    function.body_ir(scope.db).nodes.iter().any(|node| {
        let NodeKind::Call(callee) = node.kind else { return false };
        let gives_floats = node.ty.element_scalar().is_some_and(Scalar::is_float);
        gives_floats && callee.target.def.is_builtin() && has_attached_derivative(scope, callee.target.def)
    })
}
