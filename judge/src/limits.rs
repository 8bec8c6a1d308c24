//! What a submission, and the programs that judge it, may use.

use serde::Serialize;

#[derive(Clone, Debug, Serialize)]
pub struct Limits {
    /// `None` where it is to be inferred from the example submissions.
    pub seconds: Option<f64>,
    pub memory_mib: u64,
    pub output_mib: u64,
    /// The time limit must be at least this many times the slowest run that has to pass.
    pub pass_margin: f64,
    /// A run that has to time out must take at least this many time limits.
    pub timeout_margin: f64,
    pub(crate) resolution: f64,
    pub(crate) code_kib: Option<u64>,
    pub(crate) compile_seconds: f64,
    pub(crate) compile_memory_mib: u64,
    pub(crate) validation_seconds: f64,
    pub(crate) validation_memory_mib: u64,
    pub(crate) validation_output_mib: u64,
    pub(crate) passes: u32,
}

impl Limits {
    pub(crate) const SCRATCH_MIB: u64 = 64;

    /// Whether a case may run the submission more than once.
    pub fn is_multi_pass(&self) -> bool {
        self.passes > 1
    }
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            seconds: Some(2.0),
            memory_mib: 256,
            output_mib: 8,
            pass_margin: 2.0,
            timeout_margin: 1.5,
            resolution: 1.0,
            code_kib: None,
            compile_seconds: 30.0,
            compile_memory_mib: 2048,
            validation_seconds: 60.0,
            validation_memory_mib: 2048,
            validation_output_mib: 8,
            passes: 1,
        }
    }
}
