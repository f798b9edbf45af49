//! Turns results into text and pictures. Nothing here prints.

pub mod bench;
pub mod comparison;
pub mod grid;
pub mod numbers;
pub mod plot;
pub mod solution;
pub mod svg;
pub mod table;
