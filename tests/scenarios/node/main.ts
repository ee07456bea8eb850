function fail(count: number): void {
  const doubled: number = count * 2;
  throw new RangeError(`too many: ${doubled > 0}`);
}

fail(21);
