//! Drives the real binary, with the real sandbox, compilers and databases.

mod bad_input;
mod comparators;
mod containment;
mod languages;
mod lifecycle;
mod limits;
mod packages;
mod scoring;
mod submit;
mod support;
mod table;
mod validators;
mod verify;
