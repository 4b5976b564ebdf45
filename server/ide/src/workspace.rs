//! What a feature that edits must know beyond its own document.

use camino::Utf8PathBuf;
use edits::Program;
use syntax::FileId;

use crate::Document;

/// It is asked only when there is something to judge, so its answers may be costly.
pub trait Workspace {
    /// Every root module, with its settings.
    fn programs(&self) -> Vec<Program<'_>>;

    /// Its sources and headers, absolute.
    fn files(&self) -> &[Utf8PathBuf];

    /// Why no edit may touch a file, as in "it is outside the workspace".
    fn protection(&self, file: FileId) -> Option<String>;
}

impl<'a> Document<'a> {
    pub(crate) fn program(self) -> Program<'a> {
        Program { module: self.module, build: self.build }
    }

    /// Its own program first, since the workspace may not have found it yet.
    pub(crate) fn programs(self, workspace: &'a dyn Workspace) -> Vec<Program<'a>> {
        let mut programs = workspace.programs();
        programs.insert(0, self.program());
        programs
    }
}
