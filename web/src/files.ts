// Files as the browser keeps them, and their way into and out of a running machine.

import { Folder } from "../generated/xb99";

export type Files = Map<string, Uint8Array>;

export function folderOf(files: Files): Folder {
  const folder = new Folder();
  files.forEach((bytes, path) => folder.write(path, bytes));
  return folder;
}

export function contentsOf(folder: Folder): Files {
  return new Map(folder.paths().map((path) => [path, folder.read(path) as Uint8Array]));
}

/** Does to `files` what a program did between two looks at its folder. Gives whether that was anything. */
export function applyChanges(files: Files, before: Files, after: Files): boolean {
  const isChanged = ([path, bytes]: [string, Uint8Array]) => {
    const old = before.get(path);
    return old?.length !== bytes.length || old.some((byte, at) => byte !== bytes[at]);
  };
  const written = [...after].filter(isChanged);
  const deleted = [...before.keys()].filter((path) => !after.has(path));
  written.forEach(([path, bytes]) => files.set(path, bytes));
  deleted.forEach((path) => files.delete(path));
  return written.length + deleted.length > 0;
}
