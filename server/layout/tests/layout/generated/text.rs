//! Reads bindings and locations from generated HLSL, Metal and WGSL.

use capabilities::Target;
use layout::Kind;

use super::{Slots, own_name};

pub(super) fn slots(code: &str, target: Target) -> Slots {
    match target {
        Target::Hlsl => code.lines().filter_map(register).collect(),
        Target::Metal => code.split("]]").filter_map(metal_argument).collect(),
        _ => wgsl(code),
    }
}

/// The number that follows `prefix`.
fn number_after(text: &str, prefix: &str) -> Option<u64> {
    text.split_once(prefix)?.1.split(|letter: char| !letter.is_ascii_digit()).next()?.parse().ok()
}

/// The name that a declaration ends in.
fn last_name(declaration: &str) -> Option<String> {
    own_name(declaration.split_whitespace().last()?.split('[').next()?)
}

/// `Texture2D<float> n1_0[int(3)] : register(t4, space1);`
fn register(line: &str) -> Option<(String, Kind, u64, u64)> {
    let (declaration, register) = line.split_once(" : register(")?;
    let kind = match &register[..1] {
        "b" => Kind::ConstantBuffer,
        "t" => Kind::ShaderResource,
        "u" => Kind::UnorderedAccess,
        _ => Kind::Sampler,
    };
    Some((
        last_name(declaration)?,
        kind,
        number_after(register, "space").unwrap_or(0),
        number_after(register, &register[..1])?,
    ))
}

/// `float device* n1_0 [[buffer(2)`
fn metal_argument(text: &str) -> Option<(String, Kind, u64, u64)> {
    let (declaration, attribute) = text.rsplit_once("[[")?;
    let kind = match attribute.split_once('(')?.0 {
        "buffer" => Kind::ConstantBuffer,
        "texture" => Kind::ShaderResource,
        "sampler" => Kind::Sampler,
        _ => return None,
    };
    Some((last_name(declaration)?, kind, 0, number_after(attribute, "(")?))
}

/// The text is read, and not parsed, because naga refuses two things at one location.
fn wgsl(code: &str) -> Slots {
    let mut slots = Slots::new();
    let mut direction = Kind::VaryingOutput;
    for line in code.lines() {
        if line.starts_with("struct ") {
            direction = if line.contains("Input") { Kind::VaryingInput } else { Kind::VaryingOutput };
        }
        let Some(name) = line.split_once(" : ").and_then(|(declaration, _)| last_name(declaration)) else { continue };
        if let Some(index) = number_after(line, "@binding(") {
            slots.insert((name, Kind::Descriptor, number_after(line, "@group(").unwrap(), index));
        } else if let Some(location) = number_after(line, "@location(") {
            slots.insert((name, direction, 0, location));
        }
    }
    slots
}
