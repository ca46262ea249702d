// The playground's page: its bar, its menus, and what it opens first.

import init, { gamePage } from "../generated/xb99";
import { byId, download } from "./dom";
import { allWorks, currentWork, EXAMPLES, newWork, type Work } from "./library";
import { linkTo, programIn } from "./link";
import { attempt, complain, tell } from "./notices";
import { readAll, workOf } from "./opening";
import { showLibrary } from "./panels/lists";
import { stemOf, withFolder } from "./runner";
import { Workshop } from "./workshop";
import "./playground.css";

addEventListener("error", ({ error }) => error && complain(error));
addEventListener("unhandledrejection", ({ reason }) => complain(reason));

const [, current] = await Promise.all([init({ module_or_path: "xb99_bg.wasm" }), currentWork().catch(complain)]);
const workshop = new Workshop();

function open(work: Work): void {
  byId("library").hidePopover();
  workshop.open(work);
  workshop.television.screen.focus();
}

/** A link's program is one more among the user's, unless it is there already. */
async function openLink(): Promise<boolean> {
  const fragment = location.hash;
  history.replaceState(null, "", location.href.split("#")[0]);
  const linked = programIn(fragment);
  if (!linked) return false;
  const works = await allWorks().catch(() => []);
  const known = works.find(({ name, text }) => name === linked.name && text === linked.text);
  open(known ?? newWork(linked.name, linked.text));
  workshop.store();
  return true;
}

async function openFiles(picked: File[]): Promise<void> {
  if (picked.length === 0) return;
  open(workOf(await readAll(picked)));
  workshop.store();
}

async function addFiles(picked: File[]): Promise<void> {
  (await readAll(picked)).forEach((bytes, path) => workshop.work.files.set(path, bytes));
  workshop.store();
  workshop.restart();
}

function pickFiles(use: (picked: File[]) => Promise<void>): void {
  const picker = byId<HTMLInputElement>("picker");
  picker.value = "";
  picker.onchange = () => use([...(picker.files ?? [])]).catch(complain);
  picker.click();
}

function listing(): string {
  if (!workshop.work.text.trim()) throw new Error("this needs a BASIC program");
  return workshop.work.text;
}

function build(form: "buildDisk" | "buildCartridge"): Uint8Array {
  listing();
  return withFolder(workshop.work, (folder, path) => folder[form](path));
}

async function game(): Promise<string> {
  const { name, original, disk, files } = workshop.work;
  const image = (original && original === disk && files.get(original)) || build("buildDisk");
  return gamePage(await (await fetch("player.html")).text(), name, image);
}

function share(): void {
  const field = byId<HTMLInputElement>("link");
  field.value = linkTo(workshop.work.name, listing());
  byId("link-files").hidden = [...workshop.work.files.keys()].every((path) => path.startsWith("saves/"));
  byId("sharing").showPopover();
  field.select();
}

async function copyLink(): Promise<void> {
  await navigator.clipboard.writeText(byId<HTMLInputElement>("link").value);
  byId("sharing").hidePopover();
  tell("The link is copied.");
}

const downloads: Record<string, () => Uint8Array | string | Promise<string>> = {
  ".dsk": () => build("buildDisk"),
  "8.bin": () => build("buildCartridge"),
  ".html": game,
  ".bas": listing,
};
for (const button of document.querySelectorAll<HTMLElement>("[data-download]")) {
  const ending = button.dataset.download ?? "";
  button.onclick = () => {
    byId("downloads").hidePopover();
    void attempt(async () => download(stemOf(workshop.work) + ending, await downloads[ending]()));
  };
}
for (const tab of document.querySelectorAll<HTMLElement>("[data-tab]")) {
  tab.onclick = () => workshop.showTab(tab.dataset.tab ?? "");
}
for (const button of document.querySelectorAll<HTMLElement>("nav [data-view]")) {
  button.onclick = () => workshop.showView(button.dataset.view ?? "");
}
byId("run").onclick = byId("restart").onclick = () => workshop.play();
byId("debug").onclick = () => workshop.debug();
byId("share").onclick = () => attempt(share);
byId("copy").onclick = () => attempt(copyLink);
byId("programs").onclick = () => showLibrary(open);
byId("new").onclick = () => {
  open(newWork("program", ""));
  document.querySelector<HTMLElement>(".cm-content")?.focus();
};
byId("open").onclick = () => pickFiles(openFiles);
byId("add").onclick = () => pickFiles(addFiles);
byId("name").oninput = () => {
  workshop.work.name = byId<HTMLInputElement>("name").value;
  workshop.store();
};

addEventListener("hashchange", () => openLink().catch(complain));
addEventListener("dragover", (event) => {
  if (!event.dataTransfer?.types.includes("Files")) return;
  event.preventDefault();
  document.body.classList.add("dropping");
});
addEventListener("dragleave", () => document.body.classList.remove("dropping"));
addEventListener("drop", (event) => {
  document.body.classList.remove("dropping");
  if (!event.dataTransfer?.files.length) return;
  event.preventDefault();
  openFiles([...event.dataTransfer.files]).catch(complain);
});

if (!(await openLink().catch(complain))) open(current ?? newWork(EXAMPLES[0].name, EXAMPLES[0].text));
workshop.transport.restoreSettings();
