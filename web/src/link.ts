// A link that holds a program. It is all in the fragment, which no server sees.

import { deflateSync, inflateSync, strFromU8, strToU8 } from "fflate";

/** The compiler's own limit. */
const MOST_BYTES = 2 << 20;

export function linkTo(name: string, text: string): string {
  const packed = btoa(strFromU8(deflateSync(strToU8(text), { level: 9 }), true));
  const code = packed.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
  return `${location.href.split("#")[0]}#${new URLSearchParams({ name, code })}`;
}

export function programIn(fragment: string): { name: string; text: string } | undefined {
  const fields = new URLSearchParams(fragment.slice(1));
  const code = fields.get("code");
  if (code === null) return undefined;
  let bytes: Uint8Array;
  try {
    const packed = strToU8(atob(code.replaceAll("-", "+").replaceAll("_", "/")), true);
    bytes = inflateSync(packed, { out: new Uint8Array(MOST_BYTES + 1) });
  } catch (cause) {
    throw new Error("this link is damaged or cut short", { cause });
  }
  if (bytes.length > MOST_BYTES) throw new Error("this link's program has more than 2 MB");
  return { name: fields.get("name") ?? "program", text: strFromU8(bytes) };
}
