// Makes elements. A text among their children stays text, whoever wrote it.

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export const button = (id, text, onclick, title = "") =>
  element("button", { id, type: "button", onclick, title }, text);

/** Of Markdown, the editing service uses only paragraphs, `code` and backslashes. */
export function prose(markdown) {
  const parts = markdown.split(/(\\[^\w\s]|\\_|`[^`]+`)/).map((part, index) => {
    if (index % 2 === 0) return part;
    return part[0] === "`" ? element("code", {}, part.slice(1, -1)) : part[1];
  });
  return element("p", {}, ...parts);
}

export function addStyles(name) {
  const link = element("link", { rel: "stylesheet", href: new URL(name, import.meta.url).href });
  return new Promise((resolve) => document.head.append(Object.assign(link, { onload: resolve, onerror: resolve })));
}
