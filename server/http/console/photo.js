// A photo with boxes and a margin map over it.

import { fill, h } from './dom.js';
import { score } from './format.js';

// More captions than this would hide the photo.
const MAX_CAPTIONS = 40;

// Red, green, blue and opacity at the two ends of each side of the threshold; .ramp shows them.
const REJECTED = [[10, 10, 40, 190], [58, 79, 196, 190]];
const ACCEPTED = [[244, 104, 42, 235], [255, 246, 168, 255]];

/**
 * @param {HTMLCanvasElement} canvas
 * @param {MarginMap} map
 */
function paint(canvas, { width, height, values, threshold, lowest }) {
  const text = atob(values);
  const bytes = new Uint8Array(text.length).map((_, i) => text.charCodeAt(i));
  const scores = new Float32Array(bytes.buffer);
  const highest = scores.reduce((a, b) => Math.max(a, b), threshold + 1e-6);
  const image = new ImageData(width, height);
  scores.forEach((value, i) => {
    const accepted = value >= threshold;
    const [from, to] = accepted ? ACCEPTED : REJECTED;
    const share = accepted ? (value - threshold) / (highest - threshold) :
      (value - lowest) / (threshold - lowest);
    for (let c = 0; c < 4; ++c) image.data[4 * i + c] = from[c] + share * (to[c] - from[c]);
  });
  Object.assign(canvas, { width, height });
  /** @type {CanvasRenderingContext2D} */ (canvas.getContext('2d')).putImageData(image, 0, 0);
}

export class Photo {
  constructor() {
    this.image = h('img', { alt: 'The photo that is searched' });
    this.map = h('canvas', { hidden: true, role: 'img', 'aria-label': 'Margin map' });
    this.boxes = h('div', { class: 'boxes' });
    this.frame = h('div', { class: 'frame' }, this.image, this.map, this.boxes);
    this.element = h('div', { class: 'photo', hidden: true }, this.frame);
  }

  /**
   * @param {File} file
   * @returns {Promise<boolean>} Whether the browser can show this format.
   */
  async load(file) {
    const address = URL.createObjectURL(file);
    this.image.src = address;
    fill(this.boxes);
    this.showMap(undefined);
    const shown = await this.image.decode().then(() => true, () => false);
    URL.revokeObjectURL(address);
    if (this.image.src !== address) return shown; // A later photo has taken its place.
    this.image.hidden = this.element.hidden = !shown;
    if (shown) this.setSize({ width: this.image.naturalWidth, height: this.image.naturalHeight });
    return shown;
  }

  /** @param {Size} size */
  setSize({ width, height }) {
    this.frame.style.setProperty('--aspect', String(width / height));
    this.element.hidden = false;
  }

  /** @param {boolean} busy */
  setBusy(busy) {
    this.frame.classList.toggle('busy', busy);
  }

  /** @param {MarginMap | undefined} map */
  showMap(map) {
    this.map.hidden = !map;
    if (map) paint(this.map, map);
  }

  /**
   * @param {Detection[]} detections
   * @param {Size} size Of the image.
   */
  showBoxes(detections, { width, height }) {
    fill(this.boxes, detections.map(({ box, score: value }, rank) => {
      const element = h('div', { class: box.y < 0.05 * height ? 'box top' : 'box' },
        rank < MAX_CAPTIONS && h('span', {}, score(value)));
      Object.assign(element.style, {
        left: `${(100 * box.x) / width}%`,
        top: `${(100 * box.y) / height}%`,
        width: `${(100 * box.width) / width}%`,
        height: `${(100 * box.height) / height}%`,
      });
      return element;
    }).reverse());
  }
}
