// Builds the page from nodes. Nothing in the console parses markup, so names stay text.

/** @typedef {Record<string, string | number | boolean | EventListener>} Attributes */

/**
 * @param {Content} content
 * @returns {(Node | string)[]}
 */
function flatten(content) {
  if (Array.isArray(content)) return content.flatMap(flatten);
  return content ? [content] : [];
}

/**
 * @param {Element} parent
 * @param {Content[]} content
 */
export function fill(parent, ...content) {
  parent.replaceChildren(...flatten(content));
}

/**
 * @template {Element} E
 * @param {E} element
 * @param {Attributes} attributes A function listens to the event of that name.
 * @param {Content} content
 */
function furnish(element, attributes, content) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === 'function') element.addEventListener(name, value);
    else if (value !== false) element.setAttribute(name, value === true ? '' : String(value));
  }
  fill(element, content);
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} attributes
 * @param {Content[]} content
 */
export function h(tag, attributes = {}, ...content) {
  return furnish(document.createElement(tag), attributes, content);
}

/**
 * @param {string} tag
 * @param {Attributes} attributes
 * @param {Content[]} content
 */
export function svg(tag, attributes, ...content) {
  return furnish(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, content);
}

/**
 * As fill, for a part that is drawn again and again: it is left alone unless it has changed, and
 * the keyboard's focus stays on the same link.
 * @param {Element} parent
 * @param {Content[]} content
 */
export function refill(parent, ...content) {
  const next = /** @type {Element} */ (parent.cloneNode(false));
  fill(next, content);
  if (next.isEqualNode(parent)) return;
  const focused = [...parent.querySelectorAll('a')].find((a) => a === document.activeElement);
  fill(parent, [...next.childNodes]);
  const again = focused && [...parent.querySelectorAll('a')].find((a) => a.href === focused.href);
  if (again) again.focus({ preventScroll: true });
}
