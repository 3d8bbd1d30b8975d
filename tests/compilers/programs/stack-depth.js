// The stack overflows at the same call whether or not frames are inlined.
let depth = 0;
const step = (next) => (depth++, next(next) + Math.abs(depth));
function dive(next) {
  return step.call(undefined, next) + 1;
}
try {
  dive(dive);
} catch (error) {
  print(error.name, depth);
}
