export async function GET(request, { params }) {
  const doubled = (await params).count * 2;
  throw new RangeError(`too many: ${doubled > 0}`);
}
