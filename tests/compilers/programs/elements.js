// Element kinds, holes, growth and bounds, through indices, iteration and the array methods with code of their own.
function churn(array, index, value) {
  array[index] = value;
  array.push(array[index + 1]);
  let text = `${array.pop()}`;
  for (const item of array) text += ` ${item}`;
  return text;
}
const makers = [() => [1, 2], () => [1.5, 2], () => [1, , 3], () => ["a", "b"], () => [], () => Object.assign([1], { 5000: 2, length: 2 })];
for (const make of makers) {
  for (const [index, value] of [[0, 1], [1, 2], [1, 0.5], [2, {}], [4, 1], [-1, 1]]) print(churn(make(), index, value));
}
function characters(text, index) {
  return [text[index], text.charCodeAt(index), text.charAt(index), String.fromCharCode(index * 200)].join();
}
for (const text of ["abc", "a".repeat(30) + "é".repeat(30), "αβγ", ""]) for (const index of [0, 1, 2, 40, -1]) print(characters(text, index));
