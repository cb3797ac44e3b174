// The slider that sets the least score of the boxes shown.

import { h } from './dom.js';
import { score } from './format.js';

const STEPS = 100;

export class Threshold {
  /** @param {() => void} changed */
  constructor(changed) {
    /** @type {number | undefined} What the user chose; unset, the model's own holds. */
    this.chosen = undefined;
    /** @type {number | undefined} */
    this.stored = undefined;
    this.lowest = 0;
    this.highest = 1;
    this.shown = h('output');
    this.slider = h('input', { type: 'range', max: STEPS, value: 0, disabled: true, input: () => {
      const share = this.slider.valueAsNumber / STEPS;
      // Rounded, so that the number shown gives the same boxes in a command.
      this.chosen = Number(score(this.lowest + share * (this.highest - this.lowest)));
      this.describe();
      changed();
    } });
    this.slider.id = 'threshold';
    this.element = h('label', { for: this.slider.id },
      h('span', { class: 'row apart' }, 'Score threshold', this.shown), this.slider);
  }

  /** Unset, every box is kept. */
  get value() {
    return this.chosen === undefined ? this.stored : this.chosen;
  }

  /**
   * Makes the slider reach from below the worst detection to above the best.
   * @param {Detection[]} detections
   * @param {number | undefined} stored The model's threshold.
   */
  fit(detections, stored) {
    this.stored = stored;
    const scores = detections.map((detection) => detection.score);
    if (this.value !== undefined) scores.push(this.value);
    const [least, most] = [Math.min(0, ...scores), Math.max(0, ...scores)];
    this.lowest = 1.02 * least;
    this.highest = most + 0.02 * (most - least || 1);
    const value = this.value === undefined ? this.lowest : this.value;
    this.slider.valueAsNumber = Math.round((STEPS * (value - this.lowest)) / (this.highest - this.lowest));
    this.slider.disabled = detections.length === 0;
    this.describe();
  }

  describe() {
    const text = this.value === undefined ? 'none' :
      `${score(this.value)}${this.chosen === undefined ? ' (the model’s)' : ''}`;
    this.shown.textContent = text;
    this.slider.setAttribute('aria-valuetext', text);
  }
}
