// What is shown beside the lines: breakpoints, where the program has stopped, and the profile.

import { type EditorState, type Extension, RangeSet, type RangeValue, StateEffect, StateField } from "@codemirror/state";
import { Decoration, EditorView, gutter, GutterMarker } from "@codemirror/view";
import { make } from "../dom";

/** Marks at the starts of rows, which move with the text. */
class Marks<Mark extends RangeValue> {
  private replace = StateEffect.define<RangeSet<Mark>>();
  readonly field = StateField.define<RangeSet<Mark>>({
    create: () => RangeSet.empty,
    update: (marks, { effects, changes }) => effects.find((it) => it.is(this.replace))?.value ?? marks.map(changes),
  });

  set(view: EditorView, marks: [row: number, mark: Mark][]): void {
    const { doc } = view.state;
    const ranges = marks.filter(([row]) => row < doc.lines).map(([row, mark]) => mark.range(doc.line(row + 1).from));
    view.dispatch({ effects: this.replace.of(RangeSet.of(ranges, true)) });
  }

  rows(state: EditorState): number[] {
    const rows = new Set<number>();
    state.field(this.field).between(0, state.doc.length, (from) => void rows.add(state.doc.lineAt(from).number - 1));
    return [...rows];
  }
}

class Dot extends GutterMarker {
  override elementClass = "breakpoint";
}

class Share extends GutterMarker {
  constructor(private share: number) {
    super();
  }

  override toDOM(): HTMLElement {
    const bar = make("span", { className: "share" }, `${(100 * this.share).toFixed(1)}%`);
    bar.style.setProperty("--share", `${100 * Math.sqrt(this.share)}%`);
    return bar;
  }
}

const breakpoints = new Marks<GutterMarker>();
const shares = new Marks<GutterMarker>();
const stop = new Marks<Decoration>();

export function breakpointRows(state: EditorState): number[] {
  return breakpoints.rows(state);
}

export function toggleBreakpoint(view: EditorView, offset: number): void {
  const row = view.state.doc.lineAt(offset).number - 1;
  const rows = new Set(breakpoints.rows(view.state));
  if (!rows.delete(row)) rows.add(row);
  breakpoints.set(view, [...rows].map((each) => [each, new Dot()]));
}

export function showShares(view: EditorView, rows: [row: number, share: number][]): void {
  shares.set(view, rows.map(([row, share]) => [row, new Share(share)]));
}

export function showStop(view: EditorView, row?: number): void {
  stop.set(view, row === undefined ? [] : [[row, Decoration.line({ class: "stopped" })]]);
}

export function margins(onClick: (offset: number) => void): Extension {
  const domEventHandlers = {
    click(_: EditorView, line: { from: number }) {
      onClick(line.from);
      return true;
    },
  };
  return [
    [breakpoints.field, shares.field, stop.field, EditorView.decorations.from(stop.field)],
    gutter({ class: "breakpoints", markers: (view) => view.state.field(breakpoints.field), renderEmptyElements: true, domEventHandlers }),
    gutter({ class: "shares", markers: (view) => view.state.field(shares.field) }),
  ];
}
