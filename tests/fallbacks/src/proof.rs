//! One shader that needs a fallback, and what must hold once it has it.

use std::path::Path;
use std::process::Command;
use std::sync::Arc;

use anyhow::{Context, ensure};
use capabilities::Target;
use capabilities::vulkan::{Need, SpirvCapability, StorageClass, Version};
use devices::{Device, Requirements};
use portability::{Build, Fix, Role, TargetRequest};
use semantics::fixture::Fixture;
use syntax::{Location, Severity, TextRange, TextSize};

use crate::outcome::Outcome;

const CURSOR: &str = "$0";

pub(crate) type Check = Box<dyn Fn(&Outcome) -> anyhow::Result<()>>;

#[derive(Default)]
pub struct Proof {
    pub name: String,
    /// Its entry point is `run`. The fix is applied at each `$0` in turn.
    pub(crate) source: String,
    /// The fix is that of a finding, and the source has no `$0`.
    pub(crate) is_from_finding: bool,
    /// Part of the fix's title.
    pub(crate) title: &'static str,
    /// What the fixed shader is compiled for.
    pub targets: Vec<Target>,
    /// The SPIR-V capabilities of the device that the fix is asked for.
    pub(crate) device: Vec<&'static str>,
    /// The fix is asked for with no device instead.
    pub(crate) is_for_any_device: bool,
    /// The SPIR-V capability that the fix removes.
    pub avoids: Option<&'static str>,
    /// The `-capability` with which the fixed shader declares it again.
    pub restored_by: Option<&'static str>,
    /// The first words of the buffer `cells`.
    pub initial: Vec<u32>,
    /// Compares an execution with values computed on the CPU.
    pub check: Option<Check>,
    /// The shader must pass the check before the fix too, on a device that can run it.
    pub checks_original: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    Original,
    Fixed,
}

impl Proof {
    pub fn is_fragment(&self) -> bool {
        self.source.contains("[shader(\"fragment\")]")
    }

    /// The forms that are executed.
    pub fn executed_forms(&self) -> impl Iterator<Item = Form> {
        let forms = [(Form::Fixed, self.check.is_some()), (Form::Original, self.checks_original)];
        forms.into_iter().filter_map(|(form, is_executed)| is_executed.then_some(form))
    }

    pub fn text(&self, form: Form) -> anyhow::Result<String> {
        match form {
            Form::Original => Ok(self.source.replace(CURSOR, "")),
            Form::Fixed => self.fixed(),
        }
    }

    fn fixed(&self) -> anyhow::Result<String> {
        let build = self.build()?;
        let mut text = self.text(Form::Original)?;
        let mut cursors: Vec<_> =
            self.source.match_indices(CURSOR).enumerate().map(|(count, (at, _))| at - count * CURSOR.len()).collect();
        // From the end, so that an edit moves none of the cursors that are left.
        while let Some(cursor) = cursors.pop() {
            let fixture = Fixture::new(&text);
            let at = Location { file: fixture.files[0], range: TextRange::empty(TextSize::new(cursor as u32)) };
            self.apply(&portability::actions(&fixture.db, fixture.module(), &build, at), &mut text)?;
        }
        if self.is_from_finding {
            let fixture = Fixture::new(&text);
            let findings = portability::check_module(&fixture.db, fixture.module(), &build, Role::Root);
            self.apply(
                &findings.iter().flat_map(|finding| &finding.fixes).map(|fix| Fix::clone(fix)).collect::<Vec<_>>(),
                &mut text,
            )?;
        }
        Ok(text)
    }

    fn apply(&self, fixes: &[Fix], text: &mut String) -> anyhow::Result<()> {
        let fix = fixes.iter().find(|fix| fix.title.contains(self.title));
        let titles: Vec<_> = fixes.iter().map(|fix| &fix.title).collect();
        apply(fix.with_context(|| format!("`{}` is not among {titles:?}", self.title))?, text);
        Ok(())
    }

    /// The errors that the analyzer finds in a text, for the proof's targets and device.
    pub fn errors(&self, text: &str) -> anyhow::Result<Vec<String>> {
        let fixture = Fixture::new(text);
        let findings = portability::check_module(&fixture.db, fixture.module(), &self.build()?, Role::Root);
        Ok(findings.into_iter().filter(|it| it.severity == Severity::Error).map(|it| it.message).collect())
    }

    fn build(&self) -> anyhow::Result<Build> {
        let mut needs = vec![Need::SpirvVersion(Version(1, 5))];
        for name in &self.device {
            let capability = SpirvCapability::named(name).with_context(|| format!("no capability {name}"))?;
            needs.extend(
                [StorageClass::StorageBuffer, StorageClass::Workgroup].map(|it| Need::Capability(capability, Some(it))),
            );
            needs.extend(capability.extensions().take(1).map(|extension| Need::Extension(extension.to_owned())));
        }
        let device = Arc::new(Device::from_profile(&Requirements::of_spirv(needs).vulkan_profile("proof"))?);
        let request = |&target: &Target| TargetRequest {
            device: (target == Target::Spirv && !self.is_for_any_device).then(|| device.clone()),
            ..TargetRequest::new(target)
        };
        Ok(Build { targets: self.targets.iter().map(request).collect(), ..Build::default() })
    }

    /// Compiles a text with the compiler that `SLANGC` names.
    pub fn compile(text: &str, target: Target, flags: &[&str], output: &Path) -> anyhow::Result<Vec<u8>> {
        Proof::compile_entry_point(text, "run", target, flags, output)
    }

    pub(crate) fn compile_entry_point(
        text: &str,
        entry_point: &str,
        target: Target,
        flags: &[&str],
        output: &Path,
    ) -> anyhow::Result<Vec<u8>> {
        let source = output.with_extension("slang");
        std::fs::write(&source, text)?;
        let mut command = Command::new(std::env::var_os("SLANGC").context("SLANGC must name the compiler")?);
        command
            .arg(source)
            .args(["-target", target.name(), "-entry", entry_point, "-O0"])
            .args(flags)
            .arg("-o")
            .arg(output);
        let result = command.output().context("cannot run the compiler")?;
        let messages = String::from_utf8_lossy(&result.stderr);
        ensure!(result.status.success(), "slangc rejects it for {target}:\n{messages}");
        Ok(std::fs::read(output)?)
    }
}

pub(crate) fn apply(fix: &Fix, text: &mut String) {
    let mut edits = fix.edits.clone();
    edits.sort_by_key(|edit| edit.location.range.start());
    for edit in edits.iter().rev() {
        text.replace_range(std::ops::Range::<usize>::from(edit.location.range), &edit.text);
    }
}
