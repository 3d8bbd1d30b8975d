/* global input */
const [pattern, flags = "", ...lines] = input.split("\n");
const subject = lines.join("\n");

function compiled(make) {
  try {
    return make();
  } catch (error) {
    if (!(error instanceof SyntaxError)) throw error;
    return null;
  }
}

function uses(regexp, text) {
  const first = regexp.exec(text);
  return JSON.stringify([first, first?.index, first?.groups, first?.indices, text.replace(regexp, "<$1|$&>"), text.split(regexp, 9)]);
}

const regexp = compiled(() => new RegExp(pattern, flags));
if (regexp) {
  const result = uses(regexp, subject);
  // A literal is checked by the JavaScript parser, and a slice of a wide string stays wide.
  const literal = eval(String(regexp));
  const wide = `${subject}${"ā".repeat(32)}`.slice(0, subject.length);
  if (uses(literal, wide) !== result) throw new Error(`${regexp} differs as a literal, or on UTF-16 text`);
  print(result);
}
