// The form that starts a job on an uploaded dataset.

import { json, listDatasets, listModels } from './api.js';
import { fill, h } from './dom.js';
import { bytes, counted, time, versionName } from './format.js';
import { address, card, command, field, hint, problem } from './widgets.js';

const PAPER = 'RECIPE_PAPER';

/**
 * @param {string} name
 * @param {[string, string][]} options Each has a value and a title.
 */
function select(name, options, chosen = '') {
  return h('select', { name },
    options.map(([value, title]) => h('option', { value, selected: value === chosen }, title)));
}

/**
 * @param {string} name
 * @param {number} min
 */
function wholeNumber(name, min) {
  return h('input', { name, type: 'number', min, placeholder: 'automatic' });
}

function trainingFields() {
  return [
    field('Name of the model', h('input', { name: 'name', required: true, placeholder: 'cars' })),
    h('div', { class: 'fields' },
      field('Features', select('features', [
        ['', 'automatic'], ['FEATURE_FAMILY_CHANNELS', 'Channels'], ['FEATURE_FAMILY_LBP', 'LBP'],
        ['FEATURE_FAMILY_HAAR', 'Haar'], ['FEATURE_FAMILY_PATCHES', 'Patches'],
        [PAPER, 'Patches, as published']])),
      field('Window', h('input', {
        name: 'window', pattern: '\\d+x\\d+', title: 'Such as 24x24', placeholder: 'automatic' })),
      field('Stages', wholeNumber('stages', 1)),
      field('Seed', wholeNumber('seed', 0))),
  ];
}

/**
 * @param {Model[]} models
 * @param {string} chosen
 */
function evaluationFields(models, chosen) {
  return h('div', { class: 'fields' },
    field('Model', select('model', models.map(versionName).map((name) => [name, name]), chosen)),
    field('A box is right if', select('match', [
      ['MATCH_RULE_IOU', 'its IoU is 0.5 or more'],
      ['MATCH_RULE_CENTRE', 'centre and size are near'],
      ['MATCH_RULE_UIUC', 'UIUC’s rule says so']])));
}

/**
 * A CreateJobRequest. What is left empty is left out.
 * @param {HTMLFormElement} form
 */
function requestOf(form) {
  const values = new FormData(form);
  /** @param {string} name */
  const value = (name) => String(values.get(name) || '').trim() || undefined;
  const [dataset, label, features, window] = ['dataset', 'label', 'features', 'window'].map(value);
  if (value('kind') === 'evaluate') {
    return { model: value('model'), dataset, evaluation: { label, match: value('match') } };
  }
  const [width, height] = (window || '').split('x');
  return {
    model: value('name'),
    dataset,
    options: {
      label,
      features: features === PAPER ? 'FEATURE_FAMILY_PATCHES' : features,
      soft: features === PAPER ? { recipe: PAPER } : undefined,
      window: window && { width, height },
      stages: value('stages'),
      seed: value('seed'),
    },
  };
}

/** @type {View} The name, if there is one, is of a model to evaluate. */
export async function showNewJob(root, name, signal) {
  const [datasets, models] = await Promise.all([listDatasets(signal), listModels(signal)]);
  const upload = command('Upload a dataset', 'cascadectl dataset upload --data FOLDER');
  if (datasets.length === 0) {
    fill(root, h('h1', {}, 'New job'), card('No datasets yet',
      hint('A job needs labelled photos on the server. Upload a folder of them, in YOLO, COCO, ',
        'VOC, LabelMe or OpenCV’s format, and then reload this page.'), upload));
    return;
  }

  const kind = select('kind', [['train', 'Train a model'], ['evaluate', 'Evaluate a model']],
    name ? 'evaluate' : 'train');
  const particulars = h('div', { class: 'stack' });
  const showKind = () => fill(particulars,
    kind.value === 'train' ? trainingFields() : evaluationFields(models, name));
  kind.addEventListener('change', showKind);
  showKind();

  const failure = h('div', { class: 'stack' });
  const start = h('button', { class: 'primary' }, 'Start job');
  const form = h('form', { class: 'card stack' },
    field('What to do', kind),
    field('Dataset', select('dataset', datasets.map((dataset) => [dataset.name,
      `${dataset.name}: ${counted(dataset.objects, 'object')}, ${counted(dataset.files, 'file')}, ` +
      `${bytes(dataset.size_bytes)}, ${time(dataset.create_time)}`]))),
    particulars,
    field('Label of the objects', h('input', { name: 'label', placeholder: 'all that the dataset has' })),
    failure,
    h('div', { class: 'row' }, start));
  form.addEventListener('submit', (event) => {
    event.preventDefault();
    start.disabled = true;
    json('v1/jobs', { method: 'POST', body: JSON.stringify(requestOf(form)), signal }).then(
      ({ job }) => location.assign(address('jobs', job.name)),
      (error) => {
        fill(failure, problem(error));
        start.disabled = false;
      });
  });
  fill(root, h('h1', {}, 'New job'), h('div', { class: 'stack form' }, form, card('', upload)));
}
