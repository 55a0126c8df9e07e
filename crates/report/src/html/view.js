// The search, the filter and the open case: in the address, in the controls and on the screen.

/** @typedef {{search: string, statuses: string[], name: string}} View */

/** A search with no more matches than this opens the groups of them all. */
const FEW = 25;

const controls = document.getElementById('controls');
const searchBox = /** @type {HTMLInputElement} */ (document.getElementById('search'));
const statusBoxes = /** @type {HTMLInputElement[]} */ ([
  ...controls.querySelectorAll('[type=checkbox]'),
]);
const notice = document.getElementById('notice');

/** @type {View} */
let view = { search: '', statuses: [], name: '' };
/** A search is one step of the history, however many keys it takes. */
let isTyping = false;

/** @type {() => View} */
function addressed() {
  const fields = new URLSearchParams(location.hash.slice(1));
  // The user could not clear a filter that has no box.
  const statuses = statusBoxes
    .map((box) => box.value)
    .filter((status) => fields.getAll('status').includes(status));
  return { search: fields.get('search') ?? '', statuses, name: fields.get('case') ?? '' };
}

/**
 * Changes the view, and its address. Only what follows `#` may change on a page from a file.
 * @type {(change: Partial<View>) => void}
 */
function remember(change) {
  view = { ...view, ...change };
  const fields = [
    ['search', view.search],
    ...view.statuses.map((status) => ['status', status]),
    ['case', view.name],
  ];
  const address = `#${new URLSearchParams(fields.filter(([, value]) => value))}`;
  if (address === (location.hash || '#')) return;
  if (isTyping && 'search' in change) history.replaceState(null, '', address);
  else history.pushState(null, '', address);
  isTyping = 'search' in change;
  notice.textContent = '';
}

/** @type {(name: string) => {group: Group, row: Case} | undefined} */
function named(name) {
  for (const group of data.sections.flatMap((section) => section.groups)) {
    const row = group.cases.find(([own]) => text(own) === name);
    if (row) return { group, row };
  }
}

/** Draws what matches the view. A search opens its first match, or all if they are few. */
function showMatches() {
  matches = matching(view);
  if (view.search.trim() !== '') {
    const groups = [...matches.keys()];
    const count = matchCount(groups);
    groups.slice(0, count <= FEW ? count : 1).forEach((group) => openedBySearch.add(group));
    if (count === 1) openedBySearch.add(firstMatch());
  }
  drawList();
  measureControls();
}

/** @type {() => Case | undefined} */
const firstMatch = () => matches.values().next().value?.[0];

/** Whatever is scrolled to must come to rest below the controls. */
function measureControls() {
  document.body.style.setProperty('--controls', `${controls.offsetHeight}px`);
}

function scrollToFirstMatch() {
  document.querySelector('#cases h2, #cases p').scrollIntoView({ block: 'nearest' });
  summaries.get(firstMatch())?.scrollIntoView({ block: 'nearest' });
}

/** Shows what the address says: at first, after Back or Forward, and when the user edits it. */
function followAddress() {
  const [before, left] = [view, named(view.name)];
  view = addressed();
  isTyping = false;
  searchBox.value = view.search;
  statusBoxes.forEach((box) => (box.checked = view.statuses.includes(box.value)));
  if (view.search !== before.search) openedBySearch.clear();
  if (left) setOpen(left.row, false);
  const found = named(view.name);
  if (found) [found.group, found.row].forEach((item) => setOpen(item, true));
  notice.textContent = view.name && !found ? `This run has no case named ${view.name}.` : '';
  showMatches();
  const summary = summaries.get(found?.row);
  if (summary) {
    // With its cause above it, if both fit.
    summaries.get(found.group).scrollIntoView();
    summary.parentElement.scrollIntoView({ block: 'nearest' });
    summary.focus();
  } else if (view.search !== before.search) {
    scrollToFirstMatch();
  }
}

searchBox.addEventListener('input', () => {
  remember({ search: searchBox.value });
  openedBySearch.clear();
  showMatches();
  scrollToFirstMatch();
});
searchBox.addEventListener('change', () => (isTyping = false));
searchBox.addEventListener('keyup', (event) => {
  if (event.key === 'Enter') summaries.get(firstMatch())?.focus();
});

/** The case that the user is reading stays where it is on the screen, if the filter leaves it. */
function filter() {
  const row = named(view.name)?.row;
  const place = () => summaries.get(row)?.parentElement.getBoundingClientRect();
  const before = place();
  remember({ statuses: statusBoxes.filter((box) => box.checked).map((box) => box.value) });
  showMatches();
  const after = place();
  if (before && after && before.bottom > 0 && before.top < innerHeight)
    scrollBy(0, after.top - before.top);
  else scrollToFirstMatch();
}

statusBoxes.forEach((box) => box.addEventListener('input', filter));
document.addEventListener('keydown', (event) => {
  if (event.key !== '/' || event.target === searchBox) return;
  event.preventDefault();
  searchBox.focus();
  searchBox.select();
});
window.addEventListener('resize', measureControls);
window.addEventListener('popstate', followAddress);
// The browser would go back to a height in a list that has since changed.
history.scrollRestoration = 'manual';
followAddress();
