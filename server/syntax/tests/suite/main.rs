//! Tests of the public interface, from text to tokens, trees and problems.

mod errors;
mod fixture;
mod preprocessor;
mod properties;
mod trees;
