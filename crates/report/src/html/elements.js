// The embedded data, and ways to make elements. Text only ever becomes text nodes.

/**
 * @typedef {number} TextPlace A place in `data.texts`.
 * @typedef {[range: number, operand: ?number, ulps: ?number, bound: ?number]} RangeWorst
 * @typedef {[ulps: ?number, bound: ?number, input: TextPlace, ranges: RangeWorst[]]} Worst
 * @typedef {{rule: TextPlace, text: TextPlace, link: ?TextPlace, how: TextPlace,
 *   demand: TextPlace}} Failure
 * @typedef {{name: TextPlace, png: ?string, legend: TextPlace, place: TextPlace,
 *   columns: TextPlace[], rows: TextPlace[]}} Picture
 * @typedef {object} Details
 * @property {TextPlace} [filters] What a rerun selects, as words of a shell, where that is not the name.
 * @property {TextPlace} [news]
 * @property {TextPlace} [progress]
 * @property {TextPlace} [message]
 * @property {TextPlace} [output]
 * @property {TextPlace} [repro]
 * @property {Failure[]} [failures]
 * @property {Worst} [worst]
 * @property {TextPlace[]} [before]
 * @property {[status: string, message: TextPlace, output: TextPlace][]} [retries]
 * @property {Picture[]} [pictures]
 * @typedef {[name: TextPlace, label: TextPlace, spec: TextPlace, options: TextPlace,
 *   checks: number, seconds: ?number, details: Details]} Case
 * @typedef {{title: TextPlace, harm: ?TextPlace, cases: Case[]}} Group
 * @typedef {{title: string, has_causes: boolean, groups: Group[]}} Section
 * @typedef {Node | string} Child
 */

/** @type {{program: string, texts: string[], sections: Section[]}} */
const data = JSON.parse(document.getElementById('data').textContent);

/** @type {(place: ?TextPlace | undefined) => string} */
const text = (place) => data.texts[place] ?? '';

/** @type {(count: number) => string} */
const counted = (count) => count.toLocaleString('en');

/** @type {(count: number, noun: string) => string} */
const countOf = (count, noun) => `${counted(count)} ${noun}${count === 1 ? '' : 's'}`;

/** @type {(value: ?number) => string} */
function rounded(value) {
  if (!Number.isFinite(value)) return 'not finite';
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

/** @type {(className: string, words: string, press: () => void) => HTMLElement} */
function button(className, words, press) {
  const made = element('button', className, words);
  made.addEventListener('click', press);
  return made;
}

/**
 * Something to open, whose contents are in the document only while it is open.
 * @param {string} className
 * @param {Child[]} summary
 * @param {() => Child[]} contents
 * @param {boolean} open
 * @param {(open: boolean) => void} [toggled] Called when the user opens or closes it.
 * @returns {HTMLElement}
 */
function fold(className, summary, contents, open, toggled) {
  const head = element('summary', '', ...summary);
  const made = element('details', className, head);
  const show = () => {
    made.toggleAttribute('open', open);
    if (open) made.append(element('div', '', ...contents()));
    else head.nextSibling?.remove();
  };
  // Not `toggle`, which comes later, and also for what the script opens.
  head.addEventListener('click', (event) => {
    event.preventDefault();
    open = !open;
    toggled?.(open);
    show();
  });
  show();
  return made;
}

/** @type {(fields: [title: string, children: Child[] | false | undefined][]) => HTMLElement} */
function fieldList(fields) {
  const rows = fields.flatMap(([title, children]) =>
    children ? [element('dt', '', title), element('dd', '', ...children)] : [],
  );
  return element('dl', 'fields', ...rows);
}
