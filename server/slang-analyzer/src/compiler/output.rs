//! What the compiler makes of one entry point, as text.

use anyhow::{Context, anyhow, bail};
use capabilities::Target;
use itertools::Itertools;
use portability::TargetRequest;
use rspirv::binary::Disassemble;
use rspirv::dr::{Instruction, Operand};
use rustc_hash::FxHashMap;

use super::job::Entry;
use super::{Compiler, Job};

/// The compiler's last pass before it writes code.
const LAST_PASS: &str = "checkUnsupportedInst";

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Stage {
    Ir,
    Code,
}

impl Job {
    /// With this entry point alone.
    pub(crate) fn narrowed(self, db: &dyn semantics::Db, entry_point: portability::EntryPoint) -> Job {
        let mut job = self;
        job.entries = vec![Entry::new(db, entry_point, &job.build)];
        job
    }

    /// For its first entry point.
    pub(crate) fn output(&self, compiler: &Compiler, request: &TargetRequest, stage: Stage) -> anyhow::Result<String> {
        let (workbench, entry) = (self.prepare(compiler)?, self.entries.first().context("there is no entry point")?);
        let flags: &[&str] = if stage == Stage::Ir { &["-dump-ir-after", LAST_PASS] } else { &[] };
        let (reports, output) = workbench.compile(entry, request, flags)?;
        if let Some(error) = reports.iter().find(|report| report.is_error()) {
            bail!("slangc cannot compile `{}` for {}: {error}", entry.name, request.label());
        }
        let code = || std::fs::read(workbench.generated()).context("slangc wrote no code");
        match (stage, request.target) {
            (Stage::Ir, _) => last_dump(&output.stderr).or(last_dump(&output.stdout)).context("slangc printed no IR"),
            (Stage::Code, Target::Spirv) => disassembled(&code()?),
            (Stage::Code, _) => Ok(String::from_utf8_lossy(&code()?).into_owned()),
        }
    }
}

/// With the names that the module gives its ids. Slang's own disassembler is not in every installation.
fn disassembled(binary: &[u8]) -> anyhow::Result<String> {
    let mut module = rspirv::dr::load_bytes(binary).map_err(|error| anyhow!("cannot read slangc's SPIR-V: {error}"))?;
    let version = module.header.take().map(|header| header.version());
    let mut uses = FxHashMap::<String, usize>::default();
    let name = |instruction: &Instruction| {
        let [Operand::IdRef(id), Operand::LiteralString(name)] = &instruction.operands[..] else { return None };
        let name = name.replace(|letter: char| !letter.is_ascii_alphanumeric(), "_");
        let count = uses.entry(name.clone()).and_modify(|count| *count += 1).or_insert(1);
        let is_plain = *count == 1 && !name.starts_with(|first: char| first.is_ascii_digit());
        Some((format!("%{id}"), if is_plain { format!("%{name}") } else { format!("%{name}_{id}") }))
    };
    let names: FxHashMap<_, _> = module.debug_names.iter().filter_map(name).collect();
    let rename = |code: &str| code.split(' ').map(|word| names.get(word).map_or(word, String::as_str)).join(" ");
    let line = |line: &str| {
        // An instruction has one string at most, but for the rare decoration.
        let (start, end) = line.find('"').zip(line.rfind('"')).unwrap_or((0, 0));
        format!("{}{}{}\n", rename(&line[..start]), &line[start..end], rename(&line[end..]))
    };
    let header = version.map(|(major, minor)| format!("; SPIR-V {major}.{minor}\n"));
    Ok(header.into_iter().chain(module.disassemble().lines().map(line)).collect())
}

/// Without the definitions of capability sets, which are hundreds of lines of bare numbers.
fn last_dump(output: &str) -> Option<String> {
    let (_, dump) = output.rsplit_once(&format!("### AFTER {LAST_PASS}:"))?;
    let lines = dump.lines().take_while(|line| *line != "###").filter(|line| !line.contains(": CapabilitySet\t= "));
    Some(lines.skip_while(|line| line.is_empty()).join("\n") + "\n")
}
