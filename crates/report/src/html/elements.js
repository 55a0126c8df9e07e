// The embedded data, and ways to make elements. Text only ever becomes text nodes.

/**
 * @typedef {number} TextPlace A place in `data.texts`.
 * @typedef {[range: number, operand: ?number, ulps: ?number, bound: ?number]} RangeWorst
 * @typedef {object} Details
 * @property {TextPlace} [filters] What a rerun selects, as words of a shell, where that is not the name.
 * @property {TextPlace} [progress]
 * @property {TextPlace} [message]
 * @property {TextPlace} [output]
 * @property {TextPlace} [repro]
 * @property {[ulps: ?number, bound: ?number, input: TextPlace, ranges: RangeWorst[]]} [worst]
 * @property {TextPlace[]} [before]
 * @property {[status: string, message: TextPlace, output: TextPlace][]} [retries]
 * @property {[name: TextPlace, png: ?string][]} [pictures]
 * @typedef {[name: TextPlace, label: TextPlace, spec: TextPlace, options: TextPlace,
 *   checks: number, seconds: ?number, details: Details]} Case
 * @typedef {[title: string, cases: Case[]]} Group
 * @typedef {[title: string, needsAttention: boolean, groups: Group[]]} Section
 * @typedef {Node | string} Child
 */

/** @type {{program: string, texts: string[], sections: Section[]}} */
const data = JSON.parse(document.getElementById('data').textContent);

const PAGE_LENGTH = 50;

/** @type {(place: TextPlace | undefined) => string} */
const text = (place) => data.texts[place] ?? '';

/** @type {(count: number) => string} */
const counted = (count) => count.toLocaleString('en');

/** @type {(value: ?number) => string} */
function rounded(value) {
  if (value === null) return 'not finite';
  const isPlain = value === 0 || (Math.abs(value) >= 1e-3 && Math.abs(value) < 1e5);
  const short = Number(value.toPrecision(Math.abs(value) >= 1e3 && isPlain ? 5 : 3));
  return isPlain ? String(short) : short.toExponential().replace('+', '');
}

/** @type {(tag: string, className: string, ...children: Child[]) => HTMLElement} */
function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

/**
 * Something to open, whose contents are made when it first is.
 * @type {(className: string, summary: Child[], contents: () => Child[], open: boolean) => HTMLElement}
 */
function fold(className, summary, contents, open) {
  const made = element('details', className, element('summary', '', ...summary));
  const fill = () => made.append(element('div', '', ...contents()));
  made.toggleAttribute('open', open);
  if (open) fill();
  else made.addEventListener('toggle', fill, { once: true });
  return made;
}

/**
 * The first items, and a button that adds more.
 * @template T
 * @param {T[]} items
 * @param {(item: T) => HTMLElement} draw
 * @returns {HTMLElement[]}
 */
function paged(items, draw, length = PAGE_LENGTH) {
  const [page, rest] = [items.slice(0, length).map(draw), items.slice(length)];
  if (rest.length === 0) return page;
  const more = element('button', 'more', `Show more (${counted(rest.length)} left)`);
  more.addEventListener('click', () => {
    const next = paged(rest, draw, 2 * length);
    more.replaceWith(...next);
    next[0].querySelector('summary').focus();
  });
  return [...page, more];
}
