// Short messages that go away by themselves.

import { byId, make, messageOf } from "./dom";

const SECONDS = { news: 4, trouble: 10 };

export function tell(text: string, kind: keyof typeof SECONDS = "news"): void {
  const notice = make("div", { className: kind, onclick: () => notice.remove() }, text);
  byId("notices").replaceChildren(notice);
  setTimeout(() => notice.remove(), 1000 * SECONDS[kind]);
}

export function complain(error: unknown): void {
  const isOurs = error instanceof WebAssembly.RuntimeError;
  tell(isOurs ? "xb99 has failed, by a fault of its own. Your text is kept; reload the page." : messageOf(error), "trouble");
}

/** For an action that may be refused, which is a notice and no fault of the page's. */
export async function attempt(action: () => unknown): Promise<void> {
  try {
    await action();
  } catch (error) {
    complain(error);
  }
}
