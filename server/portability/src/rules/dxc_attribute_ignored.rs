//! DXC's attributes for inline SPIR-V, which Slang does not know.

use semantics::{Db, Def, ModuleId, Part, Site};
use syntax::ast::Attribute;
use syntax::{Severity, Span};

use super::Checker;
use super::inline_spirv::{self, CAPABILITY, Declarations, EXTENSION, INSTRUCTION};
use crate::codes;
use crate::finding::{Finding, Fix, FixKind};
use crate::fixes::source::Written;
use crate::needs::reach::Reached;
use crate::needs::step::{Effect, Operation};
use crate::requires::declared::attribute_site;
use crate::requires::is_function;
use crate::wording::all;

/// Adds a warning for each of a module's DXC attributes, in place of the compiler's.
pub(crate) fn replace_unknown_attributes(db: &dyn Db, module: ModuleId, findings: &mut Vec<Finding>) {
    for def in module.defs(db) {
        let item = def.item(db);
        let all =
            item.params.iter().map(|param| &param.decorations).chain([&item.decorations]).flat_map(|it| &it.attributes);
        for attribute in all.filter(|attribute| attribute.name.starts_with("vk_ext_")) {
            let Some(location) = attribute_site(def, attribute).location(db) else { continue };
            let is_here = |it: syntax::Location| it.file == location.file && location.range.contains_range(it.range);
            findings
                .retain(|finding| finding.code != codes::UNKNOWN_ATTRIBUTE || !finding.location.is_some_and(is_here));
            let lost = match attribute.name.as_str() {
                CAPABILITY => inline_spirv::capability_of(item, attribute).map(|it| it.to_string()),
                EXTENSION => inline_spirv::extension_of(item, attribute),
                _ => None,
            };
            let result = lost.map(|lost| format!(", so `{lost}` is not declared")).unwrap_or_default();
            let message = format!("Slang ignores DXC's `{}`{result}", attribute.name.replacen('_', "::", 1));
            let finding = Finding::new(codes::DXC_ATTRIBUTE_IGNORED, Severity::Warning, message, Some(location));
            findings.push(finding.with_fixes(fix(db, def, attribute)));
        }
    }
}

pub(super) fn check(checker: &mut Checker<'_>, reached: Reached) {
    let (db, def) = (checker.db, reached.found.place.site.def);
    let is_bound = reached.found.effect == Effect::Operation(Operation::DxcInstruction);
    let Some(attribute) = is_bound.then(|| def.item(db).decorations.attribute(INSTRUCTION)).flatten() else { return };
    let reason = format!("Slang ignores DXC's `vk::ext_instruction`, so {} has no body", checker.culprit(reached));
    let fault = checker.error(codes::DXC_ATTRIBUTE_IGNORED, reached, reason);
    fault.trace.site = attribute_site(def, attribute);
    fault.fixes.extend(fix(db, def, attribute));
}

fn fix(db: &dyn Db, def: Def, attribute: &Attribute) -> Option<Fix> {
    let item = def.item(db);
    if !is_function(item.kind) || ![CAPABILITY, EXTENSION, INSTRUCTION].contains(&attribute.name.as_str()) {
        return None;
    }
    match item.decorations.attribute(INSTRUCTION).or_else(|| item.decorations.attribute("vk_spirv_instruction")) {
        Some(instruction) => {
            let edits = inline_spirv::write_out(db, def, instruction)?;
            Some(Fix {
                title: "Write the instruction in `spirv_asm`, with what it needs".into(),
                kind: FixKind::Exact,
                edits,
            })
        }
        None => declare_in_body(db, def),
    }
}

/// The switch keeps the function available on the other targets.
fn declare_in_body(db: &dyn Db, def: Def) -> Option<Fix> {
    let brace = Written::at(db, Site::new(def, Part::Body, Span::token(0)))?;
    let declarations = Declarations::of_attributes(def.item(db));
    let (outer, indent, line_end) = (brace.indentation(), brace.indent(), brace.line_end());
    let assembly = format!("{indent}spirv_asm {{ {} }};", declarations.instructions().join(" "));
    let leave = format!("{indent}break;");
    let lines = ["__target_switch", "{", "case spirv:", &assembly, &leave, "default:", &leave, "}"];
    let mut text: String = lines.iter().map(|line| format!("{line_end}{outer}{indent}{line}")).collect();
    if brace.after().starts_with('}') {
        text += &format!("{line_end}{outer}");
    } else if !brace.after().trim().is_empty() {
        text += &format!("{line_end}{outer}{}", indent.strip_suffix(' ').unwrap_or(indent));
    }
    let mut edits = inline_spirv::remove_requests(db, def)?;
    edits.push(brace.end().edit(text));
    let what =
        if declarations.capabilities.is_empty() { "the extension".to_owned() } else { all(&declarations.capabilities) };
    Some(Fix {
        title: format!("Declare {what} in `spirv_asm`: a device must then support it"),
        kind: FixKind::Approximate,
        edits,
    })
}
