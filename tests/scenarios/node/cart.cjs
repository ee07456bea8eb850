function fail(count) {
  const doubled = count * 2;
  throw new RangeError(`too many: ${doubled > 0}`);
}

module.exports = { fail };
