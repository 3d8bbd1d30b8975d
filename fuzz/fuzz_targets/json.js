/* global input */
function parsed(text, reviver) {
  try {
    return JSON.stringify(JSON.parse(text, reviver));
  } catch (error) {
    if (!(error instanceof SyntaxError)) throw error;
    return "invalid";
  }
}

const text = parsed(input);
if (parsed(input, (key, value) => value) !== text) throw new Error("a reviver that changes nothing changed something");
if (text !== "invalid" && parsed(JSON.stringify(JSON.parse(text), null, 1)) !== text) throw new Error("no round trip");
print(text);
