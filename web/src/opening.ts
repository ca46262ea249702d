// Files that the user drops or picks.

import { type Files, folderOf } from "./files";
import { newWork, type Work } from "./library";

/** The largest cartridge, with its wrapping. */
const MOST_BYTES = 33 << 20;
/** Of several files, the first that matches the earliest of these is the program. */
const LIKELIEST = [/\.(bas|xb)$/i, /\.dsk$/i, /\.(rpk|bin)$/i, /./];

export async function readAll(picked: File[]): Promise<Files> {
  const huge = picked.find((file) => file.size > MOST_BYTES);
  if (huge) throw new Error(`the file ${huge.name} is larger than any TI program`);
  return new Map(await Promise.all(picked.map(async (file) => [file.name, new Uint8Array(await file.arrayBuffer())] as const)));
}

function isPlainText(bytes?: Uint8Array): boolean {
  const text = new TextDecoder().decode(bytes);
  return !text.includes("\0") && !text.includes("\uFFFD");
}

/** Throws if the likeliest of them is no program. */
export function workOf(files: Files): Work {
  const paths = [...files.keys()].toSorted();
  const [path] = LIKELIEST.flatMap((pattern) => paths.filter((it) => pattern.test(it)));
  const folder = folderOf(files);
  try {
    const text = folder.listing(path);
    const work = { ...newWork(path.replace(/\.[^.]*$/, ""), text ?? ""), files };
    // Any other form may hold more than its listing shows, such as machine code.
    if (text && isPlainText(files.get(path))) files.delete(path);
    else work.original = path;
    if (folder.isDisk(path)) work.disk = path;
    return work;
  } finally {
    folder.free();
  }
}
