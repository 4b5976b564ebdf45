//! Asks NVRTC, NVIDIA's compiler of CUDA kernels, whether it takes a source. No GPU is needed.
//!
//! `cargo xtask external` installs NVIDIA's wheels, and names their `nvidia` folder in `NVRTC`.

use std::ffi::{CStr, CString, c_char, c_int, c_void};
use std::path::PathBuf;
use std::ptr::{null, null_mut};

use anyhow::{Context, ensure};
use capabilities::Stage;
use libloading::Library;

type Program = *mut c_void;
type Texts = *const *const c_char;
type Create = unsafe extern "C" fn(*mut Program, *const c_char, *const c_char, c_int, Texts, Texts) -> c_int;
type Compile = unsafe extern "C" fn(Program, c_int, Texts) -> c_int;
type GetLogSize = unsafe extern "C" fn(Program, *mut usize) -> c_int;
type GetLog = unsafe extern "C" fn(Program, *mut u8) -> c_int;
type Destroy = unsafe extern "C" fn(*mut Program) -> c_int;

pub struct Nvrtc {
    library: Library,
    options: Vec<CString>,
}

impl Nvrtc {
    /// The other stages need OptiX's headers, or are no kernels.
    pub fn judges(stage: Stage) -> bool {
        stage == Stage::Compute
    }

    pub fn from_env() -> anyhow::Result<Nvrtc> {
        let folder = PathBuf::from(std::env::var_os("NVRTC").context("NVRTC is not set: run `cargo xtask external`")?);
        // SAFETY: loading NVIDIA's library runs only its own initialisers.
        let library = unsafe { Library::new(folder.join("cuda_nvrtc/lib/libnvrtc.so.12"))? };
        let mut options = vec!["-std=c++17".to_owned(), "-arch=compute_90".to_owned(), "-w".to_owned()];
        options.push("-DSLANG_CUDA_ENABLE_HALF=1".to_owned());
        for package in ["cuda_runtime", "cuda_nvcc", "cuda_cccl"] {
            options.push(format!("-I{}", folder.join(package).join("include").display()));
        }
        Ok(Nvrtc { library, options: options.into_iter().map(CString::new).collect::<Result<_, _>>()? })
    }

    /// Why NVRTC refuses the source.
    pub fn refusal(&self, code: &str) -> anyhow::Result<Option<String>> {
        let code = CString::new(code)?;
        let options: Vec<*const c_char> = self.options.iter().map(|option| option.as_ptr()).collect();
        // SAFETY: the signatures are those of `nvrtc.h`. Each text ends in a zero and outlives the program, and the
        // log's buffer has the size that NVRTC asks for.
        unsafe {
            let mut program = null_mut();
            let create = self.library.get::<Create>(b"nvrtcCreateProgram")?;
            let status = create(&mut program, code.as_ptr(), c"kernel.cu".as_ptr(), 0, null(), null());
            ensure!(status == 0, "NVRTC cannot create a program: status {status}");

            let compile = self.library.get::<Compile>(b"nvrtcCompileProgram")?;
            let status = compile(program, options.len().try_into()?, options.as_ptr());
            let mut size = 0;
            self.library.get::<GetLogSize>(b"nvrtcGetProgramLogSize")?(program, &mut size);
            let mut log = vec![0; size];
            self.library.get::<GetLog>(b"nvrtcGetProgramLog")?(program, log.as_mut_ptr());
            self.library.get::<Destroy>(b"nvrtcDestroyProgram")?(&mut program);

            let log = CStr::from_bytes_until_nul(&log)?.to_string_lossy().into_owned();
            Ok(if status == 0 { None } else { Some(log) })
        }
    }
}
