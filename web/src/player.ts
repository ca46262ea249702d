// A game as one file: the page holds the module and a disk.

import { get, set } from "idb-keyval";
import init, { Machine, Mode } from "../generated/xb99";
import { Television } from "./console/television";
import { byId, messageOf } from "./dom";
import { applyChanges, contentsOf, type Files, folderOf } from "./files";
import "./player.css";

const DISK = "game.dsk";
const SAVES = `xb99 game ${location.pathname} ${document.title}`;

function embedded(id: string): Uint8Array<ArrayBuffer> {
  const text = atob(byId(id).textContent);
  return new Uint8Array(text.length).map((_, at) => text.charCodeAt(at));
}

function complain(text: string): void {
  Object.assign(byId("notice"), { textContent: text, className: "trouble" });
}

async function play(): Promise<void> {
  const unpacked = new Blob([embedded("module")]).stream().pipeThrough(new DecompressionStream("gzip"));
  await init({ module_or_path: await new Response(unpacked).arrayBuffer() });
  // A site may deny the page storage. The game runs all the same, and says so when it saves.
  const saves: Files = (await Promise.resolve(SAVES).then(get).catch(() => undefined)) ?? new Map();
  const folder = folderOf(new Map([...saves, [DISK, embedded("disk")]]));
  let seen = contentsOf(folder);

  const television = new Television();
  television.onFailure = (error) => complain(messageOf(error));
  television.onGlance = (machine) => {
    if (machine.flush() && applyChanges(saves, seen, (seen = contentsOf(folder)))) {
      Promise.resolve().then(() => set(SAVES, saves)).catch(() => complain("This browser does not let the game save."));
    }
  };
  document.body.prepend(television.screen, television.touch.element);
  television.show(new Machine(folder, DISK, television.panel, Mode.Game, Math.random() * 0x10000));
  television.screen.focus({ preventScroll: true });
}

play().catch((error) => complain(messageOf(error)));
