// The view that searches a photo.

import { json, listModels, pathOf } from './api.js';
import { detectCommands } from './commands.js';
import { fill, h } from './dom.js';
import { count, score, size, versionName } from './format.js';
import { Photo } from './photo.js';
import { acceptPhotos } from './photo_input.js';
import { Threshold } from './threshold.js';
import { address, card, command, field, hint, problem, table } from './widgets.js';

// The server is asked once for the best boxes at any score, and the slider chooses among those.
const MAX_BOXES = 1000;
const MAP_SIZE = 800;

/** @type {{file?: File, model: string}} Kept while the user looks at other views. */
const kept = { model: '' };

/** @param {Model[]} models */
function modelSelect(models) {
  /**
   * @param {string} label
   * @param {Model[]} members
   */
  const group = (label, members) => members.length > 0 && h('optgroup', { label },
    members.map((model) => h('option', { value: versionName(model) }, versionName(model),
      model.aliases.length > 0 && ` (${model.aliases.join(', ')})`)));
  const select = h('select', {},
    group('Trained and imported', models.filter((model) => model.version > 0)),
    group('From the server’s folders', models.filter((model) => model.version === 0)));
  const names = models.map(versionName);
  const usual = models[0].version > 0 ? names[0] : 'haarcascade_frontalface_default';
  select.value = [kept.model, usual].find((name) => names.includes(name)) || names[0];
  return select;
}

function scanInputs() {
  const placeholder = 'default';
  const extent = { placeholder: 'any', pattern: '\\d+x\\d+', title: 'Such as 40x40' };
  return {
    scale_factor: field('Scale factor', h('input', { placeholder, type: 'number', min: 1.01, step: 0.01 })),
    min_neighbors: field('Min. neighbours', h('input', { placeholder, type: 'number', min: 0 })),
    min_size: field('Smallest, W×H', h('input', extent)),
    max_size: field('Largest, W×H', h('input', extent)),
  };
}

/**
 * @param {Detection[]} shown
 * @param {number} total
 */
function foundList(shown, total) {
  if (total === 0) return hint('Try another model, or fewer neighbours under the scan options.');
  if (shown.length === 0) return hint('Lower the threshold to see the boxes that score less.');
  const list = table([['Score'], ['X, Y', 'number'], ['Size', 'number'], ['Label']],
    shown.map(({ box, label, score: value }) => [score(value), `${box.x}, ${box.y}`, size(box), label]));
  list.classList.add('found');
  list.tabIndex = 0;
  return [list, total === MAX_BOXES && hint(`Only the best ${count(MAX_BOXES)} were asked for.`)];
}

class DetectView {
  /**
   * @param {Model[]} models
   * @param {AbortSignal} signal
   */
  constructor(models, signal) {
    this.models = models;
    /** @type {Detections | undefined} */
    this.result = undefined;
    this.running = new AbortController();
    signal.addEventListener('abort', () => this.running.abort());

    this.picker = acceptPhotos((file) => this.open(file), signal);
    this.photo = new Photo();
    this.threshold = new Threshold(() => this.draw());
    this.inputs = scanInputs();
    this.select = modelSelect(models);
    this.select.addEventListener('change', () => {
      kept.model = this.select.value;
      history.replaceState(null, '', address('detect', kept.model));
      this.threshold.chosen = undefined;
      this.search();
    });
    this.wantsMap = h('input', { type: 'checkbox', change: () => this.search() });
    this.legend = h('div', { hidden: true }, h('div', { class: 'ramp' }),
      h('div', { class: 'row apart muted small' },
        ['rejected early', 'accepted', 'clearly'].map((text) => h('span', {}, text))));
    this.drop = h('div', { class: 'drop' }, h('h2', {}, 'Drop or paste a photo'),
      hint('JPEG, PNG, WebP, TIFF, BMP or PNM. The server searches it and keeps no copy.'),
      h('button', { class: 'primary', type: 'button', click: () => this.picker.click() }, 'Choose a photo'));
    this.caption = h('p', { class: 'muted small' });
    this.another = h('button', { class: 'quiet', type: 'button', click: () => this.picker.click() },
      'Choose another');
    this.fileRow = h('div', { class: 'row apart', hidden: true }, this.caption, this.another);
    this.failure = h('div', { class: 'stack' });
    this.status = h('h2', { role: 'status' });
    this.found = h('div', { class: 'stack' });
    this.outcome = h('section', { class: 'card stack', hidden: true }, this.status, this.found);
    this.commands = h('section', { class: 'card stack commands' });
  }

