// Building and finding elements. The report's text only ever becomes text nodes.

/** @param {string} id */
function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @param {string} id */
function control(id) {
  return /** @type {HTMLInputElement} */ (byId(id));
}

/**
 * @param {string} tag
 * @param {Record<string, string>} attributes
 * @param {...(Node | string)} children
 */
function element(tag, attributes, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

/** @param {string} text */
function sentence(text) {
  return element('p', { class: 'hint' }, text);
}

/** Fills a menu, keeping its choice if that is still on it. @param {string} id @param {string[][]} choices Value and text. */
function offer(id, choices) {
  const menu = control(id);
  const chosen = menu.value;
  menu.replaceChildren(...choices.map(([value, text]) => new Option(shorten(text, 90), value)));
  if (choices.some(([value]) => value === chosen)) menu.value = chosen;
}

/** @param {string[]} ids Of controls. */
function valuesOf(ids) {
  return Object.fromEntries(ids.map((id) => [id, control(id).value]));
}

/** Sets a control, unless it is a menu that has no such entry. @param {string} id @param {string | null} value */
function setControl(id, value) {
  const target = control(id);
  const offered = !(target instanceof HTMLSelectElement) || [...target.options].some((option) => option.value === value);
  if (value !== null && offered) target.value = value;
}

/** @param {string[]} titles @param {(Node | string)[][]} rows @param {number} words The leading columns that are not numbers. */
function tableOf(titles, rows, words) {
  /** @param {string} tag @param {(Node | string)[]} cells */
  const line = (tag, cells) => element('tr', {}, ...cells.map((cell, i) => element(tag, { class: i < words ? '' : 'number' }, cell)));
  return element('table', {}, element('thead', {}, line('th', titles)), element('tbody', {}, ...rows.map((cells) => line('td', cells))));
}

/** A colour of the style sheet, as the current theme resolves it. @param {string} name */
function colourOf(name) {
  const probe = document.body.appendChild(element('i', { style: `color: var(--${name})` }));
  const { color } = getComputedStyle(probe);
  probe.remove();
  return color;
}

/** @type {Map<Element, () => void>} */
const painters = new Map();

/** Paints now, and again when the theme or the page's width changes. @param {Element} host @param {() => void} paint */
function keepPainted(host, paint) {
  painters.set(host, paint);
  paint();
}

function repaint() {
  for (const paint of painters.values()) paint();
}

/** @template T @param {Iterable<T>} items */
function distinct(items) {
  return [...new Set(items)];
}

/** @param {HTMLElement} target @param {Record<string, () => void>} actions By the name of the key. */
function bindKeys(target, actions) {
  target.onkeydown = (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || !Object.hasOwn(actions, event.key)) return;
    event.preventDefault();
    actions[event.key]();
  };
}
