//! RANDOMIZE with a seed.

use super::{Sweep, each};

#[test]
fn seeds_of_every_first_digit() {
    let seeds = ["I", "-I", "-I-.5", "-I-.99", "-I*1E4-1234", "-I/1E6", "I+2/3"];
    let case = "H=0 :: FOR I=0 TO 100 :: RANDOMIZE % :: H=H+RND*I+RND :: NEXT I :: PRINT H";
    Sweep::new("seeds").cases(each(case, seeds)).check();
}
