//! The host's structs as C++ or Rust.

use syntax::ast::Scalar;

use super::{Element, Language, Member, Struct};
use crate::types::Number;

pub(super) fn write(structs: &[Struct], omissions: &[String], language: Language) -> String {
    let mut text = String::new();
    if language == Language::Cpp {
        text += "#pragma once\n\n#include <stddef.h>\n#include <stdint.h>\n";
    }
    for omission in omissions {
        text += &format!("\n// {omission}\n");
    }
    for structure in structs {
        text += &format!("\n// {} bytes, in the {} layout.\n", structure.size, structure.packing.name());
        if let Some(tail) = &structure.tail {
            text += &format!("// After it, {tail}.\n");
        }
        text += &match language {
            Language::Cpp => cpp(structure, structs),
            Language::Rust => rust(structure, structs),
        };
    }
    text
}

fn cpp(structure: &Struct, structs: &[Struct]) -> String {
    let Struct { name, size, .. } = structure;
    let mut text = format!("struct {name}\n{{\n");
    for member in &structure.members {
        let element = match member.element {
            Element::Number(number) => number_names(number).0,
            Element::Struct(index) => &structs[index].name,
        };
        let lengths: String = member.lengths.iter().map(|length| format!("[{length}]")).collect();
        text += &format!("    {element} {}{lengths};{}\n", member.name, comment(member));
    }
    text += "};\n";
    if structure.is_packed {
        text = format!("#pragma pack(push, 1)\n{text}#pragma pack(pop)\n");
    }
    for Member { name: member, offset, .. } in structure.members.iter().filter(|member| !member.is_padding) {
        text += &format!("static_assert(offsetof({name}, {member}) == {offset});\n");
    }
    text + &format!("static_assert(sizeof({name}) == {size});\n")
}

fn rust(structure: &Struct, structs: &[Struct]) -> String {
    let Struct { name, size, .. } = structure;
    let mut text = format!("#[repr({})]\n", if structure.is_packed { "C, packed" } else { "C" });
    text += "#[derive(Clone, Copy, Debug)]\n#[allow(non_camel_case_types, non_snake_case)]\n";
    text += &format!("pub struct {name} {{\n");
    for member in &structure.members {
        let mut ty = match member.element {
            Element::Number(number) => number_names(number).1.to_owned(),
            Element::Struct(index) => structs[index].name.clone(),
        };
        for length in member.lengths.iter().rev() {
            ty = format!("[{ty}; {length}]");
        }
        text += &format!("    pub {}: {ty},{}\n", member.name, comment(member));
    }
    text += "}\nconst _: () = {\n";
    for Member { name: member, offset, .. } in structure.members.iter().filter(|member| !member.is_padding) {
        text += &format!("    assert!(core::mem::offset_of!({name}, {member}) == {offset});\n");
    }
    text + &format!("    assert!(core::mem::size_of::<{name}>() == {size});\n}};\n")
}

fn comment(member: &Member) -> String {
    if member.comment.is_empty() { String::new() } else { format!(" // {}", member.comment) }
}

/// In C++ and in Rust. Neither has a portable `half`.
fn number_names(number: Number) -> (&'static str, &'static str) {
    match number.scalar {
        Scalar::Bool if number.bytes == 1 => ("bool", "bool"),
        Scalar::Int8 => ("int8_t", "i8"),
        Scalar::Int16 => ("int16_t", "i16"),
        Scalar::Int => ("int32_t", "i32"),
        Scalar::Int64 | Scalar::IntPtr => ("int64_t", "i64"),
        Scalar::Void | Scalar::UInt8 => ("uint8_t", "u8"),
        Scalar::UInt16 | Scalar::Half => ("uint16_t", "u16"),
        Scalar::UInt | Scalar::Bool => ("uint32_t", "u32"),
        Scalar::UInt64 | Scalar::UIntPtr => ("uint64_t", "u64"),
        Scalar::Float => ("float", "f32"),
        Scalar::Double => ("double", "f64"),
    }
}