  layout() {
    return h('div', { class: 'workbench' },
      h('div', { class: 'stack' },
        this.failure, this.drop, this.photo.element, this.fileRow, this.commands, this.picker),
      h('div', { class: 'stack' },
        card('', field('Model', this.select), this.threshold.element,
          h('label', { class: 'check' }, this.wantsMap, 'Show the margin map'), this.legend,
          h('details', { change: () => this.search() }, h('summary', {}, 'Scan options'),
            h('div', { class: 'fields' }, Object.values(this.inputs)))),
        this.outcome));
  }

  /** @returns {Record<string, string>} */
  scanOptions() {
    return Object.fromEntries(Object.entries(this.inputs)
      .map(([name, label]) => [name, /** @type {HTMLInputElement} */ (label.control).value.trim()])
      .filter(([, value]) => value));
  }

  /** @param {File} file */
  async open(file) {
    kept.file = file;
    this.running.abort();
    const hadFocus = this.drop.contains(document.activeElement);
    const shown = await this.photo.load(file);
    if (kept.file !== file) return;
    this.drop.hidden = true;
    this.fileRow.hidden = false;
    if (hadFocus) this.another.focus();
    fill(this.caption, file.name, !shown && ', which this browser cannot show');
    await this.search();
  }

  async search() {
    this.running.abort();
    this.running = new AbortController();
    const { signal } = this.running;
    const query = new URLSearchParams(
      { ...this.scanOptions(), min_score: '-1e30', max_detections: String(MAX_BOXES) });
    if (this.wantsMap.checked) query.set('margin_map_size', String(MAP_SIZE));
    this.legend.hidden = !this.wantsMap.checked;
    if (!kept.file) return this.show(undefined);

    this.photo.setBusy(true);
    this.outcome.hidden = false;
    this.status.textContent = 'Searching…';
    const path = `${pathOf('models', this.select.value)}:detect?${query}`;
    try {
      const result = await json(path, { method: 'POST', body: kept.file, signal });
      if (!signal.aborted) this.show(result);
    } catch (error) {
      if (signal.aborted) return;
      this.show(undefined);
      fill(this.failure, problem(error, h('div', { class: 'row' },
        h('button', { type: 'button', click: () => this.picker.click() }, 'Choose another photo'),
        h('button', { type: 'button', click: () => this.search() }, 'Try again'))));
    }
  }

  /** @param {Detections | undefined} result */
  show(result) {
    this.result = result;
    const model = this.models.find((one) => versionName(one) === this.select.value);
    this.threshold.fit(result ? result.detections : [], model && model.min_score);
    fill(this.failure);
    this.outcome.hidden = !result;
    this.photo.setBusy(false);
    this.photo.showMap(result && result.margin_maps && result.margin_maps[0]);
    if (result) this.photo.setSize(result);
    this.draw();
  }

  // What the slider changes.
  draw() {
    const { chosen, value = -Infinity } = this.threshold;
    /** @type {Detections} */
    const result = this.result || { detections: [], width: 0, height: 0 };
    const shown = result.detections.filter((detection) => detection.score >= value);
    const below = result.detections.length - shown.length;
    this.photo.showBoxes(shown, result);
    fill(this.status, `${count(shown.length)} found`,
      below > 0 && h('span', { class: 'muted small' }, `, ${count(below)} below the threshold`));
    fill(this.found, foundList(shown, result.detections.length));
    const options = this.scanOptions();
    if (chosen !== undefined) options.min_score = String(chosen);
    fill(this.commands, h('h2', {}, 'The same from a terminal'),
      detectCommands(this.select.value, kept.file ? kept.file.name : 'photo.jpg', options));
  }
}

/** @type {View} */
export async function showDetect(root, name, signal) {
  if (name) kept.model = versionName((await json(pathOf('models', name), { signal })).model);
  const models = await listModels(signal);
  const title = h('h1', {}, 'Detect');
  if (models.length === 0) {
    fill(root, title, card('No models yet',
      hint('Train a model or import an OpenCV cascade, and then reload this page.'),
      command('Import', 'cascadectl model import NAME cascade.xml')));
    return;
  }
  const view = new DetectView(models, signal);
  fill(root, title, view.layout());
  view.show(undefined);
  if (kept.file) await view.open(kept.file);
}
