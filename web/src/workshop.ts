// One program being worked on: its editor, its console, and the panels that look into it.

import { Analysis, type Machine, Mode } from "../generated/xb99";
import { Television } from "./console/television";
import { byId, messageOf, sentence } from "./dom";
import { Editor } from "./editor/editor";
import { breakpointRows, showShares } from "./editor/margins";
import { keep, newWork, setCurrent, type Work } from "./library";
import { complain, tell } from "./notices";
import { DebuggerPanel } from "./panels/debugger";
import { showFiles, showProblems } from "./panels/lists";
import { showProfile } from "./panels/profile";
import { Transport } from "./panels/transport";
import { showPatterns, showSprites } from "./panels/video";
import { Runner, withFolder } from "./runner";

/** How long after the last key a text is checked and run, in milliseconds. */
const SETTLING = 80;
/** A program that takes longer than this to start waits for a real pause, or it would hold up the typing. */
const SLOW = 600;

export class Workshop {
  work = newWork("program", "");
  readonly television = new Television();
  readonly transport = new Transport(this.television);
  private editor = new Editor(byId("editor"), {
    analyse: (text) => withFolder(this.work, (folder, path) => new Analysis(folder, path, text)),
    edited: (text) => this.edited(text),
    breakpointsChanged: () => this.breakpointsChanged(),
    run: () => this.play(),
  });
  private runner = new Runner(this.television, (work) => this.store(work));
  private debugger = new DebuggerPanel(this.television, this.editor);
  private tab = "patterns";
  private settling?: number;
  private startTime = 0;
  /** Whether the text has changed since the machine was started, so that their rows may differ. */
  private isStale = false;

  constructor() {
    const { television } = this;
    byId("bezel").prepend(television.screen);
    byId("player").append(television.touch.element);
    television.onFailure = complain;
    television.onFrame = (machine) => this.runner.mode === Mode.Debug && this.debugger.follow(machine);
    television.onGlance = (machine) => this.glance(machine);
    this.debugger.onStop = () => {
      this.showTab("debugger");
      // On a phone the game would only seem to hang. Whoever is in the code is left there.
      if (document.body.dataset.view === "play") this.showView("inspect");
    };
  }

  open(work: Work): void {
    clearTimeout(this.settling);
    this.runner.stop();
    this.work = work;
    this.startTime = 0;
    this.debugger.reset(false);
    this.transport.reset();
    const hint = work.original ? `${work.original} has no BASIC to list.` : "Type or paste a program, or drop a file here.";
    this.editor.open(work.text, hint);
    byId<HTMLInputElement>("name").value = work.name;
    if (!this.restart()) this.showView("code");
    showFiles(work, () => this.store());
    setCurrent(work);
  }

  store(work = this.work): void {
    if (work === this.work) showFiles(work, () => this.store());
    const failed = (error: unknown) => tell(`The browser could not keep this program, so download it. ${messageOf(error)}`, "trouble");
    keep(work).then(() => setCurrent(this.work), failed);
  }

  /** Starts the program afresh, with the keys going to it. */
  play(): void {
    if (this.restart()) this.showView("play");
    else this.showView("code");
    if (!this.isStale) this.television.screen.focus();
  }

  /** Starts it in the debugger, before its first line. */
  debug(): void {
    const hasStarted = this.start(Mode.Debug) !== undefined;
    if (hasStarted) this.showTab("debugger");
    this.showView(hasStarted ? "inspect" : "code");
  }

  restart(): boolean {
    const hasBreakpoints = breakpointRows(this.editor.view.state).length > 0;
    const machine = this.start(hasBreakpoints ? Mode.Debug : this.tab === "profile" && this.work.text ? Mode.Profile : Mode.Run);
    if (hasBreakpoints) machine?.begin();
    return machine !== undefined;
  }

  /** Whether it is free of errors. */
  private check(): boolean {
    const diagnostics = this.editor.check();
    showProblems(diagnostics, this.editor);
    const errors = diagnostics.filter((it) => it.severity === "error").length;
    if (errors) this.setStatus("error", errors === 1 ? "1 error" : `${errors} errors`);
    return errors === 0;
  }

  private setStatus(className: "error" | "fine" | "", textContent: string): void {
    Object.assign(byId("status"), { className, textContent });
  }

  private start(mode: Mode): Machine | undefined {
    const began = performance.now();
    this.setStatus("", "");
    if ((!this.check() || !this.work.text.trim()) && !this.work.original) return undefined;
    let machine;
    try {
      machine = this.runner.start(this.work, mode);
    } catch (error) {
      if (error instanceof WebAssembly.RuntimeError) complain(error);
      this.setStatus("error", messageOf(error));
      return undefined;
    }
    this.isStale = false;
    this.startTime = Math.round(performance.now() - began);
    this.setStatus("fine", machine.isCompiled ? `Compiled in ${this.startTime} ms` : "Machine code");
    this.debugger.reset(mode === Mode.Debug);
    this.transport.reset(machine);
    showShares(this.editor.view, []);
    if (mode === Mode.Debug) machine.setBreakpoints(Uint32Array.from(breakpointRows(this.editor.view.state)));
    performance.mark("started");
    return machine;
  }

  private edited(text: string): void {
    performance.mark("edited");
    Object.assign(this.work, { text, original: undefined });
    this.isStale = true;
    this.store();
    clearTimeout(this.settling);
    this.settling = window.setTimeout(() => {
      if (byId<HTMLInputElement>("live").checked) this.restart();
      else if (this.check()) this.setStatus("", "Changed since it was started");
    }, this.startTime > SLOW ? 2 * this.startTime : SETTLING);
  }

  private breakpointsChanged(): void {
    if (this.runner.mode !== Mode.Debug || this.isStale) this.restart();
    else this.television.machine?.setBreakpoints(Uint32Array.from(breakpointRows(this.editor.view.state)));
  }

  showTab(name: string): void {
    this.tab = name;
    for (const tab of document.querySelectorAll<HTMLElement>("[data-tab]")) {
      tab.ariaSelected = String(tab.dataset.tab === name);
      byId(tab.dataset.tab ?? "").hidden = tab.dataset.tab !== name;
    }
    if (name === "profile" && this.runner.mode !== Mode.Profile && this.work.text) this.start(Mode.Profile);
    this.television.glance();
  }

  /** A phone shows one of the code, the console and the panels at a time. */
  showView(name: string): void {
    document.body.dataset.view = name;
    for (const button of document.querySelectorAll<HTMLElement>("nav [data-view]")) {
      button.ariaPressed = String(button.dataset.view === name);
    }
  }

  private glance(machine: Machine): void {
    this.runner.collect(machine);
    machine.takeWarnings().forEach((warning) => tell(sentence(warning), "trouble"));
    if (this.tab === "patterns") showPatterns(machine);
    if (this.tab === "sprites") showSprites(machine);
    if (this.runner.mode === Mode.Profile && !this.isStale) showProfile(machine, this.editor);
  }
}
