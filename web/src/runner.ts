// Starting a program, and bringing back the files that it writes.

import { type Folder, Machine, Mode } from "../generated/xb99";
import type { Television } from "./console/television";
import { applyChanges, contentsOf, type Files, folderOf } from "./files";
import type { Work } from "./library";

/** The work's name as that of a file. */
export function stemOf(work: Work): string {
  return work.name.replace(/[/\\]/g, "-").replace(/^\.+/, "") || "program";
}

/** Calls `use` with the work's files and its program's path among them. */
export function withFolder<Result>(work: Work, use: (folder: Folder, path: string) => Result): Result {
  const [folder, path] = folderFor(work);
  try {
    return use(folder, path);
  } finally {
    folder.free();
  }
}

function folderFor(work: Work): [Folder, string] {
  const folder = folderOf(work.files);
  const path = work.original ?? `${stemOf(work)}.bas`;
  if (!work.original) folder.write(path, new TextEncoder().encode(work.text));
  folder.disk = work.disk;
  return [folder, path];
}

export class Runner {
  mode = Mode.Run;
  private run?: { work: Work; folder: Folder; seen: Files };

  constructor(private television: Television, private onSaved: (work: Work) => void) {}

  /** If this fails, whatever was running goes on. */
  start(work: Work, mode: Mode): Machine {
    this.television.glance();
    const [folder, path] = folderFor(work);
    try {
      const machine = new Machine(folder, path, this.television.panel, mode, Math.random() * 0x10000);
      this.stop();
      this.television.show(machine);
      this.run = { work, folder, seen: contentsOf(folder) };
      this.mode = mode;
      return machine;
    } catch (error) {
      folder.free();
      throw error;
    }
  }

  stop(): void {
    this.television.show();
    this.run?.folder.free();
    this.run = undefined;
    this.mode = Mode.Run;
  }

  collect(machine: Machine): void {
    const { run } = this;
    if (run && machine.flush() && applyChanges(run.work.files, run.seen, (run.seen = contentsOf(run.folder)))) {
      this.onSaved(run.work);
    }
  }
}
