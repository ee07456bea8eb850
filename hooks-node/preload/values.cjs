// JavaScript's values, as core asks for them. Only descriptors and built-in slots are read:
// no getter, proxy trap, iterator or `toJSON` of the program's is run.
"use strict";

const { types } = require("node:util");
const { swallow } = require("./log.cjs");
const { getOwnPropertyDescriptor, getPrototypeOf, keys: ownKeys } = Object;
const { stringify } = JSON;

const LARGEST_BIGINT = 1n << 2000n;
const FLAGS = { g: "global", i: "ignoreCase", m: "multiline", s: "dotAll", u: "unicode", v: "unicodeSets", y: "sticky" };
const TypedArray = getPrototypeOf(Uint8Array);

/** Stands for a property that has a getter. */
const ACCESSOR = Object.freeze({});
/** Stands for a variable that V8 has no value for. It does not say which of the two reasons holds. */
const UNAVAILABLE = Object.freeze({});

/** @param {unknown} value @returns {value is object} */
const isObject = (value) => Object(value) === value && !types.isProxy(value);

/** @param {any} prototype @param {string | symbol} name @param {unknown} value */
const slot = (prototype, name, value) => getOwnPropertyDescriptor(prototype, name)?.get?.call(value);

/** A property that holds a value, the object's own or inherited. @param {unknown} object @param {string} name @returns {unknown} */
function plain(object, name) {
  for (let holder = object; Object(holder) === holder && !types.isProxy(holder); holder = getPrototypeOf(holder)) {
    const found = getOwnPropertyDescriptor(holder, name);
    if (found) return found.value;
  }
  return undefined;
}

/** @param {object} object @param {string | number} name @param {object} unread Stands for what cannot be read. @returns {unknown} */
function own(object, name, unread = ACCESSOR) {
  try {
    const found = getOwnPropertyDescriptor(object, name);
    return found && !("value" in found) ? unread : found?.value;
  } catch {
    // An export whose module has not got that far, or a variable with no value.
    return unread;
  }
}

/** @param {unknown} value */
function className(value) {
  if (Object(value) !== value) return value === null ? "null" : typeof value;
  const name = types.isProxy(value) ? "Proxy" : plain(plain(getPrototypeOf(value), "constructor"), "name");
  return typeof name === "string" && name ? name.slice(0, 200) : "Object";
}

/** @template T @param {Iterator<T>} iterator @param {number} count */
function first(iterator, count) {
  const taken = [];
  for (let next = iterator.next(); !next.done && taken.length < count; next = iterator.next()) taken.push(next.value);
  return taken;
}

/** @param {unknown} value @returns {string | undefined} */
function hrefOf(value) {
  return getPrototypeOf(value) === URL.prototype ? slot(URL.prototype, "href", value) : undefined;
}

class Values {
  /** @type {unknown[]} */
  #values = [];
  /** @type {Map<unknown, number>} */
  #handles = new Map();

  /** @param {unknown} value */
  handle = (value) => {
    const handle = this.#handles.get(value) ?? this.#values.push(value) - 1;
    if (Object(value) === value) this.#handles.set(value, handle);
    return handle;
  };

  /** @param {object} object @param {string[]} names @returns {[string, number][]} */
  named(object, names) {
    return names.map((name) => [name.slice(0, 1000), this.handle(own(object, name))]);
  }

  /** @type {import("./addon.cjs").Read} */
  answer = (handle, items, keys, chars) => {
    try {
      const value = this.#values[handle];
      const described = Object(value) === value ? this.#object(value, items, keys, chars) : primitive(value, chars);
      return json({ type: className(value), ...described });
    } catch (error) {
      swallow(error, "reading a value");
      return "";
    }
  };

