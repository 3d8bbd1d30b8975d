/* global library, inputs */
// Renders the Markdown files of marked's own package, in three dialects.
for (const options of [{ gfm: true }, { gfm: true, breaks: true }, { pedantic: true, gfm: false }]) {
  for (const text of inputs) print(library.parse(text, options));
}
