// The editor.

import { acceptCompletion, completionStatus, moveCompletionSelection, selectedCompletion } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { type Diagnostic, setDiagnostics } from "@codemirror/lint";
import { searchKeymap } from "@codemirror/search";
import { EditorState, type Text } from "@codemirror/state";
import { drawSelection, EditorView, highlightActiveLine, keymap, placeholder } from "@codemirror/view";
import type { Analysis } from "../../generated/xb99";
import "./editor.css";
import { language } from "./language";
import { margins, toggleBreakpoint } from "./margins";
import { diagnosticsOf, services } from "./services";

export interface Listener {
  analyse(text: string): Analysis;
  edited(text: string): void;
  breakpointsChanged(): void;
  run(): void;
}

function completeWithTab(view: EditorView): boolean {
  if (completionStatus(view.state) !== "active") return false;
  if (!selectedCompletion(view.state)) moveCompletionSelection(true)(view);
  return acceptCompletion(view);
}

export class Editor {
  readonly view: EditorView;
  private analysed?: { text: Text; analysis: Analysis };

  constructor(parent: HTMLElement, private listener: Listener) {
    this.view = new EditorView({ parent });
  }

  /** With no history and no breakpoints. `hint` shows while there is no text. */
  open(text: string, hint: string): void {
    const toggle = (offset: number) => {
      toggleBreakpoint(this.view, offset);
      this.listener.breakpointsChanged();
      return true;
    };
    const own = [
      { key: "Mod-Enter", run: () => (this.listener.run(), true) },
      { key: "F9", run: () => toggle(this.view.state.selection.main.head) },
      { key: "Tab", run: completeWithTab },
    ];
    const extensions = [
      [language(), margins(toggle), services(() => this.analysis())],
      [history(), drawSelection(), highlightActiveLine(), EditorView.lineWrapping, placeholder(hint)],
      keymap.of([...own, ...defaultKeymap, ...historyKeymap, ...searchKeymap]),
      EditorView.contentAttributes.of({ "aria-label": "The program", autocapitalize: "characters" }),
      // A dropped file is opened by the page, and not pasted here.
      EditorView.domEventHandlers({ drop: (event) => Boolean(event.dataTransfer?.files.length) }),
      EditorView.updateListener.of(({ docChanged, state }) => docChanged && this.listener.edited(state.doc.toString())),
    ];
    this.view.setState(EditorState.create({ doc: text, extensions }));
  }

  private analysis(): Analysis {
    const text = this.view.state.doc;
    if (this.analysed?.text !== text) {
      this.analysed?.analysis.free();
      this.analysed = undefined;
      this.analysed = { text, analysis: this.listener.analyse(text.toString()) };
    }
    return this.analysed.analysis;
  }

  /** Underlines what is wrong, and gives it. The files beside the program may have changed since the last time. */
  check(): Diagnostic[] {
    this.analysed?.analysis.free();
    this.analysed = undefined;
    const diagnostics = diagnosticsOf(this.analysis(), this.view.state.doc);
    this.view.dispatch(setDiagnostics(this.view.state, diagnostics));
    return diagnostics;
  }

  reveal(offset: number): void {
    const anchor = Math.min(offset, this.view.state.doc.length);
    this.view.dispatch({ selection: { anchor }, effects: EditorView.scrollIntoView(anchor, { yMargin: 80 }) });
  }

  revealRow(row: number): void {
    const { doc } = this.view.state;
    this.reveal(doc.line(Math.min(row + 1, doc.lines)).from);
  }
}
