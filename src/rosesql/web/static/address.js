// The fragment of the address names what is on the screen, so that a reload or Back finds it.

export const addressOf = (place) => `#${new URLSearchParams(place)}`;

/** `{conversation}` for a saved one; `{source}` or nothing for a new one. */
export const currentPlace = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));

export function goTo(place) {
  if (addressOf(place) !== addressOf(currentPlace())) history.pushState(null, "", addressOf(place));
  dispatchEvent(new Event("hashchange"));
}
