// The command lines that give what the page shows.

import { pathOf } from './api.js';
import { shellWord } from './format.js';
import { token } from './token.js';
import { command } from './widgets.js';

/**
 * @param {string} model
 * @param {string} fileName
 * @param {Record<string, string>} options As query parameters.
 */
export function detectCommands(model, fileName, options) {
  // A name that starts with a dash would be taken for a flag.
  const file = fileName.replace(/^-/, './-');
  const url = new URL(`${pathOf('models', model)}:detect`, location.href);
  url.search = String(new URLSearchParams(options));
  const flags = Object.entries(options).map(([name, value]) => `--${name.replace(/_/g, '-')}=${value}`);
  const authorization = token() && '-H "Authorization: Bearer $CASCADE_TOKEN" ';
  return [
    command('curl',
      `curl ${authorization}--data-binary ${shellWord(`@${file}`)} ${shellWord(url.href)}`),
    command('cascadectl', ['cascadectl', 'detect', model, file, ...flags].map(shellWord).join(' ')),
  ];
}
