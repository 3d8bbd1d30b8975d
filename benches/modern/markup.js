// String building: tagged templates with escaping, padding, splitting and joining.
const ENTITIES = new Map([["<", "&lt;"], [">", "&gt;"], ["&", "&amp;"], ['"', "&quot;"]]);
class Markup {
  constructor(text) { this.text = text; }
}
function render(value) {
  if (Array.isArray(value)) return value.map(render).join("");
  return value instanceof Markup ? value.text : String(value).replace(/[<>&"]/g, (letter) => ENTITIES.get(letter));
}
const html = (parts, ...values) => new Markup(parts.reduce((text, part, index) => text + render(values[index - 1]) + part));
const title = (name) => name.split(" ").map((word) => word[0].toUpperCase() + word.slice(1)).join(" ");
const slug = (name) => [...name.toLowerCase()].filter((letter) => letter >= "a" && letter <= "z").join("");
const WORDS = ["salt & pepper", "long <spoon>", "plain flour", 'the "best" oil', "brown rice"];
const line = ({ id, name, price }) =>
  html`<tr id="${slug(name)}-${id.toString(36)}"><td>${String(id).padStart(6, "0")}</td><td>${title(name)}</td><td>${price.toFixed(2)}</td></tr>`;
let hash = 0;
for (let page = 0; page < 600; page++) {
  const goods = Array.from({ length: 100 }, (_, index) => ({ id: page * 100 + index, name: WORDS[(page + index) % 5], price: index * 1.25 }));
  const { text } = html`<h1>Page ${page}</h1><table>${goods.map(line)}</table>`;
  for (let at = 0; at < text.length; at += 3) hash = (hash * 31 + text.charCodeAt(at)) | 0;
}
print(hash);
