/* global input */
const time = Date.parse(input);
if (!Object.is(new Date(input).getTime(), time)) throw new Error("the constructor reads it differently");
if (!Number.isNaN(time)) {
  const date = new Date(time);
  const inSeconds = time - date.getUTCMilliseconds();
  for (const [text, expected] of [[date.toISOString(), time], [date.toUTCString(), inSeconds], [String(date), inSeconds]]) {
    if (Date.parse(text) !== expected) throw new Error(`${text} does not give ${expected}`);
  }
}
print(time);
