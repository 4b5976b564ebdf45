//! The official language server, which the pinned release has only as a function of its library.

use std::ffi::c_int;

use libloading::Library;

use crate::toolchain;

#[repr(C)]
struct Options {
    is_visual_studio: bool,
    updates_diagnostics_periodically: bool,
}

/// Serves on this process's stdio.
pub(crate) fn serve() -> anyhow::Result<()> {
    const SYMBOL: &[u8] = b"_ZN5Slang17runLanguageServerENS_28LanguageServerStartupOptionsE";
    let path = toolchain::slangc()?.with_file_name(format!("libslang-compiler.so.0.{}", generator::EMBEDDED_VERSION));
    // SAFETY: the library is the pinned release, and the signature is that of its headers.
    let status = unsafe {
        let library = Library::new(path)?;
        library.get::<unsafe extern "C" fn(Options) -> c_int>(SYMBOL)?(Options {
            is_visual_studio: false,
            updates_diagnostics_periodically: true,
        })
    };
    anyhow::ensure!(status >= 0, "slangd failed");
    Ok(())
}
