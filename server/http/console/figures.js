// How good a model is: its figures beside its precision-recall curve.

import { SHARE, lineChart } from './chart.js';
import { h } from './dom.js';
import { counted, percent, score } from './format.js';
import { card, facts, hint } from './widgets.js';

/** @param {Figures} figures */
function curveChart({ curve, best_f1: best, average_precision: average }) {
  const points = curve.map((point) => ({ x: point.recall, y: point.precision }));
  if (points.length > 0) points.unshift({ x: 0, y: points[0].y });
  /** @type {import('./chart.js').Series[]} */
  const series = [{ name: 'Precision', points, filled: true }];
  if (best) {
    const note = `Threshold ${score(best.threshold)}: F1 ${best.f1.toFixed(3)}`;
    series.push({ name: 'Best F1', points: [{ x: best.recall, y: best.precision, note }] });
  }
  const title = `Precision against recall; the average precision is ${average.toFixed(3)}`;
  return lineChart({ title, across: 'Recall', x: SHARE, y: SHARE, series });
}

/**
 * @param {Figures} figures
 * @param {Content} source Where the photos are from, to end a sentence with.
 */
export function figuresCard(figures, source) {
  const best = figures.best_f1;
  return card('Precision and recall', h('div', { class: 'halves' },
    curveChart(figures),
    h('div', { class: 'stack' },
      hint(`Measured on ${counted(figures.objects, 'object')} in `,
        `${counted(figures.images, 'photo')} `, source, '.'),
      facts([
        ['Average precision', figures.average_precision.toFixed(3)],
        ['Equal-error recall', percent(figures.equal_error_recall)],
        ['Best F1', best && best.f1.toFixed(3)],
      ], 'large'),
      best ? [
        hint(`The best F1 is at a threshold of ${score(best.threshold)}, which gives:`),
        facts([
          ['Precision', percent(best.precision)],
          ['Recall', percent(best.recall)],
          ['False alarms a photo', best.false_alarms_per_image.toFixed(2)],
        ], 'large'),
      ] : hint('It found none of the objects. Check that the labels are of what this model finds, ',
        'and that they frame the object as its boxes do.'))));
}
