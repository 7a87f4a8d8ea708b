// What outlives a reload of this tab. A browser may refuse storage, so a copy is kept here too.

const held = new Map();

export function recall(key) {
  try {
    return held.has(key) ? held.get(key) : JSON.parse(sessionStorage.getItem(`rosesql ${key}`));
  } catch {
    return null;
  }
}

export function remember(key, value) {
  held.set(key, value);
  try {
    if (value) sessionStorage.setItem(`rosesql ${key}`, JSON.stringify(value));
    else sessionStorage.removeItem(`rosesql ${key}`);
  } catch {
    // The copy serves until the next reload.
  }
}
