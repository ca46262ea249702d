// Builds the site into dist/: the playground, and the player's page that a game is put into.

import { execFileSync } from "node:child_process";
import { copyFileSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { build } from "esbuild";

const TARGET = "wasm32-unknown-unknown";
/** Any Rust that has that target will do, if the usual one lacks it. */
const WASM_RUST = process.env.WASM_RUST;

/** @param {string} words @param {string[]} paths @param {string} [rust] */
function cargo(words, paths = [], rust = undefined) {
  const env = rust ? { ...process.env, RUSTC: `${rust}/bin/rustc` } : process.env;
  execFileSync("cargo", [...words.split(" "), ...paths], { stdio: "inherit", env });
}

process.chdir(import.meta.dirname);
cargo(`build --locked --profile web --target ${TARGET} -p xb99-web`, [], WASM_RUST);
const target = process.env.CARGO_TARGET_DIR ?? "../target";
cargo("run --locked --profile bindgen -p xb99-bindgen --", [`${target}/${TARGET}/web/xb99_web.wasm`, "generated"]);

rmSync("dist", { recursive: true, force: true });
/** @type {import("esbuild").BuildOptions} */
const common = { bundle: true, minify: true, format: "esm", target: "es2022", outdir: "dist", loader: { ".bas": "text" } };
await build({ ...common, entryPoints: ["src/playground.ts"] });
copyFileSync("generated/xb99_bg.wasm", "dist/xb99_bg.wasm");
copyFileSync("src/icon.svg", "dist/icon.svg");
copyFileSync("src/index.html", "dist/index.html");

const { outputFiles } = await build({ ...common, entryPoints: ["src/player.ts"], write: false });
/** @type {Record<string, string>} */
const parts = {
  script: outputFiles.find((file) => file.path.endsWith(".js"))?.text ?? "",
  style: outputFiles.find((file) => file.path.endsWith(".css"))?.text ?? "",
  module: gzipSync(readFileSync("generated/xb99_bg.wasm"), { level: 9 }).toString("base64"),
};
const page = readFileSync("src/player.html", "utf8").replaceAll("\r\n", "\n");
writeFileSync("dist/player.html", page.replace(/\{\{(script|style|module)\}\}/g, (_, name) => parts[name]));
