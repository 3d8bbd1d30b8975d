/* global library, inputs */
// Runs the examples in lodash's own comments, and prints the value of each step that they annotate with `// =>`.
const _ = library;

// These depend on the clock, on randomness or on a browser.
const UNSTEADY = /\b(now|random|sample\w*|shuffle|defer|delay|debounce|throttle|Date|document|jQuery|fs|Buffer)\b/;

function show(value) {
  const plain = (key, item) => (_.isFunction(item) ? "function" : _.isSymbol(item) ? item.toString() : item);
  return _.isObject(value) ? JSON.stringify(value, plain) : String(Object.is(value, -0) ? "-0" : plain("", value));
}

for (const [, comment] of inputs[0].matchAll(/@example\n([^]*?)\*\//g)) {
  if (UNSTEADY.test(comment)) continue;
  const steps = comment.replace(/^ *\* ?/gm, "").split(/^\/\/ =>.*$/m);
  const body = steps.map((step) => `print(show(eval(${JSON.stringify(step)})));`).join("\n");
  try {
    new Function("_", "show", "console", body)(_.runInContext(), show, { log: (value) => print(show(value)) });
  } catch (error) {
    print(error.name);
  }
}
