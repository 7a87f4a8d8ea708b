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
    if (value || value === 0) sessionStorage.setItem(`rosesql ${key}`, JSON.stringify(value));
    else sessionStorage.removeItem(`rosesql ${key}`);
  } catch {
    // The copy serves until the next reload.
  }
}

/** Returns false if the browser refuses storage. */
export function forgetAll() {
  held.clear();
  try {
    for (const key of Object.keys(sessionStorage))
      if (key.startsWith("rosesql ")) sessionStorage.removeItem(key);
    return true;
  } catch {
    return false;
  }
}
