//! Drives the real binary, with the real sandbox, compilers and databases.

mod against;
mod bad_input;
mod comparators;
mod containment;
mod cover;
mod credit;
mod faults;
mod formats;
mod grade;
mod grade_archives;
mod grade_handback;
mod grade_hunt;
mod grade_intake;
mod grade_report;
mod grade_rules;
mod grade_term;
mod grade_whose;
mod hunt;
mod infer;
mod lab_files;
mod lab_functions;
mod lab_points;
mod lab_prompts;
mod lab_suites;
mod languages;
mod lifecycle;
mod limits;
#[path = "../programs/made_up.rs"]
mod made_up;
mod manual;
mod mpi;
mod ordinary;
mod packages;
#[path = "../servers/postgres.rs"]
mod postgres;
#[path = "../servers/process.rs"]
mod process;
mod projects;
mod promises;
mod refuting;
mod scoring;
mod secrets;
mod similar;
mod site;
mod strengthen;
mod submit;
mod support;
mod table;
mod troubled;
mod unsound;
mod validators;
mod verify;
mod verify_reference;
mod waiting;
mod warm;
mod without_namespaces;
