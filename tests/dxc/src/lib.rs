//! Asks DXC, Direct3D's shader compiler, whether it takes HLSL, validation included.
//!
//! DXC's library for Windows runs under Wine. `cargo xtask external` builds `driver.c`, puts the library beside it,
//! and names that folder in `DXC`.

use std::path::PathBuf;

use anyhow::Context;
use capabilities::Stage;
use xshell::{Shell, cmd};

pub struct Dxc {
    /// It holds `driver.exe`, `dxcompiler.dll` and Wine's prefix.
    pub folder: PathBuf,
}

#[derive(Clone, Debug)]
pub struct Job {
    pub code: String,
    pub entry_point: String,
    pub stage: Stage,
    /// The shader model is 6 and this.
    pub minor_version: u8,
}

impl Job {
    fn arguments(&self) -> Vec<String> {
        let kind = match self.stage {
            Stage::Vertex => "vs",
            Stage::Hull => "hs",
            Stage::Domain => "ds",
            Stage::Geometry => "gs",
            Stage::Fragment => "ps",
            Stage::Compute => "cs",
            Stage::Mesh => "ms",
            Stage::Amplification => "as",
            _ => "lib",
        };
        let mut arguments = vec!["-no-warnings".to_owned(), format!("-T{kind}_6_{}", self.minor_version)];
        if kind != "lib" {
            arguments.push(format!("-E{}", self.entry_point));
        }
        // slangc asks for them wherever the model has them.
        if self.minor_version >= 2 {
            arguments.push("-enable-16bit-types".to_owned());
        }
        arguments
    }
}

impl Dxc {
    pub fn from_env() -> anyhow::Result<Dxc> {
        let folder = std::env::var_os("DXC").context("DXC is not set: run `cargo xtask external`")?;
        Ok(Dxc { folder: folder.into() })
    }

    /// For each job, why DXC refuses it. Starting Wine costs far more than a job, so give many at once.
    pub fn refusals(&self, jobs: &[Job]) -> anyhow::Result<Vec<Option<String>>> {
        let shell = Shell::new()?;
        let scratch = shell.create_temp_dir()?;
        shell.change_dir(scratch.path());
        for (number, job) in jobs.iter().enumerate() {
            shell.write_file(format!("{number}.hlsl"), &job.code)?;
            shell.write_file(format!("{number}.arguments"), job.arguments().join("\n"))?;
        }

        shell.set_var("WINEPREFIX", self.folder.join("wine"));
        shell.set_var("WINEDEBUG", "-all");
        // Without this, a new prefix offers to download Mono and Gecko.
        shell.set_var("WINEDLLOVERRIDES", "mscoree=;mshtml=");
        let (driver, count) = (self.folder.join("driver.exe"), jobs.len().to_string());
        cmd!(shell, "wine {driver} dxcompiler.dll {count}").quiet().run().context("DXC's driver failed")?;

        let mut refusals = Vec::new();
        for number in 0..jobs.len() {
            let errors = String::from_utf8_lossy(&shell.read_binary_file(format!("{number}.errors"))?).into_owned();
            refusals.push(if errors.is_empty() { None } else { Some(errors) });
        }
        Ok(refusals)
    }
}
