// The debugger's buttons, variables and prompt.

import type { Machine } from "../../generated/xb99";
import type { Television } from "../console/television";
import { byId, messageOf, row } from "../dom";
import type { Editor } from "../editor/editor";
import { showStop } from "../editor/margins";

export class DebuggerPanel {
  onStop?: () => void;
  /** Whether the present stop is on show. Nothing is known after a command. */
  private isStopped?: boolean;
  private buttons = [...document.querySelectorAll<HTMLButtonElement>("[data-command]")];

  constructor(private television: Television, private editor: Editor) {
    for (const button of this.buttons) button.onclick = () => this.obey(button.dataset.command ?? "");
    byId("interrupt").onclick = () => television.machine?.pause();
    const prompt = byId<HTMLInputElement>("prompt");
    byId("ask").onsubmit = (event) => {
      event.preventDefault();
      this.obey(prompt.value);
      prompt.select();
    };
  }

  /** For a machine that has just been started. */
  reset(isDebugging: boolean): void {
    document.body.classList.toggle("debugging", isDebugging);
    byId("answer").textContent = "";
    showStop(this.editor.view);
    this.isStopped = undefined;
  }

  private obey(command: string): void {
    try {
      byId("answer").textContent = this.television.machine?.command(command) ?? "";
    } catch (error) {
      byId("answer").textContent = messageOf(error);
    }
    byId("answer").scrollTop = 0;
    this.isStopped = undefined;
    if (command === "continue") this.television.screen.focus();
  }

  follow(machine: Machine): void {
    const stop = machine.stopped();
    if (this.isStopped !== (this.isStopped = stop !== undefined)) {
      this.buttons.forEach((button) => (button.disabled = !stop));
      byId<HTMLButtonElement>("interrupt").disabled = Boolean(stop);
      const callers = [...(stop?.callers.slice(0, 8) ?? [])].map((line) => `, from ${line}`).join("");
      byId("where").textContent = stop ? `${stop.why ? `${stop.why} · ` : ""}Line ${stop.line}${callers}` : "Running";
      showStop(this.editor.view, stop?.row);
      if (stop?.row !== undefined && !this.editor.view.hasFocus) this.editor.revealRow(stop.row);
      if (stop) {
        this.showVariables(machine);
        this.onStop?.();
      }
    }
    stop?.free();
  }

  /** Those that have changed since the last stop stand out. */
  private showVariables(machine: Machine): void {
    const table = byId<HTMLTableSectionElement>("variables");
    const before = new Set([...table.rows].map((it) => it.textContent));
    const rows = machine.variables().map(({ name, value }) => row(name, value));
    rows.forEach((it) => it.classList.toggle("changed", before.size > 0 && !before.has(it.textContent)));
    table.replaceChildren(...rows);
  }
}
