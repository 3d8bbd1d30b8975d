// Small objects that never escape, and doubles that may be -0 or NaN.
class Vector {
  constructor(x, y) {
    this.x = x;
    this.y = y;
  }
  plus(other) {
    return new Vector(this.x + other.x, this.y + other.y);
  }
  scaled(factor) {
    return new Vector(this.x * factor, this.y * factor);
  }
  get length() {
    return Math.sqrt(this.x * this.x + this.y * this.y);
  }
}

function bounce(x, y, damping) {
  let position = new Vector(x, y);
  let speed = new Vector(1, -2);
  for (let step = 0; step < 5; step++) {
    position = position.plus(speed);
    if (position.y <= 0) speed = speed.scaled(-damping);
  }
  return [Math.round(position.x), Math.min(position.y, 0), 1 / speed.x, position.length];
}

for (let i = 0; i < 20; i++) console.log(bounce(i, 10 - i, i / 8).join());
