// Uses what most scripts use. The functions of t8 that it runs are the ones that write.mjs puts side by side.

function Point(x, y) {
  this.x = x;
  this.y = y;
}
Point.prototype = {
  toString: function () {
    return "(" + this.x + ", " + this.y + ")";
  },
};

function Pixel() {
  Point.apply(this, arguments);
}
Pixel.prototype = Object.create(Point.prototype);
Object.defineProperty(Pixel.prototype, "area", { get: () => 1, enumerable: false });

function arithmetic(a, b) {
  var results = [a + b, a - b, a * b, a / b, a % b, -a, +b, ~a, a & b, a | b, a ^ b, a << 2, a >> 1, a >>> 1];
  results.push(a < b, a <= b, a == b, a !== b, !a, (a && b) || null, typeof a, a++, --b, (a += b));
  results.push(Math.floor(a), Math.ceil(a), Math.round(a), Math.abs(a), Math.sqrt(a), Math.min(a, b), Math.max(a, b));
  return results.concat([Math.pow(a, b), Math.log(a), Math.exp(b), Math.sin(a), Math.cos(a), Math.random(), isNaN(a)]);
}

function statements(object) {
  var count = 0;
  for (var key in object) if (Object.prototype.hasOwnProperty.call(object, key) && key in object) count++;
  for (const value of [1, 2.5, "three"]) {
    switch (value) {
      case 1:
        continue;
      case "three":
        break;
      default:
        object[value] = count > 1 ? value : undefined;
    }
  }
  do count--;
  while (count > 0);
  while (count < 3) count += 1;
  try {
    throw new Error(`stopped at ${count}`);
  } catch (error) {
    delete object.x;
    return error instanceof Error;
  } finally {
    object.done = true;
  }
}

function arrays() {
  "use strict";
  let items = new Array(8);
  for (let index = 0; index < 40; index++) items[index] = index / 2;
  items.length = 20;
  items.unshift(items.pop(), items.shift());
  items.forEach((item, index) => (items[index] = item + 1));
  items = items.map(Math.floor).filter(Boolean).slice(items.indexOf(1));
  return Array.isArray(items) && items.splice(1, 2).join();
}

function strings(text) {
  const parts = [text.charAt(1), text[2], text.substring(1, 3), text.substr(1), text.slice(-2), String(text.length)];
  parts.push(String.fromCharCode(text.charCodeAt(0)), text.indexOf("a"), text < "b", text == 1, Number("1.5"));
  return parts.concat(text.split(" "), parseInt("ff", 16), (255).toString(16), (0.5).toFixed(2), (0.5).toPrecision(3));
}

const started = new Date();
const kept = new Object();
var latest;
(function () {
  for (var round = 0; round < 2000; round++) {
    kept["key" + (round % 100)] = [arithmetic(round, 3), arithmetic(0.5, round), arrays(), strings("a few words")];
    latest = statements(round % 2 ? new Pixel(round, 2) : { x: 1, list: [], nested: { y: 2 } });
  }
})();
print(Object.keys(kept).length + " " + new Point(1, 2.5), new Date() - started, Date.now(), performance.now(), latest);
