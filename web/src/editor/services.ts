// The compiler's diagnostics, hover and completion, in CodeMirror's terms.

import { autocompletion, type CompletionContext } from "@codemirror/autocomplete";
import type { Diagnostic } from "@codemirror/lint";
import type { Extension, Text } from "@codemirror/state";
import { hoverTooltip } from "@codemirror/view";
import type { Analysis, Note } from "../../generated/xb99";
import { make } from "../dom";

function rangeOf(note: Note, text: Text): { from: number; to: number } {
  const offset = (row: number, column: number) => {
    const line = text.line(Math.min(row + 1, text.lines));
    return Math.min(line.from + column, line.to);
  };
  return { from: offset(note.row, note.column), to: offset(note.endRow, note.endColumn) };
}

function placeOf(offset: number, text: Text): [row: number, column: number] {
  const line = text.lineAt(offset);
  return [line.number - 1, offset - line.from];
}

/** Help has only fenced code and plain rows. */
function helpOf(markdown: string): HTMLElement {
  const [first, ...rest] = markdown.split(/^(`{3,})xbasic\n([^]*?)\n\1$/m);
  const prose = (text: string) => (text.trim() ? [make("p", {}, text.trim().replace(/^- /gm, "• "))] : []);
  const parts = rest.flatMap((text, at): HTMLElement[] => [[], [make("pre", {}, text)], prose(text)][at % 3]);
  return make("div", { className: "help" }, ...prose(first), ...parts);
}

export function diagnosticsOf(analysis: Analysis, text: Text): Diagnostic[] {
  return analysis.diagnostics().map((note) => ({
    ...rangeOf(note, text),
    severity: note.kind as Diagnostic["severity"],
    message: note.help ? `${note.text}\n${note.help}` : note.text,
  }));
}

export function services(analysis: () => Analysis): Extension {
  const complete = ({ state, pos, explicit }: CompletionContext) => {
    const before = state.sliceDoc(state.doc.lineAt(pos).from, pos);
    const isProse = /!|\b(REM|DATA|IMAGE)\b/i.test(before.replace(/"[^"]*"/g, ""));
    if (!explicit && (isProse || !/(\b[A-Z][\w@]*|CALL |LINK\(")$/i.test(before))) return null;
    const notes = analysis().completions(...placeOf(pos, state.doc));
    const options = notes.map(({ text, kind, help }) => ({ label: text, type: kind, info: help && (() => helpOf(help)) }));
    return notes.length ? { from: rangeOf(notes[0], state.doc).from, options, validFor: /^[\w@$]*$/ } : null;
  };
  const hover = hoverTooltip(({ state }, pos) => {
    const note = analysis().hover(...placeOf(pos, state.doc));
    if (!note) return null;
    const { from, to } = rangeOf(note, state.doc);
    return { pos: from, end: to, create: () => ({ dom: helpOf(note.help ?? "") }) };
  });
  // Nothing is chosen at first, so that Enter after a short name ends the line.
  return [autocompletion({ override: [complete], selectOnOpen: false, icons: false }), hover];
}
