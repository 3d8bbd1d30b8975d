// Throws across inlined frames, to handlers that were compiled and to those that were left out.
function check(value) {
  if (value % 5 === 4) throw new RangeError(value);
  return value > 12 ? value.missing.field : value;
}
function guarded(value, log) {
  let stage = 0.5;
  try {
    const scoped = value;
    log.push(() => scoped);
    stage = check(value) * 1.5;
    return stage;
  } finally {
    log.push(stage);
  }
}
function outer(value) {
  const log = [];
  try {
    return guarded(value, log) + log.length;
  } catch (error) {
    return `${error.name} ${log[0]()} ${log[1]}`;
  }
}
for (let i = 0; i < 16; i++) print(outer(i));
