// Where the time goes: the busiest lines in a table, and every line's share beside it.

import type { Machine } from "../../generated/xb99";
import { byId, make, row } from "../dom";
import type { Editor } from "../editor/editor";
import { showShares } from "../editor/margins";

const TOP = 12;

export function showProfile(machine: Machine, editor: Editor): void {
  const costs = machine.profile().toSorted((a, b) => b.cycles - a.cycles);
  const total = costs.reduce((sum, cost) => sum + cost.cycles, 0) || 1;
  showShares(editor.view, costs.map((cost) => [cost.row, cost.cycles / total]));
  const rows = costs.slice(0, TOP).map(({ row: place, line, cycles, runs, isNative }) => {
    const link = make("button", { className: "link", onpointerdown: () => editor.revealRow(place) }, String(line));
    const share = `${((100 * cycles) / total).toFixed(1)}%`;
    return row(link, share, cycles.toLocaleString("en"), runs.toLocaleString("en"), isNative ? "native" : "thread");
  });
  byId("costs").replaceChildren(...rows);
  costs.forEach((cost) => cost.free());
}