  /** @param {any} value @param {number} items @param {number} keys @param {number} chars */
  #object(value, items, keys, chars) {
    /** @param {string} kind @param {number} length */
    const indexed = (kind, length) => ({
      kind,
      length,
      items: Array.from({ length: Math.min(length, items) }, (_, index) => this.handle(own(value, index))),
    });
    if (value === ACCESSOR) return { kind: "unavailable", type: "", text: "getter" };
    if (value === UNAVAILABLE) return { kind: "unavailable", type: "", text: "optimised out, or not yet set" };
    if (types.isProxy(value)) return { kind: "unavailable", text: "Proxy" };
    if (value === globalThis || types.isModuleNamespaceObject(value)) return { kind: "definition", text: "[Module]" };
    if (typeof value === "function") {
      const name = plain(value, "name");
      return { kind: "definition", text: `[Function ${(typeof name === "string" && name.slice(0, 200)) || "(anonymous)"}]` };
    }
    if (Array.isArray(value)) return indexed("list", value.length);
    if (types.isTypedArray(value)) {
      const length = slot(TypedArray.prototype, "length", value);
      if (!types.isUint8Array(value)) return indexed("list", length);
      const bytes = Array.from({ length: Math.min(length, chars) }, (_, index) => value[index]);
      return { kind: "bytes", length, text: Buffer.from(bytes).toString("latin1") };
    }
    if (types.isMap(value)) {
      const entries = first(Map.prototype.entries.call(value), keys).map((entry) => entry.map(this.handle));
      return { kind: "map", length: slot(Map.prototype, "size", value), entries };
    }
    if (types.isSet(value)) {
      const members = first(Set.prototype.values.call(value), items).map(this.handle);
      return { kind: "set", length: slot(Set.prototype, "size", value), items: members };
    }
    if (types.isDate(value)) {
      const isValid = !Number.isNaN(Date.prototype.getTime.call(value));
      return { kind: "literal", text: isValid ? Date.prototype.toISOString.call(value) : "Invalid Date" };
    }
    if (types.isRegExp(value)) {
      const flags = Object.entries(FLAGS).map(([letter, name]) => (slot(RegExp.prototype, name, value) ? letter : ""));
      return { kind: "literal", text: `/${slot(RegExp.prototype, "source", value).slice(0, chars)}/${flags.join("")}` };
    }
    if (types.isStringObject(value)) return primitive(String.prototype.valueOf.call(value), chars);
    if (types.isNumberObject(value)) return primitive(Number.prototype.valueOf.call(value), chars);
    if (hrefOf(value)) return { kind: "literal", text: `URL(${hrefOf(value)?.slice(0, chars)})` };
    const names = [...new Set([...(types.isNativeError(value) ? ["message"] : []), ...ownKeys(value)])];
    // What a framework's object keeps under `_` says less than the rest, and room is short.
    const isInternal = (/** @type {string} */ name) => Number(name.startsWith("_"));
    const wanted = names.slice(0, keys).sort((one, other) => isInternal(one) - isInternal(other));
    return { kind: "object", length: names.length, fields: this.named(value, wanted) };
  }
}

/** @param {unknown} value @param {number} chars */
function primitive(value, chars) {
  switch (typeof value) {
    case "string":
      return { kind: "string", text: value.slice(0, chars), length: value.length };
    case "number":
      return { kind: Number.isInteger(value) ? "int" : "float", text: String(value) };
    case "bigint":
      if (value > LARGEST_BIGINT || value < -LARGEST_BIGINT) return { kind: "unavailable", text: "huge bigint", cut: true };
      return { kind: "int", text: `${value}n` };
    case "boolean":
      return { kind: "bool", text: String(value) };
    case "symbol":
      return { kind: "literal", text: String(value).slice(0, chars) };
    default:
      return { kind: "null", text: String(value) };
  }
}

/** JSON that owes nothing to the program's prototypes, and holds no lone surrogate. @param {unknown} data @returns {string} */
function json(data) {
  if (typeof data !== "object" || data === null) return stringify(typeof data === "string" ? data.toWellFormed() : data);
  if (Array.isArray(data)) return `[${data.map(json).join(",")}]`;
  const members = Object.entries(data).filter(([, value]) => value !== undefined);
  return `{${members.map(([key, value]) => `"${key}":${json(value)}`).join(",")}}`;
}

module.exports = { UNAVAILABLE, Values, className, isObject, json, own, plain };
//# sourceURL=galaxy-brain:values.cjs
