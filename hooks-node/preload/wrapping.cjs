// The two ways to hear of a call.
"use strict";

const { swallow } = require("./log.cjs");

/** Runs `before` with the arguments of each call. It adds a frame to the stack. @param {any} owner @param {string} name @param {(...given: unknown[]) => unknown} before */
function precede(owner, name, before) {
  owner[name] = new Proxy(owner[name], {
    apply(original, self, given) {
      try {
        before(given[0], given[1], given[2]);
      } catch (error) {
        swallow(error, `preparing for the program's call of ${name}`);
      }
      return Reflect.apply(original, self, given);
    },
  });
}

/** Runs `before` with the object whose method is looked up, and is gone by the call. @param {any} prototype @param {string} name @param {(self: any) => void} before */
function whenAsked(prototype, name, before) {
  let method = prototype[name];
  Object.defineProperty(prototype, name, {
    configurable: true,
    get() {
      try {
        if (this !== prototype) before(this);
      } catch (error) {
        swallow(error, `preparing for the program's call of ${name}`);
      }
      return method;
    },
    set(value) {
      if (this === prototype) method = value;
      else Object.defineProperty(this, name, { value, writable: true, enumerable: true, configurable: true });
    },
  });
}

module.exports = { precede, whenAsked };
//# sourceURL=galaxy-brain:wrapping.cjs
