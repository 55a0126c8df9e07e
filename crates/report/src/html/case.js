// One case: its row, and all that is known of it.

const PICTURE_SIDE = 256;

/** @type {(words: string) => HTMLElement} */
function block(words) {
  const made = element('pre', '', words.trimEnd());
  // The keyboard must reach what may scroll.
  made.tabIndex = 0;
  return made;
}

/** @type {(label: string) => HTMLElement} */
const badge = (label) => element('span', `badge ${label}`, label);

/** @type {(picture: [TextPlace, ?string]) => HTMLElement} */
function picture([name, png]) {
  const image = new Image();
  const figure = element('figure', '', image, element('figcaption', '', text(name)));
  const refuse = () => image.replaceWith(element('p', 'quiet', 'not a PNG'));
  image.alt = text(name);
  image.addEventListener('error', refuse);
  image.addEventListener('load', () => {
    // A whole factor keeps the pixels equal in size.
    const side = Math.max(image.naturalWidth, image.naturalHeight);
    image.width = image.naturalWidth * Math.max(1, Math.floor(PICTURE_SIDE / side));
  });
  if (png === null) refuse();
  else image.src = `data:image/png;base64,${png}`;
  return figure;
}

/** @type {(retry: [string, TextPlace, TextPlace]) => HTMLElement} */
function retry([status, message, output]) {
  const blocks = [text(message), text(output)].filter(Boolean).map(block);
  return element('div', 'retry', badge(status), ...blocks);
}

/** @type {(worst: Details['worst']) => string} */
const errorOfBound = ([ulps, bound]) => `${rounded(ulps)} of ${rounded(bound)} ulp`;

/** @type {(row: Case) => Child[]} */
function account([name, , spec, options, , , details]) {
  const { progress, message, output, repro, worst, before, retries, pictures } = details;
  /** @type {(place: TextPlace | undefined) => Child[] | false} */
  const blockOf = (place) => place !== undefined && [block(text(place))];
  const earlier = () => [block(before.map(text).join('\n'))];
  /** @type {[string, Child[] | false | undefined][]} */
  const fields = [
    ['Progress', progress !== undefined && [text(progress)]],
    ['Message', blockOf(message)],
    ['Pictures', pictures && [element('div', 'pictures', ...pictures.map(picture))]],
    ['Driver output', blockOf(output)],
    ['Specification', text(spec) !== '' && [text(spec)]],
    ['Worst error', worst && [`${errorOfBound(worst)} at ${text(worst[2])}`, ...plot(worst[3])]],
    ['Retried alone', retries?.map(retry)],
    ['Ran after', before && [fold('', [`${before.length} in its worker`], earlier, before.length <= 5)]],
    ['Rerun', [element('code', '', `${data.program} run ${text(details.filters ?? name)}${text(options)}`)]],
    ['Reproducer', repro !== undefined && [element('code', '', text(repro))]],
  ];
  const rows = fields.flatMap(([title, children]) =>
    children ? [element('dt', '', title), element('dd', '', ...children)] : [],
  );
  return [element('dl', '', ...rows)];
}

/** @type {(row: Case, open: boolean) => HTMLElement} */
function drawCase(row, open) {
  const [name, label, , , checks, seconds, { worst }] = row;
  const summary = [
    badge(text(label)),
    element('span', 'name', text(name)),
    element('span', 'figure', worst ? errorOfBound(worst) : ''),
    element('span', 'figure checks', checks ? `${counted(checks)} checks` : ''),
    element('span', 'figure seconds', seconds ? `${seconds.toFixed(2)} s` : ''),
  ];
  return fold('case', summary, () => account(row), open);
}
