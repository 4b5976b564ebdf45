//! The parameters and results of functions and accessors.

use syntax::ast::{ItemKind, Modifiers, Param};

use super::contents::is_unsized_array;
use super::{Checker, any_attribute, variables};
use crate::handle::Handle;
use crate::module::is_callable;
use crate::solve::Parameter;

pub(super) fn check(checker: &mut Checker<'_>) {
    let (item, def) = (checker.item, checker.def);
    if !is_callable(item.kind) && item.kind != ItemKind::Accessor {
        return;
    }
    let signature = checker.scope.signature(def);
    let mut follows_default = false;
    for (written, param) in item.params.iter().zip(&signature.params) {
        check_parameter(checker, written, param);
        if follows_default && !param.has_default {
            checker.error(30704, written.name.span(), "this parameter follows one with a default, so it needs one too");
        }
        follows_default |= param.has_default;
    }
    let result = signature.result;
    if result.is(crate::Known::Optional) {
        variables::check_type(checker, result, item.name.span());
    }
    if checker.attribute("NoDiscard").is_some() && result.is_void() {
        checker.error(30069, def, "`[NoDiscard]` needs a function with a result");
    }
    if any_attribute(&item.decorations, &["CudaKernel", "CUDAKernel"]).is_some()
        && !result.is_void()
        && !result.is_error()
    {
        checker.error(31213, def, "a CUDA kernel must return `void`");
    }
    if item.kind == ItemKind::Accessor {
        check_accessor(checker, &signature.params);
    }
    let is_required_property = |def| checker.scope.kind(def) == ItemKind::Property && checker.scope.is_requirement(def);
    if item.has_body && checker.scope.parent(def).is_some_and(is_required_property) {
        checker.error(30317, def, "an interface's property cannot have a body");
    }
    if !checker.scope.is_requirement(def) {
        return;
    }
    if item.kind == ItemKind::Constructor && item.has_body {
        checker.error(30317, def, "an interface's constructor cannot have a body");
    } else if checker.has(Modifiers::OVERRIDE) {
        checker.error(30312, def, "an interface's member cannot be marked `override`");
    }
}

fn check_parameter(checker: &mut Checker<'_>, written: &Param, param: &Parameter) {
    let (name, ty) = (written.name.span(), param.ty);
    let handle = Handle::of(checker.scope, ty);
    variables::check_type(checker, ty, name);
    if written.ty.is_none() && written.default.is_none() && checker.item.kind == ItemKind::Function {
        checker.error(30621, name, format!("`{}` needs a type", param.name));
    }
    if ty.as_array().is_none() && checker.contents(ty).has_unsized {
        checker.error(30072, name, format!("`{}` cannot be passed, because its size is not known", checker.show(ty)));
    }
    if let Some(default) =
        written.default.filter(|_| written.decorations.modifiers.intersects(Modifiers::OUT | Modifiers::INOUT))
    {
        checker.error(30700, default, "a parameter that is written to cannot have a default");
    }
    if ty.is_pack() && param.direction.writes() {
        checker.error(30107, name, "a pack of parameters cannot be written to");
    }
    if let Some(qualifier) = any_attribute(&written.decorations, super::qualifiers::MEMORY)
        && handle != Some(Handle::Texture)
        && !ty.has_errors()
    {
        checker.error(31206, qualifier, format!("only a texture parameter can be `{}`", qualifier.name));
    }
    if let Some(output) = any_attribute(&written.decorations, &["vertices", "indices", "primitives"]) {
        let as_written = written.ty.map(|ty| crate::lower::header_type(checker.scope, ty));
        if as_written.is_some_and(is_unsized_array) {
            checker.error(54003, name, format!("the array of `{}` needs a length", output.name));
        } else if handle.is_none() && !ty.has_errors() {
            checker.error(54002, name, format!("a `{}` parameter must be an array", output.name));
        }
    }
}

fn check_accessor(checker: &mut Checker<'_>, params: &[Parameter]) {
    let (scope, name) = (checker.scope, checker.name());
    let Some(storage) = scope.parent(checker.def).filter(|parent| scope.kind(*parent) != ItemKind::Semantic) else {
        return;
    };
    let ty = scope.type_of(scope.identity(storage));
    match (params, &checker.item.params[..]) {
        ([_, ..], _) if name != "set" => checker.error(31112, checker.def, format!("`{name}` takes no parameters")),
        (_, [_, second, ..]) => checker.error(31108, second.name.span(), "`set` takes only the new value"),
        ([param], [written]) if !scope.same_type(param.ty, ty) && !param.ty.has_errors() && !ty.has_errors() => {
            checker.error(31109, written.name.span(), format!("the new value must be a `{}`", checker.show(ty)));
        }
        _ => {}
    }
}
