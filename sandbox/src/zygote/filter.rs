//! The words in which system-call filters are written.

use libc::{c_int, c_long};
use seccompiler::{
    BackendError, BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition, SeccompFilter,
    SeccompRule, TargetArch,
};
use std::collections::BTreeMap;

pub(super) type Rules = Result<Vec<SeccompRule>, BackendError>;
/// A call matches if one of its rules does, or if it has none. It may be listed more than once.
pub(super) type Calls = Vec<(c_long, Vec<SeccompRule>)>;

pub(super) fn always(calls: &[c_long]) -> Calls {
    calls.iter().map(|&call| (call, Vec::new())).collect()
}

/// For an argument of 32 bits. The kernel reads no more of it.
pub(super) fn equals(index: u8, mask: u32, value: c_int) -> Result<SeccompCondition, BackendError> {
    SeccompCondition::new(index, SeccompCmpArgLen::Dword, SeccompCmpOp::MaskedEq(mask.into()), (value as u32).into())
}

pub(super) fn is_exactly(index: u8, value: u64) -> Result<SeccompCondition, BackendError> {
    SeccompCondition::new(index, SeccompCmpArgLen::Qword, SeccompCmpOp::Eq, value)
}

pub(super) fn argument_in(index: u8, mask: u32, values: &[c_int]) -> Rules {
    values.iter().map(|&value| SeccompRule::new(vec![equals(index, mask, value)?])).collect()
}

pub(super) fn apply(calls: Calls, otherwise: SeccompAction, matched: SeccompAction) -> Result<(), seccompiler::Error> {
    let mut merged = BTreeMap::<c_long, Vec<SeccompRule>>::new();
    for (call, rules) in calls {
        merged.entry(call).or_default().extend(rules);
    }
    let filter = SeccompFilter::new(merged, otherwise, matched, TargetArch::x86_64)?;
    seccompiler::apply_filter(&BpfProgram::try_from(filter)?)
}
