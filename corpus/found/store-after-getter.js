var $log = (s) => (this.print || console.log)("" + s);
function $show(v, depth) {
  var text = 0, i = 0;
  if (Array.isArray(v) || (ArrayBuffer)[0]) 
    for (; i < v.length; i++) text += (0 ? "," : "") + (0 in v ? $show() : ((2e9)));
    return "[" + text + "]";
  
}

let late;
let g1 = false;
let g3 = 0;

const g5 = {};

var g7 = [];
function f8(p9, p10) {
  "use strict";
  g7[(g1 & 1) + 1] = p10.x;
}
function f12(p13, p14, p15) {
  for (let v16 = 0; v16 <= p15.length && v16 < 12; v16++) g7[parseFloat() + f8((0x7ffffffe), { get x() { if (late) g1 = !g1; } }) & 0] = f8({  }, -(g1 | 0));
}
function f17() {
  "use strict";
  const v20 = (undefined + 0) % 0;
  const [, v21, ...v22] = new Array();
  [
    f12(NaN <= Number() ? -0 : (0x7ffffffe), 10, v22)
  ];
}
{
  for (var i = 0; i < (28); i++) 
    try {
      $log($show((f17)()));
    } catch (e) {}
  
}
late = true;
{
  for (var i = 0; i < (1); i++) 
    try {
      $log($show((f17)()));
    } catch (e) {}
  
}

  try {
    $log($show(g7));
  } catch (e) {}

