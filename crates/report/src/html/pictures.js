// The pictures of a failure. They zoom and scroll together.

/** On the screen, at first: the most that a picture's longer side, and one of its pixels, take. */
const FIRST_SIDE = 256;
const FIRST_ZOOM = 16;
const MOST_ZOOM = 128;
/** What a coordinate takes on a ruler. */
const LABEL_ROOM = 16;

/**
 * Coordinates along an edge. Each starts at its pixel, and covers as many as it needs room for.
 * @type {(labels: string[], side: 'width' | 'height', zoom: number) => HTMLElement[]}
 */
function ruler(labels, side, zoom) {
  const step = Math.ceil(LABEL_ROOM / zoom);
  const marked = labels.filter((_, index) => index % step === 0);
  return marked.map((label) => {
    const mark = element('span', '', label);
    mark.style[side] = `${step * zoom}px`;
    return mark;
  });
}

/**
 * @param {Picture} picture
 * @returns {{figure: HTMLElement, frame: HTMLElement, image: HTMLImageElement,
 *   zoomTo: (zoom: number) => void}}
 */
function framed({ name, png, columns, rows }) {
  const image = new Image();
  const isLong = columns.some((label) => text(label).length > 2);
  const [top, left] = [element('div', isLong ? 'columns long' : 'columns'), element('div', 'rows')];
  const frame = element('div', 'frame', element('div', 'corner'), top, left, image);
  // The keyboard must reach what may scroll.
  frame.tabIndex = 0;
  const refuse = () => frame.replaceWith(element('p', 'quiet', 'not a PNG'));
  const figure = element('figure', '', element('figcaption', '', text(name)), frame);
  image.alt = text(name);
  image.addEventListener('error', refuse);
  if (png === null) refuse();
  else image.src = `data:image/png;base64,${png}`;
  const zoomTo = (/** @type {number} */ zoom) => {
    image.width = image.naturalWidth * zoom;
    top.replaceChildren(...ruler(columns.map(text), 'width', zoom));
    left.replaceChildren(...ruler(rows.map(text), 'height', zoom));
  };
  return { figure, frame, image, zoomTo };
}

/**
 * Each legend once, after the names of the pictures that have it.
 * @type {(pictures: Picture[]) => HTMLElement[]}
 */
function legends(pictures) {
  const all = [...new Set(pictures.map(({ legend }) => legend))].filter(text);
  return all.map((legend) => {
    const names = pictures
      .filter((picture) => picture.legend === legend)
      .map(({ name }) => text(name));
    return element('p', 'legend', element('b', '', `${names.join(', ')}: `), text(legend));
  });
}

/** @type {(pictures: Picture[]) => Child[]} */
function gallery(pictures) {
  const panels = pictures.map(framed);
  const factor = element('span', 'factor');
  // A power of two, since a whole factor keeps the pixels equal in size.
  let zoom = FIRST_ZOOM;
  let scrolled = { left: 0, top: 0 };
  const zoomTo = (/** @type {number} */ wanted) => {
    const next = Math.max(1, Math.min(MOST_ZOOM, wanted));
    for (const panel of panels) {
      panel.zoomTo(next);
      panel.frame.scrollTo((scrolled.left * next) / zoom, (scrolled.top * next) / zoom);
    }
    zoom = next;
    factor.textContent = `${zoom}×`;
  };
  for (const { frame, image } of panels) {
    image.addEventListener('load', () => {
      const side = Math.max(image.naturalWidth, image.naturalHeight);
      zoomTo(Math.min(zoom, 2 ** Math.floor(Math.log2(FIRST_SIDE / side))));
    });
    frame.addEventListener('scroll', () => {
      // A frame that only follows must not pull back the one that is still moving.
      if (frame.scrollLeft === scrolled.left && frame.scrollTop === scrolled.top) return;
      scrolled = { left: frame.scrollLeft, top: frame.scrollTop };
      panels
        .filter((other) => other.frame !== frame)
        .forEach((other) => other.frame.scrollTo(scrolled));
    });
  }
  const places = [...new Set(pictures.map(({ place }) => text(place)))].filter(Boolean);
  const zoomOut = button('zoom-out', 'Zoom out', () => zoomTo(zoom / 2));
  const zoomIn = button('zoom-in', 'Zoom in', () => zoomTo(zoom * 2));
  return [
    ...places.map((place) => element('p', 'place', place)),
    element('div', 'zoom', zoomOut, zoomIn, factor),
    element('div', 'pictures', ...panels.map((panel) => panel.figure)),
    ...legends(pictures),
  ];
}
