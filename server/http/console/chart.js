// Line charts in SVG.

import { h, svg } from './dom.js';

const [WIDTH, HEIGHT] = [460, 290];
const [LEFT, RIGHT, TOP, BOTTOM] = [54, 438, 12, 246];

/**
 * @typedef {object} Axis
 * @property {number[]} ticks Rising; the first and the last are its ends.
 * @property {(value: number) => string} format
 *
 * @typedef {object} Series
 * @property {string} name
 * @property {{x: number, y: number, note?: string}[]} points One with a note gets a dot.
 * @property {boolean} [filled]
 */

/** @type {Axis} */
export const SHARE = { ticks: [0, 0.25, 0.5, 0.75, 1], format: (value) => `${100 * value}%` };

/**
 * @param {Axis} axis
 * @param {number} from
 * @param {number} to
 * @returns {(value: number) => number}
 */
function scale({ ticks }, from, to) {
  const [first, last] = [ticks[0], ticks[ticks.length - 1]];
  return (value) => from + ((value - first) / (last - first)) * (to - from);
}

/**
 * @param {{title: string, across: string, x: Axis, y: Axis, series: Series[]}} chart `title` is
 *     for those who cannot see it, and `across` names the x axis.
 */
export function lineChart({ title, across, x, y, series }) {
  const toX = scale(x, LEFT, RIGHT);
  const toY = scale(y, BOTTOM, TOP);
  /**
   * @param {Series} one
   * @param {number} index
   */
  const draw = ({ points, filled }, index) => {
    const line = points.map((point) => `${toX(point.x)},${toY(point.y)}`).join(' ');
    const floor = [points[points.length - 1], points[0]].map((end) => `${toX(end.x)},${BOTTOM}`);
    return svg('g', { class: `series-${index}` },
      filled && svg('polygon', { class: 'area', points: `${line} ${floor.join(' ')}` }),
      svg('polyline', { class: 'line', points: line }),
      points.map((point) => point.note &&
        svg('circle', { cx: toX(point.x), cy: toY(point.y), r: 4 }, svg('title', {}, point.note))));
  };
  return h('figure', { class: 'chart' },
    svg('svg', { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: 'img', 'aria-label': title },
      y.ticks.map((tick) => [
        svg('line', { class: 'grid', x1: LEFT, x2: RIGHT, y1: toY(tick), y2: toY(tick) }),
        svg('text', { x: LEFT - 9, y: toY(tick) + 4, 'text-anchor': 'end' }, y.format(tick))]),
      x.ticks.map((tick) =>
        svg('text', { x: toX(tick), y: BOTTOM + 19, 'text-anchor': 'middle' }, x.format(tick))),
      svg('text', { x: (LEFT + RIGHT) / 2, y: HEIGHT - 5, 'text-anchor': 'middle' }, across),
      series.map((one, index) => one.points.length > 0 && draw(one, index))),
    h('figcaption', { class: 'row' },
      series.map(({ name }, index) => h('span', { class: `series-${index}` }, name))));
}
