//! The pinned compiler's library, loaded into this process.

use std::ffi::{CString, c_char, c_int, c_void};
use std::mem::ManuallyDrop;
use std::path::{Path, PathBuf};
use std::{ptr, slice};

use anyhow::ensure;
use libloading::Library;

use super::{SLANG_VERSION, slang_folder};

type Handle = *mut c_void;

pub(crate) struct Compiler {
    /// Never unloaded: the session lives as long as the process.
    library: ManuallyDrop<Library>,
    library_path: PathBuf,
    session: Handle,
}

/// The methods of an `ISlangBlob`, after the three that every interface starts with.
#[repr(C)]
struct BlobMethods {
    unknown: [usize; 3],
    start: unsafe extern "C" fn(Handle) -> *const u8,
    size: unsafe extern "C" fn(Handle) -> usize,
}

impl Compiler {
    pub(crate) fn load() -> anyhow::Result<Self> {
        let library_path = slang_folder()?.join(format!("libslang-compiler.so.0.{SLANG_VERSION}"));
        // SAFETY: here and below, the library is the pinned release, and each signature is that of its headers.
        let library = unsafe { Library::new(&library_path) }?;
        let session =
            unsafe { library.get::<unsafe extern "C" fn(*const c_char) -> Handle>(b"spCreateSession")?(ptr::null()) };
        ensure!(!session.is_null(), "the compiler could not create a session");
        Ok(Self { library: ManuallyDrop::new(library), library_path, session })
    }

    pub(crate) fn library_path(&self) -> &Path {
        &self.library_path
    }

    /// The source text of the built-in module `core` or `glsl`.
    pub(crate) fn builtin_module(&self, name: &str) -> anyhow::Result<String> {
        const SYMBOL: &[u8] = b"_ZN5Slang22getBuiltinModuleSourceERKNS_18UnownedStringSliceEPP10ISlangBlob";
        let bounds = name.as_bytes().as_ptr_range();
        let mut blob: Handle = ptr::null_mut();
        let bytes = unsafe {
            let source = self.library.get::<unsafe extern "C" fn(&[*const u8; 2], &mut Handle) -> c_int>(SYMBOL)?;
            source(&[bounds.start, bounds.end], &mut blob);
            ensure!(!blob.is_null(), "the compiler has no built-in module `{name}`");
            let methods = &**blob.cast::<*const BlobMethods>();
            slice::from_raw_parts((methods.start)(blob), (methods.size)(blob))
        };
        Ok(str::from_utf8(bytes)?.trim_end_matches('\0').to_owned())
    }

    pub(crate) fn find_capability(&self, name: &str) -> anyhow::Result<Option<u32>> {
        self.find(b"spFindCapability", name)
    }

    pub(crate) fn find_profile(&self, name: &str) -> anyhow::Result<Option<u32>> {
        self.find(b"spFindProfile", name)
    }

    fn find(&self, symbol: &[u8], name: &str) -> anyhow::Result<Option<u32>> {
        let name = CString::new(name)?;
        let id = unsafe {
            self.library.get::<unsafe extern "C" fn(Handle, *const c_char) -> u32>(symbol)?(self.session, name.as_ptr())
        };
        Ok((id != 0).then_some(id))
    }
}

#[cfg(test)]
mod tests {
    #[test]
    #[ignore = "run by cargo xtask external"]
    fn reads_the_built_in_modules() {
        let compiler = super::Compiler::load().unwrap();
        assert!(compiler.builtin_module("core").unwrap().contains("ByteAddressBuffer"));
        assert!(compiler.builtin_module("glsl").unwrap().contains("gl_Position"));
    }
}
