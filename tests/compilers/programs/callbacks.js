// Array methods with their callbacks inlined, left in the middle in every way.
function all(array, act) {
  const log = [];
  const note = (name, result) => log.push(`${name}=${result}`);
  let sum = 0;
  note("forEach", array.forEach((item, index) => { sum += item; act(array, index); }));
  note("map", array.map((item, index) => (act(array, index), item * 2)));
  note("filter", array.filter(function (item, index) { act(array, index); return item > this.least; }, { least: 1 }));
  note("some", array.some((item, index) => (act(array, index), item > 2)));
  note("every", array.every((item, index, whole) => (act(whole, index), item < 3)));
  note("find", array.find((item, index) => (act(array, index), item > 1)));
  note("findIndex", array.findIndex((item, index) => (act(array, index), item === undefined)));
  note("reduce", array.reduce((total, item, index) => (act(array, index), total + item), sum));
  return log.join(" ");
}
const acts = [
  () => {},
  (array, index) => { if (index === 1) array[2] = 0.5; },
  (array, index) => { if (index === 1) array.length = 2; },
  (array, index) => { if (index === 0) delete array[2]; },
  (array, index) => { if (index === 2 && array.length < 6) array.push(7); },
  (array, index) => { if (index === 2) throw new RangeError(`at ${array}`); },
];
for (const act of acts) {
  // Fresh code for each, so that what one has taught the compiler does not spare the next.
  const copy = (0, eval)(`(${all})`);
  for (let round = 0; round < 12; round++) {
    try {
      print(copy([1, 2, 3, round], round < 9 ? acts[0] : act));
    } catch (error) {
      print(error.message);
    }
  }
}

function caught(array, bad) {
  let seen = 0;
  try {
    array.forEach(item => { if (item === bad) throw item; seen++; });
  } catch (item) {
    return `${seen} before ${item}`;
  }
  return array.map(row => array.filter(item => item < row).length).join();
}
for (let round = 0; round < 24; round++) print(caught([3, 1, 2], round % 8 === 7 ? 2 : 0));

function doubled(array) {
  return array.map(item => item * 2);
}
class Other extends Array {}
for (let round = 0; round < 14; round++) {
  if (round === 11) Object.defineProperty(Array, Symbol.species, { value: Other });
  print(doubled([1, round]) instanceof Other);
}
