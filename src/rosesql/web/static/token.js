// The bearer token, for a server that wants one.

import { field } from "./controls.js";
import { formDialog } from "./dialogs.js";
import { el } from "./dom.js";
import { forgetAll, recall, remember } from "./memory.js";

const FITS_A_HEADER = /^[ -~]+$/;
let asking = null;

export const storedToken = () => recall("token");

/** Nothing that was typed or shown under one token may reach the holder of the next. */
function useToken(token) {
  const isChange = storedToken() && storedToken() !== token;
  const mayReload = isChange && forgetAll();
  remember("token", token);
  if (mayReload) location.reload();
}

export function signOut() {
  forgetAll();
  history.replaceState(null, "", location.pathname);
  location.reload();
}

/** Moves `#token=` out of the address, so that a copied link does not carry it. */
export function takeTokenFromAddress() {
  const parts = location.hash.slice(1).split("&");
  const given = parts.find((part) => part.startsWith("token="));
  if (!given) return;
  // A plus is part of many tokens, not a space.
  const token = new URLSearchParams(given.replaceAll("+", "%2B")).get("token");
  history.replaceState(null, "", `#${parts.filter((part) => part !== given).join("&")}`);
  if (FITS_A_HEADER.test(token)) useToken(token);
}

/** Resolves to whether to send the request again. Requests that fail together share a prompt. */
export async function askForToken(refused) {
  if (storedToken() !== refused) return !refused;
  asking ??= prompt(refused).finally(() => (asking = null));
  // What was asked under one token is not sent under another.
  return (await asking) && (!refused || storedToken() === refused);
}

function prompt(refused) {
  const input = el("input", { type: "password", required: true, autocomplete: "off" });
  return formDialog({
    title: "This server needs a token",
    content: field("Token", input, "Ask whoever started the server. It is kept in this tab only."),
    problem: refused && "That token was not accepted.",
    verb: "Continue",
    submit() {
      const token = input.value.trim();
      if (!FITS_A_HEADER.test(token)) throw new Error("A token has only ASCII characters.");
      useToken(token);
    },
  });
}
