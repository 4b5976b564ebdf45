//! Development tasks, run as `cargo xtask <task>`.

mod conformance;
mod external;
mod generate;
mod toolchain;

use std::path::Path;

use camino::Utf8PathBuf;

xflags::xflags! {
    cmd xtask {
        /// Regenerate the committed tables from the pinned compiler and Khronos's registries.
        cmd generate {
            /// Write nothing, and fail if a table is stale.
            optional --check
        }
        /// Check the compiler's built-in modules with our front end, and list the errors.
        cmd builtins {
            /// Also print each function's inferred capability set, as a JSON line.
            optional --sets
        }
        /// Run the pinned compiler and our analysis over a folder of shaders, and list the disagreements.
        cmd conformance {
            required folder: Utf8PathBuf
            /// A search path.
            repeated -I, --include path: Utf8PathBuf
            /// A macro, as NAME or NAME=VALUE.
            repeated -D, --define definition: String
        }
        /// Install the outside programs, and run every test that needs them.
        cmd external {
            /// Run only the tests whose name contains this.
            optional filter: String
        }
    }
}

fn main() -> anyhow::Result<()> {
    match Xtask::from_env_or_exit().subcommand {
        XtaskCmd::Generate(Generate { check: true }) => generate::check(),
        XtaskCmd::Generate(Generate { check: false }) => generate::write(),
        XtaskCmd::Builtins(Builtins { sets }) => generate::builtins::check_modules(sets),
        XtaskCmd::Conformance(Conformance { folder, include, define }) => conformance::run(&folder, &include, &define),
        XtaskCmd::External(External { filter }) => external::run(filter.as_deref()),
    }
}

fn project_root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask is a folder of the workspace")
}
