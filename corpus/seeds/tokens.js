// A generator over a string, with exceptions that cross inlined calls and a finally block.
function digit(text, at) {
  const value = text.charCodeAt(at) - 48;
  if (!(value >= 0 && value <= 9)) throw at;
  return value;
}

function* digits(text) {
  for (let at = 0; at <= text.length; at++) yield digit(text, at);
}

function parse(number, base) {
  let total = 0;
  let stoppedAt = -1;
  try {
    for (const value of digits("" + number)) total = total * base + value;
  } catch (at) {
    stoppedAt = at;
  } finally {
    total = total || -total;
  }
  return [1 / total, stoppedAt];
}

for (let i = 0; i < 20; i++) console.log(parse((i * i * 37) / 4, 10).join());
