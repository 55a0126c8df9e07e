// The list of cases. Only what is open is in the document, and it stays open when drawn again.

/** @typedef {Group | Case} Item */

const PAGE_LENGTH = 50;

/** What the search and the filter leave. @type {Map<Group, Case[]>} */
let matches = new Map();
/** @type {Set<Item>} */
const opened = new Set();
/** The next search closes these again. @type {Set<Item>} */
const openedBySearch = new Set();
/** How many rows a list shows, once the user has asked for more. @type {Map<Section | Group, number>} */
const lengths = new Map();
/** Kept for what the user has done in them, such as a zoom. @type {Map<Case, HTMLElement>} */
const accounts = new Map();
/** The row of each item that is drawn. @type {Map<Item, HTMLElement>} */
const summaries = new Map();

/** @type {(item: Item) => boolean} */
const isOpen = (item) => opened.has(item) || openedBySearch.has(item);

/** @type {(item: Item, open: boolean) => void} */
function setOpen(item, open) {
  openedBySearch.delete(item);
  if (open) opened.add(item);
  else opened.delete(item);
}

/** @type {(groups: Group[]) => number} */
const matchCount = (groups) => groups.reduce((sum, group) => sum + matches.get(group).length, 0);

/**
 * The first items and the open ones, and a button that adds more.
 * @template {Item} T
 * @param {Section | Group} owner
 * @param {T[]} items
 * @param {(item: T) => HTMLElement} draw
 * @returns {HTMLElement[]}
 */
function paged(owner, items, draw) {
  const length = lengths.get(owner) ?? PAGE_LENGTH;
  const shown = items.filter((item, index) => index < length || isOpen(item));
  const rows = shown.map(draw);
  shown.forEach((item, index) => summaries.set(item, rows[index].querySelector('summary')));
  if (shown.length === items.length) return rows;
  const more = button('more', `Show more (${counted(items.length - shown.length)} left)`, () => {
    lengths.set(owner, 2 * length + PAGE_LENGTH);
    drawList();
    summaries.get(items[length]).focus();
  });
  return [...rows, more];
}

/** @type {(group: Group, row: Case, open: boolean) => void} */
function caseToggled(group, row, open) {
  setOpen(group, true);
  setOpen(row, open);
  if (open) remember({ name: text(row[0]) });
  else if (text(row[0]) === view.name) remember({ name: '' });
}

/** @type {(group: Group, row: Case) => HTMLElement} */
function drawCase(group, row) {
  const contents = () => {
    if (!accounts.has(row)) accounts.set(row, account(row));
    return [accounts.get(row)];
  };
  return fold('case', caseSummary(row), contents, isOpen(row), (open) =>
    caseToggled(group, row, open),
  );
}

/** @type {(group: Group) => HTMLElement} */
function drawGroup(group) {
  const cases = matches.get(group);
  const contents = () => [...common(group), ...paged(group, cases, (row) => drawCase(group, row))];
  return fold('group', groupSummary(group, cases), contents, isOpen(group), (open) => {
    setOpen(group, open);
    if (open && cases.length === 1) caseToggled(group, cases[0], true);
    if (!open && cases.some(([name]) => text(name) === view.name)) remember({ name: '' });
  });
}

/** @type {(section: Section) => HTMLElement[]} */
function drawSection(section) {
  const groups = section.groups.filter((group) => matches.has(group));
  if (groups.length === 0) return [];
  const causes = section.has_causes ? `${countOf(groups.length, 'cause')} in ` : '';
  const counts = element('span', 'quiet', causes + countOf(matchCount(groups), 'case'));
  const heading = element('h2', '', section.title, ' ', counts);
  return [element('section', '', heading, ...paged(section, groups, drawGroup))];
}

function drawList() {
  summaries.clear();
  const drawn = data.sections.flatMap(drawSection);
  if (matches.size === 0) drawn.push(element('p', 'quiet', 'No case matches.'));
  document.getElementById('cases').replaceChildren(...drawn);
  const all = data.sections
    .flatMap(({ groups }) => groups)
    .reduce((sum, { cases }) => sum + cases.length, 0);
  document.getElementById('shown').textContent =
    `${counted(matchCount([...matches.keys()]))} of ${countOf(all, 'case')}`;
}
