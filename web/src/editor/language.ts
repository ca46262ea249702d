// Extended BASIC's colours, and the editor's own.

import { HighlightStyle, StreamLanguage, syntaxHighlighting } from "@codemirror/language";
import type { Extension } from "@codemirror/state";
import { EditorView } from "@codemirror/view";
import { tags } from "@lezer/highlight";
import { keywords } from "../../generated/xb99";

const colours = HighlightStyle.define([
  { tag: tags.keyword, color: "var(--cyan)" },
  { tag: tags.typeName, color: "var(--blue)" },
  { tag: tags.string, color: "var(--green)" },
  { tag: tags.number, color: "var(--yellow)" },
  { tag: [tags.labelName, tags.punctuation], color: "var(--quiet)" },
  { tag: tags.comment, color: "var(--quiet)", fontStyle: "italic" },
]);

export function language(): Extension {
  const reserved = new Set(keywords());
  const basic = StreamLanguage.define({
    startState: () => ({ previous: "" }),
    token(stream, state) {
      if (stream.sol() && stream.match(/\s*\d+/)) return "labelName";
      if (stream.eatSpace()) return null;
      if (stream.match(/(!|REM\b).*/i)) return "comment";
      if (stream.match(/"[^"]*"?/)) return "string";
      if (stream.match(/(\d+\.?\d*|\.\d+)(E[-+]?\d+)?/i)) return "number";
      if (stream.match("::")) return "punctuation";
      const isName = stream.match(/[A-Z@_][\w@]*\$?/i) ?? !stream.next();
      const isCalled = state.previous === "CALL" || state.previous === "SUB";
      state.previous = stream.current().toUpperCase();
      if (isName && isCalled) return "typeName";
      return reserved.has(state.previous) ? "keyword" : null;
    },
    languageData: { wordChars: "$@" },
  });
  return [basic, syntaxHighlighting(colours), EditorView.theme({}, { dark: true })];
}
