// Closures: a parser made of combinators, whose result is a tree of closures.
const token = (test) => (text, at) => (at < text.length && test(text[at]) ? { value: text[at], at: at + 1 } : null);
const among = (letters) => token((letter) => letters.includes(letter));
const map = (parser, change) => (text, at) => {
  const found = parser(text, at);
  return found && { ...found, value: change(found.value) };
};
const either = (...parsers) => (text, at) => parsers.reduce((found, parser) => found ?? parser(text, at), null);
const row = (...parsers) => (text, at) => {
  const value = [];
  for (const parser of parsers) {
    const found = parser(text, at);
    if (!found) return null;
    value.push(found.value);
    ({ at } = found);
  }
  return { value, at };
};
const many = (parser) => (text, at) => {
  const value = [];
  for (let found; (found = parser(text, at)); at = found.at) value.push(found.value);
  return { value, at };
};
const OPERATORS = { "+": (a, b) => (x) => a(x) + b(x), "-": (a, b) => (x) => a(x) - b(x), "*": (a, b) => (x) => (a(x) * b(x)) % 1009 };
const chain = (operand, signs) =>
  map(row(operand, many(row(among(signs), operand))), ([first, rest]) => rest.reduce((a, [sign, b]) => OPERATORS[sign](a, b), first));
const atom = either(
  map(among("0123456789"), (digit) => ((number) => () => number)(Number(digit))),
  map(among("x"), () => (x) => x),
  map(row(among("("), (text, at) => sum(text, at), among(")")), ([, inner]) => inner),
);
const sum = chain(chain(atom, "*"), "+-");
const formula = (depth, seed) => (depth === 0 ? "x123456789"[seed % 10] : `(${formula(depth - 1, (seed * 7 + 3) % 101)}${"+-*"[seed % 3]}${formula(depth - 1, (seed * 5 + 1) % 103)})`);
let total = 0;
for (let seed = 0; seed < 500; seed++) {
  const { value: compute } = sum(formula(7, seed), 0);
  for (let x = 0; x < 60; x++) total = (total + compute(x)) % 1000003;
}
print(total);
