// The list of models, and the page of one version.

import { json, listModels, pathOf, request } from './api.js';
import { fill, h } from './dom.js';
import { figuresCard } from './figures.js';
import { bytes, count, family, score, shellWord, size, time, versionName } from './format.js';
import { address, badge, card, command, facts, heading, hint, link, problem, table } from './widgets.js';

/** @param {Model} model */
function badges(model) {
  return [model.aliases.map((alias) => badge(alias, 'alias')), model.partial && badge('partial')];
}

/** @param {Model[]} models */
function modelTable(models) {
  const stored = models[0].version > 0;
  return table(
    [['Model'], [stored ? 'Finds' : '', 'wide'], ['Features'], ['Window', 'wide'],
      ['Trees', 'number wide'], [stored ? 'Created' : 'Size', 'number wide']],
    models.map((model) => [
      [link('models', versionName(model)), badges(model)], model.label, family(model.features),
      size(model.window), count(model.trees),
      stored ? time(model.create_time) : bytes(model.size_bytes)]));
}

/** @type {View} */
export async function showModels(root, _name, signal) {
  const models = await listModels(signal);
  const stored = models.filter((model) => model.version > 0);
  const files = models.filter((model) => model.version === 0);
  fill(root,
    heading(h('h1', {}, 'Models'), h('a', { class: 'button primary', href: '#/new-job' }, 'Train a model')),
    card('Trained and imported', stored.length > 0 ? modelTable(stored) : [
      hint('There are none yet. Train one on your own photos, or bring an OpenCV cascade.'),
      command('Train', 'cascadectl train NAME --data FOLDER'),
      command('Import', 'cascadectl model import NAME cascade.xml')]),
    files.length > 0 && card('From the server’s folders', modelTable(files)));
}

/**
 * A plain link could not send the token.
 * @param {string} name
 */
async function download(name) {
  const response = await request(`${pathOf('models', name)}:export`);
  const href = URL.createObjectURL(await response.blob());
  h('a', { href, download: `${name}.xml` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60000);
}

/**
 * @param {string} name
 * @param {Measurement | undefined} measurement
 */
function quality(name, measurement) {
  if (!measurement) {
    return card('Precision and recall',
      hint('This model has not been measured. ', link('new-job', name, 'Evaluate it'),
        ' on labelled photos that it was not trained on, and its curve appears here.'),
      command('From a terminal', `cascadectl evaluate ${shellWord(name)} --data FOLDER`));
  }
  const job = link('jobs', measurement.job, `job ${measurement.job}`);
  return figuresCard(measurement.figures,
    measurement.held_back ? ['that ', job, ' held back from training'] : ['by ', job]);
}

/** @type {View} */
export async function showModel(root, reference, signal) {
  /** @type {[{model: Model, measurement?: Measurement}, Model[]]} */
  const [{ model, measurement }, all] =
    await Promise.all([json(pathOf('models', reference), { signal }), listModels(signal)]);
  const name = versionName(model);
  const versions = all.filter((other) => other.name === model.name);
  const failure = h('div', { class: 'stack' });
  const save = () => download(name).then(() => fill(failure), (error) => fill(failure, problem(error)));
  fill(root,
    heading(h('div', { class: 'row' }, h('h1', {}, name), badges(model)),
      h('a', { class: 'button primary', href: address('detect', name) }, 'Try it'),
      h('a', { class: 'button', href: address('new-job', name) }, 'Evaluate'),
      h('button', { type: 'button', click: save }, 'Download')),
    failure,
    card('', facts([
      ['Finds', model.label],
      ['Features', family(model.features)],
      ['Window', size(model.window)],
      ['Trees / stages', `${count(model.trees)} / ${count(model.stages)}`],
      ['Threshold', model.min_score === undefined ? 'none' : score(model.min_score)],
      ['File', bytes(model.size_bytes)],
      ['Trained by', model.job && link('jobs', model.job, `job ${model.job}`)],
    ])),
    quality(name, measurement),
    model.version > 0 && versions.length > 0 && card('Versions', modelTable(versions)));
}
