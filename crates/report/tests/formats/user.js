// What a user can see of the page. It runs before the page's own script.

const errors = [];
window.addEventListener('error', (event) => errors.push(event.message));
document.addEventListener('securitypolicyviolation', (event) => errors.push(event.blockedURI));

const all = (selector) => [...document.querySelectorAll(selector)];
const read = (selector) => all(selector).map((node) => node.textContent);
const next = (node, ...kinds) =>
  new Promise((done) => kinds.forEach((kind) => node.addEventListener(kind, done, { once: true })));

/** The fields of the one open case, by their titles. */
const fields = () =>
  Object.fromEntries(
    all('.case dt').map((title) => [title.textContent, title.nextSibling.textContent]),
  );

const openCases = () => read('.case[open] .name');

/** Each group of a section as its count, its harm if it has one, and its title. */
const groupsOf = (title) =>
  [
    ...all('section')
      .find((section) => section.textContent.startsWith(title))
      .querySelectorAll('.group'),
  ].map((group) =>
    [...group.querySelectorAll('.count, .harm, .title')]
      .map((node) => node.textContent)
      .join(' | '),
  );

function centre(node) {
  const { x, y, width, height } = node.getBoundingClientRect();
  return [x + width / 2, y + height / 2];
}

/** Whether it is in the window, and not under the controls. */
const isInSight = (node) => node.contains(document.elementFromPoint(...centre(node)));

function pointAt(selector, words) {
  const node = all(selector).find((node) => node.textContent.includes(words));
  if (!isInSight(node)) node.scrollIntoView({ block: 'center' });
  return centre(node);
}

/** Back, for -1, or Forward. */
function travel(steps) {
  history.go(steps);
  return next(window, 'popstate').then(() => location.hash);
}

/** What the search box, the filter and the list show. */
const state = () => [all('#search')[0].value, all(':checked').map((box) => box.value), openCases()];

/** Waits until each picture is drawn or refused. */
async function picturesLoaded() {
  while (all('img').some((image) => !image.hasAttribute('width')))
    await new Promise(requestAnimationFrame);
}
