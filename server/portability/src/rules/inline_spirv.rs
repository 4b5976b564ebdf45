//! Edits that write inline SPIR-V, which is the only place where a capability takes effect.

use capabilities::vulkan::{SpirvCapability, SpirvUse};
use itertools::Itertools;
use semantics::{Db, Def, Part, Scope, Site};
use syntax::Span;
use syntax::ast::{Attribute, ExprKind, Item, Literal, Modifiers};

use crate::finding::Edit;
use crate::fixes::source::Written;
use crate::needs::summary::integer_argument;
use crate::requires::declared::attribute_site;

pub(super) const CAPABILITY: &str = "vk_ext_capability";
pub(super) const EXTENSION: &str = "vk_ext_extension";
pub(super) const INSTRUCTION: &str = "vk_ext_instruction";

/// What a block of inline SPIR-V is to declare.
#[derive(Default)]
pub(super) struct Declarations {
    pub(super) capabilities: Vec<SpirvCapability>,
    extensions: Vec<String>,
}

impl Declarations {
    /// What a declaration's DXC attributes ask for.
    pub(super) fn of_attributes(item: &Item) -> Declarations {
        let named = |name| item.decorations.attributes.iter().filter(move |attribute| attribute.name == name);
        Declarations {
            capabilities: named(CAPABILITY).filter_map(|it| capability_of(item, it)).collect(),
            extensions: named(EXTENSION).filter_map(|it| extension_of(item, it)).collect(),
        }
    }

    /// With a capability that enables the instruction, unless one does already.
    pub(super) fn enabling(mut self, instruction: SpirvUse) -> Declarations {
        if let Some(capability) = instruction.capabilities().next()
            && !instruction.is_enabled_by(&self.capabilities)
        {
            self.capabilities.push(capability);
            self.extensions.extend(capability.extensions().next().map(str::to_owned));
        }
        self
    }

    pub(super) fn instructions(&self) -> Vec<String> {
        let capabilities = self.capabilities.iter().map(|capability| format!("OpCapability {capability};"));
        capabilities
            .chain(self.extensions.iter().map(|extension| format!("OpExtension {extension:?};")))
            .unique()
            .collect()
    }
}

pub(super) fn capability_of(item: &Item, attribute: &Attribute) -> Option<SpirvCapability> {
    SpirvCapability::from_id(integer_argument(&item.code, attribute)?)
}

pub(super) fn extension_of(item: &Item, attribute: &Attribute) -> Option<String> {
    match item.code[*attribute.args.first()?].kind {
        ExprKind::Literal(Literal::String(name)) => Some(name.to_string()),
        _ => None,
    }
}

/// None unless the attribute has its brackets to itself.
fn written<'db>(db: &'db dyn Db, def: Def, attribute: &Attribute) -> Option<Written<'db>> {
    Written::at(db, attribute_site(def, attribute)).filter(|it| it.text().starts_with('[') && it.text().ends_with(']'))
}

/// Removes `vk::ext_capability` and `vk::ext_extension`, unless one says something that we cannot read.
pub(super) fn remove_requests(db: &dyn Db, def: Def) -> Option<Vec<Edit>> {
    let item = def.item(db);
    let remove = |attribute: &Attribute| {
        let is_read = capability_of(item, attribute).is_some() || extension_of(item, attribute).is_some();
        if !is_read {
            return None;
        }
        let text = written(db, def, attribute)?;
        let is_alone = text.before().trim().is_empty() && text.after().trim().is_empty();
        Some(if is_alone { text.whole_lines() } else { text }.edit(""))
    };
    item.decorations.attributes.iter().filter(|it| it.name == CAPABILITY || it.name == EXTENSION).map(remove).collect()
}

/// Gives a function that `attribute` binds to an instruction a body that declares what the instruction needs.
pub(super) fn write_out(db: &dyn Db, def: Def, attribute: &Attribute) -> Option<Vec<Edit>> {
    let item = def.item(db);
    if attribute.args.len() != 1 {
        return None;
    }
    let opcode = integer_argument(&item.code, attribute)?;
    let is_plain = |param: &syntax::ast::Param| {
        param.decorations.attributes.is_empty()
            && !param.name.name.is_empty()
            && !param.decorations.modifiers.intersects(Modifiers::OUT | Modifiers::INOUT)
    };
    let last = def.place(db)?.whole;
    let semicolon = Written::at(db, Site::new(def, Part::Header, Span::token(last.end.checked_sub(last.start + 1)?)))?;
    if semicolon.text() != ";" || !item.params.iter().all(is_plain) {
        return None;
    }
    let (known, requested) = (SpirvUse::instruction(&opcode.to_string()), Declarations::of_attributes(item));
    let name = known.map_or_else(|| opcode.to_string(), |known| known.name().to_owned());
    let declarations = known.into_iter().fold(requested, Declarations::enabling);
    let operands = item.params.iter().map(|param| format!(" ${}", param.name.name)).join("");
    let result = Scope::of(db, def).signature(def).result;
    let (opening, instruction) = match item.ty {
        Some(ty) if !result.is_void() => {
            ("return spirv_asm", format!("{name} $${} result{operands}", item.code.display(ty)))
        }
        _ => ("spirv_asm", format!("{name}{operands}")),
    };
    let (outer, indent, line_end) = (semicolon.indentation(), semicolon.indent(), semicolon.line_end());
    let inner =
        declarations.instructions().into_iter().chain([instruction]).map(|line| format!("{indent}{indent}{line}"));
    let lines = ["{".to_owned(), format!("{indent}{opening}"), format!("{indent}{{")].into_iter().chain(inner);
    let body =
        lines.chain([format!("{indent}}};"), "}".to_owned()]).map(|line| format!("{line_end}{outer}{line}")).join("");
    // Inlining keeps constant operands constant, which many instructions demand.
    let own = [written(db, def, attribute)?.edit("[ForceInline]"), semicolon.edit(body)];
    Some(remove_requests(db, def)?.into_iter().chain(own).collect())
}
