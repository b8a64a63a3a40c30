// Describe elements as plain data, then make the document match. Strings only ever become text nodes.

/**
 * @typedef {Record<string, string | number | null | undefined>} Attributes
 * @typedef {{tag: string, attributes: Attributes, children: Child[]}} Shape
 * @typedef {Shape | string} Child
 */

/**
 * @param {string} tag
 * @param {Attributes} [attributes] `key` names an element across patches, so it keeps its focus and transitions
 * @param {...(Child | false | null | undefined)} children
 * @returns {Shape}
 */
export function h(tag, attributes = {}, ...children) {
  return { tag, attributes, children: /** @type {Child[]} */ (children.filter(Boolean)) };
}

/** @type {WeakMap<Node, string>} */
const keys = new WeakMap();
/** @type {WeakMap<Node, Child>} */
const lastDrawn = new WeakMap();

/**
 * @param {Element} parent
 * @param {Child[]} children
 */
export function patch(parent, children) {
  const existing = new Map([...parent.childNodes].map((node) => [keys.get(node), node]));
  const nodes = children.map((child, index) => {
    const key =
      typeof child === "string" ? `${index}` : `${child.tag} ${child.attributes.key ?? `#${index}`}`;
    const node = existing.get(key) ?? create(parent, child);
    keys.set(node, key);
    if (lastDrawn.get(node) !== child) update(node, child);
    lastDrawn.set(node, child);
    return node;
  });
  const wanted = new Set(nodes);
  for (const node of [...parent.childNodes]) if (!wanted.has(node)) node.remove();
  let next = parent.firstChild;
  for (const node of nodes) {
    if (node === next) next = node.nextSibling;
    else parent.insertBefore(node, next);
  }
}

/**
 * @param {Element} parent
 * @param {Child} child
 */
function create(parent, child) {
  if (typeof child === "string") return new Text();
  const namespace = child.tag === "svg" ? "http://www.w3.org/2000/svg" : parent.namespaceURI;
  return document.createElementNS(namespace, child.tag);
}

/**
 * @param {ChildNode} node
 * @param {Child} child
 */
function update(node, child) {
  if (typeof child === "string") {
    if (node.nodeValue !== child) node.nodeValue = child;
    return;
  }
  const element = /** @type {Element} */ (node);
  for (const name of element.getAttributeNames()) {
    if (child.attributes[name] == null) element.removeAttribute(name);
  }
  for (const [name, value] of Object.entries(child.attributes)) {
    const changed = name !== "key" && value != null && element.getAttribute(name) !== String(value);
    if (changed) element.setAttribute(name, String(value));
  }
  patch(element, child.children);
}

/**
 * The element that a template is known to have.
 * @template {Element} T
 * @param {ParentNode} root
 * @param {string} selector
 * @param {new () => T} type
 */
export function find(root, selector, type) {
  const element = root.querySelector(selector);
  if (!(element instanceof type)) throw new Error(`The page has no ${type.name} at ${selector}`);
  return element;
}

/**
 * The value of a `data-` attribute on an event's target or the nearest element around it.
 * @param {Event} event
 * @param {string} name
 */
export function dataAt(event, name) {
  const target = /** @type {Element} */ (event.target);
  return target.closest(`[data-${name}]`)?.getAttribute(`data-${name}`) ?? null;
}

/** @param {HTMLInputElement} slider its value is written in its `output` */
export function showSliderValue({ id, value }) {
  find(document, `output[for=${id}] span`, HTMLElement).textContent = value;
}
