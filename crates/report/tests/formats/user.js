// What a user can do to the page, and see of it. `drive` runs a test's steps and prints the answer.

const all = (selector) => [...document.querySelectorAll(selector)];
const read = (selector) => all(selector).map((node) => node.textContent);
const nodes = () => all('*').length;
const next = (node, ...kinds) =>
  new Promise((done) => kinds.forEach((kind) => node.addEventListener(kind, done, { once: true })));

function type(words) {
  const box = document.getElementById('search');
  box.focus();
  box.select();
  document.execCommand(words ? 'insertText' : 'delete', false, words);
}

async function unfold(selector) {
  const summary = document.querySelector(`${selector} > summary`);
  const toggled = next(summary.parentNode, 'toggle');
  summary.click();
  await toggled;
}

/** The fields of the one open case, by their titles. */
const fields = () =>
  Object.fromEntries(all('.case dt').map((title) => [title.textContent, title.nextSibling.textContent]));

async function drive(steps) {
  const errors = [];
  window.addEventListener('error', (event) => errors.push(event.message));
  document.addEventListener('securitypolicyviolation', (event) => errors.push(event.blockedURI));
  await next(window, 'pageshow');
  const seen = await steps().catch((error) => errors.push(error.stack));
  document.documentElement.textContent = JSON.stringify({ seen, errors }).replace(
    /[<>&\u00a0]/g,
    (c) => `\\u${c.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}
