//! Turns results into text and pictures. Nothing here prints.

pub mod bench;
pub mod campaign;
pub mod commands;
pub mod comparison;
pub mod estimate;
pub mod evidence;
pub mod grid;
pub mod machine;
pub mod numbers;
pub mod plot;
pub mod solution;
pub mod step;
pub mod svg;
pub mod table;
