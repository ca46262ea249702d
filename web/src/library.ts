// The user's programs, kept in the browser, and the examples.

import { createStore, del, get, update, values } from "idb-keyval";
import cave from "../../examples/crystal-cave.bas";
import harbour from "../../examples/harbour.bas";
import hello from "../../examples/hello.bas";
import mandelbrot from "../../examples/mandelbrot.bas";
import type { Files } from "./files";

export interface Work {
  id: string;
  /** How often it has been stored. */
  revision: number;
  changed: number;
  name: string;
  text: string;
  /** Those beside it, and under `saves/` those that it wrote. */
  files: Files;
  /** One of the files, which is run in place of the text until that is edited. */
  original?: string;
  /** One of the files, which is DSK1. */
  disk?: string;
}

export const EXAMPLES = [
  { name: "crystal-cave", text: cave, about: "A scrolling game with music, on XB256" },
  { name: "hello", text: hello, about: "Primes, and a sprite to steer" },
  { name: "harbour", text: harbour, about: "A drawing with The Missing Link" },
  { name: "mandelbrot", text: mandelbrot, about: "XB's floating point at work" },
];

const CURRENT = "xb99 current";
const store = createStore("xb99", "programs");

function newId(): string {
  return crypto.getRandomValues(new Uint32Array(3)).join("-");
}

/** Nothing is stored until it is changed. */
export function newWork(name: string, text: string): Work {
  return { id: newId(), revision: 0, changed: 0, name, text, files: new Map() };
}

/** The latest first. */
export async function allWorks(): Promise<Work[]> {
  return (await values<Work>(store)).toSorted((a, b) => b.changed - a.changed);
}

/** If another tab has changed it meanwhile, it becomes a program of its own, so that neither is lost. */
export async function keep(work: Work): Promise<void> {
  const { id } = work;
  let isOvertaken = false;
  const next = (stored?: Work) => {
    isOvertaken = stored !== undefined && (work.id !== id || stored.revision !== work.revision);
    if (stored && isOvertaken) return stored;
    return Object.assign(work, { revision: work.revision + 1, changed: Date.now() });
  };
  await update(id, next, store);
  if (!isOvertaken) return;
  if (work.id === id) work.id = newId();
  await keep(work);
}

export function forget(work: Work): Promise<void> {
  return del(work.id, store);
}

/** Each tab comes back to its own program. */
export function setCurrent(work: Work): void {
  sessionStorage.setItem(CURRENT, JSON.stringify({ id: work.id, name: work.name }));
}

/** This tab's program, or else the one that was changed last. */
export async function currentWork(): Promise<Work | undefined> {
  const { id = "", name } = JSON.parse(sessionStorage.getItem(CURRENT) ?? "{}") as Partial<Work>;
  const example = EXAMPLES.find((it) => it.name === name);
  return (await get<Work>(id, store)) ?? (example ? newWork(example.name, example.text) : (await allWorks())[0]);
}
