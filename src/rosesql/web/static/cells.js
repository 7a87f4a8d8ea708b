// Cells as they are read, shown and ordered, with no stored decimal lost.

import { el } from "./dom.js";

const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g;
const BIG_INTEGER = `integer ${Math.random()}`;
// A decimal that a float cannot hold arrives as text.
const LONG_DECIMAL = /^-?(?=[\d.]{17,}$)\d+\.\d+$/;
const PLAIN_NUMBER = /^(-?\d+)(?:\.(\d+))?$/;
const ENDLESS = /^-?(?=[\d.]{16,}$)\d+\.\d{6,}$/;
const NOT_A_QUANTITY = /(id|year|code|zip|phone|no|number|key)$/i;
const MOST_ALIGNED_PLACES = 4;
const collator = new Intl.Collator(undefined, { numeric: true });

/** As JSON.parse, but an integer that a float cannot hold becomes a BigInt. */
export function parseExactly(text) {
  if (!/\d{16}/.test(text)) return JSON.parse(text);
  const marked = text.replace(STRING_OR_NUMBER, (token) =>
    /^-?\d{16,}$/.test(token) ? `{"${BIG_INTEGER}":"${token}"}` : token,
  );
  return JSON.parse(marked, (_, value) =>
    value?.[BIG_INTEGER] ? BigInt(value[BIG_INTEGER]) : value,
  );
}

function isNumber(cell) {
  if (typeof cell !== "string") return typeof cell === "number" || typeof cell === "bigint";
  return LONG_DECIMAL.test(cell) || /^(-?Infinity|NaN)$/.test(cell);
}

export function holdsNumbers(rows, column) {
  const cells = rows.map((row) => row[column]).filter((cell) => cell !== null);
  return cells.length > 0 && cells.every(isNumber);
}

function cellText(cell) {
  if (cell === null) return "NULL";
  if (typeof cell !== "object") return String(cell);
  const inner = (item) => (typeof item === "string" ? JSON.stringify(item) : cellText(item));
  if (Array.isArray(cell)) return `[${cell.map(inner).join(", ")}]`;
  const pairs = Object.entries(cell).map(([key, item]) => `${inner(key)}: ${inner(item)}`);
  return `{${pairs.join(", ")}}`;
}

export const cellLabel = (cell) => (cell === "" ? "(empty)" : cellText(cell));

/** A float whose digits never end, as a third or a long sum has, is rounded and not cut. */
function rounded(cell) {
  const isEndless = typeof cell === "number" && ENDLESS.test(String(cell));
  if (!isEndless) return cell;
  return Number(Math.abs(cell) < 1 ? cell.toPrecision(4) : cell.toFixed(MOST_ALIGNED_PLACES));
}

const digitsOf = (cell) => PLAIN_NUMBER.exec(String(rounded(cell)))?.slice(1);

function numberText(cell, { places = 0, grouped = true } = {}) {
  const digits = digitsOf(cell);
  if (!digits) return cellText(cell);
  const whole = grouped ? digits[0].replace(/\B(?=(\d{3})+$)/g, ",") : digits[0];
  const fraction = (digits[1] ?? "").padEnd(places, "0");
  return fraction ? `${whole}.${fraction}` : whole;
}

/** How a column is written, if it holds numbers: points in line, no commas in years or keys. */
export function numberStyle(name, rows, column) {
  if (!holdsNumbers(rows, column)) return false;
  const lengths = rows.map((row) => digitsOf(row[column])?.[1]?.length ?? 0);
  const places = lengths.reduce((a, b) => Math.max(a, b), 0);
  return { places: places > MOST_ALIGNED_PLACES ? 2 : places, grouped: !NOT_A_QUANTITY.test(name) };
}

/** With a `style`, the cell is a number. */
export function cellContent(cell, style) {
  if (cell === null) return el("span", { class: "null" }, "NULL");
  if (!style) return cellText(cell);
  const text = numberText(cell, style);
  return rounded(cell) === cell ? text : el("span", { title: String(cell) }, text);
}

export function compareNumbers(a, b) {
  const [x, y] = [Number(a), Number(b)];
  if (Number.isNaN(x) || Number.isNaN(y)) return Number.isNaN(x) - Number.isNaN(y);
  if (x !== y) return x < y ? -1 : 1;
  const both = [digitsOf(a), digitsOf(b)];
  if (!both.every(Boolean)) return 0;
  const places = Math.max(...both.map(([, fraction = ""]) => fraction.length));
  const [p, q] = both.map(([whole, fraction = ""]) => BigInt(whole + fraction.padEnd(places, "0")));
  return Number(p - q);
}

export const compareText = (a, b) => collator.compare(cellText(a), cellText(b));

export const counted = (count, noun) => `${numberText(count)} ${noun}${count === 1 ? "" : "s"}`;
