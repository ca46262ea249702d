//! RUNTIME4 on the bare processor, held to `Real` and `f64`; and both held to results from TI's interpreter.

mod arithmetic;
mod functions;
mod fused;
mod machine;
mod numbers;
mod random;
mod scaled;
mod text;
mod unpacked;
mod whole;
