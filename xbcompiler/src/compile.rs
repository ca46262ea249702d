//! The passes in their order, from the syntax tree to the image.

use std::borrow::Cow;

use crate::diagnostic::Report;
use crate::forms::{self, SaveAs, SaveError, Source};
use crate::image::{self, Compiled, Demand, Shortage};
use crate::ir::Program;
use crate::optimisation::Optimisation;
use crate::options::Options;
use crate::pacing::{self, Extent, Pace};
use crate::passes::{
    batches, copies, decimals, floors, inline, kept_cells, long, loops, places, products, quick, settle, shortcuts,
    simplify, steps, subs, tables, tidy, unpacked, unroll,
};
use crate::ranges;

/// The program in the intermediate form, before any pass. `None` if the report has an error.
pub fn lower(source: &Source, options: &Options, report: &mut Report) -> Option<Program> {
    let mut options = Cow::Borrowed(options);
    if let Some(Err(error)) = source.embedded.as_ref().map(|embedded| options.to_mut().linked.embed(embedded)) {
        report.error(None, format!("the machine code that is saved in the program can't be linked: {error}"));
    }
    let (options, before) = (&*options, report.fault_count());
    let program = (!report.has_errors()).then(|| crate::lower::lower(&source.program, options, report))?;
    crate::juwel::suggest(source, options, report.fault_count() - before, report);
    if report.has_errors() {
        return None;
    }
    crate::prescan::warn_of_refusals(source, report);
    Some(program)
}

/// Reports all that [`compile`] does but a shortage of memory, in a fraction of its time.
pub fn check(source: &Source, options: &Options, report: &mut Report) {
    lower(source, options, report);
}

/// `None` if the report has an error.
pub fn compile(source: &Source, options: &Options, report: &mut Report) -> Option<Compiled> {
    let mut program = lower(source, options, report)?;
    (program.line_runs, program.is_for_debugging) = (options.line_runs.clone(), options.is_for_debugging);
    program.optimisation = options.optimisation;
    program.shares_phrases = options.optimisation == Optimisation::Size && !options.is_for_debugging;
    let is_too_large = || matches!(forms::save(&source.tokens, &[], SaveAs::Long), Err(SaveError::TooLarge(_)));
    let has_own_machine = options.pace.is_some() || options.integer || !is_too_large();
    let paced = |extent: Extent| {
        let mut program = program.clone();
        program.pacing = pacing::run(&mut program, options.pace.unwrap_or(Pace::Times(1.0)), extent);
        program
    };
    let built = match paced(if has_own_machine { Extent::All } else { Extent::Delays }) {
        first if has_own_machine && first.pacing.is_some() => optimise_and_build(first, source, options, Demand::Whole)
            .or_else(|_| optimise_and_build(paced(Extent::Lean), source, options, Demand::Nothing)),
        first => optimise_and_build(first, source, options, Demand::Nothing),
    };
    let compiled = built.map_err(|shortage| shortage.tell(report)).ok()?;
    report.append(compiled.losses.clone());
    Some(compiled)
}

/// Builds the quickest form of the program that has the room.
fn optimise_and_build(
    mut program: Program,
    source: &Source,
    options: &Options,
    demand: Demand,
) -> Result<Compiled, Shortage> {
    subs::resolve(&mut program);
    loops::resolve(&mut program);
    settle::run(&mut program);
    tidy::run(&mut program);
    if options.optimisation == Optimisation::Speed {
        steps::run(&mut program);
        // The copies must not cost the program any of its room.
        if let Some(unrolled) = unroll::run(&program)
            && let Some(compiled) = build_resolved(unrolled, source, options, demand).ok().filter(|it| it.is_whole)
        {
            return Ok(compiled);
        }
    }
    build_resolved(program, source, options, demand)
}

fn build_resolved(
    mut program: Program,
    source: &Source,
    options: &Options,
    demand: Demand,
) -> Result<Compiled, Shortage> {
    let wants_native = options.optimisation == Optimisation::Speed;
    if wants_native {
        inline::run(&mut program);
    }
    let ranges = ranges::analyse(&mut program, options.optimisation != Optimisation::None);
    simplify::run(&mut program);
    tidy::run(&mut program);
    // A debugger shows the screen as it is at each line.
    if wants_native && !options.is_for_debugging {
        let (mut batched, mut ranges) = (program.clone(), ranges.clone());
        batches::run(&mut batched);
        kept_cells::run(&mut batched);
        copies::run(&mut batched);
        shortcuts::run(&mut batched);
        tables::run(&mut batched, &mut ranges);
        decimals::run(&mut batched, &ranges);
        places::run(&mut batched);
        let long = long::Long::of(&batched);
        long.mark_sums(&batched, &mut ranges);
        floors::run(&mut batched, &long);
        unpacked::run(&mut batched, &mut ranges, &long);
        products::run(&mut batched, &long);
        tidy::run(&mut batched);
        let build = |form: Option<Program>, demand| image::build(form?, &ranges, source, options, demand).ok();
        if let Some(compiled) = build(quick::with_all(&batched, &ranges), Demand::Roomy)
            .or_else(|| build(quick::with_hottest(&batched, &ranges), Demand::Compact))
        {
            return Ok(compiled);
        }
        // Their copies of the screen take memory, which the program may need itself.
        let demand = match demand {
            Demand::Nothing => Demand::WholeIfNear,
            demand => demand,
        };
        if let Some(compiled) = build(Some(batched), demand) {
            return Ok(compiled);
        }
    }
    image::build(program, &ranges, source, options, demand)
}
