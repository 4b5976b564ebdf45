//! What the compiler makes of one entry point, as text.

use anyhow::{Context, anyhow, bail};
use capabilities::Target;
use itertools::Itertools;
use portability::TargetRequest;
use rspirv::binary::Disassemble;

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
            // Slang's own disassembler is a library that not every installation has.
            (Stage::Code, Target::Spirv) => {
                let module = rspirv::dr::load_bytes(code()?);
                Ok(module.map_err(|error| anyhow!("cannot disassemble slangc's SPIR-V: {error}"))?.disassemble() + "\n")
            }
            (Stage::Code, _) => Ok(String::from_utf8_lossy(&code()?).into_owned()),
        }
    }
}

/// Without the definitions of capability sets, which are hundreds of lines of bare numbers.
fn last_dump(output: &str) -> Option<String> {
    let (_, dump) = output.rsplit_once(&format!("### AFTER {LAST_PASS}:"))?;
    let lines = dump.lines().take_while(|line| *line != "###").filter(|line| !line.contains(": CapabilitySet\t= "));
    Some(lines.skip_while(|line| line.is_empty()).join("\n") + "\n")
}
