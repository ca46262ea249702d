// The lists of problems, of files and of programs.

import type { Diagnostic } from "@codemirror/lint";
import { byId, download, make, row } from "../dom";
import type { Editor } from "../editor/editor";
import { allWorks, EXAMPLES, forget, newWork, type Work } from "../library";

const MOST_PROBLEMS = 50;

export function showProblems(diagnostics: Diagnostic[], editor: Editor): void {
  const item = ({ from, severity, message }: Diagnostic) => {
    const line = editor.view.state.doc.lineAt(from);
    const place = /^\s*(\d+)/.exec(line.text)?.[1] ?? `Row ${line.number}`;
    const onclick = () => {
      editor.reveal(from);
      editor.view.focus();
    };
    return make("li", { className: severity }, make("button", { onclick }, make("b", {}, place), make("span", {}, message)));
  };
  const problems = diagnostics.filter(({ severity }) => severity !== "info");
  byId("problems").replaceChildren(...problems.slice(0, MOST_PROBLEMS).map(item));
}

export function showFiles(work: Work, onRemoved: () => void): void {
  const item = ([path, bytes]: [string, Uint8Array]) => {
    const name = path.replace(/^saves\//, "");
    const remove = () => confirm(`Remove ${name}?`) && work.files.delete(path) && onRemoved();
    const isNeeded = path === work.original || path === work.disk;
    return row(
      make("button", { className: "link", title: "Download", onclick: () => download(name, bytes) }, name),
      name === path ? "" : "written by the program",
      `${bytes.length.toLocaleString("en")} bytes`,
      isNeeded ? "" : make("button", { className: "link", onclick: remove }, "Remove"),
    );
  };
  byId("file-list").replaceChildren(...[...work.files].map(item));
}

export async function showLibrary(open: (work: Work) => void): Promise<void> {
  const entry = (work: Work, about: string) => {
    const onclick = () => open(work);
    return make("button", { className: "entry", onclick }, make("b", {}, work.name), make("span", {}, about));
  };
  const own = (work: Work) => {
    const onclick = () => confirm(`Delete ${work.name} and its files?`) && forget(work).then(() => showLibrary(open));
    const when = new Date(work.changed).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
    return make("li", {}, entry(work, when), make("button", { className: "link", ariaLabel: `Delete ${work.name}`, onclick }, "Delete"));
  };
  byId("examples").replaceChildren(...EXAMPLES.map((it) => make("li", {}, entry(newWork(it.name, it.text), it.about))));
  byId("own").replaceChildren(...(await allWorks()).map(own));
}
